#include "study/series_record.hpp"

namespace credence {

constexpr std::size_t most_series_values = 1 << 20;

SeriesRecorder::SeriesRecorder(const ResultPlan& plan, std::uint64_t condition,
                               std::vector<std::uint32_t> replicates, std::uint64_t first_row,
                               Writer& writer)
    : plan_(plan),
      writer_(writer),
      condition_(condition),
      replicates_(std::move(replicates)),
      paths_(plan.series_paths()),
      places_{0},
      latest_(paths_.size() * replicates_.size(), std::nan("")),  // for groups that it lacks
      first_row_(first_row),
      outcomes_(replicates_.size(), -1),
      last_steps_(outcomes_) {
  for (const std::string& group : plan.conditions[condition].groups) {
    const auto index = std::ranges::find(plan.groups, group) - plan.groups.begin();
    places_.push_back((index + 1) * series_names.size());
  }
}

void SeriesRecorder::update(std::size_t index, Census& census, std::size_t lane) {
  for (std::size_t population = 0; population < places_.size(); ++population) {
    const Statistics figures = census.statistics(population, lane);
    for (std::size_t s = 0; s < figures.size(); ++s) {
      latest_[(places_[population] + s) * replicates_.size() + index] = figures[s];
    }
  }
}

void SeriesRecorder::finish(std::size_t index, Outcome outcome, std::uint64_t step) {
  outcomes_[index] = static_cast<double>(outcome);
  last_steps_[index] = static_cast<double>(step);
}

void SeriesRecorder::add_row() {
  rows_.insert(rows_.end(), latest_.begin(), latest_.end());
  if (rows_.size() >= most_series_values) flush(false);
}

template <class Visit>
void SeriesRecorder::for_each_run(bool finished_only, Visit visit) const {
  const auto wanted = [&](std::size_t index) { return !finished_only || outcomes_[index] >= 0; };
  for (std::size_t first = 0, last = 1; first < replicates_.size(); first = last++) {
    if (!wanted(first)) continue;
    while (last < replicates_.size() && wanted(last) &&
           replicates_[last] == replicates_[last - 1] + 1) {
      ++last;
    }
    visit(Block{first, last});
  }
}

h5::Box SeriesRecorder::box(Block indices) const {
  const std::uint64_t first = replicates_[indices.first];
  return {{condition_, condition_ + 1}, {first, first + indices.size()}};
}

void SeriesRecorder::flush(bool finished_only) {
  const std::size_t rows = rows_.size() / latest_.size();
  std::vector<double> values;
  for_each_run(finished_only, [&](Block indices) {
    h5::Box where = box(indices);
    where.push_back({first_row_, first_row_ + rows});
    values.resize(indices.size() * rows);
    for (std::size_t s = 0; s < paths_.size(); ++s) {
      const double* from = rows_.data() + s * replicates_.size() + indices.first;
      for (std::size_t r = 0; r < indices.size(); ++r) {
        for (std::size_t row = 0; row < rows; ++row) {
          values[r * rows + row] = from[row * latest_.size() + r];
        }
      }
      writer_.write<double>({paths_[s], where}, values);
    }
  });
  first_row_ += rows;
  rows_.clear();
}

void SeriesRecorder::close() {
  // If all have finished, their rows go on in the same buffer, and are written whole.
  if (std::ranges::min(outcomes_) < 0) flush(false);
  const bool any_finished = std::ranges::max(outcomes_) >= 0;
  while (any_finished && first_row_ + rows_.size() / latest_.size() < plan_.schedule.rows()) {
    rows_.insert(rows_.end(), latest_.begin(), latest_.end());
    if (rows_.size() >= most_series_values) flush(true);
  }
  flush(true);
  for_each_run(true, [&](Block indices) {
    writer_.write<double>({"outcome", box(indices)}, {&outcomes_[indices.first], indices.size()});
    writer_.write<double>({"last_step", box(indices)},
                          {&last_steps_[indices.first], indices.size()});
  });
}

}  // namespace credence
