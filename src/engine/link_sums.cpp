#include "engine/link_sums.hpp"

#include <bit>
#include <cstring>

#include "engine/permuted_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/link_sums.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The running sums of `lanes` adjacent replicates of one agent, in registers.
template <std::size_t lanes>
class RowSum {
 public:
  HWY_INLINE RowSum(const double* messages, const std::uint32_t* cells, Inbox::Wiring::Slice slice)
      : messages_(messages), next_(cells + slice.first_slot + 1), slots_(slice.slots) {
    for (std::size_t v = 0; v < vectors; ++v)
      total_[v] = hn::Load(Tag(), messages + next_[-1] + v * each);
  }

  HWY_INLINE void add_next() {
    const double* message = messages_ + *next_++;
    for (std::size_t v = 0; v < vectors; ++v)
      total_[v] = hn::Add(total_[v], hn::Load(Tag(), message + v * each));
  }

  HWY_INLINE void finish(std::size_t added, bool scaled, double* sums) {
    for (; added < slots_; ++added) add_next();
    if (scaled) {
      const auto scale = hn::Set(Tag(), 1 / double(std::int64_t(slots_)));
      for (auto& total : total_) total = hn::Mul(total, scale);
    }
    for (std::size_t v = 0; v < vectors; ++v) hn::Store(total_[v], Tag(), sums + v * each);
  }

 private:
  using Tag = hn::CappedTag<double, 8>;
  static constexpr std::size_t each = hn::MaxLanes(Tag()), vectors = lanes / each;

  hn::Vec<Tag> total_[vectors];
  const double* messages_;
  const std::uint32_t* next_;
  std::size_t slots_;
};

// Narrow rows go in pairs, since each addition has to wait for the one before.
template <std::size_t lanes>
HWY_INLINE void sum_lanes(const LinkSum& links, const double* messages, double* sums) {
  const std::size_t width = links.wiring.width, count = links.agents;
  const std::uint32_t* sources = links.wiring.sources;
  const Inbox::Wiring::Slice* slice = links.wiring.slices;
  const bool averaged = links.averaged;
  std::size_t at = 0;
  for (; lanes < 32 && at + width < count; at += 2 * width, slice += 2) {
    RowSum<lanes> one(messages, sources, slice[0]), two(messages, sources, slice[1]);
    const std::size_t both = std::min(slice[0].slots, slice[1].slots);
    for (std::size_t slot = 1; slot < both; ++slot) {
      one.add_next();
      two.add_next();
    }
    one.finish(both, averaged, sums + at);
    two.finish(both, averaged, sums + at + width);
  }
  for (; at < count; at += width) {
    RowSum<lanes>(messages, sources, *slice++).finish(1, averaged, sums + at);
  }
}

void sum_side_by_side(const LinkSum& links, const double* messages, double* sums) {
  const std::size_t width = links.wiring.width;
  std::size_t lane = 0;
  for (; lane + 32 <= width; lane += 32) sum_lanes<32>(links, messages + lane, sums + lane);
  for (; lane + 16 <= width; lane += 16) sum_lanes<16>(links, messages + lane, sums + lane);
  if (lane < width) sum_lanes<8>(links, messages + lane, sums + lane);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(sum_side_by_side);

static_assert(std::endian::native == std::endian::little);

using Two [[gnu::vector_size(16)]] = double;

// Eight independent sums of scalar loads. Gather instructions are no faster, and on many processors
// slower.
template <Prefetching prefetching>
void sum_gathered(const LinkSum& links, const double* messages, double* sums) {
  constexpr std::size_t width = Inbox::Wiring::gather_width;
  constexpr std::size_t links_ahead = 1024, messages_ahead = Prefetches::lead;
  const Inbox::Wiring::Slice* slice = links.wiring.slices;
  const std::uint32_t *sources = links.wiring.sources, *planned = links.prefetches.planned;
  const double* scales = links.averaged ? links.wiring.own_weights : nullptr;
  const auto needed_next = links.needed_next;
  for (std::size_t at = 0, count = links.agents; at < count; at += width, ++slice) {
    if constexpr (prefetching != Prefetching::none) {
      for (const double* column : needed_next) __builtin_prefetch(column + at);
      __builtin_prefetch(links.wiring.own_weights + at + 8 * width, 0, 0);
    }
    std::array<Two, width / 2> total;
    total.fill(Two{-0.0, -0.0});  // which changes no number that is added to it
    for (std::size_t slot = slice->first_slot; slot < slice->first_slot + slice->slots; ++slot) {
      const std::uint32_t* places = sources + slot * width;
      // The links are read once a step, and must not push the messages out of the cache.
      if constexpr (prefetching != Prefetching::none)
        __builtin_prefetch(places + links_ahead, 0, 0);
      if constexpr (prefetching == Prefetching::planned)
        __builtin_prefetch(messages + planned[slot], 0, 2);
      if constexpr (prefetching == Prefetching::all) {
        for (std::size_t lane = 0; lane < width; ++lane)
          __builtin_prefetch(messages + places[messages_ahead + lane]);
      }
      for (std::size_t lane = 0; lane < width; lane += 2) {
        std::uint64_t pair = 0;  // loads are what limits this loop
        std::memcpy(&pair, places + lane, sizeof pair);
        total[lane / 2] += Two{messages[pair & UINT32_MAX], messages[pair >> 32]};
      }
    }
    for (std::size_t lane = 0; lane < width; lane += 2) {
      if (scales) total[lane / 2] *= Two{scales[at + lane], scales[at + lane + 1]};
      std::memcpy(sums + at + lane, &total[lane / 2], sizeof(Two));
    }
  }
}

// For agents who go one after another in a single replicate.
void sum_singly(const LinkSum& links, const double* messages, double* sums) {
  for (std::size_t i = 0; i < links.agents; ++i) {
    const auto [first, slots] = links.wiring.slices[i];
    double sum = -0.0;
    for (std::size_t slot = first; slot < first + slots; ++slot) {
      sum += messages[links.wiring.sources[slot]];
    }
    sums[i] = links.averaged ? sum * links.wiring.own_weights[i] : sum;
  }
}

}  // namespace

void sum_over_links(const LinkSum& links, const double* messages, double* sums) {
  if (links.wiring.width == 1) return sum_singly(links, messages, sums);
  if (links.wiring.side_by_side)
    return HWY_DYNAMIC_DISPATCH(sum_side_by_side)(links, messages, sums);
  if (links.permuted) {
    return links.permuted->sum(messages, links.averaged ? links.wiring.own_weights : nullptr, sums);
  }
  switch (links.prefetches.how) {
    case Prefetching::none:
      return sum_gathered<Prefetching::none>(links, messages, sums);
    case Prefetching::planned:
      return sum_gathered<Prefetching::planned>(links, messages, sums);
    case Prefetching::all:
      return sum_gathered<Prefetching::all>(links, messages, sums);
  }
}

}  // namespace credence
#endif
