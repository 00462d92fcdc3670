#include "engine/link_fates.hpp"

#include <algorithm>

#include "random/tosses.hpp"

namespace credence {

const std::uint64_t* LinkFates::at(std::uint32_t step, const double* chances) {
  if (first_step_ <= step && step <= last_step_) return words_.data();
  constexpr std::uint32_t period = LinkFailure::steps_in_a_word;
  const bool links_stay = !layout_.model().links_change();
  first_step_ = step;
  last_step_ = links_stay ? step | (period - 1) : step;
  const std::uint64_t now = LinkFailure::bit_of(step), from_now_on = ~(now - 1);
  replicates_.clear();
  chances_.clear();
  for (std::size_t lane = 0; lane < layout_.lanes(); ++lane) {
    replicates_.push_back(layout_.replicate(lane).number);
    chances_.push_back(Tosses::digits_of(chances[lane]));
  }
  words_.resize(layout_.first_link(layout_.cells()));
  Tosses tosses({layout_.model().seed, Purpose::link_failure, step / period},
                links_stay ? from_now_on : now, words_.data());
  layout_.wiring(0).side_by_side ? toss_side_by_side(tosses) : toss_gathered(tosses);
  return words_.data();
}

// Of two opposite arcs, the later copies the earlier.
void LinkFates::toss_side_by_side(Tosses& tosses) {
  const Inbox::Wiring wiring = layout_.wiring(0);
  const std::size_t lanes = wiring.width;
  std::vector<std::pair<std::size_t, std::size_t>> copies;
  for (std::size_t row = 0; row < layout_.rows(); ++row) {
    const auto [first, slots] = wiring.slices[row];
    for (std::size_t slot = first; slot < first + slots; ++slot) {
      const std::size_t own = row * lanes, source = wiring.sources[slot];
      if (source == own) {
        std::fill_n(words_.data() + slot * lanes, lanes, UINT64_MAX);
      } else if (const auto opposite = source < own ? opposite_slot(row, source) : std::nullopt) {
        copies.emplace_back(*opposite, slot);
      } else {
        tosses.add(layout_.numbers()[own], layout_.numbers()[source], replicates_.data(),
                   chances_.data(), slot * lanes, lanes);
      }
    }
  }
  tosses.finish();
  for (const auto& [from, to] : copies) {
    std::copy_n(words_.data() + from * lanes, lanes, words_.data() + to * lanes);
  }
}

// The slot in which the agent at the place `source` hears the one in `row`, if it does.
std::optional<std::size_t> LinkFates::opposite_slot(std::size_t row, std::size_t source) const {
  const Inbox::Wiring wiring = layout_.wiring(0);
  const auto [first, slots] = wiring.slices[source / wiring.width];
  const std::span sources(wiring.sources + first, slots);
  const auto number_at = [numbers = layout_.numbers()](std::size_t cell) { return numbers[cell]; };
  const std::size_t own = row * wiring.width;
  const auto found = std::ranges::lower_bound(sources, number_at(own), {}, number_at);
  if (found == sources.end() || *found != own) return {};
  return first + std::size_t(found - sources.begin());
}

void LinkFates::toss_gathered(Tosses& tosses) {
  constexpr std::size_t width = Inbox::Wiring::gather_width;
  const Inbox::Wiring wiring = layout_.wiring(0);
  for (std::size_t cell = 0; cell < layout_.cells(); ++cell) {
    const auto [first, slots] = wiring.slices[cell / width];
    const std::size_t lane = layout_.lane_of(cell);
    for (std::size_t slot = first; slot < first + slots; ++slot) {
      const std::size_t link = slot * width + cell % width, source = wiring.sources[link];
      const bool is_own = source == wiring.first_own + cell;
      words_[link] = is_own ? UINT64_MAX : 0;
      if (is_own || source == wiring.nobody) continue;
      tosses.add(layout_.numbers()[cell], agent_at_(source), &replicates_[lane], &chances_[lane],
                 link, 1);
    }
  }
  tosses.finish();
}

}  // namespace credence
