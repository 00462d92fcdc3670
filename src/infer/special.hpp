// Distribution functions that stay quick and accurate for parameters of any size.
#pragma once

namespace credence::infer {

double normal_cdf(double z);
double normal_quantile(double chance);
/// With rate 1.
double gamma_cdf(double shape, double x);
double beta_cdf(double a, double b, double x);

/// The chance that two Poisson counts with these means are equal and not 0.
double poisson_scoring_tie(double a, double b);

}  // namespace credence::infer
