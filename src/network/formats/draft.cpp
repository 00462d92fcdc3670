#include "network/formats/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <credence/errors.hpp>
#include <utility>

#include "core/scan.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

constexpr double bytes_per_cell = sizeof(std::string) + sizeof(std::uint32_t);

template <class T>
void permute(std::vector<T>& values, const std::vector<Agent>& numbers) {
  std::vector<T> moved(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) moved[numbers[i]] = std::move(values[i]);
  values = std::move(moved);
}

// The first agent whose cell is empty or the same as an earlier one's.
std::optional<Agent> first_unfit_name(const AgentColumn& column) {
  NameIndex seen;
  for (Agent agent = 0; agent < column.cells.size(); ++agent) {
    if (column.cells[agent].empty() || seen.add(column.cells[agent]) != agent) return agent;
  }
  return std::nullopt;
}

}  // namespace

Draft::Draft(const InputFile& file, const FileOptions& options)
    : file_(file), options_(options), allowance_(file) {}

Agent Draft::agent(std::string_view id, const char* place) {
  const Agent found = ids_.add(id);
  if (found < agents()) return found;
  if (id.empty()) file_.fail(place, "a node's id, or an edge's source or target, is missing here");
  file_.check_text(place, id);
  return listing_.agents++;
}

Agent Draft::refer(std::string_view id, const char* place) {
  const Agent found = agent(id, place);
  undeclared_.resize(agents(), place);
  return found;
}

Agent Draft::declare(std::string_view id, const char* place) {
  const Agent found = refer(id, place);
  if (std::exchange(undeclared_[found], nullptr) == nullptr) {
    file_.fail(place, "the node " + excerpt(id) + " is declared twice: give each its own id");
  }
  return found;
}

void Draft::number_agents(std::int64_t count, int first, const char* place) {
  if (count < 0 || count > most_agents) {
    file_.fail(place, "the number of agents must be from 1 to 2,000,000,000");
  }
  allowance_.spend_on_agents(count, place);
  listing_.agents = count;
  first_number_ = first;
}

Agent Draft::numbered(std::string_view word) const {
  const auto number = parse_integer(word);
  if (number >= first_number_ && *number - first_number_ < agents()) return *number - first_number_;
  file_.fail(word.data(), fmt::format("expected an agent's number from {} to {}, {}", first_number_,
                                      std::int64_t{agents()} + first_number_ - 1,
                                      word.empty() ? "but the line ends" : "not " + excerpt(word)));
}

void Draft::describe_agent(Agent agent, std::string_view name, std::string_view value,
                           const char* place) {
  spend(1 + name.size() + value.size(), place);
  if (name.empty()) return;
  const Agent index = columns_.add(name);
  if (index == listing_.attributes.size())
    listing_.attributes.push_back({std::string(name), file_.name()});
  AgentColumn& column = listing_.attributes[index];
  const std::size_t cells = std::max<std::size_t>(column.cells.size(), agent + 1);
  spend(bytes_per_cell * (cells - column.cells.size()), place);
  column.cells.resize(cells);
  column.lines.resize(cells);
  column.cells[agent] = value;
  column.lines[agent] = file_.line_of(place);
}

std::size_t Draft::add_edge(Agent source, Agent target, std::optional<bool> directed) {
  if (directed) set_value(directions_, edges(), directed, {});
  listing_.edges.push_back({source, target});
  return edges() - 1;
}

void Draft::describe_edge(std::size_t edge, std::string_view name, std::string_view value,
                          const char* place) {
  spend(8 + name.size() + value.size(), place);
  if (is_weight(name, options_)) {
    set_weight(edge, parse_weight(trim(value), file_, place));
  } else if (!name.empty() && is_one_of(name, {options_.time_column})) {
    set_value(listing_.times, edge, times_.read(trim(value), file_, place), std::nan(""));
  } else {
    leave_unused(name);
  }
}

void Draft::weigh_edge(std::size_t edge, std::string_view value) {
  if (!parse_number(value)) {
    file_.fail(value.data(), value.empty() ? "the line ends where a weight is expected"
                                           : "expected a weight, not " + excerpt(value));
  }
  describe_edge(edge, options_.weight_column == "3" ? "3" : "weight", value, value.data());
}

void Draft::add_entry(Agent source, Agent target, std::string_view value,
                      std::optional<bool> directed) {
  if (parse_number(value) != 0.0) weigh_edge(add_edge(source, target, directed), value);
}

bool Draft::are_ids_positions(std::string_view prefix) const {
  std::int64_t position = 0;
  return std::ranges::all_of(ids_.ids(), [&](std::string_view id) {
    return take(id, prefix) && parse_integer(id) == position++;
  });
}

Listing Draft::finish(bool directed, std::initializer_list<std::string_view> labels) && {
  for (Agent a = 0; a < undeclared_.size(); ++a) {
    if (undeclared_[a] == nullptr) continue;
    file_.fail(undeclared_[a],
               "this edge names " + excerpt(ids_.ids()[a]) + ", but no node has that id");
  }
  listing_.unused.assign(unused_.ids().begin(), unused_.ids().end());
  complete_edges(directed);
  complete_columns();
  std::vector<Agent> numbers;
  const auto names = [&](std::string_view label) { return name_by_attribute(label, numbers); };
  const std::string_view wanted = options_.name_attribute;
  if (!(wanted.empty() ? std::ranges::any_of(labels, names) : names(wanted))) name_by_ids(numbers);
  if (!numbers.empty()) renumber(numbers);
  return std::move(listing_);
}

void Draft::complete_edges(bool directed) {
  if (!listing_.weights.empty()) {
    listing_.weights.resize(edges(), 1);
  } else if (!options_.weight_column.empty() && edges() > 0) {
    refuse_weight_name(file_, options_, listing_.unused);
  }
  if (!options_.time_column.empty()) {
    listing_.times.resize(edges(), std::nan(""));
    if (const auto untimed =
            std::ranges::count_if(listing_.times, [](double t) { return std::isnan(t); })) {
      throw InputError(
          fmt::format("{}: network.time is {}, which {} of {} lack; their other values are: {}",
                      file_.name(), excerpt(options_.time_column), untimed,
                      counted(edges(), "edge"), list_names(listing_.unused)));
    }
  }
  if (!directions_.empty()) directions_.resize(edges());
  for (const auto own : directions_) listing_.mutual.push_back(!own.value_or(directed));
  relations_.choose(listing_, file_, options_);
  listing_.direction =
      listing_.mutual.empty() ? stated_direction(directed) : direction_of(listing_.mutual);
}

void Draft::complete_columns() {
  std::vector<std::string> dropped;
  std::erase_if(listing_.attributes, [&](const AgentColumn& column) {
    if (is_utf8(column.name) && std::ranges::all_of(column.cells, is_utf8)) return false;
    dropped.push_back(column.name);
    return true;
  });
  if (!dropped.empty())
    remarks().push_back("node attributes left out as not UTF-8: " + list_names(dropped));
  for (AgentColumn& column : listing_.attributes) {
    spend(bytes_per_cell * (agents() - column.cells.size()), file_.end());
    column.cells.resize(agents());
    column.lines.resize(agents());
  }
}

bool Draft::name_by_attribute(std::string_view attribute, std::vector<Agent>& numbers) {
  const bool demanded = !options_.name_attribute.empty();
  const auto column = std::ranges::find_if(listing_.attributes, [&](const AgentColumn& candidate) {
    return is_one_of(candidate.name, {attribute});
  });
  if (column == listing_.attributes.end()) {
    if (!demanded || is_one_of(attribute, {"id"})) return false;
    std::vector<std::string> available{"id"};
    for (const AgentColumn& other : listing_.attributes) available.push_back(other.name);
    throw InputError(fmt::format("{}: network.names is {}, but the nodes have only {}",
                                 file_.name(), excerpt(attribute), list_names(available)));
  }
  if (const auto unfit = first_unfit_name(*column)) {
    if (demanded) {
      throw InputError(fmt::format("{}: network.names needs a {} of its own for every node, but {}",
                                   file_.name(), excerpt(attribute),
                                   column->cells[*unfit].empty()
                                       ? "some have none"
                                       : excerpt(column->cells[*unfit]) + " occurs twice"));
    }
    remarks().push_back(
        fmt::format("agents not named by {}, as some are missing or repeated", column->name));
    return false;
  }
  listing_.names = order_names(column->cells, numbers);
  remarks().push_back("agents named by " + column->name);
  listing_.attributes.erase(column);
  return true;
}

void Draft::name_by_ids(std::vector<Agent>& numbers) {
  if (ids_.size() > 0) {
    listing_.names = order_names(ids_.ids(), numbers);
    return;
  }
  std::vector<std::int64_t> integers(agents());
  std::iota(integers.begin(), integers.end(), first_number_);
  listing_.names = Names(std::move(integers));
}

void Draft::renumber(const std::vector<Agent>& numbers) {
  for (Edge& edge : listing_.edges) edge = {numbers[edge.source], numbers[edge.target]};
  for (AgentColumn& column : listing_.attributes) {
    permute(column.cells, numbers);
    permute(column.lines, numbers);
  }
}

}  // namespace credence
