// Normal, gamma and beta draws for a tile, on vectors.
//
// A draw depends only on its own site and parameters, and is exact in distribution. It is not the
// one that `Stream` makes there. Parameters that make no sense, as a tile's filler may hold, give
// some draw in the usual range. `draws` must not be one of the parameters' columns.
#pragma once

#include "random/blocks.hpp"

namespace credence {

/// With mean 0 and standard deviation 1.
void normal_draws(const DrawSites& sites, double* draws);
/// With rate 1. Never exactly 0.
void gamma_draws(const DrawSites& sites, const double* shapes, double* draws);
/// Never exactly 0 or 1.
void beta_draws(const DrawSites& sites, const double* alphas, const double* betas, double* draws);

}  // namespace credence
