// The mixture of credences that are too remote to be plain numbers.
//
// A message has a plain credence for each hypothesis, and then its logarithm. One that is too small
// is sent as 0, and only then does the logarithm have to be there.
#pragma once

#include <credence/inbox.hpp>

namespace credence {

class RemoteMixture {
 public:
  /// Credences down to the first are sent. A sum above the second cannot miss the others.
  static constexpr double least_sent = 0x1p-510, least_mixed = 0x1p-450;

  static double as_sent(double credence) { return math::only_if(credence > least_sent, credence); }

  RemoteMixture(const Agents& agents, const Inbox& inbox, std::size_t hypotheses)
      : agents_(agents), inbox_(inbox), hypotheses_(hypotheses), room_(agents.scratch(2)) {}

  /// Where the weighted sum of a hypothesis's plain credences is too small, sets it to 0 and writes
  /// the logarithm of the whole mixture.
  void mend(std::size_t hypothesis, double* mixed, double* logs) const;

 private:
  const Agents& agents_;
  const Inbox& inbox_;
  std::size_t hypotheses_;
  Columns room_;
};

}  // namespace credence
