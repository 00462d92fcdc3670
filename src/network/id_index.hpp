// Numbers ids in the order in which they first appear.
#pragma once

#include <algorithm>
#include <array>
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
  Agent add(View id) { return add(id, hash_of(id)); }

  /// The same for a batch of ids, whose cache misses then overlap.
  template <std::size_t room>
  std::array<Agent, room> add(const std::array<Id, room>& batch, std::size_t count) {
    std::array<std::uint32_t, room> hashes;
    std::array<Agent, room> numbers{};
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash_of(batch[i]);
      __builtin_prefetch(&slots_[hashes[i] >> shift_]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      numbers[i] = add(batch[i], hashes[i]);
      const Id* likely = &ids_[slots_[hashes[std::min(i + 12, count - 1)] >> shift_].number];
      __builtin_prefetch(likely);
      __builtin_prefetch(reinterpret_cast<const char*>(likely) +
                         sizeof(Id) * 5 / 4);  // comparing reads ahead
    }
    return numbers;
  }

  Agent size() const { return ids_.size(); }
  std::span<const Id> ids() const { return ids_; }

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

  Agent add(View id, std::uint32_t hash) {
    if (2 * ids_.size() >= slots_.size()) grow();
    Slot& slot = slots_[locate(id, hash)];
    if (slot.hash == 0) {
      slot = {hash, size()};
      ids_.emplace_back(id);
    }
    return slot.number;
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

  BigVector<Id> ids_;
  BigVector<Slot> slots_ = BigVector<Slot>(16);
  int shift_ = 28;  // a hash's upper bits choose its slot
};

using NameIndex = IdIndex<std::string, std::string_view>;

}  // namespace credence
