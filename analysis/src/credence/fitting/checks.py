"""What the data identify, and whether the fitted model can produce them."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from .observed import Noise, Observed
from .patterns import DISTANCE, patterns
from .sampling import Posterior

UNINFORMED = 0.7  # a 95% interval that holds more of the prior than this has hardly narrowed it
ENTANGLED = 0.25  # one that holds more than this is wide, if other keys would fix the key
RARE = 0.005


class Checks:
    def __init__(self, keys: list[str], posterior: Posterior, data: Observed, noise: Noise) -> None:
        self.notes: list[str] = []
        self.plausible = self._check_predictions(posterior.predictions, data, noise)
        quantiles = ndtr(posterior.scores)
        self.identified = [self._check_key(keys, quantiles, k) for k in range(len(keys))]
        if not posterior.converged:
            self.notes.append(
                f"The fit did not settle: its draws are worth {posterior.effective_draws:.0f} "
                "independent ones, so the intervals are rough. Raise effort, or fit fewer keys."
            )

    def _check_predictions(self, predictions: NDArray[Any], data: Observed, noise: Noise) -> bool:
        """Ranks the data among the predictions by their most unusual pattern."""
        pool = np.vstack([noise.values, predictions])
        found = patterns(data, pool, pool - predictions.mean(axis=0))
        table = np.column_stack(list(found.values()))
        deviations = (table - table.mean(axis=0)) / (table.std(axis=0) + 1e-300)
        # The model was fitted to these data, so it is no fault that it comes closer to them.
        is_distance = np.array([name.startswith(DISTANCE) for name in found])
        deviations[is_distance & (deviations < 0)] = 0
        oddness = np.abs(deviations).max(axis=1)
        if np.mean(oddness >= oddness[0]) > RARE:
            return True
        worst = np.abs(deviations[0]).argmax()
        self.notes.append(
            "The model cannot produce these data with any values that the priors allow: "
            f"{list(found)[worst]} is {'higher' if deviations[0, worst] > 0 else 'lower'} than in "
            "nearly all of its fitted runs. The intervals do not hold for a wrong model."
            + " The stated noise is part of the model."
            * (noise.known is not None)
        )
        if data.by_agent and data.starts.empty:
            self.notes.append(
                "The reports have no step 0, so the agents start from the priors of the settings. "
                "If the first reports were given before any exchange, number the steps from 0."
            )
        return False

    def _check_key(self, keys: list[str], quantiles: NDArray[Any], k: int) -> bool:
        key, (low, middle, high) = keys[k], np.quantile(quantiles[:, k], [0.025, 0.5, 0.975])
        partners = _partners(quantiles, k) if high - low > ENTANGLED else []
        if partners:
            self.notes.append(
                f"The data do not identify {key}, but only its combination with "
                f"{' and '.join(keys[other] for other in partners)}."
            )
        elif high - low > UNINFORMED:
            self.notes.append(
                f"The data do not identify {key}: its interval holds {high - low:.0%} of its prior."
            )
        elif min(middle, 1 - middle) < 0.005:
            self.notes.append(
                f"The draws of {key} crowd at the {'low' if middle < 0.5 else 'high'} end of its "
                "prior, which may be too narrow."
            )
        return not partners and high - low <= UNINFORMED


def _partners(quantiles: NDArray[Any], k: int) -> list[int]:
    """The fewest other keys, up to three, that would fix this one; none if there are no such."""
    others = [other for other in range(quantiles.shape[1]) if other != k]
    standard = (quantiles - quantiles.mean(axis=0)) / (quantiles.std(axis=0) + 1e-300)
    for count in (1, 2, 3):
        left = {
            some: _unexplained(standard, k, some) for some in itertools.combinations(others, count)
        }
        if left and min(left.values()) < 0.1:
            return list(min(left, key=left.__getitem__))
    return []


def _unexplained(standard: NDArray[Any], k: int, others: tuple[int, ...]) -> float:
    """The share of a key's variance that a cubic in the others leaves."""
    factors = [np.ones(len(standard)), *standard[:, others].T]
    terms = np.transpose(
        [a * b * c for a, b, c in itertools.combinations_with_replacement(factors, 3)]
    )
    fitted = terms @ np.linalg.lstsq(terms, standard[:, k], rcond=None)[0]
    return float(np.var(standard[:, k] - fitted))
