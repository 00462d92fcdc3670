"""The figures of a design, and the page of a sensitivity analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from .. import plot
from ..endings import quantities_of
from ..plot import style
from ..result import Result
from ..sweep import Sweep
from .page import Cell, Interval, counted, figure, grid, page, paragraph, table

if TYPE_CHECKING:
    from ..sobol import Sensitivity

MOST_FIGURES, FEW_VALUES = 24, 4


def has_large_design(sweep: Sweep) -> bool:
    """Whether it has too many rows to show one by one."""
    return any(len(sweep.axes[axis]) > style.MOST_ROWS for axis in sweep.designs)


def against_keys(result: Result, quantities: Sequence[str], group: str | None = None) -> str:
    """The quantities against each key of a design or of labelled entries that varies. Beside a
    large design, ordinary axes are shown in the same way."""
    sweep = result.sweep
    others = [axis for axis in sweep.axes if axis not in sweep.designs] * has_large_design(sweep)
    keys = [key for key in (*sweep.keys, *others) if sweep.table[key].nunique() > 1]
    panels = [(quantity, key) for quantity in quantities for key in keys]
    if not panels:
        return ""
    figures = (
        figure(f"{quantity} by {key}", "", plot.against_key, result, key, quantity, group=group)
        for quantity, key in panels[:MOST_FIGURES]
    )
    note = (
        "Each point is a condition. They differ in other keys too, so a trend is the key's own "
        "effect only if the keys vary independently."
    )
    if len(panels) > MOST_FIGURES:
        note += f" These are the first {MOST_FIGURES} of {len(panels)} figures."
    return paragraph(note) + grid(figures)


def _extent(column: "pd.Series[Any]") -> str:
    """A key's values if they are few, and else their range or their number."""
    values = column[column.notna() & (column != "")].drop_duplicates().sort_values().tolist()
    if len(values) <= FEW_VALUES:
        return ", ".join(map(style.text_of, values))
    if column.dtype.kind not in "if":
        return counted(len(values), "value")
    return f"{style.text_of(values[0], 3)} to {style.text_of(values[-1], 3)}"


def sensitivity_page(sensitivity: "Sensitivity") -> str:
    result, summary, quantity = sensitivity.result, sensitivity.summary(), sensitivity.quantity
    lede = (
        f"How {quantity} depends on {counted(len(summary), 'key')}, from "
        f"{counted(result.sweep.numbers.size, 'condition')} × "
        f"{counted(result.replicates, 'replicate')} × {counted(result.steps, 'step')}."
    )
    figures: dict[str, list[Cell]] = {
        heading: [
            Interval(v, low, high, ".3f") for v, low, high in summary.filter(like=name).values
        ]
        for name, heading in (("first", "alone (first-order)"), ("total", "with others (total)"))
    }
    labels = {
        "key": sensitivity.keys,
        "values tried": [_extent(result.sweep.table[key]) for key in sensitivity.keys],
    }
    caption = "Sobol indices with 95% intervals. They hold only for the values that were tried."
    drawable = [quantity] * (quantity in quantities_of(result))
    return page(
        result,
        lede,
        {
            "Indices": "".join(paragraph(note, "warning") for note in sensitivity.notes)
            + paragraph(sensitivity.noise_in_words(), "finding")
            + table(labels, figures)
            + grid([figure("Which keys matter", caption, plot.sobol_indices, sensitivity)]),
            "Against each key": against_keys(result, drawable, sensitivity.group),
        },
    )
