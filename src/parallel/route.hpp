// A standing order for values that live on other ranks: planned once, and carried out many times.
#pragma once

#include <functional>

#include "core/big_vector.hpp"
#include "parallel/ranks.hpp"

namespace credence {

class Route {
 public:
  /// Columns, each `stride` after the last.
  template <class Value>
  struct Strided {
    Value* data;
    std::size_t stride = 0;
  };

  Route() = default;
  /// Collective. `wanted` lists items by their owner, who finds each in the row `row_of(item)`.
  Route(const Ranks& ranks, const ByRank<std::uint32_t>& wanted,
        const std::function<std::uint32_t(std::uint32_t)>& row_of);

  /// How many values arrive here.
  std::size_t size() const { return size_; }
  /// How many other ranks they come from.
  std::size_t senders() const;

  /// Collective. Brings the wanted values of `count` columns, in one message from each owner.
  void fetch(Strided<const double> from, Strided<double> into, std::size_t count = 1) const;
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
