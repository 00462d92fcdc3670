#include "network/names.hpp"

#include <algorithm>
#include <cmath>

#include "core/scan.hpp"

namespace credence {
namespace {

bool is_digits(std::string_view name) {
  take(name, "-");
  return !name.empty() && std::ranges::all_of(name, is_digit);
}

// For integers of any length; "7" and "007" go by their bytes.
bool less_by_value(std::string_view a, std::string_view b) {
  const auto magnitude = [](std::string_view name) {
    take_while(name, [](char letter) { return letter == '-' || letter == '0'; });
    return std::pair(name.size(), name);
  };
  const bool negative = a.starts_with('-');
  if (negative != b.starts_with('-')) return negative;
  if (magnitude(a) == magnitude(b)) return a < b;
  return (magnitude(a) < magnitude(b)) != negative;
}

auto name_order(bool by_value) {
  return [=](std::string_view a, std::string_view b) {
    return by_value ? less_by_value(a, b) : a < b;
  };
}

// The keys in order, and the place that each went to.
template <class Stored, class Key, class Less>
std::vector<Stored> sorted(std::span<const Key> keys, Less less, std::vector<Agent>& numbers) {
  std::vector<std::pair<Key, Agent>> order;
  order.reserve(keys.size());
  for (const Key& key : keys) order.emplace_back(key, order.size());
  std::ranges::sort(order, less, &std::pair<Key, Agent>::first);
  std::vector<Stored> result;
  result.reserve(keys.size());
  numbers.resize(keys.size());
  for (const auto& [key, index] : order) {
    numbers[index] = result.size();
    result.emplace_back(key);
  }
  return result;
}

}  // namespace

Names::Names(std::vector<std::int64_t> integers, Agent first)
    : held_{first, first + integers.size()}, integers_(std::move(integers)) {}

Names::Names(std::vector<std::string> texts)
    : held_{0, texts.size()},
      texts_(std::move(texts)),
      by_value_(std::ranges::all_of(texts_, is_digits)) {}

std::string Names::text(Agent agent) const {
  return are_integers() ? std::to_string(integer(agent)) : texts_[agent];
}

std::optional<Agent> Names::find(std::string_view name) const {
  if (!are_integers()) {
    const auto found = std::ranges::lower_bound(texts_, name, name_order(by_value_));
    if (found == texts_.end() || *found != name) return std::nullopt;
    return found - texts_.begin();
  }
  const auto wanted = integer_name(name);
  if (!wanted) return std::nullopt;
  if (integers_.empty())
    return held_.contains(*wanted) ? std::optional<Agent>(*wanted) : std::nullopt;
  const auto found = std::ranges::lower_bound(integers_, *wanted);
  if (found == integers_.end() || *found != *wanted) return std::nullopt;
  return held_.first + (found - integers_.begin());
}

std::optional<std::int64_t> integer_name(std::string_view name) {
  std::string_view rest = name;
  const bool negative = take(rest, "-");
  const std::string_view digits = take_while(rest, is_digit);
  if (digits.empty() || (digits[0] == '0' && (digits.size() > 1 || negative))) return std::nullopt;
  if (rest.empty()) return parse_integer(name);
  if (rest == ".0" || rest == ".000000") return parse_integer(name.substr(0, name.find('.')));
  // As NumPy writes every number, and R writes 100000.
  const auto value = rest.find('+') == std::string_view::npos ? std::nullopt : parse_number(name);
  if (!value || std::abs(*value) > 0x1p53 || *value != std::trunc(*value)) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::vector<std::int64_t> order_integers(std::span<const std::int64_t> integers,
                                         std::vector<Agent>& numbers) {
  return sorted<std::int64_t>(integers, std::less(), numbers);
}

Names order_names(std::span<const std::string> names, std::vector<Agent>& numbers) {
  std::vector<std::int64_t> integers;
  for (const std::string_view name : names) {
    const auto value = integer_name(name);
    if (!value) break;
    integers.push_back(*value);
  }
  if (integers.size() == names.size()) {
    integers = order_integers(integers, numbers);
    if (std::ranges::adjacent_find(integers) == integers.end()) return Names(std::move(integers));
  }
  const std::vector<std::string_view> views(names.begin(), names.end());
  return Names(sorted<std::string, std::string_view>(
      views, name_order(std::ranges::all_of(names, is_digits)), numbers));
}

}  // namespace credence
