// Runs a plain loop on the widest vectors that this processor has.
#pragma once

#include <cstddef>

namespace credence {

enum class VectorWidth { baseline, avx2, avx512 };

/// What the processor offers, capped by the environment variable CREDENCE_ISA.
VectorWidth vector_width();

namespace detail {

// `flatten` inlines the work, and all that it calls, which compiles it for the wrapper's target.
template <class Work>
[[gnu::flatten, gnu::noinline]] void on_baseline(const Work& work) {
  work();
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2")]] void on_avx2(const Work& work) {
  work();
}

template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,avx512bw")]] void on_avx512(
    const Work& work) {
  work();
}
#endif

}  // namespace detail

/// Calls `work()`, compiled for this processor.
template <class Work>
void dispatch(const Work& work) {
#ifdef __x86_64__
  static const VectorWidth width = vector_width();
  if (width == VectorWidth::avx512) return detail::on_avx512(work);
  if (width == VectorWidth::avx2) return detail::on_avx2(work);
#endif
  detail::on_baseline(work);
}

// Promises the compiler that the passes of the next loop do not depend on each other.
#ifdef __clang__
#define CREDENCE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define CREDENCE_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#endif

/// Calls `body(i)` for each i below `count`. No call may read what another one writes.
/// `body` should capture by value: a local copy of it can then stay in registers.
template <class Body>
void vectorize(std::size_t count, const Body& body) {
  dispatch([&] {
    const Body local = body;
    CREDENCE_INDEPENDENT
    for (std::size_t i = 0, last = count; i < last; ++i) local(i);
  });
}

/// As `vectorize`, and says whether any call returned true.
template <class Body>
bool vectorize_any(std::size_t count, const Body& body) {
  bool found = false;
  dispatch([&] {
    const Body local = body;
    std::size_t any = 0;
    CREDENCE_INDEPENDENT
    for (std::size_t i = 0, last = count; i < last; ++i) any |= local(i) ? ~std::size_t{0} : 0;
    found = any != 0;
  });
  return found;
}

}  // namespace credence
