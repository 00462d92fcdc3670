#include "engine/census.hpp"

#include <algorithm>

#include "engine/clusters.hpp"

namespace credence {
namespace {

/// The figures that come first. `figures_of` has the order of the rest.
enum FigureColumn : std::size_t { mean_belief, error, spread, true_value, first_measure };

constexpr std::uint64_t exponent_bits = 0x7ffULL << 52;

double floor_to_power_of_two(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & exponent_bits);
}

// 3 × 2^k, where 2^k is safely above `bound`.
double addend_for(double bound) { return 6 * floor_to_power_of_two(bound * 1.001 + 1e-300); }

// Gives each of the 8 lanes of a single replicate, on every rank, the figure of the whole.
void merge_lanes(const Layout& layout, Columns columns, Ranks::Op op) {
  if (layout.lanes() > 1) return;
  std::vector<double> merged(columns.count);
  for (std::size_t c = 0; c < columns.count; ++c) {
    const std::span lanes(columns[c], layout.sum_lanes());
    if (op == Ranks::Op::sum) merged[c] = std::reduce(lanes.begin(), lanes.end());
    if (op == Ranks::Op::min) merged[c] = std::ranges::min(lanes);
    if (op == Ranks::Op::max) merged[c] = std::ranges::max(lanes);
  }
  layout.ranks().reduce(op, std::span(merged));
  for (std::size_t c = 0; c < columns.count; ++c)
    std::fill_n(columns[c], layout.sum_lanes(), merged[c]);
}

const double* column_by_cell(State& state, Parameter parameter) {
  const Storage::ParameterPlace& place = state.parameters[parameter.index];
  return place.spans_batch ? place.values : nullptr;
}

}  // namespace

void merge_largest(const Layout& layout, Columns largest) {
  merge_lanes(layout, largest, Ranks::Op::max);
}

void raise_to_tile(const Layout& layout, const Agents& agents, double* values, double* largest) {
  const std::size_t real = std::min(agents.size(), layout.real_cells() - Storage::first_of(agents));
  std::fill(values + real, values + agents.size(), -infinity);
  raise_by_lane({values, nullptr, agents.size(), layout.sum_lanes()}, largest);
}

std::vector<Figure> figures_of(const Model& model) {
  std::vector<Figure> figures{{"mean_belief", "mean over agents of the belief mean"},
                              {"error", "mean over agents of |belief mean - truth|"},
                              {"spread", "standard deviation over agents of the belief mean"},
                              {"truth_by_step", "true bias, rate or mean at the step"}};
  for (const Measure& measure : model.registry.measures) {
    figures.push_back({measure.name, measure.meaning, measure.is_series});
  }
  const Judge& judge = *model.judge;
  if (judge.by() != Judge::By::nobody)
    figures.push_back({"share_right", "share of agents who are right"});
  if (model.truth->state) figures.push_back({"world_state", "place of the truth in world.states"});
  if (judge.resolution())
    figures.push_back({"clusters", "effective number of opinion clusters", false});
  if (judge.gives_verdicts()) {
    figures.push_back(
        {"outcome", "outcome: -1 none, 0 undecided, 1 correct, 2 wrong, 3 polarized", false});
  }
  return figures;
}

Census::Census(State& state, const Plan& plan)
    : state_(state),
      plan_(plan),
      layout_(state.layout()),
      model_(layout_.model()),
      width_(layout_.sum_lanes()),
      figure_count_(figures_of(model_).size()),
      populations_(populations_of(layout_, column_by_cell(state, model_.counted),
                                  column_by_cell(state, model_.active))),
      figures_(populations() * figure_count_, width_),
      extent_(extent_columns, width_),
      frame_(moments + 1, width_),
      standings_(populations(), extent_) {}

void Census::take() {
  for (const Pass& pass : plan_.review) state_.run(pass);
  for (std::size_t population = 0; population < populations(); ++population) {
    describe_means(population);
    describe_measures(population);
    if (model_.judge->by() != Judge::By::nobody) describe_standings(population);
  }
  describe_world();
}

void Census::describe_world() {
  const Columns out = figures(0);
  std::copy_n(state_.columns(model_.truth->field())[Truth::value], width_, out[true_value]);
  if (!model_.truth->state) return;
  const bool judges = model_.judge->by() != Judge::By::nobody;
  const std::size_t figure = first_measure + model_.registry.measures.size() + (judges ? 1 : 0);
  std::copy_n(state_.columns(*model_.truth->state)[0], width_, out[figure]);
}

Columns Census::survey(const Population& population, const double* values, bool signs,
                       ColumnStore& into) {
  const Columns extent = into.columns();
  std::fill(extent[0], extent[least], 0);
  std::fill(extent[least], extent[extent_columns], infinity);
  population.for_each_piece(values,
                            [&](const LaneRows& rows) { survey_by_lane(rows, signs, extent); });
  merge_lanes(layout_, extent.slice(0, least), Ranks::Op::sum);
  merge_lanes(layout_, extent.slice(least, 2), Ranks::Op::min);
  return extent;
}

// About the middle of the range, so that the spread keeps its digits near consensus.
void Census::add_up(const Population& population, const double* values, Columns extent) {
  const Columns frame = frame_.columns();
  const double* truths = state_.columns(model_.truth->field())[Truth::value];
  vectorize(width_, [=](std::size_t lane) {
    const double low = extent[least][lane], high = -extent[minus_greatest][lane];
    const double centre = frame[0][lane] = (low + high) / 2;
    const double reach = math::max(high - centre, centre - low);
    frame[1][lane] = addend_for(reach);
    frame[2][lane] = addend_for(reach * reach);
    frame[3][lane] = addend_for(math::max(high - truths[lane], truths[lane] - low));
  });
  sums_.assign(2 * moments * width_, 0);
  population.for_each_piece(values, [&](const LaneRows& rows) {
    add_moments_by_lane(rows, truths, frame, sums_.data());
  });
  if (layout_.lanes() > 1) return;
  layout_.ranks().reduce(Ranks::Op::sum, std::span(sums_));
  for (auto row = sums_.begin(); row != sums_.end(); row += std::ptrdiff_t(width_)) {
    *row = std::reduce(row, row + std::ptrdiff_t(width_));
  }
}

double Census::average(std::size_t moment, std::size_t lane, double agents) {
  const std::uint64_t low_sum = sums_[2 * moment * width_ + lane];
  const std::uint64_t high_sum = sums_[(2 * moment + 1) * width_ + lane];
  // With the carry made, the two parts are the same however the agents were split up.
  const auto high = std::int64_t(high_sum + (low_sum >> 32));
  const auto low = std::uint32_t(low_sum);
  const std::int64_t offsets = std::int64_t(agents) << (51 - 32);  // 2^51 in each term
  const double units = double(high - offsets) * 0x1p32 + double(low);
  const double unit = 0x1p-52 * floor_to_power_of_two(frame_.columns()[moment + 1][lane]);
  return units / agents * unit;
}

void Census::describe_means(std::size_t population) {
  const Population& members = populations_[population];
  const double* means = members.gather(state_.columns(model_.means)[0], gathered_);
  const Columns extent = survey(members, means, false, extent_), out = figures(population);
  add_up(members, means, extent);
  const double* centres = frame_.columns()[0];
  bool all_finite = true;
  for (std::size_t lane = 0; lane < layout_.replicates().size(); ++lane) {
    const double agents = members.size(lane);
    const double offset = average(0, lane, agents), square = average(1, lane, agents);
    const auto unless_empty = [=](double figure) { return agents == 0 ? std::nan("") : figure; };
    out[mean_belief][lane] = unless_empty(centres[lane] + offset);
    out[error][lane] = unless_empty(average(2, lane, agents));
    out[spread][lane] = unless_empty(std::sqrt(math::max(square - offset * offset, 0)));
    all_finite &= std::isfinite(extent[rough_sum][lane]);
  }
  if (!all_finite) fail_non_finite();
}

void Census::describe_measures(std::size_t population) {
  const Population& members = populations_[population];
  double* out = figures(population)[first_measure];
  for (const Measure& measure : model_.registry.measures) {
    const double* values = members.gather(state_.columns(measure.field)[0], gathered_);
    const Columns extent = survey(members, values, false, extent_);
    add_up(members, values, extent);
    for (std::size_t lane = 0; lane < layout_.replicates().size(); ++lane) {
      const bool exists = members.size(lane) > 0 && std::isfinite(extent[rough_sum][lane]);
      const double centre = frame_.columns()[0][lane];
      out[lane] = exists ? centre + average(0, lane, members.size(lane)) : std::nan("");
    }
    out += figures_.columns().stride;
  }
}

void Census::describe_standings(std::size_t population) {
  const Population& members = populations_[population];
  const double* standings = members.gather(state_.columns(model_.standings)[0], gathered_);
  const Columns extent = survey(members, standings, true, standings_[population]);
  double* share_right = figures(population)[first_measure + model_.registry.measures.size()];
  for (std::size_t lane = 0; lane < layout_.replicates().size(); ++lane) {
    const double agents = members.size(lane);
    share_right[lane] = agents == 0 ? std::nan("") : extent[positives][lane] / agents;
  }
}

void Census::fail_non_finite() {
  const double* means = state_.columns(model_.means)[0];
  for (std::size_t cell = 0; cell < layout_.real_cells(); ++cell) {
    if (!std::isfinite(means[cell]))
      state_.fail(cell, "has a belief that is no longer a finite number");
  }
}

void Census::conclude(std::span<const std::size_t> lanes) {
  const Judge& judge = *model_.judge;
  if (!judge.gives_verdicts() || lanes.empty()) return;
  for (std::size_t population = 0; population < populations(); ++population) {
    const Population& members = populations_[population];
    const Columns extent = standings_[population].columns(), out = figures(population);
    std::vector<bool> swayed(layout_.lanes());
    if (judge.asks_who_is_cut_off()) {
      assign_camps(members, lanes);
      swayed = find_swayed();
    }
    for (const std::size_t lane : lanes) {
      const double lowest = extent[least][lane], highest = -extent[minus_greatest][lane];
      Tally tally{.agents = members.size(lane),
                  .right = extent[positives][lane],
                  .astray = extent[negatives][lane],
                  .astray_alike = highest < 0 && highest == lowest,
                  .swayed = swayed[lane]};
      if (judge.resolution()) {
        count_clusters(members, lane, tally);
        out[figure_count_ - 2][lane] = tally.clusters;
      }
      out[figure_count_ - 1][lane] = double(judge.outcome(tally));
    }
  }
}

// Those who are right speak, and those astray listen.
void Census::assign_camps(const Population& population, std::span<const std::size_t> lanes) {
  const double* standings = state_.columns(model_.standings)[0];
  double* roles = state_.columns(model_.roles)[0];
  std::fill_n(roles, layout_.cells(), 0);
  for (const std::size_t lane : lanes) {
    population.for_each_cell(lane, [&](std::size_t cell) {
      if (standings[cell] != 0) roles[cell] = standings[cell] > 0 ? Model::speaks : Model::listens;
    });
  }
}

std::vector<bool> Census::find_swayed() {
  for (const Pass& pass : plan_.swaying) state_.run(pass);
  std::vector<double> largest(width_);
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    const Agents agents = state_.tile(first, size);
    raise_to_tile(layout_, agents, agents[model_.swayed][0], largest.data());
  });
  merge_largest(layout_, {largest.data(), 0, 1});
  return {largest.begin(), largest.end()};
}

void Census::count_clusters(const Population& population, std::size_t lane, Tally& tally) {
  const double* all = state_.columns(model_.means)[0];
  const RandomKey sample(model_.seed, Purpose::measure, "clusters");
  std::vector<double> means;
  population.for_each_cell(lane, [&](std::size_t cell) {
    if (is_in_cluster_sample(sample, layout_.numbers()[cell], tally.agents))
      means.push_back(all[cell]);
  });
  if (layout_.ranks().size() > 1) means = layout_.ranks().concatenate(means);
  if (means.empty()) return;
  std::ranges::sort(means);
  const double resolution = layout_.replicate(lane).model->judge->resolution().value_or(0);
  tally.clusters = effective_clusters(means, resolution);
  tally.finer_clusters = effective_clusters(means, resolution / 2);
}

}  // namespace credence
