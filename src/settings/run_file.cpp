#include "settings/run_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/text.hpp"
#include "settings/paths.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

// Keys that are spelt right and yet idle, for a reason that their names do not give away.
constexpr std::pair<std::string_view, std::string_view> idle_keys[] = {
    {"social.self_weight",
     "remove it. Rules such as evidence, multiplicative and mistrust ignore weights, so only a "
     "self_weight of 1 acts under them"},
    {"outcome.threshold",
     "it judges a grid that holds the truth. Remove it, and judge other beliefs by "
     "outcome.tolerance"},
    {"outcome.tolerance",
     "remove it. A bandit is judged by its choices, and a grid by outcome.threshold if that is "
     "stated"},
    {"outcome.change", R"(remove it, or set outcome.stop = "still")"},
    {"social.mean", R"(it needs social.rule = "formula")"},
    {"choice.value", R"(it needs a bandit, and choice.rule = "formula")"},
};

std::string why_idle(const Setting& unused) {
  if (unused.key.starts_with("parameters.")) return "no formula names it";
  for (const auto& [key, advice] : idle_keys) {
    if (unused.key.ends_with(key)) return std::string(advice);
  }
  return {};
}

// What to write in place of a key that nothing asked for.
std::string advice_on(const Setting& unused, const Usage& usage) {
  if (std::string reason = why_idle(unused); !reason.empty()) return reason;
  std::vector<std::string> known;
  for (const auto& [key, use] : usage.keys()) {
    if (key != unused.key) known.push_back(key);
  }
  const auto section_of = [](const std::string& key) { return key.substr(0, key.rfind('.') + 1); };
  const std::string section = section_of(unused.key);
  std::vector<std::string> siblings, elsewhere;
  for (const std::string& key : known) {
    if (section_of(key) == section) siblings.push_back(key.substr(section.size()));
    if (lower(key.substr(section_of(key).size())) == lower(unused.name)) elsewhere.push_back(key);
  }
  if (unused.key.starts_with("groups.") || unused.key.starts_with("events.")) {
    // A key of the whole population, or of the whole run, is not what was meant.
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

}  // namespace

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
  for (const auto& axis : axes_) axis->drop(key);
  std::erase_if(axes_, [](const auto& axis) { return axis->keys().empty(); });
}

std::size_t RunFile::conditions() const {
  std::size_t count = 1;
  for (const auto& axis : axes_) count *= axis->size();
  return count;
}

std::vector<std::size_t> RunFile::points(std::size_t condition) const {
  std::vector<std::size_t> result(axes_.size());
  for (std::size_t a = axes_.size(); a-- > 0;) {
    result[a] = condition % axes_[a]->size();
    condition /= axes_[a]->size();
  }
  return result;
}

Settings RunFile::settings(std::size_t condition) const {
  Settings result = base_;
  const std::vector<std::size_t> point = points(condition);
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    for (Setting& setting : axes_[a]->settings(point[a])) {
      result.set(nest(std::move(setting), result));
    }
  }
  return result;
}

std::string RunFile::label(std::size_t condition) const {
  const std::vector<std::size_t> point = points(condition);
  std::vector<std::string> parts(axes_.size());
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    parts[a] = axes_[a]->name() + " = " + axes_[a]->label(point[a]).toml();
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::map<std::string, std::filesystem::path> RunFile::design_files() const {
  std::map<std::string, std::filesystem::path> files;
  for (const auto& axis : axes_) {
    if (const Setting* name = axis->file()) files.emplace(name->text(), name->file());
  }
  return files;
}

std::vector<Setting> RunFile::given() const {
  std::vector<Setting> all;
  for (const Setting* setting : base_.under("")) all.push_back(*setting);
  for (const auto& axis : axes_) {
    for (const Setting& setting : axis->keys()) all.push_back(nest(setting, base_));
  }
  return all;
}

// Each with its point on the key's axis.
std::vector<std::pair<std::size_t, Setting>> RunFile::unused_values(
    const Usage::SweptKey& swept) const {
  std::vector<std::pair<std::size_t, Setting>> unused;
  for (std::size_t point = 0; point < swept.used.size(); ++point) {
    if (swept.used[point]) continue;
    for (Setting& setting : axes_[swept.axis]->settings(point)) {
      if (setting.key == swept.key) unused.emplace_back(point, std::move(setting));
    }
  }
  return unused;
}

std::vector<Usage> RunFile::usages_without_overrides(const Reader& probe) const {
  std::vector<Usage> usages;
  // Each override is undone in turn, and all together: the file may be incomplete without some.
  for (std::size_t undone = 0; undone <= assignments_.size(); ++undone) {
    std::vector<std::string> kept = assignments_;
    if (undone == kept.size()) kept.clear();
    if (!kept.empty()) kept.erase(kept.begin() + std::ptrdiff_t(undone));
    const RunFile before(document_, base_.file_name(), kept);
    Usage& usage = usages.emplace_back(before.axes_);
    for (std::size_t condition = 0; condition < before.conditions(); ++condition) {
      Settings settings = before.settings(condition);
      try {
        probe(settings);
      } catch (const InputError&) {  // what it asked for before it failed still counts
      }
      usage.add(settings, before.points(condition));
    }
  }
  return usages;
}

void RunFile::check(const Reader& read, const Reader& probe, const Note& note,
                    const std::string& prefix) {
  usage_ = Usage(axes_);
  for (std::size_t condition = 0; condition < conditions(); ++condition) {
    Settings one = settings(condition);
    read(one);
    usage_.add(one, points(condition));
  }
  std::vector<Usage> usages_before;
  const auto was_used = [&](const Setting& setting, const auto& is_used_in) {
    if (assignments_.empty() || setting.origin.level == Origin::Level::command_line) return false;
    if (usages_before.empty()) usages_before = usages_without_overrides(probe);
    return std::ranges::any_of(usages_before, is_used_in);
  };
  const auto note_dropped = [&](const Setting& setting) {
    note(fmt::format("{} ({}) is dropped: --set leaves it without use", setting.key,
                     setting.origin.place));
  };

  std::vector<std::string> unused_keys;
  for (const Setting& setting : given()) {
    if (usage_.is_used(setting.key) || !setting.key.starts_with(prefix)) continue;
    if (!was_used(setting,
                  [&](const Usage& usage) { return usage.keys().contains(setting.key); })) {
      setting.fail("is not used by anything in this run; " + advice_on(setting, usage_));
    }
    note_dropped(setting);
    unused_keys.push_back(setting.key);
  }
  for (const Usage::SweptKey& swept : usage_.swept()) {
    if (!usage_.is_used(swept.holder) || !swept.key.starts_with(prefix)) continue;
    Axis& axis = *axes_[swept.axis];
    if (axis.allows_unused()) continue;
    const auto unused = unused_values(swept);
    for (const auto& [point, setting] : unused) {
      const std::size_t at = point;
      if (!was_used(setting, [&](const Usage& usage) { return usage.is_used_at(at, swept.key); })) {
        const std::string reason = why_idle(setting);
        const std::string advice = reason.empty() ? "remove it there" : reason;
        setting.fail(fmt::format(
            "is not used by anything where {} = {}; {}", axis.name(), axis.label(point).toml(),
            axis.file() ? "leave such cells empty, or set allow_unused = true beside file"
                        : advice));
      }
      axis.drop_at(point, swept.key);
    }
    if (!unused.empty()) note_dropped(unused[0].second);
  }
  for (const std::string& key : unused_keys) {
    base_.erase(key);
    drop(key);
  }
}

std::vector<Column> RunFile::columns() const {
  std::vector<Column> result;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    std::vector<std::optional<Setting::Value>> labels(conditions());
    for (std::size_t c = 0; c < labels.size(); ++c) labels[c] = axes_[a]->label(points(c)[a]).value;
    result.push_back({axes_[a]->name(), true, column_values(labels)});
    for (const Usage::SweptKey& swept : usage_.swept()) {
      if (swept.axis != a || !swept.is_column || !usage_.is_used(swept.holder)) continue;
      result.push_back({swept.key, false, column_values(swept.values)});
    }
  }
  return result;
}

std::string RunFile::filled_in() const {
  std::vector<const Setting*> keys = base_.under("");
  for (const auto& [name, key] : usage_.keys()) {
    if (key.fallback) keys.push_back(key.fallback.get());
  }
  std::map<std::string, std::string> sections;
  for (const Setting* setting : keys) {
    const std::size_t dot = setting->key.find('.');
    sections[dot == std::string::npos ? "" : setting->key.substr(0, dot)] += fmt::format(
        "{} = {}\n", dotted(setting->key.substr(dot + 1)), with_lasting_paths(*setting).toml());
  }
  std::string text;
  for (const auto& [section, lines] : sections) {
    text += section.empty() ? lines : fmt::format("\n[{}]\n{}", toml_key(section), lines);
  }
  if (!axes_.empty()) text += "\n[sweep]\n";
  for (const auto& axis : axes_) text += toml_key(axis->name()) + " = " + axis->toml() + '\n';
  return text;
}

}  // namespace credence
