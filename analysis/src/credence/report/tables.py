"""A study's summary, for the population and for its groups, with what a reader must know of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..conditions import VERDICTS
from ..endings import SHARES, TIMES, quantities_of
from ..plot import style
from ..result import Result
from ..sweep import Sweep
from .findings import leading_quantities, without_rounding
from .page import MOST_ROWS, Cell, Interval, cards, counted, paragraph, table

MOST_CRITERIA = 8
OF_BELIEFS = ("error", "crowd_error", "spread", "mean_belief")


def summary_table(result: Result, group: str | None = None) -> str:
    figures = dict(_columns(result, group))
    if not result.sweep.axes:
        return cards({name: column[0] for name, column in figures.items()})
    return table(dict(_labels(result.sweep)), figures)


def _labels(sweep: Sweep) -> Iterator[tuple[str, list[Any]]]:
    """Each axis, and the keys that it sets if it only numbers the rows of a design."""
    axis = ""
    for name in sweep.table.columns:
        axis = name if name in sweep.axes else axis
        if name == axis:
            yield name, sweep.table[name].tolist()
        elif sweep.is_numeric(axis):
            yield name, [style.text_of(value) for value in sweep.table[name].tolist()]


def _columns(result: Result, group: str | None) -> Iterator[tuple[str, list[Cell]]]:
    """The leading figures first. As in the program's table, those that say nothing are left out."""
    summary, single = result.summary(group), result.replicates == 1
    if summary.failed.any():
        yield "failed", [f"{count:,}" for count in summary.failed]
    if (summary.replicates < result.replicates).any():
        yield "replicates", [f"{count:,}" for count in summary.replicates]
    if single and "outcome" in (outcomes := result.outcomes(group=group)):
        words = outcomes.outcome.astype(object).fillna("–")
        yield "outcome", [word.replace("_", " ") for word in words]
    at_verdict = (result.conditions.stop_at == "final") & (result.attrs["format_version"] > 1)
    for name in _in_order(result, group):
        estimates = without_rounding(result, name, group)
        if name in OF_BELIEFS:
            estimates = np.where(at_verdict, np.nan, estimates)
        is_unseen = name in VERDICTS and name != "correct" and not (estimates[0] > 0).any()
        if np.isnan(estimates[0]).all() or is_unseen or (single and name in SHARES):
            continue
        is_share = name in (*SHARES, "share_right", "share_best")
        cells: list[Cell] = [Interval(v, lo, hi, None, is_share) for v, lo, hi in estimates.T]
        yield name if name in result.measures else name.replace("_", " "), cells
        if name == "steps_to_correct" and not single:
            yield "of replicates", [f"{count:,}" for count in summary.steps_to_correct_replicates]


def _in_order(result: Result, group: str | None) -> list[str]:
    leading = leading_quantities(result, group)[:3]
    if leading[:1] == ["correct"]:
        leading[1:1] = ["wrong", "polarized", "undecided"]
    others = sorted(quantities_of(result), key=lambda name: name in SHARES)
    names = dict.fromkeys([*leading, *others])
    return [name for name in names if group is None or name not in (*TIMES, "stopped")]


def explanation(result: Result) -> str:
    """What the program prints under its table."""
    conditions = result.conditions
    notes = [
        "Shares of replicates, and means over replicates at their last step, with 95% intervals."
        if result.replicates > 1
        else "The figures at the last step."
    ]
    if (conditions.stop_at == "correct").any():
        notes.append("Ever correct: all were right at some step, perhaps only in passing.")
    if conditions.ends_unevenly.any():
        notes.append(
            "There are no final figures where replicates stop at different stages of learning: "
            "compare those in a run without outcome.stop."
        )
    if (conditions.stops & (conditions.last_event > 0)).any():
        notes.append("Times count from the last event.")
    if slow := int(np.sum(result.estimates("stopped")[0] < 0.99)):
        notes.append(
            f"There is no mean time for {counted(slow, 'condition')} in which over 1% reached the "
            "step limit: raise steps."
        )
    return paragraph(" ".join(notes))


def criteria(result: Result) -> str:
    """Each with the values of the axes that its conditions share, if others have another."""
    criterion, axes = result.conditions.criterion, result.sweep.table[list(result.sweep.axes)]
    texts = [text for text in dict.fromkeys(criterion) if text]
    lines = []
    for text in texts[:MOST_CRITERIA]:
        users = axes[criterion == text]
        shared = [
            f"{axis} = {style.text_of(users[axis].iloc[0])}"
            for axis in result.sweep.axes
            if users[axis].nunique() == 1 < axes[axis].nunique()
        ]
        which = ", ".join(shared) or f"In {counted(len(users), 'condition')}"
        lines.append(text if len(users) == len(axes) else f"{which}: {text}")
    if len(texts) > MOST_CRITERIA:
        lines.append(f"The result's variable criterion has {len(texts) - MOST_CRITERIA:,} more.")
    return "".join(map(paragraph, lines))


def notes(result: Result) -> str:
    shown = "".join(map(paragraph, result.notes[:MOST_ROWS]))
    more = len(result.notes) - MOST_ROWS
    return shown + paragraph(f"Result.notes has {more:,} more.") * (more > 0)
