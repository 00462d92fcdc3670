#include "parallel/halo.hpp"

#include <gtest/gtest.h>

#include <random>

namespace credence {
namespace {

// Each rank holds its items in reverse order, and wants a random third of the others'.
TEST(DistributedHalo, BringsEachRankTheValuesThatItWants) {
  const Ranks ranks = Ranks::world();
  constexpr std::size_t each = 50, channels = 2, stride = 1000;
  const auto value_of = [](std::size_t item, std::size_t channel) { return item + 0.5 * channel; };
  std::vector<std::uint64_t> cuts;
  for (int rank = 0; rank <= ranks.size(); ++rank) cuts.push_back(rank * each);
  const Interval own{cuts[ranks.rank()], cuts[ranks.rank() + 1]};

  std::vector<std::uint32_t> rows, wanted;
  std::vector<double> sent(channels * stride), received(channels * stride);
  for (std::size_t i = 0; i < each; ++i) {
    rows.push_back(each - 1 - i);
    for (std::size_t c = 0; c < channels; ++c)
      sent[c * stride + rows[i]] = value_of(own.first + i, c);
  }
  std::mt19937 random(ranks.rank());
  for (std::uint32_t item = 0; item < cuts.back(); ++item) {
    if (!own.contains(item) && random() % 3 == 0) wanted.push_back(item);
  }

  const Halo halo(ranks, wanted, cuts, rows);
  halo.fetch(sent.data(), received.data(), channels, stride);
  ASSERT_EQ(halo.size(), wanted.size());
  for (std::size_t c = 0; c < channels; ++c) {
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      EXPECT_EQ(received[c * stride + k], value_of(wanted[k], c));
    }
  }
}

}  // namespace
}  // namespace credence
