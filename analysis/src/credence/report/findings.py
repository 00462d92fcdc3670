"""Which figures answer a study's question, and what they say."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from ..differences import compare
from ..endings import SHARES, TIMES
from ..plot import style
from ..plot.finals import Finals
from ..result import Result
from ..sweep import Sweep
from .page import Interval, rounded, statement

DISTANCES = ("error", "crowd_error", "spread")
ROUNDING = 1e-12  # of the beliefs' size, as for the program's ties
MOST_KEYS = 6


def without_rounding(result: Result, quantity: str, group: str | None = None) -> NDArray[Any]:
    """The estimates, with 0 for a distance between beliefs that are equal but for rounding. Such a
    distance differs between conditions beyond chance, and means nothing."""
    estimates = result.estimates(quantity, group)
    if quantity not in DISTANCES:
        return estimates
    least = ROUNDING * np.abs(result.estimates("mean_belief", group)[0])
    return np.where((estimates[0] < least) & ~np.isnan(estimates), 0, estimates)


def leading_quantities(result: Result, group: str | None = None) -> list[str]:
    """Those of the summary that can be compared, in the order of their likely interest.

    What the run file asks for comes first: its own measures, the choices, or the time to a stop.
    """
    ways_to_stop = set(result.conditions.stop_at) - {""}
    times = [_best_time(result)] if group is None else []
    beliefs = ["error", "share_right", "spread", "crowd_error"] * ("final" not in ways_to_stop)
    if result.conditions.leads_with_verdicts:
        usual = ["correct", "polarized", *times, *beliefs, "clusters"]
    else:
        usual = ["clusters", "polarized", *beliefs, "correct", *times]
    asked = [*result.measures, "share_best"]
    if ways_to_stop & {"correct", "consensus"}:
        asked = [*times, "ever_correct", *asked]
    if result.replicates == 1:  # whose verdict is a yes or a no, which says less than its error
        usual = [name for name in usual if name not in SHARES]
    names = dict.fromkeys([*asked, *usual, *["stopped"] * (group is None)])
    return [name for name in names if not np.isnan(result.estimates(name, group)[0]).all()]


def _best_time(result: Result) -> str:
    """The one that most conditions have, since those that lack it are the slow ones."""
    names = ("steps_to_correct", "steps_to_stop", "median_steps")
    return min(names, key=lambda name: np.isnan(result.estimates(name)[0]).sum())


def telling_quantities(result: Result, group: str | None = None) -> list[str]:
    """The first three leading ones in which conditions differ, unless one repeats another."""
    telling: dict[str, NDArray[Any]] = {}
    for name in leading_quantities(result, group):
        values = without_rounding(result, name, group)[0]
        varies = np.nanmax(values) - np.nanmin(values) > 1e-9 * np.nanmax(np.abs(values))
        repeats = (
            np.allclose(values, other, 0.01, 0, equal_nan=True) for other in telling.values()
        )
        if varies and not any(repeats):
            telling[name] = values
    return list(telling)[:3]


def finding(result: Result, quantity: str, axes: list[str]) -> str:
    """For each axis, the widest gap that it makes by itself, and whether chance could have."""
    values, name = result.estimates(quantity)[0], Finals(result, quantity, None).name
    sentences = [sentence for axis in axes for sentence in _gap_along(result, quantity, axis)]
    if missing := int(np.isnan(values).sum()):
        why = ", as happens where too many reach the step limit" * (quantity in TIMES)
        sentences.append(f"There is none for {missing:,} of {len(values):,} conditions{why}.")
    return statement(name[0].upper() + name[1:], sentences)


def _gap_along(result: Result, quantity: str, axis: str) -> Iterator[str]:
    sweep, estimates = result.sweep, without_rounding(result, quantity)
    lines = np.moveaxis(sweep.numbers, list(sweep.axes).index(axis), -1)
    lines = lines.reshape(-1, lines.shape[-1])
    counts = np.sum(~np.isnan(estimates[0, lines]), axis=1)
    if counts.max() < 2:
        return
    lines = lines[counts > 1]
    values = estimates[0, lines]
    widest = np.argmax(np.nanmax(values, axis=1) - np.nanmin(values, axis=1))
    ends = lines[widest, [np.nanargmin(values[widest]), np.nanargmax(values[widest])]].tolist()
    if ends[0] == ends[1]:
        yield f"It does not change with {axis}."
        return
    low, high = (
        f"{rounded(Interval(value, low, high, None, quantity in SHARES))} "
        f"({_place(sweep, axis, end)})"
        for end, (value, low, high) in zip(ends, estimates[:, ends].T, strict=True)
    )
    point, others = sweep.point(ends[0]), [a for a in sweep.varying(sweep.numbers) if a != axis]
    held = ", ".join(f"{other} = {style.text_of(point[other])}" for other in others)
    where = f" where the gap is widest, with {held}" * bool(held)
    verdict = _judge_gap(result, quantity, ends, int(np.sum(counts * (counts - 1) // 2)))
    yield f"By {axis} it goes from {low} to {high}{where}. {verdict}"


def _place(sweep: Sweep, axis: str, condition: int) -> str:
    """Where a condition lies on an axis. The number of a design's row would say nothing alone."""
    value = style.text_of(sweep.point(condition)[axis])
    if axis not in sweep.designs or not sweep.is_numeric(axis):
        return "at " * sweep.is_numeric(axis) + value
    settings = sweep.settings(condition)
    keys = [key for key, owner in sweep.keys.items() if owner == axis and key in settings]
    cells = [f"{key} = {style.text_of(settings[key], 3)}" for key in keys[:MOST_KEYS]]
    return ", ".join([f"row {value}", *cells, *["…"] * (len(keys) > MOST_KEYS)])


def _judge_gap(result: Result, quantity: str, ends: list[int], comparisons: int) -> str:
    """The two were picked for being furthest apart, so all pairs count as tested (Bonferroni)."""
    gap = compare(result, quantity, ends[1:], ends[:1]).iloc[0]
    if np.isnan(gap.low):
        return "Too few replicates have a value to tell that from chance."
    tail = 0.025 / comparisons
    if quantity in (*SHARES, "median_steps"):
        widening = ndtri(tail) / ndtri(0.025)
    else:
        widening = stdtrit(gap.pairs - 1, tail) / stdtrit(gap.pairs - 1, 0.025)
    if gap.low + gap.high > widening * (gap.high - gap.low):
        return "That is more than chance would give."
    return "Chance alone could give that much."
