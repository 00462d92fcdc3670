#include "settings/usage.hpp"

#include <algorithm>

#include "settings/sections.hpp"

namespace credence {
namespace {

bool is_same_value(const Setting& a, const Setting& b) {
  if (a.is_text() && b.is_text()) return a.text() == b.text();
  if (a.is_number() && b.is_number()) return a.number() == b.number();
  if (a.is_list() && b.is_list()) return std::ranges::equal(a.items(), b.items(), is_same_value);
  return a.toml() == b.toml();
}

// The value of `key`, which is `holder` itself or a field within it.
std::optional<Setting::Value> value_within(const Setting* holder, const std::string& holder_key,
                                           const std::string& key) {
  for (std::size_t dot = holder_key.size(); holder && dot < key.size();) {
    const std::size_t next = std::min(key.find('.', dot + 1), key.size());
    holder = holder->is_table() ? holder->find(key.substr(dot + 1, next - dot - 1)) : nullptr;
    dot = next;
  }
  if (holder == nullptr) return std::nullopt;
  return holder->value;
}

}  // namespace

Usage::Usage(const Axes& axes) {
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (const Setting& first : axes[a]->keys()) {
      const auto is_namesake = [&](const auto& axis) { return axis->name() == first.key; };
      swept_.push_back({.axis = a,
                        .key = first.key,
                        .holder = holder_of(first.key),
                        .used = std::vector<bool>(axes[a]->size()),
                        .is_column = std::ranges::none_of(axes, is_namesake)});
    }
  }
}

void Usage::add(const Settings& settings, const std::vector<std::size_t>& points) {
  auto next = keys_.begin();  // conditions mostly ask for the same keys, so this saves a search
  for (const auto& [name, fallback] : settings.asked()) {
    if (next == keys_.end() || next->first != name) {
      next = keys_.try_emplace(name, Key{fallback}).first;
    }
    Key& key = (next++)->second;
    if (key.fallback && !(fallback && is_same_value(*fallback, *key.fallback))) key.fallback = {};
    if (!key.given && !fallback) key.given = settings.peek(name) != nullptr;
  }
  for (SweptKey& swept : swept_) {
    const auto asked = settings.asked().find(swept.holder);
    const Setting* holder = nullptr;
    if (asked != settings.asked().end()) {
      swept.used[points[swept.axis]] = true;
      holder = asked->second ? asked->second.get() : settings.peek(swept.holder);
    }
    if (swept.is_column) swept.values.push_back(value_within(holder, swept.holder, swept.key));
  }
}

bool Usage::is_used(const std::string& key) const {
  const auto found = keys_.find(key);
  return found != keys_.end() && found->second.given;
}

bool Usage::is_used_at(std::size_t point, const std::string& key) const {
  const auto found = std::ranges::find(swept_, key, &SweptKey::key);
  return found != swept_.end() && found->used[point];
}

}  // namespace credence
