// Binomial and Poisson draws for a tile whose laws are too varied to have tables.
//
// A draw depends only on its own site and parameters, and is exact in distribution. It is not the
// one that `Stream` makes there. Parameters that make no sense, as a tile's filler may hold, give
// 0. `draws` must not be one of the parameters' columns.
#pragma once

#include "random/blocks.hpp"

namespace credence {

void binomial_draws(const DrawSites& sites, const double* trials, const double* chances,
                    double* draws);
void poisson_draws(const DrawSites& sites, const double* means, double* draws);

}  // namespace credence
