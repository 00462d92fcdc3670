// Turns the integer ids of edges that are divided among ranks into agents' numbers.
#pragma once

#include "network/formats/listing.hpp"
#include "network/id_index.hpp"

namespace credence {

struct IdPair {
  std::int64_t source;
  std::int64_t target;
};

/// Appends pairs of ids to `pairs` as their numbers in an index, a batch at a time.
template <class Id, class View = Id>
class PairIndexer {
 public:
  void add(View source, View target, std::vector<IdPair>& pairs) {
    batch_[waiting_++] = source;
    batch_[waiting_++] = target;
    pairs.emplace_back();
    if (waiting_ == batch_.size()) flush(pairs);
  }

  /// Fills in the last pairs, and gives the ids by number.
  std::span<const Id> flush(std::vector<IdPair>& pairs) {
    const auto numbers = index_.add(batch_, waiting_);
    for (auto pair = pairs.rbegin(); waiting_ > 0; waiting_ -= 2)
      *pair++ = {numbers[waiting_ - 2], numbers[waiting_ - 1]};
    return index_.ids();
  }

 private:
  IdIndex<Id, View> index_;
  std::array<Id, 256> batch_{};
  std::size_t waiting_ = 0;
};

/// Collective over `listing.readers`. Sets the listing's agents, edges and names.
void number_agents(std::vector<IdPair> pairs, const InputFile& file, Listing& listing);

}  // namespace credence
