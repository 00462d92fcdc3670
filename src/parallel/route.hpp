// A standing order for values that live on other ranks: planned once, and carried out many times.
#pragma once

#include "core/big_vector.hpp"
#include "parallel/ranks.hpp"

namespace credence {

class Route {
 public:
  Route() = default;
  /// Collective. `wanted` lists items by their owner. The owner finds item i in `rows[i]`.
  Route(const Ranks& ranks, const ByRank<std::uint32_t>& wanted,
        std::span<const std::uint32_t> rows);

  /// How many values arrive here.
  std::size_t size() const { return size_; }
  /// How many ranks they come from.
  std::size_t senders() const;

  /// Collective. Brings the wanted values of some columns, each `stride` after the last, in one
  /// message from each owner.
  void fetch(const double* columns, double* into, std::size_t count = 1,
             std::size_t stride = 0) const;
  /// Collective. The reverse: sends values to their owners' rows.
  void deliver(const double* values, double* column) const;

 private:
  Ranks ranks_;
  std::size_t size_ = 0;
  std::vector<std::uint64_t> from_each_;
  ByRank<std::uint32_t> asked_;  // the rows that others want
  mutable BigVector<double> outgoing_, incoming_;
};

}  // namespace credence
