#include "random/count_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace credence {
namespace {

constexpr std::int32_t crowded = INT32_MIN;

// The masses on either side of the mode, relative to its own, down to where 64 bits cannot see
// them.
std::vector<double> masses_around_mode(const CountLaw& law, std::int64_t& first) {
  const auto [poisson, size, chance] = law;
  const double mode = std::floor(poisson ? size * chance : std::min(size, (size + 1) * chance));
  // P(k + 1) / P(k) is up(k) / down(k).
  const auto up = [&](double k) { return law.chance * (law.poisson ? law.size : law.size - k); };
  const auto down = [&](double k) { return (k + 1) * (law.poisson ? 1 : 1 - law.chance); };
  std::vector<double> masses{1};
  for (double k = mode - 1; k >= 0 && masses.back() > 0x1p-66; --k) {
    masses.push_back(masses.back() * down(k) / up(k));
  }
  first = static_cast<std::int64_t>(mode) + 1 - std::ssize(masses);
  std::ranges::reverse(masses);
  for (double k = mode; up(k) > 0 && masses.back() > 0x1p-66; ++k) {
    masses.push_back(masses.back() * up(k) / down(k));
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

  guides_.assign(std::size_t{1} << guide_bits_, crowded);
}

std::uint32_t CountTables::table(const CountLaw& law) {
  const auto [known, is_new] = known_.try_emplace(law, guides_.size());
  if (is_new) {
    Table& table = tables_.emplace_back();
    table.thresholds = thresholds_of(masses_around_mode(law, table.first));
    add_guide(table);
    if (table.thresholds.size() < ShortTable::capacity)
      table.short_form = std::make_unique<ShortTable>(table.first, table.thresholds);
  }
  return known->second;
}

// An entry holds the outcome at the start of its bucket, above a fraction. Adding the bits that lie
// within the bucket carries into the outcome exactly if they pass the bucket's threshold, and makes
// the fraction all ones if they tie with it. A bucket with several thresholds is `crowded`.
void CountTables::add_guide(const Table& table) {
  const int fine_bits = 16 - guide_bits_;
  const std::vector<std::uint64_t>& thresholds = table.thresholds;
  std::size_t next = 0;
  for (std::uint64_t bucket = 0; bucket >> guide_bits_ == 0; ++bucket) {
    const std::size_t start = next;
    while (next < thresholds.size() && thresholds[next] >> (64 - guide_bits_) == bucket) ++next;
    std::int64_t entry = (table.first + std::int64_t(start)) << (fine_bits + 1);
    if (next > start) {
      entry += (2 << fine_bits) - 1 - std::int64_t(thresholds[start] >> 48) % (1 << fine_bits);
    }
    const bool simple = next <= start + 1 && entry < INT32_MAX - 0x10000;
    guides_.push_back(simple ? std::int32_t(entry) : crowded);
  }
}

std::optional<double> CountTables::settle(std::uint32_t table, std::uint16_t leading_bits) const {
  const auto& [first, thresholds, short_form] = tables_[table >> guide_bits_];
  const std::size_t passed = count_passed(thresholds, std::uint64_t{leading_bits} << 48);
  if (passed < thresholds.size() && thresholds[passed] >> 48 == leading_bits) return std::nullopt;
  return double(first + std::int64_t(passed));
}

double CountTables::invert(std::uint32_t table, std::uint64_t bits) const {
  const auto& [first, thresholds, short_form] = tables_[table >> guide_bits_];
  return double(first + std::int64_t(count_passed(thresholds, bits)));
}

}  // namespace credence
