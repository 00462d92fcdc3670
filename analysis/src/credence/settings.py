"""Settings as Python values and as TOML."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .inputs import is_graph, is_sparse


def leaves(
    table: Mapping[str, Any], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that is not itself a table with keys, and the keys that lead to it."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*path, str(key)))
        else:
            yield (*path, str(key)), value


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    return {".".join(path): value for path, value in leaves(table)}


def to_toml(settings: Mapping[str, Any]) -> str:
    """One key to a line, in the dict's order. TOML libraries move tables after other values,
    which would reorder the axes of a sweep."""
    return "".join(
        f"{'.'.join(map(_bare, path))} = {inline(value, '.'.join(path))}\n"
        for path, value in leaves(settings)
    )


def _bare(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else inline(key)


def inline(value: Any, key: str = "") -> str:
    """The TOML for one value of `key`. NumPy's values, ranges and paths are welcome."""
    if isinstance(value, pd.DataFrame) and key == "sweep":
        raise InputError('sweep is a DataFrame; name it as an axis, as in {"design": table}')
    if isinstance(value, pd.DataFrame) or is_graph(value) or is_sparse(value):
        raise InputError(
            f"{key} is a {type(value).__name__}, which only network and agents can be; a value "
            'takes one of their columns as {"column": NAME}'
        )
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, Real):
        return str(int(value)) if isinstance(value, Integral) else repr(float(value))
    if isinstance(value, Mapping):
        fields = (f"{inline(str(name))} = {inline(item, key)}" for name, item in value.items())
        return "{ " + ", ".join(fields) + " }"
    if isinstance(value, Iterable) and not isinstance(value, set | frozenset | bytes):
        return "[" + ", ".join(inline(item, key) for item in value) + "]"
    if hasattr(value, "ppf"):
        raise InputError(
            f"{key} is a SciPy distribution; for a draw by each agent write one such as "
            '{"uniform": [1, 5]}, or put draws into a column of agents'
        )
    if callable(value):
        raise InputError(
            f"{key} is a Python function, which the program cannot call; write a formula as text, "
            'such as "1 / source.sd^2"'
        )
    raise InputError(f"{key} is {value!r}; it must be a number, text, boolean, list or dict")
