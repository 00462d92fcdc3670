#include "core/overlap.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace credence {
namespace {

constexpr std::size_t kept_hashes = 2048;

}  // namespace

void ValueSample::add(std::string_view value) {
  const std::uint64_t hash = std::hash<std::string_view>()(value);
  if (hash > largest_ || std::exchange(recent_[hash % recent_.size()], hash) == hash) return;
  hashes_.push_back(hash);
  if (hashes_.size() == 4 * kept_hashes) compact();
}

void ValueSample::compact() {
  std::ranges::sort(hashes_);
  hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
  if (hashes_.size() < kept_hashes) return;
  hashes_.resize(kept_hashes);
  largest_ = hashes_.back();
}

double overlap(const ValueSample& a, const ValueSample& b) {
  std::vector<std::uint64_t> both;
  std::ranges::set_intersection(a.hashes_, b.hashes_, std::back_inserter(both));
  const auto comparable = [largest = std::min(a.largest_, b.largest_)](const ValueSample& sample) {
    return std::ranges::upper_bound(sample.hashes_, largest) - sample.hashes_.begin();
  };
  return both.empty() ? 0 : double(both.size()) / (comparable(a) + comparable(b) - both.size());
}

}  // namespace credence
