"""What the plots share: colours, labels, legends and sampling. No global setting is changed."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from numpy.typing import NDArray

from ..endings import TIMES
from ..sweep import Sweep

SIZE = (4.8, 3.4)  # inches
# Okabe and Ito's palette for colour-blind readers. Dashes and markers also tell lines apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^DvP*X"
INK = "#444444"
MOST_LINES = len(COLOURS)
MOST_ROWS = 24  # of labels, one above the other
MOST_STEPS = 300
TRUTH: dict[str, Any] = {"color": "black", "linewidth": 1, "linestyle": (0, (2, 2)), "zorder": 3}

QUANTITIES = {
    "mean_belief": "mean belief",
    "error": "error, |belief − truth|",
    "crowd_error": "error of the mean belief",
    "spread": "spread of beliefs",
    "share_right": "share of agents who are right",
    "clusters": "opinion clusters",
    "share_best": "share of choices that are best",
    "ever_correct": "share that is correct at some step",
    "stopped": "share that stopped before the limit",
    "steps_to_stop": "mean steps to the stop",
    "median_steps": "median steps to the stop",
    "steps_to_correct": "steps to a correct outcome",
    **{name: f"share {name}" for name in ("correct", "wrong", "polarized", "undecided")},
}


def name_of(quantity: str, group: str | None = None) -> str:
    """The user's own measures keep their names."""
    return QUANTITIES.get(quantity, quantity) + (f", group {group}" if group else "")


def is_size(quantity: str) -> bool:
    """Whether it is positive, with no upper limit, so that a log scale can suit it."""
    return quantity in ("error", "crowd_error", "spread", *TIMES)


def prepare(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # chooses a backend, which a caller's own axes do not need

        ax = plt.subplots(figsize=SIZE, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(label(xlabel))
    ax.set_ylabel(label(ylabel))
    return ax


def prepare_steps(ax: Axes | None, ylabel: str, xlabel: str = "step") -> Axes:
    ax = prepare(ax, xlabel, ylabel)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    ax.margins(x=0)
    return ax


def text_of(value: Any, digits: int = 4) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def label(value: Any, width: int = 44) -> str:
    """A user's name or value as Matplotlib must be given it, to show it as plain text."""
    lines = textwrap.wrap(text_of(value), width, max_lines=2, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")


def condition_labels(sweep: Sweep, conditions: Sequence[int], axes: Sequence[str]) -> list[str]:
    return [", ".join(text_of(sweep.point(c)[axis]) for axis in axes) for c in conditions]


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % MOST_LINES], "linestyle": DASHES[index % len(DASHES)]}


def uncover(ax: Axes, lines: Sequence[Line2D]) -> None:
    """Widens each line that a later one would hide, so that it shows on both sides of that one."""
    ax.autoscale_view()
    to_frame = ax.transData - ax.transAxes
    points = [to_frame.transform(line.get_xydata()) for line in lines]
    points = [xy[np.argsort(xy[:, 0], kind="stable")] for xy in points]
    for index, (line, own) in enumerate(zip(lines, points, strict=True)):
        later = [xy for xy in points[index + 1 :] if xy.shape == own.shape]
        covers = min(2, sum(np.allclose(xy, own, 0, 0.005, equal_nan=True) for xy in later))
        if covers:
            line.set_linewidth(line.get_linewidth() + 2.5 * covers)
            line.set_markersize(line.get_markersize() * (1 + 0.9 * covers))
            line.set_alpha(0.45)


def legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[Any], title: str = "") -> None:
    """Above the frame, where it hides nothing."""
    if len(handles) < 2 and not title:
        return
    texts = [label(text, 40) for text in labels]
    figure = ax.get_figure(root=True)
    assert figure is not None
    letters = 13.5 * figure.get_figwidth() * ax.get_position().width / 0.85
    widest = max(len(line) for text in texts for line in (text or " ").splitlines())
    rows = -(-len(texts) // max(1, int(letters // (widest + 7))))
    ax.legend(
        handles,
        texts,
        title=label(title, 60),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=-(-len(texts) // rows),
        alignment="left",
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def label_rows(ax: Axes, labels: Sequence[Any] | NDArray[Any]) -> None:
    size = "medium" if len(labels) <= 8 else "small" if len(labels) <= 16 else "x-small"
    ax.set_yticks(range(len(labels)), [label(text, 28) for text in labels], fontsize=size)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def colour_bar(ax: Axes, mappable: ScalarMappable, text: str) -> Colorbar:
    bar = ax.figure.colorbar(mappable, ax=ax, label=label(text), aspect=25, pad=0.03)
    bar.outline.set_visible(False)
    return bar


def ordered_colours(count: int) -> NDArray[Any]:
    """From light to dark, without the yellow that white paper swallows."""
    return np.asarray(mpl.colormaps["viridis"](np.linspace(0.85, 0, count)))


def mark_truth(ax: Axes, truth: float, *, upright: bool = False) -> Line2D:
    draw = ax.axvline if upright else ax.axhline
    return draw(truth, **TRUTH)


def draw_truth(
    ax: Axes, steps: NDArray[Any], truths: NDArray[Any], colour: str = "black"
) -> Line2D:
    """By step. A value holds from its step on."""
    if np.ptp(truths) == 0 and colour == "black":
        return mark_truth(ax, float(truths[0]))
    look: dict[str, Any] = TRUTH | {"color": colour, "drawstyle": "steps-post"}
    return ax.plot(steps, truths, **look)[0]


def truth_handle() -> Artist:
    return Line2D([], [], **TRUTH)


def mark_events(ax: Axes, events: Sequence[Mapping[str, int]]) -> None:
    """Given each line's events. One that only a single line has at that step takes its colour."""
    owners: dict[int, set[int]] = {}
    names: dict[int, dict[str, None]] = {}
    left, right = ax.get_xlim()
    for index, steps in enumerate(events):
        for name, step in steps.items():
            if left <= step <= right:
                owners.setdefault(step, set()).add(index)
                names.setdefault(step, {})[name] = None
    for step, lines in owners.items():
        colour = COLOURS[min(lines) % MOST_LINES] if len(lines) == 1 < len(events) else INK
        ax.axvline(step, color=colour, linewidth=0.8, alpha=0.6, zorder=1)
        if len(owners) <= 12:
            ax.annotate(
                label(", ".join(names[step]), 30),
                (step, 1),
                (-2, -2),
                xycoords=ax.get_xaxis_transform(),
                textcoords="offset points",
                rotation=90,
                ha="right",
                va="top",
                fontsize="small",
                color=colour,
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 1},
            )


def log_scale(ax: Axes, axis: Axis) -> None:
    """With plain numbers for labels, and enough of them where the range is short."""
    (ax.set_xscale if axis is ax.xaxis else ax.set_yscale)("log")
    low, high = axis.get_view_interval()
    axis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if high < (300 if axis is ax.yaxis else 100) * low else (1,))
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def spans_decades(values: NDArray[Any], ratio: float = 30) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.size and finite.min() > 0 and finite.max() >= ratio * finite.min())


def evenly(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` places out of `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def some_steps(count: int) -> slice | NDArray[np.int64]:
    """Rows to draw: all, or a sample that is denser at the start, where beliefs move most."""
    if count <= MOST_STEPS:
        return slice(count)
    early = np.geomspace(1, count - 1, MOST_STEPS // 4).astype(np.int64)
    return np.union1d(early, evenly(count, MOST_STEPS - len(early)))


def note_sample(ax: Axes, *remarks: str, **counts: tuple[int, int]) -> None:
    """Says what was left out, in `remarks` and by (shown, all) for each noun."""
    parts = [f"{n:,} of {total:,} {noun}" for noun, (n, total) in counts.items() if n < total]
    lines = [line for line in (*remarks, "showing " * bool(parts) + ", ".join(parts)) if line]
    if lines:
        ax.annotate(
            "\n".join(lines),
            (1, 0),
            (0, -3),
            xycoords=(ax, ax.xaxis.label if ax.axison and ax.get_xlabel() else ax),
            textcoords="offset points",
            ha="right",
            va="top",
            fontsize="x-small",
            color=INK,
        )
