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
    return convert(toml::parse(text), {}, {name, folder, Origin::Level::file});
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
  Setting setting{key, key.substr(key.rfind('.') + 1), origin, text};
  try {
    const toml::table table = toml::parse("value = " + text);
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
