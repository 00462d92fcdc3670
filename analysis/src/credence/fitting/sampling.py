"""Importance sampling, as both methods do it.

A point is given by each key's normal score: the value that has the same quantile in a standard
normal distribution. Every prior is then that distribution, and no point is out of bounds.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, ndtri
from scipy.stats import multivariate_normal, qmc

DRAWS = 2000


class Posterior(NamedTuple):
    """Draws of equal weight."""

    method: str
    scores: NDArray[Any]  # by draw and key
    noise: NDArray[Any]  # standard deviations, by draw and quantity
    predictions: NDArray[Any]  # data that the fitted model could have given, by draw and value
    effective_draws: float
    converged: bool


@dataclass
class Proposal:
    """A mixture of normal distributions with equal weights."""

    centres: NDArray[Any]
    covariances: NDArray[Any]

    @classmethod
    def prior(cls, keys: int) -> Self:
        return cls(np.zeros((1, keys)), np.eye(keys)[None])

    @classmethod
    def around(cls, scores: NDArray[Any], widening: float) -> Self:
        """Wider than the draws by a factor, but in no direction much wider than the prior."""
        if scores.shape[1] == 0:
            return cls.prior(0)
        variances, directions = np.linalg.eigh(covariance(scores))
        variances = np.minimum(widening**2 * variances, np.maximum(1.2 * variances, 1.2))
        return cls(scores.mean(axis=0)[None], (directions * variances @ directions.T)[None])

    def draw(self, count: int, rng: np.random.Generator) -> NDArray[Any]:
        """Evenly spread, by a Sobol sequence."""
        cube = qmc.Sobol(self.centres.shape[1], seed=rng).random_base2((count - 1).bit_length())
        normal = ndtri(cube[:count].clip(1e-9, 1 - 1e-9))
        part = np.arange(count) * len(self.centres) // count
        factors = np.linalg.cholesky(self.covariances)[part]
        return np.asarray(self.centres[part] + np.einsum("nij,nj->ni", factors, normal))

    def log_density(self, scores: NDArray[Any]) -> NDArray[Any]:
        parts = [
            multivariate_normal(centre, spread).logpdf(scores).reshape(-1)
            for centre, spread in zip(self.centres, self.covariances, strict=True)
        ]
        return np.asarray(logsumexp(parts, axis=0, b=1 / len(parts)))

    def log_weights(self, scores: NDArray[Any]) -> NDArray[Any]:
        """What makes draws from this stand for draws from the prior."""
        return np.asarray(log_prior(scores) - self.log_density(scores))


def log_prior(scores: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(-0.5 * (scores**2).sum(axis=-1))


def covariance(scores: NDArray[Any]) -> NDArray[Any]:
    """Never singular."""
    matrix = np.atleast_2d(np.cov(scores.T))
    return np.asarray(matrix + (1e-8 * np.trace(matrix) + 1e-20) * np.eye(len(matrix)))


def normalised(log_weights: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.exp(log_weights - logsumexp(log_weights)))


def effective_size(weights: NDArray[Any]) -> float:
    """How many draws of equal weight these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def resample(weights: NDArray[Any], count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Places, each about as often as its weight says, in random order."""
    marks = (np.arange(count) + rng.random()) / count
    places = np.searchsorted(np.cumsum(weights), marks * weights.sum()).clip(0, len(weights) - 1)
    return rng.permutation(places)
