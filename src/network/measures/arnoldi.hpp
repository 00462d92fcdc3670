// The eigenvalue of largest modulus of a large matrix that need not be symmetric.
#pragma once

#include <functional>
#include <optional>

#include "network/measures/eigen.hpp"

namespace credence {

using LinearMap = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

/// Nothing if it has not converged after about this many `products` with the matrix.
std::optional<std::complex<double>> largest_eigenvalue(const LinearMap& times,
                                                       const Eigen::VectorXd& start,
                                                       std::size_t products);

}  // namespace credence
