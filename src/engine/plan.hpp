// The planner: it turns a model's lists of stages into passes over the agents.
//
// It leaves out the stages that nothing needs, puts in the short cuts that apply, and lets stages
// share a pass until one has to hear what another has written. A field that lives within one pass
// gets room for only a tile.
#pragma once

#include "engine/layout.hpp"

namespace credence {

/// Stages that each tile goes through before the next tile starts.
struct Pass {
  Stages stages;
  Stage::Order order = Stage::Order::any;
  /// The fields that it writes for later passes to hear.
  std::vector<Field> publishes = {};
};

using Passes = std::vector<Pass>;

/// The memory that a field needs.
enum class Room { none, tile, batch, mailbox };

struct Plan {
  /// `recorded` are the fields that are read at recorded steps, and `closing` ends every step.
  Plan(const Layout& layout, const std::vector<Field>& recorded, const Stages& closing);

  /// The model's, and then those that short cuts have added.
  std::vector<FieldSpec> fields;
  std::vector<Room> rooms;

  /// `restart` is the part of `start` that saved state does not replace.
  Passes start, restart, start_memories, step, review, swaying;
  /// A step after which more is read than `step` writes. Empty if that is never so.
  Passes recorded_step;
  /// `step` leaves some saved field behind, so any run of steps has to end with `recorded_step`.
  bool has_waiting_stages = false;
  /// The last pass of a step together with the first of the next, if they can share one.
  std::optional<Pass> bridge;
};

/// The pass in which the world moves, if a step starts with one. It runs ahead of the bridge.
std::span<const Pass> opening_of(const Passes& step);

/// The stages whose work reaches a field that is `wanted`. One that writes no field always stays.
Stages needed_stages(const Stages& stages, std::vector<Field> wanted);

/// "observe, learn and tell | pool means, adopt means".
std::string describe(const Passes& passes);

}  // namespace credence
