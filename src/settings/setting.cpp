// Typed access to one value, and the wording of what is wrong with it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <credence/settings.hpp>

#include "core/text.hpp"
#include "settings/toml.hpp"

namespace credence {
namespace {

constexpr auto sweep_hint = "; a list of values to try goes under [sweep]";

// As much of a value as a message has room for.
std::string shown(const Setting& setting) {
  const std::string whole = setting.toml(), start = fmt::format("{:.60}", whole);
  return start == whole ? whole : start + "...";
}

template <class Type>
const Type& expect(const Setting& setting, std::string_view what) {
  const Type* value = std::get_if<Type>(&setting.value);
  if (value == nullptr) setting.fail(fmt::format("must be {}, not {}", what, shown(setting)));
  return *value;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& options) {
  const std::string close = nearest(word, options);
  return close.empty() ? "" : fmt::format("; did you mean {}?", close);
}

}  // namespace

bool Range::contains(double value) const {
  return std::isfinite(value) && (open_low ? value > low : value >= low) &&
         (open_high ? value < high : value <= high) && (!whole || value == std::floor(value));
}

std::string Range::describe() const {
  const std::string noun = whole ? "a whole number" : "a number";
  const bool has_low = low > -infinity, has_high = high < infinity;
  if (has_low && has_high && !open_low && !open_high) {
    return fmt::format("{} from {} to {}", noun, low, high);
  }
  const std::string from = fmt::format(" {} {}", open_low ? "above" : "of at least", low);
  const std::string to = fmt::format(" {} {}", open_high ? "below" : "up to", high);
  return noun + (has_low ? from : "") + (has_low && has_high ? " and" : "") + (has_high ? to : "");
}

bool Setting::is_number() const {
  return std::holds_alternative<double>(value) || std::holds_alternative<std::int64_t>(value);
}

bool Setting::flag() const { return expect<bool>(*this, "true or false"); }

double Setting::number(const Range& range) const {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  const double result = whole ? static_cast<double>(*whole) : real ? *real : std::nan("");
  if (range.contains(result)) return result;
  fail(fmt::format("must be {}, not {}{}", range.describe(), shown(*this),
                   is_list() ? sweep_hint : ""));
}

std::int64_t Setting::count(std::int64_t low, std::int64_t high) const {
  const auto* whole = std::get_if<std::int64_t>(&value);
  if (whole && *whole >= low && *whole <= high) return *whole;
  // Beyond 2^53 a real number no longer says which integer is meant.
  const auto limit = [](std::int64_t end) { return math::clamp(double(end), -0x1p53, 0x1p53); };
  return static_cast<std::int64_t>(number(Range::counts(limit(low), limit(high))));
}

const std::string& Setting::text() const { return expect<std::string>(*this, "text in quotes"); }

std::string Setting::choice(const std::vector<std::string>& options) const {
  const std::string word = is_text() ? text() : toml();
  for (const std::string& option : options) {
    if (lower(option) == lower(word)) return option;
  }
  if (options.size() == 1) {
    fail(fmt::format("cannot be {}: the only word that it takes is \"{}\"", shown(*this),
                     options[0]));
  }
  fail(fmt::format("must be one of {}, not {}{}", fmt::join(options, ", "), shown(*this),
                   is_list() ? sweep_hint : suggestion(word, options)));
}

std::filesystem::path Setting::file() const {
  std::filesystem::path path = origin.folder / text();
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) fail(fmt::format("names no file: {}", path.string()));
  return path;
}

const Setting::List& Setting::items() const { return expect<List>(*this, "a list in [brackets]"); }

std::vector<double> Setting::numbers(const Range& range) const {
  std::vector<double> result;
  for (const Setting& item : items()) result.push_back(item.number(range));
  return result;
}

std::vector<std::string> Setting::names() const {
  std::vector<std::string> result;
  for (const Setting& item : items()) {
    result.push_back(std::holds_alternative<std::int64_t>(item.value) ? item.toml() : item.text());
  }
  return result;
}

const std::vector<Setting>& Setting::fields() const {
  return expect<Table>(*this, "a table in { braces }").fields;
}

void Setting::allow_only(const std::vector<std::string>& known) const {
  for (const Setting& field : fields()) {
    if (std::ranges::find(known, field.name) != known.end()) continue;
    field.fail(fmt::format("is not a key here, where there are {}{}", fmt::join(known, ", "),
                           suggestion(field.name, known)));
  }
}

const Setting* Setting::find(std::string_view field) const {
  const auto found = std::ranges::find(fields(), field, &Setting::name);
  return found == fields().end() ? nullptr : &*found;
}

const Setting& Setting::at(std::string_view field) const {
  const Setting* found = find(field);
  if (found == nullptr) fail(fmt::format("needs a value for '{}'", field));
  return *found;
}

std::string Setting::toml() const {
  if (is_flag()) return flag() ? "true" : "false";
  if (is_text()) return toml_string(text());
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return fmt::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return fmt::to_string(*real);
  std::vector<std::string> parts;
  for (const Setting& part : is_list() ? items() : fields()) {
    parts.push_back(is_list() ? part.toml() : toml_key(part.name) + " = " + part.toml());
  }
  const std::string joined = fmt::to_string(fmt::join(parts, ", "));
  return is_list() ? fmt::format("[{}]", joined) : fmt::format("{{ {} }}", joined);
}

void Setting::fail(const std::string& problem) const {
  const bool is_default = origin.level == Origin::Level::fallback;
  throw InputError(fmt::format("{}: {}{} {}", origin.place, key,
                               is_default ? ", left at its default," : "", problem));
}

}  // namespace credence
