#include "random/blocks.hpp"

#include <credence/math.hpp>
#include <credence/vectorize.hpp>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/blocks.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace credence::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each word sits in the low half of a 64-bit lane, whose high half the multiplication ignores.
using Wide = hn::CappedTag<std::uint64_t, 4>;
using Narrow = hn::Rebind<std::uint32_t, Wide>;
using Word = hn::Vec<Wide>;

HWY_INLINE Word widen(const std::uint32_t* words) {
  return hn::PromoteTo(Wide(), hn::LoadU(Narrow(), words));
}

HWY_INLINE Word product(Word word, std::uint32_t factor) {
  const hn::CappedTag<std::uint32_t, 2 * hn::MaxLanes(Wide())> halves;
  return hn::MulEven(hn::BitCast(halves, word), hn::Set(halves, factor));
}

struct Block {
  Word a, b, c, d;
};

using RoundKey = std::uint64_t[2][4];  // each word in every lane

HWY_INLINE void round(Block& block, const RoundKey& key) {
  const Word first = product(block.a, 0xD2511F53), second = product(block.c, 0xCD9E8D57);
  block = {hn::Xor(hn::ShiftRight<32>(second), hn::Xor(block.b, hn::Load(Wide(), key[0]))), second,
           hn::Xor(hn::ShiftRight<32>(first), hn::Xor(block.d, hn::Load(Wide(), key[1]))), first};
}

HWY_INLINE void store(const Block& block, const RandomWords& words, std::size_t i) {
  hn::StoreU(hn::TruncateTo(Narrow(), block.a), Narrow(), words[0] + i);
  hn::StoreU(hn::TruncateTo(Narrow(), block.b), Narrow(), words[1] + i);
  hn::StoreU(hn::TruncateTo(Narrow(), block.c), Narrow(), words[2] + i);
  hn::StoreU(hn::TruncateTo(Narrow(), block.d), Narrow(), words[3] + i);
}

void philox(const RandomKey& key, const std::uint32_t* replicates, const std::uint32_t* agents,
            std::uint32_t step, std::size_t count, RandomWords words) {
  constexpr std::uint32_t rounds = 10;
  const Wide wide;
  const std::size_t lanes = hn::Lanes(wide);
  alignas(64) RoundKey keys[rounds];
  for (std::uint32_t r = 0; r < rounds; ++r) {
    hn::Store(hn::Set(wide, key.words[0] + r * 0x9E3779B9), wide, keys[r][0]);
    hn::Store(hn::Set(wide, key.words[1] + r * 0xBB67AE85), wide, keys[r][1]);
  }
  // Three vectors at once, since each round waits for the one before. The last may come twice.
  for (std::size_t i = 0; i < count; i += 3 * lanes) {
    const std::size_t j = std::min(i + lanes, count - lanes),
                      k = std::min(j + lanes, count - lanes);
    const auto counter = [&](std::size_t at) HWY_ATTR {
      return Block{widen(agents + at), widen(replicates + at), hn::Set(wide, step), hn::Zero(wide)};
    };
    Block one = counter(i), two = counter(j), three = counter(k);
#pragma GCC unroll 1  // or the compiler takes the vectors one after another
    for (const auto& pair : keys) {
      round(one, pair);
      round(two, pair);
      round(three, pair);
    }
    store(one, words, i);
    store(two, words, j);
    store(three, words, k);
  }
}

}  // namespace credence::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace credence {
namespace {

HWY_EXPORT(philox);

// sin(2πt) for |t| <= 1/4, by its series.
double sine_of_turns(double t) {
  const double x = 2 * std::numbers::pi * t, z = x * x, z2 = z * z, z4 = z2 * z2;
  const double head = (-1.0 / 6 + z * (1.0 / 120)) + z2 * (-1.0 / 5040 + z * (1.0 / 362880));
  const double tail = (-1.0 / 39916800 + z * (1.0 / 6227020800)) +
                      z2 * (-1.0 / 1307674368000 + z * (1.0 / 355687428096000));
  return x + x * z * (head + z4 * (tail + z4 * (-1.0 / 121645100408832000.0)));
}

}  // namespace

void random_blocks(const RandomKey& key, const std::uint32_t* replicates,
                   const std::uint32_t* agents, std::uint32_t step, std::size_t count,
                   const RandomWords& words) {
  HWY_DYNAMIC_DISPATCH(philox)(key, replicates, agents, step, count, words);
}

// Box and Muller's pair. The second is the first, a quarter of a turn on.
void normal_draws(const RandomWords& words, std::uint32_t which, std::size_t count, double* draws) {
  vectorize(count, [words, draws, quarter = which << 30](std::size_t i) {
    const double radius = std::sqrt(-2 * math::log_of_normal(uniform_of(words[0][i], words[1][i])));
    const double turns = uniform_of(words[2][i], words[3][i] + quarter);
    draws[i] = radius * sine_of_turns(std::abs(turns - 0.5) - 0.25);
  });
}

}  // namespace credence
#endif
