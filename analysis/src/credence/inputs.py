"""Saves the graphs, matrices and tables in a dict of settings as files that the program reads."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd

from .errors import InputError

TABLES_WITH_FILES = ("network", "agents", "data")
NAME_HEADINGS = ("name", "id", "agent", "node", "label")


def is_graph(value: Any) -> bool:
    # Whoever has a graph has imported NetworkX, and nobody else should wait for it.
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


def is_sparse(value: Any) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


class Inputs:
    """Files in a folder beside the result. Each is named by its content, so that the result's
    settings repeat the run, and a resumed run finds the files that it began with."""

    def __init__(self, output: Path) -> None:
        self.folder = output.with_suffix(".inputs")
        self._new: list[Path] = []

    def replace(self, value: Any, key: str = "") -> Any:
        """The same settings, with files in place of objects."""
        *_, table = key.removesuffix(".file").split(".")
        if table in TABLES_WITH_FILES and _is_object(value):
            path = self._save(table, value)
            if key.endswith(".file"):
                return path
            return {"file": path, "names": "id"} if is_graph(value) else {"file": path}
        if isinstance(value, Mapping):
            return {name: self.replace(item, f"{key}.{name}") for name, item in value.items()}
        if isinstance(value, list | tuple) and key.startswith(".sweep"):
            points = [self.replace(item, key) for item in value]
            if key == ".sweep.network" and any(map(_is_object, value)):
                labelled = zip(_labels(value), points, strict=True)
                return [{"label": label, "network": point} for label, point in labelled]
            return points
        return value

    def unname(self, message: str) -> str:
        """A message that names the user's objects, and not the files that stand for them."""
        folder = re.escape(os.path.relpath(self.folder.resolve()))
        return re.sub(rf"(?:\./)?{folder}/(\w+)-[0-9a-f]{{12}}\.\w+(:\d+)*", r"\1", message)

    def discard(self) -> None:
        """Removes the files that were new."""
        for path in self._new:
            path.unlink(missing_ok=True)
        if self._new and not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _save(self, table: str, value: Any) -> str:
        if table != "network":
            if not isinstance(value, pd.DataFrame):
                raise InputError(f"{table} is a {type(value).__name__}; it must be a DataFrame")
            text, kind = _agent_table(value) if table == "agents" else _csv(value), "csv"
        elif isinstance(value, pd.DataFrame) and not value.index.equals(value.columns):
            text, kind = _csv(value), "csv"
        else:
            text, kind = _graph_text(value) if is_graph(value) else _matrix_text(value), "graphml"
        return self.save_text(table, text, kind)

    def save_text(self, stem: str, text: str, kind: str) -> str:
        content = text.encode()
        path = self.folder / f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}.{kind}"
        if not path.exists() or path.read_bytes() != content:
            if not self.folder.parent.is_dir():
                raise InputError(f"there is no folder {self.folder.parent} for the output")
            self.folder.mkdir(exist_ok=True)
            self._new.append(path)
            path.write_bytes(content)
        return os.path.relpath(path.resolve())


def _is_object(value: Any) -> bool:
    is_matrix = isinstance(value, np.ndarray) and value.ndim == 2
    return isinstance(value, pd.DataFrame) or is_matrix or is_graph(value) or is_sparse(value)


def _labels(networks: Iterable[Any]) -> list[str]:
    """The graphs' own names if each has one, or else their places in the list."""
    names = [str(network.name) if is_graph(network) else "" for network in networks]
    return names if all(names) and len(set(names)) == len(names) else [*map(str, range(len(names)))]


def _csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def _agent_table(table: pd.DataFrame) -> str:
    """The index has the names, unless it only numbers the rows and a column is headed as names."""
    headed = [name for name in table.columns if str(name).lower() in NAME_HEADINGS]
    if headed and table.index.name is None and pd.api.types.is_integer_dtype(table.index):
        return _csv(table)
    # No other column may then pass for the names.
    table = table.rename(columns={name: f"{name}_given" for name in headed if name != "label"})
    names = pd.Series([str(name) for name in table.index], name="name")
    return _csv(pd.concat([names, table.reset_index(drop=True)], axis="columns"))


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return escape(value.isoformat() if hasattr(value, "isoformat") else str(value))


def _graph_text(graph: Any) -> str:
    """NetworkX's own writer is ten times slower, and refuses values such as dates and tuples."""
    ids = {node: quoteattr(str(node)) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError("network has nodes that differ only in type, such as 1 and '1'")
    keys: dict[tuple[str, Any], str] = {}

    def data(kind: str, values: Iterable[tuple[Any, Any]]) -> str:
        return "".join(
            f'<data key="{keys.setdefault((kind, name), f"k{len(keys)}")}">{_cell(value)}</data>'
            for name, value in values
        )

    def given(values: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
        return ((name, value) for name, value in values.items() if pd.isna(value) is not True)

    nodes = [f"<node id={ids[n]}>{data('node', given(v))}</node>" for n, v in graph.nodes.items()]
    edges = [
        f"<edge source={ids[a]} target={ids[b]}>{data('edge', v.items()) if v else ''}</edge>"
        for a, b, v in graph.edges(data=True)
    ]
    return _graphml(keys, graph.is_directed(), [*nodes, *edges])


def _matrix_text(matrix: Any) -> str:
    """Entry (i, j) is an edge from i to j, as in NetworkX. A symmetric matrix is undirected."""
    from scipy import sparse

    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(
            f"network is a matrix of {rows} × {columns}; it must be square, with a row and a "
            "column for each agent. Give a list of edges as a DataFrame"
        )
    names = matrix.index if isinstance(matrix, pd.DataFrame) else range(rows)
    ids = [quoteattr(str(name)) for name in names]
    weights = sparse.csr_array(matrix, dtype=float)
    directed = (weights != weights.T).nnz > 0
    entries = weights.tocoo() if directed else sparse.triu(weights, format="coo")
    weigh = '<data key="w">{}</data>'.format if np.any(entries.data != 1) else lambda _: ""
    ends = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    edges = [f"<edge source={ids[a]} target={ids[b]}>{weigh(w)}</edge>" for a, b, w in ends]
    return _graphml(
        {("edge", "weight"): "w"}, directed, [*(f"<node id={i}/>" for i in ids), *edges]
    )


def _graphml(keys: Mapping[tuple[str, Any], str], directed: bool, elements: list[str]) -> str:
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'<key id="{key}" for="{kind}" attr.name={quoteattr(str(name))} attr.type="string"/>'
            for (kind, name), key in keys.items()
        ),
        f'<graph edgedefault="{"directed" if directed else "undirected"}">',
    ]
    return "\n".join([*head, *elements, "</graph>", "</graphml>", ""])
