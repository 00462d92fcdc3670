// The elementary functions, the vector generator and the count tables, against slower answers.
#include <gtest/gtest.h>

#include <cmath>
#include <credence/math.hpp>
#include <credence/random.hpp>
#include <numeric>

#include "random/blocks.hpp"
#include "random/count_tables.hpp"
#include "random/long_stream.hpp"

namespace credence {
namespace {

Stream test_stream() { return {{1, Purpose::extension}, 0, 0}; }

// The largest relative error at many points, in units of 2^-52.
template <class Point>
double worst_error(double (*ours)(double), long double (*libm)(long double), Point point) {
  Stream stream = test_stream();
  long double worst = 0;
  for (int i = 0; i < 200'000; ++i) {
    const double x = point(2 * stream.uniform() - 1);
    const long double error = std::abs(ours(x) / libm(x) - 1);
    if (std::isnan(error)) return infinity;
    worst = std::max(worst, error);
  }
  return double(worst * 0x1p52);
}

TEST(Math, ExpAgreesWithLibm) {
  EXPECT_LT(worst_error(math::exp, expl, [](double u) { return 706 * u; }), 3);
  EXPECT_LT(worst_error(math::exp, expl, [](double u) { return u * u * u; }), 3);
}

TEST(Math, LogAgreesWithLibm) {
  EXPECT_LT(worst_error(math::log, logl, [](double u) { return std::exp(725 * u - 17); }), 3);
  EXPECT_LT(worst_error(math::log, logl, [](double u) { return 1 + u / 2; }), 3);
  EXPECT_LT(worst_error(math::log, logl, [](double u) { return 1 + u * 1e-7; }), 3);
}

TEST(Math, Log1pAgreesWithLibm) {
  EXPECT_LT(worst_error(math::log1p, log1pl, [](double u) { return u; }), 3);
  EXPECT_LT(worst_error(math::log1p, log1pl, [](double u) { return std::exp(100 * u); }), 3);
  EXPECT_LT(worst_error(math::log1p, log1pl, [](double u) { return u * 1e-16; }), 3);
}

TEST(Math, IsExactAtTheEnds) {
  EXPECT_EQ(math::exp(0), 1);
  EXPECT_EQ(math::exp(-infinity), 0);
  EXPECT_EQ(math::exp(710), infinity);
  EXPECT_EQ(math::log(1), 0);
  EXPECT_EQ(math::log(0), -infinity);
  EXPECT_EQ(math::log(infinity), infinity);
  EXPECT_EQ(math::log1p(-1), -infinity);
  EXPECT_EQ(math::log_add(-infinity, -infinity), -infinity);
  EXPECT_EQ(math::log_add(-infinity, 3), 3);
  EXPECT_DOUBLE_EQ(math::log_add(1000, 1000), 1000 + std::log(2));
}

// The known answer that Philox4x32-10's authors give for a key and a counter of zeros.
TEST(Stream, IsPhilox) {
  RandomKey key(0, Purpose::observation);
  key.words = {0, 0};
  Stream stream(key, 0, 0);
  EXPECT_EQ(stream.bits(), 0xE169C58D'6627E8D5);
  EXPECT_EQ(stream.bits(), 0x9B00DBD8'BC57AC4C);
}

TEST(RandomBlocks, AreThoseOfStream) {
  constexpr std::size_t count = 264;
  Stream stream = test_stream();
  std::array<std::uint32_t, count> replicates{}, agents{}, a{}, b{}, c{}, d{};
  for (std::uint32_t& replicate : replicates) replicate = stream.bits();
  for (std::uint32_t& agent : agents) agent = stream.bits();
  for (const std::uint32_t step : {0U, 1U, 12345U, UINT32_MAX}) {
    const RandomKey key(stream.bits(), Purpose::observation);
    random_blocks(key, replicates.data(), agents.data(), step, count,
                  {a.data(), b.data(), c.data(), d.data()});
    for (std::size_t i = 0; i < count; ++i) {
      Stream own(key, replicates[i], agents[i], step);
      ASSERT_EQ(std::uint64_t{b[i]} << 32 | a[i], own.bits());
      ASSERT_EQ(std::uint64_t{d[i]} << 32 | c[i], own.bits());
      ASSERT_EQ(uniform_of(a[i], b[i]), Stream(key, replicates[i], agents[i], step).uniform());
    }
  }
}

TEST(RandomBits, AreThoseOfStreamAtAnyBlock) {
  const RandomKey key(5, Purpose::network);
  std::array<std::uint64_t, 208> along{}, first{}, second{};
  Stream stream(key, 7, 9, 2);
  LongStream same(key, 7, 9, 2);
  for (std::uint64_t& bits : along) ASSERT_EQ(bits = same.bits(), stream.bits());

  std::array<std::uint32_t, 8> replicates{}, agents{};
  replicates.fill(7);
  agents.fill(9);
  random_bits({key, replicates.data(), agents.data(), 2, 8}, 3, first.data(), second.data());
  EXPECT_EQ(first[5], along[6]);
  EXPECT_EQ(second[5], along[7]);
}

// Whatever a look-up settles must be the draw for every value of the other 48 bits.
void expect_look_up_to_invert(CountTables& tables, const CountLaw& law, int shift, bool by_cell) {
  constexpr std::uint32_t count = 65'536;
  const std::uint32_t table = tables.table(law);
  std::vector<std::uint32_t> words(count), unsettled(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    words[i] = i << shift | (i * 40'503 % count) << (16 - shift);
  }
  std::vector<double> draws(count);
  const std::vector<double> same(count, table);
  const auto look_up = [&](auto which) {
    return tables.look_up({words.data(), shift, count}, which, draws.data(), unsettled.data());
  };
  unsettled.resize(by_cell ? look_up(same.data()) : look_up(table));
  if (law.size * law.chance < 1e4) {
    EXPECT_LT(unsettled.size(), count / 4);
  }
  for (std::uint64_t i = 0; i < count; ++i) {
    if (std::ranges::binary_search(unsettled, i)) {
      const std::optional<double> settled = tables.settle(table, i);
      if (!settled) continue;
      draws[i] = *settled;
    }
    ASSERT_EQ(draws[i], tables.invert(table, i << 48)) << law.size << " at " << i;
    ASSERT_EQ(draws[i], tables.invert(table, ((i + 1) << 48) - 1)) << law.size << " at " << i;
  }
}

TEST(CountTables, LookUpAgreesWithInversionForAllLeadingBits) {
  const std::vector<CountLaw> laws{
      {false, 0, 0.5},    {false, 1, 0.5},      {false, 10, 0},    {false, 10, 1},
      {false, 10, 0.55},  {false, 1000, 0.501}, {false, 1e6, 0.9}, {false, 1e9, 0.5},
      {false, 1e9, 1e-9}, {false, 1e9, 1},      {true, 1, 0},      {true, 2.5, 3},
      {true, 1, 1e5},     {false, 13, 0.5},     {false, 15, 0.5},  {false, 1900, 0.5}};
  for (const CountLaw& law : laws) {
    CountTables alone(1, std::sqrt(law.variance()));
    expect_look_up_to_invert(alone, law, 0, false);
    expect_look_up_to_invert(alone, law, 16, true);
    CountTables among_many(1000, std::sqrt(law.variance()));
    among_many.table({false, 3, 0.5});
    expect_look_up_to_invert(among_many, law, 0, true);
  }
}

TEST(CountTables, LookUpInEitherAgreesWithInversion) {
  constexpr std::uint32_t count = 4096 + 40;  // which ends in parts of vectors
  Stream stream = test_stream();
  for (const double flips : {1, 10, 30, 1000, 50'000}) {
    CountTables tables(2, std::sqrt(flips / 4));
    const std::array laws{tables.table({false, flips, 0.5}), tables.table({false, flips, 0.9})};
    std::vector<std::uint32_t> words(count), unsettled(count);
    std::vector<double> leads(count), first(count), second(count);
    for (std::uint32_t& word : words) word = stream.bits();
    for (double& lead : leads) lead = stream.uniform() - 0.5;
    const Either either{laws, leads.data(), 1e6, {first.data(), second.data()}};
    unsettled.resize(tables.look_up({words.data(), 16, count}, either, unsettled.data()));
    EXPECT_LT(unsettled.size(), count / 10);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (std::ranges::binary_search(unsettled, i)) continue;
      const std::size_t taken = leads[i] > 0 ? 1 : 0;
      ASSERT_EQ(either.draws[taken][i] - 1e6, tables.settle(laws[taken], words[i] >> 16));
      ASSERT_EQ(either.draws[1 - taken][i], 0);
    }
  }
}

}  // namespace
}  // namespace credence
