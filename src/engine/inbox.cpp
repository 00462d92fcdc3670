// The neighbour sum, which is where most of a run's time goes.
#include <credence/inbox.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/inbox.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Sums `lanes` adjacent replicates of each row at a time, in registers.
template <std::size_t lanes>
HWY_INLINE void sum_rows(const Links& links, std::size_t first, std::size_t count,
                         const double* messages, const double* scales, double* sums) {
  const hn::CappedTag<double, 8> d;
  constexpr std::size_t each = hn::MaxLanes(d), vectors = lanes / each;
  const std::size_t width = links.width;
  const std::uint32_t* cells = links.cells;
  const Links::Slice* slice = links.slices + first / width;
  for (std::size_t row = 0; row < count; row += width, ++slice) {
    const std::uint32_t *begin = cells + slice->first_slot, *end = begin + slice->slots;
    for (std::size_t lane = 0; lane < width; lane += lanes) {
      hn::Vec<decltype(d)> total[vectors];
      for (std::size_t v = 0; v < vectors; ++v) {
        total[v] = hn::Load(d, messages + *begin + lane + v * each);
      }
      for (const std::uint32_t* source = begin + 1; source != end; ++source) {
        const double* message = messages + *source + lane;
        for (std::size_t v = 0; v < vectors; ++v) {
          total[v] = hn::Add(total[v], hn::Load(d, message + v * each));
        }
      }
      for (std::size_t v = 0; v < vectors; ++v) {
        const std::size_t i = row + lane + v * each;
        hn::Store(scales ? hn::Mul(total[v], hn::Load(d, scales + i)) : total[v], d, sums + i);
      }
    }
  }
}

void sum_side_by_side(const Links& links, std::size_t first, std::size_t count,
                      const double* messages, const double* scales, double* sums) {
  if (links.width % 32 == 0) return sum_rows<32>(links, first, count, messages, scales, sums);
  if (links.width % 16 == 0) return sum_rows<16>(links, first, count, messages, scales, sums);
  sum_rows<8>(links, first, count, messages, scales, sums);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(sum_side_by_side);

// Eight independent scalar sums. Gather instructions are no faster, and on many processors slower.
void sum_gathered(const Links& links, std::size_t first, std::size_t count, const double* messages,
                  const double* scales, double* sums) {
  constexpr std::size_t width = Links::gather_width;
  const Links::Slice* slice = links.slices + first / width;
  for (std::size_t at = 0; at < count; at += width, ++slice) {
    const std::uint32_t* cells = links.cells + slice->first_slot * width;
    std::array<double, width> total;
    for (std::size_t lane = 0; lane < width; ++lane) total[lane] = messages[cells[lane]];
    for (std::size_t slot = 1; slot < slice->slots; ++slot) {
      cells += width;
      for (std::size_t lane = 0; lane < width; ++lane) total[lane] += messages[cells[lane]];
    }
    for (std::size_t lane = 0; lane < width; ++lane) {
      sums[at + lane] = scales ? total[lane] * scales[at + lane] : total[lane];
    }
  }
}

}  // namespace

Columns Inbox::sum(Columns into) const { return add_up(into, nullptr); }

Columns Inbox::weighted_sum(Columns into) const {
  if (links_->equal) return add_up(into, links_->other_weights + first_);
  for (std::size_t c = 0; c < into.count; ++c) {
    agents_.fill(into[c], 0);
    each([c, sums = into[c]](std::size_t i, const Message& message) {
      sums[i] += math::times(message.weight, message[c]);
    });
  }
  return into;
}

Columns Inbox::add_up(Columns into, const double* scales) const {
  const std::size_t count = agents_.size();
  for (std::size_t c = 0; c < into.count; ++c) {
    double* sums = into[c];
    if (totals_.count > 0 && scales) {
      agents_.each([=, totals = totals_[c]](std::size_t i) { sums[i] = totals[i] * scales[i]; });
    } else if (totals_.count > 0) {
      agents_.copy(totals_[c], sums);
    } else if (!links_->side_by_side) {
      sum_gathered(*links_, first_, count, messages_[c], scales, sums);
    } else if (links_->width > 1) {
      HWY_DYNAMIC_DISPATCH(sum_side_by_side)(*links_, first_, count, messages_[c], scales, sums);
    } else {  // a sequential rule on one replicate, whose tiles are single agents
      sums[0] = 0;
      of(0, [&](const Message& message) { sums[0] += message[c]; });
      sums[0] *= scales ? scales[0] : 1;
    }
    if (!links_->has_deaf) continue;
    agents_.each([sums, own = own()[c], others = links_->other_weights + first_](std::size_t i) {
      const double alone = own[i], together = sums[i];
      sums[i] = others[i] == 0 ? alone : together;
    });
  }
  return into;
}

}  // namespace credence
#endif
