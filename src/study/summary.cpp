#include "study/summary.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <credence/errors.hpp>

#include "model/outcome.hpp"
#include "store/checkpoint.hpp"
#include "study/work_files.hpp"

namespace credence {
namespace {

namespace fs = std::filesystem;

Estimate wilson(double hits, double count) {
  constexpr double z = 1.959963984540054;
  if (count == 0) return {};
  const double centre = (hits + z * z / 2) / (count + z * z);
  const double half = z * std::sqrt(hits * (count - hits) / count + z * z / 4) / (count + z * z);
  return {hits / count, hits == 0 ? 0 : centre - half, hits == count ? 1 : centre + half};
}

/// The mean of a quantity that is never negative, by Welford's updates, with Student's interval.
class RunningMean {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }

  Estimate estimate() const {
    if (count_ < 2) return count_ == 0 ? Estimate() : Estimate{mean_};
    const double t = quantile(boost::math::students_t(count_ - 1), 0.975);
    const double half = t * std::sqrt(squares_ / (count_ - 1) / count_);
    return {mean_, std::max(0.0, mean_ - half), mean_ + half};
  }

 private:
  double count_ = 0, mean_ = 0, squares_ = 0;
};

struct Totals {
  std::array<double, 4> outcomes{};
  RunningMean error, spread, steps;

  Summary::Row row(bool stops) const {
    const double count = std::reduce(outcomes.begin(), outcomes.end());
    const auto share = [&](Outcome outcome) { return wilson(outcomes[int(outcome)], count); };
    const bool cut_short = stops && outcomes[int(Outcome::undecided)] > 0.01 * count;
    return {{},
            std::uint64_t(count),
            {share(Outcome::correct), share(Outcome::wrong), share(Outcome::polarized),
             share(Outcome::undecided), error.estimate(), spread.estimate(),
             stops && !cut_short ? steps.estimate() : Estimate()},
            cut_short};
  }
};

std::vector<Totals> add_up(const h5::File& file, const std::vector<Stretch>& finished) {
  constexpr std::uint64_t piece = 1 << 18;
  const h5::Dataset outcome = file.dataset("outcome"), last_step = file.dataset("last_step");
  const h5::Dataset error = file.dataset("error"), spread = file.dataset("spread");
  const h5::Box extent = error.extent();
  const Block last_row{extent[2].last - 1, extent[2].last};
  std::vector<Totals> totals(extent[0].size());
  for (const auto& [condition, replicates] : finished) {
    Totals& total = totals.at(condition);
    for (std::uint64_t first = replicates.first; first < replicates.last; first += piece) {
      const Block one{condition, condition + 1},
          some{first, std::min(first + piece, replicates.last)};
      for (const double value : error.read<double>({one, some, last_row})) total.error.add(value);
      for (const double value : spread.read<double>({one, some, last_row})) total.spread.add(value);
      const auto outcomes = outcome.read<std::int64_t>({one, some});
      const auto steps = last_step.read<double>({one, some});
      for (std::size_t r = 0; r < outcomes.size(); ++r) {
        ++total.outcomes.at(outcomes[r]);
        if (Outcome(outcomes[r]) == Outcome::correct) total.steps.add(steps[r]);
      }
    }
  }
  return totals;
}

void add_labels(const h5::Dataset& axis, std::vector<Summary::Row>& rows) {
  const auto add = [&](const auto& values, auto convert) {
    for (std::size_t c = 0; c < rows.size(); ++c)
      rows[c].labels.emplace_back(convert(values.at(c)));
  };
  if (axis.holds_text()) return add(axis.read_texts(), std::identity{});
  if (!axis.holds_integers()) return add(axis.read<double>(axis.extent()), std::identity{});
  const auto integers = axis.read<std::int64_t>(axis.extent());
  if (!axis.has_attribute("dtype")) return add(integers, std::identity{});
  add(integers, [](std::int64_t flag) { return flag != 0; });
}

h5::File open_result(const fs::path& path) {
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

}  // namespace

Summary summarise(const fs::path& result) {
  // The partial file means nothing without its checkpoint, even if it is named directly.
  const bool named_partial = result.extension() == ".partial";
  const WorkFiles files(named_partial ? fs::path(result).replace_extension() : result);
  Summary summary{.partial = named_partial || !exists(result)};
  if (summary.partial && !exists(files.checkpoint)) {
    throw InputError(fmt::format("there is no result {}, finished or not", result.string()));
  }
  const Progress progress =
      summary.partial ? Checkpoint::read(files.checkpoint).progress : Progress();
  const h5::File file = open_result(summary.partial ? files.partial : result);
  const h5::Box extent = file.dataset("outcome").extent();
  summary.planned_replicates = extent[1].size();
  const auto totals = add_up(file, progress.finished(extent[0].size(), extent[1].size()));
  const auto stops = file.dataset("stop").read<std::int64_t>({extent[0]});
  for (std::size_t c = 0; c < totals.size(); ++c)
    summary.rows.push_back(totals[c].row(stops[c] != 0));
  if (const std::string axes = file.text("axes"); !axes.empty()) {
    boost::split(summary.axes, axes, [](char letter) { return letter == '\n'; });
  }
  for (const std::string& axis : summary.axes) add_labels(file.dataset(axis), summary.rows);
  return summary;
}

}  // namespace credence
