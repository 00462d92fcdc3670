#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <credence/settings.hpp>
#include <utility>

#include "core/text.hpp"

namespace credence {
namespace {

// Where a key is, or would be, among settings that are sorted by key.
auto place_of(auto& sorted, const std::string& key) {
  return std::ranges::lower_bound(sorted, key, {}, &Setting::key);
}

}  // namespace

void Settings::set(Setting setting) {
  auto shared = std::make_shared<const Setting>(std::move(setting));
  const auto place = place_of(by_key_, shared->key);
  if (place == by_key_.end() || (*place)->key != shared->key) {
    by_key_.insert(place, shared.get());
    given_.push_back(std::move(shared));
    return;
  }
  const Setting* old = std::exchange(*place, shared.get());
  *std::ranges::find(given_, old, [](const auto& given) { return given.get(); }) =
      std::move(shared);
}

void Settings::erase(const std::string& key) {
  const auto has_key = [&](const auto& setting) { return setting->key == key; };
  std::erase_if(by_key_, has_key);
  std::erase_if(given_, has_key);
}

const Setting* Settings::peek(const std::string& key) const {
  const auto place = place_of(by_key_, key);
  return place != by_key_.end() && (*place)->key == key ? *place : nullptr;
}

const Setting* Settings::find(const std::string& key) {
  asked_.try_emplace(key);
  return peek(key);
}

const Setting& Settings::get(const std::string& key) {
  if (const Setting* setting = find(key)) return *setting;
  const std::size_t dot = key.rfind('.');
  const std::string section = key.substr(0, dot), name = key.substr(dot + 1);
  std::string message = fmt::format("{}: {} must be given", file_name_, key);
  if (dot != std::string::npos) message += fmt::format(", as {} = ... under [{}]", name, section);
  for (const auto& given : given_) {  // perhaps misspelt, or in the wrong section
    const bool is_close = given->key.starts_with(section + '.')
                              ? !nearest(given->name, {&name, 1}).empty()
                              : lower(given->name) == name;
    if (!is_close || asked_.contains(given->key)) continue;
    throw InputError(
        fmt::format("{}; is {} ({}) meant for it?", message, given->key, given->origin.place));
  }
  throw InputError(message);
}

const Setting& Settings::get(const std::string& key, Setting::Value fallback) {
  if (const Setting* setting = find(key)) return *setting;
  auto& slot = asked_[key];
  if (!slot) {
    slot = std::make_shared<const Setting>(
        Setting{key, key.substr(key.rfind('.') + 1), {file_name_, {}}, std::move(fallback)});
  }
  return *slot;
}

const Setting* Settings::one_of(const std::vector<std::string>& keys) {
  std::vector<const Setting*> rivals;
  for (const std::string& key : keys) {
    const Setting* setting = peek(key);
    if (setting) rivals.push_back(setting);
    if (!setting) asked_.try_emplace(key);
  }
  if (rivals.empty()) return nullptr;
  std::ranges::stable_sort(rivals, std::greater{}, [](auto* rival) { return rival->origin.level; });
  if (rivals.size() > 1 && rivals[0]->origin.level == rivals[1]->origin.level) {
    rivals[1]->fail(fmt::format("cannot be given together with {}; keep one", rivals[0]->key));
  }
  return find(rivals[0]->key);
}

std::vector<const Setting*> Settings::under(std::string_view prefix) const {
  std::vector<const Setting*> result;
  for (const auto& setting : given_) {
    if (setting->key.starts_with(prefix)) result.push_back(setting.get());
  }
  return result;
}

}  // namespace credence
