#include "engine/permuted_sums.hpp"

#include <algorithm>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace credence {
namespace {

constexpr std::size_t block_size = PermutedSums::listeners_in_block;
constexpr std::size_t table_rows = PermutedSums::blocks * block_size;
constexpr std::uint16_t filler_row = table_rows - 1;
// With fewer rows most of a block is filler, and loads are faster.
constexpr std::size_t least_rows = 48;

// Joining the planes takes two words from each quarter of a vector in turn.
constexpr std::size_t place_in_slot(std::size_t listener) {
  const std::size_t vector = listener / 8, quarter = listener % 8 / 2;
  return 8 * quarter + 2 * vector + listener % 2;
}

#ifdef __x86_64__
#define CREDENCE_AVX512 [[gnu::target("avx512f,avx512bw")]]

/// 32 doubles, or their planes.
struct FourVectors {
  __m512i part[4];
};

/// One replicate's value for each row.
union RowTable {
  __m512i by_eight[table_rows / 8];
  FourVectors by_block[PermutedSums::blocks];
};

CREDENCE_AVX512 inline void transpose(__m512i (&rows)[8]) {
  constexpr int even_quarters = 0x88, odd_quarters = 0xdd;
  constexpr __mmask8 all = 0xff;  // GCC 12 warns of the forms without a mask
  __m512i pairs[8], fours[8];
  for (const int i : {0, 2, 4, 6}) {
    pairs[i] = _mm512_maskz_unpacklo_epi64(all, rows[i], rows[i + 1]);
    pairs[i + 1] = _mm512_maskz_unpackhi_epi64(all, rows[i], rows[i + 1]);
  }
  for (const int i : {0, 1, 4, 5}) {
    fours[i] = _mm512_maskz_shuffle_i64x2(all, pairs[i], pairs[i + 2], even_quarters);
    fours[i + 2] = _mm512_maskz_shuffle_i64x2(all, pairs[i], pairs[i + 2], odd_quarters);
  }
  for (const int i : {0, 1, 2, 3}) {
    rows[i] = _mm512_maskz_shuffle_i64x2(all, fours[i], fours[i + 4], even_quarters);
    rows[i + 4] = _mm512_maskz_shuffle_i64x2(all, fours[i], fours[i + 4], odd_quarters);
  }
}

constexpr PermutedSums::Slot every_other(std::uint16_t first) {
  PermutedSums::Slot words;
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = first + 2 * i;
  return words;
}

// The even words, and then the odd ones. Done twice, it cuts doubles into planes.
CREDENCE_AVX512 inline FourVectors deal_words(const FourVectors& words) {
  static constexpr PermutedSums::Slot even_words = every_other(0), odd_words = every_other(1);
  const __m512i even = _mm512_loadu_si512(&even_words), odd = _mm512_loadu_si512(&odd_words);
  const auto& [a, b, c, d] = words.part;
  return {_mm512_permutex2var_epi16(a, even, b), _mm512_permutex2var_epi16(c, even, d),
          _mm512_permutex2var_epi16(a, odd, b), _mm512_permutex2var_epi16(c, odd, d)};
}

CREDENCE_AVX512 inline FourVectors join_planes(const FourVectors& planes) {
  constexpr __mmask16 all = 0xffff;
  const auto& [a, b, c, d] = planes.part;
  const __m512i low[] = {_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)};
  const __m512i high[] = {_mm512_unpacklo_epi16(c, d), _mm512_unpackhi_epi16(c, d)};
  return {_mm512_maskz_unpacklo_epi32(all, low[0], high[0]),
          _mm512_maskz_unpackhi_epi32(all, low[0], high[0]),
          _mm512_maskz_unpacklo_epi32(all, low[1], high[1]),
          _mm512_maskz_unpackhi_epi32(all, low[1], high[1])};
}

CREDENCE_AVX512 inline FourVectors look_up(const RowTable& planes, const PermutedSums::Slot& slot) {
  const __m512i rows = _mm512_load_si512(&slot);
  const __mmask32 is_late = _mm512_test_epi16_mask(rows, _mm512_set1_epi16(table_rows / 2));
  const auto& [a, b, c, d] = planes.by_block;
  FourVectors found;
  for (const int plane : {0, 1, 2, 3}) {
    const __m512i early = _mm512_permutex2var_epi16(a.part[plane], rows, b.part[plane]);
    const __m512i late = _mm512_permutex2var_epi16(c.part[plane], rows, d.part[plane]);
    found.part[plane] = _mm512_mask_blend_epi16(is_late, early, late);
  }
  return join_planes(found);
}

CREDENCE_AVX512 inline void sum_replicate(const PermutedSums::SlotsByBlock& slots,
                                          const RowTable& messages, RowTable& sums) {
  RowTable planes;
  for (const int block : {0, 1, 2, 3}) {
    planes.by_block[block] = deal_words(deal_words(messages.by_block[block]));
  }
  for (std::size_t block = 0; block < slots.size(); ++block) {
    const __m512d nothing = _mm512_set1_pd(-0.0);
    __m512d totals[] = {nothing, nothing, nothing, nothing};
    for (const PermutedSums::Slot& slot : slots[block]) {
      const FourVectors heard = look_up(planes, slot);
      for (const int v : {0, 1, 2, 3}) totals[v] += __m512d(heard.part[v]);
    }
    for (const int v : {0, 1, 2, 3}) sums.by_block[block].part[v] = __m512i(totals[v]);
  }
}

/// Eight replicates that lie side by side, in rows that are `lanes` apart.
CREDENCE_AVX512 void sum_eight(const PermutedSums::SlotsByBlock* slots, std::size_t rows,
                               std::size_t lanes, const double* messages, const double* scales,
                               double* sums) {
  const __m512i zeros = _mm512_setzero_si512();
  RowTable heard[8], totals[8];
  __m512i square[8];
  for (std::size_t first = 0; first < rows; first += 8) {
    for (std::size_t i = 0; i < 8; ++i) {
      square[i] = first + i < rows ? _mm512_loadu_si512(messages + (first + i) * lanes) : zeros;
    }
    transpose(square);
    for (std::size_t lane = 0; lane < 8; ++lane) heard[lane].by_eight[first / 8] = square[lane];
  }
  for (std::size_t lane = 0; lane < 8; ++lane) {
    if (rows <= table_rows - 8) heard[lane].by_eight[filler_row / 8] = zeros;
    sum_replicate(slots[lane], heard[lane], totals[lane]);
  }
  for (std::size_t first = 0; first < rows; first += 8) {
    for (std::size_t lane = 0; lane < 8; ++lane) square[lane] = totals[lane].by_eight[first / 8];
    transpose(square);
    for (std::size_t i = 0; i < 8; ++i) {
      if (first + i == rows) break;
      const std::size_t cell = (first + i) * lanes;
      const auto total = __m512d(square[i]);
      _mm512_storeu_pd(sums + cell, scales ? total * _mm512_loadu_pd(scales + cell) : total);
    }
  }
}
#endif

}  // namespace

bool PermutedSums::suits(const Layout& layout) {
  const bool differ_by_replicate = layout.lanes() > 1 && !layout.wiring(0).side_by_side;
  return vector_width() == VectorWidth::avx512 && differ_by_replicate &&
         !layout.model().links_change() && layout.rows() >= least_rows &&
         layout.rows() <= filler_row;
}

PermutedSums::PermutedSums(const Layout& layout)
    : rows_(layout.rows()), lanes_(layout.lanes()), by_lane_(lanes_) {
  const Inbox::Wiring wiring = layout.wiring(0);
  const std::size_t slices_in_row = lanes_ / 8;
  std::array<std::size_t, blocks + 1> starts{};  // of the blocks among a lane's slots
  for (std::size_t slice = 0; slice < rows_ * slices_in_row; ++slice) {
    std::size_t& room =
        starts[1 + std::uint32_t(slice) / std::uint32_t(slices_in_row * block_size)];
    room = std::max<std::size_t>(room, wiring.slices[slice].slots);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::size_t in_lane = starts.back();
  std::vector<std::uint8_t> row_at(layout.places(), filler_row);
  for (std::size_t row = 0; row < rows_; ++row) std::fill_n(&row_at[row * lanes_], lanes_, row);

  Slot empty;
  empty.fill(filler_row);
  slots_.assign(lanes_ * in_lane, empty);
  for (std::size_t first = 0; first < lanes_; first += 8) {
    for (std::size_t row = 0; row < rows_; ++row) {
      const auto [first_slot, slots] = wiring.slices[row * slices_in_row + first / 8];
      const std::uint32_t* places = wiring.sources + first_slot * 8;
      const std::size_t place = place_in_slot(row % block_size);
      Slot* slot = &slots_[first * in_lane + starts[row / block_size]];
      for (const Slot* end = slot + slots; slot < end; ++slot, places += 8) {
        for (std::size_t i = 0; i < 8; ++i) slot[i * in_lane][place] = row_at[places[i]];
      }
    }
  }
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const Slot* own = &slots_[lane * in_lane];
    for (std::size_t block = 0; block < blocks; ++block) {
      const Slot *first = own + starts[block], *last = own + starts[block + 1];
      while (last > first && last[-1] == empty) --last;
      by_lane_[lane][block] = {first, last};
    }
  }
}

void PermutedSums::sum([[maybe_unused]] const double* messages,
                       [[maybe_unused]] const double* scales, [[maybe_unused]] double* sums) const {
#ifdef __x86_64__
  for (std::size_t lane = 0; lane < lanes_; lane += 8) {
    sum_eight(&by_lane_[lane], rows_, lanes_, messages + lane, scales ? scales + lane : nullptr,
              sums + lane);
  }
#endif
}

}  // namespace credence
