#include "settings/run_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/text.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

// Whether a table with this key holds further keys, and is not itself a value like a distribution.
bool is_section(const std::string& key) {
  const auto dots = std::ranges::count(key, '.');
  return dots == 0 || (key.starts_with("groups.") && dots <= 2);
}

void flatten_into(const Setting& setting, std::vector<Setting>& keys) {
  if (!setting.is_table() || !is_section(setting.key)) return keys.push_back(setting);
  for (const Setting& field : setting.fields()) flatten_into(field, keys);
}

// Puts `belief.alpha.uniform = x` into the value of `belief.alpha`, beside its other fields.
Setting nest(Setting setting, const Settings& base) {
  const std::size_t dot = setting.key.rfind('.');
  const std::string key = setting.key.substr(0, dot);
  if (dot == std::string::npos || setting.key.starts_with("data.")) return setting;
  setting.name = setting.key.substr(dot + 1);  // a key in quotes arrives as one name, dots and all
  if (is_section(key)) return setting;
  Setting::Table table;
  for (const Setting* old : base.under(key)) {
    if (old->key == key && old->is_table() && old->find(setting.name)) table.fields = old->fields();
  }
  std::erase_if(table.fields, [&](const Setting& field) { return field.name == setting.name; });
  table.fields.push_back(setting);
  return nest({key, key.substr(key.rfind('.') + 1), setting.origin, table}, base);
}

// What to write in place of a key that nothing asked for.
std::string advice_on(const Setting& unused, const std::vector<std::string>& known) {
  const auto section_of = [](const std::string& key) { return key.substr(0, key.rfind('.') + 1); };
  const std::string section = section_of(unused.key);
  std::vector<std::string> siblings, elsewhere;
  for (const std::string& key : known) {
    if (section_of(key) == section) siblings.push_back(key.substr(section.size()));
    if (lower(key.substr(section_of(key).size())) == lower(unused.name)) elsewhere.push_back(key);
  }
  if (unused.key.starts_with("groups.")) {  // a key of the population is not what was meant
    std::erase_if(elsewhere, [&](const std::string& key) { return !key.starts_with(section); });
  }
  std::string close = nearest(unused.name, siblings);
  if (!close.empty() && (elsewhere.empty() || lower(close) == lower(unused.name))) {
    return fmt::format("did you mean {}{}?", section, close);
  }
  if (siblings.empty() || section.empty()) close = nearest(unused.key, known);
  if (!elsewhere.empty() && std::ranges::count(elsewhere, close) == 0) close = elsewhere[0];
  if (!close.empty()) {
    const bool at_top = section_of(close).empty() && unused.origin.level == Origin::Level::file;
    return fmt::format("did you mean {}?{}", close, at_top ? " It goes above all [sections]" : "");
  }
  if (siblings.empty()) return "remove it";
  return fmt::format("remove it. The keys that apply here are {}", fmt::join(siblings, ", "));
}

std::string dotted(const std::string& key) {
  const std::size_t dot = key.find('.');
  if (dot == std::string::npos) return toml_key(key);
  return toml_key(key.substr(0, dot)) + '.' + dotted(key.substr(dot + 1));
}

std::string axis_toml(const Axis& axis) {
  std::vector<std::string> points;
  for (const auto& [label, settings] : axis.points) {
    std::string entry = "{ label = " + label.toml();
    for (const Setting& set : settings) entry += ", " + toml_key(set.key) + " = " + set.toml();
    const bool plain = settings.size() == 1 && settings[0].key == axis.name;
    points.push_back(plain ? settings[0].toml() : entry + " }");
  }
  return fmt::format("{} = [{}]\n", toml_key(axis.name), fmt::join(points, ", "));
}

}  // namespace

std::vector<Setting> flatten(const Setting& table) {
  std::vector<Setting> keys;
  flatten_into(table, keys);
  return keys;
}

RunFile::RunFile(const Setting& document, std::string name,
                 const std::vector<std::string>& assignments)
    : document_(document), assignments_(assignments), base_(std::move(name)) {
  for (const Setting& section : document.fields()) {
    if (section.name == "sweep") {
      axes_ = parse_sweep(section);
      continue;
    }
    for (Setting& setting : flatten(section)) {
      if (const Setting* first = base_.peek(setting.key)) {  // TOML lets quotes hide that
        setting.fail(fmt::format("is already set at {}; keep one", first->origin.place));
      }
      base_.set(nest(std::move(setting), base_));
    }
  }
  for (const std::string& assignment : assignments) {
    for (Setting& setting : flatten(parse_assignment(assignment))) apply(std::move(setting));
  }
}

RunFile RunFile::read(const std::filesystem::path& file,
                      const std::vector<std::string>& assignments) {
  return {parse_toml(read_settings_text(file), file.string(), file.parent_path()), file.string(),
          assignments};
}

void RunFile::apply(Setting assignment) {
  if (assignment.key.starts_with("sweep.")) {
    assignment.fail("cannot be set here; set the swept key itself, or edit [sweep] in the file");
  }
  assignment = nest(std::move(assignment), base_);
  drop(assignment.key);
  base_.set(std::move(assignment));
}

void RunFile::drop(const std::string& key) {
  for (Axis& axis : axes_) {
    for (Axis::Point& point : axis.points) {
      std::erase_if(point.settings, [&](const Setting& setting) {
        return setting.key == key || setting.key.starts_with(key + '.');
      });
    }
  }
  std::erase_if(axes_, [](const Axis& axis) {
    return std::ranges::all_of(axis.points, [](const auto& at) { return at.settings.empty(); });
  });
}

std::size_t RunFile::conditions() const {
  std::size_t count = 1;
  for (const Axis& axis : axes_) count *= axis.points.size();
  return count;
}

const Axis::Point& RunFile::point(std::size_t condition, std::size_t axis) const {
  for (std::size_t a = axis + 1; a < axes_.size(); ++a) condition /= axes_[a].points.size();
  return axes_[axis].points[condition % axes_[axis].points.size()];
}

Settings RunFile::settings(std::size_t condition) const {
  Settings result = base_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    for (const Setting& setting : point(condition, axis).settings) {
      result.set(nest(setting, result));
    }
  }
  return result;
}

std::vector<Setting> RunFile::given() const {
  std::vector<Setting> all;
  for (const Setting* setting : base_.under("")) all.push_back(*setting);
  std::set<std::string> swept;
  for (const Axis& axis : axes_) {
    for (const Axis::Point& point : axis.points) {
      for (const Setting& setting : point.settings) {
        if (swept.insert(setting.key).second) all.push_back(nest(setting, base_));
      }
    }
  }
  return all;
}

std::set<std::string> RunFile::used_without_overrides(const Reader& read) const {
  std::set<std::string> used;
  // Each override is undone in turn, and all together: the file may be incomplete without some.
  for (std::size_t undone = 0; undone <= assignments_.size(); ++undone) {
    std::vector<std::string> kept = assignments_;
    if (undone == kept.size()) kept.clear();
    if (!kept.empty()) kept.erase(kept.begin() + std::ptrdiff_t(undone));
    const RunFile before(document_, base_.file_name(), kept);
    for (std::size_t condition = 0; condition < before.conditions(); ++condition) {
      Settings settings = before.settings(condition);
      try {
        read(settings);
      } catch (const InputError&) {  // what it asked for before it failed still counts
      }
      for (const auto& [key, fallback] : settings.asked()) used.insert(key);
    }
  }
  return used;
}

void RunFile::check(const Reader& read, const Note& note, const std::string& prefix) {
  defaults_.clear();
  std::set<std::string> used;  // asked for in a condition that gives them
  for (std::size_t condition = 0; condition < conditions(); ++condition) {
    Settings one = settings(condition);
    read(one);
    for (const auto& [key, fallback] : one.asked()) {
      if (one.peek(key)) used.insert(key);
      auto& shared = defaults_.try_emplace(key, fallback).first->second;
      if (shared && (!fallback || fallback->toml() != shared->toml())) shared = nullptr;
    }
  }
  std::optional<std::set<std::string>> used_before;
  for (const Setting& setting : given()) {
    if (used.contains(setting.key) || !setting.key.starts_with(prefix)) continue;
    const bool overridable =
        !assignments_.empty() && setting.origin.level != Origin::Level::command_line;
    if (overridable && !used_before) used_before = used_without_overrides(read);
    if (!overridable || !used_before->contains(setting.key)) {
      std::vector<std::string> known;
      for (const auto& [key, fallback] : defaults_) known.push_back(key);
      std::erase(known, setting.key);
      setting.fail("is not used by anything in this run; " + advice_on(setting, known));
    }
    note(fmt::format("{} ({}) is dropped: --set leaves it without use", setting.key,
                     setting.origin.place));
    base_.erase(setting.key);
    drop(setting.key);
  }
}

std::string RunFile::filled_in() const {
  std::vector<const Setting*> keys = base_.under("");
  for (const auto& [key, fallback] : defaults_) {
    if (fallback) keys.push_back(fallback.get());
  }
  std::map<std::string, std::string> sections;
  for (const Setting* setting : keys) {
    const std::size_t dot = setting->key.find('.');
    sections[dot == std::string::npos ? "" : setting->key.substr(0, dot)] +=
        fmt::format("{} = {}\n", dotted(setting->key.substr(dot + 1)), setting->toml());
  }
  std::string text;
  for (const auto& [section, lines] : sections) {
    text += section.empty() ? lines : fmt::format("\n[{}]\n{}", toml_key(section), lines);
  }
  if (!axes_.empty()) text += "\n[sweep]\n";
  for (const Axis& axis : axes_) text += axis_toml(axis);
  return text;
}

}  // namespace credence
