#include "model/model.hpp"

#include "core/text.hpp"
#include "model/catalogue.hpp"
#include "model/families/conjugate_family.hpp"
#include "model/families/grid.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {
namespace {

constexpr auto self_weight_key = "social.self_weight";

std::unique_ptr<Family> make_family(Setup& setup) {
  const std::string conjugate = setup.world->likelihood.conjugate();
  const Setting& family = setup.settings.get("belief.family", conjugate);
  if (family.choice({conjugate, "grid"}) == "grid") return std::make_unique<Grid>(setup);
  return make_conjugate_family(setup);
}

SelfWeight read_self_weight(Setup& setup) {
  const Range range = Range::probability();
  const Setting* base = setup.settings.find(self_weight_key);
  const bool from_loops = base && base->is_text() && base->choice({"network"}) == "network";
  const AgentValue given = base && !from_loops ? setup.reader.parse(*base, self_weight_key, range)
                                               : AgentValue::constant(std::nan(""));
  const AgentValue value = setup.reader.with_overrides(given, self_weight_key, range);
  return {value, from_loops, !from_loops && !(value.low < 1)};
}

}  // namespace

Model::Model(Settings& settings, std::uint64_t seed, const Roster& roster)
    : seed(seed), names(*roster.names), groups(settings, seed, roster) {
  AgentValueReader reader(settings, seed, roster, groups.names(), groups.named());
  Setup setup(settings, seed, reader);
  setup.world = (world = make_world(setup)).get();
  setup.family = (family = make_family(setup)).get();
  rule = make_rule(setup);
  judge = std::make_unique<Judge>(setup, *rule);
  self_weight = read_self_weight(setup);
  parameters = setup.parameters();
  memories = setup.memories();
}

bool Model::uses_loops(const Settings& settings) {
  const Setting* setting = settings.peek(self_weight_key);
  return setting && setting->is_text() && lower(setting->text()) == "network";
}

bool Model::is_bandit() const { return dynamic_cast<const Bandit*>(world.get()) != nullptr; }

}  // namespace credence
