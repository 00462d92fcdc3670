// Columns that own their memory.
#pragma once

#include <algorithm>
#include <credence/agents.hpp>

#include "core/big_vector.hpp"

namespace credence {

/// An odd number of cache lines, or all columns would compete for the same cache sets.
inline std::size_t stride_for(std::size_t length) { return ((length + 7) / 8 | 1) * 8; }

/// They start at 0.
class ColumnStore {
 public:
  ColumnStore() = default;
  ColumnStore(std::size_t count, std::size_t length)
      : stride_(stride_for(length)), count_(count), values_(stride_ * count) {}

  Columns columns() { return {values_.data(), stride_, count_}; }

 private:
  std::size_t stride_ = 0, count_ = 0;
  BigVector<double> values_;
};

/// Fills columns of `size` values with copies of their first `period`.
inline void repeat(Columns columns, std::size_t period, std::size_t size) {
  for (std::size_t c = 0; c < columns.count; ++c) {
    for (std::size_t filled = period; filled < size; filled *= 2) {
      std::copy_n(columns[c], std::min(filled, size - filled), columns[c] + filled);
    }
  }
}

}  // namespace credence
