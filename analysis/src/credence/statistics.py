"""95% intervals for the figures that the program's summary does not give.

Replicates lie along the first axis, and those that are NaN are passed over.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, ndtri, stdtrit

Z = ndtri(0.975)


class Estimate(NamedTuple):
    value: Any
    low: Any
    high: Any


def _count(values: NDArray[Any]) -> Any:
    """NaN in place of 0, so that what is divided by it is NaN without a warning."""
    count = np.sum(~np.isnan(values), axis=0)
    return np.where(count > 0, count, np.nan)


def mean_of(values: NDArray[Any]) -> Any:
    return np.nansum(values, axis=0) / _count(values)


def mean_estimate(values: NDArray[Any]) -> Estimate:
    """The mean with Student's interval, which one replicate does not have."""
    count, mean = _count(values), mean_of(values)
    freedom = np.where(count > 1, count - 1, np.nan)
    half = stdtrit(freedom, 0.975) * np.sqrt(mean_of((values - mean) ** 2) / freedom)
    return Estimate(mean, mean - half, mean + half)


def paired_mean_estimate(values: NDArray[Any], baseline: NDArray[Any]) -> Estimate:
    return mean_estimate(values - baseline)


def paired_share_estimate(values: NDArray[Any], baseline: NDArray[Any]) -> Estimate:
    """Bonett and Price's (2012). Student's interval would have no width if no pair differed."""
    gains, losses = np.sum(values > baseline, axis=0), np.sum(values < baseline, axis=0)
    count = _count(values)
    centre = (gains - losses) / (count + 2)
    half = Z * np.sqrt(((gains + losses + 2) / (count + 2) - centre**2) / (count + 2))
    return Estimate((gains - losses) / count, *np.clip([centre - half, centre + half], -1, 1))


def paired_median_estimate(values: NDArray[Any], baseline: NDArray[Any]) -> Estimate:
    """The difference of two medians of times, which are infinite where they were cut off.

    Two medians are correlated as their pairs' sides of them are.
    """
    (first, first_error), (second, second_error) = _median(values), _median(baseline)
    correlation = mean_of(np.sign(values - first) * np.sign(baseline - second))
    variance = first_error**2 + second_error**2 - 2 * correlation * first_error * second_error
    half = Z * np.sqrt(np.maximum(variance, 0))
    return Estimate(first - second, first - second - half, first - second + half)


def _median(values: NDArray[Any]) -> tuple[Any, Any]:
    """With its standard error, from the two order statistics of an interval of about 95%."""
    ordered, count = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)

    def of_rank(rank: Any) -> Any:
        value = np.take_along_axis(ordered, np.clip(rank - 1, 0, len(values) - 1)[None], 0)[0]
        return np.where(np.isfinite(value), value, np.nan)

    rank = np.maximum(1, np.round((count + 1) / 2 - np.sqrt(count))).astype(int)
    z = np.where(count >= 6, -ndtri(bdtr(rank - 1, count, 0.5)), np.nan)
    error = (of_rank(count + 1 - rank) - of_rank(rank)) / (2 * z)
    return (of_rank((count + 1) // 2) + of_rank(count // 2 + 1)) / 2, error
