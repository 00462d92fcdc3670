#include "study/homophily_record.hpp"

#include "engine/rewirer.hpp"
#include "network/measures/assortativity.hpp"

namespace credence {
namespace {

const char* const of_priors = "belief_assortativity";
const char* const of_last_beliefs = "last_belief_assortativity";

// Collective. Only the first rank gets the answer.
double assortativity_of_means(Batch& batch, std::size_t lane, const Network& network) {
  const Layout& layout = batch.layout();
  const double* by_cell = batch.state().columns(layout.model().means)[0];
  std::vector<double> by_row(layout.rows());
  for (std::size_t row = 0; row < by_row.size(); ++row) {
    by_row[row] = by_cell[row * layout.lanes() + lane];
  }
  const Interval all{0, layout.ranks().is_root() ? network.agents() : 0};
  const std::vector<double> means = layout.replicate(lane).shard->collector(all).collect(by_row);
  if (means.empty()) return std::nan("");
  // In a consensus, only rounding errors would be left to correlate.
  const auto [lowest, highest] = std::ranges::minmax(means);
  return math::at_most(highest, lowest) ? std::nan("") : assortativity(network, means);
}

}  // namespace

void HomophilyRecorder::record_first(Batch& batch, std::span<const std::size_t> lanes) {
  for (const std::size_t lane : lanes) {
    const Replicate& replicate = batch.layout().replicate(lane);
    write(replicate, of_priors, assortativity_of_means(batch, lane, replicate.shard->network()));
  }
}

void HomophilyRecorder::record_last(Batch& batch, std::span<const std::size_t> lanes) {
  for (const std::size_t lane : lanes) {
    const Replicate& replicate = batch.layout().replicate(lane);
    std::optional<Network> rewired;
    if (replicate.model->rewiring) rewired = current_network(batch.layout(), batch.state(), lane);
    const Network& network = rewired ? *rewired : replicate.shard->network();
    write(replicate, of_last_beliefs, assortativity_of_means(batch, lane, network));
  }
}

void HomophilyRecorder::fail(const Replicate& replicate, const Failure& failure) {
  if (failure.step == 0) write(replicate, of_priors, std::nan(""));
  write(replicate, of_last_beliefs, std::nan(""));
}

void HomophilyRecorder::write(const Replicate& replicate, const char* name, double value) {
  if (!replicate.shard->ranks().is_root()) return;
  const h5::Box box{{replicate.condition, replicate.condition + 1},
                    {replicate.number, replicate.number + 1}};
  writer_.write<double>({ResultPlan::metric_path(name), box}, {&value, 1});
}

}  // namespace credence
