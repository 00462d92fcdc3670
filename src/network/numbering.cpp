#include "network/numbering.hpp"

#include <algorithm>
#include <bit>
#include <credence/errors.hpp>
#include <limits>

namespace credence {
namespace {

constexpr auto highest_id = std::numeric_limits<std::int64_t>::max();

struct Numbering {
  std::uint64_t agents = 0;
  std::vector<Edge> edges;
  std::vector<std::int64_t> ids;  // of this rank's share of the agents
};

template <class Number>
std::vector<Edge> translate(const std::vector<IdPair>& pairs, Number number) {
  auto edges = big_zeros<Edge>(pairs.size());
  std::ranges::transform(pairs, edges.begin(), [=](const IdPair& pair) {
    return Edge{Agent(number(pair.source)), Agent(number(pair.target))};
  });
  return edges;
}

// Ids that lie close together are bits in a set that fits the cache, and that all ranks share.
Numbering number_dense(const std::vector<IdPair>& pairs, std::int64_t low, std::uint64_t span,
                       const Ranks& ranks) {
  std::vector<std::uint64_t> words(span / 64 + 1);
  for (const IdPair& pair : pairs) {
    for (const std::uint64_t bit : {pair.source - low, pair.target - low}) {
      words[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
  }
  ranks.reduce(Ranks::Op::bit_or, std::span(words));
  std::vector<std::uint64_t> before(words.size() + 1);
  for (std::size_t w = 0; w < words.size(); ++w)
    before[w + 1] = before[w] + std::popcount(words[w]);

  Numbering result{.agents = before.back()};
  const auto count_lower = [&](std::int64_t id) {
    const std::uint64_t bit = id - low;
    return before[bit / 64] + std::popcount(words[bit / 64] & ((std::uint64_t{1} << bit % 64) - 1));
  };
  result.edges = result.agents == span + 1
                     ? translate(pairs, [=](std::int64_t id) { return id - low; })
                     : translate(pairs, count_lower);
  const Interval share = Interval::share(result.agents, ranks);
  reserve_big(result.ids, share.size());
  for (std::size_t w = 0; before[w] < share.last; ++w) {
    if (before[w + 1] <= share.first) continue;
    for (std::uint64_t word = words[w], agent = before[w]; word != 0; word &= word - 1) {
      if (share.contains(agent++))
        result.ids.push_back(low + std::int64_t(64 * w + std::countr_zero(word)));
    }
  }
  return result;
}

// Cuts ascending ids into a range for each rank. All ranks cut at the same ids.
ByRank<std::int64_t> by_range(std::vector<std::int64_t> ids, const Ranks& ranks) {
  constexpr int samples_each = 64;
  std::vector<std::int64_t> samples;
  for (int i = 0; i < samples_each && !ids.empty(); ++i)
    samples.push_back(ids[ids.size() * i / samples_each]);
  samples = ranks.concatenate(samples);
  std::ranges::sort(samples);
  std::vector<std::uint64_t> counts;
  auto start = ids.begin();
  for (int rank = 1; rank < ranks.size(); ++rank) {
    const auto end =
        std::lower_bound(start, ids.end(), samples[samples.size() * rank / ranks.size()]);
    counts.push_back(end - start);
    start = end;
  }
  counts.push_back(ids.end() - start);
  return {std::move(ids), counts};
}

// Each rank numbers a range of the ids, and tells those who asked.
std::vector<Agent> ask_numbers(std::vector<std::int64_t> ascending, const Ranks& ranks,
                               Numbering& result) {
  const auto asked = ranks.exchange(by_range(std::move(ascending), ranks));
  ByRank<std::int64_t> own{asked.values, std::vector<std::uint64_t>(ranks.size())};
  if (ranks.size() > 1) std::ranges::stable_sort(own.values);
  own.values.erase(std::unique(own.values.begin(), own.values.end()), own.values.end());
  const std::uint64_t first = ranks.sum_below(own.values.size());
  result.agents = ranks.sum(own.values.size());
  for (std::size_t i = 0; i < own.values.size(); ++i) {
    ++own.counts[Interval::owner(first + i, result.agents, ranks.size())];
  }
  result.ids = ranks.exchange(own).values;
  ByRank<Agent> answers{{}, asked.counts};
  for (const std::int64_t id : asked.values) {
    answers.values.push_back(first +
                             (std::ranges::lower_bound(own.values, id) - own.values.begin()));
  }
  return ranks.exchange(answers).values;
}

Numbering number_sparse(std::vector<IdPair>& pairs, const Ranks& ranks) {
  PairIndexer<std::int64_t> indexer;
  std::vector<IdPair> indexed;
  reserve_big(indexed, pairs.size());
  for (const IdPair& pair : pairs) indexer.add(pair.source, pair.target, indexed);
  pairs = std::vector<IdPair>();
  std::vector<Agent> numbers;
  Numbering result;
  const auto answers = ask_numbers(order_integers(indexer.flush(indexed), numbers), ranks, result);
  for (Agent& number : numbers) number = answers[number];
  result.edges = translate(indexed, [&](std::int64_t seen) { return numbers[seen]; });
  return result;
}

// Each rank answers for the ids from its first up to the next rank's, so that between them they
// notice every name that is nobody's.
Names share_of_names(std::vector<std::int64_t> ids, Interval share, const Ranks& ranks) {
  const auto firsts = ranks.all_gather(ids.empty() ? highest_id : ids.front());
  const std::int64_t low =
      share.first == 0 && !ids.empty() ? -highest_id - 1 : firsts[ranks.rank()];
  const std::int64_t high = std::accumulate(firsts.begin() + ranks.rank() + 1, firsts.end(),
                                            highest_id, std::ranges::min);
  Names names(std::move(ids), share.first);
  names.is_elsewhere = [low, high](std::string_view name) {
    const auto id = integer_name(name);
    return id && (*id < low || *id >= high);
  };
  return names;
}

}  // namespace

void number_agents(std::vector<IdPair> pairs, const InputFile& file, Listing& listing) {
  const Ranks& ranks = listing.readers;
  std::int64_t low = highest_id;
  std::int64_t high = -highest_id - 1;
  for (const IdPair& pair : pairs) {
    low = std::min(low, std::min(pair.source, pair.target));
    high = std::max(high, std::max(pair.source, pair.target));
  }
  low = ranks.reduce(Ranks::Op::min, low);
  high = ranks.reduce(Ranks::Op::max, high);
  if (low > high) return;
  // The set of bits must be small beside one rank's edges.
  const std::uint64_t span = std::uint64_t(high) - std::uint64_t(low);
  const bool dense = span / 32 < ranks.sum(pairs.size()) / ranks.size();
  Numbering result = dense ? number_dense(pairs, low, span, ranks) : number_sparse(pairs, ranks);
  if (result.agents > most_agents) throw InputError(file.name() + " has over 2,000,000,000 agents");
  listing.agents = result.agents;
  listing.edges = std::move(result.edges);
  listing.names =
      share_of_names(std::move(result.ids), Interval::share(result.agents, ranks), ranks);
}

}  // namespace credence
