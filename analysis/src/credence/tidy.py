"""The agents' values as one long table."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .errors import InputError, NotRecorded
from .links import Links, first_change, own_edges
from .sweep import Where
from .trajectory import by_agent, check_recorded, truths_by_step

if TYPE_CHECKING:
    from .result import Result

MOST_ROWS = 200_000_000
ORDER = ("trajectory", "step", "agent")


def trajectories(
    result: "Result", where: Where, replicate: int | Sequence[int] | None
) -> pd.DataFrame:
    chosen = {int(c): result.agents(int(c)) for c in result.sweep.select(where).ravel()}
    if replicate is not None:
        replicates = np.atleast_1d(replicate).tolist()
        for one in replicates:
            check_recorded(next(iter(chosen.values())), one)
        chosen = {c: data.isel(trajectory=replicates) for c, data in chosen.items()}
    rows = sum(np.prod([data.sizes[name] for name in ORDER]) for data in chosen.values())
    if rows > MOST_ROWS:
        raise InputError(
            f"the table would have {rows:,} rows, and the limit is {MOST_ROWS:,}; narrow it with "
            "`where` or `replicate`, or select from agents()"
        )
    table = pd.concat([_rows_of(result, *item) for item in chosen.items()], ignore_index=True)
    for place, axis in enumerate(result.sweep.table, start=1):
        values = result.sweep.table[axis].array.take(table.condition.to_numpy())
        table.insert(place, f"{axis}_swept" if axis in table else axis, values)
    return table


def _rows_of(result: "Result", condition: int, data: xr.Dataset) -> pd.DataFrame:
    replicates, steps, agents = (data[name].to_numpy() for name in ORDER)
    shape = (len(replicates), len(steps), len(agents))
    truths = np.array([truths_by_step(result, condition, r) for r in replicates])
    columns: dict[str, Any] = {
        "condition": condition,
        "replicate": replicates[:, None, None],
        "step": steps[:, None],
        "agent": agents,
        "truth": truths[:, :, None],
    }
    if first_change(result.sweep.settings(condition)) <= steps[-1]:
        data = data.assign(degree=(ORDER, _degrees(result, condition, replicates)))
    for name, values in _columns(data):
        columns[f"{name}_given" if name in columns else name] = values
    # The rows after the one in which a replicate stopped would only repeat it.
    ends = np.searchsorted(steps, result.root["last_step"][condition][replicates])
    kept = np.broadcast_to((np.arange(len(steps)) <= ends[:, None])[:, :, None], shape)
    return pd.DataFrame(
        {name: np.broadcast_to(values, shape)[kept] for name, values in columns.items()}, copy=False
    )


def _degrees(result: "Result", condition: int, replicates: NDArray[Any]) -> NDArray[Any]:
    """In a network that changes. They are NaN at steps whose links are not stored."""
    agents, settings = result.agents(condition), result.sweep.settings(condition)
    steps, last_steps = agents.step.to_numpy(), result.root["last_step"][condition]
    degrees = []
    for replicate in replicates:
        data = own_edges(agents.isel(trajectory=replicate, drop=True), replicate)
        try:
            links = Links(data, settings, int(last_steps[replicate]))
        except NotRecorded:
            degrees.append(np.where(steps[:, None] < first_change(settings), data.degree, np.nan))
        else:
            degrees.append(np.array([links.degrees_at(step) for step in steps.tolist()]))
    return np.array(degrees)


def _columns(data: xr.Dataset) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each arm and each hypothesis has a column of its own: `mean_arm1`, `credence_0.6`."""
    for name, variable in by_agent(data).items():
        if variable.sizes.get("arm") == 1:
            variable = variable.isel(arm=0)
        further = [dimension for dimension in variable.dims if dimension not in ORDER]
        values: Any = variable.to_numpy()[
            tuple(slice(None) if d in variable.dims else None for d in ORDER)
        ]
        for places in itertools.product(*map(range, values.shape[len(ORDER) :])):
            ends = [
                f"arm{place}" if dimension == "arm" else f"{data.hypothesis[place].item():.12g}"
                for dimension, place in zip(further, places, strict=True)
            ]
            yield "_".join([name, *ends]), values[(..., *places)]
