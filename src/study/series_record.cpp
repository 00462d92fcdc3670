#include "study/series_record.hpp"

namespace credence {

constexpr std::size_t most_series_values = 1 << 21;

SeriesRecorder::SeriesRecorder(const ResultPlan& plan, const std::vector<Replicate>& replicates,
                               std::uint64_t first_record, Writer& writer)
    : plan_(plan), writer_(writer), progress_(replicates.size()), first_record_(first_record) {
  list_figures(*replicates[0].model);
  for (const Replicate& one : replicates) {
    ids_.emplace_back(one.condition, one.number);
    for (Table* table : {&latest_, &finals_}) {
      table->values.insert(table->values.end(), table->blank.begin(), table->blank.end());
    }
  }
}

void SeriesRecorder::follow(const Model& model) {
  list_figures(model);
  std::ranges::fill(latest_.values, std::nan(""));
}

void SeriesRecorder::list_figures(const Model& model) {
  latest_ = {.values = std::move(latest_.values)};
  finals_ = {
      .paths = {"last_step", "failed"}, .blank = {0, 0}, .values = std::move(finals_.values)};
  const std::vector<Figure> figures = figures_of(model);
  std::vector<std::string> populations = population_names(model.groups);
  populations.insert(populations.begin(), "");
  for (std::size_t g = 0; g <= plan_.groups.size(); ++g) {
    const std::string group = g == 0 ? "" : plan_.groups[g - 1].name;
    const std::size_t population = std::ranges::find(populations, group) - populations.begin();
    for (const FigurePlan& wanted : plan_.figures) {
      if (ResultPlan::is_of_world(wanted.name) && g > 0) continue;
      Table& table = wanted.is_series ? latest_ : finals_;
      const std::size_t figure =
          std::ranges::find(figures, wanted.name, &Figure::name) - figures.begin();
      if (population < populations.size() && figure < figures.size()) {
        table.origins.push_back({table.paths.size(), population, figure});
      }
      table.paths.push_back(ResultPlan::figure_path(group, wanted.name));
      table.blank.push_back(wanted.name == "outcome" ? double(Outcome::none) : std::nan(""));
    }
  }
}

void SeriesRecorder::Table::take(std::size_t index, Census& census, std::size_t lane) {
  double* own = of(index);
  for (const auto& [dataset, population, figure] : origins) {
    own[dataset] = census.figures(population)[figure][lane];
  }
}

void SeriesRecorder::update(std::size_t index, Census& census, std::size_t lane) {
  latest_.take(index, census, lane);
}

void SeriesRecorder::finish(std::size_t index, Census& census, std::size_t lane,
                            std::uint32_t last_step) {
  latest_.take(index, census, lane);
  finals_.take(index, census, lane);
  end(index, last_step, false);
}

void SeriesRecorder::fail(std::size_t index, std::uint32_t step) {
  std::ranges::copy(latest_.blank, latest_.of(index));
  end(index, step, true);
}

void SeriesRecorder::end(std::size_t index, std::uint32_t last_step, bool failed) {
  finals_.of(index)[0] = last_step;
  finals_.of(index)[1] = failed ? 1 : 0;
  progress_[index] = Progress::ended;
}

void SeriesRecorder::add_record() {
  records_.insert(records_.end(), latest_.values.begin(), latest_.values.end());
  if (records_.size() >= most_series_values) write_records(Progress::running);
}

// Calls visit(indices, box) for each run of consecutive replicates that have come at least so far,
// and are not yet written.
template <class Visit>
void SeriesRecorder::for_each_run(Progress least, Visit visit) const {
  const auto wanted = [&](std::size_t index) {
    return progress_[index] >= least && progress_[index] != Progress::written;
  };
  for (std::size_t first = 0, last = 1; first < ids_.size(); first = last++) {
    if (!wanted(first)) continue;
    const auto [condition, number] = ids_[first];
    while (last < ids_.size() && wanted(last) &&
           ids_[last] == std::pair(condition, number + last - first)) {
      ++last;
    }
    visit(Interval{first, last},
          h5::Box{{condition, condition + 1}, {number, number + last - first}});
  }
}

void SeriesRecorder::write_records(Progress least) {
  const std::size_t datasets = latest_.paths.size(), record_size = latest_.values.size();
  const std::size_t count = records_.size() / record_size;
  std::vector<double> values;
  for_each_run(least, [&](Interval indices, h5::Box box) {
    box.push_back({first_record_, first_record_ + count});
    values.resize(indices.size() * count);
    for (std::size_t d = 0; d < datasets; ++d) {
      for (std::size_t r = 0; r < indices.size(); ++r) {
        const double* from = records_.data() + (indices.first + r) * datasets + d;
        for (std::size_t k = 0; k < count; ++k) values[r * count + k] = from[k * record_size];
      }
      writer_.write<double>({latest_.paths[d], box}, values);
    }
  });
  first_record_ += count;
  records_.clear();
}

void SeriesRecorder::flush() {
  // If all have ended, their later records go on in the same buffer, and are written whole.
  if (std::ranges::count(progress_, Progress::running) > 0) write_records(Progress::running);
  if (std::ranges::count(progress_, Progress::ended) == 0) return;
  const std::uint64_t next_of_the_running = first_record_;
  while (first_record_ + records_.size() / latest_.values.size() < plan_.schedule.records()) {
    records_.insert(records_.end(), latest_.values.begin(), latest_.values.end());
    if (records_.size() >= most_series_values) write_records(Progress::ended);
  }
  write_records(Progress::ended);
  first_record_ = next_of_the_running;
  for_each_run(Progress::ended, [&](Interval indices, const h5::Box& box) {
    std::vector<double> values(indices.size());
    for (std::size_t d = 0; d < finals_.paths.size(); ++d) {
      for (std::size_t r = 0; r < values.size(); ++r) values[r] = finals_.of(indices.first + r)[d];
      writer_.write<double>({finals_.paths[d], box}, values);
    }
  });
  std::ranges::replace(progress_, Progress::ended, Progress::written);
}

}  // namespace credence
