#include "random/blocks.hpp"

#include <credence/vectorize.hpp>

#include "random/box_muller.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/blocks.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each word sits in the low half of a 64-bit lane, whose high half the multiplication ignores.
using Wide = hn::CappedTag<std::uint64_t, 8>;
using Narrow = hn::Rebind<std::uint32_t, Wide>;
using Word = hn::Vec<Wide>;

struct Block {
  Word a, b, c, d;
};

HWY_INLINE Word widen(const std::uint32_t* words) {
  return hn::PromoteTo(Wide(), hn::LoadU(Narrow(), words));
}

HWY_INLINE Word product(Word word, std::uint32_t factor) {
  const hn::CappedTag<std::uint32_t, 2 * hn::MaxLanes(Wide())> halves;
  return hn::MulEven(hn::BitCast(halves, word), hn::Set(halves, factor));
}

HWY_INLINE Word joined(Word low, Word high) {
  return hn::OrAnd(hn::ShiftLeft<32>(high), low, hn::Set(Wide(), UINT32_MAX));
}

using RoundKey = std::uint64_t[2][hn::MaxLanes(Wide())];  // each word in every lane

// The exclusive or of a word, a key and the high half of a product, which is the last to be ready.
HWY_INLINE Word mixed(Word word, const std::uint64_t* key, Word product) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  Word early = hn::Xor(word, hn::Load(Wide(), key));
  asm("" : "+x"(early.raw));  // or the compiler puts the product first
  return hn::Xor(early, hn::ShiftRight<32>(product));
#else
  return hn::Xor3(word, hn::Load(Wide(), key), hn::ShiftRight<32>(product));
#endif
}

HWY_INLINE void round(Block& block, const RoundKey& key) {
  const Word first = product(block.a, 0xD2511F53), second = product(block.c, 0xCD9E8D57);
  block = {mixed(block.b, key[0], second), second, mixed(block.d, key[1], first), first};
}

// Calls `store(block, i)` with the blocks of `counter(i)`, a vector of cells at a time.
template <class Counter, class Store>
HWY_INLINE void philox(const RandomKey& key, std::size_t count, Counter counter, Store store) {
  constexpr std::uint32_t rounds = 10;
  // Each round waits for the one before, so as many vectors go together as the registers hold.
  constexpr std::size_t together = hn::MaxLanes(Wide()) == 8 ? 6 : 3;
  const std::size_t lanes = hn::Lanes(Wide());
  alignas(64) RoundKey keys[rounds];
  for (std::uint32_t r = 0; r < rounds; ++r) {
    hn::Store(hn::Set(Wide(), key.words[0] + r * 0x9E3779B9), Wide(), keys[r][0]);
    hn::Store(hn::Set(Wide(), key.words[1] + r * 0xBB67AE85), Wide(), keys[r][1]);
  }
  for (std::size_t i = 0; i < count; i += together * lanes) {
    const auto at = [&](std::size_t v) { return std::min(i + v * lanes, count - lanes); };
    Block blocks[together]{};  // the last of all may come several times
#pragma GCC unroll 8
    for (std::size_t v = 0; v < together; ++v) blocks[v] = counter(at(v));
#pragma GCC unroll 1  // or the compiler takes the vectors one after another
    for (const RoundKey& pair : keys) {
#pragma GCC unroll 8
      for (Block& block : blocks) round(block, pair);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < together; ++v) store(blocks[v], at(v));
  }
}

HWY_INLINE auto counters_of(const DrawSites& sites, std::uint32_t block) {
  return [sites, block](std::size_t i) HWY_ATTR {
    return Block{widen(sites.agents + i), widen(sites.replicates + i), hn::Set(Wide(), sites.step),
                 hn::Set(Wide(), block)};
  };
}

void words_of_sites(const DrawSites& sites, RandomWords words) {
  const auto store = [words](const Block& block, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::TruncateTo(Narrow(), block.a), Narrow(), words[0] + i);
    hn::StoreU(hn::TruncateTo(Narrow(), block.b), Narrow(), words[1] + i);
    hn::StoreU(hn::TruncateTo(Narrow(), block.c), Narrow(), words[2] + i);
    hn::StoreU(hn::TruncateTo(Narrow(), block.d), Narrow(), words[3] + i);
  };
  philox(sites.key, sites.count, counters_of(sites, 0), store);
}

HWY_INLINE auto storing_bits(std::uint64_t* first, std::uint64_t* second) {
  return [=](const Block& block, std::size_t i) HWY_ATTR {
    hn::StoreU(joined(block.a, block.b), Wide(), first + i);
    hn::StoreU(joined(block.c, block.d), Wide(), second + i);
  };
}

void bits_of_sites(const DrawSites& sites, std::uint32_t number, std::uint64_t* first,
                   std::uint64_t* second) {
  philox(sites.key, sites.count, counters_of(sites, number), storing_bits(first, second));
}

void bits_of_pairs(const DrawSites& sites, const std::uint32_t* others, std::uint32_t number,
                   std::uint64_t* first, std::uint64_t* second) {
  const auto counter = [others, of_agents = counters_of(sites, number)](std::size_t i) HWY_ATTR {
    Block block = of_agents(i);
    block.c = widen(others + i);
    return block;
  };
  philox(sites.key, sites.count, counter, storing_bits(first, second));
}

void bits_of_stream(const RandomKey& key, std::array<std::uint32_t, 4> first, std::size_t blocks,
                    std::uint64_t* bits) {
  const Word numbers = hn::Iota(Wide(), first[3]);
  const auto counter = [=](std::size_t i) HWY_ATTR {
    return Block{hn::Set(Wide(), first[0]), hn::Set(Wide(), first[1]), hn::Set(Wide(), first[2]),
                 hn::Add(numbers, hn::Set(Wide(), i))};
  };
  const auto store = [=](const Block& block, std::size_t i) HWY_ATTR {
    hn::StoreInterleaved2(joined(block.a, block.b), joined(block.c, block.d), Wide(), bits + 2 * i);
  };
  philox(key, blocks, counter, store);
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(words_of_sites);
HWY_EXPORT(bits_of_sites);
HWY_EXPORT(bits_of_pairs);
HWY_EXPORT(bits_of_stream);

}  // namespace

void random_blocks(const RandomKey& key, const std::uint32_t* replicates,
                   const std::uint32_t* agents, std::uint32_t step, std::size_t count,
                   const RandomWords& words) {
  HWY_DYNAMIC_DISPATCH(words_of_sites)({key, replicates, agents, step, count}, words);
}

void random_bits(const DrawSites& sites, std::uint32_t block, std::uint64_t* first,
                 std::uint64_t* second) {
  HWY_DYNAMIC_DISPATCH(bits_of_sites)(sites, block, first, second);
}

void random_bits_of_pairs(const DrawSites& sites, const std::uint32_t* others, std::uint32_t block,
                          std::uint64_t* first, std::uint64_t* second) {
  HWY_DYNAMIC_DISPATCH(bits_of_pairs)(sites, others, block, first, second);
}

void consecutive_blocks(const RandomKey& key, const std::array<std::uint32_t, 4>& counter,
                        std::size_t blocks, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(bits_of_stream)(key, counter, blocks, bits);
}

// Box and Muller's pair. The second is the first, a quarter of a turn on.
void normal_draws(const RandomWords& words, std::uint32_t which, std::size_t count, double* draws) {
  vectorize(count, [words, draws, quarter = which << 30](std::size_t i) {
    draws[i] = normal_of(uniform_of(words[0][i], words[1][i]),
                         uniform_of(words[2][i], words[3][i] + quarter));
  });
}

}  // namespace credence
#endif
