"""The conditions of a study, and how a caller picks among them."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .errors import InputError
from .settings import dotted

#: A condition's number, values of some axes (one or a list for each), or None for all conditions.
Where = int | Mapping[str, Any] | None


class Sweep:
    """All combinations of the axes' values, the first axis varying slowest."""

    def __init__(self, settings: Mapping[str, Any], columns: Mapping[str, NDArray[Any]]) -> None:
        self._points = {name: settings["sweep"][name] for name in columns}
        self._shared = dotted({key: value for key, value in settings.items() if key != "sweep"})
        self.shape = tuple(map(len, self._points.values()))
        self.numbers = np.arange(math.prod(self.shape)).reshape(self.shape)
        self.table = pd.DataFrame(columns, pd.RangeIndex(self.numbers.size, name="condition"))
        self.axes = {
            name: np.moveaxis(column.reshape(self.shape), a, -1).flat[: self.shape[a]]
            for a, (name, column) in enumerate(columns.items())
        }

    def coordinates(self) -> dict[str, xr.Variable]:
        axes = {name: xr.Variable(name, values) for name, values in self.axes.items()}
        return axes | {"condition": xr.Variable(list(axes), self.numbers)}

    def values(self, axis: str) -> NDArray[Any]:
        if axis not in self.axes:
            raise InputError(f"{axis!r} is not an axis of the sweep, which has {list(self.axes)}")
        return self.axes[axis]

    def is_numeric(self, axis: str) -> bool:
        return self.values(axis).dtype.kind in "if"

    def select(self, where: Where = None) -> NDArray[np.int64]:
        """The numbers of the conditions that match, with one dimension for each axis."""
        if where is not None and not isinstance(where, Mapping):
            if not isinstance(where, Integral) or not 0 <= where < self.numbers.size:
                last = self.numbers.size - 1
                raise InputError(f"where is {where!r}; give a dict or a number from 0 to {last}")
            return np.full([1] * len(self.shape), where)
        chosen = self.numbers
        for axis, wanted in (where or {}).items():
            chosen = chosen.take(self.places(axis, wanted), list(self.axes).index(axis))
        return chosen

    def one(self, where: Where) -> int:
        chosen = self.select(where)
        if chosen.size != 1:
            raise InputError(
                f"{chosen.size} conditions match, and one is needed; give `where` a condition's "
                f"number, or one value for each of {self.varying(chosen)}"
            )
        return int(chosen.item())

    def point(self, condition: int) -> dict[str, Any]:
        """A condition's value on each axis."""
        return {axis: self.table[axis].iloc[self.one(condition)] for axis in self.axes}

    def varying(self, chosen: NDArray[np.int64]) -> list[str]:
        """The axes on which the conditions of a selection differ."""
        return [name for name, size in zip(self.axes, chosen.shape, strict=True) if size > 1]

    def places(self, axis: str, wanted: Any) -> list[int]:
        """Where a value, or each of a list of values, lies on an axis."""
        labels = self.values(axis).tolist()
        if isinstance(wanted, np.ndarray | np.generic):
            wanted = wanted.tolist()
        if isinstance(wanted, range | tuple):
            wanted = list(wanted)
        # A list or a table is stored as its TOML text, and can be asked for either way.
        for spellings in (labels, self._points[axis]):
            if wanted in spellings:
                return [spellings.index(wanted)]
        if isinstance(wanted, list) and wanted:
            return [place for value in wanted for place in self.places(axis, value)]
        shown = ", ".join(map(repr, labels[:12])) + (", …" if len(labels) > 12 else "")
        raise InputError(f"{axis} has no value {wanted!r}; it has {shown}")

    def settings(self, condition: int) -> dict[str, Any]:
        """The shared settings, with this condition's own laid over them, by dotted key."""
        settings = dict(self._shared)
        places = np.unravel_index(condition, self.shape) if self.shape else ()
        for (axis, points), place in zip(self._points.items(), places, strict=True):
            settings |= _settings_of(axis, points[place])
        return settings

    def shared_settings(self) -> dict[str, Any]:
        """Those that no axis touches, by dotted key."""
        points = ((axis, point) for axis in self.axes for point in self._points[axis])
        swept = {key for axis, point in points for key in _settings_of(axis, point)}
        return {key: value for key, value in self._shared.items() if key not in swept}


def _settings_of(axis: str, point: Any) -> dict[str, Any]:
    if isinstance(point, dict) and "label" in point:
        return dotted({key: value for key, value in point.items() if key != "label"})
    return dotted({axis: point})
