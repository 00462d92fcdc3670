#include "model/formulas/link_columns.hpp"

#include <algorithm>
#include <cstring>

#include "model/link_loops.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

using formula::pack_size;

/// Calls `visit(first agent, slice, first link)` for each slice of the tile. Returns their links.
template <class Visit>
std::size_t for_each_slice(const Agents& agents, const Inbox::Wiring& wiring, Visit visit) {
  const Inbox::Wiring::Slice* slice = wiring.slices;
  std::size_t link = 0;
  for (std::size_t first = 0; first < agents.size(); first += wiring.width, ++slice) {
    visit(first, *slice, link);
    link += slice->slots * wiring.width;
  }
  return link;
}

std::size_t count_links(const Agents& agents, const Inbox::Wiring& wiring) {
  return for_each_slice(agents, wiring, [](auto...) {});
}

// A pack at a time, since a slice of gathered links has no more.
void uniform_draws(const std::uint32_t* words, std::size_t count, double* draws) {
  if (count == 1) draws[0] = uniform_of(1U << 31, words[0]);
  for (std::size_t first = 0; first + pack_size <= count; first += pack_size) {
    CREDENCE_INDEPENDENT
    for (std::size_t k = 0; k < pack_size; ++k)
      draws[first + k] = uniform_of(1U << 31, words[first + k]);
  }
}

// The first eight lanes of every slot come first, so that each later eight only adds to them.
void pack_links(const Agents& agents, const Inbox::Wiring& wiring, formula::Packs& packs) {
  const std::size_t links = count_links(agents, wiring);
  if (wiring.width == 1) return packs.resize(links + pack_size - 1);
  const formula::Packs::Places places = packs.rearrange(links);
  dispatch([&] {
    const auto [items, listeners, sources, ends] = places;
    const std::uint32_t width = wiring.width;
    std::uint32_t slots = 0;
    for_each_slice(agents, wiring, [&](std::uint32_t first, auto slice, std::size_t) {
      // Whole vectors. What goes past this slice is overwritten by the next.
      for (std::size_t k = 0; k < slice.slots; k += formula::packs_per_block) {
        std::fill_n(places.listeners + slots + k, formula::packs_per_block, first);
      }
      slots += slice.slots;
      places.ends[slots - 1] = 1;
    });
    for (std::uint32_t slot = 0; slot < slots; ++slot) items[slot] = slot * width;
    if (!wiring.side_by_side) return;
    std::copy_n(wiring.sources + wiring.slices->first_slot, slots, sources);
    for (std::uint32_t lane = pack_size; lane < width; lane += pack_size) {
      const std::size_t later = std::size_t{slots} * (lane / pack_size);
      CREDENCE_INDEPENDENT
      for (std::size_t slot = 0; slot < slots; ++slot) {
        items[later + slot] = items[slot] + lane;
        listeners[later + slot] = listeners[slot] + lane;
        sources[later + slot] = sources[slot] + lane;
        ends[later + slot] = ends[slot];
      }
    }
  });
  packs.finish();
}

}  // namespace

Inbox links_of(const Agents& agents, std::optional<Weighing> weighing) {
  return {agents, Storage::of(agents).belief, weighing};  // which nobody hears
}

std::size_t count_links(const Agents& agents) {
  return count_links(agents, links_of(agents).wiring());
}

std::vector<Field> fields_of(const std::optional<Weighing>& weighing) {
  if (!weighing) return {};
  return {weighing->shares, weighing->totals};
}

bool LinkPacks::Tile::fits(const Inbox::Wiring& wiring, std::size_t agents) const {
  return width == wiring.width && slices.size() * width == agents &&
         std::memcmp(slices.data(), wiring.slices, std::span(slices).size_bytes()) == 0 &&
         std::equal(sources.begin(), sources.end(), wiring.sources + slices[0].first_slot);
}

const formula::Packs& LinkPacks::of(const Agents& agents) {
  constexpr std::size_t most_links_kept = 1 << 15;
  const Inbox::Wiring wiring = links_of(agents).wiring();
  const Inbox::Wiring::Slice* end = wiring.slices + agents.size() / wiring.width;
  const std::size_t slots = end[-1].first_slot + end[-1].slots;
  if (!wiring.side_by_side || wiring.width == 1 || slots * wiring.width > most_links_kept) {
    pack_links(agents, wiring, others_);
    return others_;
  }
  Tile& tile = tiles_[Storage::first_of(agents)];
  if (tile.fits(wiring, agents.size())) return tile.packs;
  tile.width = wiring.width;
  tile.slices.assign(wiring.slices, end);
  tile.sources.assign(wiring.sources + wiring.slices->first_slot, wiring.sources + slots);
  pack_links(agents, wiring, tile.packs);
  return tile.packs;
}

const double* gather_sources(const Agents& agents, const double* sent, double* by_link) {
  const Inbox::Wiring wiring = links_of(agents).wiring();
  const std::uint32_t* sources = wiring.sources + wiring.slices->first_slot * wiring.width;
  gather_places(sent, {sources, count_links(agents, wiring)}, by_link);
  return by_link;
}

const double* gather_listeners(const Agents& agents, const double* by_agent, double* by_link) {
  for_each_slice(agents, links_of(agents).wiring(),
                 [&](std::size_t i, auto slice, std::size_t link) {
                   std::fill_n(by_link + link, slice.slots, by_agent[i]);
                 });
  return by_link;
}

// Each round makes one block for every listener. That serves four of its links with uniform draws
// of 32 bits, or two with normal ones.
void draw_for_links(const Agents& agents, const RandomKey& key, bool is_normal, double* by_link) {
  const Inbox::Wiring wiring = links_of(agents).wiring();
  const Columns room = agents.scratch(4);
  RandomWords words{};
  for (std::size_t w = 0; w < words.size(); ++w)
    words[w] = reinterpret_cast<std::uint32_t*>(room[w]);
  const std::size_t served = is_normal ? 2 : 4;
  DrawSites sites = sites_of(agents, key);
  for (std::size_t first_slot = 0;; first_slot += served, ++sites.key.words[0]) {
    // Only the stretch of listeners who have that many messages.
    std::size_t from = agents.size(), to = 0;
    for_each_slice(agents, wiring, [&](std::size_t first, auto slice, std::size_t) {
      if (slice.slots <= first_slot) return;
      from = std::min(from, first / pack_size * pack_size);
      to = (first + wiring.width + pack_size - 1) / pack_size * pack_size;
    });
    if (to == 0) return;
    random_blocks(sites.key, sites.replicates + from, sites.agents + from, sites.step, to - from,
                  words);
    const auto hand_out = [&](std::size_t first, auto slice, std::size_t link) {
      if (slice.slots <= first_slot) return;
      const RandomWords own{words[0] + (first - from), words[1] + (first - from),
                            words[2] + (first - from), words[3] + (first - from)};
      for (std::size_t k = 0; k < served && first_slot + k < slice.slots; ++k) {
        double* draws = by_link + link + (first_slot + k) * wiring.width;
        is_normal ? normal_draws(own, k, wiring.width, draws)
                  : uniform_draws(own[k], wiring.width, draws);
      }
    };
    dispatch([&] { for_each_slice(agents, wiring, hand_out); });
  }
}

void count_sources(const Agents& agents, double* counts) {
  const Inbox::Wiring wiring = links_of(agents).wiring();
  for_each_slice(agents, wiring, [&](std::size_t first, auto slice, std::size_t) {
    std::fill_n(counts + first, wiring.width, double(slice.slots - 1));
    for (std::size_t lane = 0; !wiring.side_by_side && lane < wiring.width; ++lane) {
      const std::uint32_t* sources = wiring.sources + slice.first_slot * wiring.width + lane;
      std::size_t last = slice.slots - 1;
      while (last > 0 && sources[last * wiring.width] == wiring.nobody) --last;
      counts[first + lane] = double(last);
    }
  });
}

}  // namespace credence
