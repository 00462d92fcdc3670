// The shuffle draws every network with the given degrees equally often.
#include "network/shuffle.hpp"

#include <map>

#include "network_file.hpp"

namespace credence::file_tests {
namespace {

TEST(Shuffle, IsUniformOnTinyNetworks) {
  struct Tiny {
    const char* edges;
    bool directed;
    std::size_t networks;  // with its degrees
  };
  for (const auto& [edges, directed, networks] : {
           Tiny{"1 2\n2 3\n3 1\n1 4\n2 4\n3 4\n", true, 2},  // no swap turns this triangle
           {"1 2\n2 3\n3 4\n4 1\n", true, 9},                // the derangements of four
           {"1 2\n3 4\n", false, 3},
           {"1 2\n2 3\n3 4\n4 5\n", false, 7},  // six paths, and a triangle beside an edge
       }) {
    const NetworkFile file = read("a", edges, {.directed = directed});
    constexpr std::uint32_t draws = 4000;
    std::map<std::string, double> counts;
    for (std::uint32_t draw = 0; draw < draws; ++draw)
      ++counts[show({shuffled(file.network, {{1, Purpose::shuffle}, draw, 0}), file.names})];
    EXPECT_EQ(counts.size(), networks) << edges;
    const double share = 1.0 / networks;
    for (const auto& [network, count] : counts)
      EXPECT_NEAR(count / draws, share, 3.5 * std::sqrt(share * (1 - share) / draws)) << network;
  }
}

}  // namespace
}  // namespace credence::file_tests
