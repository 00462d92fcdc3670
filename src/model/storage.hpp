// The memory behind the tiles of a batch, as far as the model sees it. The engine fills it in.
#pragma once

#include <credence/inbox.hpp>

#include "random/blocks.hpp"

namespace credence {

class LinkKeeper;

class Storage {
 public:
  /// A column has a value for every cell of the batch, or else one tile's worth serves all tiles.
  struct FieldPlace {
    Columns columns;  // of the first arm
    std::size_t columns_between_arms = 0;
    bool spans_batch = false;
    bool of_links = false;
  };
  struct ParameterPlace {
    const double* values;
    bool spans_batch;
    bool uniform;  // every cell has the same value
  };

  static Storage& of(const Agents& agents) { return *agents.storage_; }
  /// The cell of the tile's first agent.
  static std::size_t first_of(const Agents& agents) { return agents.first_; }

  const Family* family = nullptr;
  Field belief;
  std::uint32_t step = 0;
  std::vector<FieldPlace> fields;
  std::vector<ParameterPlace> parameters;
  bool is_meeting = false;         // the tile holds pairs who meet, and not cells of the batch
  std::vector<Evidence> evidence;  // by arm, of the tile in hand
  const std::uint32_t* numbers = nullptr;
  const std::uint32_t* replicates = nullptr;  // the same in every tile
  const std::uint8_t* groups = nullptr;       // null without exclusive groups
  bool has_deaf = false;                      // some agent hears nobody
  const double* concerned = nullptr;  // if set, 0 for the agents of the tile who cannot fail
  Columns free_scratch;
  LinkKeeper* link_keeper = nullptr;  // null unless links change

  virtual void grow_scratch(std::size_t columns) = 0;
  /// Where the links of a cell's slice start, in a column of all the batch's links.
  virtual std::size_t first_link(std::size_t cell) const = 0;
  virtual void evaluate(const Agents& agents, StartValue value, double* column) const = 0;
  /// The weight that the network gives each link of a tile, and 1 for an agent's own.
  virtual void edge_weights(const Agents& agents, double* by_link) const = 0;
  /// For each link of a tile, the steps in which it is up. See `LinkFailure`.
  virtual const std::uint64_t* link_fates(const Agents& agents, Parameter chance) = 0;
  /// The observation's random block, which this many consecutive steps share.
  virtual RandomWords shared_block(const Agents& agents, std::uint32_t steps) = 0;
  virtual void fail(std::size_t cell, const std::string& problem) = 0;
  /// For an `Inbox`: the links of the tile that starts at a cell, the messages, and their senders.
  virtual Inbox::Wiring wiring(std::size_t first) const = 0;
  virtual Columns heard(Field field, std::size_t arm) const = 0;
  virtual std::uint32_t agent_at(std::size_t place) = 0;

 protected:
  ~Storage() = default;
};

/// Where the draws of a tile come from, for the samplers that work on vectors.
inline DrawSites sites_of(const Agents& agents, const RandomKey& key) {
  const Storage& storage = Storage::of(agents);
  return {key, storage.replicates, storage.numbers + Storage::first_of(agents), storage.step,
          agents.size()};
}

inline bool is_uniform(const Agents& agents, Parameter parameter) {
  return Storage::of(agents).parameters[parameter.index].uniform;
}

}  // namespace credence
