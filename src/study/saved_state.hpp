// A batch's saved fields in a checkpoint.
//
// A replicate's state is the columns of those fields end to end, each in agent order, so that any
// number of ranks can take it up. A column of links has each agent's links in the order of sources.
#pragma once

#include "engine/batch.hpp"
#include "store/checkpoint.hpp"

namespace credence {

/// Collective over the team, like the rest. How many values the state of a replicate has.
std::uint64_t state_size(const Model& model, const Network& network, const Ranks& team);
/// The batch's replicates, without their offsets.
std::vector<Suspended> list_suspended(const Batch& batch);
/// Writes a lane's state to the dataset at `path`, from `offset` on.
void write_state(Batch& batch, std::size_t lane, const std::string& path, std::uint64_t offset,
                 Writer& writer);
/// `places` has the offsets, lane by lane.
void write_state(Batch& batch, std::span<const Suspended> places, Writer& checkpoint);
void read_state(Batch& batch, std::span<const Suspended> places,
                const std::filesystem::path& checkpoint);

/// This rank's part of a state, as a file has it: by the index of the field, and by column.
using StateShare = std::map<std::size_t, std::vector<std::vector<double>>>;
StateShare read_share(Batch& batch, std::size_t lane);
void write_share(Batch& batch, std::size_t lane, const StateShare& share);

}  // namespace credence
