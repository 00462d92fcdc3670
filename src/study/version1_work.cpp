#include "study/version1_work.hpp"

#include "core/text.hpp"
#include "study/network_record.hpp"

namespace credence {
namespace {

std::string option_at(const Settings& settings, const char* key, const char* fallback) {
  const Setting* setting = settings.peek(key);
  return setting ? lower(setting->text()) : fallback;
}

std::string change_in_model(const Model& model, const Settings& settings) {
  const std::set<std::string> same_worlds{"coin", "poisson", "normal"};
  const std::set<std::string> same_rules{
      "none",           "average",  "linear",         "geometric",
      "multiplicative", "evidence", "geometric-odds", "multiplicative-odds"};
  const std::string world = option_at(settings, "world.kind", "coin");
  const std::string rule = option_at(settings, "social.rule", "average");
  if (model.stop->is_tested()) return "replicates now stop by other rules";
  if (!same_worlds.contains(world)) return "the world " + world + " may give other numbers now";
  if (!same_rules.contains(rule) || (rule == "linear" && model.family->is_grid())) {
    return "the rule " + rule + " may give other numbers now";
  }
  if (model.anchor && rule != "average") return "social.anchor now acts under the rule " + rule;
  if (model.judge->by() != Judge::By::nobody || model.judge->resolution()) {
    return "agents are now judged by other rules";
  }
  if (world != "normal" && model.shape.find("counts come from tables") == std::string::npos) {
    return "counts that have no tables are now drawn differently";
  }
  if (model.on_complete_network && model.rule->uses_weights && !model.self_weight.default_or_one) {
    return "self-weights on a complete network now round differently";
  }
  return {};
}

std::string change_in_groups(const Groups& groups, const Settings& settings) {
  if (!groups.view_names().empty()) return "groups that change nothing are now views";
  for (const std::string& name : groups.names()) {
    for (const char* way : {"share", "highest_degree", "lowest_degree", "column"}) {
      if (!settings.peek("groups." + name + '.' + way)) continue;
      return std::string("groups by ") + way + " may have other members now";
    }
  }
  return {};
}

bool has_edge(const Network& network, Agent source, Agent target, double weight) {
  if (source == target) return network.loop(target) == weight;
  const std::span<const Agent> sources = network.sources(target);
  const auto found = std::ranges::lower_bound(sources, source);
  if (found == sources.end() || *found != source) return false;
  return weight == (network.weighted() ? network.weights(target)[found - sources.begin()] : 1);
}

// Some files are read differently now, so the stored network has to vouch for this one.
bool is_stored_network(const NetworkSource& source, const h5::Group& stored) {
  if (!source.has_whole() || !stored.has("source")) return false;
  const Network network = source.whole(0);
  const h5::Box edges = stored.dataset("source").extent();
  if (h5::volume(stored.dataset("agent").extent()) != network.agents() ||
      (stored.number("directed") != 0) != network.directed() ||
      h5::volume(edges) != count_share_of_edges(network, Ranks())) {
    return false;
  }
  for (const h5::Box& piece : h5::pieces_of(edges, 1 << 20)) {
    const auto sources = stored.dataset("source").read<std::uint64_t>(piece);
    const auto targets = stored.dataset("target").read<std::uint64_t>(piece);
    const auto weights = stored.dataset("weight").read<double>(piece);
    for (std::size_t e = 0; e < sources.size(); ++e) {
      if (std::max(sources[e], targets[e]) >= network.agents()) return false;
      if (!has_edge(network, sources[e], targets[e], weights[e])) return false;
    }
  }
  return true;
}

}  // namespace

std::string change_since_version_1(Study& study, std::size_t index, OldResult& old) {
  BatchResources resources;
  const std::shared_ptr<const Condition> condition = study.make_condition(index, resources);
  const Settings settings = study.file().settings(index);
  std::string change = change_in_model(condition->model, settings);
  if (change.empty()) change = change_in_groups(condition->model.groups, settings);
  if (!change.empty()) return change;
  if (const Setting* shuffle = settings.peek("network.shuffle"); shuffle && shuffle->flag()) {
    return "network.shuffle may give other networks now";
  }
  if (!settings.peek("network.file")) return {};
  const bool is_same =
      old.trajectories() > 0 &&
      is_stored_network(*condition->source, old.file().group("agents/" + std::to_string(index)));
  return is_same ? "" : "the network's file may be read differently now";
}

}  // namespace credence
