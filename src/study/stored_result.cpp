#include "study/stored_result.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>
#include <credence/errors.hpp>
#include <credence/math.hpp>

#include "store/checkpoint.hpp"
#include "study/work_files.hpp"

namespace credence {
namespace {

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [=](char letter) { return letter == separator; });
  std::erase(parts, "");
  return parts;
}

template <class T>
std::vector<T> all_values(const h5::Dataset& dataset) {
  return dataset.read<T>(dataset.extent());
}

std::vector<Setting::Value> labels_of(const h5::Dataset& axis) {
  const auto as_labels = [](const auto& values) {
    return std::vector<Setting::Value>(values.begin(), values.end());
  };
  if (axis.holds_text()) return as_labels(axis.read_texts());
  if (!axis.holds_integers()) return as_labels(all_values<double>(axis));
  std::vector<Setting::Value> labels = as_labels(all_values<std::int64_t>(axis));
  if (axis.has_attribute("dtype")) {
    for (Setting::Value& label : labels) label = std::get<std::int64_t>(label) != 0;
  }
  return labels;
}

h5::File open_stored(const std::filesystem::path& path) {
  try {
    h5::File file = h5::File::read(path);
    if (file.text("format") != "credence") throw JobError("its format is " + file.text("format"));
    if (file.number("format_version") <= format_version) return file;
  } catch (const JobError& error) {
    throw InputError(
        fmt::format("{} is not a result of `credence run` ({})", path.string(), error.what()));
  }
  throw InputError(fmt::format("{} is from a later version of Credence", path.string()));
}

/// A variable by condition and replicate, or the last step of a series, a piece at a time.
class LastValues {
 public:
  /// If the file has no such variable, every value is `absent`.
  LastValues(const h5::File& file, const std::string& path, double absent = std::nan(""))
      : absent_(absent) {
    if (!file.has(path)) return;
    dataset_.emplace(file.dataset(path));
    extent_ = dataset_->extent();
    if (extent_.size() < 2) dataset_.reset();  // an axis of an older result has this name
  }

  void load(Interval conditions, Interval replicates) {
    if (!dataset_) return;
    h5::Box box{conditions, replicates};
    if (extent_.size() > 2) box.push_back({extent_[2].last - 1, extent_[2].last});
    values_ = dataset_->read<double>(box);
  }

  double operator[](std::size_t cell) const { return dataset_ ? values_[cell] : absent_; }

 private:
  std::optional<h5::Dataset> dataset_;
  h5::Box extent_;
  std::vector<double> values_;
  double absent_;
};

// Many small conditions share a piece, since a read costs as much as a thousand values.
void for_each_piece(std::uint64_t conditions, std::uint64_t replicates,
                    const std::function<void(Interval, Interval)>& visit) {
  constexpr std::uint64_t cells = 1 << 16;
  const std::uint64_t together = std::max<std::uint64_t>(1, cells / replicates);
  for (std::uint64_t c = 0; c < conditions; c += together) {
    for (std::uint64_t r = 0; r < replicates; r += cells) {
      visit({c, std::min(c + together, conditions)}, {r, std::min(r + cells, replicates)});
    }
  }
}

constexpr std::size_t place_of_crowd_error = 1, place_of_mean_belief = 3;

}  // namespace

const std::vector<StoredResult::Measure>& StoredResult::own_measures() {
  static const std::vector<Measure> own{{"error", 0},        {"crowd_error", 0},    {"spread", 0},
                                        {"mean_belief"},     {"share_right", 0, 1}, {"clusters", 1},
                                        {"share_best", 0, 1}};
  return own;
}

StoredResult::StoredResult(const std::filesystem::path& path,
                           const std::optional<std::string>& group)
    : measures(own_measures()),
      file_(open(path)),
      is_version_1_(file_.number("format_version") == 1) {
  const h5::Box extent = file_.dataset("error").extent();
  conditions.resize(extent[0].size());
  replicates = extent[1].size();
  steps = file_.dataset("step").read<std::int64_t>({{extent[2].last - 1, extent[2].last}})[0];
  if (successor) started = file_.text("started");
  const char* labelling = file_.has_attribute("columns") ? "columns" : "axes";
  for (const std::string& name : parts_of(file_.text(labelling), '\n')) {
    axes.push_back({name, labels_of(file_.dataset(name))});
  }
  if (file_.has_attribute("measures")) {
    for (const std::string& name : parts_of(file_.text("measures"), '\n')) {
      measures.push_back({name});
    }
  }
  if (file_.has("metrics")) metrics = file_.group("metrics").names();
  std::erase_if(metrics, [](const std::string& name) { return name.ends_with("estimated"); });
  if (group) choose_group(*group);
  is_version_1_ ? read_version_1_conditions() : read_conditions();
  const Progress progress = checkpoint_ ? Checkpoint::read(*checkpoint_).progress : Progress();
  for (const auto& [condition, finished] : progress.finished(conditions.size(), replicates)) {
    if (finished.first == 0) conditions.at(condition).done = finished.last;
  }
}

h5::File StoredResult::open(const std::filesystem::path& path) {
  const bool names_partial = path.extension() == ".partial";
  const WorkFiles files(names_partial ? std::filesystem::path(path).replace_extension() : path);
  partial = names_partial || !exists(path);
  if (!partial) {
    if (exists(files.partial)) successor = files.partial;
    return open_stored(path);
  }
  // The partial file means nothing without its checkpoint.
  if (!exists(files.checkpoint)) {
    throw InputError(fmt::format("there is no result {}, finished or not", path.string()));
  }
  checkpoint_ = files.checkpoint;
  return open_stored(files.partial);
}

void StoredResult::choose_group(const std::string& group) {
  const auto known =
      file_.has("groups") ? file_.group("groups").names() : std::vector<std::string>();
  if (std::ranges::count(known, group) == 0) {
    throw InputError(known.empty()
                         ? fmt::format("there is no group '{}': this result has no groups", group)
                         : fmt::format("there is no group '{}': this result has {}", group,
                                       fmt::join(known, ", ")));
  }
  is_group = true;
  home_ = "groups/" + group + "/";
}

void StoredResult::read_conditions() {
  const auto texts = [&](const char* name) { return file_.dataset(name).read_texts(); };
  const auto stops = texts("stop_at"), verdicts = texts("verdicts"), judges = texts("judged_by");
  const auto uneven = all_values<std::int64_t>(file_.dataset("ends_unevenly"));
  criteria = texts("criterion");
  for (std::size_t c = 0; c < conditions.size(); ++c) {
    Condition& condition = conditions[c];
    condition.stop_at = stops[c];
    for (std::size_t v = 0; v < verdict_names.size(); ++v) {
      condition.gives[v] = verdicts[c].find(verdict_names[v]) != std::string::npos;
    }
    condition.leads_with_verdicts = judges[c] == "credence" || judges[c] == "choice";
    condition.ends_unevenly = uneven[c] != 0;
    condition.ends_at_verdict = stops[c] == "final";
  }
  if (!file_.has("events")) return;
  const h5::Group events = file_.group("events");
  for (const std::string& name : events.names()) {
    const auto when = all_values<std::int64_t>(events.dataset(name));
    for (std::size_t c = 0; c < conditions.size(); ++c) {
      conditions[c].last_event = std::max(conditions[c].last_event, when[c]);
    }
  }
}

// Version 1 gave every replicate one of the four verdicts, and groups none.
void StoredResult::read_version_1_conditions() {
  const auto stops = all_values<std::int64_t>(file_.dataset("stop"));
  for (std::size_t c = 0; c < conditions.size(); ++c) {
    conditions[c].stop_at = stops[c] != 0 ? "final" : "";
    conditions[c].gives.fill(!is_group);
    conditions[c].leads_with_verdicts = true;
  }
  criteria.assign(conditions.size(),
                  "Verdicts are those that Credence 0.1 recorded: outside grids and bandits they "
                  "rest on outcome.tolerance, which was 0.01 unless stated.");
}

bool StoredResult::keeps_priors(std::uint64_t condition) const {
  const h5::Dataset series = file_.dataset(home_ + "mean_belief");
  const auto at = [&](std::uint64_t place) {
    return series.read<double>(
        {{condition, condition + 1}, {0, conditions[condition].done}, {place, place + 1}});
  };
  const auto are_equal = [](double a, double b) {
    return math::at_most(a, b) && math::at_most(b, a);
  };
  return std::ranges::equal(at(0), at(series.extent()[2].last - 1), are_equal);
}

void StoredResult::for_each_ending(const std::function<void(const Ending&)>& visit,
                                   bool with_metrics) const {
  LastValues outcome(file_, home_ + "outcome", no_verdict), failed(file_, "failed", 0);
  LastValues last_step(file_, "last_step"), moving_truth(file_, "truth_by_step");
  const auto first_truth = all_values<double>(file_.dataset("truth"));
  std::vector<LastValues> columns;  // the measures, and then the metrics
  columns.reserve(measures.size() + metrics.size());
  for (const Measure& measure : measures) columns.emplace_back(file_, home_ + measure.name);
  if (with_metrics) {
    for (const std::string& name : metrics) columns.emplace_back(file_, "metrics/" + name);
  }
  std::vector<double> values(columns.size());
  const std::span<double> figures(values.data(), measures.size());

  const auto ending_of = [&](std::uint64_t c, std::uint64_t r, std::size_t cell) {
    for (std::size_t v = 0; v < values.size(); ++v) values[v] = columns[v][cell];
    const double mean_belief = figures[place_of_mean_belief];
    const double truth = std::isnan(moving_truth[cell]) ? first_truth[c] : moving_truth[cell];
    figures[place_of_crowd_error] = std::abs(mean_belief - truth);
    const bool has_failed = failed[cell] != 0;
    if (has_failed || conditions[c].ends_unevenly) std::ranges::fill(figures, std::nan(""));
    return Ending{.condition = c,
                  .replicate = r,
                  .failed = has_failed,
                  .has_agents = !std::isnan(mean_belief),
                  .verdict = Verdict(outcome[cell]),
                  .last_step = std::int64_t(last_step[cell]),
                  .measures = figures,
                  .metrics = std::span(values).subspan(measures.size())};
  };
  for_each_piece(conditions.size(), replicates, [&](Interval some, Interval theirs) {
    for (LastValues* one : {&outcome, &failed, &last_step, &moving_truth}) one->load(some, theirs);
    for (LastValues& column : columns) column.load(some, theirs);
    std::size_t cell = 0;
    for (std::uint64_t c = some.first; c < some.last; ++c) {
      for (std::uint64_t r = theirs.first; r < theirs.last; ++r, ++cell) {
        if (r < conditions[c].done) visit(ending_of(c, r, cell));
      }
    }
  });
}

}  // namespace credence
