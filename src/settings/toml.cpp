#include "settings/toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <credence/errors.hpp>
#include <fstream>
#include <sstream>

#include "core/text.hpp"

namespace credence {
namespace {

constexpr std::uintmax_t largest_file = 64 << 20;
constexpr std::size_t most_keys = 20'000, most_key_parts = 32, longest_key = 1000;

[[noreturn]] void refuse_deep_key(const std::string& place) {
  throw InputError(fmt::format("{}: a key may have at most {} parts and {} characters", place,
                               most_key_parts, longest_key));
}

void check_key(const std::string& key, const std::string& place) {
  const std::size_t dots = std::ranges::count(key, '.');
  if (dots >= most_key_parts || key.size() > longest_key) refuse_deep_key(place);
}

// The length of the string in quotes, of any of TOML's four kinds, with which `text` starts.
std::size_t quoted_length(std::string_view text) {
  const char quote = text[0];
  const std::string triple(3, quote);
  const std::string_view mark = text.substr(0, text.starts_with(triple) ? 3 : 1);
  std::size_t end = mark.size();
  while (end < text.size() && !text.substr(end).starts_with(mark)) {
    end += quote == '"' && text[end] == '\\' ? 2 : 1;
  }
  // A long string may end in quotes of its own.
  return std::min(mark.size() == 3 ? text.find_first_not_of(quote, end) : end + 1, text.size());
}

// The parser recurses once for each dot of a key, with no limit, so dots are counted beforehand.
toml::table parse_shallow(std::string_view text, const std::string& name) {
  std::size_t dots = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const char next = rest[0];
    if (next == '=' || next == ',' || next == '\n') dots = 0;
    if (next == '.' && ++dots >= most_key_parts) {
      refuse_deep_key(fmt::format("{}:{}", name, 1 + std::count(text.data(), rest.data(), '\n')));
    }
    std::size_t length = 1;
    if (next == '"' || next == '\'') length = quoted_length(rest);
    if (next == '#') length = std::min(rest.find('\n'), rest.size());
    rest.remove_prefix(length);
  }
  return toml::parse(text);
}

// A list counts as one, whatever it holds.
std::size_t count_keys(const Setting& setting) {
  if (!setting.is_table()) return 1;
  std::size_t count = 0;
  for (const Setting& field : setting.fields()) count += count_keys(field);
  return count;
}

Setting convert(const toml::node& node, Setting setting, const Origin& document);

Setting::Table convert_table(const toml::table& table, const std::string& key,
                             const Origin& document) {
  // The parser sorts by name, but the order written decides the order of axes.
  std::vector<std::pair<const toml::key*, const toml::node*>> fields;
  for (const auto& [name, node] : table) fields.emplace_back(&name, &node);
  std::ranges::sort(fields, [](const auto& a, const auto& b) {
    return a.first->source().begin < b.first->source().begin;
  });
  Setting::Table result;
  for (const auto& [field, node] : fields) {
    const std::string name(field->str());
    result.fields.push_back(convert(
        *node, {key.empty() ? name : fmt::format("{}.{}", key, name), name, {}, {}}, document));
  }
  return result;
}

Setting convert(const toml::node& node, Setting setting, const Origin& document) {
  setting.origin = document;
  setting.origin.line = node.source().begin.line;
  if (document.level == Origin::Level::file) {
    setting.origin.place += fmt::format(":{}", node.source().begin.line);
  }
  check_key(setting.key, setting.origin.place);
  if (const auto* table = node.as_table()) {
    setting.value = convert_table(*table, setting.key, document);
  } else if (const auto* array = node.as_array()) {
    Setting::List items;
    for (const toml::node& item : *array) items.push_back(convert(item, setting, document));
    setting.value = std::move(items);
  } else if (node.is_boolean()) {
    setting.value = node.ref<bool>();
  } else if (node.is_integer()) {
    setting.value = node.ref<std::int64_t>();
  } else if (node.is_floating_point()) {
    setting.value = node.ref<double>();
  } else if (node.is_string()) {
    setting.value = node.ref<std::string>();
  } else {
    setting.fail("is a date or a time, which no key takes; put it in quotes");
  }
  return setting;
}

// Whether the value on a line starts as `kind = cycle` does, the commonest slip.
bool has_bare_word(std::string_view text, std::size_t line) {
  while (--line > 0) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  const std::size_t start = text.find_first_not_of("= [", text.find('='));
  if (start == std::string_view::npos) return false;
  text.remove_prefix(start);
  return std::isalpha(std::uint8_t(text[0])) && !text.starts_with("true") &&
         !text.starts_with("false");
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& name,
                   const std::filesystem::path& folder) {
  try {
    Setting document = convert(parse_shallow(text, name), {}, {name, folder, Origin::Level::file});
    if (count_keys(document) <= most_keys) return document;
    throw InputError(fmt::format("{} has {}, and the limit is {}", name,
                                 counted(count_keys(document), "key"), counted(most_keys, "key")));
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}:{}: this is not valid TOML. {}{}", name, line,
                                 error.description(),
                                 has_bare_word(text, line) ? "; text goes in \"quotes\"" : ""));
  }
}

std::string read_settings_text(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = file_size(file, error);
  std::ifstream in(file, std::ios::binary);
  if (!error && !in) error.assign(errno, std::generic_category());
  if (error) throw InputError(fmt::format("cannot read {}: {}", file.string(), error.message()));
  if (size > largest_file) {
    throw InputError(fmt::format("{} holds {}, too much for a run file (the limit is {})",
                                 file.string(), format_bytes(size), format_bytes(largest_file)));
  }
  return {std::istreambuf_iterator<char>(in), {}};
}

Setting parse_assignment(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  std::string key = boost::trim_copy(std::string(assignment.substr(0, equals)));
  std::erase(key, '"');
  if (equals == std::string_view::npos || key.empty()) {
    throw InputError(fmt::format("--set needs KEY=VALUE, not '{}'", assignment));
  }
  const std::string text = boost::trim_copy(std::string(assignment.substr(equals + 1)));
  const Origin origin{"--set", {}, Origin::Level::command_line};
  check_key(key, origin.place);
  Setting setting{key, key.substr(key.rfind('.') + 1), origin, text};
  try {
    const toml::table table = parse_shallow("value = " + text, origin.place);
    return convert(table.at("value"), setting, origin);
  } catch (const toml::parse_error&) {
    return setting;
  }
}

std::string toml_string(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(std::string(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_key(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, plain) ? std::string(name) : toml_string(name);
}

}  // namespace credence
