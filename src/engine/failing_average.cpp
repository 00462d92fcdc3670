#include "engine/failing_average.hpp"

#include "model/stages/link_failure.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/failing_average.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Reals>;
constexpr std::size_t each = hn::MaxLanes(Reals());

// One agent in adjacent replicates, of which each function takes so many vectors from `lane` on.
struct FailingRow {
  std::span<const std::uint32_t> sources;
  const std::uint64_t* fates;
  std::size_t width;
  std::uint64_t now;

  HWY_INLINE auto is_up(std::size_t slot, std::size_t lane) const {
    const auto words = hn::Load(Words(), fates + slot * width + lane);
    return hn::RebindMask(Reals(), hn::TestBit(words, hn::Set(Words(), now)));
  }

  template <std::size_t vectors>
  HWY_INLINE void weigh(std::size_t lane, Columns totals) const {
    const auto one = hn::Set(Reals(), 1);
    hn::Vec<Reals> counts[vectors];
    for (auto& count : counts) count = hn::Zero(Reals());
    for (std::size_t slot = 0; slot < sources.size(); ++slot) {
      for (std::size_t v = 0; v < vectors; ++v) {
        counts[v] =
            hn::IfThenElse(is_up(slot, lane + v * each), hn::Add(counts[v], one), counts[v]);
      }
    }
    for (std::size_t v = 0; v < vectors; ++v) {
      const auto weights = hn::Div(one, counts[v]);
      hn::Store(weights, Reals(), totals[0] + lane + v * each);
      hn::Store(hn::IfThenElseZero(hn::Gt(counts[v], one), weights), Reals(),
                totals[1] + lane + v * each);
    }
  }

  template <std::size_t vectors>
  HWY_INLINE void add_up(std::size_t lane, const double* messages, const double* weights,
                         double* means) const {
    hn::Vec<Reals> sums[vectors];
    for (auto& sum : sums) sum = hn::Zero(Reals());
    for (std::size_t slot = 0; slot < sources.size(); ++slot) {
      const double* message = messages + sources[slot];
      for (std::size_t v = 0, at = lane; v < vectors; ++v, at += each) {
        const auto term = hn::Mul(hn::Load(Reals(), weights + at), hn::Load(Reals(), message + at));
        sums[v] = hn::IfThenElse(is_up(slot, at), hn::Add(sums[v], term), sums[v]);
      }
    }
    for (std::size_t v = 0; v < vectors; ++v) hn::Store(sums[v], Reals(), means + lane + v * each);
  }
};

// The weights are a few rows ahead, so that the sums never wait for a division.
template <std::size_t vectors>
HWY_INLINE void average_rows(const Inbox::Wiring wiring, std::size_t rows, const double* messages,
                             const std::uint64_t* fates, std::uint64_t now, double* means,
                             Columns totals) {
  constexpr std::size_t ahead = 3;
  const std::size_t width = wiring.width, first_slot = wiring.slices->first_slot;
  const auto row_at = [=](std::size_t row) {
    const auto [first, slots] = wiring.slices[row];
    return FailingRow{
        {wiring.sources + first, slots}, fates + (first - first_slot) * width, width, now};
  };
  for (std::size_t next = 0; next < rows + ahead; ++next) {
    for (std::size_t lane = 0; next < rows && lane < width; lane += vectors * each) {
      row_at(next).template weigh<vectors>(lane, totals.from(next * width));
    }
    for (std::size_t lane = 0; next >= ahead && lane < width; lane += vectors * each) {
      const std::size_t row = next - ahead;
      row_at(row).template add_up<vectors>(lane, messages, totals[0] + row * width,
                                           means + row * width);
    }
  }
}

void average_side_by_side(const Inbox::Wiring& wiring, std::size_t agents, const double* messages,
                          const std::uint64_t* fates, std::uint64_t now, double* means,
                          Columns totals) {
  const std::size_t rows = agents / wiring.width;
  if (wiring.width % (2 * each) == 0) {
    return average_rows<2>(wiring, rows, messages, fates, now, means, totals);
  }
  average_rows<1>(wiring, rows, messages, fates, now, means, totals);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {

HWY_EXPORT(average_side_by_side);

void average_links_up(const Agents& agents, const Inbox& inbox, const std::uint64_t* fates,
                      double* means, Columns totals) {
  const std::uint64_t now = LinkFailure::bit_of(agents.step());
  const Inbox::Wiring& wiring = inbox.wiring();
  if (wiring.side_by_side && wiring.width > 1) {
    return HWY_DYNAMIC_DISPATCH(average_side_by_side)(
        wiring, agents.size(), inbox.own()[0] - wiring.first_own, fates, now, means, totals);
  }
  double *weights = totals[0], *counts = totals[1];
  agents.each([=](std::size_t i) { means[i] = counts[i] = 0; });
  inbox.fold<1>({counts}, [=](std::size_t, const Message& message, auto& count) {
    count[0] += math::only_if((fates[message.link] & now) != 0, 1);
  });
  agents.each([=](std::size_t i) {
    weights[i] = 1 / counts[i];
    totals[1][i] = math::only_if(counts[i] > 1, weights[i]);
  });
  inbox.fold<1>({means}, [=](std::size_t i, const Message& message, auto& sum) {
    sum[0] += math::only_if((fates[message.link] & now) != 0, weights[i] * message[0]);
  });
}

}  // namespace credence
#endif
