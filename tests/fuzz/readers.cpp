// A libFuzzer target for the file readers; the Makefile builds and starts it. CREDENCE_FUZZ names a
// format, or is "table". Any input must be refused with an InputError, or give a sound network that
// every writer can save and read back.
#include <algorithm>
#include <credence/errors.hpp>
#include <cstdlib>

#include "network/file.hpp"
#include "network/writers.hpp"

namespace credence {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void check_rows(const NetworkFile& file) {
  const Network& network = file.network;
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    const auto sources = network.sources(agent);
    require(std::ranges::adjacent_find(sources, std::greater_equal()) == sources.end());
    require(file.names.find(file.names.text(agent)) == agent);
    for (const Agent source : sources) {
      require(source < network.agents() && source != agent);
      require(network.directed() || std::ranges::binary_search(network.sources(source), agent));
    }
  }
  for (const AgentColumn& column : file.attributes)
    require(column.cells.size() == network.agents());
}

// Every link of a step is an edge of the whole network.
void check_contacts(const ContactRecord& record, const Network& network) {
  for (std::uint64_t step = 1; step <= std::min<std::uint64_t>(record.steps(), 100); ++step) {
    const auto [arcs, weights] = record.at(step);
    require(weights.size() == (record.weighted() ? arcs.size() : 0));
    for (const auto [source, target] : arcs)
      require(source == target || std::ranges::binary_search(network.sources(target), source));
  }
}

void check_round_trip(const NetworkFile& file, const char* name,
                      std::string (*write)(const Export&)) {
  std::string text;
  try {
    if (!write({file.network, file.names, file.attributes, [&](auto part) { text += part; }})
             .empty())
      return;
  } catch (const InputError&) {
    return;
  }
  const FileOptions options{
      .path = name, .reverse = false, .keep_loops = true, .spelling = "exact"};
  const NetworkFile copy = read_network(InputFile(name, text), options, {}, false);
  require(copy.network.agents() == file.network.agents() &&
          copy.network.directed() == file.network.directed() &&
          copy.network.weighted() == file.network.weighted());
  for (Agent agent = 0; agent < file.network.agents(); ++agent) {
    require(copy.names.text(agent) == file.names.text(agent));
    require(std::ranges::equal(copy.network.sources(agent), file.network.sources(agent)));
    require(copy.network.loop(agent) == file.network.loop(agent));
    require(!file.network.weighted() ||
            std::ranges::equal(copy.network.weights(agent), file.network.weights(agent)));
  }
}

// The last byte chooses the options, and a line end the defaults.
FileOptions choose_options(const std::string& format, const std::string& text) {
  const unsigned bits = text.empty() ? 0 : std::uint8_t(text.back() ^ '\n');
  FileOptions options{.path = text.size() % 2 == 0 ? "in.txt" : "in.csv", .format = format};
  if (bits % 4 > 1) options.directed = bits % 4 == 2;
  if (bits % 4 == 1) options.header = (bits & 4) != 0;
  options.largest_component = (bits & 8) != 0;
  options.keep_loops = (bits & 16) != 0;
  options.use_weights = bits / 32 != 1;
  if (bits / 32 == 4) options.weight_column = "3";
  if (bits / 32 == 5) options.name_attribute = "label";
  if (bits / 32 == 6) options.reverse = true;
  if (bits / 32 == 2) options.spelling = "loose";
  if (bits / 32 == 7) options.index = 1;
  // The byte before it chooses further keys, unless it is ASCII.
  const unsigned more = text.size() < 2 ? 0 : std::uint8_t(text[text.size() - 2]);
  if (format == "edgelist") options.format.clear();  // which lets a matrix show itself
  if (more < 128) return options;
  if ((more & 1) != 0) options.relation = (more & 2) != 0 ? "all" : "1";
  if ((more & 4) != 0) options.time_column = (more & 8) != 0 ? "t" : (more & 16) != 0 ? "1" : "3";
  if ((more & 32) != 0) {
    options.source_column = "2";
    options.target_column = (more & 64) != 0 ? "1" : "3";
  }
  return options;
}

void fuzz_network(const std::string& format, const std::string& text) {
  const FileOptions options = choose_options(format, text);
  std::optional<NetworkFile> file;
  try {
    file = read_network(InputFile(options.path, text), options, {}, false);
  } catch (const InputError&) {
    return;
  }
  if (file->network.agents() > 1000) return;
  check_rows(*file);
  // No writer saves a record's times.
  if (file->contacts) return check_contacts(*file->contacts, file->network);
  check_round_trip(*file, "out.txt", write_edge_list);
  check_round_trip(*file, "out.csv", write_csv);
  check_round_trip(*file, "out.tsv", write_tsv);
  check_round_trip(*file, "out.graphml", write_graphml);
  check_round_trip(*file, "out.gml", write_gml);
}

void fuzz_table(const std::string& text) {
  for (const Names& names : {Names(3), Names(std::vector<std::string>{"a", "b", "c d"})}) {
    try {
      if (!agents_added_by(InputFile("in.csv", text), names).empty()) continue;
      for (const AgentColumn& column : read_agent_table(InputFile("in.csv", text), names)) {
        column.equals(1, Setting{.value = "x"});
        column.number(0, Range::any(), names);
      }
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace
}  // namespace credence

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string format = std::getenv("CREDENCE_FUZZ");
  const std::string text(data, data + size);
  format == "table" ? credence::fuzz_table(text) : credence::fuzz_network(format, text);
  return 0;
}
