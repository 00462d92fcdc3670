"""Statistics of a data set that have a name in plain words. They feed the approximate method, and
tell where a fitted model misses the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .observed import Observed

WINDOWS = 4  # into which the observed steps are divided
DISTANCE = "the distance from the model"


def patterns(
    data: Observed, values: NDArray[Any], residuals: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    """Each statistic, for each row of `values`. `residuals` are those less what the model gives."""
    found = {}
    follows = np.r_[False, np.diff(data.lines) == 0]  # an earlier value of the same line
    changes = np.diff(residuals, prepend=0)
    for where, cells in _windows(data):
        scatter = _log_size(residuals[:, cells])
        found[f"the level of {where}"] = values[:, cells].mean(axis=1)
        found[f"{DISTANCE} of {where}"] = scatter
        if (cells & follows).any():
            jitter = _log_size(changes[:, cells & follows])
            found[f"the jitter from step to step of {where}"] = jitter - scatter
        if data.by_agent and cells.sum() > 1:
            found |= _among_agents(data, values[:, cells], cells, where)
    return found


def _among_agents(
    data: Observed, values: NDArray[Any], cells: NDArray[Any], where: str
) -> dict[str, NDArray[Any]]:
    deviations = values - values.mean(axis=1, keepdims=True)
    found = {f"the spread of {where}": _log_size(deviations)}
    starts = data.starts.reindex(data.line_names).to_numpy(float)[data.lines[cells]]
    if np.ptp(starts) > 0:
        found[f"the tie to the agents' first means of {where}"] = deviations @ starts
    return found


def _log_size(values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.log(np.einsum("ij,ij->i", values, values) + 1e-300))


def _windows(data: Observed) -> Iterator[tuple[str, NDArray[Any]]]:
    for quantity, name in enumerate(data.quantity_names):
        measured = data.quantities == quantity
        steps = np.unique(data.steps[measured])
        for some in np.array_split(steps, min(WINDOWS, len(steps))):
            when = f"step {some[0]}" if len(some) == 1 else f"steps {some[0]} to {some[-1]}"
            what = "the reports" if data.by_agent else name
            yield f"{what} at {when}", measured & np.isin(data.steps, some)
