"""The file of `credence infer -o`."""

import json
from typing import Any

import pandas as pd

from .errors import InputError
from .hdf5 import File, FilePath

PARTS = ("prior_predictive", "exact", "grid", "mcmc", "predictive")
SIZES = {"bias": "flips", "rate": "exposure", "mean": "samples"}


class Inference(File):
    """Posteriors and predictions for some named data sets."""

    format = "credence-inference"

    def __init__(self, path: FilePath) -> None:
        super().__init__(path)
        #: What was inferred: "bias", "rate" or "mean".
        self.parameter: str = self.attrs["parameter"]
        #: What an observation's size is called: "flips", "exposure" or "samples".
        self.size_name = SIZES[self.parameter]
        #: What `credence infer --json` prints.
        self.report: dict[str, Any] = json.loads(self.attrs["report"])
        self.data_sets: list[str] = list(self.report["data"])
        #: The file's groups as lazy datasets, such as "posterior" and "densities".
        self.groups = {name: self._dataset(name) for name in self.root}

    def __repr__(self) -> str:
        return f"<credence.Inference {self.path.name} ({self.parameter} of {self.data_sets})>"

    def one(self, data_set: str | None) -> str:
        """A data set's name, which can be left out if there is only one."""
        if data_set is None and len(self.data_sets) == 1:
            return self.data_sets[0]
        if data_set not in self.data_sets:
            raise InputError(f"data_set is {data_set!r}; it must be one of {self.data_sets[:12]}")
        return data_set

    def observations(self) -> pd.DataFrame:
        """A row for each observation: its data set, the value observed, and its size."""
        if "observed_data" not in self.groups:
            return pd.DataFrame(columns=["data_set", "observed", self.size_name])
        data = self.groups["observed_data"]
        columns = {name: data[name].to_numpy() for name in ("observed", self.size_name)}
        names = data.data_set.to_numpy()[data.data_set_index.to_numpy()]
        return pd.DataFrame({"data_set": names, **columns})

    def summary(self) -> pd.DataFrame:
        """A row for each data set and each posterior or predictive that it has."""
        rows = [
            {"data_set": name, "part": part, **self._figures(fit[part])}
            for name, fit in self.report["data"].items()
            for part in PARTS
            if fit[part]
        ]
        return pd.DataFrame(rows).set_index(["data_set", "part"]).astype(float)

    def _figures(self, part: dict[str, Any]) -> dict[str, Any]:
        limits = self.settings.get("query", {}).get("below", [])
        below = {f"P(< {x})": p for x, p in zip(limits, part.get("below") or [], strict=False)}
        names = ("mean", "sd", "low", "high", *below, "r_hat", "ess")
        return {name: (part | below)[name] for name in names if name in part | below}

    def pairs(self) -> pd.DataFrame:
        """A row for each two data sets, without the comparisons that do not apply."""
        return pd.DataFrame(self.report["pairs"]).dropna(axis="columns", how="all")
