// The neighbour sum, which is where most of a run's time goes.
#include <bit>
#include <credence/inbox.hpp>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/inbox.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The running sums of `lanes` adjacent replicates of one agent, in registers.
template <std::size_t lanes>
class RowSum {
 public:
  HWY_INLINE RowSum(const double* messages, const std::uint32_t* cells, Links::Slice slice)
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
HWY_INLINE void sum_rows(const Links& links, std::size_t first, std::size_t count,
                         const double* messages, bool scaled, double* sums) {
  const std::size_t width = links.width;
  const std::uint32_t* cells = links.cells;
  for (std::size_t lane = 0; lane < width; lane += lanes) {
    const Links::Slice* slice = links.slices + std::uint32_t(first) / std::uint32_t(width);
    std::size_t at = lane;
    for (; lanes < 32 && at + width < count; at += 2 * width, slice += 2) {
      RowSum<lanes> one(messages + lane, cells, slice[0]), two(messages + lane, cells, slice[1]);
      const std::size_t both = std::min(slice[0].slots, slice[1].slots);
      for (std::size_t slot = 1; slot < both; ++slot) {
        one.add_next();
        two.add_next();
      }
      one.finish(both, scaled, sums + at);
      two.finish(both, scaled, sums + at + width);
    }
    for (; at < count; at += width)
      RowSum<lanes>(messages + lane, cells, *slice++).finish(1, scaled, sums + at);
  }
}

void sum_side_by_side(const Links& links, std::size_t first, std::size_t count,
                      const double* messages, bool scaled, double* sums) {
  if (links.width % 32 == 0) return sum_rows<32>(links, first, count, messages, scaled, sums);
  if (links.width % 16 == 0) return sum_rows<16>(links, first, count, messages, scaled, sums);
  sum_rows<8>(links, first, count, messages, scaled, sums);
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
template <bool large>
void sum_gathered(const Links& links, std::size_t first, std::size_t count, const double* messages,
                  bool scaled, double* sums) {
  constexpr std::size_t width = Links::gather_width;
  const Links::Slice* slice = links.slices + first / width;
  for (std::size_t at = 0; at < count; at += width, ++slice) {
    std::array<Two, width / 2> total;
    total.fill(Two{-0.0, -0.0});  // which changes no number that is added to it
    for (std::size_t slot = slice->first_slot; slot < slice->first_slot + slice->slots; ++slot) {
      const std::uint32_t* cells = links.cells + slot * width;
      if constexpr (large) {
        // The links are read once a step, and must not push the messages out of the cache.
        __builtin_prefetch(cells + 512, 0, 0);
        __builtin_prefetch(messages + links.foresight[slot], 0, 2);
      }
      for (std::size_t lane = 0; lane < width; lane += 2) {
        std::uint64_t pair = 0;  // loads are what limits this loop
        std::memcpy(&pair, cells + lane, sizeof pair);
        total[lane / 2] += Two{messages[pair & UINT32_MAX], messages[pair >> 32]};
      }
    }
    const double* scales = links.other_weights + first + at;
    for (std::size_t lane = 0; lane < width; ++lane) {
      const double sum = total[lane / 2][lane % 2];
      sums[at + lane] = scaled ? sum * scales[lane] : sum;
    }
  }
}

}  // namespace

Columns Inbox::sum(Columns into) const { return add_up(into, false); }

Columns Inbox::weighted_sum(Columns into) const {
  if (links_->equal) return add_up(into, true);
  for (std::size_t c = 0; c < into.count; ++c) {
    agents_.fill(into[c], 0);
    fold<1>({into[c]}, [c](std::size_t, const Message& message, auto& sum) {
      sum[0] += math::only_if(message.weight > 0, message.weight * message[c]);  // 0 × -∞ is NaN
    });
  }
  return into;
}

// If `scaled`, by the one weight that each agent gives to all of its messages.
Columns Inbox::add_up(Columns into, bool scaled) const {
  const double* scales = links_->other_weights + first_;
  const std::size_t count = agents_.size();
  for (std::size_t c = 0; c < into.count; ++c) {
    double* sums = into[c];
    if (totals_.count > 0 && scaled) {
      agents_.each([=, totals = totals_[c]](std::size_t i) { sums[i] = totals[i] * scales[i]; });
    } else if (totals_.count > 0) {
      agents_.copy(totals_[c], sums);
    } else if (!links_->side_by_side) {
      const auto sum = links_->foresight ? sum_gathered<true> : sum_gathered<false>;
      sum(*links_, first_, count, messages_[c], scaled, sums);
    } else if (links_->width > 1) {
      HWY_DYNAMIC_DISPATCH(sum_side_by_side)(*links_, first_, count, messages_[c], scaled, sums);
    } else {  // a sequential rule on one replicate
      for (std::size_t i = 0; i < count; ++i) {
        sums[i] = 0;
        of(i, [&](const Message& message) { sums[i] += message[c]; });
        sums[i] *= scaled ? scales[i] : 1;
      }
    }
    if (!links_->has_deaf) continue;
    agents_.each([sums, scales, own = own()[c]](std::size_t i) {
      const double alone = own[i], together = sums[i];
      sums[i] = scales[i] == 0 ? alone : together;
    });
  }
  return into;
}

}  // namespace credence
#endif
