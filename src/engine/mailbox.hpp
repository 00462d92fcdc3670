// The columns of a field that agents hear, and how they reach the listeners on other ranks.
//
// The ranks of a host write into one shared copy, and the halo brings the rest from other hosts.
// There are two sets of columns wherever one may be written while the other is still being heard.
#pragma once

#include "engine/column_store.hpp"
#include "engine/layout.hpp"

namespace credence {

class Mailbox {
 public:
  /// Collective. `overlaps` says that a pass writes the field while it hears it.
  Mailbox(const Layout& layout, std::size_t columns, std::size_t tile_size, bool overlaps);

  /// By place: what was last published.
  Columns heard() const { return sets_[heard_]; }
  /// By cell: where to write before `publish`.
  Columns draft() const { return sets_[1 - heard_].from(layout_.first_place()); }
  /// On a complete network, a tile's worth of each column's sum over everyone. Else no columns.
  Columns totals() { return totals_.columns(); }

  /// Collective.
  void publish();

 private:
  const Layout& layout_;
  std::size_t tile_size_;
  ColumnStore own_memory_, totals_;
  SharedMemory shared_memory_;
  std::array<Columns, 2> sets_;
  std::size_t heard_ = 0;
};

}  // namespace credence
