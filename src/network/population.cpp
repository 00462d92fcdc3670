// Adds agents to those that a file lists, or takes some away.
#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "core/text.hpp"
#include "network/assemble.hpp"

namespace credence {
namespace {

// Larger networks are not typed by hand.
constexpr Agent most_typed_names = 50'000;

std::vector<Agent> largest_component(const Listing& listing) {
  boost::disjoint_sets_with_storage<> sets(listing.agents);
  for (const Edge& edge : listing.edges)
    sets.union_set(std::size_t{edge.source}, std::size_t{edge.target});
  std::vector<Agent> roots(listing.agents);
  std::vector<Agent> sizes(listing.agents);
  for (std::size_t a = 0; a < listing.agents; ++a) ++sizes[roots[a] = sets.find_set(a)];
  const Agent largest = std::ranges::max(roots, {}, [&](Agent root) { return sizes[root]; });
  std::vector<Agent> members;
  for (Agent a = 0; a < listing.agents; ++a) {
    if (roots[a] == largest) members.push_back(a);
  }
  return members;
}

// Leaves the agents `kept` and `added`. They are all numbered anew, since one name can change the
// order of the rest, from that of numbers to that of bytes.
void set_agents(Listing& listing, const std::vector<Agent>& kept,
                const std::vector<std::string>& added) {
  std::vector<std::string> texts;
  texts.reserve(kept.size() + added.size());
  for (const Agent agent : kept) texts.push_back(listing.names.text(agent));
  texts.insert(texts.end(), added.begin(), added.end());
  std::vector<Agent> numbers;
  listing.names = order_names(texts, numbers);

  std::vector<Agent> renumbered(listing.agents, most_agents);
  for (std::size_t i = 0; i < kept.size(); ++i) renumbered[kept[i]] = numbers[i];
  for (Edge& edge : listing.edges) edge = {renumbered[edge.source], renumbered[edge.target]};
  remove_edges(listing, [&](std::size_t e) { return listing.edges[e].source == most_agents; });
  listing.agents = texts.size();
  const auto rearrange = [&](auto& by_agent) {
    std::remove_reference_t<decltype(by_agent)> moved(listing.agents);
    for (const Agent agent : kept) moved[renumbered[agent]] = std::move(by_agent[agent]);
    by_agent = std::move(moved);
  };
  for (AgentColumn& column : listing.attributes) {
    rearrange(column.cells);
    rearrange(column.lines);
  }
}

}  // namespace

void add_agents(Listing& listing, const InputFile& table) {
  const std::vector<std::string> added = agents_added_by(table, listing.names);
  if (added.empty()) return;
  listing.remarks.push_back(fmt::format("{} without edges added from {}: {}",
                                        counted(added.size(), "agent"), table.name(),
                                        list_names(added)));
  std::vector<Agent> all(listing.agents);
  std::iota(all.begin(), all.end(), 0);
  set_agents(listing, all, added);
}

void settle_spellings(Listing& listing, const InputFile& file, const FileOptions& options) {
  if (listing.names.are_integers() || options.spelling == "exact" ||
      (options.spelling.empty() && listing.agents > most_typed_names))
    return;
  std::vector<std::uint64_t> uses(listing.agents);
  for (const auto [source, target] : listing.edges) {
    ++uses[source];
    ++uses[target];
  }
  NameIndex spellings;
  std::vector<Agent> spelling_of, commonest;
  for (Agent agent = 0; agent < listing.agents; ++agent) {
    const Agent spelling =
        spelling_of.emplace_back(spellings.add(plain_spelling(listing.names.text(agent))));
    if (spelling == commonest.size()) commonest.push_back(agent);
    Agent& twin = commonest[spelling];
    if (twin != agent && options.spelling.empty()) {
      ask(file, file.text().data(),
          fmt::format("the names {} and {} look alike", excerpt(listing.names.text(twin)),
                      excerpt(listing.names.text(agent))),
          {{"network.spelling=loose", "such names are one agent's"},
           {"network.spelling=exact", "they are different agents"}});
    }
    if (uses[agent] > uses[twin]) twin = agent;
  }
  if (commonest.size() == listing.agents) return;
  listing.remarks.push_back(counted(listing.agents - commonest.size(), "name") +
                            " taken for another spelling of an agent's");
  for (Edge& edge : listing.edges)
    edge = {commonest[spelling_of[edge.source]], commonest[spelling_of[edge.target]]};
  set_agents(listing, commonest, {});
}

void keep_largest_component(Listing& listing) {
  const std::vector<Agent> members = largest_component(listing);
  if (members.size() == listing.agents) return;
  listing.remarks.push_back(counted(listing.agents - members.size(), "agent") +
                            " outside the largest component dropped");
  const auto all = std::make_shared<Names>(listing.names);
  set_agents(listing, members, {});
  listing.names.is_elsewhere = [all](std::string_view name) {
    return all->find(name) || all->find(canonical(name));
  };
}

}  // namespace credence
