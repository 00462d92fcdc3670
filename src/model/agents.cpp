#include <credence/agents.hpp>

#include "random/blocks.hpp"

namespace credence {

void Agents::fill(double* column, double value) const {
  each([=](std::size_t i) { column[i] = value; });
}

void Agents::copy(const double* from, double* to) const {
  if (from != to) each([=](std::size_t i) { to[i] = from[i]; });
}

void Agents::copy(Columns from, Columns to) const {
  for (std::size_t c = 0; c < from.count; ++c) copy(from[c], to[c]);
}

const double* Agents::uniforms(const RandomKey& key) const {
  const Columns room = scratch(5);
  RandomWords words{};
  for (std::size_t w = 0; w < words.size(); ++w) {
    words[w] = reinterpret_cast<std::uint32_t*>(room[w + 1]);
  }
  random_blocks(key, cells_->replicates, cells_->numbers + first_, step(), size_, words);
  double* draws = room[0];
  each([=](std::size_t i) { draws[i] = uniform_of(words[0][i], words[1][i]); });
  return draws;
}

}  // namespace credence
