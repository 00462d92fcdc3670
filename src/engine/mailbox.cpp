#include "engine/mailbox.hpp"

#include "engine/link_sums.hpp"

namespace credence {

Mailbox::Mailbox(const Layout& layout, std::size_t columns, std::size_t tile_size, bool overlaps)
    : layout_(layout),
      tile_size_(tile_size),
      totals_(layout.is_complete() ? columns : 0, tile_size) {
  const Host* host = layout.shard().host();
  // Another rank of the host may be a pass behind.
  const std::size_t sets = overlaps || host ? 2 : 1;
  Columns all{nullptr, stride_for(layout.places()), sets * columns};
  if (host) {
    shared_memory_ = host->share(sizeof(double) * all.stride * all.count);
    all.data = static_cast<double*>(shared_memory_.data());
  } else {
    layout.ranks().agree([&] { own_memory_ = ColumnStore(all.count, layout.places()); });
    all = own_memory_.columns();
  }
  sets_ = {all.slice(0, columns), all.slice(all.count - columns, columns)};
}

void Mailbox::publish() {
  const Columns own = draft();
  const Shard& shard = layout_.shard();
  heard_ = 1 - heard_;
  if (own.count == 0) return;
  if (shard.has_halo())
    shard.halo().fetch(own.data, own.data + layout_.cells(), own.count, own.stride);
  if (shard.host()) shard.host()->meet();
  if (!layout_.is_complete() || layout_.cells() == 0) return;
  const Inbox::Wiring everyone = layout_.wiring(0);
  for (std::size_t c = 0; c < own.count; ++c) {
    sum_over_links({everyone, everyone.width}, heard()[c], totals()[c]);
  }
  repeat(totals(), everyone.width, tile_size_);
}

}  // namespace credence
