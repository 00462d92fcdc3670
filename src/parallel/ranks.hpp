// A group of MPI ranks and its collective operations.
//
// Every member that communicates must be called by all ranks of the group, in the same order.
// Work that can fail on only some ranks therefore goes inside `agree`.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "core/big_vector.hpp"

namespace credence {

/// Values grouped by rank: the first counts[0] are for, or from, rank 0, and so on.
template <class T>
struct ByRank {
  std::vector<T> values;
  std::vector<std::uint64_t> counts;
};

class Ranks {
 public:
  /// This rank alone. Its collectives do nothing, and need no MPI.
  Ranks() = default;
  /// The communicator with this Fortran handle.
  explicit Ranks(int handle);
  static Ranks world();

  int handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// How many of the ranks share this one's memory.
  int on_this_host() const;

  /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the
  /// error of the lowest one that failed.
  void agree(const std::function<void()>& work) const;
  /// The same, with the work done by rank 0 alone.
  void on_root(const std::function<void()>& work) const;

  enum class Op { sum, min, max, bit_or };
  /// Combines element by element, in place. T is double, int64_t or uint64_t.
  template <class T>
  void reduce(Op op, std::span<T> values) const;
  template <class T>
  T reduce(Op op, T value) const {
    reduce(op, std::span<T>(&value, 1));
    return value;
  }
  std::uint64_t sum(std::uint64_t value) const { return reduce(Op::sum, value); }
  bool any(bool value) const { return sum(value ? 1 : 0) > 0; }
  /// The sum over the ranks below this one.
  std::uint64_t sum_below(std::uint64_t value) const;

  /// Gives every rank the string or vector that `root` has.
  template <class Container>
  void broadcast(Container& values, int root = 0) const {
    values.resize(sum(rank_ == root ? values.size() : 0));
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// One value from each rank.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    std::vector<T> all(size_);
    all_gather_bytes(&value, all.data(), sizeof(T));
    return all;
  }

  /// The vectors of all ranks, end to end.
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& values) const {
    const auto counts = all_gather<std::uint64_t>(values.size());
    auto all = big_zeros<T>(std::reduce(counts.begin(), counts.end()));
    concatenate_bytes(values.data(), all.data(), counts, sizeof(T));
    return all;
  }

  /// Delivers to each rank what is meant for it.
  template <class T>
  ByRank<T> exchange(const ByRank<T>& outgoing) const {
    ByRank<T> incoming{{}, exchange_counts(outgoing.counts)};
    incoming.values = big_zeros<T>(std::reduce(incoming.counts.begin(), incoming.counts.end()));
    exchange_bytes(outgoing.values.data(), outgoing.counts, incoming.values.data(), incoming.counts,
                   sizeof(T));
    return incoming;
  }

  /// The same with counts that both sides know. Only ranks with something to say exchange messages.
  void exchange_bytes(const void* outgoing, std::span<const std::uint64_t> to_each, void* incoming,
                      std::span<const std::uint64_t> from_each, std::size_t item) const;

 private:
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;
  void all_gather_bytes(const void* mine, void* all, std::size_t item) const;
  void concatenate_bytes(const void* mine, void* all, std::span<const std::uint64_t> counts,
                         std::size_t item) const;
  std::vector<std::uint64_t> exchange_counts(const std::vector<std::uint64_t>& counts) const;

  int handle_ = 0;
  int rank_ = 0;
  int size_ = 1;
};

/// The consecutive items from `first` up to but not including `last`.
struct Interval {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  /// The share of `part` when `count` items are cut into nearly equal parts.
  static Interval share(std::uint64_t count, int part, int parts) {
    const auto cut = [&](int i) { return std::uint64_t(__uint128_t{count} * i / parts); };
    return {cut(part), cut(part + 1)};
  }
  static Interval share(std::uint64_t count, const Ranks& ranks) {
    return share(count, ranks.rank(), ranks.size());
  }
  /// The part whose share holds `item`, for a count below 2^32.
  static int owner(std::uint64_t item, std::uint64_t count, int parts) {
    return static_cast<int>(((item + 1) * parts - 1) / count);
  }

  std::uint64_t size() const { return last - first; }
  bool contains(std::uint64_t item) const { return item - first < size(); }
  bool operator==(const Interval&) const = default;
};

}  // namespace credence
