#include "random/count_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/count_tables.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Ints = hn::CappedTag<std::int32_t, 8>;
using Reals = hn::CappedTag<double, HWY_MAX(1, hn::MaxLanes(Ints()) / 2)>;
using HalfInts = hn::Rebind<std::int32_t, Reals>;

HWY_INLINE hn::Vec<Ints> load_as_ints(const double* from) {
  const auto lower = hn::DemoteTo(HalfInts(), hn::LoadU(Reals(), from));
#if HWY_TARGET == HWY_SCALAR
  return lower;
#else
  const auto upper = hn::DemoteTo(HalfInts(), hn::LoadU(Reals(), from + hn::Lanes(Reals())));
  return hn::Combine(Ints(), upper, lower);
#endif
}

HWY_INLINE void store_as_reals(hn::Vec<Ints> values, double* to) {
  hn::StoreU(hn::PromoteTo(Reals(), hn::LowerHalf(values)), Reals(), to);
#if HWY_TARGET != HWY_SCALAR
  const auto upper = hn::UpperHalf(HalfInts(), values);
  hn::StoreU(hn::PromoteTo(Reals(), upper), Reals(), to + hn::Lanes(Reals()));
#endif
}

// `tables` is null if all cells use the table at `guides`.
std::size_t guided_look_up(const std::int32_t* guides, int guide_bits, const std::uint32_t* words,
                           int shift, const double* tables, std::size_t count, double* draws,
                           std::uint32_t* unsettled) {
  const Ints ints;
  const int fine_bits = 16 - guide_bits;
  const auto coarse = hn::Set(ints, (1 << guide_bits) - 1);
  const auto fine = hn::Set(ints, (1 << fine_bits) - 1);
  const auto tie = hn::Set(ints, (2 << fine_bits) - 1);
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(ints)) {
    const auto word = hn::BitCast(ints, hn::LoadU(hn::RebindToUnsigned<Ints>(), words + i));
    auto entry = hn::And(hn::ShiftRightSame(word, shift + fine_bits), coarse);
    if (tables != nullptr) entry = hn::Add(entry, load_as_ints(tables + i));
    const auto sum = hn::Add(hn::GatherIndex(ints, guides, entry),
                             hn::And(hn::ShiftRightSame(word, shift), fine));
    store_as_reals(hn::ShiftRightSame(sum, fine_bits + 1), draws + i);
    std::uint8_t open[8];
    hn::StoreMaskBits(ints, hn::Or(hn::Lt(sum, hn::Zero(ints)), hn::Eq(hn::And(sum, tie), tie)), open);
    for (unsigned bits = open[0]; HWY_UNLIKELY(bits != 0); bits &= bits - 1) {
      unsettled[found++] = i + std::countr_zero(bits);
    }
  }
  return found;
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(guided_look_up);

constexpr std::int32_t crowded = INT32_MIN;

// The masses on either side of the mode, relative to its own, down to where 64 bits cannot see them.
std::vector<double> masses_around_mode(const CountLaw& law, std::int64_t& first) {
  const auto [poisson, size, chance] = law;
  const double mode = std::floor(poisson ? size * chance : std::min(size, (size + 1) * chance));
  // P(k + 1) / P(k) is up(k) / down(k).
  const auto up = [&](double k) { return law.chance * (law.poisson ? law.size : law.size - k); };
  const auto down = [&](double k) { return (k + 1) * (law.poisson ? 1 : 1 - law.chance); };
  std::vector<double> masses{1};
  for (double k = mode - 1; k >= 0 && masses.back() > 0x1p-66; --k) {
    masses.push_back(masses.back() * down(k) / up(k));
  }
  first = static_cast<std::int64_t>(mode) + 1 - std::ssize(masses);
  std::ranges::reverse(masses);
  for (double k = mode; up(k) > 0 && masses.back() > 0x1p-66; ++k) {
    masses.push_back(masses.back() * up(k) / down(k));
  }
  return masses;
}

// Each half is summed from its own tail, which keeps small probabilities exact.
std::vector<std::uint64_t> thresholds_of(const std::vector<double>& masses) {
  const double scale = 0x1p64 / std::accumulate(masses.begin(), masses.end(), 0.0);
  const std::size_t mode = std::ranges::max_element(masses) - masses.begin();
  std::vector<std::uint64_t> thresholds(masses.size() - 1);
  std::uint64_t below = 0, above = 0;
  for (std::size_t k = 0; k < mode; ++k) {
    thresholds[k] = below += static_cast<std::uint64_t>(masses[k] * scale);
  }
  for (std::size_t k = thresholds.size(); k > mode; --k) {
    thresholds[k - 1] = above -= static_cast<std::uint64_t>(masses[k] * scale);
    if (above == 0) thresholds.pop_back();
  }
  return thresholds;
}

}  // namespace

// A finer guide settles more draws, but all guides together should stay in cache.
CountTables::CountTables(double laws, double sd) {
  const auto bits = [](double x) { return int(std::bit_width(std::uint64_t(std::min(x, 1e9)))); };
  const int wanted = sd < 128 ? std::min(bits(sd * 256), 12) : bits(sd * 32);
  guide_bits_ = std::clamp(std::min(wanted, 18 - bits(laws)), 8, 16);
  guides_.assign(std::size_t{1} << guide_bits_, crowded);
}

std::uint32_t CountTables::table(const CountLaw& law) {
  const auto [known, is_new] = known_.try_emplace(law, guides_.size());
  if (is_new) {
    Table& table = tables_.emplace_back();
    table.thresholds = thresholds_of(masses_around_mode(law, table.first));
    add_guide(table);
  }
  return known->second;
}

// An entry holds the outcome at the start of its bucket, above a fraction. Adding the bits that lie
// within the bucket carries into the outcome exactly if they pass the bucket's threshold, and makes
// the fraction all ones if they tie with it. A bucket with several thresholds is `crowded`.
void CountTables::add_guide(const Table& table) {
  const int fine_bits = 16 - guide_bits_;
  const std::vector<std::uint64_t>& thresholds = table.thresholds;
  std::size_t next = 0;
  for (std::uint64_t bucket = 0; bucket >> guide_bits_ == 0; ++bucket) {
    const std::size_t start = next;
    while (next < thresholds.size() && thresholds[next] >> (64 - guide_bits_) == bucket) ++next;
    std::int64_t entry = (table.first + std::int64_t(start)) << (fine_bits + 1);
    if (next > start) {
      entry += (2 << fine_bits) - 1 - std::int64_t(thresholds[start] >> 48) % (1 << fine_bits);
    }
    const bool simple = next <= start + 1 && entry < INT32_MAX - 0x10000;
    guides_.push_back(simple ? std::int32_t(entry) : crowded);
  }
}

std::size_t CountTables::look_up(const std::uint32_t* words, int shift, const double* tables,
                                 std::size_t count, double* draws, std::uint32_t* unsettled) const {
  return HWY_DYNAMIC_DISPATCH(guided_look_up)(guides_.data(), guide_bits_, words, shift, tables,
                                              count, draws, unsettled);
}

std::size_t CountTables::look_up(const std::uint32_t* words, int shift, std::uint32_t table,
                                 std::size_t count, double* draws, std::uint32_t* unsettled) const {
  return HWY_DYNAMIC_DISPATCH(guided_look_up)(guides_.data() + table, guide_bits_, words, shift,
                                              nullptr, count, draws, unsettled);
}

double CountTables::invert(std::uint32_t table, std::uint64_t bits) const {
  const auto& [first, thresholds] = tables_[table >> guide_bits_];
  return double(first + (std::ranges::upper_bound(thresholds, bits) - thresholds.begin()));
}

}  // namespace credence
#endif
