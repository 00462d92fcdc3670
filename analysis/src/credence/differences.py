"""Paired differences between conditions."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .endings import CUT_OFF, SHARES, Endings, not_recorded
from .errors import InputError
from .statistics import paired_mean_estimate, paired_median_estimate, paired_share_estimate

if TYPE_CHECKING:
    from .result import Result

MOST_VALUES = 1 << 22  # that are read at a time


def differences(
    result: "Result", quantity: str, baseline: int | Mapping[str, Any], group: str | None
) -> pd.DataFrame:
    sweep = result.sweep
    chosen = sweep.select(baseline)
    if isinstance(baseline, Mapping) and set(baseline) & set(sweep.varying(chosen)):
        raise InputError("a baseline has one value for each axis that it names")
    bases = np.broadcast_to(chosen, sweep.shape).ravel()
    conditions = np.flatnonzero(bases != sweep.numbers.ravel())
    pieces = np.array_split(conditions, 1 + len(conditions) * result.replicates // MOST_VALUES)
    figures = pd.concat(compare(result, quantity, some, bases[some], group) for some in pieces)
    cut_off = figures.pop("cut_off")
    if cut_off.any():
        message = f"no difference for {cut_off.sum()} of {len(figures)} conditions: {CUT_OFF}"
        warnings.warn(message, stacklevel=3)
    elif len(figures) and not figures.pairs.any():
        raise not_recorded(result, quantity, group)
    return pd.concat([sweep.table.iloc[conditions], figures], axis="columns")


def compare(
    result: "Result", quantity: str, conditions: Any, bases: Any, group: str | None = None
) -> pd.DataFrame:
    """Each condition minus its base, over the replicates that have a value in both."""
    distinct, places = np.unique(np.concatenate([conditions, bases]), return_inverse=True)
    endings = Endings(result, distinct, group)
    values, cut_off = endings.values(quantity), endings.cut_off(quantity)
    if quantity == "median_steps":
        values[cut_off] = np.inf
        estimate, too_many = paired_median_estimate, np.zeros(len(distinct), bool)
    else:
        estimate = paired_share_estimate if quantity in SHARES else paired_mean_estimate
        too_many = 100 * cut_off.sum(axis=1) > endings.counts.sum(axis=1)
        values[cut_off | too_many[:, None]] = np.nan
    own, base = np.split(places, 2)
    unpaired = np.isnan(values[own]) | np.isnan(values[base])
    first, second = (np.where(unpaired, np.nan, values[side]).T for side in (own, base))
    difference, low, high = estimate(first, second)
    columns = {"baseline": bases, "difference": difference, "low": low, "high": high}
    counts = {"pairs": (~unpaired).sum(axis=1), "cut_off": too_many[own] | too_many[base]}
    return pd.DataFrame(columns | counts, pd.Index(conditions, name="condition"))
