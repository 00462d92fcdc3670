#include "engine/lane_sums.hpp"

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

template <bool masked, bool judging>
HWY_INLINE void count(const Verdicts& verdicts, const double* members, std::size_t size,
                      std::size_t width, Columns counts) {
  const Reals d;
  const Real zero = hn::Zero(d), one = hn::Set(d, 1), far = hn::Set(d, infinity);
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    Real found[count_columns];
    for (std::size_t c = 0; c < count_columns; ++c) found[c] = load(counts[c] + lane);
    for (std::size_t i = lane; i < size; i += width) {
      const Real member = masked ? load(members + i) : one;
      const auto only = [&](Real value, Real otherwise) HWY_ATTR {
        return masked ? hn::IfThenElse(hn::Gt(member, zero), value, otherwise) : value;
      };
      const auto add = [&](Count c, Real value) HWY_ATTR { found[c] = hn::Add(found[c], value); };
      const auto bound = [&](Count c, Real value) HWY_ATTR {
        found[c] = hn::Min(found[c], only(value, far));
        found[c + 1] = hn::Min(found[c + 1], only(hn::Neg(value), far));
      };
      const Real mean = load(verdicts.means + i), camp = load(verdicts.camps + i);
      add(count_agents, only(one, zero));
      add(count_right, only(hn::Max(camp, zero), zero));
      add(sum_of_means, only(mean, zero));
      bound(least_mean, mean);
      if constexpr (judging) {
        const Real astray = hn::Max(hn::Neg(camp), zero);
        const Real active = hn::IfThenElse(hn::Lt(member, zero), zero, load(verdicts.active + i));
        add(count_astray, only(astray, zero));
        add(count_active, active);
        add(count_active_astray, hn::Mul(active, astray));
        bound(least_view, load(verdicts.views + i));
      }
    }
    for (std::size_t c = 0; c < count_columns; ++c) hn::StoreU(found[c], d, counts[c] + lane);
  }
}

void count_tile(const Verdicts& verdicts, const double* members, std::size_t size,
                std::size_t width, bool judging, Columns counts) {
  if (members && judging) return count<true, true>(verdicts, members, size, width, counts);
  if (members) return count<true, false>(verdicts, members, size, width, counts);
  if (judging) return count<false, true>(verdicts, members, size, width, counts);
  count<false, false>(verdicts, members, size, width, counts);
}

// A tile has far fewer than 2^11 rows, so its sums fit 64 bits.
void add_tile(const double* means, const double* members, std::size_t size, std::size_t width,
              double truth, Columns frame, std::uint64_t* sums) {
  const Reals d;
  const Integers du;
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    const Real centre = load(frame[0] + lane);
    Real addends[moments];
    hn::Vec<Integers> totals[moments];
    for (std::size_t m = 0; m < moments; ++m) {
      addends[m] = load(frame[m + 1] + lane);
      totals[m] = hn::Zero(du);
    }
    for (std::size_t i = lane; i < size; i += width) {
      const Real mean = load(means + i), offset = hn::Sub(mean, centre);
      const Real terms[moments]{offset, hn::Mul(offset, offset),
                                hn::Abs(hn::Sub(mean, hn::Set(d, truth)))};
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

HWY_EXPORT(count_tile);
HWY_EXPORT(add_tile);

void count_by_lane(const Verdicts& verdicts, const double* members, std::size_t size,
                   std::size_t width, bool judging, Columns counts) {
  HWY_DYNAMIC_DISPATCH(count_tile)(verdicts, members, size, width, judging, counts);
}

void add_moments_by_lane(const double* means, const double* members, std::size_t size,
                         std::size_t width, double truth, Columns frame, std::uint64_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_tile)(means, members, size, width, truth, frame, sums);
}

}  // namespace credence
#endif
