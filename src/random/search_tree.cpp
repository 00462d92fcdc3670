// Highway 1.0 cannot permute 16-bit lanes, so the search is written in the processor's own terms.
#include "random/search_tree.hpp"

#include <algorithm>
#include <bit>
#include <credence/vectorize.hpp>
#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace credence {
namespace {

/// Where a search puts its draws. With two columns each tree has its own, and the other gets 0.
struct TreeJob {
  TreePair trees;
  LeadingBits bits;
  const double* leads;  // positive where a cell takes the second tree
  double offset;
  std::array<double*, 2> draws;
};

enum class TreeForm { one_tree, two_trees, two_columns };

#ifdef __x86_64__
#define CREDENCE_AVX512 [[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,bmi,bmi2")]]

/// Searches for 32 cells at a time.
template <int depth, TreeForm form>
class TreeSearch {
 public:
  CREDENCE_AVX512 static std::size_t run(const TreeJob& job, std::uint32_t* unsettled) {
    const TreeSearch search(job);
    const std::size_t count = job.bits.count;
    std::size_t first = 0, found = 0;
    for (; first + 32 * together <= count; first += 32 * together) {
      found += search.draw<together>(first, 4, unsettled + found);
    }
    for (; first < count; first += 32) {
      found +=
          search.draw<1>(first, std::min<std::size_t>(count - first, 32) / 8, unsettled + found);
    }
    return found;
  }

 private:
  static constexpr std::size_t together = 4;  // since each level waits for the one before

  struct Searches {
    __m512i bits, node;
    __mmask32 second, distinct;
  };

  CREDENCE_AVX512 explicit TreeSearch(const TreeJob& job) : job_(job) {
    for (std::size_t t = 0; t < 2; ++t) {
      for (std::size_t v = 0; v < 4; ++v)
        nodes_[t][v] = _mm512_load_si512(&job.trees[t]->nodes[32 * v]);
      bases_[t] = _mm512_set1_pd(job.trees[t]->base + job.offset);
    }
    alignas(64) std::array<std::uint16_t, 32> halves{};
    for (int i = 0; i < 32; ++i) halves[i] = 2 * i + job.bits.shift / 16;
    halves_ = _mm512_load_si512(halves.data());
  }

  // Makes the draws of `vectors` times `eights` times 8 cells, and lists the unsettled ones.
  template <std::size_t vectors>
  CREDENCE_AVX512 std::size_t draw(std::size_t first, std::size_t eights,
                                   std::uint32_t* unsettled) const {
    Searches all[vectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v) all[v] = start(first + 32 * v, eights);
#pragma GCC unroll 8
    for (int level = 0; level < depth; ++level) {
#pragma GCC unroll 8
      for (Searches& searches : all) descend(searches, level);
    }
    std::size_t found = 0;
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v) {
      std::uint32_t open = _bzhi_u32(~finish(all[v], first + 32 * v, eights), 8 * eights);
      for (; open != 0; open &= open - 1)
        unsettled[found++] = first + 32 * v + std::countr_zero(open);
    }
    return found;
  }

  CREDENCE_AVX512 Searches start(std::size_t first, std::size_t eights) const {
    const std::uint32_t within = _bzhi_u32(UINT32_MAX, 8 * eights);
    const __m512i lower = _mm512_maskz_loadu_epi32(within, job_.bits.words + first);
    const __m512i upper = _mm512_maskz_loadu_epi32(within >> 16, job_.bits.words + first + 16);
    __mmask8 seconds[4] = {};
    for (std::size_t e = 0; form != TreeForm::one_tree && e < eights; ++e)
      seconds[e] = takes_second(first + 8 * e);
    return {_mm512_permutex2var_epi16(lower, halves_, upper), _mm512_set1_epi16(1),
            _mm512_kunpackw(_mm512_kunpackb(seconds[3], seconds[2]),
                            _mm512_kunpackb(seconds[1], seconds[0])),
            UINT32_MAX};
  }

  CREDENCE_AVX512 __mmask8 takes_second(std::size_t cell) const {
    return _mm512_cmp_pd_mask(_mm512_loadu_pd(job_.leads + cell), _mm512_setzero_pd(), _CMP_GT_OQ);
  }

  CREDENCE_AVX512 __m512i thresholds_at(std::size_t tree, __m512i node, int level) const {
    if (level < 6) return _mm512_permutexvar_epi16(node, nodes_[tree][level < 5 ? 0 : 1]);
    return _mm512_permutex2var_epi16(nodes_[tree][2], node, nodes_[tree][3]);
  }

  CREDENCE_AVX512 void descend(Searches& at, int level) const {
    __m512i threshold = thresholds_at(0, at.node, level);
    if (form != TreeForm::one_tree) {
      threshold = _mm512_mask_mov_epi16(threshold, at.second, thresholds_at(1, at.node, level));
    }
    at.distinct = _mm512_mask_cmpneq_epu16_mask(at.distinct, at.bits, threshold);
    const __m512i left = _mm512_add_epi16(at.node, at.node);
    at.node = _mm512_mask_add_epi16(left, _mm512_cmpgt_epu16_mask(at.bits, threshold), left,
                                    _mm512_set1_epi16(1));
  }

  // Stores the draws, and marks the settled ones.
  CREDENCE_AVX512 __mmask32 finish(const Searches& at, std::size_t first,
                                   std::size_t eights) const {
    for (std::size_t e = 0; e < eights; ++e) {
      const __m512i places =
          _mm512_add_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), _mm512_set1_epi64(8 * e));
      const __m512i leaves = _mm512_maskz_permutexvar_epi16(0x11111111, places, at.node);
      store(_mm512_cvtepi64_pd(leaves), first + 8 * e, at.second >> (8 * e));
    }
    // Adding 1 makes the first leaf and the last differ only in the lowest bit and the highest.
    const __m512i next = _mm512_add_epi16(at.node, _mm512_set1_epi16(1));
    return _mm512_mask_test_epi16_mask(at.distinct, next, _mm512_set1_epi16((1 << depth) - 2));
  }

  CREDENCE_AVX512 void store(__m512d leaves, std::size_t cell, __mmask8 second) const {
    if (form == TreeForm::two_columns) {
      _mm512_storeu_pd(job_.draws[0] + cell, _mm512_maskz_add_pd(~second, leaves, bases_[0]));
      _mm512_storeu_pd(job_.draws[1] + cell, _mm512_maskz_add_pd(second, leaves, bases_[1]));
    } else {
      const __m512d from_first = _mm512_add_pd(leaves, bases_[0]);
      _mm512_storeu_pd(job_.draws[0] + cell,
                       _mm512_mask_add_pd(from_first, second, leaves, bases_[1]));
    }
  }

  TreeJob job_;
  __m512i nodes_[2][4], halves_;
  __m512d bases_[2];
};

#undef CREDENCE_AVX512

template <TreeForm form>
std::size_t run_search(const TreeJob& job, std::uint32_t* unsettled) {
  return job.trees[0]->depth == SearchTree::shallow
             ? TreeSearch<SearchTree::shallow, form>::run(job, unsettled)
             : TreeSearch<SearchTree::deep, form>::run(job, unsettled);
}
#else
template <TreeForm form>
std::size_t run_search(const TreeJob& /*job*/, std::uint32_t* /*unsettled*/) {
  throw std::logic_error("a search tree was made without AVX-512");
}
#endif

}  // namespace

std::unique_ptr<SearchTree> SearchTree::of(std::int64_t smallest,
                                           const std::vector<std::uint64_t>& thresholds) {
  if (vector_width() != VectorWidth::avx512) return nullptr;
  const auto lead = [&](std::int64_t t) -> std::uint16_t {
    return t < 0 ? 0 : t < std::ssize(thresholds) ? thresholds[t] >> 48 : UINT16_MAX;
  };
  constexpr int most_left_out = 256;  // of the 65,536 values of 16 bits
  for (const int depth : {shallow, deep}) {
    // The tree holds the thresholds from `first` on that leave out the least.
    const int leaves = 1 << depth;
    const auto covered = [&](std::int64_t from) { return lead(from + leaves - 2) - lead(from); };
    std::int64_t first = -1;
    for (std::int64_t t = 0; t < std::ssize(thresholds); ++t)
      first = covered(t) > covered(first) ? t : first;
    if (covered(first) < UINT16_MAX - (depth == deep ? most_left_out : 8)) continue;
    auto tree = std::make_unique<SearchTree>();
    tree->depth = depth;
    tree->base = double(smallest + first - leaves);
    for (unsigned place = 1; place < unsigned(leaves); ++place) {
      tree->nodes[(leaves + place) >> (std::countr_zero(place) + 1)] = lead(first + place - 1);
    }
    return tree;
  }
  return nullptr;
}

std::size_t search_tree(const SearchTree& tree, const LeadingBits& bits, double* draws,
                        std::uint32_t* unsettled) {
  return run_search<TreeForm::one_tree>({{&tree, &tree}, bits, nullptr, 0, {draws}}, unsettled);
}

std::size_t search_trees(TreePair trees, const LeadingBits& bits, const double* tables,
                         double* draws, std::uint32_t* unsettled) {
  return run_search<TreeForm::two_trees>({trees, bits, tables, 0, {draws}}, unsettled);
}

std::size_t search_trees(TreePair trees, const LeadingBits& bits, const Either& either,
                         std::uint32_t* unsettled) {
  return run_search<TreeForm::two_columns>({trees, bits, either.leads, either.offset, either.draws},
                                           unsettled);
}

}  // namespace credence
