// One choice of instruction set, shared by Highway's kernels and the plain loops.
#include "core/instruction_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <credence/errors.hpp>
#include <credence/vectorize.hpp>
#include <cstdlib>

#include "core/text.hpp"

namespace credence {
namespace {

// Highway gives each target a bit, and better targets lower bits.
std::int64_t choose_target() {
  const auto targets = hwy::SupportedAndGeneratedTargets();
  const char* wanted = std::getenv("CREDENCE_ISA");
  if (wanted == nullptr) return targets.front();
  std::vector<std::string> names;
  for (const std::int64_t target : targets) {
    names.emplace_back(hwy::TargetName(target));
    if (lower(names.back()) != lower(wanted)) continue;
    hwy::DisableTargets(target - 1);
    return target;
  }
  throw InputError(fmt::format("CREDENCE_ISA is '{}', but this processor offers: {}", wanted,
                               fmt::join(names, ", ")));
}

std::int64_t target() {
  static const std::int64_t chosen = choose_target();
  return chosen;
}

}  // namespace

std::string instruction_set() { return hwy::TargetName(target()); }

VectorWidth vector_width() {
  if (target() <= HWY_AVX3) return VectorWidth::avx512;
  return target() == HWY_AVX2 ? VectorWidth::avx2 : VectorWidth::baseline;
}

}  // namespace credence
