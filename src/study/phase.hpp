// The steps of a condition from one event to the next, which have one model and one source of
// networks.
#pragma once

#include <deque>

#include "model/model.hpp"
#include "network/source.hpp"
#include "settings/events.hpp"

namespace credence {

struct Phase {
  Phase(std::uint64_t first_step, std::shared_ptr<const NetworkSource> source, Roster roster,
        Settings& settings, std::uint64_t seed, BatchResources& resources)
      : first_step(first_step),
        source(std::move(source)),
        roster(std::move(roster)),
        model(settings, seed, this->roster, resources) {}

  /// The first phase starts at step 0, which has the priors.
  std::uint64_t first_step;
  std::shared_ptr<const NetworkSource> source;
  bool brings_network = true;  // which is not that of the phase before
  Roster roster;
  Model model;
};

/// Refuses an event that names anything but an exclusive group.
void check_groups_of(const Event& event, const Groups& groups);
void refuse_networks_beside_contacts(std::span<const Event> events, const Settings& settings);
/// Refuses a network, which `settings` have named, unless it has the agents of the first.
void check_same_agents(Settings& settings, const NetworkSource& source, const NetworkSource& first);
/// Refuses a model that cannot go on from the beliefs of the one `before` the `events`, and settles
/// what carries over.
void join_models(const Model& before, Model& after, std::span<const Event> events,
                 Settings& settings);
/// Has each model save what a later one looks back at, such as the choices once agents conform.
void save_for_later(std::deque<Phase>& phases);

}  // namespace credence
