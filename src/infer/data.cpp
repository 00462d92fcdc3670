// The user's observations, from [data] or a CSV file. An impossible one is refused with its line.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/table.hpp"
#include "core/text.hpp"
#include "infer/problem.hpp"

namespace credence::infer {
namespace {

constexpr std::string_view section = "data.";
constexpr std::size_t most_data_sets = 2000, most_paired_data_sets = 300;

// Gathers observations under their names.
class Collector {
 public:
  explicit Collector(const Problem& problem) : problem_(problem) {
    // Only hypotheses of 0 and 1 can be ruled out, so three tell whether any is left.
    for (std::size_t i = 0; i < problem.hypotheses.size() && witnesses_.size() < 3; ++i) {
      if (problem.log_weights[i] > -infinity) witnesses_.push_back(problem.hypotheses[i]);
    }
  }

  /// Adds the data set if it is new.
  std::size_t index_of(const std::string& name) {
    const auto [found, is_new] = indices_.try_emplace(name, data_.size());
    if (is_new) {
      data_.push_back({name, {}});
      survivors_.push_back(witnesses_);
    }
    return found->second;
  }

  /// Says what is wrong with the observation, if anything is. Without a size of its own it has
  /// the world's.
  std::optional<std::string> add(std::size_t index, double observed,
                                 std::optional<double> own_size = {}) {
    const Experiment& experiment = problem_.experiment;
    const Likelihood& likelihood = experiment.likelihood;
    const double size = own_size.value_or(experiment.size);
    const bool coin = experiment.is(Likelihood::Kind::coin);
    const Range range =
        experiment.counts() ? Range::counts(0, coin ? size : 1e12) : Range{-1e30, 1e30};
    if (!range.contains(observed)) {
      return fmt::format("must be {}{}, not {}", range.describe(),
                         !coin      ? ""
                         : own_size ? " (heads in this row's flips)"
                                    : " (heads in world.flips)",
                         observed);
    }
    data_[index].observations.push_back(observed);
    data_[index].sizes.push_back(size);
    const auto ruled_out = [&](double hypothesis) {
      return Likelihood::log_likelihood(likelihood.evidence(observed, size),
                                        likelihood.weights(hypothesis, 0)) == -infinity;
    };
    if (std::erase_if(survivors_[index], ruled_out) == 0 || !survivors_[index].empty()) return {};
    return fmt::format(
        "cannot be {}: that leaves no hypothesis possible; add one that allows it to "
        "belief.hypotheses, with some prior weight",
        observed);
  }

  std::vector<DataSet> finish(const Setting& source) {
    if (data_.empty()) source.fail("holds no data set");
    if (data_.size() > (problem_.pairs ? most_paired_data_sets : most_data_sets)) {
      throw InputError(fmt::format(
          "{}: {} data sets are too many; the limit is {}, or {} with query.pairs = false",
          source.origin.place, data_.size(), most_paired_data_sets, most_data_sets));
    }
    return std::move(data_);
  }

 private:
  const Problem& problem_;
  std::vector<double> witnesses_;
  std::map<std::string, std::size_t> indices_;
  std::vector<DataSet> data_;
  std::vector<std::vector<double>> survivors_;  // of the witnesses, for each data set
};

// A column that describes another experiment than the world's must not be passed over.
void check_other_columns(const Table& table, Problem& problem) {
  const Experiment& experiment = problem.experiment;
  std::vector<std::string> unused;
  for (const std::string& name : table.header) {
    if (is_one_of(name, {"", "name", "observed", experiment.size_name()})) continue;
    if (is_one_of(name, {"flips", "exposure", "samples"})) {
      table.fail(table.header_line,
                 fmt::format("there is a column {}, but this world has {}: change world.kind, or "
                             "rename the column",
                             excerpt(name), experiment.size_name()));
    }
    unused.push_back(excerpt(name));
  }
  if (unused.empty()) return;
  problem.notes.push_back(fmt::format("{}: not used: {}", table.file, fmt::join(unused, ", ")));
}

std::optional<double> size_of(const Table& table, const Table::Row& row,
                              const Experiment& experiment) {
  const auto column = table.find(experiment.size_name());
  if (!column) return std::nullopt;
  const double size = table.number(row, *column, experiment.size_range().whole);
  if (experiment.size_range().contains(size)) return size;
  table.fail(row.line, fmt::format("{} must be {}, not {}", experiment.size_name(),
                                   experiment.size_range().describe(), size));
}

void read_file(const Setting& setting, Collector& collector, Problem& problem) {
  const Table table = read_table(setting.file(), {"name", "observed"});
  const std::size_t names = table.column("name"), values = table.column("observed");
  check_other_columns(table, problem);
  std::vector<std::uint64_t> blank_lines;
  for (const Table::Row& row : table.rows) {
    const std::string name = table.name(row, names);
    if (is_total(name)) {
      table.fail(row.line, excerpt(name) +
                               " looks like a summary of the other rows: remove the row, or give "
                               "it another name if it is a data set of its own");
    }
    const std::size_t index = collector.index_of(name);
    if (is_missing(row.cell(values))) {
      blank_lines.push_back(row.line);
      continue;
    }
    const double observed = table.number(row, values, problem.experiment.counts());
    const auto size = size_of(table, row, problem.experiment);
    if (const auto fault = collector.add(index, observed, size))
      table.fail(row.line, "observed " + *fault);
  }
  if (blank_lines.empty()) return;
  problem.notes.push_back(fmt::format("{}: left out {} with no observed value, from line {} on",
                                      table.file, counted(blank_lines.size(), "row"),
                                      blank_lines[0]));
}

void note_similar_names(Problem& problem) {
  std::map<std::string, std::string> spellings;
  for (const DataSet& data : problem.data) {
    const auto [first, is_new] = spellings.try_emplace(plain_spelling(data.name), data.name);
    if (is_new) continue;
    problem.notes.push_back(fmt::format(
        "{} and {} are two data sets; spell them alike if they are one", first->second, data.name));
  }
}

void read_inline(const Setting& setting, Collector& collector) {
  if (setting.is_table()) {  // a name with dots, written without quotes
    for (const Setting& field : setting.fields()) read_inline(field, collector);
    return;
  }
  const std::size_t index = collector.index_of(setting.key.substr(section.size()));
  for (const Setting& item : setting.items()) {
    if (const auto fault = collector.add(index, item.number())) item.fail(*fault);
  }
}

bool names_file(const Setting* setting) {
  return setting->key == "data.file" && setting->is_text();
}

}  // namespace

void read_data(Settings& settings, Problem& problem) {
  std::vector<const Setting*> keys = settings.under(section);
  if (keys.empty()) {
    throw InputError(fmt::format(
        "{}: [data] must have a list of observations, such as A = [3, 1] or A = [], or a file",
        settings.file_name()));
  }
  // A file and lists exclude each other, and whichever comes from --set wins.
  const bool has_file = std::erase_if(keys, names_file) > 0;
  std::vector<std::string> rivals;
  if (has_file) rivals.emplace_back("data.file");
  if (!keys.empty()) {
    rivals.push_back(std::ranges::max(keys, {}, [](auto* key) { return key->origin.level; })->key);
  }
  const Setting* source = settings.one_of(rivals);
  Collector collector(problem);
  if (names_file(source)) {
    read_file(*source, collector, problem);
  } else {
    for (const Setting* key : keys) read_inline(settings.get(key->key), collector);
  }
  problem.data = collector.finish(*source);
  note_similar_names(problem);
}

}  // namespace credence::infer
