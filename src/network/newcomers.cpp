#include "network/newcomers.hpp"

#include <algorithm>

namespace credence {

SourceLists::SourceLists(const Network& network)
    : starts_{0}, sources_(network.all_sources().begin(), network.all_sources().end()) {
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    starts_.push_back(starts_.back() + network.degree(agent));
  }
}

void SourceLists::replace(Agent listener, Agent dropped, Agent taken) {
  Agent* const all = sources_.data();
  *std::find(all + starts_[listener], all + starts_[listener + 1], dropped) = taken;
}

bool Newcomers::is_active(Agent agent) const {
  return active_.empty() || std::ranges::binary_search(active_, agent);
}

void Newcomers::begin(std::span<const Agent> known, std::span<const Agent> active) {
  active_ = active;
  known_.assign(known.begin(), known.end());
  std::erase_if(known_, [&](Agent agent) { return !is_active(agent); });
  friends_.clear();
}

void Newcomers::prefer_friends(const SourceLists& lists, Agent listener) {
  is_listed_.resize(agents_);
  for (const Agent agent : known_) is_listed_[agent] = 1;
  for (const Agent source : known_) {
    if (source == listener) continue;
    for (const Agent other : lists.of(source)) {
      if (other != no_agent && std::exchange(is_listed_[other], 1) == 0) friends_.push_back(other);
    }
  }
  for (const Agent agent : known_) is_listed_[agent] = 0;
  for (const Agent agent : friends_) is_listed_[agent] = 0;
  std::erase_if(friends_, [&](Agent agent) { return !is_active(agent); });
}

// The draw is a place among the candidates in ascending order, however they happen to be listed.
Agent Newcomers::draw(Stream& stream) {
  const std::size_t strangers = (active_.empty() ? agents_ : active_.size()) - known_.size();
  if (strangers == 0) return no_agent;
  Agent drawn = 0;
  if (friends_.empty()) {
    const auto agent_at = [&](Agent place) { return active_.empty() ? place : active_[place]; };
    auto place = Agent(stream.below(strangers));
    for (const Agent known : known_) place += known <= agent_at(place) ? 1 : 0;
    drawn = agent_at(place);
  } else {
    const auto chosen = friends_.begin() + std::ptrdiff_t(stream.below(friends_.size()));
    std::ranges::nth_element(friends_, chosen);
    drawn = std::exchange(*chosen, friends_.back());
    friends_.pop_back();
  }
  known_.insert(std::ranges::lower_bound(known_, drawn), drawn);
  return drawn;
}

}  // namespace credence
