// The inner loop of a counting sort: each item takes the next slot of its kind, and is put there.
#pragma once

#include <array>

#include "network/network.hpp"

namespace credence {

/// The slot of an item that is to be left out.
inline constexpr std::uint64_t no_slot = ~std::uint64_t{0};
/// The `store` of a pass that only counts.
inline constexpr auto store_nothing = [](auto...) {};

/// Calls store(item, its index, take_slot(item)) for each item. A few items are loaded before any
/// is stored: where the processor may not let a load pass a store, that is twice as fast.
template <class Item, class TakeSlot, class Store>
void scatter(std::span<const Item> items, TakeSlot take_slot, Store store) {
  constexpr std::size_t size = 6;
  std::size_t first = 0;
  for (; first + size <= items.size(); first += size) {
    std::array<Item, size> group;
    std::array<std::uint64_t, size> slots;
#pragma GCC unroll 6
    for (std::size_t i = 0; i < size; ++i) group[i] = items[first + i];
#pragma GCC unroll 6
    for (std::size_t i = 0; i < size; ++i) slots[i] = take_slot(group[i]);
#pragma GCC unroll 6
    for (std::size_t i = 0; i < size; ++i) store(group[i], first + i, slots[i]);
  }
  for (; first < items.size(); ++first) store(items[first], first, take_slot(items[first]));
}

/// The same for the arcs of some edges, each with its edge's index. A loop is one arc.
template <class TakeSlot, class Store>
void scatter_arcs(const EdgeList& list, TakeSlot take_slot, Store store) {
  scatter<Edge>(list.edges, take_slot, [=](Edge arc, std::size_t edge, std::uint64_t slot) {
    if (slot != no_slot) store(arc, edge, slot);
  });
  if (list.directed) return;
  scatter<Edge>(
      list.edges,
      [=](Edge arc) {
        return arc.source == arc.target ? no_slot : take_slot({arc.target, arc.source});
      },
      [=](Edge arc, std::size_t edge, std::uint64_t slot) {
        if (slot != no_slot) store(Edge{arc.target, arc.source}, edge, slot);
      });
}

}  // namespace credence
