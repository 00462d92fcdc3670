"""Runs the model as sweeps, and picks out what it gives in the place of each observed value."""

import re
import sys
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..hdf5 import read
from ..inputs import NAME_HEADINGS
from ..result import Result
from ..space import Space, scratch_folder
from .observed import Observed, read_csv

MOST_VALUES = 30_000_000  # that one sweep records, which bounds the size of its file
START = "mean at step 0"  # a column of the agents' table


class Simulator:
    def __init__(self, space: Space, data: Observed, quiet: bool) -> None:
        self.space, self.data, self.quiet = space, data, quiet
        self.simulations = self.rounds = 0
        self.settings = space.as_toml()  # as the caller gave them
        #: The program's version, and what it said about its inputs.
        self.version, self.notes = "", ""
        self._every = int(np.gcd.reduce(data.steps)) or 1

    def __enter__(self) -> Self:
        self._scratch = scratch_folder()
        self._folder = Path(self._scratch.name)
        try:
            self._prepare()
        except BaseException:
            self._scratch.cleanup()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def _prepare(self) -> None:
        space, data = self.space, self.data
        has_events = any(key.startswith("events.") for key in space.settings)  # maybe later ones
        space.put("steps", max(int(data.steps.max()), space.get("steps", 100) * has_events))
        space.put("output", {"every": self._every, "trajectories": 0, "edges": False})
        if data.by_agent:
            space.put("output.trajectories", "all")
            space.put("output.agents", data.line_names.tolist())
        if not data.starts.empty:
            self._start_from_the_data()

    def _start_from_the_data(self) -> None:
        """Gives each agent its reported mean as a prior, as confident as the settings say."""
        space, means = self.space, self.data.starts
        gamma = str(space.get("world.kind")).lower() == "poisson"
        key = "belief.shape" if gamma else "belief.mean"
        if str(space.get("belief.family")).lower() == "grid":
            raise InputError("a grid has no prior mean to set; leave step 0 out of observed")
        for rival in {key, "belief.alpha", "belief.beta"} & set(space.keys):
            raise InputError(f"{rival} cannot be fitted, since step 0 gives the priors' means")
        if gamma:
            means = means * self._fixed_number("belief.rate")
        elif any(name.startswith(("belief.alpha", "belief.beta")) for name in space.settings):
            alpha, beta = (self._fixed_number(f"belief.{name}", 1) for name in ("alpha", "beta"))
            space.unset("belief.alpha")
            space.unset("belief.beta")
            if "belief.strength" not in space.keys:
                space.put("belief.strength", alpha + beta)
        path = self._folder / "agents.csv"
        table, separator = self._agents_table(means)
        table.to_csv(path, sep=separator, index=False, float_format="%.17e")
        space.put("agents.file", path)
        space.put(key, {"column": START})

    def _fixed_number(self, key: str, default: float | None = None) -> float:
        is_table = any(name.startswith(f"{key}.") for name in self.space.settings)
        if is_table or (value := self.space.get(key, default)) is None:
            raise InputError(
                f"{key} must be one fixed number, since step 0 gives the priors' means"
            )
        return float(value)

    def _agents_table(self, means: "pd.Series[float]") -> tuple[pd.DataFrame, str]:
        """With the separator of the user's own table, on which its decimal marks depend."""
        if (own := self.space.get("agents.file")) is None:
            return pd.DataFrame({"name": means.index, START: means.to_numpy()}), ","
        table, separator = read_csv(own)
        headings = table.columns.str.lower().isin(NAME_HEADINGS)
        names = table.iloc[:, int(np.argmax(headings))].str.strip().str.normalize("NFC")
        return table.assign(**{START: names.map(means)}), separator

    def is_deterministic(self, rng: np.random.Generator) -> bool:
        """Whether the replicates of a condition agree, at a few points of the prior."""
        values = self._sweep(rng.random((16, len(self.space.keys))), 8, show=False)
        if np.isnan(values).any(axis=2).all():
            raise InputError(
                f"the model has no value of {' or '.join(self.data.quantity_names)} at some "
                "observed step: its replicates fail, or these settings do not measure it"
            )
        return bool(np.allclose(values, values[:, :1], rtol=1e-12, atol=0, equal_nan=True))

    def round(self, quantiles: NDArray[Any], replicates: int) -> NDArray[Any]:
        """By point, replicate and observed value. A replicate that failed has NaN."""
        self.rounds += 1
        if not self.quiet:
            print(f"credence: fitting, round {self.rounds}", file=sys.stderr, flush=True)
        rows = self.space.get("steps") // self._every + 1
        recorded = rows * (4 + len(self.data.line_names) * self.data.by_agent)
        most = max(1, MOST_VALUES // (replicates * recorded))
        values = np.empty((len(quantiles), replicates, len(self.data.values)))
        for first in range(0, len(quantiles), most):
            some = slice(first, first + most)
            values[some] = self._sweep(quantiles[some], replicates, show=not self.quiet)
        return values

    def _sweep(self, quantiles: NDArray[Any], replicates: int, show: bool) -> NDArray[Any]:
        self.space.put("replicates", replicates)
        self.simulations += len(quantiles) * replicates
        try:
            with self.space.scratch_run(quantiles, quiet=not show) as result:
                self.version, self.notes = result.attrs["version"], "\n".join(result.notes)
                return self._reports(result) if self.data.by_agent else self._series(result)
        except InputError as error:
            raise InputError(self._blaming_the_data(str(error))) from None

    def _blaming_the_data(self, message: str) -> str:
        """The agents' table and the list of agents to record both come from the data."""
        table = rf"\S*{re.escape(self._folder.name)}/agents\.csv(:\d+)*"
        message = re.sub(table, "step 0 of observed", message)
        if message.startswith("step 0 of observed"):
            message = message.partition(" (in condition")[0]
            message = re.sub(r"'(-?\d\.\d+e[-+]\d+)'", lambda x: f"{float(x[1]):g}", message)
        return message.replace("settings: output.agents", "the column agent of observed")

    def _reports(self, result: Result) -> NDArray[Any]:
        agents, data = result.root["agents"], self.data
        if agents["0/mean"].ndim > 3:
            raise InputError("agents in a bandit have a mean for each arm; fit a series instead")
        names = pd.Index(read(agents["0/agent"]).astype(str))
        columns, rows = names.get_indexer(pd.Index(data.line_names)), data.steps // self._every
        if (columns < 0).any():
            raise InputError(f"the network has no agent {data.line_names[np.argmin(columns)]}")
        means = (agents[f"{c}/mean"][()] for c in range(result.sweep.numbers.size))
        return np.array([mean[:, rows, columns[data.lines]] for mean in means])

    def _series(self, result: Result) -> NDArray[Any]:
        data = self.data
        known = [str(name) for name, values in result.data.items() if "step" in values.dims]
        for name in set(data.quantity_names) - set(known):
            raise InputError(
                f"observed has the column {name}, and the model's series are {', '.join(known)}"
            )
        rows = data.of_each_quantity(data.steps // self._every)
        pairs = zip(data.quantity_names, rows, strict=True)
        return np.concatenate([result.root[name][()][..., some] for name, some in pairs], axis=2)
