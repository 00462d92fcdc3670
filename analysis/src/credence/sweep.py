"""The conditions of a study, and how a caller picks among them."""

import math
import tomllib
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .errors import InputError
from .settings import dotted

#: A condition's number, values of some axes or keys (one or a list for each), or None for all.
Where = int | Mapping[str, Any] | None


class Sweep:
    """All combinations of the axes' values, the first axis varying slowest."""

    def __init__(self, settings: Mapping[str, Any], columns: Mapping[str, NDArray[Any]]) -> None:
        """`columns` has each axis, followed by the keys that its rows or labelled entries set."""
        axes = settings.get("sweep", {})
        self._shared = dotted({key: value for key, value in settings.items() if key != "sweep"})
        #: The values of the axes and of their keys, by condition.
        self.table = pd.DataFrame(columns, None if columns else [0]).rename_axis("condition")
        #: The axes that are tables.
        self.designs = [name for name, points in axes.items() if isinstance(points, Mapping)]
        self._points = {name: points for name, points in axes.items() if name not in self.designs}
        #: The axis of each key that is not one itself.
        self.keys = _axes_of_keys(list(columns), axes)
        self.shape = tuple(
            self.table[name].nunique() if name in self.designs else len(points)
            for name, points in axes.items()
        )
        self.numbers = np.arange(math.prod(self.shape)).reshape(self.shape)
        self.axes = {
            name: np.moveaxis(columns[name].reshape(self.shape), a, -1).flat[: self.shape[a]]
            for a, name in enumerate(axes)
        }

    def coordinates(self) -> dict[str, xr.Variable]:
        axes = {name: xr.Variable(name, values) for name, values in self.axes.items()}
        keys = {key: self._coordinate(key) for key in self.keys}
        return axes | keys | {"condition": xr.Variable(list(axes), self.numbers)}

    def _coordinate(self, key: str) -> xr.Variable:
        """Along its axis alone, unless other axes change its default or leave it unused."""
        whole = xr.Variable(list(self.axes), self.table[key].to_numpy().reshape(self.shape))
        along = whole.isel({axis: 0 for axis in self.axes if axis != self.keys[key]})
        return along if xr.DataArray(along).broadcast_equals(xr.DataArray(whole)) else whole

    def values(self, axis: str) -> NDArray[Any]:
        if axis in self.keys:
            raise InputError(
                f"{axis!r} is not an axis of the sweep, but a key that the axis {self.keys[axis]} "
                "sets; draw it with plot.against_key"
            )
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
        wishes = dict(where or {})
        of_keys = {key: wishes.pop(key) for key in self.keys if key in wishes}
        for axis, wanted in wishes.items():
            chosen = chosen.take(self.places(axis, wanted), list(self.axes).index(axis))
        for key, wanted in of_keys.items():
            chosen = self._narrowed(chosen, key, wanted)
        return chosen

    def _narrowed(self, chosen: NDArray[Any], key: str, wanted: Any) -> NDArray[Any]:
        """Those at the points of an axis where one of its keys has a wanted value."""
        matches = self.table[key].isin(np.ravel(np.asarray(wanted, object))).to_numpy()[chosen]
        if not matches.any():
            raise InputError(f"none of these conditions has {key} = {wanted!r}")
        axis = list(self.axes).index(self.keys[key])
        others = tuple(other for other in range(chosen.ndim) if other != axis)
        return chosen.compress(matches.any(axis=others), axis)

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
        for spellings in (labels, self._points.get(axis, [])):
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
        for axis, place in zip(self.axes, places, strict=True):
            if axis in self._points:
                settings |= _settings_of(axis, self._points[axis][place])
        for key in self.design_keys():
            value = self.table[key].iloc[[condition]].item()
            if not (pd.isna(value) or value == ""):
                settings |= dotted({key: _parsed(value)})
        return settings

    def design_keys(self) -> list[str]:
        return [key for key, axis in self.keys.items() if axis in self.designs]

    def shared_settings(self) -> dict[str, Any]:
        """Those that no axis touches, by dotted key."""
        points = ((axis, point) for axis, points in self._points.items() for point in points)
        swept = {key for axis, point in points for key in _settings_of(axis, point)}
        swept.update(self.design_keys())
        return {key: value for key, value in self._shared.items() if key not in swept}


def _axes_of_keys(columns: list[str], axes: Mapping[str, Any]) -> dict[str, str]:
    found, axis = {}, ""
    for name in columns:
        if name in axes:
            axis = name
        else:
            found[name] = axis
    return found


def _parsed(value: Any) -> Any:
    """A column of mixed values, lists or tables holds their TOML, and words without quotes."""
    try:
        return tomllib.loads(f"value = {value}")["value"] if isinstance(value, str) else value
    except tomllib.TOMLDecodeError:
        return value


def _settings_of(axis: str, point: Any) -> dict[str, Any]:
    if isinstance(point, dict) and "label" in point:
        return dotted({key: value for key, value in point.items() if key != "label"})
    return dotted({axis: point})
