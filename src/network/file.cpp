#include "network/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <credence/errors.hpp>

#include "core/scan.hpp"
#include "core/text.hpp"
#include "network/assemble.hpp"

namespace credence {
namespace {

// Below this, dividing the lines among the ranks saves less than their messages cost.
constexpr std::size_t least_bytes_to_divide = 1 << 18;

struct Format {
  std::string_view name;
  std::vector<std::string_view> extensions;
  Listing (*read)(const InputFile&, const FileOptions&);  // null for edge lists
  std::vector<std::string_view> keys;  // those of [network] that only some formats have
};

const std::array<Format, 12> formats{{
    {"edgelist", {}, nullptr, {"header", "source", "target", "relation", "time", "spelling"}},
    {"matrix", {}, read_matrix, {"header"}},
    {"adjacency", {".adjlist"}, read_adjacency, {"header", "source", "relation", "spelling"}},
    {"graphml", {".graphml", ".graphmlz"}, read_graphml, {"names", "index", "time"}},
    {"gexf", {".gexf"}, read_gexf, {"names", "time"}},
    {"gml", {".gml"}, read_gml, {"names", "time"}},
    {"pajek", {".net", ".paj", ".pajek"}, read_pajek, {"names", "relation", "time"}},
    {"ucinet", {".dl"}, read_ucinet, {"names", "relation"}},
    {"matrix-market", {".mtx", ".mm"}, read_matrix_market},
    {"metis", {".graph", ".metis"}, read_metis},
    {"dot", {".dot", ".gv"}, read_dot, {"names", "time"}},
    {"graph6", {".g6", ".graph6", ".s6", ".sparse6", ".d6"}, read_graph6, {"index"}},
}};

bool has_key(const Format& format, std::string_view key) {
  return std::ranges::count(format.keys, key) > 0;
}

bool has_extension(const Format& format, std::string_view extension) {
  return std::ranges::find(format.extensions, extension) != format.extensions.end();
}

const Format& chosen_format(const FileOptions& options) {
  const std::string_view name = options.format.empty() ? format_of(options.path) : options.format;
  return *std::ranges::find(formats, name, &Format::name);
}

// A format goes by its name or its extension, with or without hyphens.
std::string format_named(const Setting& setting) {
  std::string word = lower(setting.text());
  std::erase_if(word, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  if (is_one_of(word, {"edgelist", "edges", "txt", "csv", "tsv", "snap", "konect"}))
    return "edgelist";
  if (word == "matrixmarket") return "matrix-market";
  std::vector<std::string> names;
  for (const Format& format : formats) {
    names.emplace_back(format.name);
    if (has_extension(format, "." + word)) return names.back();
  }
  return setting.choice(names);
}

bool starts_like_ucinet(std::string_view start) {
  return take(start, "dl") &&
         !take_while(start, [](char c) { return is_space(c) || c == ','; }).empty() &&
         (start.starts_with('n') || start.starts_with("format")) && start.find('=') < 8;
}

// The format that the beginning of a file gives away, if any.
std::string_view apparent_format(std::string_view text) {
  const std::string start = lower(trim(text.substr(0, 2048)));
  std::string_view rest = start;
  const auto has = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  if (start.starts_with("%%matrixmarket") || start.starts_with("%matrixmarket"))
    return "matrix-market";
  if (start.starts_with("<") && has("<graphml")) return "graphml";
  if (start.starts_with("<") && has("<gexf")) return "gexf";
  if (start.starts_with(">>graph6<<")) return "graph6";
  while (rest.starts_with('%') || rest.starts_with("//")) take_line(rest);
  std::string_view line = take_line(rest);
  const std::string_view word = take_word(line);
  if (starts_like_ucinet(start)) return "ucinet";
  if (word == "*vertices" || word == "*network") return "pajek";
  if (is_one_of(word, {"graph", "digraph", "strict"}) && trim(line).ends_with('{')) return "dot";
  if ((word == "graph" || word == "creator") && has("[") && has("node")) return "gml";
  return "";
}

void refuse_mislabelled(const InputFile& file, const Format& format) {
  const std::string_view text = trim(file.text().substr(0, 2048));
  if (text.starts_with("<!DOCTYPE html") || text.starts_with("<html") ||
      text.starts_with("<!doctype html")) {
    file.fail(text.data(), "this is a web page, not a network: download the raw file");
  }
  if (text.starts_with("version https://git-lfs")) {
    file.fail(text.data(), "this is a Git LFS pointer, not a network: fetch the file itself");
  }
  if (text.starts_with("{\"") || text.starts_with("{\n") || text.starts_with("{\r")) {
    file.fail(text.data(), "this is JSON: save the network as GraphML, GML or an edge list");
  }
  const std::string_view apparent = apparent_format(text);
  if (apparent.empty() || apparent == format.name) return;
  file.fail(text.data(), fmt::format("this looks like {0}, not {1}: rename the file, or set "
                                     "network.format = \"{0}\"",
                                     apparent, format.name));
}

std::optional<bool> optional_flag(Settings& settings, const std::string& key) {
  const Setting* setting = settings.find(key);
  return setting != nullptr ? std::optional(setting->flag()) : std::nullopt;
}

std::string column_named(const Setting& setting) {
  return setting.is_number() ? std::to_string(setting.count(1, 1'000'000)) : setting.text();
}

void read_format_keys(Settings& settings, const Format& format, FileOptions& options) {
  const auto find = [&](const std::string& name) {
    return has_key(format, name) ? settings.find("network." + name) : nullptr;
  };
  if (const Setting* header = find("header")) options.header = header->flag();
  if (const Setting* index = find("index")) options.index = index->count(0, most_agents);
  if (const Setting* names = find("names")) options.name_attribute = names->text();
  if (const Setting* relation = find("relation")) options.relation = column_named(*relation);
  if (const Setting* spelling = find("spelling"))
    options.spelling = spelling->choice({"exact", "loose"});
  if (const Setting* time = find("time")) {
    options.time_column = column_named(*time);
    if (settings.peek("network.window") == nullptr)
      time->fail(
          "needs network.window, the length of a step in the times' units (seconds for dates)");
    options.window = settings.get("network.window").number(Range::positive());
    options.repeat = settings.get("network.repeat", false).flag();
  }
  const Setting* source = find("source");
  const Setting* target = find("target");
  if (target != nullptr && source == nullptr) target->fail("needs network.source as well");
  if (source != nullptr && target == nullptr && format.read == nullptr)
    source->fail("needs network.target as well");
  if (source != nullptr) options.source_column = column_named(*source);
  if (target != nullptr) options.target_column = column_named(*target);
}

// Many of their lines would pass for edges.
void refuse_unread_format(const InputFile& file) {
  if (!is_one_of(file.extension(), {".multiline_adjlist", ".tgf", ".sif", ".lgl", ".vna", ".gdf",
                                    ".gw", ".leda", ".dimacs", ".col", ".gr"}))
    return;
  throw InputError(
      fmt::format("{}: {} files cannot be read: save the network as GraphML or with one "
                  "edge a line, or set network.format = \"edgelist\" if it has that already",
                  file.name(), file.extension()));
}

}  // namespace

std::string_view format_of(const std::filesystem::path& file) {
  const std::string extension = inner_extension(file);
  for (const Format& format : formats) {
    if (has_extension(format, extension)) return format.name;
  }
  return formats[0].name;
}

FileOptions file_options(Settings& settings, bool keep_loops) {
  FileOptions options{.path = settings.get("network.file").file(),
                      .directed = optional_flag(settings, "network.directed"),
                      .reverse = optional_flag(settings, "network.reverse"),
                      .largest_component = settings.get("network.largest_component", false).flag(),
                      .keep_loops = keep_loops};
  if (const Setting* format = settings.find("network.format"))
    options.format = format_named(*format);
  if (const Setting* weight = settings.find("network.weight")) {
    if (weight->is_flag()) {
      options.use_weights = weight->flag();
    } else {
      options.weight_column = column_named(*weight);
    }
  }
  read_format_keys(settings, chosen_format(options), options);
  if (const Setting* table = settings.find("agents.file")) options.agent_table = table->file();
  return options;
}

NetworkFile read_network(InputFile file, const FileOptions& options, const Ranks& ranks,
                         bool in_parts) {
  const Format& format = chosen_format(options);
  refuse_mislabelled(file, format);
  if (options.format.empty()) refuse_unread_format(file);
  in_parts = in_parts && options.agent_table.empty();
  const bool divide = !options.largest_component && options.time_column.empty() &&
                      (in_parts || file.text().size() >= least_bytes_to_divide);
  const bool unspecified = format.read == nullptr && options.format.empty() &&
                           options.source_column.empty() && options.time_column.empty();
  const auto read = unspecified && is_named_matrix(file, options) ? read_matrix : format.read;
  Listing listing = read != nullptr ? read(file, options)
                                    : read_edge_list(file, options, divide ? ranks : Ranks());
  if (!options.time_column.empty() && listing.edges.empty())
    file.fail(file.end(), "the record has no contacts");
  if (listing.agents == 0) file.fail(file.end(), "the file ends without any agents or edges");
  if (has_key(format, "spelling")) settle_spellings(listing, file, options);
  file = InputFile("", "");  // the text is often larger than the network
  return assemble(std::move(listing), options, in_parts);
}

NetworkFile read_network(const FileOptions& options, const Ranks& ranks, bool in_parts) {
  // From here on all ranks see the same text, so they find the same faults.
  std::optional<InputFile> file;
  ranks.agree([&] { file.emplace(options.path); });
  const auto size = std::uint64_t{file.value().text().size()};
  if (ranks.reduce(Ranks::Op::min, size) != ranks.reduce(Ranks::Op::max, size)) {
    throw InputError(options.path.string() + " is not the same file on every rank");
  }
  const bool packed = is_one_of(options.path.extension().string(), {".gz"});
  return read_network(std::move(file.value()), options, ranks, in_parts && !packed);
}

}  // namespace credence
