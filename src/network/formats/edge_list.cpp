// Edge lists: SNAP, KONECT, CSV, TSV and NetworkX's.
//
// Ids are first taken for integers, and each rank reads a range of the bytes. If that meets a name
// or a cell that runs into another rank's range, every rank starts again and reads it all.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <exception>
#include <unordered_set>

#include "core/text.hpp"
#include "network/formats/edge_header.hpp"
#include "network/formats/edge_rows.hpp"

namespace credence {
namespace {

// Checks what only all rows together can show, and numbers the agents.
class EdgeListing {
 public:
  EdgeListing(const InputFile& file, const FileOptions& options, const EdgeLayout& layout,
              EdgeRows& found)
      : file_(file),
        options_(options),
        layout_(layout),
        preamble_(layout.preamble),
        found_(found),
        listing_(found.listing) {}

  Listing finish(const Ranks& ranks) && {
    listing_.readers = ranks;
    listing_.remarks = layout_.remarks;
    listing_.unused = layout_.unused;
    listing_.listeners_first = layout_.listeners_first;
    if (!layout_.possible_ties.empty())
      listing_.possible_weights = std::to_string(layout_.possible_ties[0] + 1);
    const std::size_t edges = found_.pairs.size();
    if (!listing_.weights.empty()) listing_.weights.resize(edges, 1);
    if (found_.marked > 0)
      listing_.remarks.push_back(counted(found_.marked, "line") +
                                 " starting with # or % read as edges");
    if (found_.named) found_.names.flush(found_.pairs);
    check_totals(ranks);
    if (layout_.top == EdgeLayout::Top::presumed_edge) confirm_first_edge(ranks);
    list_promised_agents(ranks);
    found_.named ? name_agents() : number_agents(std::move(found_.pairs), file_, listing_);
    listing_.edges.resize(edges);
    found_.relations.choose(listing_, file_, options_);
    listing_.direction = preamble_.direction;
    if (layout_.type)
      listing_.direction = stated_direction(
          ranks.any(direction_of(listing_.mutual) == Listing::Direction::directed));
    if (preamble_.weights == "dynamic") keep_final_edges(listing_);
    return std::move(listing_);
  }

 private:
  void check_totals(const Ranks& ranks) {
    const std::uint64_t edges = ranks.sum(found_.pairs.size());
    if (edges < preamble_.edges) {
      file_.fail(preamble_.counts,
                 fmt::format("this line promises {}, but the file ends after {}: get a whole copy, "
                             "or remove the line if you shortened the file",
                             counted(preamble_.edges, "edge"), fmt::group_digits(edges)));
    }
    if (!ranks.any(!listing_.weights.empty()) && edges > 0 && !options_.weight_column.empty())
      refuse_weight_name(file_, options_, layout_.unused);
    found_.weights.check_marks(ranks);
    for (const std::size_t c : layout_.possible_ties) {
      const TieColumn& column = found_.ties[c];
      const std::uint64_t ayes = ranks.sum(column.ayes);
      const bool is_yes_or_no = !ranks.any(!column.is_yes_or_no) && ayes > 0;
      const std::uint64_t noughts = is_yes_or_no ? edges - ayes : ranks.sum(column.noughts);
      if (noughts == 0 || noughts == edges || (!is_yes_or_no && 10 * noughts < edges)) continue;
      ask(file_, layout_.body.data(),
          fmt::format("column {} says 0, no or nothing in {}, which may mean that there is no tie",
                      c + 1, counted(noughts, "row")),
          {{fmt::format("network.weight={}", c + 1), "it does"},
           {"network.weight=false", "every row is an edge"}});
    }
  }

  // The first row's names are numbered 0 and 1, as they are spelt in pandas' header. Those of an
  // edge are likely to occur again.
  void confirm_first_edge(const Ranks& ranks) const {
    const auto has_either = [](const IdPair& pair) {
      return pair.source == 0 || pair.source == 1 || pair.target == 0 || pair.target == 1;
    };
    if (ranks.sum(std::ranges::count_if(found_.pairs, has_either)) == 1 &&
        ranks.sum(found_.pairs.size()) > 1)
      ask_for_header(file_, layout_.body.data());
  }

  // KONECT counts agents without edges too. They are listed as loops, until they have their
  // numbers.
  void list_promised_agents(const Ranks& ranks) {
    const std::int64_t most = std::ranges::max(preamble_.agents);
    if (most == 0) return;
    if (preamble_.two_sets) {
      const auto name = [&](int end, std::int64_t id) {
        return std::to_string(std::clamp<std::int64_t>(preamble_.agents[end], 1, id));
      };
      for (std::int64_t id = 1; id <= most; ++id)
        found_.names.add("L" + name(0, id), "R" + name(1, id), found_.pairs);
      return;
    }
    const auto is_counted = [=](const IdPair& pair) {
      return std::min(pair.source, pair.target) >= 1 && std::max(pair.source, pair.target) <= most;
    };
    if (found_.named || ranks.any(!std::ranges::all_of(found_.pairs, is_counted))) return;
    const Interval share = Interval::share(most, ranks);
    for (std::int64_t id = share.first + 1; id <= std::int64_t(share.last); ++id)
      found_.pairs.push_back({id, id});
  }

  // A header's words are not among the names, and two unnamed columns hold one kind of name.
  void confirm_names(std::span<const std::string> names) const {
    const auto is_name = [&](std::size_t c) {
      return c < layout_.header.size() && std::ranges::count(names, layout_.header[c]) > 0;
    };
    if (layout_.top == EdgeLayout::Top::presumed_header &&
        (is_name(layout_.source) || is_name(layout_.target)))
      ask_for_header(file_, file_.text().data());
    if (layout_.ends_named) return;
    enum Kind : char { integer, fraction, text };
    std::vector<Kind> kinds;
    kinds.reserve(names.size());
    for (const std::string& name : names)
      kinds.push_back(!is_number(name)                                            ? text
                      : integer_name(name) || std::ranges::all_of(name, is_digit) ? integer
                                                                                  : fraction);
    Kind sources = integer, targets = integer;
    std::vector<bool> is_source(names.size());
    for (const auto& [source, target] : found_.pairs) {
      sources = std::max(sources, kinds[source]);
      targets = std::max(targets, kinds[target]);
      is_source[source] = true;
    }
    const auto recurs = [&](const IdPair& pair) { return is_source[pair.target]; };
    if (sources == fraction || targets == fraction ||
        (sources != targets && std::ranges::none_of(found_.pairs, recurs)))
      ask_for_ends(file_, layout_.body.data(), "the two columns are not both like names",
                   layout_.source, layout_.target);
  }

  // A questionnaire or a mailbox may give several agents in one cell, as "ann; bo".
  void refuse_lists(std::span<const std::string> names) const {
    std::unordered_set<std::string_view> known;
    for (const std::string& name : names) {
      const bool of_numbers = name.find_first_not_of("0123456789 ") == std::string::npos;
      if (name.find_first_of(of_numbers ? " " : ",;|") == std::string::npos) continue;
      if (known.empty()) known.insert(names.begin(), names.end());
      std::vector<std::string> parts;
      boost::split(parts, name, boost::is_any_of(of_numbers ? " " : ",;|"));
      if (!std::ranges::all_of(parts, [&](auto& part) { return known.contains(trim(part)); }))
        continue;
      ask(file_, layout_.body.data(),
          excerpt(name) + " looks like several agents, and each needs a row of its own",
          {{fmt::format("network.source={} --set network.target={}", layout_.source + 1,
                        layout_.target + 1),
            "it is one agent's name"}});
    }
  }

  void name_agents() {
    const auto names = found_.names.flush(found_.pairs);
    if (options_.source_column.empty() && preamble_.direction == Listing::Direction::unstated &&
        !layout_.type)
      refuse_lists(names);
    confirm_names(names);
    std::vector<Agent> numbers;
    listing_.names = order_names(names, numbers);
    listing_.agents = names.size();
    reserve_big(listing_.edges, found_.pairs.size());
    for (const auto& [source, target] : found_.pairs)
      listing_.edges.push_back({numbers[source], numbers[target]});
    if (!preamble_.two_sets) return;
    listing_.remarks.emplace_back("the two sets of ids are named L1, L2, ... and R1, R2, ...");
    AgentColumn side{
        .name = "side", .file = file_.name(), .lines = std::vector<std::uint32_t>(names.size())};
    for (Agent a = 0; a < names.size(); ++a)
      side.cells.emplace_back(listing_.names.text(a)[0] == 'L' ? "left" : "right");
    listing_.attributes.push_back(std::move(side));
  }

  const InputFile& file_;
  const FileOptions& options_;
  const EdgeLayout& layout_;
  const Preamble& preamble_;
  EdgeRows& found_;
  Listing& listing_;
};

// This rank's share of the bytes, moved on to whole lines.
std::string_view share_of_lines(std::string_view text, const Ranks& ranks) {
  const auto line_start = [&](std::size_t offset) {
    std::string_view rest = text.substr(offset);
    if (offset > 0) take_line(rest);
    return rest.data();
  };
  const Interval bytes = Interval::share(text.size(), ranks);
  return {line_start(bytes.first), line_start(bytes.last)};
}

std::optional<Listing> read_integer_ids(const InputFile& file, const FileOptions& options,
                                        const EdgeLayout& layout, const Ranks& ranks) {
  EdgeRows found(file, layout, false);
  bool readable = true;
  // A rank that began inside a quoted cell sees faults where there are none, so these must wait.
  std::exception_ptr failure;
  try {
    readable = scan_rows(share_of_lines(layout.body, ranks), file, options, layout, found);
  } catch (...) {
    failure = std::current_exception();
  }
  if (ranks.any(!readable)) return std::nullopt;
  ranks.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
  Listing listing = EdgeListing(file, options, layout, found).finish(ranks);
  if (listing.agents == 0) return std::nullopt;  // every name may start with #
  return listing;
}

}  // namespace

Listing read_edge_list(const InputFile& file, const FileOptions& options, const Ranks& ranks) {
  const EdgeLayout layout = find_layout(file, options);
  const bool divisible = !layout.relation && layout.preamble.weights != "dynamic";
  if (!layout.preamble.two_sets) {
    if (divisible && ranks.size() > 1) {
      if (auto listing = read_integer_ids(file, options, layout, ranks)) return std::move(*listing);
    }
    // With one reader, a cell that spans lines is no obstacle.
    if (auto listing = read_integer_ids(file, options, layout, Ranks())) return std::move(*listing);
  }
  EdgeRows found(file, layout, true);
  scan_rows(layout.body, file, options, layout, found);
  return EdgeListing(file, options, layout, found).finish(Ranks());
}

}  // namespace credence
