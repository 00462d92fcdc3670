#include "network/formats/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <credence/errors.hpp>

#include "core/scan.hpp"
#include "core/text.hpp"
#include "network/formats/id_index.hpp"

namespace credence {
namespace {

// No sum of such weights overflows.
constexpr double largest_weight = 1e100;

// Larger networks are not typed by hand.
constexpr std::size_t most_typed_names = 50'000;

template <class T>
std::vector<T> select(std::vector<T>& values, const std::vector<Agent>& chosen) {
  std::vector<T> result;
  result.reserve(chosen.size());
  for (const Agent agent : chosen) result.push_back(std::move(values[agent]));
  return result;
}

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

}  // namespace

std::size_t choose_graph(std::size_t count, const FileOptions& options,
                         std::vector<std::string>& remarks) {
  if (std::size_t(options.index) >= count) {
    throw InputError(
        fmt::format("{}: network.index is {}, but the file has {}: choose from 0 to {}",
                    options.path.string(), options.index, counted(count, "graph"), count - 1));
  }
  if (count > 1)
    remarks.push_back(
        fmt::format("network.index {} of {}", options.index, counted(count, "graph")));
  return options.index;
}

bool is_weight(std::string_view name, const FileOptions& options) {
  const std::string_view wanted = options.weight_column;
  return options.use_weights && is_one_of(name, {wanted.empty() ? "weight" : wanted});
}

double parse_weight(std::string_view text, const InputFile& file, const char* place,
                    bool decimal_comma) {
  const auto weight = parse_number(text, decimal_comma);
  if (weight && *weight >= 0 && *weight <= largest_weight) return *weight;
  const std::string problem =
      text.empty()  ? "the weight is missing: fill it in"
      : !weight     ? "the weight " + excerpt(text) + " is not a plain number: write it as 1234.5"
      : *weight < 0 ? "the weight " + excerpt(text) + " is negative: weights must be 0 or more"
                    : "the weight " + excerpt(text) + " is above 1e100: scale the weights down";
  file.fail(place, problem + ", or set network.weight = false to ignore them all");
}

void refuse_weight_name(const InputFile& file, const FileOptions& options,
                        const std::vector<std::string>& available) {
  throw InputError(fmt::format("{}: network.weight is {}, but the edges have {}", file.name(),
                               excerpt(options.weight_column),
                               available.empty() ? "no values" : "only " + list_names(available)));
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + (names[i].starts_with("column ") ? names[i] : excerpt(names[i]));
  }
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

void remark_on_slips(std::span<const std::string> names, std::vector<std::string>& remarks) {
  const auto is_text = [](const std::string& name) { return !parse_integer(name); };
  const std::size_t texts = std::ranges::count_if(names, is_text);
  if (texts > 0 && texts * 4 < names.size()) {
    remarks.push_back("ids read as text because of " +
                      excerpt(*std::ranges::find_if(names, is_text)));
  }
  NameIndex seen;
  for (std::size_t i = 0; i < std::min(names.size(), most_typed_names); ++i) {
    const Agent twin = seen.add(plain_spelling(names[i]));
    if (twin == i) continue;
    remarks.push_back(fmt::format("{} and {} look alike but are two agents", excerpt(names[twin]),
                                  excerpt(names[i])));
    return;
  }
}

void keep_largest_component(Listing& listing) {
  const std::vector<Agent> members = largest_component(listing);
  if (members.size() == listing.agents) return;
  listing.remarks.push_back(counted(listing.agents - members.size(), "agent") +
                            " outside the largest component dropped");

  // Leaving out some names can change the order of the rest, from that of bytes to that of numbers.
  std::vector<std::string> texts;
  texts.reserve(members.size());
  for (const Agent agent : members) texts.push_back(listing.names.text(agent));
  std::vector<Agent> numbers;
  Names names = order_names(texts, numbers);
  names.is_elsewhere = [all = std::make_shared<Names>(std::move(listing.names))](auto name) {
    return all->find(name).has_value();
  };
  std::vector<Agent> renumbered(listing.agents, most_agents);
  std::vector<Agent> chosen(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    renumbered[members[i]] = numbers[i];
    chosen[numbers[i]] = members[i];
  }

  for (Edge& edge : listing.edges) edge = {renumbered[edge.source], renumbered[edge.target]};
  remove_edges(listing, [&](std::size_t e) { return listing.edges[e].source == most_agents; });
  for (AgentColumn& column : listing.attributes) {
    column.cells = select(column.cells, chosen);
    column.lines = select(column.lines, chosen);
  }
  listing.agents = members.size();
  listing.names = std::move(names);
}

}  // namespace credence
