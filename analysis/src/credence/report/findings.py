"""Which figures answer a study's question, and what they say."""

from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from ..differences import compare
from ..endings import SHARES, TIMES
from ..plot import style
from ..plot.finals import Finals
from ..result import Result
from .page import Interval, rounded


def leading_quantities(result: Result, group: str | None = None) -> list[str]:
    """Those of the summary that can be compared, in the order of their likely interest.

    What the run file asks for comes first: its own measures, the choices, or the time to a stop.
    """
    ways_to_stop = set(result.conditions.stop_at) - {""}
    times = [_best_time(result)] if group is None else []
    beliefs = [] if "final" in ways_to_stop else ["error", "crowd_error", "spread"]
    if result.conditions.leads_with_verdicts:
        usual = ["correct", "polarized", *times, *beliefs, "share_right", "clusters"]
    else:
        usual = ["clusters", "polarized", *beliefs, "share_right", "correct", *times]
    asked = [*result.measures, "share_best"]
    if ways_to_stop - {"final"}:
        asked = [*times, "ever_correct", "stopped", *asked]
    if result.replicates == 1:  # whose verdict is a yes or a no, which says less than its error
        usual = [name for name in usual if name not in SHARES]
    names = dict.fromkeys([*asked, *usual])
    return [name for name in names if not np.isnan(result.estimates(name, group)[0]).all()]


def _best_time(result: Result) -> str:
    """The one that most conditions have, since those that lack it are the slow ones."""
    names = ("steps_to_correct", "steps_to_stop", "median_steps")
    return min(names, key=lambda name: np.isnan(result.estimates(name)[0]).sum())


def varies(values: Any) -> bool:
    """By more than rounding."""
    given = values[~np.isnan(values)]
    return bool(len(given) and np.ptp(given) > 1e-9 * np.abs(given).max())


def finding(result: Result, quantity: str) -> str:
    """Where a figure is lowest and highest, and whether chance could have made that gap."""
    values, lows, highs = result.estimates(quantity)
    ends = int(np.nanargmin(values)), int(np.nanargmax(values))
    low, high = (
        f"{rounded(Interval(values[c], lows[c], highs[c], None, quantity in SHARES))} "
        f"({describe(result, c)})"
        for c in ends
    )
    name = Finals(result, quantity, None).name
    sentences = [f"{name[0].upper()}{name[1:]}: from {low} to {high}."]
    if missing := int(np.isnan(values).sum()):
        why = ", as happens where too many reach the step limit" * (quantity in TIMES)
        sentences.append(f"{missing:,} of the {len(values):,} conditions have no value{why}.")
    return " ".join([*sentences, _judge_gap(result, quantity, ends, len(values) - missing)])


def _judge_gap(result: Result, quantity: str, ends: tuple[int, int], conditions: int) -> str:
    """The two were picked for being furthest apart, so all pairs count as tested (Bonferroni)."""
    gap = compare(result, quantity, [ends[1]], [ends[0]]).iloc[0]
    if np.isnan(gap.low):
        return "There are too few replicates to tell that gap from chance."
    tail = 0.025 / (conditions * (conditions - 1) / 2)
    if quantity in (*SHARES, "median_steps"):
        widening = ndtri(tail) / ndtri(0.025)
    else:
        widening = stdtrit(gap.pairs - 1, tail) / stdtrit(gap.pairs - 1, 0.025)
    among = f" among {conditions:,} conditions" * (conditions > 2)
    if gap.low + gap.high > widening * (gap.high - gap.low):
        return f"That gap is more than chance would give{among}."
    return f"Chance alone could give such a gap{among}."


def describe(result: Result, condition: int) -> str:
    sweep = result.sweep
    point = sweep.point(condition)
    return ", ".join(f"{a} = {style.text_of(point[a])}" for a in sweep.varying(sweep.numbers))
