// The generator, and the continuous distributions.
#include <credence/math.hpp>
#include <credence/random.hpp>

#include "random/long_stream.hpp"

namespace credence {
namespace {

using Words = std::array<std::uint32_t, 4>;

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
Words philox(std::array<std::uint32_t, 2> key, Words words) {
  for (int round = 0; round < 10; ++round) {
    const auto first = words[0] * std::uint64_t{0xD2511F53};
    const auto second = words[2] * std::uint64_t{0xCD9E8D57};
    words = {std::uint32_t(second >> 32) ^ words[1] ^ key[0], std::uint32_t(second),
             std::uint32_t(first >> 32) ^ words[3] ^ key[1], std::uint32_t(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return words;
}

}  // namespace

RandomKey::RandomKey(std::uint64_t seed, Purpose purpose, std::uint32_t index)
    : RandomKey(seed, purpose, "", index) {}

RandomKey::RandomKey(std::uint64_t seed, Purpose purpose, std::string_view name,
                     std::uint32_t index)
    : words{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)} {
  Words block = philox(words, {static_cast<std::uint32_t>(purpose), index, 0, 0});
  for (const unsigned char letter : name) {
    block[0] ^= letter;
    block = philox(words, block);
  }
  words = {block[0], block[1]};
}

void Stream::refill() {
  const Words words = philox(key_.words, counter_);
  block_ = {std::uint64_t{words[1]} << 32 | words[0], std::uint64_t{words[3]} << 32 | words[2]};
  ++counter_[3];
  used_ = 0;
}

std::uint64_t Stream::below(std::uint64_t count) { return uniform_below(count, *this); }

double Stream::exponential() { return -math::log_of_normal(uniform()); }

// Marsaglia's polar method.
double Stream::normal() {
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double square = x * x + y * y;
    if (square < 1) return x * std::sqrt(-2 * math::log_of_normal(square) / square);
  }
}

// Marsaglia and Tsang (2000).
double Stream::gamma(double shape) {
  if (shape < 1) return math::exp(math::max(log_gamma_draw(shape), -700));
  const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
  while (true) {
    const double x = normal(), step = c * x;
    if (step <= -1) continue;
    const double excess = step * (3 + step * (3 + step));  // (1 + step)^3 - 1
    const double u = uniform();
    if (u < 1 - 0.0331 * (x * x) * (x * x) ||
        math::log(u) < x * x / 2 + d * (3 * math::log1p(step) - excess)) {
      return d * (1 + step) * (1 + step) * (1 + step);
    }
  }
}

// In logarithms, since a draw with a shape of 1e-5 is usually far below the smallest double.
double Stream::log_gamma_draw(double shape) {
  if (shape >= 1) return math::log(gamma(shape));
  const double boosted = math::log(gamma(shape + 1));
  return boosted - exponential() / shape;
}

double Stream::beta(double a, double b) {
  const bool small = a < 1 || b < 1;
  const double x = small ? log_gamma_draw(a) : gamma(a);
  const double y = small ? log_gamma_draw(b) : gamma(b);
  return math::clamp(small ? 1 / (1 + math::exp(y - x)) : x / (x + y), 0x1p-1000, 1 - 0x1p-53);
}

}  // namespace credence
