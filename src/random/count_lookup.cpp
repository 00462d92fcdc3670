// The vector kernels of CountTables.
#include <algorithm>
#include <bit>

#include "random/count_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/count_lookup.cpp"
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

HWY_INLINE hn::Vec<Ints> load_words(const std::uint32_t* words) {
  return hn::BitCast(Ints(), hn::LoadU(hn::RebindToUnsigned<Ints>(), words));
}

// `tables` is null if all cells use the table at `guides`. `room` holds first each cell's place in
// the guides, then its entry, and in the end the unsettled cells.
std::size_t guided_look_up(const std::int32_t* guides, int guide_bits, const std::uint32_t* words,
                           int shift, const double* tables, std::size_t count, double* draws,
                           std::uint32_t* room) {
  const Ints ints;
  const int fine_bits = 16 - guide_bits;
  auto* entries = reinterpret_cast<std::int32_t*>(room);
  const auto coarse = hn::Set(ints, (1 << guide_bits) - 1);
  for (std::size_t i = 0; i < count; i += hn::Lanes(ints)) {
    auto place = hn::And(hn::ShiftRightSame(load_words(words + i), shift + fine_bits), coarse);
    if (tables != nullptr) place = hn::Add(place, load_as_ints(tables + i));
    hn::StoreU(place, ints, entries + i);
  }
  // Scalar loads beat gather instructions on most processors.
  for (std::uint32_t* eight = room; eight != room + count; eight += 8) {
    for (std::size_t i = 0; i < 8; ++i) eight[i] = guides[eight[i]];
  }
  const auto fine = hn::Set(ints, (1 << fine_bits) - 1), tie = hn::Set(ints, (2 << fine_bits) - 1);
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(ints)) {
    const auto within = hn::And(hn::ShiftRightSame(load_words(words + i), shift), fine);
    const auto sum = hn::Add(hn::LoadU(ints, entries + i), within);
    store_as_reals(hn::ShiftRightSame(sum, fine_bits + 1), draws + i);
    std::uint8_t open[8];
    hn::StoreMaskBits(ints, hn::Or(hn::Lt(sum, hn::Zero(ints)), hn::Eq(hn::And(sum, tie), tie)),
                      open);
    for (unsigned bits = open[0]; HWY_UNLIKELY(bits != 0); bits &= bits - 1) {
      room[found++] = i + std::countr_zero(bits);
    }
  }
  return found;
}

#if HWY_TARGET != HWY_SCALAR
// With few thresholds it is quicker to compare with them all, 16 bits to a lane. Two vectors of
// cells share one, the first in the low halves of its words.
std::size_t compare_with_all(const ShortTable& table, const std::uint32_t* words, int shift,
                             std::size_t count, double* draws, std::uint32_t* unsettled) {
  const Ints ints;
  const hn::Repartition<std::int16_t, Ints> shorts;
  const hn::Repartition<std::uint8_t, Ints> bytes;
  const std::size_t lanes = hn::Lanes(ints);
  const auto low_half = hn::Set(ints, 0xFFFF), first = hn::Set(ints, table.first);
  const auto low_bytes = hn::LoadDup128(bytes, table.low_bytes.data());
  const auto high_bytes = hn::LoadDup128(bytes, table.high_bytes.data());
  const auto bytes_at = [&](auto from, auto index) HWY_ATTR {
    return hn::BitCast(shorts, hn::TableLookupBytes(from, hn::BitCast(bytes, index)));
  };
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += 2 * lanes) {
    const std::size_t j = std::min(i + lanes, count - lanes);  // the last vector may be on its own
    const auto lower = hn::And(hn::ShiftRightSame(load_words(words + i), shift), low_half);
    const auto upper = hn::ShiftLeft<16>(hn::ShiftRightSame(load_words(words + j), shift));
    const auto bits =
        hn::Xor(hn::BitCast(shorts, hn::Or(lower, upper)), hn::Set(shorts, INT16_MIN));
    auto passed = hn::Zero(shorts);
    for (std::size_t t = 0; t < table.size; t += 2) {
      const auto one =
          hn::VecFromMask(shorts, hn::Gt(bits, hn::Load(shorts, table.leads[t].data())));
      const auto two =
          hn::VecFromMask(shorts, hn::Gt(bits, hn::Load(shorts, table.leads[t + 1].data())));
      passed = hn::Sub(passed, hn::Add(one, two));
    }
    const auto both = hn::BitCast(ints, passed);
    store_as_reals(hn::Add(hn::And(both, low_half), first), draws + i);
    store_as_reals(hn::Add(hn::ShiftRight<16>(both), first), draws + j);
    const auto next = hn::Or(hn::And(bytes_at(low_bytes, passed), hn::Set(shorts, 0xFF)),
                             hn::ShiftLeft<8>(bytes_at(high_bytes, passed)));
    if (HWY_LIKELY(hn::AllFalse(shorts, hn::Eq(bits, next)))) continue;
    for (std::size_t cell = i; cell < j + lanes; ++cell) {
      if (table.ties_with(words[cell] >> shift)) unsettled[found++] = cell;
    }
  }
  return found;
}
#endif

std::size_t look_up_in_one(const ShortTable* table, const std::int32_t* guide, int guide_bits,
                           const std::uint32_t* words, int shift, std::size_t count, double* draws,
                           std::uint32_t* unsettled) {
#if HWY_TARGET != HWY_SCALAR
  if (table != nullptr) return compare_with_all(*table, words, shift, count, draws, unsettled);
#endif
  (void)table;
  return guided_look_up(guide, guide_bits, words, shift, nullptr, count, draws, unsettled);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {

HWY_EXPORT(guided_look_up);
HWY_EXPORT(look_up_in_one);

std::size_t CountTables::look_up(const std::uint32_t* words, int shift, const double* tables,
                                 std::size_t count, double* draws, std::uint32_t* unsettled) const {
  return HWY_DYNAMIC_DISPATCH(guided_look_up)(guides_.data(), guide_bits_, words, shift, tables,
                                              count, draws, unsettled);
}

std::size_t CountTables::look_up(const std::uint32_t* words, int shift, std::uint32_t table,
                                 std::size_t count, double* draws, std::uint32_t* unsettled) const {
  return HWY_DYNAMIC_DISPATCH(look_up_in_one)(tables_[table >> guide_bits_].short_form.get(),
                                              guides_.data() + table, guide_bits_, words, shift,
                                              count, draws, unsettled);
}

}  // namespace credence
#endif
