"""An axis given as a DataFrame, as the program reads it."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .errors import InputError
from .inputs import Inputs
from .settings import inline


def with_design_files(settings: Mapping[str, Any], inputs: Inputs) -> Mapping[str, Any]:
    """The same settings, with a file in place of each DataFrame of the sweep."""
    if not isinstance(axes := settings.get("sweep"), Mapping):
        return settings
    return {**settings, "sweep": {name: _saved(axis, name, inputs) for name, axis in axes.items()}}


def _saved(axis: Any, name: str, inputs: Inputs) -> Any:
    design = axis if isinstance(axis, Mapping) else {"file": axis}
    if not isinstance(table := design.get("file"), pd.DataFrame):
        return axis
    return {**design, "file": inputs.save_text("design", _design_csv(table, name), "csv")}


def _design_csv(table: pd.DataFrame, name: str) -> str:
    """An index of keys becomes columns, and an index of texts the rows' labels."""
    if "." in name or name in ("network", "agents"):
        raise InputError(f"sweep.{name} is a DataFrame; give that axis a name such as design")
    if table.empty:
        raise InputError(f"sweep.{name} needs a column for each key and a row for each condition")
    if all("." in str(level) for level in table.index.names):
        table = table.reset_index()
    elif pd.api.types.is_string_dtype(table.index) and "label" not in table:
        table = table.rename_axis("label").reset_index()
    mixed = table.columns[table.dtypes == "object"]
    table = table.assign(**{key: table[key].map(_cell, na_action="ignore") for key in mixed})
    return table.to_csv(index=False, na_rep="NA", lineterminator="\n")


def _cell(value: Any) -> str:
    return os.fspath(value) if isinstance(value, str | os.PathLike) else inline(value)
