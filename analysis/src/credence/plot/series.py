"""The population's series by step, and when its replicates stop."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..endings import Endings, not_recorded
from ..errors import NotRecorded, check_choice
from ..hdf5 import read_rows
from ..result import SERIES, Result
from ..statistics import mean_estimate, mean_of
from ..sweep import Where
from . import style

MOST_REPLICATES = 5000
MOST_VALUES = 4_000_000  # that the sample of one line may span in the file
MEAN_TRUTH = "mean truth"

Band = Literal["interval", "range", "none"]


class Line(NamedTuple):
    label: str
    condition: int
    group: str | None
    look: int  # which colour and dashes


def by_step(
    result: Result,
    quantity: str = "error",
    where: Where = None,
    *,
    group: str | None = None,
    band: Band = "interval",
    log: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A series by step, averaged over replicates, with a line for each condition.

    The band is the 95% "interval" of that average, or the "range" of the central 90% of replicates.
    """
    shown, labels, title, total = _some_conditions(result, where)
    lines = [Line(labels[index], c, group, index) for index, c in enumerate(shown)]
    name = style.name_of(quantity, group)
    return _Series(result, quantity, band).draw(lines, total, title, log, ax, name)


def groups(
    result: Result,
    quantity: str = "mean_belief",
    where: Where = None,
    *,
    band: Band = "interval",
    log: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A series of one condition by step, with a line for each group. See `by_step`."""
    condition = result.sweep.one(where)
    # In the order of `trajectories`, so that colours match. Views need something to be set against.
    names = sorted(result.root.get("groups", ()), key=lambda name: name != "rest")
    every = [None, *names] if names and "rest" not in names else names
    lines = [
        Line(name or "all agents", condition, name, look)
        for look, name in enumerate(every)
        if Endings(result, [condition], name, MOST_REPLICATES).counts.any()
    ]
    if not any(line.group for line in lines):
        raise NotRecorded("this condition has no groups; add a table [groups.NAME]")
    if len(every) > style.MOST_LINES:  # or else a group keeps its look from condition to condition
        lines = [line._replace(look=look) for look, line in enumerate(lines)]
    shown, name = lines[: style.MOST_LINES], style.name_of(quantity)
    return _Series(result, quantity, band).draw(shown, len(lines), "", log, ax, name)


def stopping(result: Result, where: Where = None, *, ax: Axes | None = None) -> Axes:
    """The share of replicates that have stopped by each step, with a line for each condition.

    It needs no replicate left out: a line that ends below 1 shows those that reached the limit.
    """
    shown, labels, title, total = _some_conditions(result, where)
    if not result.conditions.stops[shown].any():
        raise not_recorded(result, "stopped")
    endings, after = Endings(result, shown), result.conditions.last_event[shown]
    xlabel = "steps since the last event" if after.any() else "step"
    ax = style.prepare_steps(ax, "share that has stopped", xlabel)
    handles = []
    for index, (times, counts) in enumerate(zip(endings.times, endings.counts, strict=True)):
        ended = np.sort(times[counts & endings.stopped[index]])
        some = ended[style.evenly(len(ended), style.MOST_STEPS)]
        end = result.steps - after[index] if len(ended) < counts.sum() else endings.times.max()
        x = np.concatenate([some[:1], some, [end]])
        y = np.searchsorted(ended, x, "right") / max(1, counts.sum())
        y[:1] = 0
        handles += ax.plot(x, y, drawstyle="steps-post", **style.line_style(index))
    ax.set_ylim(0, 1.02)
    if style.spans_decades(np.concatenate([line.get_xdata() for line in handles])):
        style.log_scale(ax, ax.xaxis)
    else:
        ax.set_xlim(left=0)
    style.uncover(ax, handles)
    style.legend(ax, handles, labels, title)
    style.note_sample(ax, lines=(len(shown), total))
    return ax


def _some_conditions(result: Result, where: Where) -> tuple[list[int], list[str], str, int]:
    """Those that get a line, their labels, the title over these, and how many were asked for."""
    sweep, chosen = result.sweep, result.sweep.select(where)
    shown, axes = chosen.ravel()[style.evenly(chosen.size, style.MOST_LINES)], sweep.varying(chosen)
    labels = style.condition_labels(sweep, shown.tolist(), axes) if axes else ["agents"]
    return shown.tolist(), labels, ", ".join(axes), chosen.size


class _Series:
    """Draws one quantity from a sample of steps and replicates."""

    def __init__(self, result: Result, quantity: str, band: Band) -> None:
        check_choice("quantity", quantity, (*SERIES, "crowd_error", *result.measures))
        check_choice("band", band, ("interval", "range", "none"))
        if quantity != "crowd_error" and not result.has(quantity):
            raise not_recorded(result, quantity)
        self.result, self.quantity, self.band = result, quantity, band
        # Replicates are independent, so the first ones are a random sample.
        affordable = max(20, MOST_VALUES // result.data.sizes["step"])
        self.count = min(result.replicates, MOST_REPLICATES, affordable)

    def _choose_steps(self, conditions: list[int]) -> None:
        """Up to the last stop, which may come long before the limit."""
        steps = self.result.data.step.to_numpy()
        last = Endings(self.result, conditions, most=self.count).last_step.max()
        self.rows = style.some_steps(int(np.searchsorted(steps, last)) + 1)
        self.steps = steps[self.rows]

    def draw(
        self,
        lines: Sequence[Line],
        total: int,
        title: str,
        log: bool | None,
        ax: Axes | None,
        name: str,
    ) -> Axes:
        self._choose_steps([line.condition for line in lines])
        samples = [self._sample(line) for line in lines]
        if all(np.isnan(values).all() for values in samples):
            raise not_recorded(self.result, self.quantity, lines[0].group)
        ax = style.prepare_steps(ax, name)
        drawn = [
            self._draw_line(ax, values, line.look)
            for line, values in zip(lines, samples, strict=True)
        ]
        means = np.array([line.get_ydata() for line in drawn])
        if log or (log is None and style.is_size(self.quantity) and style.spans_decades(means, 10)):
            style.log_scale(ax, ax.yaxis)
        style.uncover(ax, drawn)
        style.mark_events(ax, [self.result.conditions.events_of(line.condition) for line in lines])
        key: list[tuple[Artist, str]] = [
            (d, line.label) for d, line in zip(drawn, lines, strict=True)
        ]
        if self.quantity == "mean_belief":
            key += self._draw_truths(ax, [line.condition for line in lines])
        style.legend(ax, [handle for handle, _ in key], [label for _, label in key], title)
        is_cut = any(self._misleads_after_stops(line.condition) for line in lines)
        style.note_sample(
            ax,
            "lines end where replicates begin to stop" * is_cut,
            "each replicate has its own truth, so judge by the error" * (key[-1][1] == MEAN_TRUTH),
            lines=(len(lines), total),
            replicates=(self.count, self.result.replicates),
        )
        return ax

    def _read(self, path: str, condition: int) -> NDArray[Any]:
        key = (slice(self.count), self.rows)
        return np.asarray(read_rows(self.result.root[path], np.array([condition]), key)[0])

    def _truths(self, condition: int) -> NDArray[Any]:
        if self.result.has("truth_by_step"):
            return self._read("truth_by_step", condition)
        return np.full((1, len(self.steps)), self.result.root["truth"][condition])

    def _misleads_after_stops(self, condition: int) -> bool:
        """A stopped replicate repeats its last state, where it would have gone on learning."""
        conditions = self.result.conditions
        at_verdict = conditions.stop_at[condition] == "final" and self.quantity != "share_right"
        return bool(at_verdict or conditions.ends_unevenly[condition])

    def _sample(self, line: Line) -> NDArray[Any]:
        """By replicate and step; NaN for what is not to be drawn."""
        endings = Endings(self.result, [line.condition], line.group, self.count)
        if self.quantity == "crowd_error":
            means = self._read(f"{endings.home}mean_belief", line.condition)
            values = np.abs(means - self._truths(line.condition))
        else:
            values = self._read(endings.home + self.quantity, line.condition)
        values[endings.failed[0]] = np.nan
        if self._misleads_after_stops(line.condition):
            values[:, self.steps > np.quantile(endings.last_step, 0.01, method="lower")] = np.nan
        return np.asarray(values)

    def _draw_line(self, ax: Axes, values: NDArray[Any], index: int) -> Any:
        look, (mean, low, high) = style.line_style(index), mean_estimate(values)
        given = ~np.isnan(mean)
        (line,) = ax.plot(self.steps, mean, marker="o" if given.sum() < 4 else "", **look)
        if self.band == "none" or self.count == 1 or not given.any():
            return line
        values, edges = values[:, given], np.array([low, high])[:, given]
        if self.band == "range":
            edges = np.nanquantile(values, [0.05, 0.95], axis=0)
        elif self.quantity == "share_right":
            edges = edges.clip(0, 1)
        elif style.is_size(self.quantity):
            edges = edges.clip(min=np.nanmin(values, axis=0))
        ax.fill_between(self.steps[given], *edges, color=look["color"], alpha=0.2, linewidth=0)
        return line

    def _draw_truths(self, ax: Axes, conditions: list[int]) -> list[tuple[Artist, str]]:
        """One line if all share it, or else a line for each, in its colour, if the truth moves."""
        samples = [self._truths(condition) for condition in conditions]
        truths = np.array([mean_of(sample) for sample in samples])
        name = MEAN_TRUTH if any(np.nanmax(np.ptp(s, axis=0)) > 0 for s in samples) else "truth"
        if np.allclose(truths, truths[0], rtol=1e-12, atol=0):
            return [(style.draw_truth(ax, self.steps, truths[0]), name)]
        if not self.result.has("truth_by_step"):
            return []
        for truth, colour in zip(truths, style.COLOURS, strict=False):
            style.draw_truth(ax, self.steps, truth, colour)
        return [(style.truth_handle(), name)]
