#include "engine/partners.hpp"

#include "random/blocks.hpp"

namespace credence {

PlainPartners::PlainPartners(const Layout& layout) : agents_(layout.rows()) {
  const std::size_t lanes = layout.lanes();
  const std::size_t networks = layout.wiring(0).side_by_side ? 1 : layout.replicates().size();
  rows_.reserve(networks * agents_);
  sources_.reserve(networks * layout.network(0).arcs());
  for (std::size_t lane = 0; lane < networks; ++lane) {
    const Network& network = layout.network(lane);
    for (Agent agent = 0; agent < agents_; ++agent) {
      rows_.push_back({sources_.size(), network.degree(agent), std::uint32_t(agent * lanes)});
      for (const Agent source : network.sources(agent)) sources_.push_back(source * lanes);
      if (network.degree(agent) == 0) sources_.push_back(agent * lanes);
    }
  }
}

/// One cell's slots: itself and its sources in ascending order, and then any filler.
class WiredPartners::Slots {
 public:
  Slots(const Inbox::Wiring& wiring, std::size_t cell, std::size_t row, std::size_t lane)
      : cell_(cell), nobody_(wiring.nobody), share_step_(wiring.share_step) {
    constexpr std::size_t width = Inbox::Wiring::gather_width;
    const bool gathered = !wiring.side_by_side;
    const auto [first, slots] = wiring.slices[gathered ? cell / width : row];
    const std::size_t column = gathered ? cell % width : lane;
    size_ = slots;
    step_ = gathered ? width : 1;
    offset_ = gathered ? 0 : lane;
    sources_ = wiring.sources + first * step_ + (gathered ? column : 0);
    shares_ = wiring.shares + (first - wiring.first_shared_slot) * share_step_ +
              (wiring.shares_by_lane ? column : 0);
  }

  /// A source, in proportion to the shares; or the cell itself if it has none.
  std::size_t pick(std::uint64_t fraction) const {
    return share_step_ == 0 ? pick_evenly(fraction) : pick_by_share(fraction);
  }

  bool hears(std::size_t cell) const {
    const std::size_t k = find(cell);
    return k < size_ && source(k) == cell && share(k) > 0;
  }

 private:
  std::size_t source(std::size_t k) const { return sources_[k * step_] + offset_; }
  double share(std::size_t k) const { return shares_[k * share_step_]; }
  double share_of_source(std::size_t k) const {
    return math::only_if(source(k) != cell_, math::only_if(source(k) != nobody_, share(k)));
  }
  /// How many slots come before that of a cell.
  std::size_t find(std::size_t cell) const {
    std::size_t low = 0;
    for (std::size_t left = size_; left > 1; left -= left / 2) {
      low += source(low + left / 2) < cell ? left / 2 : 0;
    }
    return low + (source(low) < cell ? 1 : 0);
  }

  std::size_t pick_evenly(std::uint64_t fraction) const {
    const std::size_t sources = (source(size_ - 1) == nobody_ ? find(nobody_) : size_) - 1;
    if (sources == 0) return cell_;
    const std::size_t k = take_below(sources, fraction);
    return source(k + (source(k) >= cell_ ? 1 : 0));
  }

  std::size_t pick_by_share(std::uint64_t fraction) const {
    double total = 0;
    for (std::size_t k = 0; k < size_; ++k) total += share_of_source(k);
    if (total == 0) return cell_;
    const double target = uniform_of(fraction) * total;
    std::size_t passed = 0;
    double sum = 0;
    for (std::size_t k = 0; k < size_; ++k) passed += (sum += share_of_source(k)) < target ? 1 : 0;
    return source(passed);
  }

  std::size_t cell_, nobody_, share_step_, size_, step_, offset_;
  const std::uint32_t* sources_;
  const double* shares_;
};

Meeting WiredPartners::operator()(std::uint64_t bits, std::size_t lane) const {
  const std::size_t lanes = layout_.lanes(), row = take_below(layout_.rows(), bits);
  const std::size_t agent = row * lanes + lane;
  const std::size_t source = Slots(wiring_, agent, row, lane).pick(bits);
  const bool is_mutual =
      all_mutual_ || Slots(wiring_, source, layout_.numbers()[source], lane).hears(agent);
  return {lane, agent - lane, source - lane, is_mutual};
}

}  // namespace credence
