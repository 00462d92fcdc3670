#include "network/graph.hpp"

#include <boost/iterator/iterator_facade.hpp>

namespace credence {
namespace {

/// Each listener with each of its sources, in ascending order.
class ArcIterator : public boost::iterator_facade<ArcIterator, const std::pair<Agent, Agent>,
                                                  boost::single_pass_traversal_tag> {
 public:
  ArcIterator(const Network& network, Agent first) : network_(&network), next_row_(first) {
    increment();
  }

 private:
  friend class boost::iterator_core_access;

  const std::pair<Agent, Agent>& dereference() const { return arc_; }
  bool equal(const ArcIterator& other) const { return arc_ == other.arc_; }

  void increment() {
    while (rest_.empty() && next_row_ < network_->agents()) rest_ = network_->sources(next_row_++);
    if (rest_.empty()) {
      arc_ = {network_->agents(), 0};
      return;
    }
    arc_ = {next_row_ - 1, rest_.front()};
    rest_ = rest_.subspan(1);
  }

  const Network* network_;
  Agent next_row_;
  std::span<const Agent> rest_;  // of the current row
  std::pair<Agent, Agent> arc_;
};

}  // namespace

Graph graph_of(const Network& network) {
  return {boost::edges_are_sorted, ArcIterator(network, 0), ArcIterator(network, network.agents()),
          network.agents(), network.arcs()};
}

}  // namespace credence
