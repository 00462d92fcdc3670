// Takes links down for a step. A link that is down is not there: the step's weights are worked out
// on the links that are left, and an agent with none hears nobody.
//
// Each cause has an `Outage` of its own, which starts from the weights that the one before it left.
#pragma once

#include "model/self_weight.hpp"
#include "model/stages/pooling.hpp"

namespace credence {

class Outage {
 public:
  /// Follows `pooling.weighing`, and takes its place. So make it before whatever listens.
  Outage(Setup& setup, const SelfWeight& self_weight, Pooling& pooling, std::string name,
         bool by_arm = false);

  /// A link that is up has a positive share, even if its listener gives others no weight.
  const Weighing& weighing() const { return after_; }

  /// The outage's stage. `run` calls `keep`, and needs the fields that it `reads` and `hears`.
  Stage stage(const std::vector<Field>& reads, std::vector<Field> hears,
              std::function<void(const Agents&)> run) const;
  /// A stage that takes down the links from the agents whose `speaks` is 0.
  Stage silencing(Field speaks) const;

  /// Keeps the links for which `is_up(i, message)`, where a message holds the source's `heard`.
  /// An agent always hears itself.
  template <class IsUp>
  void keep(const Agents& agents, Field heard, IsUp is_up) const {
    const Inbox inbox(agents, heard, before_);
    const double* earlier = earlier_shares(agents, inbox.wiring());
    double *shares = agents[after_.shares][0], *left = agents.zeros(), *counts = agents.zeros();
    inbox.fold<2>({left, counts}, [=, nobody = inbox.wiring().nobody](
                                      std::size_t i, const Message& message, auto& sums) {
      const double of_source = math::only_if(message.source != nobody, earlier[message.link]);
      const double share = math::only_if(!message.own, math::only_if(is_up(i, message), of_source));
      shares[message.link] = share;
      sums[0] += share;
      sums[1] += share > 0 ? 1 : 0;
    });
    share_out(agents, inbox.wiring(), left, counts);
  }

 private:
  const double* earlier_shares(const Agents& agents, const Inbox::Wiring& wiring) const;
  void share_out(const Agents& agents, const Inbox::Wiring& earlier, const double* left,
                 const double* counts) const;

  std::string name_;
  bool by_arm_, from_loops_;
  Parameter self_weight_;
  std::optional<Weighing> before_;
  Weighing after_;
};

}  // namespace credence
