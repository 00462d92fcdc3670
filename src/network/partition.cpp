#include "network/partition.hpp"

#include <metis.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <limits>

namespace credence {
namespace {

// An agent's own update costs about as much as this many of its sources.
constexpr std::uint64_t work_of_agent = 4;

Network undirected(const Network& network) {
  if (!network.directed()) return network;
  EdgeList list{network.agents(), false};
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    for (const Agent source : network.sources(agent)) list.edges.push_back({source, agent});
  }
  return build_network(std::move(list));
}

std::vector<idx_t> metis_parts(const Network& network, idx_t parts) {
  const Network links = undirected(network);
  if (links.arcs() + work_of_agent * links.agents() > std::numeric_limits<idx_t>::max()) {
    throw InputError("this network has too many edges for METIS; use --partition auto");
  }
  std::vector<idx_t> starts{0}, neighbours, work, part(links.agents());
  for (Agent agent = 0; agent < links.agents(); ++agent) {
    neighbours.insert(neighbours.end(), links.sources(agent).begin(), links.sources(agent).end());
    starts.push_back(idx_t(neighbours.size()));
    work.push_back(idx_t(work_of_agent + network.degree(agent)));
  }
  idx_t agents = idx_t(links.agents()), constraints = 1, cut = 0;
  const int status =
      METIS_PartGraphKway(&agents, &constraints, starts.data(), neighbours.data(), work.data(),
                          nullptr, nullptr, &parts, nullptr, nullptr, nullptr, &cut, part.data());
  if (status != METIS_OK) throw JobError("METIS failed on this network; use --partition auto");
  return part;
}

}  // namespace

Partition::Partition(const Network& network, PartitionMethod method, const Ranks& ranks) {
  const Agent agents = network.agents();
  if (!network.is_whole() || network.is_complete() || network.arcs() == 0) {
    for (int rank = 0; rank <= ranks.size(); ++rank) {
      cuts_.push_back(Interval::share(agents, rank, ranks.size()).first);
    }
    return;
  }
  if (method != PartitionMethod::block) order_ = locality_order(network, ranks.size());
  // With only a few agents for each part, METIS leaves some empty and complains on stdout.
  const bool worth_metis = ranks.size() > 1 && agents >= 4U * ranks.size();
  if (method == PartitionMethod::metis && worth_metis) {
    cut_with_metis(network, ranks);
  } else {
    cut_by_work(network, ranks.size());
  }
  positions_.resize(order_.size());
  for (Agent position = 0; position < order_.size(); ++position) {
    positions_[order_[position]] = position;
  }
}

void Partition::cut_by_work(const Network& network, int parts) {
  const std::uint64_t total = network.arcs() + work_of_agent * network.agents();
  std::uint64_t work = 0;
  Agent position = 0;
  for (int part = 0; part < parts; ++part) {
    const std::uint64_t before = Interval::share(total, part, parts).first;
    while (work < before) work += work_of_agent + network.degree(agent_at(position++));
    cuts_.push_back(position);
  }
  cuts_.push_back(network.agents());
}

void Partition::cut_with_metis(const Network& network, const Ranks& ranks) {
  std::vector<idx_t> part;
  ranks.on_root([&] { part = metis_parts(network, ranks.size()); });
  ranks.broadcast(part);
  cuts_.resize(ranks.size() + 1);
  for (const idx_t p : part) ++cuts_[p + 1];
  std::partial_sum(cuts_.begin(), cuts_.end(), cuts_.begin());
  std::vector<std::uint64_t> next = cuts_;
  std::vector<Agent> order(network.agents());
  for (Agent position = 0; position < network.agents(); ++position) {
    order[next[part[agent_at(position)]]++] = agent_at(position);
  }
  order_ = std::move(order);
}

int Partition::owner(Agent position) const {
  return static_cast<int>(std::ranges::upper_bound(cuts_, position) - cuts_.begin() - 1);
}

}  // namespace credence
