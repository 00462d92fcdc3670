// The axes of [sweep].
#include <fmt/format.h>

#include <algorithm>

#include "settings/run_file.hpp"

namespace credence {
namespace {

// Gives a value from the sweep the key that it sets.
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

// 0.30000000000000004 becomes 0.3, so that a condition can be selected, or run alone, by the
// number that a user would type.
double tidy(double value) { return std::stod(fmt::format("{:.14g}", value)); }

bool is_span(const Setting& setting) {
  return setting.is_table() && (setting.find("from") || setting.find("to"));
}

Setting::List span_values(const Setting& span) {
  Setting::List values;
  for (const double value : parse_span(span, {}, RunFile::most_conditions)) {
    values.push_back({span.key, span.name, span.origin, value});
    if (!span.find("count")) values.back().value = static_cast<std::int64_t>(value);
  }
  return values;
}

Axis::Point labelled_point(const Setting& entry) {
  if (!entry.is_table() || !entry.find("label")) {
    entry.fail(R"(needs a label in each entry, as in { label = "fair", "world.bias" = 0.5 })");
  }
  Axis::Point point{entry.at("label"), flatten(rekeyed(entry, ""))};
  std::erase_if(point.settings, [](const Setting& setting) { return setting.key == "label"; });
  return point;
}

Axis parse_axis(const Setting& setting, const std::string& name) {
  if (!is_span(setting) && !setting.is_list()) {
    setting.fail("must be a list of values in [brackets], or a span such as { from = 1, to = 5 }");
  }
  const Setting::List values = is_span(setting) ? span_values(setting) : setting.items();
  if (values.empty()) setting.fail("needs at least one value");
  if (name.empty() || name == "." || name.find_first_of("/\n") != std::string::npos) {
    setting.fail("needs a name on one line, without a /");
  }
  const bool labelled =
      values[0].is_table() && (values[0].find("label") || name.find('.') == std::string::npos);
  Axis axis{name, {}};
  std::set<std::string> seen;
  for (const Setting& value : values) {
    axis.points.push_back(labelled ? labelled_point(value)
                                   : Axis::Point{value, {rekeyed(value, name)}});
    const std::string label = axis.points.back().label.toml();
    if (!seen.insert(label).second) value.fail(fmt::format("has {} twice", label));
  }
  return axis;
}

void collect_axes(const Setting& table, const std::string& prefix, std::vector<Axis>& axes) {
  for (const Setting& field : table.fields()) {
    if (field.is_table() && !is_span(field)) {
      collect_axes(field, prefix + field.name + '.', axes);
    } else {
      axes.push_back(parse_axis(field, prefix + field.name));
    }
  }
}

void check_swept_keys(const std::vector<Axis>& axes) {
  std::map<std::string, const Axis*> swept_by;
  std::set<std::string> names;
  for (const Axis& axis : axes) {
    if (!names.insert(axis.name).second) axis.points[0].label.fail("is in [sweep] twice; keep one");
    for (const Axis::Point& point : axis.points) {
      for (const Setting& setting : point.settings) {
        const std::string& key = setting.key;
        if (key == "seed" || key == "steps" || key == "replicates" || key.starts_with("output.")) {
          setting.fail("cannot be swept: all conditions share seed, steps, replicates and output");
        }
        const Axis* first = swept_by.try_emplace(key, &axis).first->second;
        if (first != &axis) setting.fail(fmt::format("is already swept by {}", first->name));
      }
    }
  }
}

}  // namespace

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

std::vector<Axis> parse_sweep(const Setting& sweep) {
  std::vector<Axis> axes;
  collect_axes(sweep, "", axes);
  // Unquoted dotted keys are gathered by their first part, which may not be the order written.
  std::ranges::stable_sort(axes, {}, [](const Axis& axis) {
    const std::string& place = axis.points[0].label.origin.place;
    return std::atoi(place.c_str() + place.rfind(':') + 1);
  });
  check_swept_keys(axes);
  double conditions = 1;
  for (const Axis& axis : axes) conditions *= static_cast<double>(axis.points.size());
  if (conditions > RunFile::most_conditions) {
    sweep.fail(fmt::format("has {:.0f} conditions, and the limit is {}", conditions,
                           RunFile::most_conditions));
  }
  return axes;
}

}  // namespace credence
