#include "study/provenance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>

#include "settings/paths.hpp"
#include "settings/toml.hpp"
#include "store/result_plan.hpp"
#include "study/fingerprint.hpp"

namespace credence {
namespace {

using TextsByName = std::map<std::string, std::string>;

constexpr auto not_set = "not set";

std::set<std::string> distinct_lines(const std::string& text) {
  std::set<std::string> lines;
  boost::split(lines, text, [](char letter) { return letter == '\n'; });
  lines.erase("");
  return lines;
}

TextsByName values_by_key(const std::string& settings) {
  TextsByName values;
  for (const Setting& setting : flatten(parse_toml(settings, "settings", {}))) {
    // A study may move to another folder. What its files hold is compared apart.
    values[setting.key] =
        is_path(setting) ? toml_string(std::filesystem::path(setting.text()).filename().string())
                         : setting.toml();
  }
  return values;
}

// The axes of [sweep], the names of [memory] and the like, in the order written.
std::map<std::string, std::vector<std::string>> entries_by_section(const std::string& settings) {
  std::map<std::string, std::vector<std::string>> sections;
  for (const Setting& setting : flatten(parse_toml(settings, "settings", {}))) {
    const std::string entry =
        setting.key.starts_with("sweep.") ? setting.key : ordered_entry_of(setting.key);
    if (entry.empty()) continue;
    const std::size_t dot = entry.find('.');
    std::vector<std::string>& names = sections[entry.substr(0, dot)];
    if (std::ranges::count(names, entry.substr(dot + 1)) == 0)
      names.push_back(entry.substr(dot + 1));
  }
  return sections;
}

std::vector<std::string> changed_orders(const Provenance& then, const Provenance& now) {
  auto old_sections = entries_by_section(then.settings);
  std::vector<std::string> changes;
  for (const auto& [section, names] : entries_by_section(now.settings)) {
    const std::vector<std::string>& old = old_sections[section];
    if (old == names || !std::ranges::is_permutation(old, names)) continue;
    changes.push_back(fmt::format("the order of [{}] was {} and is now {}", section,
                                  fmt::join(old, ", "), fmt::join(names, ", ")));
  }
  return changes;
}

// Whether version 1 filled this in for a key that the run file left out.
bool was_default_in_version_1(const std::string& key, const std::string& value) {
  static const TextsByName former_defaults{{"outcome.tolerance", "0.01"},
                                           {"outcome.threshold", "0.99"},
                                           {"social.anchor", "0"},
                                           {"output.trajectories", "1"}};
  return value == not_set || (former_defaults.contains(key) && former_defaults.at(key) == value);
}

// A long value, such as the entries of an axis, is shown from the key or item that differs first.
std::string describe_change(const std::string& key, const std::string& old,
                            const std::string& value) {
  constexpr std::size_t most = 60;
  const std::string common(old.begin(), std::ranges::mismatch(old, value).in1);
  std::size_t start = 0;
  if (std::max(old.size(), value.size()) > most) {
    std::size_t comma = common.rfind(", \"");
    if (comma == std::string::npos) comma = common.rfind(", ");
    if (comma != std::string::npos) start = comma + 2;
  }
  const auto shown = [&](const std::string& text) {
    return fmt::format("{}{:.{}}{}", start > 0 ? "… " : "", text.substr(start), most,
                       text.size() - start > most ? " …" : "");
  };
  return fmt::format("{} was {} and is now {}", key, shown(old), shown(value));
}

std::vector<std::string> changed_keys(const Provenance& then, const Provenance& now,
                                      const KeyFilter& is_ignored) {
  TextsByName old_values = values_by_key(then.settings), values = values_by_key(now.settings);
  for (const auto& [key, value] : old_values) values.try_emplace(key, not_set);
  const std::set<std::string> stated = distinct_lines(then.stated + now.stated);
  std::vector<std::string> written = changed_orders(then, now), defaults;
  for (const auto& [key, value] : values) {
    const std::string& old = old_values.try_emplace(key, not_set).first->second;
    if (old == value || (is_ignored && is_ignored(key))) continue;
    const bool is_written = stated.contains(key) || key.starts_with("sweep.");
    if (then.version == 1 && !is_written && was_default_in_version_1(key, old)) continue;
    // A changed value says more than the keys that come and go with it.
    std::vector<std::string>& list = is_written ? written : defaults;
    list.insert(old == not_set || value == not_set ? list.end() : list.begin(),
                describe_change(key, old, value));
  }
  return written.empty() ? defaults : written;
}

// A line is "crc32:X bytes:N NAME".
TextsByName contents_by_name(const std::string& inputs) {
  TextsByName contents;
  for (const std::string& line : distinct_lines(inputs)) {
    const std::size_t end = line.find(' ', line.find(' ') + 1);
    contents[line.substr(end + 1)] = line.substr(0, end);
  }
  return contents;
}

}  // namespace

Provenance Provenance::of(const RunFile& file, const std::map<std::string, std::string>& contents) {
  Provenance made{.version = format_version, .settings = file.filled_in()};
  for (const Setting* setting : file.base().under("")) made.stated += setting->key + '\n';
  for (const auto& [name, held] : contents) made.inputs += fmt::format("{} {}\n", held, name);
  return made;
}

Provenance Provenance::of(const h5::File& result) {
  return {std::int64_t(result.number("format_version")), result.text("settings"),
          result.has_attribute("stated") ? result.text("stated") : "", result.text("inputs")};
}

std::string describe_changes(const Provenance& then, const Provenance& now,
                             const KeyFilter& is_ignored) {
  constexpr std::size_t most = 3;
  std::vector<std::string> changes = changed_keys(then, now, is_ignored);
  const TextsByName old_contents = contents_by_name(then.inputs);
  const bool has_same_keys = changes.empty();
  for (const auto& [name, held] : contents_by_name(now.inputs)) {
    const auto old = old_contents.find(name);
    if (old == old_contents.end() ? has_same_keys : old->second != held) {
      changes.push_back(fmt::format("the file {} has changed", name));
    }
  }
  if (changes.size() > most + 1) {
    changes[most] = fmt::format("and {} more", changes.size() - most);
    changes.resize(most + 1);
  }
  return fmt::to_string(fmt::join(changes, "; "));
}

}  // namespace credence
