#include "engine/lane_sums.hpp"

#include <credence/math.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/lane_sums.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::CappedTag<double, 8>;
using Integers = hn::RebindToUnsigned<Reals>;
using Real = hn::Vec<Reals>;

HWY_INLINE Real load(const double* from) { return hn::LoadU(Reals(), from); }

template <bool masked, bool signs>
HWY_INLINE void survey(const LaneRows& rows, Columns extent) {
  const double *values = rows.values, *members = rows.members;
  const std::size_t size = rows.size, width = rows.width;
  const Reals d;
  const Real zero = hn::Zero(d), one = hn::Set(d, 1), far = hn::Set(d, infinity);
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    Real found[extent_columns];
    for (std::size_t c = 0; c < extent_columns; ++c) found[c] = load(extent[c] + lane);
    for (std::size_t i = lane; i < size; i += width) {
      const Real value = load(values + i), member = masked ? load(members + i) : one;
      const auto only = [&](Real own, Real otherwise) HWY_ATTR {
        return masked ? hn::IfThenElse(hn::Gt(member, zero), own, otherwise) : own;
      };
      const auto add = [&](Extent c, Real term) HWY_ATTR { found[c] = hn::Add(found[c], term); };
      if constexpr (signs) {
        add(positives, hn::IfThenElseZero(hn::Gt(value, zero), member));
        add(negatives, hn::IfThenElseZero(hn::Lt(value, zero), member));
      } else {
        add(rough_sum, only(value, zero));
      }
      found[least] = hn::Min(found[least], only(value, far));
      found[minus_greatest] = hn::Min(found[minus_greatest], only(hn::Neg(value), far));
    }
    for (std::size_t c = 0; c < extent_columns; ++c) hn::StoreU(found[c], d, extent[c] + lane);
  }
}

void survey_rows(const LaneRows& rows, bool signs, Columns extent) {
  if (rows.members && signs) return survey<true, true>(rows, extent);
  if (rows.members) return survey<true, false>(rows, extent);
  if (signs) return survey<false, true>(rows, extent);
  survey<false, false>(rows, extent);
}

void raise_to_rows(const LaneRows& rows, double* largest) {
  const auto [values, members, size, width] = rows;
  const Reals d;
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    Real found = load(largest + lane);
    for (std::size_t i = lane; i < size; i += width) found = hn::Max(found, load(values + i));
    hn::StoreU(found, d, largest + lane);
  }
}

void add_rows(const LaneRows& rows, const double* truths, Columns frame, std::uint64_t* sums) {
  const auto [means, members, size, width] = rows;
  const Reals d;
  const Integers du;
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    const Real centre = load(frame[0] + lane), truth = load(truths + lane);
    Real addends[moments];
    hn::Vec<Integers> totals[moments];
    for (std::size_t m = 0; m < moments; ++m) {
      addends[m] = load(frame[m + 1] + lane);
      totals[m] = hn::Zero(du);
    }
    for (std::size_t i = lane; i < size; i += width) {
      const Real mean = load(means + i), offset = hn::Sub(mean, centre);
      const Real terms[moments]{offset, hn::Mul(offset, offset), hn::Abs(hn::Sub(mean, truth))};
      for (std::size_t m = 0; m < moments; ++m) {
        Real bits =
            hn::And(hn::Add(terms[m], addends[m]), hn::BitCast(d, hn::Set(du, ~0ULL >> 12)));
        if (members) bits = hn::IfThenElseZero(hn::Gt(load(members + i), hn::Zero(d)), bits);
        totals[m] = hn::Add(totals[m], hn::BitCast(du, bits));
      }
    }
    for (std::size_t m = 0; m < moments; ++m) {
      std::uint64_t *low = sums + 2 * m * width + lane, *high = low + width;
      hn::StoreU(hn::Add(hn::LoadU(du, low), hn::And(totals[m], hn::Set(du, UINT32_MAX))), du, low);
      hn::StoreU(hn::Add(hn::LoadU(du, high), hn::ShiftRight<32>(totals[m])), du, high);
    }
  }
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {

HWY_EXPORT(survey_rows);
HWY_EXPORT(raise_to_rows);
HWY_EXPORT(add_rows);

void survey_by_lane(const LaneRows& rows, bool signs, Columns extent) {
  HWY_DYNAMIC_DISPATCH(survey_rows)(rows, signs, extent);
}

void raise_by_lane(const LaneRows& rows, double* largest) {
  HWY_DYNAMIC_DISPATCH(raise_to_rows)(rows, largest);
}

void add_moments_by_lane(const LaneRows& rows, const double* truths, Columns frame,
                         std::uint64_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, truths, frame, sums);
}

}  // namespace credence
#endif
