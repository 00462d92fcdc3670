// The axes of [sweep].
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "settings/axis.hpp"
#include "settings/run_file.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

struct Point {
  Setting label;
  std::vector<Setting> settings;
};

/// An axis whose points are written out in the run file.
class ListedAxis final : public Axis {
 public:
  ListedAxis(std::string name, std::vector<Point> points)
      : Axis(std::move(name)), points_(std::move(points)) {}

  std::size_t size() const override { return points_.size(); }
  Setting label(std::size_t point) const override { return points_[point].label; }
  std::vector<Setting> settings(std::size_t point) const override {
    return points_[point].settings;
  }

  std::vector<Setting> keys() const override {
    std::vector<Setting> firsts;
    std::set<std::string> seen;
    for (const Point& point : points_) {
      for (const Setting& setting : point.settings) {
        if (seen.insert(setting.key).second) firsts.push_back(setting);
      }
    }
    return firsts;
  }

  std::string toml() const override {
    std::vector<std::string> entries;
    for (const auto& [label, settings] : points_) {
      std::string entry = "{ label = " + label.toml();
      for (const Setting& set : settings) entry += ", " + toml_key(set.key) + " = " + set.toml();
      const bool plain = settings.size() == 1 && settings[0].key == name();
      entries.push_back(plain ? settings[0].toml() : entry + " }");
    }
    return fmt::format("[{}]", fmt::join(entries, ", "));
  }

  void drop(const std::string& key) override {
    for (std::size_t point = 0; point < size(); ++point) drop_at(point, key);
  }

  void drop_at(std::size_t point, const std::string& key) override {
    std::erase_if(points_[point].settings,
                  [&](const Setting& setting) { return is_within(setting.key, key); });
  }

 private:
  std::vector<Point> points_;
};

// 0.30000000000000004 becomes 0.3, so that a condition can be selected, or run alone, by the
// number that a user would type.
double tidy(double value) { return std::stod(fmt::format("{:.14g}", value)); }

bool is_span(const Setting& setting) {
  return setting.is_table() && (setting.find("from") || setting.find("to"));
}

// `network.file = "a.csv"` is a swept key that lacks its brackets.
bool is_design(const Setting& setting, const std::string& name) {
  const Setting* file = setting.is_table() ? setting.find("file") : nullptr;
  return file && file->is_text() && name.find('.') == std::string::npos && name != "network" &&
         name != "agents";
}

Setting::List span_values(const Setting& span) {
  Setting::List values;
  for (const double value : parse_span(span, {}, RunFile::most_conditions)) {
    values.push_back({span.key, span.name, span.origin, value});
    if (!span.find("count")) values.back().value = static_cast<std::int64_t>(value);
  }
  return values;
}

Point labelled_point(const Setting& entry) {
  if (!entry.is_table() || !entry.find("label")) {
    entry.fail(R"(needs a label in each entry, as in { label = "fair", "world.bias" = 0.5 })");
  }
  Point point{entry.at("label"), flatten(rekeyed(entry, ""))};
  std::erase_if(point.settings, [](const Setting& setting) { return setting.key == "label"; });
  std::set<std::string> keys;
  for (const Setting& setting : point.settings) {  // TOML lets quotes hide that
    if (!keys.insert(setting.key).second) setting.fail("is set twice in this entry; keep one");
  }
  return point;
}

std::unique_ptr<Axis> parse_axis(const Setting& setting, const std::string& name) {
  if (name.empty() || name == "." || name.find_first_of("/\n") != std::string::npos) {
    setting.fail("needs a name on one line, without a /");
  }
  if (is_design(setting, name)) return read_design(setting);
  if (!is_span(setting) && !setting.is_list()) {
    setting.fail(
        name.find('.') == std::string::npos
            ? R"(must be a list of values in [brackets], or a design such as { file = "a.csv" })"
            : "must be a list of values in [brackets], or a span such as { from = 1, to = 5 }");
  }
  const Setting::List values = is_span(setting) ? span_values(setting) : setting.items();
  if (values.empty()) setting.fail("needs at least one value");
  const bool labelled =
      values[0].is_table() && (values[0].find("label") || name.find('.') == std::string::npos);
  std::vector<Point> points;
  std::set<std::string> seen;
  for (const Setting& value : values) {
    points.push_back(labelled ? labelled_point(value) : Point{value, {rekeyed(value, name)}});
    const std::string label = points.back().label.toml();
    if (!seen.insert(label).second) value.fail(fmt::format("has {} twice", label));
  }
  return std::make_unique<ListedAxis>(name, std::move(points));
}

using AxesByLine = std::multimap<std::uint32_t, std::unique_ptr<Axis>>;

void collect_axes(const Setting& table, const std::string& prefix, AxesByLine& axes) {
  for (const Setting& field : table.fields()) {
    const std::string name = prefix + field.name;
    if (field.is_table() && !is_span(field) && !is_design(field, name)) {
      collect_axes(field, name + '.', axes);
    } else {
      axes.emplace(field.origin.line, parse_axis(field, name));
    }
  }
}

void check_swept_keys(const Axes& axes) {
  std::map<std::string, std::string> swept_by;
  std::set<std::string> names;
  for (const auto& axis : axes) {
    if (!names.insert(axis->name()).second) axis->label(0).fail("is in [sweep] twice; keep one");
    for (const Setting& setting : axis->keys()) {
      const std::string& key = setting.key;
      if (key == "seed" || key == "steps" || key == "replicates" || key.starts_with("output.")) {
        setting.fail("cannot be swept: all conditions share seed, steps, replicates and output");
      }
      const auto [first, is_new] = swept_by.try_emplace(key, axis->name());
      if (!is_new) setting.fail(fmt::format("is already swept by {}", first->second));
    }
  }
}

}  // namespace

Setting rekeyed(Setting setting, const std::string& key) {
  setting.key = key;
  setting.origin.level = Origin::Level::sweep;
  if (auto* items = std::get_if<Setting::List>(&setting.value)) {
    for (Setting& item : *items) item = rekeyed(item, key);
  } else if (auto* table = std::get_if<Setting::Table>(&setting.value)) {
    for (Setting& field : table->fields) {
      field = rekeyed(field, key.empty() ? field.name : key + '.' + field.name);
    }
  }
  return setting;
}

std::vector<double> parse_span(const Setting& span, const Range& range, std::size_t most) {
  span.allow_only({"from", "to", "count", "log"});
  const bool log = span.find("log") && span.at("log").flag();
  const Setting* count = span.find("count");
  const double from = span.at("from").number(range), to = span.at("to").number(range);
  if (!count && (log || from != std::floor(from) || to != std::floor(to))) {
    span.fail("needs a count, unless it runs over whole numbers");
  }
  if (log && (from <= 0 || to <= 0)) span.fail("must lie above 0 to be spaced with log = true");
  const double steps =
      count ? double(count->count(1, std::int64_t(most)) - 1) : std::abs(to - from);
  if (steps >= double(most)) span.fail(fmt::format("may have at most {} values", most));
  std::vector<double> values{from};
  for (double i = 1; i < steps; ++i) {
    const double between = log ? from * math::exp(math::log(to / from) * i / steps)
                               : (from * (steps - i) + to * i) / steps;
    values.push_back(count ? tidy(between) : std::round(between));
  }
  if (steps > 0) values.push_back(to);
  return values;
}

Axes parse_sweep(const Setting& sweep) {
  // Unquoted dotted keys are gathered by their first part, which may not be the order written.
  AxesByLine by_line;
  collect_axes(sweep, "", by_line);
  Axes axes;
  for (auto& [line, axis] : by_line) axes.push_back(std::move(axis));
  check_swept_keys(axes);
  double conditions = 1;
  for (const auto& axis : axes) conditions *= static_cast<double>(axis->size());
  if (conditions > RunFile::most_conditions) {
    sweep.fail(fmt::format("has {:.0f} conditions, and the limit is {}", conditions,
                           RunFile::most_conditions));
  }
  return axes;
}

}  // namespace credence
