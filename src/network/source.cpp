#include "network/source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <credence/errors.hpp>
#include <cstdlib>
#include <cstring>

#include "core/text.hpp"
#include "network/connectivity.hpp"
#include "network/kinds/kind.hpp"
#include "network/shuffle.hpp"

namespace credence {
namespace {

// Past any cluster's memory, and far below where 64-bit counts overflow.
constexpr double most_arcs = 1e13;

// What files and generators share: redrawing, shuffling, and drawing until connected.
class Source : public NetworkSource {
 public:
  Source(Settings& settings, std::uint64_t seed, const NetworkContext& context)
      : seed_(seed),
        redraw_(settings.get("network.redraw", true).flag()),
        shuffle_(settings.get("network.shuffle", false).flag()),
        memo_(context.memo) {
    const Setting& connected = settings.get("network.connected", false);
    if (connected.flag()) connected_ = connected;
  }

  bool redraws() const final { return redraw_ && is_random(); }

  const std::string& identity() const final { return identity_; }

  void check_draws() const final {
    if (connected_ && is_random() && !memo_->connectable.contains(identity_)) whole(0);
  }

  Network whole(std::uint32_t replicate) const final {
    if (replicate > 0 && redraws()) return draw(replicate);
    const auto known = memo_->first_networks.find(identity_);
    if (known != memo_->first_networks.end()) return known->second;
    Network network = draw(0);
    if (connected_ && is_random()) memo_->connectable.insert(identity_);
    remember(network);
    return network;
  }

 protected:
  virtual bool original_is_random() const = 0;
  virtual Network original(std::uint32_t replicate, std::uint32_t attempt) const = 0;

  // For the end of a constructor. `origin` tells the original networks apart.
  void identify(const std::string& origin) {
    identity_ = !is_random() ? origin
                             : fmt::format("{} seed {} redraw {} shuffle {} connected {}", origin,
                                           seed_, redraw_, shuffle_, connected_.has_value());
  }

  bool is_random() const { return original_is_random() || (shuffle_ && !is_complete()); }
  bool needs_whole() const { return shuffle_ || (connected_ && original_is_random()); }

  std::uint64_t seed_;
  bool redraw_;
  bool shuffle_;
  std::optional<Setting> connected_;  // if it is true
  std::shared_ptr<NetworkMemo> memo_;

 private:
  // Only replicate 0 gives up. If it succeeds, so does every other in the end, and a study that
  // passed `check_draws` cannot fail here hours later.
  Network draw(std::uint32_t replicate) const {
    // A few seconds' worth, but enough for an even chance to succeed at any size.
    const double cost = (agents() + arcs()) * (shuffle_ ? 60 : 1);
    const auto attempts = std::uint32_t(math::clamp(1e8 / cost, 20, 1e6));
    for (std::uint32_t attempt = 0;; ++attempt) {
      Network network = original(replicate, attempt);
      if (shuffle_) {
        network = shuffled(network, {{seed_, Purpose::shuffle, attempt}, replicate, 0});
      }
      if (!connected_ || !is_random() || count_components(network) == 1) return network;
      if (attempt + 1 != attempts) continue;
      if (replicate == 0) {
        connected_->fail(
            fmt::format("cannot be met: none of {} was connected; give the network more edges",
                        counted(attempts, "draw")));
      }
      check_draws();
    }
  }

  void remember(const Network& network) const {
    constexpr double most_remembered = 1e6, overhead = 100;
    const double size = agents() + arcs() + overhead;
    if (size > most_remembered) return;
    if (memo_->size + size > most_remembered) {
      memo_->first_networks.clear();
      memo_->size = 0;
    }
    memo_->first_networks.emplace(identity_, network);
    memo_->size += size;
  }

  std::string identity_;
};

class Generated final : public Source {
 public:
  Generated(const Setting& kind, Settings& settings, std::uint64_t seed,
            const NetworkContext& context)
      : Source(settings, seed, context),
        kind_(kind),
        recipe_(read_recipe(kind, settings)),
        names_(recipe_.agents) {
    if (stores_edges() && arcs() > most_arcs) {
      kind.fail(fmt::format("{} would have {:.3g} arcs with these keys, and the limit is {:.0e}",
                            kind.text(), arcs(), most_arcs));
    }
    if (connected_ && !recipe_.connectable) {
      connected_->fail(fmt::format("cannot be met: this {} network has too few edges to connect {}",
                                   kind.text(), counted(agents(), "agent")));
    }
    std::string keys;
    for (const auto& [key, fallback] : settings.asked()) {
      const Setting* given = key.starts_with("network.") ? settings.peek(key) : nullptr;
      if (given != nullptr) keys += fmt::format("{} = {} ", key, given->toml());
    }
    identify(keys);
  }

  Agent agents() const override { return recipe_.agents; }
  double arcs() const override { return recipe_.arcs; }
  bool is_complete() const override { return recipe_.is_complete(); }
  bool directed() const override { return recipe_.directed; }
  bool weighted() const override { return false; }
  const Names& names() const override { return names_; }

  const AgentTable& attributes() const override {
    constexpr Agent most_labelled = 10'000'000;  // a column takes 36 bytes an agent on every rank
    const auto& starts = recipe_.block_starts;
    if (!attributes_.empty() || starts.empty() || agents() > most_labelled) return attributes_;
    AgentColumn column{.name = "block", .file = "network.sizes"};
    for (std::size_t block = 0; block < starts.size(); ++block) {
      column.cells.resize(block + 1 < starts.size() ? starts[block + 1] : agents(),
                          std::to_string(block));
    }
    column.lines.resize(agents());
    attributes_.push_back(std::move(column));
    return attributes_;
  }

  bool has_whole() const override { return true; }
  bool has_parts() const override { return recipe_.in_parts && !needs_whole(); }

  Network part(std::uint32_t replicate, const Ranks& ranks) const override {
    return generate(recipe_, {seed_, Purpose::network}, redraw_ ? replicate : 0, ranks);
  }

 private:
  bool stores_edges() const { return !is_complete() || directed(); }
  bool original_is_random() const override { return recipe_.random && !is_complete(); }

  Network original(std::uint32_t replicate, std::uint32_t attempt) const override {
    if (!stores_edges()) return Network::complete(agents());
    static const double memory = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
    const double needed = 8 * (agents() + arcs());
    if (needed > memory) {
      kind_.fail(
          fmt::format("{} needs {} to be drawn whole with these keys, and this machine has {}",
                      kind_.text(), format_bytes(needed), format_bytes(memory)));
    }
    return generate(recipe_, {seed_, Purpose::network, attempt}, replicate, Ranks());
  }

  Setting kind_;
  Recipe recipe_;
  Names names_;
  mutable AgentTable attributes_;  // made when first asked for
};

std::shared_ptr<const LoadedFile> load(const FileOptions& options, bool needs_whole,
                                       NetworkContext& context) {
  const Ranks& ranks = context.ranks;
  const bool allow_parts = context.allow_parts && ranks.size() > 1 && !needs_whole;
  for (auto [same, end] = context.files->equal_range(options.path); same != end; ++same) {
    const auto& file = same->second;
    if (file->options == options && (allow_parts || !file->in_parts)) return file;
  }
  const bool large = allow_parts && file_size(options.path) > whole_network_limit();
  NetworkFile contents = read_network(options, ranks, large);
  context.note(contents.note);
  const bool in_parts = large && ranks.any(!contents.network.is_whole());
  const std::uint64_t arcs =
      in_parts ? ranks.sum(contents.network.arcs()) : contents.network.arcs();
  const auto file = std::make_shared<LoadedFile>(
      LoadedFile{options, std::move(contents), in_parts, arcs, context.files->size()});
  context.files->emplace(options.path, file);
  return file;
}

class FromFile final : public Source {
 public:
  FromFile(Settings& settings, std::uint64_t seed, bool keep_loops, NetworkContext& context)
      : Source(settings, seed, context),
        file_(load(file_options(settings, keep_loops), shuffle_ || connected_, context)) {
    if (shuffle_ && file_->contents.contacts)
      settings.get("network.shuffle").fail("cannot be given together with network.time");
    identify(fmt::format("file {}", file_->number));
    if (!connected_ || shuffle_ || memo_->connectable.contains(identity())) return;
    if (const Agent components = count_components(network()); components > 1) {
      connected_->fail(fmt::format(
          "cannot be met: the file's network has {}; network.largest_component keeps the largest",
          counted(components, "component")));
    }
    memo_->connectable.insert(identity());
  }

  Agent agents() const override { return network().agents(); }
  double arcs() const override { return double(file_->arcs); }
  bool is_complete() const override {
    return has_whole() && !contacts() && network().is_complete();
  }
  bool directed() const override { return network().directed(); }
  bool weighted() const override { return network().weighted(); }
  const Names& names() const override { return file_->contents.names; }
  const AgentTable& attributes() const override { return file_->contents.attributes; }
  const ContactRecord* contacts() const override { return file_->contents.contacts.get(); }

  bool has_whole() const override { return !file_->in_parts; }
  bool has_parts() const override { return file_->in_parts; }
  Network part(std::uint32_t /*replicate*/, const Ranks& /*ranks*/) const override {
    return network();
  }

 private:
  const Network& network() const { return file_->contents.network; }
  bool original_is_random() const override { return false; }
  Network original(std::uint32_t /*replicate*/, std::uint32_t /*attempt*/) const override {
    return network();
  }

  std::shared_ptr<const LoadedFile> file_;
};

}  // namespace

std::uintmax_t whole_network_limit() {
  const char* text = std::getenv("CREDENCE_WHOLE_LIMIT");
  if (text == nullptr) return 256'000'000;
  double bytes = -1;
  const char* end = text + std::strlen(text);
  if (std::from_chars(text, end, bytes).ptr == end && bytes >= 0)
    return std::uintmax_t(std::min(bytes, 1e18));
  throw InputError(fmt::format("CREDENCE_WHOLE_LIMIT must be a number of bytes, not '{}'", text));
}

std::unique_ptr<NetworkSource> open_network(Settings& settings, std::uint64_t seed, bool keep_loops,
                                            NetworkContext& context) {
  const Setting* given = settings.one_of({"network.kind", "network.file"});
  if (given == nullptr) {
    std::string message = fmt::format(
        "{}: network.kind or network.file must be given, as in kind = \"cycle\" under [network]",
        settings.file_name());
    const std::vector<std::string> wanted{"network.kind", "network.file", "kind", "file"};
    for (const Setting* setting : settings.under("")) {
      if (nearest(setting->key, wanted).empty()) continue;
      message += fmt::format("; is {} ({}) meant for it?", setting->key, setting->origin.place);
      break;
    }
    throw InputError(message);
  }
  if (given->key == "network.kind")
    return std::make_unique<Generated>(*given, settings, seed, context);
  return std::make_unique<FromFile>(settings, seed, keep_loops, context);
}

}  // namespace credence
