// Numbers ids in the order in which they first appear.
#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "core/big_vector.hpp"
#include "network/network.hpp"

namespace credence {

/// Open addressing, which is several times faster than std::unordered_map on millions of ids.
template <class Id, class View = Id>
class IdIndex {
 public:
  /// The number of the id, which is `size()` if it is new.
  Agent add(View id) {
    if (2 * ids_.size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_of(id);
    Slot& slot = slots_[locate(id, hash)];
    if (slot.hash == 0) {
      slot = {hash, size()};
      ids_.emplace_back(id);
    }
    return slot.number;
  }

  /// Has the id's slot on its way to the cache.
  void prefetch(View id) const { __builtin_prefetch(&slots_[hash_of(id) >> shift_]); }

  Agent size() const { return ids_.size(); }
  const std::vector<Id>& ids() const { return ids_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;  // never 0 in a slot that is taken
    Agent number = 0;
  };

  static std::uint32_t hash_of(View id) {
    std::uint64_t hash = std::hash<View>()(id) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    return hash >> 32 | 1;
  }

  std::size_t locate(View id, std::uint32_t hash) const {
    std::size_t at = hash >> shift_;
    while (slots_[at].hash != 0 && (slots_[at].hash != hash || ids_[slots_[at].number] != id)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    BigVector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.hash != 0) slots_[locate(ids_[slot.number], slot.hash)] = slot;
    }
  }

  std::vector<Id> ids_;
  BigVector<Slot> slots_ = BigVector<Slot>(16);
  int shift_ = 28;  // a hash's upper bits choose its slot
};

using NameIndex = IdIndex<std::string, std::string_view>;

}  // namespace credence
