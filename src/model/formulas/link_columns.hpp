// Columns with a number for each link of a tile, in the order of `Message::link`.
#pragma once

#include <credence/inbox.hpp>
#include <map>

#include "formula/machine.hpp"

namespace credence {

/// The tile's links without any message, for loops over fields of links.
Inbox links_of(const Agents& agents, std::optional<Weighing> weighing = {});

/// None without a weighing.
std::vector<Field> fields_of(const std::optional<Weighing>& weighing);

/// The length of such a column.
std::size_t count_links(const Agents& agents);

/// Tells the machine where the ends of a tile's links lie.
class LinkPacks {
 public:
  /// They last until the next call.
  const formula::Packs& of(const Agents& agents);

 private:
  /// The few tiles of a small network keep their packs for as long as their links stay the same.
  struct Tile {
    bool fits(const Inbox::Wiring& wiring, std::size_t agents) const;

    std::size_t width = 0;
    std::vector<Inbox::Wiring::Slice> slices;
    std::vector<std::uint32_t> sources;
    formula::Packs packs;
  };

  std::map<std::size_t, Tile> tiles_;  // by their first cell
  formula::Packs others_;
};

/// These return `by_link`. The first is not for replicates that lie side by side, and the second
/// only for slices of one agent.
const double* gather_sources(const Agents& agents, const double* sent, double* by_link);
const double* gather_listeners(const Agents& agents, const double* by_agent, double* by_link);

/// Uniform or standard normal draws, which depend on the listener and on the link's place among its
/// messages.
void draw_for_links(const Agents& agents, const RandomKey& key, bool is_normal, double* by_link);

/// The number of each agent's sources in the network.
void count_sources(const Agents& agents, double* counts);

}  // namespace credence
