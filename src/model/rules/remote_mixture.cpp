#include "model/rules/remote_mixture.hpp"

namespace credence {

void RemoteMixture::mend(std::size_t hypothesis, double* mixed, double* logs) const {
  const auto is_remote = [=](std::size_t i) { return !(mixed[i] > least_mixed); };
  if (!vectorize_any(agents_.size(), is_remote)) return;
  const auto log_of = [plain = hypothesis, log = hypotheses_ + hypothesis](const Message& message) {
    const double if_remote = math::select(message[plain] > 0, -infinity, message[log]);
    return math::select(message.weight > 0, if_remote, -infinity);
  };
  // About the largest term, so that the sum cannot underflow.
  double *largest = room_[0], *sums = room_[1];
  agents_.each([=](std::size_t i) {
    largest[i] = std::numeric_limits<double>::lowest();
    sums[i] = 0;
  });
  inbox_.fold<1>({largest}, [=](std::size_t, const Message& message, auto& most) {
    most[0] = math::max(most[0], log_of(message));
  });
  inbox_.fold<1, true>({sums}, [=](std::size_t i, const Message& message, auto& sum) {
    sum[0] += message.weight * math::exp(log_of(message) - largest[i]);
  });
  agents_.each([=](std::size_t i) { logs[i] = largest[i] + math::log(sums[i]); });
  const auto has_plain_part = [=](std::size_t i) {
    return math::only_if(is_remote(i), mixed[i]) > 0;
  };
  if (!vectorize_any(agents_.size(), has_plain_part)) return;
  agents_.each([=](std::size_t i) {
    logs[i] = math::select(mixed[i] > 0, math::log_add(logs[i], math::log(mixed[i])), logs[i]);
  });
  agents_.each([=](std::size_t i) { mixed[i] = math::only_if(!is_remote(i), mixed[i]); });
}

}  // namespace credence
