#include "model/stages/best_choices.hpp"

namespace credence {

Stages count_best_choices(Assembly& setup, Model& model, const KnownOption& known) {
  const Setting* from = model.choice ? setup.settings.find("outcome.choices_from") : nullptr;
  if (!from) return {};
  const auto first_step = std::uint32_t(from->count(1, UINT32_MAX));
  if (model.stop->is_tested()) {
    from->fail(
        "cannot be used with outcome.stop, since replicates that end early would lack their later "
        "choices; leave one of them out");
  }
  enum Column : std::size_t { best, all };
  const Field counts = setup.field({.name = "best choices", .columns = 2, .saved = true});
  const Field share = setup.field({.name = "share of best choices"});
  setup.registry.measures.push_back(
      {"share_best", "share of the choices from outcome.choices_from on that were best", share,
       false});
  const auto divide = [counts, share](const Agents& agents) {
    agents.each([so_far = agents[counts], out = agents[share][0]](std::size_t i) {
      out[i] = so_far[best][i] / so_far[all][i];
    });
  };
  model.review.push_back(
      {.name = "share best choices", .reads = {counts}, .writes = {share}, .run = divide});

  const auto count = [&model, counts, first_step, payoff = known.payoff](const Agents& agents) {
    if (agents.step() < first_step) return;
    double* marks = agents.scratch()[0];
    model.truth->mark_choices(agents, agents[model.choices][0], agents[payoff], marks);
    agents.each([marks, so_far = agents[counts]](std::size_t i) {
      so_far[best][i] += math::max(marks[i], 0);
      so_far[all][i] += std::abs(marks[i]);
    });
  };
  return {{.name = "count best choices",
           .reads = {model.choices, model.truth->field(), counts},
           .writes = {counts},
           .run = count}};
}

}  // namespace credence
