// The grid of listed hypotheses, on which everything is a plain sum.
#include <algorithm>
#include <numeric>

#include "infer/grid.hpp"

namespace credence::infer {
namespace {

double value_of(const Atom& atom) { return atom.point.value; }

Point point_at(double value) { return {value, value < 0 ? 0 : math::log(value)}; }

class ListedGrid final : public Grid {
 public:
  ListedGrid(const std::vector<double>& hypotheses, const std::vector<double>& credences) {
    std::vector<Atom> possible;
    for (std::size_t i = 0; i < hypotheses.size(); ++i) {
      if (credences[i] > 0) possible.push_back({point_at(hypotheses[i]), credences[i]});
    }
    std::ranges::sort(possible, {}, value_of);
    const double origin = std::ranges::max(possible, {}, &Atom::credence).point.value;
    std::vector<double> shifts;
    for (const Atom& atom : possible) {
      shifts.push_back(atom.point.value - origin);
      before_.push_back(before_.back() + atom.credence);
    }
    set_atoms(std::move(possible), origin, shifts);
  }

  double below(double x) const override {
    return math::min(1,
                     before_[std::ranges::lower_bound(atoms(), x, {}, value_of) - atoms().begin()]);
  }

  double quantile(double chance) const override {
    const auto reached = std::lower_bound(before_.begin() + 1, before_.end() - 1, chance - 1e-12);
    return atoms()[reached - before_.begin() - 1].point.value;
  }

  double expect(const Function& function) const override {
    const std::size_t last = atoms().size() - 1;
    const double left = function(atoms()[0].point), right = function(atoms()[last].point);
    return atoms()[0].credence * left + sum_after(function, 0, left, last, right);
  }

  double mean_inverse() const override {
    double sum = 0;
    for (const auto& [point, credence] : atoms()) sum += credence / point.value;
    return sum;
  }

  double exceeds(const Grid& other) const override {
    return math::min(1, expect([&](const Point& point) { return other.below(point.value); }));
  }

  // Neighbours merge at their centre of mass.
  std::vector<Atom> thinned(std::size_t count) const override {
    std::vector<Atom> merged;
    double credence = 0, moment = 0;
    const double share = atoms().size() > count ? 1.0 / double(count) : 0;
    for (const Atom& atom : atoms()) {
      credence += atom.credence;
      moment += atom.credence * atom.point.value;
      if (credence < share && &atom != &atoms().back()) continue;
      merged.push_back({point_at(moment / credence), credence});
      credence = moment = 0;
    }
    return merged;
  }

 private:
  // Over the atoms after `first`, up to `last`, given the function's values at those two. As it is
  // monotonic, a long stretch with little change or little credence needs no look inside.
  double sum_after(const Function& function, std::size_t first, double left, std::size_t last,
                   double right) const {
    const double credence = before_[last + 1] - before_[first + 1];
    if (last - first <= 1 || std::abs(right - left) * credence < 1e-16) return credence * right;
    const std::size_t middle = (first + last) / 2;
    const double between = function(atoms()[middle].point);
    return sum_after(function, first, left, middle, between) +
           sum_after(function, middle, between, last, right);
  }

  std::vector<double> before_{0};  // the credence in all earlier atoms
};

}  // namespace

std::unique_ptr<Grid> list_grid(const std::vector<double>& hypotheses,
                                const std::vector<double>& credences) {
  return std::make_unique<ListedGrid>(hypotheses, credences);
}

void Credences::observe(double observed, double size) {
  const Experiment& experiment = problem_.experiment;
  if (!origin_) origin_ = experiment.counts() ? 0 : observed;
  evidence_.add(experiment.likelihood.evidence(observed - *origin_, size));
}

std::vector<double> Credences::now() const {
  std::vector<double> credences = problem_.log_weights;
  for (std::size_t i = 0; i < credences.size(); ++i) {
    const double hypothesis = problem_.hypotheses[i] - origin_.value_or(0);
    credences[i] += Likelihood::log_likelihood(
        evidence_.total(), problem_.experiment.likelihood.weights(hypothesis, 0));
  }
  const double largest = std::ranges::max(credences);
  for (double& credence : credences) credence = math::exp(credence - largest);
  const double sum = std::accumulate(credences.begin(), credences.end(), 0.0);
  for (double& credence : credences) credence /= sum;
  return credences;
}

}  // namespace credence::infer
