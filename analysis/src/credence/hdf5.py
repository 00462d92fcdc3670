"""Shows HDF5 groups as lazy xarray datasets.

xarray's netCDF engines visit every group of a file as they open it, which is slow with a group for
each of 10,000 conditions, and they cannot unfold `condition` into a sweep's axes without reading.
"""

import os
import tomllib
from pathlib import Path
from typing import Any, ClassVar, Self

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray, CachingFileManager
from xarray.core import indexing

from .errors import InputError
from .sweep import Sweep

FilePath = str | os.PathLike[str]
FORMAT_VERSION = 2
NETCDF_ATTRIBUTES = {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "dtype", "coordinates"}
OPENERS = {
    "credence": "credence.open",
    "credence-inference": "credence.open_inference",
    "credence-fit": "credence.open_fit",
}


def attributes(item: h5py.HLObject) -> dict[str, Any]:
    """An item's attributes as Python values, without those that only describe the layout."""
    names = (name for name in item.attrs if name not in NETCDF_ATTRIBUTES and name[0] != "_")
    values = {name: np.asarray(item.attrs[name]).item() for name in names}
    return {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in values.items()}


def read(dataset: h5py.Dataset, key: tuple[Any, ...] = ()) -> NDArray[Any]:
    if h5py.check_string_dtype(dataset.dtype):
        return np.asarray(dataset.asstr()[key], dtype=object)
    return np.asarray(dataset[key], dtype=_dtype(dataset))


def _read_outer(dataset: h5py.Dataset, key: tuple[Any, ...]) -> NDArray[Any]:
    """Allows lists of indices on several axes, where h5py takes one list, without repeats."""
    lists = [axis for axis, part in enumerate(key) if isinstance(part, np.ndarray)]
    if not lists or (len(lists) == 1 and np.all(np.diff(key[lists[0]]) > 0)):
        return read(dataset, key)
    axis = min(lists, key=lambda axis: len(key[axis]))
    spans = [slice(index, index + 1) for index in key[axis]] or [slice(0)]
    parts = [_read_outer(dataset, (*key[:axis], span, *key[axis + 1 :])) for span in spans]
    return np.concatenate(parts, sum(not isinstance(part, int) for part in key[:axis]))


def read_rows(dataset: h5py.Dataset, rows: NDArray[Any], rest: tuple[Any, ...]) -> NDArray[Any]:
    """Any rows in any order, with one read for each run of consecutive ones."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
    if len(runs) > 50 and np.ptp(rows) < 20 * len(rows):  # cheaper to read the gaps too
        first = rows.min()
        return np.asarray(_read_outer(dataset, (slice(first, rows.max() + 1), *rest))[rows - first])
    spans = [slice(run[0], run[-1] + 1) if run.size else slice(0) for run in runs]
    parts = [_read_outer(dataset, (span, *rest)) for span in spans]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _dtype(dataset: h5py.Dataset) -> np.dtype[Any]:
    return np.dtype(bool if "dtype" in dataset.attrs else dataset.dtype)


def _name_of(scale: h5py.Dataset, group: h5py.Group) -> str:
    # HDF5 finds the name of a dimension's scale by searching the whole file, so look nearby.
    return next(str(key) for home in (group, group.file) for key in home if home[key] == scale)


def format_of(path: FilePath) -> str:
    """Which of the program's files this is: a key of `OPENERS`."""
    path = Path(path)
    if path.suffix == ".partial" or (not path.exists() and Path(f"{path}.partial").exists()):
        raise InputError(f"{path} is unfinished; complete it by running again with resume=True")
    if not path.exists():
        raise InputError(f"there is no file {path}")
    try:
        with h5py.File(path, "r") as file:
            found = attributes(file) if "format" in file.attrs else {}
    except OSError as error:
        raise InputError(f"{path} cannot be read as a result of Credence: {error}") from None
    if found.get("format") not in OPENERS:
        raise InputError(f"{path} is an HDF5 file, but not a result of Credence")
    if found["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} is from a later version of Credence; update this package")
    return str(found["format"])


class Handle:
    """Access to a file, which copies and pickles of lazy data can share."""

    def __init__(self, path: Path) -> None:
        self.path, self.identity = path, path.stat()
        self.manager = CachingFileManager(h5py.File, path, mode="r")

    def __deepcopy__(self, _: object) -> Self:
        return self

    def open(self) -> h5py.File:
        if not self.path.exists() or not os.path.samestat(self.identity, self.path.stat()):
            raise InputError(f"{self.path} was replaced or moved while in use; open it again")
        return self.manager.acquire()


class LazyArray(BackendArray):
    """A dataset, read when indexed. Its first axis may be unfolded into the sweep's `axes`."""

    def __init__(self, file: Handle, dataset: h5py.Dataset, axes: tuple[int, ...] | None) -> None:
        self.file, self.name, self.axes = file, dataset.name, axes
        self.shape = dataset.shape if axes is None else axes + dataset.shape[1:]
        self.dtype = _dtype(dataset)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        dataset = self.file.open()[self.name]
        if self.axes is None:
            return _read_outer(dataset, key)
        conditions = np.arange(len(dataset)).reshape(self.axes)
        for axis in reversed(range(len(self.axes))):
            conditions = conditions.take(np.arange(self.axes[axis])[key[axis]], axis)
        values = read_rows(dataset, np.ravel(conditions), key[len(self.axes) :])
        return values.reshape(np.shape(conditions) + values.shape[1:])


class File:
    """One of the program's files, open for reading."""

    format: ClassVar[str]

    def __init__(self, path: FilePath) -> None:
        if (found := format_of(path)) != self.format:
            raise InputError(f"{path} has the format {found}; use {OPENERS[found]}")
        self.path = Path(path).absolute()
        self._handle = Handle(self.path)
        self.attrs = attributes(self.root)
        self.settings = tomllib.loads(self.attrs["settings"])

    @property
    def root(self) -> h5py.File:
        return self._handle.open()

    def close(self) -> None:
        self._handle.manager.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _lazy(
        self, item: h5py.Dataset, dimensions: list[str], axes: tuple[int, ...] | None = None
    ) -> xr.Variable:
        array = indexing.LazilyIndexedArray(LazyArray(self._handle, item, axes))
        return xr.Variable(dimensions, array, attributes(item))

    def _dataset(self, name: str, sweep: Sweep | None = None) -> xr.Dataset:
        """A group's variables. With a sweep, its axes take the place of `condition`."""
        group = self.root[name]
        coordinates = sweep.coordinates() if sweep else {}
        variables = {}
        for key, item in group.items():
            if not isinstance(item, h5py.Dataset) or (name == "/" and key in coordinates):
                continue
            if item.is_scale:
                if not item.attrs["NAME"].startswith(b"This is a netCDF dimension"):
                    coordinates[key] = xr.Variable(key, read(item), attributes(item))
                continue
            dimensions = [_name_of(dimension[0], group) for dimension in item.dims]
            if sweep:
                dimensions[:1] = sweep.axes
            variable = self._lazy(item, dimensions, sweep.shape if sweep else None)
            # A labelled axis may share its name with a network measure.
            variables[f"{key}_measured" if key in coordinates else key] = variable
        return xr.Dataset(variables, coordinates)
