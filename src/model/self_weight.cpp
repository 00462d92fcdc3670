#include "model/self_weight.hpp"

#include "core/text.hpp"
#include "model/mixed_rules.hpp"

namespace credence {
namespace {

constexpr auto self_weight_key = "social.self_weight";

bool can_be_one(const AgentValue& value) { return value.high == 1 && value.distinct < infinity; }

}  // namespace

SelfWeight::SelfWeight(Assembly& setup, const Rule& rule) {
  const AgentValueReader& reader = setup.reader;
  std::vector<AgentValue> values(reader.groups(), AgentValue::constant(std::nan("")));
  bool all_alike = true;
  for (std::size_t group = 0; group < reader.groups(); ++group) {
    const std::string key = reader.prefix(group) + self_weight_key;
    const Setting* setting = setup.settings.peek(key);
    values[group] = values[0];
    const bool names_loops =
        setting && group == 0 && setting->is_text() && setting->choice({"network"}) == "network";
    AgentValue own = values[0];
    if (setting && !names_loops)
      own = reader.parse(*setting, self_weight_key, Range::probability());
    // Any other value lets a group hear where the rest do not.
    const bool matters = (group == 0 ? rule : rule_of_group(rule, group)).uses_weights ||
                         can_be_one(own) || can_be_one(values[0]);
    if (setting && !matters) continue;
    setup.settings.find(key);
    from_loops |= names_loops;
    if (!setting || reader.is_empty(group)) continue;
    values[group] = own;
    deafens |= can_be_one(own);
    all_alike &= group == 0;
  }
  value = all_alike ? values[0] : by_group(values);
  default_or_one = !from_loops && !(value.low < 1);
  setup.may_differ_by_lane(self_weight_key);
  setup.decide(from_loops ? "loops" : default_or_one ? "equal weights" : "self-weights");
}

bool SelfWeight::uses_loops(const Settings& settings) {
  const Setting* setting = settings.peek(self_weight_key);
  return setting && setting->is_text() && lower(setting->text()) == "network";
}

}  // namespace credence
