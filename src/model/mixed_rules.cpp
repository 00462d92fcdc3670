#include "model/mixed_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "model/promises.hpp"
#include "model/stages/pooling.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

/// 1 for the members of some groups, and else 0.
Parameter members_of(Assembly& setup, const std::vector<bool>& groups) {
  std::vector<AgentValue> values;
  values.reserve(groups.size());
  for (const bool is_in : groups) values.push_back(AgentValue::constant(is_in ? 1 : 0));
  return setup.parameter(by_group(values));
}

void copy_where(const Agents& agents, const double* takers, Columns from, Columns to) {
  for (std::size_t c = 0; c < to.count; ++c) {
    agents.each([takers, from = from[c], to = to[c]](std::size_t i) {
      to[i] = math::select(takers[i] != 0, from[i], to[i]);
    });
  }
}

/// While it lives, only the `takers` of a tile can fail. The others' results are thrown away.
class Concerning {
 public:
  Concerning(const Agents& agents, const double* takers) : storage_(Storage::of(agents)) {
    storage_.concerned = takers;
  }
  Concerning(const Concerning&) = delete;
  ~Concerning() { storage_.concerned = nullptr; }

 private:
  Storage& storage_;
};

template <class Promise, class Part>
bool all_promise(const std::vector<Followed<Part>>& parts) {
  return std::ranges::all_of(parts, [](auto& one) { return promised<Promise>(*one.part); });
}

template <class... Promises>
class MixedRule final : public Rule, public Mix, public Promises... {
 public:
  MixedRule(Assembly& setup, std::vector<Followed<Rule>> rules) : rules_(std::move(rules)) {
    channels = 0;
    acts_alone = true;
    uses_weights = false;
    std::vector<bool> learns_first(setup.reader.groups());
    for (const auto& [rule, named_by, groups] : rules_) {
      followers_.push_back(members_of(setup, groups));
      first_channels_.push_back(std::exchange(channels, channels + rule->channels));
      pools_evidence |= rule->pools_evidence;
      uses_weights |= rule->uses_weights;
    }
    for (std::size_t g = 0; g < learns_first.size(); ++g)
      learns_first[g] = !of_group(g).pools_evidence;
    learns_first_ = members_of(setup, learns_first);
  }

  const Rule& of_group(std::size_t group) const override {
    return *std::ranges::find_if(rules_, [=](auto& one) { return one.groups[group]; })->part;
  }

  void start(const Agents& agents) const override {
    for (const Followed<Rule>& one : rules_) one.part->start(agents);
  }

  void send(const Agents& agents, Columns message) const override {
    if (pools_evidence) learn_unless_pooled(agents);
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      const Rule& rule = *rules_[r].part;
      write_message(rule, agents, message.slice(first_channels_[r], rule.channels));
    }
  }

  void absorb(const Agents& agents, const Inbox& inbox) const override {
    const Columns belief = agents.belief(), so_far = agents.scratch(belief.count);
    double* takers = agents.scratch()[0];
    agents.copy(belief, so_far);
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      const Rule& rule = *rules_[r].part;
      agents.each([takers, follows = agents[followers_[r]], always = rule.acts_alone ? 1.0 : 0.0,
                   hearing = inbox.wiring().other_weights](std::size_t i) {
        takers[i] = math::only_if(always + hearing[i] > 0, follows[i]);
      });
      const Concerning only(agents, takers);
      rule.absorb(agents, inbox.channels(first_channels_[r], rule.channels));
      copy_where(agents, takers, belief, so_far);
      agents.copy(so_far, belief);
    }
  }

 private:
  // The step has no stage for learning, since some agents wait for the exchange.
  void learn_unless_pooled(const Agents& agents) const {
    const Columns own = agents.scratch(2);
    agents.each([own, seen = agents.evidence(), learns = agents[learns_first_]](std::size_t i) {
      own[0][i] = math::only_if(learns[i] != 0, seen.total[i]);
      own[1][i] = math::only_if(learns[i] != 0, seen.size[i]);
    });
    agents.family().learn(agents, {own[0], own[1]});
  }

  std::vector<Followed<Rule>> rules_;
  std::vector<Parameter> followers_;
  std::vector<std::size_t> first_channels_;
  Parameter learns_first_;
};

template <class... Promises>
class MixedChoice final : public Choice, public Promises... {
 public:
  MixedChoice(Assembly& setup, std::vector<Followed<Choice>> choices, Promises... promises)
      : Promises(promises)..., choices_(std::move(choices)) {
    std::vector<AgentValue> chances(setup.reader.groups(), AgentValue::constant(0));
    bool explores = false;
    for (const auto& [choice, named_by, groups] : choices_) {
      followers_.push_back(members_of(setup, groups));
      hears_sources |= choice->hears_sources;
      explores |= choice->exploration.has_value();
      for (std::size_t g = 0; choice->exploration && g < groups.size(); ++g) {
        if (groups[g]) chances[g] = setup.registry[*choice->exploration];
      }
    }
    if (explores) exploration = setup.parameter(by_group(chances));
  }

  void appraise(const Agents& agents, Columns values) const override {
    each_by_its_own(agents, values,
                    [&](const Choice& choice, Columns own) { choice.appraise(agents, own); });
  }

  void heed(const Agents& agents, const Inbox& latest, Columns values) const override {
    each_by_its_own(agents, values,
                    [&](const Choice& choice, Columns own) { choice.heed(agents, latest, own); });
  }

 private:
  template <class Change>
  void each_by_its_own(const Agents& agents, Columns values, Change change) const {
    const Columns own = agents.scratch(values.count);
    for (std::size_t c = 0; c < choices_.size(); ++c) {
      const Concerning only(agents, agents[followers_[c]]);
      agents.copy(values, own);
      change(*choices_[c].part, own);
      copy_where(agents, agents[followers_[c]], own, values);
    }
  }

  std::vector<Followed<Choice>> choices_;
  std::vector<Parameter> followers_;
};

// Why a rule cannot share a network with others, and what to use; empty if it can.
std::string why_unmixable(Assembly& setup, const Followed<Rule>& one) {
  const Rule& rule = *one.part;
  if (promised<Polarizing>(rule)) {
    return "give everyone that rule, with a social.mistrust of 0 for those who take all evidence "
           "as it is, or a social.self_weight of 1 for those who hear nobody";
  }
  if (lower(one.named_by->text()) == "multiplicative") {
    return "its confidence grows without bound and would drown out all else; use \"geometric\", or "
           "a social.self_weight of 1 for those who hear nobody";
  }
  if (rule.sequential) return "it updates agents one after another; give everyone that rule";
  if (!rule.uses_weights && rule.channels > 0 && anyone_sets(setup, "social.trust")) {
    return "social.trust is not a weight under it as it is under them; use social.speak instead";
  }
  return {};
}

}  // namespace

const Rule& rule_of_group(const Rule& rule, std::size_t group) {
  const Mix* mixed = promised<Mix>(rule);
  return mixed ? mixed->of_group(group) : rule;
}

std::unique_ptr<Rule> mix(Assembly& setup, std::vector<Followed<Rule>> rules) {
  for (const Followed<Rule>& one : rules) {
    const std::string reason = why_unmixable(setup, one);
    if (reason.empty()) continue;
    const Setting& other = *rules[&one == rules.data() ? 1 : 0].named_by;
    one.named_by->fail(fmt::format("is {}, which does not mix with other rules, and {} is {}: {}",
                                   one.named_by->toml(), other.key, other.toml(), reason));
  }
  if (all_promise<NeedsEvidence>(rules)) {
    return std::make_unique<MixedRule<NeedsEvidence>>(setup, std::move(rules));
  }
  if (all_promise<Steady>(rules))
    return std::make_unique<MixedRule<Steady>>(setup, std::move(rules));
  return std::make_unique<MixedRule<>>(setup, std::move(rules));
}

std::unique_ptr<Choice> mix(Assembly& setup, std::vector<Followed<Choice>> choices) {
  for (const Followed<Choice>& one : choices) {
    const Wilful* wilful = promised<Wilful>(*one.part);
    if (wilful) return std::make_unique<MixedChoice<Wilful>>(setup, std::move(choices), *wilful);
  }
  if (all_promise<Greedy>(choices)) {
    return std::make_unique<MixedChoice<Greedy>>(setup, std::move(choices), Greedy());
  }
  return std::make_unique<MixedChoice<>>(setup, std::move(choices));
}

}  // namespace credence
