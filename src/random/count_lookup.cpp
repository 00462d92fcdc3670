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

// Calls `store(reals, cell)` for the values of the cells from `first` on.
template <class Store>
HWY_INLINE void as_reals(hn::Vec<Ints> values, std::size_t first, Store store) {
  store(hn::PromoteTo(Reals(), hn::LowerHalf(values)), first);
#if HWY_TARGET != HWY_SCALAR
  store(hn::PromoteTo(Reals(), hn::UpperHalf(HalfInts(), values)), first + hn::Lanes(Reals()));
#endif
}

HWY_INLINE auto store_in(double* draws) {
  return [draws](hn::Vec<Reals> values, std::size_t i)
             HWY_ATTR { hn::StoreU(values, Reals(), draws + i); };
}

HWY_INLINE hn::Mask<Ints> are_negative(const double* values) {
#if HWY_TARGET == HWY_SCALAR
  const auto high_words = hn::Set(Ints(), *values < 0 ? -1 : 0);
#else
  const auto high_words =
      hn::ConcatOdd(Ints(), hn::BitCast(Ints(), hn::LoadU(Reals(), values + hn::Lanes(Reals()))),
                    hn::BitCast(Ints(), hn::LoadU(Reals(), values)));
#endif
  return hn::Lt(high_words, hn::Zero(Ints()));
}

HWY_INLINE hn::Vec<Ints> load_words(const std::uint32_t* words) {
  return hn::BitCast(Ints(), hn::LoadU(hn::RebindToUnsigned<Ints>(), words));
}

// `room` holds first each cell's place in the guides, then its entry, and in the end the unsettled
// cells.
template <class Tables, class Store>
HWY_INLINE std::size_t guided_look_up(const std::int32_t* guides, int guide_bits,
                                      LeadingBits leading, Tables tables_at, Store store,
                                      std::uint32_t* room) {
  const auto [words, shift, count] = leading;
  const Ints ints;
  const int fine_bits = 16 - guide_bits;
  auto* entries = reinterpret_cast<std::int32_t*>(room);
  const auto coarse = hn::Set(ints, (1 << guide_bits) - 1);
  for (std::size_t i = 0; i < count; i += hn::Lanes(ints)) {
    const auto place =
        hn::And(hn::ShiftRightSame(load_words(words + i), shift + fine_bits), coarse);
    hn::StoreU(hn::Add(place, tables_at(i)), ints, entries + i);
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
    as_reals(hn::ShiftRightSame(sum, fine_bits + 1), i, store);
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
std::size_t compare_with_all(const ShortTable& table, const LeadingBits& leading, double* draws,
                             std::uint32_t* unsettled) {
  const auto [words, shift, count] = leading;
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
    as_reals(hn::Add(hn::And(both, low_half), first), i, store_in(draws));
    as_reals(hn::Add(hn::ShiftRight<16>(both), first), j, store_in(draws));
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
                           const LeadingBits& bits, double* draws, std::uint32_t* unsettled) {
#if HWY_TARGET != HWY_SCALAR
  if (table != nullptr) return compare_with_all(*table, bits, draws, unsettled);
#endif
  (void)table;
  const auto tables_at = [](std::size_t) HWY_ATTR { return hn::Zero(Ints()); };
  return guided_look_up(guide, guide_bits, bits, tables_at, store_in(draws), unsettled);
}

std::size_t look_up_in_each(const std::int32_t* guides, int guide_bits, const LeadingBits& bits,
                            const double* tables, double* draws, std::uint32_t* unsettled) {
  const auto tables_at = [tables](std::size_t i) HWY_ATTR { return load_as_ints(tables + i); };
  return guided_look_up(guides, guide_bits, bits, tables_at, store_in(draws), unsettled);
}

std::size_t look_up_in_either(const std::int32_t* guides, int guide_bits, const LeadingBits& bits,
                              const Either& given, std::uint32_t* unsettled) {
  const Either either = given;  // which no store can then change
  const auto tables_at = [&](std::size_t i) HWY_ATTR {
    return hn::IfThenElse(are_negative(either.leads + i), hn::Set(Ints(), either.tables[0]),
                          hn::Set(Ints(), either.tables[1]));
  };
  const auto store = [&](hn::Vec<Reals> draws, std::size_t i) HWY_ATTR {
    const auto second = hn::Gt(hn::LoadU(Reals(), either.leads + i), hn::Zero(Reals()));
    const auto raised = hn::Add(draws, hn::Set(Reals(), either.offset));
    hn::StoreU(hn::IfThenZeroElse(second, raised), Reals(), either.draws[0] + i);
    hn::StoreU(hn::IfThenElseZero(second, raised), Reals(), either.draws[1] + i);
  };
  return guided_look_up(guides, guide_bits, bits, tables_at, store, unsettled);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {

HWY_EXPORT(look_up_in_one);
HWY_EXPORT(look_up_in_each);
HWY_EXPORT(look_up_in_either);

std::size_t CountTables::look_up(const LeadingBits& bits, const double* tables, double* draws,
                                 std::uint32_t* unsettled) const {
  if (tables_.size() == 2) {
    const TreePair trees{tables_[0].tree.get(), tables_[1].tree.get()};
    if (are_alike(trees)) return search_trees(trees, bits, tables, draws, unsettled);
  }
  return HWY_DYNAMIC_DISPATCH(look_up_in_each)(guides_.data(), guide_bits_, bits, tables, draws,
                                               unsettled);
}

std::size_t CountTables::look_up(const LeadingBits& bits, std::uint32_t table, double* draws,
                                 std::uint32_t* unsettled) const {
  const SearchTree* tree = tables_[table >> guide_bits_].tree.get();
  if (tree != nullptr) return search_tree(*tree, bits, draws, unsettled);
  return HWY_DYNAMIC_DISPATCH(look_up_in_one)(tables_[table >> guide_bits_].short_form.get(),
                                              guides_.data() + table, guide_bits_, bits, draws,
                                              unsettled);
}

std::size_t CountTables::look_up(const LeadingBits& bits, const Either& either,
                                 std::uint32_t* unsettled) const {
  const TreePair trees{tables_[either.tables[0] >> guide_bits_].tree.get(),
                       tables_[either.tables[1] >> guide_bits_].tree.get()};
  if (are_alike(trees)) return search_trees(trees, bits, either, unsettled);
  return HWY_DYNAMIC_DISPATCH(look_up_in_either)(guides_.data(), guide_bits_, bits, either,
                                                 unsettled);
}

}  // namespace credence
#endif
