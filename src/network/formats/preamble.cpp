// The conventions of the two large collections of edge lists, SNAP and KONECT.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "network/formats/edge_layout.hpp"

namespace credence {
namespace {

std::int64_t take_stated_count(std::string_view& words) {
  return std::max<std::int64_t>(parse_integer(take_word(words)).value_or(0), 0);
}

// "% asym posweighted", and perhaps "% EDGES SOURCES TARGETS" below it.
void read_konect_comment(std::string_view words, Preamble& preamble) {
  const std::string_view first = take_word(words);
  if (is_one_of(first, {"sym", "asym", "bip"})) {
    preamble.konect = true;
    preamble.direction = stated_direction(is_one_of(first, {"asym"}));
    preamble.two_sets = is_one_of(first, {"bip"});
    preamble.weights = lower(take_word(words));
  } else if (const auto edges = parse_integer(first);
             edges > 0 && preamble.konect && !preamble.counts) {
    preamble.edges = *edges;
    preamble.agents = {take_stated_count(words), take_stated_count(words)};
    preamble.counts = first.data();
  }
}

// "# Directed graph: ..." and "# Nodes: 5242 Edges: 28980".
void read_snap_comment(std::string_view words, Preamble& preamble) {
  std::string_view first = take_word(words);
  first = take_while(first, [](char letter) { return letter != ':' && letter != ','; });
  const std::string_view second = take_word(words);
  if (preamble.direction == Listing::Direction::unstated &&
      is_one_of(first, {"directed", "undirected"})) {
    preamble.direction =
        stated_direction(is_one_of(first, {"directed"}) && !is_one_of(second, {"false", "no"}));
  }
  if (is_one_of(first, {"nodes"}) && is_one_of(take_word(words), {"edges:"})) {
    preamble.edges = take_stated_count(words);
    preamble.counts = first.data();
  }
}

}  // namespace

Preamble read_preamble(const InputFile& file) {
  Preamble preamble{.body = file.text()};
  for (std::string_view rest = file.text(); take_comment(rest, preamble.last_comment);) {
    const Listing::Direction before = preamble.direction;
    if (*(preamble.last_comment.data() - 1) == '%')
      read_konect_comment(preamble.last_comment, preamble);
    read_snap_comment(preamble.last_comment, preamble);
    if (preamble.direction != before) preamble.body = rest;  // "#Directed graph" is no edge
  }
  Allowance(file).spend_on_agents(std::ranges::max(preamble.agents), preamble.counts);
  return preamble;
}

void keep_final_edges(Listing& listing) {
  const bool directed = listing.direction == Listing::Direction::directed;
  std::map<std::pair<Agent, Agent>, std::map<double, double>> changes;  // by edge and time
  for (std::size_t e = 0; e < listing.edges.size(); ++e) {
    auto [source, target] = listing.edges[e];
    if (!directed && source > target) std::swap(source, target);
    changes[{source, target}][listing.times[e]] += listing.weights[e];
  }
  listing.edges.clear();
  listing.weights.clear();
  listing.times.clear();
  for (const auto& [ends, by_time] : changes) {
    bool present = false;
    for (const auto& [time, change] : by_time) present = change == 0 ? present : change > 0;
    if (present) listing.edges.push_back({ends.first, ends.second});
  }
  listing.remarks.push_back(counted(changes.size() - listing.edges.size(), "edge") +
                            " removed by the end of the record");
}

}  // namespace credence
