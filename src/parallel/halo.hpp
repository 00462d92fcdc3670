// The exchange that brings a rank its ghosts' messages at every step.
//
// Shortcuts make every rank hear every other, and with many ranks their short messages cost more
// than the step. Ranks then form a square, and values go first along a row and then along a column:
// twice the bytes, in 2√P messages for each rank where there would be P.
#pragma once

#include <optional>

#include "parallel/route.hpp"

namespace credence {

class Halo {
 public:
  Halo() = default;
  /// Collective. Rank r owns the items from `cuts[r]` to `cuts[r + 1]`, and has the i-th of them in
  /// `rows[i]`. `wanted` is in ascending order.
  Halo(const Ranks& ranks, std::vector<std::uint32_t> wanted, std::span<const std::uint64_t> cuts,
       std::span<const std::uint32_t> rows);

  /// How many values arrive here in the end.
  std::size_t size() const { return from_relays_ ? from_relays_->size() : from_owners_.size(); }
  /// What this rank receives in a fetch, including what it only passes on.
  std::size_t values() const { return from_owners_.size() + (from_relays_ ? size() : 0); }
  std::size_t messages() const {
    return from_owners_.senders() + (from_relays_ ? from_relays_->senders() : 0);
  }

  /// Collective. Brings the wanted values of `count` columns, each `stride` after the last.
  void fetch(const double* columns, double* into, std::size_t count, std::size_t stride) const;

 private:
  Route from_owners_;
  std::optional<Route> from_relays_;
  mutable std::vector<double> relayed_;
};

}  // namespace credence
