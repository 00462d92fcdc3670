"""The posterior of a model without chance, whose data differ from it only by their noise.

The likelihood is exact, and adaptive multiple importance sampling (Cornuet and others, 2012) weighs
the points of all rounds by it. While too few of them lie in the posterior, the next round aims at
a flattened one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import logsumexp, ndtr

from ..errors import InputError
from .observed import Noise
from .sampling import (
    DRAWS,
    Posterior,
    Proposal,
    covariance,
    effective_size,
    log_prior,
    normalised,
    resample,
)
from .simulator import Simulator

METHOD = "importance sampling with the exact likelihood"
ENOUGH_DRAWS, MOST_ROUNDS = 400, 24
KERNELS = 16


def posterior(
    simulator: Simulator, noise: Noise, effort: int, rng: np.random.Generator
) -> Posterior:
    data, keys = simulator.data, len(simulator.space.keys)
    counts = np.bincount(data.quantities)
    if noise.known is None and counts.min() <= keys + 1:
        raise InputError(
            f"{counts.min()} values are too few to infer both the keys and the noise in them; give "
            "its standard deviation as noise="
        )
    proposals, size = [Proposal.prior(keys)], 256 * (keys + 1) * effort
    scores, squares = np.empty((0, keys)), np.empty((0, len(counts)))
    rounds: list[NDArray[Any]] = []
    while True:
        points = proposals[-1].draw(size, rng)
        rounds.append(simulator.round(ndtr(points), 1)[:, 0])
        errors = data.of_each_quantity((noise.values - rounds[-1]) ** 2)
        scores = np.vstack([scores, points])
        squares = np.vstack([squares, np.transpose([some.sum(axis=1) for some in errors])])
        fits = _log_likelihoods(squares, counts, noise)
        base = log_prior(scores) - logsumexp([p.log_density(scores) for p in proposals], axis=0)
        weights = normalised(base + fits)
        converged = effective_size(weights) >= ENOUGH_DRAWS * effort
        if converged or len(rounds) == MOST_ROUNDS:
            break
        flattened = _flattened(base, fits, 10 * keys + 10)
        proposals.append(_kernels(scores[resample(flattened, DRAWS, rng)], rng))

    chosen = resample(weights, DRAWS, rng)
    if noise.known is None:
        sds = np.sqrt(squares[chosen] / rng.chisquare(counts, (DRAWS, len(counts))))
    else:
        sds = np.tile(noise.known, (DRAWS, 1))
    exact = np.array([rounds[point // size][point % size] for point in chosen])
    predictions = exact + noise.draw(sds, rng)
    return Posterior(METHOD, scores[chosen], sds, predictions, effective_size(weights), converged)


def _log_likelihoods(squares: NDArray[Any], counts: NDArray[Any], noise: Noise) -> NDArray[Any]:
    """An unknown standard deviation is integrated out, under a prior uniform in its logarithm."""
    terms = counts * np.log(squares) if noise.known is None else squares / noise.known**2
    return np.where(np.isnan(terms).any(axis=1), -np.inf, -0.5 * terms.sum(axis=1))


def _flattened(base: NDArray[Any], fits: NDArray[Any], size: float) -> NDArray[Any]:
    """Weights with the highest power of the likelihood that leaves them this effective size."""

    def weights(log_power: float) -> NDArray[Any]:
        return normalised(base + np.exp(log_power) * (fits - fits.max()))

    def surplus(log_power: float) -> float:
        return effective_size(weights(log_power)) - size

    lowest = -60
    if surplus(0) >= 0:
        return weights(0)
    return weights(lowest if surplus(lowest) <= 0 else brentq(surplus, lowest, 0, xtol=0.01))


def _kernels(draws: NDArray[Any], rng: np.random.Generator) -> Proposal:
    """Most follow their neighbourhood, as a curved ridge or a second peak needs. A quarter are as
    wide as all the draws, for the tails."""
    whole = covariance(draws)
    whitened = np.linalg.solve(np.linalg.cholesky(whole), draws.T).T
    centres, spreads = [draws.mean(axis=0)] * (KERNELS // 4), [3 * whole] * (KERNELS // 4)
    for centre in whitened[rng.choice(len(draws), KERNELS - len(centres))]:
        nearest = np.argsort(((whitened - centre) ** 2).sum(axis=1))
        neighbours = draws[nearest[: len(draws) // 3]]
        centres.append(neighbours.mean(axis=0))
        spreads.append(2.5 * covariance(neighbours) + 1e-3 * whole)
    return Proposal(np.array(centres), np.array(spreads))
