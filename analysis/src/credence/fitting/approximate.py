"""The posterior of a model with chance in it, by approximate Bayesian computation.

A regression learns to estimate the keys from a simulated data set (Fearnhead and Prangle, 2012).
The simulations whose estimates are nearest the data's are kept, and moved by what is left of the
difference (Beaumont, Zhang and Balding, 2002). Each round simulates around the last posterior.

Conditions share their random numbers, so a round has only as many runs of luck as it has
replicates. It therefore needs hundreds. And a regression would learn those runs by heart and look
too sure, so each replicate is estimated by a regression that has never seen it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ..errors import InputError
from .observed import Noise, Observed
from .patterns import patterns
from .sampling import DRAWS, Posterior, Proposal, effective_size, normalised, resample
from .simulator import Simulator

METHOD = "approximate Bayesian computation"
POINTS, REPLICATES, PILOT_REPLICATES = 128, 768, 96
MOST_ROUNDS, MOST_VALUES, MOST_COMPONENTS = 8, 4000, 48
FOLDS = 4
KEPT = 0.025  # of a round's simulations
# Of a proposal over the last posterior. Much noise would blunt the regression, so that gets less.
WIDENING, WIDENING_OF_NOISE = 2, 1.4


class Round(NamedTuple):
    """Simulations, by point and replicate."""

    scores: NDArray[Any]  # of the keys, and then of any unknown noise
    log_weights: NDArray[Any]
    values: NDArray[Any]  # with noise


def posterior(
    simulator: Simulator, noise: Noise, effort: int, rng: np.random.Generator
) -> Posterior:
    data, keys = simulator.data, len(simulator.space.keys)
    if len(data.values) > MOST_VALUES:
        raise InputError(
            f"observed has {len(data.values):,} values, and a model with chance in it can be "
            f"fitted to {MOST_VALUES:,}; keep fewer steps or agents, or fit a series"
        )
    unknown = len(data.quantity_names) * (noise.known is None)
    proposals = Proposal.prior(keys), Proposal.prior(unknown)
    points, replicates = POINTS * max(1, keys // 2), PILOT_REPLICATES
    while True:
        simulated = _simulate(simulator, noise, proposals, (points, replicates), rng)
        places, scores, weights = _nearest(simulated, _features(data, simulated, noise.values))
        chosen = resample(weights, DRAWS, rng)
        of_keys, of_noise = np.hsplit(scores[chosen], [keys])
        narrower = Proposal.around(of_keys, WIDENING)
        is_pilot = replicates == PILOT_REPLICATES
        settled = _change(proposals[0], narrower) < (3 if is_pilot else 1.6)
        if not is_pilot and (settled or simulator.rounds == MOST_ROUNDS):
            break
        if settled or simulator.rounds == MOST_ROUNDS - 1:
            replicates = effort * (REPLICATES if len(data.values) < 1000 else REPLICATES // 2)
        proposals = narrower, Proposal.around(of_noise, WIDENING_OF_NOISE)

    point, replicate = np.unravel_index(places, simulated.log_weights.shape)
    effective = effective_size(np.bincount(replicate, weights))
    predictions = simulated.values[point[chosen], replicate[chosen]]
    sds = _standard_deviations(noise, of_noise)
    return Posterior(METHOD, of_keys, sds, predictions, effective, settled and effective > 50)


def _change(old: Proposal, new: Proposal) -> float:
    """By what factor the new one is narrower, or by how many of the old widths it has moved, in the
    direction where that is most."""
    whitening = np.linalg.inv(np.linalg.cholesky(old.covariances[0]))
    variances = np.linalg.eigvalsh(whitening @ new.covariances[0] @ whitening.T)
    shift = np.linalg.norm(whitening @ (new.centres[0] - old.centres[0]))
    return float(max(variances.min() ** -0.5, 1.5 * shift))


def _standard_deviations(noise: Noise, scores: NDArray[Any]) -> NDArray[Any]:
    """An unknown one is uniform in its logarithm, from next to nothing to twice the data's."""
    if noise.known is not None:
        return np.broadcast_to(noise.known, (*scores.shape[:-1], len(noise.known)))
    low, high = noise.added / 2, 2 * noise.scales
    return np.asarray(low * (high / low) ** ndtr(scores))


def _simulate(
    simulator: Simulator,
    noise: Noise,
    proposals: tuple[Proposal, Proposal],
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> Round:
    of_keys, of_noise = proposals
    points = of_keys.draw(shape[0], rng)
    values = simulator.round(ndtr(points), shape[1])
    log_weights = of_keys.log_weights(points)[:, None] + np.zeros(shape)
    noise_scores = np.empty((*shape, 0))
    if noise.known is None:  # which costs nothing to draw anew for each simulation
        drawn = rng.permutation(of_noise.draw(log_weights.size, rng))
        log_weights += of_noise.log_weights(drawn).reshape(shape)
        noise_scores = drawn.reshape(*shape, -1)
    for some, scores in zip(values, noise_scores, strict=True):
        some += noise.draw(_standard_deviations(noise, scores), rng)
    failed = np.isnan(values).any(axis=2)  # these cannot have given the data
    log_weights[failed], values[failed] = -np.inf, values[~failed][0]
    scores = np.concatenate([np.repeat(points[:, None], shape[1], axis=1), noise_scores], axis=2)
    return Round(scores, log_weights, values)


def _features(
    data: Observed, simulated: Round, observed: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """What the regression sees of the simulations and of the data: the values, or their principal
    components if they are many, and their patterns."""
    values = simulated.values
    sample = values[:, :: max(1, values.shape[1] // 8)].reshape(-1, values.shape[2])
    centre, scale = sample.mean(axis=0), sample.std(axis=0)
    # How the keys move the values comes first. Shared random numbers show that clearly.
    signal = _components((values.mean(axis=1) - centre) / scale, simulated.scores.shape[2] + 2)
    signal = signal[:, : values.shape[2] // 4]
    rest = (sample - centre) / scale
    rest -= rest @ signal @ signal.T
    directions = np.hstack(
        [signal, _components(rest, min(MOST_COMPONENTS, len(signal) - signal.shape[1]))]
    )

    def features(rows: NDArray[Any]) -> NDArray[Any]:
        standard = (rows - centre) / scale
        residuals = (standard - standard @ signal @ signal.T) * scale
        named = patterns(data, rows, residuals)
        return np.column_stack([standard @ directions, *named.values()])

    return np.array([features(rows) for rows in values]), features(observed[None])[0]


def _components(rows: NDArray[Any], count: int) -> NDArray[Any]:
    """The leading principal directions, as columns."""
    return np.asarray(np.linalg.svd(rows, full_matrices=False)[2][:count].T)


def _nearest(
    simulated: Round, features: tuple[NDArray[Any], NDArray[Any]]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The simulations that are kept: their flat places, adjusted scores and weights."""
    misses = _misses(simulated.scores, *features).reshape(-1, simulated.scores.shape[2])
    scores, log_weights = simulated.scores.reshape(misses.shape), simulated.log_weights.ravel()
    # In units of the posterior's width, so that a key which the data do not inform costs nothing.
    widths = np.atleast_2d(np.cov((scores - misses).T))
    distances = np.einsum("ni,ij,nj->n", misses, np.linalg.inv(widths), misses)
    distances[np.isinf(log_weights)] = np.inf
    count = min(max(400, int(KEPT * len(distances))), np.isfinite(distances).sum())
    places = np.argsort(distances)[:count]
    weights = normalised(log_weights[places])
    design = np.column_stack([np.ones(count), misses[places]]) * np.sqrt(weights)[:, None]
    slopes = np.linalg.lstsq(design, scores[places] * np.sqrt(weights)[:, None], rcond=None)[0][1:]
    # Data unlike any simulation must not be extrapolated to.
    reach = np.clip(0, misses[places].min(axis=0), misses[places].max(axis=0))
    return places, scores[places] - (misses[places] - reach) @ slopes, weights


def _misses(scores: NDArray[Any], features: NDArray[Any], observed: NDArray[Any]) -> NDArray[Any]:
    """For each simulation, its estimate of the scores less the data's."""
    centre, scale = features.mean(axis=(0, 1)), features.std(axis=(0, 1)) + 1e-300
    x, y = (features - centre) / scale, scores - scores.mean(axis=(0, 1))
    folds = [np.s_[:, fold::FOLDS] for fold in range(FOLDS)]
    flat = [(x[fold].reshape(-1, x.shape[2]), y[fold].reshape(-1, y.shape[2])) for fold in folds]
    xx = np.array([a.T @ a for a, _ in flat])
    xy = np.array([a.T @ b for a, b in flat])
    slopes = _ridge(xx, xy, y[..., 0].size)
    misses = np.empty_like(y)
    for fold, slope in zip(folds, slopes, strict=True):
        misses[fold] = (x[fold] - (observed - centre) / scale) @ slope
    return np.asarray(misses)


def _ridge(xx: NDArray[Any], xy: NDArray[Any], count: int) -> NDArray[Any]:
    """For each fold, the slopes from the other folds, with each target's best penalty."""
    penalties = count * np.logspace(-8, 2, 11)[:, None, None, None] * np.eye(xx.shape[1])
    slopes = np.linalg.solve(xx.sum(axis=0) - xx + penalties, xy.sum(axis=0) - xy)
    errors = (slopes * (xx @ slopes - 2 * xy)).sum(axis=(1, 2))  # by penalty and target
    best = errors.argmin(axis=0)
    return np.stack([slopes[penalty, ..., target] for target, penalty in enumerate(best)], axis=-1)
