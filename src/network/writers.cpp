#include "network/writers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <credence/errors.hpp>

#include "core/records.hpp"
#include "core/scan.hpp"
#include "core/table.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

template <class Spell>
std::vector<std::string> spell_names(const Export& out, Spell spell) {
  std::vector<std::string> names;
  names.reserve(out.network.agents());
  for (Agent a = 0; a < out.network.agents(); ++a) names.push_back(spell(out.names.text(a)));
  return names;
}

// Whether a reader could take it for a lost name, or part of it for a separator, quote or comment.
bool is_awkward(std::string_view name, bool between_blanks) {
  return name.find_first_of(between_blanks ? ",;|\"\t\r\n " : ",;|\"\t\r\n") !=
             std::string_view::npos ||
         name.find_first_of("#%{(") == 0 || name.find("{'") != std::string_view::npos ||
         trim(name) != name || lost_name(name);
}

std::string in_quotes(std::string_view name) {
  std::string cell = is_guarded_formula(name) ? "\"'" : "\"";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

bool all_stand_for_integers(const Export& out) {
  for (Agent agent = 0; agent < out.network.agents(); ++agent) {
    if (!integer_name(out.names.text(agent))) return false;
  }
  return true;
}

std::string write_rows(const Export& out, const std::vector<std::string>& names, char separator,
                       std::string_view type) {
  for (Agent agent = 0; !out.names.are_integers() && agent < names.size(); ++agent) {
    if (const auto problem = spreadsheet_error(out.names.text(agent)))
      throw InputError(*problem + ", or write .graphml");
  }
  std::vector<bool> listed(names.size());
  std::string row;
  out.for_each_edge([&](Agent source, Agent target, double weight) {
    listed[source] = listed[target] = true;
    row.assign(names[source]).append(1, separator).append(names[target]);
    if (!type.empty()) row.append(1, separator).append(type);
    if (out.network.weighted()) fmt::format_to(std::back_inserter(row), "{}{}", separator, weight);
    out.put(row += '\n');
  });
  std::vector<std::string> lost;
  if (const auto alone = std::count(listed.begin(), listed.end(), false); alone > 0) {
    lost.push_back(counted(alone, "agent") + " without edges");
  }
  if (!out.names.are_integers() && all_stand_for_integers(out))
    lost.emplace_back("the difference between names like 1 and 1.0");
  if (!out.attributes.empty()) lost.emplace_back("the node attributes");
  if (lost.empty()) return "";
  return fmt::format("an edge list leaves out {}; .graphml and .gml keep everything",
                     fmt::join(lost, " and "));
}

// With the columns that Gephi expects.
std::string write_table(const Export& out, char separator) {
  out.put(fmt::format("Source{0}Target{0}Type", separator));
  out.put(out.network.weighted() ? fmt::format("{}Weight\n", separator) : "\n");
  const auto names = spell_names(out, [=](const std::string& name) {
    if (is_guarded_formula(name)) return in_quotes(name);
    std::string cell = csv_text(name);
    return cell == name && is_awkward(name, separator == '\t') ? in_quotes(name) : cell;
  });
  return write_rows(out, names, separator, out.network.directed() ? "Directed" : "Undirected");
}

// GraphML's word for the narrowest type that keeps every value.
std::string_view type_of(const AgentColumn& column) {
  const auto all = [&](auto fits) {
    return std::ranges::all_of(column.cells,
                               [&](const std::string& cell) { return cell.empty() || fits(cell); });
  };
  const auto is_plain_number = [](std::string_view cell) {
    const bool numeral =
        cell.find_first_not_of("-+.eE0123456789") == std::string_view::npos && parse_number(cell);
    return numeral && (cell.find_first_of(".eE") != std::string_view::npos || integer_name(cell));
  };
  if (all([](std::string_view cell) { return parse_integer(cell) && integer_name(cell); }))
    return "long";
  if (all(is_plain_number)) return "double";
  return all([](std::string_view cell) {
    return is_one_of(cell, {"true", "false"});
  })
             ? "boolean"
             : "string";
}

// In ASCII, with numbered entities, which XML and GML share.
std::string escape(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::uint32_t letter = take_letter(text);
    const bool plain = letter >= ' ' && letter <= '~' && letter != '&' && letter != '"' &&
                       letter != '<' && letter != '>';
    escaped += plain ? std::string(1, char(letter)) : fmt::format("&#{};", letter);
  }
  return escaped;
}

std::string xml_text(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && !is_space(char(c)); })) {
    throw InputError("GraphML cannot hold the control character in " + excerpt(text) +
                     ": write .gml instead");
  }
  return escape(text);
}

// GML's reals must have a point.
std::string gml_number(std::string number) {
  const std::size_t exponent = number.find_first_of("eE");
  if (exponent != std::string::npos && number.find('.') == std::string::npos)
    number.insert(exponent, ".0");
  return number;
}

// A key for each attribute: letters, digits and underscores, and unlike every other.
std::vector<std::string> gml_keys(const AgentTable& attributes) {
  std::set<std::string> taken{"id", "label", "node", "edge"};
  std::vector<std::string> keys;
  for (const AgentColumn& column : attributes) {
    std::string key = column.name;
    std::ranges::replace_if(
        key, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    if (std::isalpha(std::uint8_t(key[0])) == 0) key.insert(0, "x");
    if (taken.contains(lower(key))) key += fmt::format("_{}", keys.size() + 1);
    while (!taken.insert(lower(key)).second) key += '_';
    keys.push_back(key);
  }
  return keys;
}

}  // namespace

std::string write_edge_list(const Export& out) {
  out.put(out.network.directed() ? "# Directed graph\n" : "# Undirected graph\n");
  out.put(out.network.weighted() ? "# source target weight\n" : "# source target\n");
  auto names = spell_names(out, std::identity());
  if (std::ranges::any_of(names, [](const std::string& name) { return is_awkward(name, true); })) {
    for (std::string& name : names) name = in_quotes(name);
  }
  return write_rows(out, names, ' ', "");
}

std::string write_csv(const Export& out) { return write_table(out, ','); }
std::string write_tsv(const Export& out) { return write_table(out, '\t'); }

std::string write_graphml(const Export& out) {
  const bool weighted = out.network.weighted();
  out.put(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
      "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
  const auto put_key = [&](const auto& id, const char* domain, std::string_view name,
                           std::string_view type) {
    out.put(fmt::format("  <key id=\"{}\" for=\"{}\" attr.name=\"{}\" attr.type=\"{}\"/>\n", id,
                        domain, xml_text(name), type));
  };
  for (std::size_t c = 0; c < out.attributes.size(); ++c) {
    put_key(fmt::format("d{}", c), "node", out.attributes[c].name, type_of(out.attributes[c]));
  }
  if (weighted) put_key("weight", "edge", "weight", "double");
  out.put(
      fmt::format("  <graph edgedefault=\"{}directed\">\n", out.network.directed() ? "" : "un"));
  const auto names = spell_names(out, xml_text);
  for (Agent agent = 0; agent < names.size(); ++agent) {
    out.put(fmt::format("    <node id=\"{}\">", names[agent]));
    for (std::size_t c = 0; c < out.attributes.size(); ++c) {
      const std::string& cell = out.attributes[c].cells[agent];
      if (!cell.empty()) out.put(fmt::format("<data key=\"d{}\">{}</data>", c, xml_text(cell)));
    }
    out.put("</node>\n");
  }
  out.for_each_edge([&](Agent source, Agent target, double weight) {
    out.put(fmt::format("    <edge source=\"{}\" target=\"{}\"", names[source], names[target]));
    out.put(weighted ? fmt::format("><data key=\"weight\">{}</data></edge>\n", weight) : "/>\n");
  });
  out.put("  </graph>\n</graphml>\n");
  return "";
}

std::string write_gml(const Export& out) {
  const auto keys = gml_keys(out.attributes);
  std::vector<bool> numeric;
  std::vector<std::string> renamed;
  for (std::size_t c = 0; c < keys.size(); ++c) {
    numeric.push_back(is_one_of(type_of(out.attributes[c]), {"long", "double"}));
    if (keys[c] != out.attributes[c].name)
      renamed.push_back(excerpt(out.attributes[c].name) + " as " + keys[c]);
  }
  out.put(fmt::format("graph [\n  directed {:d}\n", out.network.directed()));
  for (Agent agent = 0; agent < out.network.agents(); ++agent) {
    out.put(fmt::format("  node [\n    id {}\n    label \"{}\"\n", agent,
                        escape(out.names.text(agent))));
    for (std::size_t c = 0; c < keys.size(); ++c) {
      const std::string& cell = out.attributes[c].cells[agent];
      if (cell.empty()) continue;
      out.put(fmt::format("    {} {}\n", keys[c],
                          numeric[c] ? gml_number(cell) : '"' + escape(cell) + '"'));
    }
    out.put("  ]\n");
  }
  out.for_each_edge([&](Agent source, Agent target, double weight) {
    out.put(fmt::format("  edge [\n    source {}\n    target {}\n", source, target));
    if (out.network.weighted()) out.put("    weight " + gml_number(fmt::to_string(weight)) + "\n");
    out.put("  ]\n");
  });
  out.put("]\n");
  if (renamed.empty()) return "";
  return fmt::format("to suit GML, attributes were renamed: {}", fmt::join(renamed, ", "));
}

}  // namespace credence
