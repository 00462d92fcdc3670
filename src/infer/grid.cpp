#include "infer/grid.hpp"

namespace credence::infer {

void Grid::set_atoms(std::vector<Atom> atoms, double origin, const std::vector<double>& shifts) {
  atoms_ = std::move(atoms);
  double total = 0, mean_shift = 0, variance = 0;
  for (const Atom& atom : atoms_) total += atom.credence;
  for (Atom& atom : atoms_) atom.credence /= total;
  for (std::size_t i = 0; i < atoms_.size(); ++i) mean_shift += atoms_[i].credence * shifts[i];
  for (std::size_t i = 0; i < atoms_.size(); ++i) {
    variance += atoms_[i].credence * (shifts[i] - mean_shift) * (shifts[i] - mean_shift);
  }
  mean_ = origin + mean_shift;
  sd_ = std::sqrt(variance);
}

}  // namespace credence::infer
