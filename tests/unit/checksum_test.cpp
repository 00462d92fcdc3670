#include "store/checksum.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace credence {
namespace {

std::vector<double> counting(const h5::Box& box) {
  std::vector<double> values(h5::volume(box));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST(Checksum, ThePiecesOfABoxAddUpToTheWhole) {
  std::mt19937 draw(1);
  for (int trial = 0; trial < 200; ++trial) {
    h5::Box box(1 + draw() % 4);
    for (Interval& block : box) {
      block.first = draw() % 5;
      block.last = block.first + 1 + draw() % 6;
    }
    const std::vector<double> values = counting(box);
    const std::uint64_t most = 1 + draw() % 30;
    std::uint64_t sum = 0, done = 0;
    for (const h5::Box& piece : h5::pieces_of(box, most)) {
      ASSERT_LE(h5::volume(piece), most);
      sum += checksum("a", piece, std::span(values).subspan(done, h5::volume(piece)));
      done += h5::volume(piece);
    }
    EXPECT_EQ(done, values.size());
    EXPECT_EQ(sum, checksum<double>("a", box, values));
  }
}

TEST(Checksum, NoticesAnyTwoValuesSwappedAndAnotherDataset) {
  const h5::Box box{{0, 4}, {0, 4}, {0, 4}};
  std::vector<double> values = counting(box);
  const std::uint64_t whole = checksum<double>("a", box, values);
  EXPECT_NE(checksum<double>("b", box, values), whole);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      std::swap(values[i], values[j]);
      EXPECT_NE(checksum<double>("a", box, values), whole);
      std::swap(values[i], values[j]);
    }
  }
}

}  // namespace
}  // namespace credence
