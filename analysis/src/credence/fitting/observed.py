"""The data of a fit, and the errors of measurement in them."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError

SHAPES = "it needs the columns step, agent and mean, or step and a series such as spread"
MAY_GROUP_THOUSANDS = r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*"


def read_csv(path: str | os.PathLike[str]) -> tuple[pd.DataFrame, str]:
    """Every cell as text, and the separator, which the header tells."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            header = next(filter(str.strip, file), "")
        separator = max(",;\t| ", key=lambda mark: (mark in header.strip(), mark != " "))
        # Told of a header, pandas would rename a repeated heading and shift overlong rows.
        rows = pd.read_csv(
            path,
            sep=separator,
            header=None,
            dtype=str,
            keep_default_na=False,
            skipinitialspace=True,
            encoding="utf-8-sig",
        ).fillna("")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as a table with a header: {error}".strip()) from None
    return rows.iloc[1:].set_axis(rows.iloc[0].tolist(), axis="columns"), separator


class Observed:
    """The values that a model is to match, line by line and then by step. A line is one agent's
    reports, or one series."""

    def __init__(self, source: Any) -> None:
        table = _table(source)
        self.by_agent = "agent" in table
        cells = _reports(table) if self.by_agent else _series(table)
        if (twice := cells.duplicated(["line", "step"])).any():
            line, step = cells.loc[twice, ["line", "step"]].iloc[0]
            raise InputError(
                f"observed has {'agent ' * self.by_agent}{line} twice at step {step}; a fit takes "
                "the data of one group, in one run"
            )
        is_start = (cells.step == 0) & self.by_agent
        #: Each agent's prior mean, by name; empty unless the data give it.
        self.starts: pd.Series[float] = cells[is_start].set_index("line").value
        cells = cells[~is_start].sort_values(["line", "step"])
        if cells.empty:
            raise InputError("observed has no values to fit" + " after step 0" * self.by_agent)
        self.values, self.steps = cells.value.to_numpy(float), cells.step.to_numpy(int)
        self.line_names, self.lines = np.unique(cells.line.to_numpy(str), return_inverse=True)
        #: What was measured, each with its own noise: "mean", or the series.
        self.quantity_names: list[str] = ["mean"] if self.by_agent else self.line_names.tolist()
        self.quantities = self.lines * (not self.by_agent)

    def of_each_quantity(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return [values[..., self.quantities == q] for q in range(len(self.quantity_names))]


def _table(source: Any) -> pd.DataFrame:
    if isinstance(source, str | os.PathLike):
        table, separator = read_csv(source)
    else:
        table, separator = _frame(source), ""
    if any(table.index.names):
        table = table.reset_index([name for name in table.index.names if name not in table])
    table = table.rename(columns=lambda name: _heading(str(name).strip()))
    table = table.loc[:, ~table.columns.str.fullmatch(r"Unnamed: \d+|")]
    if "step" not in table or table.columns.has_duplicates or len(table.columns) < 2:
        raise InputError(f"observed has the columns {list(table.columns)}; {SHAPES}")
    if separator:
        _refuse_thousands(table["step"])
    if separator == ";":
        numeric = ["mean"] if "agent" in table else table.columns
        table = table.assign(**{x: _with_points(table[x]) for x in numeric if x in table})
    return table[(table.notna() & (table != "")).any(axis="columns")]


def _frame(source: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"observed is not a table ({error}); {SHAPES}") from None


def _refuse_thousands(cells: "pd.Series[str]") -> None:
    for cell in cells[cells.str.fullmatch(MAY_GROUP_THOUSANDS)].str.strip():
        raise InputError(
            f"observed has {cell} as a {cells.name}, whose mark may be decimal or may group "
            f"thousands; write it as {cell[:-4]}{cell[-3:]} or as {cell}0"
        )


def _with_points(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Where semicolons separate, commas are decimal, unless the column shows that points are."""
    has_point = cells.str.contains(".", regex=False) & ~cells.str.contains(",")
    if not cells[has_point].str.fullmatch(MAY_GROUP_THOUSANDS).all():
        return cells
    _refuse_thousands(cells[has_point])
    return cells.mask(cells.str.fullmatch(r"[^.,]*,[^.,]*"), cells.str.replace(",", "."))


def _heading(name: str) -> str:
    """The names of a run file's own measures keep their case."""
    usual = ("step", "agent", "mean", "mean_belief", "error", "spread", "share_right")
    return name.lower() if name.lower() in usual else name


def _numbers(column: "pd.Series[Any]") -> "pd.Series[float]":
    """NaN where a value is missing."""
    missing = column.isna() | column.isin(["", "NA", "NaN", "nan"])
    numbers = pd.to_numeric(column.mask(missing), errors="coerce").astype(float)
    if (bad := ~missing & ~np.isfinite(numbers)).any():
        raise InputError(
            f"observed has {column[bad].iloc[0]!r} as a {column.name}; it must be a number, with a "
            "decimal point"
        )
    return numbers


def _steps(table: pd.DataFrame) -> "pd.Series[int]":
    steps = _numbers(table["step"])
    if (bad := ~((steps >= 0) & (steps % 1 == 0))).any():
        raise InputError(f"observed has the step {steps[bad].iloc[0]}; steps are 0, 1, 2 and so on")
    return steps.astype(int)


def _reports(table: pd.DataFrame) -> pd.DataFrame:
    if "mean" not in table:
        raise InputError(f"observed has the columns {list(table.columns)}; {SHAPES}")
    if (table.agent.isna() | (table.agent == "")).any():
        raise InputError("observed has a row without an agent")
    names = table.agent.convert_dtypes().astype(str).str.strip()  # 3.0 is the agent "3"
    cells = {
        "line": names.str.normalize("NFC"),
        "step": _steps(table),
        "value": _numbers(table["mean"]),
    }
    return pd.DataFrame(cells).dropna().reset_index(drop=True)


def _series(table: pd.DataFrame) -> pd.DataFrame:
    series = table.drop(columns="step").apply(_numbers).assign(step=_steps(table))
    return series.melt("step", var_name="line").dropna()


class Noise:
    """Independent normal errors, with a standard deviation for each quantity.

    Data without any noise would have a likelihood of no width, so a little is added to all data.
    The model is given as much, which keeps the posterior calibrated (Fearnhead and Prangle, 2012).
    """

    ADDED = 1e-3  # of a quantity's scale

    def __init__(
        self, data: Observed, known: float | Mapping[str, float] | None, rng: np.random.Generator
    ) -> None:
        scales = [max(v.std(), 0.01 * np.abs(v).max()) for v in data.of_each_quantity(data.values)]
        self.scales = np.array([scale or 1 for scale in scales])
        self.added = self.ADDED * self.scales
        self._quantities = data.quantities
        #: The data with that addition.
        self.values = data.values + self.draw(self.added, rng)
        #: With the addition too; None if it is to be inferred.
        self.known = None if known is None else np.hypot(_known(data, known), self.added)

    def draw(self, sds: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
        """Errors for all values, for each row of standard deviations by quantity."""
        by_value = sds[..., self._quantities]
        return np.asarray(by_value * rng.standard_normal(by_value.shape))

    def without_addition(self, sds: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.sqrt(np.maximum(sds**2 - self.added**2, 0)))


def _known(data: Observed, known: float | Mapping[str, float]) -> NDArray[Any]:
    names = data.quantity_names
    given = known if isinstance(known, Mapping) else dict.fromkeys(names, known)
    sds = pd.to_numeric(pd.Series([given.get(name) for name in names]), errors="coerce")
    if len(given) != len(names) or not sds.between(0, np.inf, inclusive="left").all():
        raise InputError(
            f"noise is {known!r}; it must be a standard deviation, or a dict with one for each of "
            f"{names}"
        )
    return sds.to_numpy(float)
