// Reads a network file of any format, as the keys of [network] direct.
#pragma once

#include <credence/settings.hpp>

#include "network/agent_table.hpp"
#include "network/contacts.hpp"
#include "network/names.hpp"
#include "network/network.hpp"

namespace credence {

struct FileOptions {
  std::filesystem::path path;
  std::string format;  // empty: from the file's name
  std::optional<bool> directed;
  std::optional<bool> reverse;
  bool use_weights = true;
  std::string weight_column;  // a name, or a number from 1; empty: the format's own
  std::string source_column;  // of an edge list, in the same way; both or neither
  std::string target_column;
  std::int64_t index = 0;
  bool largest_component = false;
  bool keep_loops = false;     // social.self_weight is "network"
  std::optional<bool> header;  // whether a table has one
  std::string name_attribute;  // the node attribute that names the agents; empty: the format's own
  std::string relation;        // a name, a number or "all"; empty unless stated
  std::string time_column;     // as `weight_column`; empty unless the file is a record of contacts
  double window = 1;           // the length of a step of that record
  bool repeat = false;
  std::string spelling;               // "exact" or "loose"; empty unless stated
  std::filesystem::path agent_table;  // agents.file, which may add agents

  bool operator==(const FileOptions&) const = default;
};

/// Asks for network.file and the keys that go with it.
FileOptions file_options(Settings& settings, bool keep_loops);

struct NetworkFile {
  /// Weights that are all the same are dropped, so that formats agree to the bit.
  Network network;
  Names names;
  AgentTable attributes;
  /// One line on what was read, assumed, merged and left unused.
  std::string note;
  std::shared_ptr<const ContactRecord> contacts;  // null without network.time
};

/// Collective. Every rank gets the whole network. With `in_parts`, a file that allows it leaves
/// each rank with only its `Interval::share` of the agents.
NetworkFile read_network(const FileOptions& options, const Ranks& ranks, bool in_parts);
/// The same for a file that is open already.
NetworkFile read_network(InputFile file, const FileOptions& options, const Ranks& ranks,
                         bool in_parts);

/// The format that a file's name stands for, as network.format spells it.
std::string_view format_of(const std::filesystem::path& file);

}  // namespace credence
