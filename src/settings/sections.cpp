#include "settings/sections.hpp"

#include <algorithm>

#include "core/scan.hpp"

namespace credence {
namespace {

bool is_section(std::string_view key) {
  if (take(key, "events.")) {  // an event holds sections as the file does
    const std::size_t end_of_name = key.find('.');
    return end_of_name == std::string_view::npos || is_section(key.substr(end_of_name + 1));
  }
  const auto dots = std::ranges::count(key, '.');
  if (key.starts_with("groups.")) return dots <= 2;
  if (key.starts_with("memory.")) return dots == 1;
  return dots == 0;
}

bool is_field_of_value(std::string_view key) {
  const std::size_t dot = key.rfind('.');
  return dot != std::string_view::npos && !key.starts_with("data.") &&
         !is_section(key.substr(0, dot));
}

void flatten_into(const Setting& setting, std::vector<Setting>& keys) {
  if (!setting.is_table() || !is_section(setting.key)) return keys.push_back(setting);
  for (const Setting& field : setting.fields()) flatten_into(field, keys);
}

}  // namespace

std::vector<Setting> flatten(const Setting& table) {
  std::vector<Setting> keys;
  flatten_into(table, keys);
  return keys;
}

std::string holder_of(const std::string& key) {
  return is_field_of_value(key) ? holder_of(key.substr(0, key.rfind('.'))) : key;
}

Setting nest(Setting setting, const Settings& base) {
  if (setting.key.starts_with("data.")) return setting;
  const std::size_t dot = setting.key.rfind('.');
  setting.name = setting.key.substr(dot + 1);  // a key in quotes arrives as one name, dots and all
  if (!is_field_of_value(setting.key)) return setting;
  const std::string key = setting.key.substr(0, dot);
  Setting::Table table;
  const Setting* old = base.peek(key);
  if (old && old->is_table() && old->find(setting.name)) table.fields = old->fields();
  std::erase_if(table.fields, [&](const Setting& field) { return field.name == setting.name; });
  table.fields.push_back(setting);
  return nest({key, {}, setting.origin, table}, base);
}

}  // namespace credence
