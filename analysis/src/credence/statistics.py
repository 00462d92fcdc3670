"""95% intervals for the figures that the program's summary does not give."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit


class Estimate(NamedTuple):
    value: Any
    low: Any
    high: Any


def mean_estimate(values: NDArray[Any]) -> Estimate:
    """The mean over the first axis, with Student's interval, which one replicate does not have."""
    count, mean = len(values), values.mean(axis=0)
    if count < 2:
        return Estimate(mean, mean * np.nan, mean * np.nan)
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return Estimate(mean, mean - half, mean + half)


def paired_estimate(values: NDArray[Any], baseline: NDArray[Any]) -> Estimate:
    """The mean of `values - baseline`, pair by pair."""
    if values.dtype != bool:
        return mean_estimate(values - baseline)
    # Bonett and Price (2012). Student's interval would have no width if no pair differed.
    gains, losses = int(np.sum(values > baseline)), int(np.sum(values < baseline))
    count = len(values)
    centre = (gains - losses) / (count + 2)
    half = ndtri(0.975) * np.sqrt(((gains + losses + 2) / (count + 2) - centre**2) / (count + 2))
    return Estimate((gains - losses) / count, max(centre - half, -1), min(centre + half, 1))
