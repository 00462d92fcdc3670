"""The parts of a page. They take plain text, escape it, and return HTML."""

import io
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple
from warnings import catch_warnings, filterwarnings

import matplotlib.style
from matplotlib.figure import Figure

from ..errors import NotRecorded
from ..hdf5 import File
from ..plot import style

MOST_ROWS = 200
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
SVG_STYLE = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "credence",
    "font.size": 10,
    "axes.edgecolor": "#666666",
    "xtick.color": style.INK,
    "ytick.color": style.INK,
}


class Interval(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    digits: str | None = ".5g"  # a format, or None for as many as tell the ends apart
    is_share: bool = False


Cell = Interval | float | str


def page(file: File, lede: str, sections: Mapping[str, str]) -> str:
    """Sections are given by heading, and those that are empty are left out."""
    sections = {**sections, "Settings": _settings(file)}
    filled = list(enumerate((escape(name), body) for name, body in sections.items() if body))
    links = "".join(f'<a href="#part-{n}">{name}</a>' for n, (name, _) in filled)
    parts = "\n".join(
        f'<section id="part-{n}"><h2>{name}</h2>{body}</section>' for n, (name, body) in filled
    )
    title = escape(file.path.stem)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title} · Credence</title>
<style>{files(__package__).joinpath("page.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<header><p class="brand">Credence report</p><h1>{title}</h1>{paragraph(lede)}<nav>{links}</nav>
</header>
<main>{parts}</main>
</body>
</html>
"""


def _settings(file: File) -> str:
    hidden = (
        "settings",
        "run",
        "report",
        "axes",
        "columns",
        "notes",
        "measures",
        "keys",
        "plausible",
        "unidentified",
        "format",
        "format_version",
        "fingerprints",
        "stated",
    )
    facts = {
        name.replace("_", " "): value
        for name, value in {"file": file.path.name, **file.attrs}.items()
        if name not in hidden and value != ""
    }
    text = escape(file.attrs["settings"])
    return f'<div class="grid"><pre tabindex="0">{text}</pre>{definitions(facts)}</div>'


def definitions(values: Mapping[str, Any]) -> str:
    entries = "".join(
        f"<dt>{escape(name)}</dt><dd>{escape(style.text_of(value))}</dd>"
        for name, value in values.items()
    )
    return entries and f"<dl>{entries}</dl>"


def paragraph(text: str, kind: str = "note") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def statement(subject: str, sentences: Sequence[str]) -> str:
    """Something that the result shows, set off from the rest."""
    lines = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
    return f'<div class="finding"><b>{escape(subject)}</b>{lines}</div>' if lines else ""


def subheading(text: str) -> str:
    return f"<h3>{escape(text)}</h3>"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(title: str, caption: str, plot: Callable[..., Any], *given: Any, **named: Any) -> str:
    """A plot with its caption, or nothing if the result lacks what it needs."""
    svg = io.StringIO()
    with matplotlib.style.context(["default", SVG_STYLE]), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, in its own fonts
        canvas = Figure(style.SIZE, layout="constrained")
        try:
            plot(*given, **named, ax=canvas.subplots())
        except NotRecorded:
            return ""
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        canvas.savefig(svg, format="svg", metadata=blank, dpi=150)
    drawing = svg.getvalue().partition("<svg")[2]
    return (
        f"<figure><figcaption><b>{escape(title)}</b> {escape(caption)}</figcaption>"
        f'<svg role="img" aria-label="{escape(title)}"{drawing}</figure>'
    )


def grid(figures: Iterable[str]) -> str:
    return f'<div class="grid">{body}</div>' if (body := "".join(figures)) else ""


def cards(figures: Mapping[str, Cell]) -> str:
    parts = (f"<div><p>{escape(name)}</p>{_cell(cell)}</div>" for name, cell in figures.items())
    return f'<div class="cards">{"".join(parts)}</div>'


def table(labels: Mapping[str, Sequence[Any]], figures: Mapping[str, Sequence[Cell]]) -> str:
    """Columns of labels and then of figures, by heading, cut off at `MOST_ROWS`."""
    head = "".join(f'<th class="label">{escape(name)}</th>' for name in labels)
    head += "".join(f"<th>{escape(name)}</th>" for name in figures)
    count = len(next(iter(figures.values())))
    rows = "".join(
        "<tr>"
        + "".join(
            f'<td class="label">{escape(style.text_of(c[r], 8))}</td>' for c in labels.values()
        )
        + "".join(f"<td>{_cell(column[r])}</td>" for column in figures.values())
        + "</tr>"
        for r in range(min(count, MOST_ROWS))
    )
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"
    note = paragraph(f"The first {MOST_ROWS} of {count:,} rows.") if count > MOST_ROWS else ""
    return f'<div class="scroll" tabindex="0">{html}</div>{note}'


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"<span>{escape(cell)}</span>"
    value, low, high = _numbers(cell if isinstance(cell, Interval) else Interval(cell))
    return f"<span>{value}</span>" + f"<small>{low} to {high}</small>" * (low != "–")


def rounded(interval: Interval) -> str:
    """Its value, with the digits that a table would give it."""
    return _numbers(interval)[0]


def _numbers(interval: Interval) -> list[str]:
    digits = interval.digits or _enough_digits(interval)
    return [format(x, digits) if math.isfinite(x) else "–" for x in interval[:3]]


def _enough_digits(interval: Interval) -> str:
    """Three, and more where the ends of the interval would look alike."""
    value, low, high, _, is_share = interval
    decade = _decade_of(value)
    last_digit = -3 if is_share else decade - 2 if value else 0
    if high - low > 1e-9 * abs(value):  # anything less is rounding
        last_digit = min(last_digit, _decade_of((high - low) / 2))
    if is_share or -4 <= decade < 12:
        return f",.{max(0, -last_digit)}f"
    return f".{decade - last_digit}e"


def _decade_of(x: float) -> int:
    return math.floor(math.log10(abs(x))) if x and math.isfinite(x) else 0
