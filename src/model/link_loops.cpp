#include "model/link_loops.hpp"

#include <cfloat>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/link_loops.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Wiring = Inbox::Wiring;
using Wide = hn::CappedTag<double, Wiring::gather_width>;
using Single = hn::CappedTag<double, 1>;

// The links of a large network come from memory, and a processor looks too little ahead.
constexpr std::size_t links_ahead = 1024;

// Gathered, or side by side with or without a share for each replicate.
enum class Form { gathered, own_shares, common_shares };

// Gather instructions are no faster than these loads, and on many processors slower. The scalar
// target lacks the functions that join vectors, so these are looked up by their arguments.
template <class Tag>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const double* values, const std::uint32_t* places) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  if constexpr (lanes == 1) {
    return hn::Set(tag, values[places[0]]);
  } else if constexpr (lanes == 2) {
    return InterleaveLower(hn::Set(tag, values[places[0]]), hn::Set(tag, values[places[1]]));
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, gather(half, values, places + lanes / 2), gather(half, values, places));
  }
}

// As `Message`, for the adjacent listeners that one vector holds.
template <class Tag, Form form>
struct Messages {
  hn::Vec<Tag> weight, share;
  hn::Mask<Tag> heard, own;
  std::size_t link;
  const std::uint32_t* slot;
  std::size_t lane;

  HWY_INLINE hn::Vec<Tag> of_links(const double* column) const {
    return hn::LoadU(Tag(), column + link);
  }
  HWY_INLINE hn::Vec<Tag> of_senders(const double* column) const {
    if constexpr (form == Form::gathered) return gather(Tag(), column, slot + lane);
    return hn::LoadU(Tag(), column + *slot + lane);
  }
  HWY_INLINE void write(hn::Vec<Tag> values, double* column) const {
    hn::StoreU(values, Tag(), column + link);
  }
};

// For each vector of agents, a new `Body` takes their messages and then finishes.
template <class Body, class Tag, Form form, class Job>
HWY_NOINLINE void run_form(const Wiring wiring, std::size_t agents, const Job job) {
  constexpr bool gathered = form == Form::gathered;
  constexpr std::size_t pitch = gathered ? Wiring::gather_width : 1;
  const Tag tag;
  const hn::RebindToUnsigned<Tag> places;
  const std::size_t width = gathered ? Wiring::gather_width : wiring.width;
  const Wiring::Slice* slice = wiring.slices;
  for (std::size_t first = 0; first < agents; first += width, ++slice) {
    const auto [first_slot, slots] = *slice;
    for (std::size_t lane = 0; lane < width; lane += hn::MaxLanes(tag)) {
      const std::size_t i = first + lane;
      const auto own_weight = hn::LoadU(tag, wiring.own_weights + i);
      const auto per_share = hn::LoadU(tag, wiring.other_weights + i);
      const auto own_place = gathered ? hn::Iota(places, wiring.first_own + i)
                                      : hn::Set(places, wiring.first_own + first);
      const double* share = wiring.shares + (form == Form::common_shares ? 0 : lane) +
                            (first_slot - wiring.first_shared_slot) * wiring.share_step;
      const std::uint32_t *slot = wiring.sources + first_slot * pitch, *end = slot + slots * pitch;
      std::size_t link = (first_slot - wiring.slices->first_slot) * width + lane;
      Body body(job);
      for (; slot < end; slot += pitch, share += wiring.share_step, link += width) {
        auto named = hn::Set(places, *slot);
        auto part = form == Form::common_shares ? hn::Set(tag, *share) : hn::LoadU(tag, share);
        if constexpr (gathered) {
          __builtin_prefetch(slot + links_ahead);
          named = hn::PromoteTo(places, hn::LoadU(hn::Rebind<std::uint32_t, Tag>(), slot + lane));
          const auto is_filler = hn::Eq(named, hn::Set(places, wiring.nobody));
          part = hn::IfThenZeroElse(hn::RebindMask(tag, is_filler), part);
        }
        const auto weight = hn::Mul(per_share, part);
        const auto own = hn::RebindMask(tag, hn::Eq(named, own_place));
        const auto heard = hn::Or(own, hn::Gt(weight, hn::Zero(tag)));
        body.take(Messages<Tag, form>{hn::IfThenElse(own, own_weight, weight), part, heard, own,
                                      link, slot, lane});
      }
      body.finish(i);
    }
  }
}

template <template <class, bool...> class Body, bool... options, class Job>
void run(const Wiring& wiring, std::size_t agents, const Job& job) {
  using Vectors = Body<Wide, options...>;
  if (wiring.width == 1) {
    return run_form<Body<Single, options...>, Single, Form::common_shares>(wiring, agents, job);
  }
  if (!wiring.side_by_side) return run_form<Vectors, Wide, Form::gathered>(wiring, agents, job);
  if (wiring.shares_by_lane) return run_form<Vectors, Wide, Form::own_shares>(wiring, agents, job);
  run_form<Vectors, Wide, Form::common_shares>(wiring, agents, job);
}

template <class Tag, bool... options>
class Summing;

template <class Tag, bool by_link, bool weighted>
class Summing<Tag, by_link, weighted> {
 public:
  HWY_INLINE explicit Summing(const HeardSum& job) : job_(job), sum_(hn::Zero(Tag())) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto value = by_link ? messages.of_links(job_.values) : messages.of_senders(job_.values);
    const auto counts = weighted ? hn::Gt(messages.weight, hn::Zero(Tag())) : messages.heard;
    const auto term = weighted ? hn::Mul(messages.weight, value) : value;
    sum_ = hn::Add(sum_, hn::IfThenElseZero(counts, term));
  }
  HWY_INLINE void finish(std::size_t i) const { hn::StoreU(sum_, Tag(), job_.sums + i); }

 private:
  const HeardSum& job_;
  hn::Vec<Tag> sum_;
};

template <class Tag, bool...>
class SummingUp {
 public:
  HWY_INLINE explicit SummingUp(const UpSum& job)
      : job_(job), sum_(hn::Zero(Tag())), count_(sum_) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const hn::RebindToUnsigned<Tag> words;
    const auto fates = hn::LoadU(words, job_.fates + messages.link);
    const auto is_up = hn::RebindMask(Tag(), hn::TestBit(fates, hn::Set(words, job_.now)));
    sum_ = hn::IfThenElse(is_up, hn::Add(sum_, messages.of_senders(job_.values)), sum_);
    count_ = hn::IfThenElse(is_up, hn::Add(count_, hn::Set(Tag(), 1)), count_);
  }
  HWY_INLINE void finish(std::size_t i) const {
    hn::StoreU(sum_, Tag(), job_.sums + i);
    hn::StoreU(count_, Tag(), job_.counts + i);
  }

 private:
  const UpSum& job_;
  hn::Vec<Tag> sum_, count_;
};

template <class Tag, bool...>
class Extreme {
 public:
  HWY_INLINE explicit Extreme(const HeardExtreme& job)
      : job_(job), sign_(hn::Set(Tag(), job.sign)), least_(hn::Set(Tag(), infinity)) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto value = hn::Mul(sign_, messages.of_links(job_.by_link));
    const auto stays = hn::Or(hn::Lt(least_, value), hn::IsNaN(least_));
    least_ = hn::IfThenElse(hn::AndNot(stays, messages.heard), value, least_);
  }
  HWY_INLINE void finish(std::size_t i) const {
    hn::StoreU(hn::Mul(sign_, least_), Tag(), job_.extremes + i);
  }

 private:
  const HeardExtreme& job_;
  hn::Vec<Tag> sign_, least_;
};

template <class Tag, bool...>
class Counting {
 public:
  HWY_INLINE explicit Counting(const HeardCount& job)
      : job_(job), count_(hn::Zero(Tag())), flaw_(count_) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto value =
        hn::IfThenElse(messages.heard, messages.of_links(job_.by_link), hn::Set(Tag(), infinity));
    messages.write(value, job_.by_link);
    count_ = hn::Add(count_, hn::IfThenElseZero(messages.heard, hn::Set(Tag(), 1)));
    flaw_ = hn::IfThenElse(hn::IsNaN(value), value, flaw_);
  }
  HWY_INLINE void finish(std::size_t i) const {
    hn::StoreU(count_, Tag(), job_.counts + i);
    hn::StoreU(flaw_, Tag(), job_.flaws + i);
  }

 private:
  const HeardCount& job_;
  hn::Vec<Tag> count_, flaw_;
};

template <class Tag, bool...>
class Silencing {
 public:
  HWY_INLINE explicit Silencing(const SpeakersShares& job)
      : job_(job), left_(hn::Zero(Tag())), count_(left_) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto is_silent = hn::Eq(messages.of_senders(job_.speaks), hn::Zero(Tag()));
    const auto share = hn::IfThenZeroElse(hn::Or(messages.own, is_silent), messages.share);
    messages.write(share, job_.shares);
    left_ = hn::Add(left_, share);
    count_ = hn::Add(count_, hn::IfThenElseZero(hn::Gt(share, hn::Zero(Tag())), hn::Set(Tag(), 1)));
  }
  HWY_INLINE void finish(std::size_t i) const {
    hn::StoreU(left_, Tag(), job_.left + i);
    hn::StoreU(count_, Tag(), job_.counts + i);
  }

 private:
  const SpeakersShares& job_;
  hn::Vec<Tag> left_, count_;
};

template <class Tag, bool... options>
class Trusting;

template <class Tag, bool rescales>
class Trusting<Tag, rescales> {
 public:
  HWY_INLINE explicit Trusting(const TrustWeights& job)
      : job_(job), own_(hn::Zero(Tag())), others_(own_), flaw_(own_) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto trust = hn::IfThenElseZero(messages.heard, messages.of_links(job_.trust));
    const auto share =
        rescales ? hn::Mul(hn::Mul(messages.weight, hn::Set(Tag(), trust_scale)), trust) : trust;
    messages.write(share, job_.shares);
    own_ = hn::IfThenElse(messages.own, share, own_);
    others_ = hn::IfThenElse(messages.own, others_, hn::Add(others_, share));
    const auto in_range =
        hn::And(hn::Ge(trust, hn::Zero(Tag())), hn::Le(trust, hn::Set(Tag(), job_.most_trust)));
    flaw_ = hn::IfThenElse(in_range, flaw_, trust);
  }

  HWY_INLINE void finish(std::size_t i) const {
    const auto one = hn::Set(Tag(), 1);
    auto own_weight = own_, per_share = one;
    if constexpr (rescales) {
      const auto hears = hn::Gt(others_, hn::Zero(Tag()));
      per_share = hn::IfThenElseZero(hears, hn::Div(one, hn::Add(own_, others_)));
      own_weight = hn::IfThenElse(hears, hn::Mul(own_, per_share), one);
    }
    hn::StoreU(own_weight, Tag(), job_.own_weights + i);
    hn::StoreU(per_share, Tag(), job_.other_weights + i);
    hn::StoreU(flaw_, Tag(), job_.flaws + i);
  }

 private:
  const TrustWeights& job_;
  hn::Vec<Tag> own_, others_, flaw_;
};

template <class Tag, bool...>
class Spreading {
 public:
  HWY_INLINE explicit Spreading(const LinkWeights& job) : job_(job) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto scale = hn::Set(Tag(), trust_scale);
    const auto weight = job_.are_equal ? scale : hn::Mul(messages.weight, scale);
    messages.write(hn::IfThenElse(messages.heard, weight, hn::Set(Tag(), -1)), job_.by_link);
  }
  HWY_INLINE void finish(std::size_t) const {}

 private:
  const LinkWeights& job_;
};

template <class Tag, bool...>
class Updating {
 public:
  HWY_INLINE explicit Updating(const LinkUpdate& job) : job_(job), flaw_(hn::Zero(Tag())) {}

  template <Form form>
  HWY_INLINE void take(const Messages<Tag, form>& messages) {
    const auto value = messages.of_links(job_.if_heard);
    messages.write(hn::IfThenElse(messages.heard, value, messages.of_links(job_.otherwise)),
                   job_.by_link);
    const auto is_finite = hn::Le(hn::Abs(value), hn::Set(Tag(), DBL_MAX));
    flaw_ = hn::IfThenElse(hn::AndNot(is_finite, messages.heard), value, flaw_);
  }
  HWY_INLINE void finish(std::size_t i) const { hn::StoreU(flaw_, Tag(), job_.flaws + i); }

 private:
  const LinkUpdate& job_;
  hn::Vec<Tag> flaw_;
};

}  // namespace

void sum_heard(const Wiring& wiring, std::size_t agents, const HeardSum& job) {
  if (job.by_link && job.weighted) return run<Summing, true, true>(wiring, agents, job);
  if (job.by_link) return run<Summing, true, false>(wiring, agents, job);
  if (job.weighted) return run<Summing, false, true>(wiring, agents, job);
  run<Summing, false, false>(wiring, agents, job);
}

void sum_up(const Wiring& wiring, std::size_t agents, const UpSum& job) {
  run<SummingUp>(wiring, agents, job);
}

void find_extreme(const Wiring& wiring, std::size_t agents, const HeardExtreme& job) {
  run<Extreme>(wiring, agents, job);
}

void count_heard(const Wiring& wiring, std::size_t agents, const HeardCount& job) {
  run<Counting>(wiring, agents, job);
}

void keep_speakers(const Wiring& wiring, std::size_t agents, const SpeakersShares& job) {
  run<Silencing>(wiring, agents, job);
}

void weigh_trust(const Wiring& wiring, std::size_t agents, const TrustWeights& job) {
  if (job.rescales) return run<Trusting, true>(wiring, agents, job);
  run<Trusting, false>(wiring, agents, job);
}

void spread_weights(const Wiring& wiring, std::size_t agents, const LinkWeights& job) {
  run<Spreading>(wiring, agents, job);
}

void update_heard(const Wiring& wiring, std::size_t agents, const LinkUpdate& job) {
  run<Updating>(wiring, agents, job);
}

void gather_all(const double* values, std::span<const std::uint32_t> places, double* gathered) {
  constexpr std::size_t lanes = hn::MaxLanes(Wide());
  std::size_t k = 0;
  for (; k + lanes <= places.size(); k += lanes) {
    __builtin_prefetch(places.data() + k + links_ahead);
    hn::StoreU(gather(Wide(), values, places.data() + k), Wide(), gathered + k);
  }
  for (; k < places.size(); ++k) gathered[k] = values[places[k]];
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(sum_heard);
HWY_EXPORT(sum_up);
HWY_EXPORT(find_extreme);
HWY_EXPORT(count_heard);
HWY_EXPORT(keep_speakers);
HWY_EXPORT(weigh_trust);
HWY_EXPORT(spread_weights);
HWY_EXPORT(update_heard);
HWY_EXPORT(gather_all);

}  // namespace

void over_links(const Inbox& inbox, std::size_t agents, const HeardSum& job) {
  HWY_DYNAMIC_DISPATCH(sum_heard)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const UpSum& job) {
  HWY_DYNAMIC_DISPATCH(sum_up)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const HeardExtreme& job) {
  HWY_DYNAMIC_DISPATCH(find_extreme)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const HeardCount& job) {
  HWY_DYNAMIC_DISPATCH(count_heard)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const SpeakersShares& job) {
  HWY_DYNAMIC_DISPATCH(keep_speakers)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const TrustWeights& job) {
  HWY_DYNAMIC_DISPATCH(weigh_trust)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const LinkWeights& job) {
  HWY_DYNAMIC_DISPATCH(spread_weights)(inbox.wiring(), agents, job);
}

void over_links(const Inbox& inbox, std::size_t agents, const LinkUpdate& job) {
  HWY_DYNAMIC_DISPATCH(update_heard)(inbox.wiring(), agents, job);
}

void gather_places(const double* values, std::span<const std::uint32_t> places, double* gathered) {
  HWY_DYNAMIC_DISPATCH(gather_all)(values, places, gathered);
}

}  // namespace credence
#endif
