// Where the networks of one condition come from: a file or a generator, as [network] says.
#pragma once

#include <credence/settings.hpp>
#include <functional>
#include <map>
#include <memory>

#include "network/file.hpp"

namespace credence {

/// A file as the ranks have read it.
struct LoadedFile {
  FileOptions options;
  NetworkFile contents;
  bool in_parts;
  std::uint64_t arcs;  // on all ranks together
  std::size_t number;  // among the files of its context
};

using LoadedFiles = std::multimap<std::filesystem::path, std::shared_ptr<const LoadedFile>>;

/// What has been worked out about the networks of each `identity`.
struct NetworkMemo {
  std::set<std::string> connectable;
  std::map<std::string, Network> first_networks;  // of replicate 0, while they are few and small
  double size = 0;                                // their agents and arcs
};

/// What the conditions of a study share when they set up their networks.
struct NetworkContext {
  Ranks ranks;
  /// False if every rank needs the whole network, as under `--split replicates`.
  bool allow_parts = true;
  /// Told once about each file that is read.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  /// The files read so far, so that a sweep reads each once. Copies of a context share them.
  std::shared_ptr<LoadedFiles> files = std::make_shared<LoadedFiles>();
  std::shared_ptr<NetworkMemo> memo = std::make_shared<NetworkMemo>();
};

class NetworkSource {
 public:
  virtual ~NetworkSource() = default;

  virtual Agent agents() const = 0;
  /// Exact, or the expectation for a random network. An undirected edge is two arcs.
  virtual double arcs() const = 0;
  /// Whether every network from here is complete.
  virtual bool is_complete() const = 0;
  virtual bool directed() const = 0;
  virtual bool weighted() const = 0;
  /// Whether replicates differ in their networks.
  virtual bool redraws() const = 0;
  virtual const Names& names() const = 0;
  virtual const AgentTable& attributes() const = 0;
  /// The links of each step; null without network.time. `whole` has all that are ever there.
  virtual const ContactRecord* contacts() const { return nullptr; }

  /// Sources of one context with the same identity have the same agents, and the same network in
  /// each replicate. It is the same on every rank.
  virtual const std::string& identity() const = 0;
  /// Refuses now what `whole` would refuse later: a `network.connected` that no draw meets. It may
  /// draw replicate 0's network, once for each identity, and does not communicate.
  virtual void check_draws() const = 0;

  /// Whether `whole` may be called. False only for a file that was read in parts.
  virtual bool has_whole() const = 0;
  /// The network of a replicate, a pure function of the settings, the seed and the replicate.
  /// It does not communicate.
  virtual Network whole(std::uint32_t replicate) const = 0;

  /// Whether `part` may be called. Never for `complete`, whose whole takes no memory.
  virtual bool has_parts() const = 0;
  /// This rank's `Interval::share` of the same network. Collective; no rank holds the whole.
  virtual Network part(std::uint32_t replicate, const Ranks& ranks) const = 0;
};

/// A file or a network of more bytes than this is held in parts, where that is possible.
std::uintmax_t whole_network_limit();

/// Asks for the keys of [network] and checks them. It generates nothing, so it is quick, but it
/// reads a file that `context` has not seen, and is collective over `context.ranks` for that.
std::unique_ptr<NetworkSource> open_network(Settings& settings, std::uint64_t seed, bool keep_loops,
                                            NetworkContext& context);

}  // namespace credence
