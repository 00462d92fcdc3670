// The ranks of a group that run on one host, and the memory that they share.
#pragma once

#include <memory>

#include "parallel/ranks.hpp"

namespace credence {

/// Starts as zeros. Each rank lets go of it on its own.
class SharedMemory {
 public:
  SharedMemory() = default;
  explicit SharedMemory(std::shared_ptr<void> mapping) : mapping_(std::move(mapping)) {}

  void* data() const { return mapping_.get(); }

 private:
  std::shared_ptr<void> mapping_;
};

class Host {
 public:
  /// Collective. Null unless every host's ranks can share memory, some host has several, and
  /// CREDENCE_SHARE_MEMORY is not 0.
  static std::shared_ptr<const Host> of(const Ranks& all);

  explicit Host(const Ranks& all);
  ~Host();
  Host(const Host&) = delete;

  const Ranks& ranks() const { return ranks_; }
  /// Their numbers in the whole group, in ascending order.
  const std::vector<int>& members() const { return members_; }

  /// Collective over the whole group.
  SharedMemory share(std::size_t bytes) const;
  /// Collective over the host. Afterwards each rank sees what the others wrote before.
  void meet() const;

 private:
  Ranks all_, ranks_;
  std::vector<int> members_;
};

}  // namespace credence
