// A vector for the large arrays of a simulation.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace credence {

/// Aligns to cache lines, and asks for huge pages: on a large network most random reads would
/// otherwise miss the TLB too.
template <class T>
struct BigAllocator {
  using value_type = T;
  static constexpr std::size_t huge_page = std::size_t{1} << 21;

  BigAllocator() = default;
  template <class U>
  explicit BigAllocator(const BigAllocator<U>& /*other*/) {}

  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{count * sizeof(T) < huge_page ? 64 : huge_page};
  }

  T* allocate(std::size_t count) {
    void* memory = ::operator new(count * sizeof(T), alignment(count));
    if (count * sizeof(T) >= huge_page) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count)); }

  bool operator==(const BigAllocator&) const = default;
};

template <class T>
using BigVector = std::vector<T, BigAllocator<T>>;

/// Makes room in an ordinary vector, on huge pages: they fill several times faster.
template <class T>
void reserve_big(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  if (count * sizeof(T) < BigAllocator<T>::huge_page) return;
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(values.data()) % getpagesize();
  madvise(reinterpret_cast<char*>(values.data()) - into_page, count * sizeof(T), MADV_HUGEPAGE);
}

template <class T>
std::vector<T> big_zeros(std::size_t count) {
  std::vector<T> values;
  reserve_big(values, count);
  values.resize(count);
  return values;
}

}  // namespace credence
