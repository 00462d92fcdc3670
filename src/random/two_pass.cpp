#include "random/two_pass.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/two_pass.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

std::size_t find_negative(const double* values, std::size_t count, std::uint32_t* places) {
  const hn::CappedTag<double, 8> reals;
  std::size_t found = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t negative = 0;
    for (std::size_t i = first; i < std::min(first + 64, count); i += hn::Lanes(reals)) {
      std::uint8_t bits[8];
      hn::StoreMaskBits(reals, hn::Lt(hn::LoadU(reals, values + i), hn::Zero(reals)), bits);
      negative |= std::uint64_t{bits[0]} << (i - first);
    }
    for (; negative != 0; negative &= negative - 1) {
      places[found++] = first + std::countr_zero(negative);
    }
  }
  return found;
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {

HWY_EXPORT(find_negative);

std::size_t list_negative(const double* values, std::size_t count, std::uint32_t* places) {
  return HWY_DYNAMIC_DISPATCH(find_negative)(values, count, places);
}

}  // namespace credence
#endif
