// The mathematics of one condition: its parts, the fields that they keep, and the stages of a step.
#pragma once

#include "model/families/family_kernels.hpp"
#include "model/formulas/formulas.hpp"
#include "model/judge.hpp"
#include "model/self_weight.hpp"
#include "model/stages/changing_links.hpp"
#include "model/stages/forgetting.hpp"
#include "model/stages/learning.hpp"
#include "model/stages/link_failure.hpp"
#include "model/stages/pairing.hpp"
#include "model/stages/pooling.hpp"
#include "model/stages/presence.hpp"
#include "model/stop.hpp"

namespace credence {

struct Model {
  /// Asks for, and checks, every key that is not about the network or the output.
  Model(Settings& settings, std::uint64_t seed, const Roster& roster, BatchResources& resources);
  Model(const Model&) = delete;  // its stages point into it

  /// Whether some stage takes the agents one after another, so that a replicate cannot be split.
  bool is_sequential() const;
  /// Those of meetings do not count, since they need no room on the network's links.
  bool has_link_fields() const;
  /// If so, links move between slots, and a field of links that is not saved lasts for one step.
  bool links_change() const { return contacts != nullptr || rewiring.has_value(); }
  /// How many numbers a checkpoint holds for a replicate on a network of this size.
  double saved_values(double agents, double arcs) const;
  /// The columns of a field, for all arms.
  std::size_t columns_of(const FieldSpec& field) const {
    return field.columns * (field.by_arm ? world->arms() : 1);
  }

  std::uint64_t seed;
  const Names& names;
  bool on_complete_network;
  const ContactRecord* contacts;  // null without network.time
  std::optional<Rewiring> rewiring;
  Groups groups;
  Registry registry;
  /// Models of the same shape can share a batch.
  std::string shape;
  /// What the user should know about how the keys were taken.
  std::vector<std::string> notes;

  std::unique_ptr<World> world;
  std::unique_ptr<FamilyKernels> family;
  std::unique_ptr<Choice> choice;  // null outside a bandit
  std::unique_ptr<Rule> rule;
  SelfWeight self_weight;
  std::optional<Anchor> anchor;
  std::optional<Forgetting> forgetting;
  std::optional<Presence> presence;  // if some agents are not active
  std::unique_ptr<Truth> truth;
  std::unique_ptr<Observation> observation;
  std::unique_ptr<Pooling> pooling;
  std::optional<LinkFailure> link_failure;
  std::optional<Pairing> pairing;
  FormulaStages formulas;
  std::unique_ptr<Judge> judge;
  std::unique_ptr<Stop> stop;

  Field belief;
  Field choices;  // only in a bandit
  /// 1 for the agents who are active, and for those of them who are part of the population.
  Parameter active, counted;

  /// Sets the priors, and works out the fields that then never change.
  Stages start;
  /// The part of `start` that an event repeats with the beliefs of the moment, for new memories.
  Stages start_memories;
  /// The saved fields that do not carry over from the model before an event.
  std::vector<Field> begins_anew;
  Stages step;
  /// Prepares a census: it writes `means`, `standings` if anyone is judged, and the measures.
  Stages review;
  Field means, standings;
  /// Under a polarizing rule: writes to `swayed`, for each agent whose `roles` has `listens`, how
  /// many of those with `speaks` still sway it.
  Stages swaying;
  Field roles, swayed;
  static constexpr double speaks = 1, listens = -1;
};

}  // namespace credence
