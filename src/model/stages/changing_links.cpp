#include "model/stages/changing_links.hpp"

#include <algorithm>

#include "model/model.hpp"
#include "model/storage.hpp"
#include "network/contacts.hpp"

namespace credence {
namespace {

Rewiring::Replace replacement_in(const Setting& setting) {
  const std::string word = setting.choice({"none", "random", "friend"});
  if (word == "none") return Rewiring::Replace::by_nobody;
  return word == "random" ? Rewiring::Replace::by_anyone : Rewiring::Replace::by_friend;
}

// It writes no field that the planner knows of, and so is never left out.
Stage of_link_keeper(const char* name, void (LinkKeeper::*work)(), std::vector<Field> reads = {}) {
  return {.name = name,
          .reads = std::move(reads),
          .order = Stage::Order::collective,
          .run = [work](const Agents& agents) { (Storage::of(agents).link_keeper->*work)(); }};
}

// Memories start on every link of a record, and the rest follows for the links of step 0.
void find_links_at_start(Model& model, const Stage& find) {
  const auto depends_on_step = [&](const Stage& stage) {
    const auto is_saved = [&](Field field) { return model.registry[field].saved; };
    const auto is_of_links = [&](Field field) {
      return model.registry[field].scope == Scope::link;
    };
    return std::ranges::none_of(stage.writes, is_saved) &&
           std::ranges::any_of(stage.writes, is_of_links);
  };
  Stages again{find};
  std::ranges::copy_if(model.start, std::back_inserter(again), depends_on_step);
  model.start = model.start + again;
}

}  // namespace

std::optional<Rewiring> Rewiring::read(Assembly& setup, std::vector<std::string>& notes) {
  const AgentValueReader& reader = setup.reader;
  const Setting* drop = nullptr;
  for (std::size_t group = 0; group < reader.groups() && !drop; ++group) {
    drop = setup.settings.peek(reader.prefix(group) + "links.drop");
  }
  if (!drop) return {};
  if (reader.roster().contacts) {
    drop->fail(
        "cannot be given together with network.time, whose record says which links each step has; "
        "to ignore a source, give it a social.trust of 0");
  }
  Rewiring rewiring{
      .sources = setup.field({.name = "sources", .scope = Scope::link, .saved = true}),
      .dropped = setup.field({.name = "dropped", .scope = Scope::link}),
      .dropping = setup.field({.name = "dropping"})};
  if (reader.roster().weighted) {
    rewiring.weights = setup.field({.name = "edges' weights", .scope = Scope::link, .saved = true});
  }
  const Setting& common = setup.settings.get("links.replace", "random");
  for (std::size_t group = 0; group < reader.groups(); ++group) {
    const bool drops = drop->key == "links.drop" || reader.override_of(group, "links.drop");
    const Setting* own = drops ? reader.override_of(group, "links.replace") : nullptr;
    rewiring.replace.push_back(replacement_in(own ? *own : common));
  }
  if (reader.roster().complete && std::ranges::count(rewiring.replace, Replace::by_nobody) == 0) {
    notes.emplace_back(
        "on a complete network there is no new source to take, so links.drop changes nothing; "
        "links.replace = \"none\" drops links for good");
  }
  return rewiring;
}

void add_link_changes(Assembly& setup, Model& model) {
  if (!model.links_change()) return;
  const Stages find{of_link_keeper("find links", &LinkKeeper::find_current)};
  model.step = find + model.step;
  model.review = find + model.review;
  if (!model.swaying.empty()) {
    model.swaying = Stages{of_link_keeper("find all links", &LinkKeeper::find_all)} + model.swaying;
  }
  if (model.contacts) {
    setup.decide(model.contacts->weighted() ? "weighted contacts" : "contacts");
    return find_links_at_start(model, find[0]);
  }
  model.step.push_back(of_link_keeper("rewire", &LinkKeeper::rewire,
                                      {model.rewiring->dropped, model.rewiring->dropping}));
  model.step = model.step + model.formulas.renewing;
}

}  // namespace credence
