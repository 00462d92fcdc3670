#include "network/formats/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/table.hpp"
#include "core/text.hpp"
#include "network/build.hpp"

namespace credence {
namespace {

// No sum of such weights overflows.
constexpr double largest_weight = 1e100;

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

void Relations::begin(std::size_t edge, std::string_view id, std::string_view name) {
  by_edge_.resize(edge, current_);
  current_ = ids_.add(id);
  names_.resize(ids_.size());
  if (!name.empty()) names_[current_] = name;
}

void Relations::choose(Listing& listing, const InputFile& file, const FileOptions& options) {
  const std::string wanted = caseless(options.relation);
  if (wanted == "all" || (wanted.empty() && ids_.size() < 2)) return;
  if (ids_.size() == 0)
    throw InputError(file.name() + ": network.relation is set, but the file has none");
  by_edge_.resize(listing.edges.size(), current_);
  std::vector<bool> chosen;
  std::vector<std::string> known;
  for (Agent r = 0; r < ids_.size(); ++r) {
    const std::string& id = ids_.ids()[r];
    chosen.push_back(!wanted.empty() && (caseless(id) == wanted || caseless(names_[r]) == wanted));
    known.push_back(names_[r].empty() ? id : names_[r]);
  }
  if (std::ranges::find(chosen, true) == chosen.end()) {
    ask(file, file.text().data(), "the file's kinds of tie are " + list_names(known),
        {{"network.relation=" + excerpt(known[0]), "that is the one to use (or give another)"},
         {"network.relation=all", "they are to be added up"}});
  }
  const auto others = remove_edges(listing, [&](std::size_t e) { return !chosen[by_edge_[e]]; });
  listing.remarks.push_back(counted(others, "edge") + " of other relations left out");
}

void Allowance::spend(double bytes, const char* place) {
  left_ -= bytes;
  if (left_ >= 0) return;
  file_.fail(place, fmt::format("this declares more agents, edges or values than a file of {} can "
                                "describe: check the count, or list them one by one",
                                format_bytes(file_.text().size())));
}

double TableWeights::read(std::string_view cell, const char* place) {
  if (!cell.empty() && cell[0] > '9') {
    if (is_one_of(cell, {"true", "t", "yes", "y"})) return 1;
    if (is_one_of(cell, {"false", "f", "no", "n"})) return 0;
  }
  marks_.see(cell);
  return parse_weight(cell, file_, place, std::ranges::find(cell, ',') != cell.end());
}

void TableWeights::check_marks(const Ranks& ranks) {
  marks_.point = ranks.any(marks_.point);
  marks_.comma = ranks.any(marks_.comma);
  const bool comma = marks_.has_decimal_comma(separator_ == ';');
  const std::string_view cell = comma ? marks_.doubtful_point : marks_.doubtful_comma;
  ranks.agree([&] {
    if (!cell.empty())
      file_.fail(cell.data(),
                 "the weight must be a plain number, " + not_this_number(cell, comma, false));
  });
}

double TimeReader::read(std::string_view text, const InputFile& file, const char* place) {
  const auto integer = parse_integer(text);
  const auto number = integer ? double(*integer) : parse_number(text);
  const auto time = number ? number : parse_date(text);
  if (!dates_) dates_ = !number;
  if (time && dates_ == !number) return *time;
  file.fail(place,
            "the times must all be numbers, or all be dates like 2024-02-29 or "
            "2024-02-29T13:05:00, but this one is " +
                excerpt(text));
}

void ask(const InputFile& file, const char* place, const std::string& doubt,
         const std::vector<Answer>& answers) {
  std::string message = doubt + ". The file starts\n";
  std::string_view rest = file.text();
  for (int lines = 0; lines < 4 && (take_while(rest, is_line_end), !rest.empty()); ++lines) {
    std::string line(take_line(rest).substr(0, 100));
    std::ranges::replace(line, '\t', ' ');
    const std::string quoted = excerpt(line);
    message += fmt::format("    {}\n", quoted.substr(1, quoted.size() - 2));
  }
  message += "Add one of these, or put its keys in the run file:";
  for (const Answer& answer : answers)
    message += fmt::format("\n    --set {}   if {}", answer.assignment, answer.condition);
  file.fail(place, message);
}

bool fold_if_symmetric(Listing& listing) {
  EdgeList arcs{listing.agents, true, listing.edges, listing.weights};
  const Rows in = build_rows(arcs, {0, listing.agents});
  for (Edge& edge : arcs.edges) std::swap(edge.source, edge.target);
  const Rows out = build_rows(std::move(arcs), {0, listing.agents});
  if (in.starts != out.starts || in.sources != out.sources || in.weights != out.weights)
    return false;
  remove_edges(listing,
               [&](std::size_t e) { return listing.edges[e].source > listing.edges[e].target; });
  listing.direction = Listing::Direction::undirected;
  return true;
}

}  // namespace credence
