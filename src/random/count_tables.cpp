#include "random/count_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace credence {
namespace {

constexpr std::int32_t crowded = INT32_MIN;
constexpr std::size_t most_trees = 64;

// The masses on either side of the mode, relative to its own, down to where 64 bits cannot see
// them.
std::vector<double> masses_around_mode(const CountLaw& law, std::int64_t& first) {
  const double mode = law.mode();
  std::vector<double> masses{1};
  for (double k = mode - 1; k >= 0 && masses.back() > 0x1p-66; --k) {
    masses.push_back(masses.back() * law.down(k) / law.up(k));
  }
  first = static_cast<std::int64_t>(mode) + 1 - std::ssize(masses);
  std::ranges::reverse(masses);
  for (double k = mode; law.up(k) > 0 && masses.back() > 0x1p-66; ++k) {
    masses.push_back(masses.back() * law.up(k) / law.down(k));
  }
  return masses;
}

// Each half is summed from its own tail, which keeps small probabilities exact.
std::vector<std::uint64_t> thresholds_of(const std::vector<double>& masses) {
  const double scale = 0x1p64 / std::accumulate(masses.begin(), masses.end(), 0.0);
  const std::size_t mode = std::ranges::max_element(masses) - masses.begin();
  std::vector<std::uint64_t> thresholds(masses.size() - 1);
  std::uint64_t below = 0, above = 0;
  for (std::size_t k = 0; k < mode; ++k) {
    thresholds[k] = below += static_cast<std::uint64_t>(masses[k] * scale);
  }
  for (std::size_t k = thresholds.size(); k > mode; --k) {
    thresholds[k - 1] = above -= static_cast<std::uint64_t>(masses[k] * scale);
    if (above == 0) thresholds.pop_back();
  }
  return thresholds;
}

// A bisection without branches, which random bits would make unpredictable.
std::size_t count_passed(const std::vector<std::uint64_t>& thresholds, std::uint64_t bits) {
  std::size_t passed = 0, left = thresholds.size();
  for (; left > 1; left -= left / 2)
    passed += thresholds[passed + left / 2 - 1] <= bits ? left / 2 : 0;
  return passed + (left == 1 && thresholds[passed] <= bits ? 1 : 0);
}

}  // namespace

ShortTable::ShortTable(std::int64_t smallest, const std::vector<std::uint64_t>& thresholds)
    : first(std::int32_t(smallest)), size(thresholds.size()) {
  for (std::size_t t = 0; t < capacity; ++t) {
    const std::int16_t lead = t < size ? flipped(thresholds[t] >> 48) : std::int16_t{INT16_MAX};
    leads[t].fill(lead);
    low_bytes[t] = lead & 0xFF;
    high_bytes[t] = lead >> 8;
  }
}

// A finer guide settles more draws, but all guides together should stay in cache.
CountTables::CountTables(double laws, double sd) {
  const auto bits = [](double x) { return int(std::bit_width(std::uint64_t(std::min(x, 1e9)))); };
  const int wanted = sd < 128 ? std::min(bits(sd * 256), 12) : bits(sd * 32);
  guide_bits_ = std::clamp(std::min(wanted, 20 - bits(laws)), 8, 16);
}

std::uint32_t CountTables::table(const CountLaw& law) {
  const auto [known, is_new] = known_.try_emplace(law, guides_.size());
  if (is_new) {
    Table& table = tables_.emplace_back();
    table.thresholds = thresholds_of(masses_around_mode(law, table.first));
    add_guide(table);
    if (table.thresholds.size() < ShortTable::capacity)
      table.short_form = std::make_unique<ShortTable>(table.first, table.thresholds);
    // A look-up chooses between two trees at most, but they may be any two of a bandit's few.
    if (tables_.size() <= most_trees) table.tree = SearchTree::of(table.first, table.thresholds);
  }
  return known->second;
}

// An entry holds the outcome at the start of its bucket, above a fraction. Adding the bits that lie
// within the bucket carries into the outcome exactly if they pass the bucket's threshold, and makes
// the fraction all ones if they tie with it. A bucket with several thresholds is `crowded`, plus
// the number of thresholds before it.
void CountTables::add_guide(const Table& table) {
  const int fine_bits = 16 - guide_bits_;
  const std::vector<std::uint64_t>& thresholds = table.thresholds;
  const auto bucket_of = [&](std::size_t t) { return thresholds[t] >> (64 - guide_bits_); };
  const auto crowded_after = [](std::size_t passed) { return crowded + std::int32_t(passed); };
  const auto entry = [&](std::size_t passed, std::int64_t fraction) {
    const std::int64_t value = ((table.first + std::int64_t(passed)) << (fine_bits + 1)) + fraction;
    return value < INT32_MAX - 0x10000 ? std::int32_t(value) : crowded_after(passed);
  };
  const std::size_t origin = guides_.size();
  for (std::size_t next = 0; next < thresholds.size();) {
    const std::size_t start = next, bucket = bucket_of(start);
    while (next < thresholds.size() && bucket_of(next) == bucket) ++next;
    const auto within = std::int64_t(thresholds[start] >> 48) % (1 << fine_bits);
    guides_.resize(origin + bucket, entry(start, 0));
    guides_.push_back(next == start + 1 ? entry(start, (2 << fine_bits) - 1 - within)
                                        : crowded_after(start));
  }
  guides_.resize(origin + (std::size_t{1} << guide_bits_), entry(thresholds.size(), 0));
}

std::optional<double> CountTables::settle(std::uint32_t table, std::uint16_t leading_bits) const {
  const auto& [first, thresholds, short_form, tree] = tables_[table >> guide_bits_];
  // From the start of the bucket, since among thousands of tables a bisection misses the cache.
  const int fine_bits = 16 - guide_bits_;
  const std::int32_t entry = guides_[table + (leading_bits >> fine_bits)];
  std::size_t passed = entry < 0 ? entry - crowded : (entry >> (fine_bits + 1)) - first;
  while (passed < thresholds.size() && thresholds[passed] >> 48 < leading_bits) ++passed;
  if (passed < thresholds.size() && thresholds[passed] >> 48 == leading_bits) return std::nullopt;
  return double(first + std::int64_t(passed));
}

double CountTables::invert(std::uint32_t table, std::uint64_t bits) const {
  const auto& [first, thresholds, short_form, tree] = tables_[table >> guide_bits_];
  return double(first + std::int64_t(count_passed(thresholds, bits)));
}

}  // namespace credence
