// METIS: a line of neighbours for each agent, so that every edge is listed from both its ends.
#include <fmt/format.h>

#include <array>

#include "core/scan.hpp"
#include "network/formats/draft.hpp"

namespace credence {
namespace {

struct Header {
  const char* place;
  std::int64_t agents;
  std::int64_t edges;
  bool has_sizes;
  std::int64_t vertex_weights;
  bool has_edge_weights;
};

// An empty line is an agent without neighbours.
std::string_view take_agent_line(std::string_view& text) {
  while (take_while(text, is_blank), text.starts_with('%')) take_line(text);
  return take_line(text);
}

Header read_header(std::string_view& text, const InputFile& file) {
  std::string_view line;
  do line = take_agent_line(text);
  while (line.empty() && !text.empty());
  const auto take_count = [&](std::int64_t fallback) {
    const std::string_view word = take_word(line);
    return word.empty() ? fallback : parse_integer(word).value_or(-1);
  };
  const std::int64_t agents = take_count(-1);
  const std::int64_t edges = take_count(-1);
  const std::int64_t flags = take_count(0);
  const std::int64_t constraints = take_count(1);
  if (agents < 0 || edges < 0 || constraints < 0 || !trim(line).empty() ||
      !is_one_of(std::to_string(flags), {"0", "1", "10", "11", "100", "101", "110", "111"})) {
    file.fail(line.data(),
              "a METIS file starts with the numbers of agents and edges, and perhaps a format such "
              "as 001");
  }
  return {line.data(),
          agents,
          edges,
          flags >= 100,
          flags / 10 % 10 == 1 ? std::max<std::int64_t>(constraints, 1) : 0,
          flags % 10 == 1};
}

void read_vertex_values(std::string_view& line, Agent agent, const Header& header,
                        const InputFile& file, Draft& draft) {
  for (std::int64_t i = header.has_sizes ? -1 : 0; i < header.vertex_weights; ++i) {
    const std::string_view value = take_word(line);
    if (!parse_number(value))
      file.fail(line.data(),
                "the line must start with the agent's size or weights, as the format says");
    const std::string name = i < 0 ? "size" : i == 0 ? "weight" : fmt::format("weight{}", i + 1);
    draft.describe_agent(agent, name, value, value.data());
  }
}

// Sums of these tell whether two lists of neighbours agree, without keeping either.
std::uint64_t fingerprint(Agent neighbour, std::string_view weight) {
  const std::array values{double(neighbour), parse_number(weight).value_or(1)};
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), sizeof values});
}

}  // namespace

Listing read_metis(const InputFile& file, const FileOptions& options) {
  std::string_view rest = file.text();
  const Header header = read_header(rest, file);
  if (header.agents > std::ssize(file.text())) {
    file.fail(header.place, "this line promises more agents than the file has lines for");
  }
  Draft draft(file, options);
  draft.number_agents(header.agents, 1, header.place);
  std::vector<std::uint64_t> awaited(draft.agents());  // from the earlier agents that list each

  for (Agent agent = 0; agent < draft.agents(); ++agent) {
    const bool ended = rest.empty();
    std::string_view line = take_agent_line(rest);
    read_vertex_values(line, agent, header, file, draft);
    for (std::string_view word; word = take_word(line), !word.empty();) {
      const Agent neighbour = draft.numbered(word);
      const std::string_view weight = header.has_edge_weights ? take_word(line) : "";
      if (neighbour < agent) {
        awaited[agent] -= fingerprint(neighbour, weight);
        continue;
      }
      if (neighbour > agent) awaited[neighbour] += fingerprint(agent, weight);
      const auto edge = draft.add_edge(agent, neighbour);
      if (header.has_edge_weights) draft.weigh_edge(edge, weight);
    }
    if (awaited[agent] == 0) continue;
    file.fail(
        line.data(),
        ended ? fmt::format("the file is cut off before the line of agent {}", agent + 1)
              : fmt::format(
                    "the neighbours of agent {} are not the agents above that list it: METIS has "
                    "every edge in the lines of both its ends, with one weight",
                    agent + 1));
  }
  while (!rest.empty()) {
    if (const std::string_view line = take_agent_line(rest); !line.empty()) {
      file.fail(line.data(),
                fmt::format("there are more lines than the {} agents promised", header.agents));
    }
  }
  if (std::int64_t(draft.edges()) != header.edges) {
    file.fail(header.place, fmt::format("this line promises {} edges, but the file has {}",
                                        header.edges, draft.edges()));
  }
  return std::move(draft).finish(false);
}

}  // namespace credence
