// The grid that follows a density. Sums over evenly spaced points converge exponentially for its
// moments; whatever has an edge, such as a tail's share, is integrated between the points.
#include <algorithm>
#include <numbers>

#include "infer/cdf.hpp"
#include "infer/grid.hpp"

namespace credence::infer {
namespace {

constexpr double widest_step = 0.015;
constexpr std::size_t cells_in_panel = 32;

class FittedGrid final : public Grid {
 public:
  explicit FittedGrid(const Target& target) : target_(target) {
    const double span = target.last() - target.first();
    cells_ = cells_in_panel * std::size_t(std::ceil(span / (widest_step * cells_in_panel)));
    step_ = span / double(cells_);
    std::vector<Atom> points;
    std::vector<double> shifts;
    for (std::size_t i = 0; i <= cells_; ++i) {
      const Target::Site site = target.at(position(i));
      points.push_back({site.point, math::exp(site.log_density)});
      shifts.push_back(site.shift);
      before_.push_back(i == 0 ? 0 : before_.back() + mass(position(i - 1), position(i)));
    }
    set_atoms(std::move(points), target.peak(), shifts);
  }

  double below(double x) const override { return below_offset(target_.offset_of(x, 1 - x)); }

  double quantile(double chance) const override {
    const auto reached = [&](double at) { return below_position(at) >= chance; };
    return target_.at(least(target_.first(), target_.last(), reached)).point.value;
  }

  double expect(const Function& function) const override {
    // A monotonic function that is the same at both ends of a panel is constant within it.
    double sum = 0, left = function(atoms()[0].point);
    for (std::size_t i = 0, next = cells_in_panel; i < cells_; i = next, next += cells_in_panel) {
      const double right = function(atoms()[next].point), panel = before_[next] - before_[i];
      const bool flat = std::abs(right - left) * panel < 1e-15 * before_.back();
      sum += flat ? left * panel : integrate(function, position(i), position(next));
      left = right;
    }
    return sum / before_.back();
  }

  // Dividing the density by the parameter makes another, whose mean is the inverse of this one.
  double mean_inverse() const override {
    Kernel divided = target_.kernel();
    divided.power -= 1;
    return divided.power < 1e-10 ? infinity : 1 / FittedGrid(Target(divided)).mean();
  }

  double exceeds(const Grid& other) const override {
    const auto& rival = dynamic_cast<const FittedGrid&>(other);
    // Offsets are taken from the sharper peak, which rounding would wipe out far from 0.
    if (rival.target_.offset_at(1) < target_.offset_at(1)) return 1 - rival.exceeds(*this);
    return race(rival.cdf_by_offset(target_.offset_of_peak(rival.target_)), cdf_by_offset(0)).first;
  }

  std::vector<Atom> thinned(std::size_t count) const override {
    const std::size_t stride = std::max<std::size_t>(1, cells_ / count);
    std::vector<Atom> kept;
    for (std::size_t i = 0; i <= cells_; i += stride) {
      const auto& [point, credence] = atoms()[i];
      if (credence > 1e-14) kept.push_back({point, credence * double(stride)});
    }
    return kept;
  }

 private:
  double position(std::size_t point) const { return target_.first() + double(point) * step_; }

  // Within one cell, by Gauss's two points.
  double mass(double from, double to) const {
    const double half = (to - from) / 2, reach = half * std::numbers::inv_sqrt3;
    return half * (math::exp(target_.at(from + half - reach).log_density) +
                   math::exp(target_.at(from + half + reach).log_density));
  }

  double below_position(double at) const {
    const double cell = std::floor((at - target_.first()) / step_);
    if (cell < 0 || cell >= double(cells_)) return cell < 0 ? 0 : 1;
    const auto i = std::size_t(cell);
    return math::min(1, (before_[i] + mass(position(i), at)) / before_.back());
  }

  double below_offset(double offset) const { return below_position(target_.position_at(offset)); }

  Cdf cdf_by_offset(double of_peak) const {
    return {[this, of_peak](double offset) { return below_offset(offset - of_peak); },
            of_peak + target_.offset_at(target_.first()),
            of_peak + target_.offset_at(target_.last())};
  }

  // Lobatto's four points and Kronrod's seven (Gander and Gautschi 2000). Both take in the ends,
  // so no step of the function can slip between the points.
  double integrate(const Function& function, double from, double to) const {
    const double half = (to - from) / 2, middle = from + half;
    const auto at = [&](double where) {
      const Target::Site site = target_.at(where);
      return math::exp(site.log_density) * function(site.point);
    };
    const auto both = [&](double x) { return at(middle - half * x) + at(middle + half * x); };
    const double ends = both(1), inner = both(std::sqrt(0.2)), outer = both(std::sqrt(2.0 / 3));
    const double lobatto = half * (ends + 5 * inner) / 6;
    const double kronrod = half * (77 * ends + 432 * outer + 625 * inner + 672 * at(middle)) / 1470;
    if (std::abs(kronrod - lobatto) < 1e-10 * before_.back() || half < 1e-11) return kronrod;
    return integrate(function, from, middle) + integrate(function, middle, to);
  }

  Target target_;
  std::size_t cells_;
  double step_;
  std::vector<double> before_;  // the unnormalised mass up to each point
};

}  // namespace

std::unique_ptr<Grid> fit_grid(const Target& target) {
  return std::make_unique<FittedGrid>(target);
}

}  // namespace credence::infer
