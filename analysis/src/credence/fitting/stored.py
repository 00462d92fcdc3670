"""The file of a fit, laid out as ArviZ's InferenceData."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from ..hdf5 import File, FilePath
from .checks import Checks
from .observed import Noise
from .sampling import DRAWS, Posterior
from .simulator import Simulator

Variables = Mapping[str, tuple[tuple[str, ...], Any]]
NOISE = "noise in "  # before a quantity, this names its standard deviation among the draws


class Fit(File):
    """Draws from the posterior of some keys, with the data and the fitted model's predictions."""

    format = "credence-fit"

    def __init__(self, path: FilePath) -> None:
        super().__init__(path)
        self.keys: list[str] = self.attrs["keys"].split("\n")
        #: Whether the fitted model can produce the data.
        self.plausible = bool(self.attrs["plausible"])
        #: What is wrong with the fit, in sentences.
        self.notes: list[str] = self.attrs["notes"].splitlines()
        #: The file's groups as lazy datasets, such as "posterior" and "observed_data".
        self.groups = {name: self._dataset(name) for name in self.root}

    def __repr__(self) -> str:
        return "\n".join([self.summary().to_string(float_format="{:.4g}".format), *self.notes])

    def draws(self, group: str = "posterior") -> pd.DataFrame:
        """A row for each draw from the posterior or the prior, and a column for each key."""
        return pd.DataFrame({key: self.groups[group][key].to_numpy()[0] for key in self.keys})

    def summary(self) -> pd.DataFrame:
        """A row for each key: its posterior mean, sd and central 95%, and whether the data
        identify it."""
        unidentified = self.attrs["unidentified"].split("\n")
        table = _described(self.draws()).rename_axis("key")
        return table.assign(identified=~table.index.isin(unidentified))

    def noise(self) -> pd.DataFrame:
        """The same for the standard deviation of the errors in each observed quantity."""
        posterior = self.groups["posterior"]
        names = [str(name) for name in posterior if str(name).startswith(NOISE)]
        draws = {name.removeprefix(NOISE): posterior[name].to_numpy()[0] for name in names}
        return _described(pd.DataFrame(draws)).rename_axis("quantity")

    def predictions(self) -> pd.DataFrame:
        """A row for each observed value, with the mean and the central 95% of what the fitted
        model gives in its place, noise included."""
        data = self.groups["constant_data"].to_dataframe().reset_index(drop=True)
        data["observed"] = self.groups["observed_data"]["value"].to_numpy()
        predicted = pd.DataFrame(self.groups["posterior_predictive"]["value"].to_numpy()[0])
        return data.join(_described(predicted).drop(columns="sd"))

    def to_arviz(self) -> Any:
        """The file as ArviZ's object, which needs the package `arviz`."""
        import arviz

        return arviz.from_netcdf(self.path)  # type: ignore[no-untyped-call,unused-ignore]


def _described(draws: pd.DataFrame) -> pd.DataFrame:
    low, high = np.quantile(draws, [0.025, 0.975], axis=0, method="inverted_cdf")
    return pd.DataFrame({"mean": draws.mean(), "sd": draws.std(), "low": low, "high": high})


def write(
    path: Path,
    simulator: Simulator,
    noise: Noise,
    posterior: Posterior,
    checks: Checks,
    rng: np.random.Generator,
) -> None:
    space, data = simulator.space, simulator.data
    draws = space.values(ndtr(posterior.scores))
    draws[[NOISE + name for name in data.quantity_names]] = noise.without_addition(posterior.noise)
    strata = [(rng.permutation(DRAWS) + 0.5) / DRAWS for _ in space.keys]
    cell, line = ("observation",), "agent" if data.by_agent else "series"
    groups: dict[str, Variables] = {
        "posterior": _by_draw(draws),
        "prior": _by_draw(space.values(np.transpose(strata))),
        "posterior_predictive": {"value": (("chain", "draw", *cell), posterior.predictions[None])},
        "observed_data": {"value": (cell, data.values)},
        "constant_data": {line: (cell, data.line_names[data.lines]), "step": (cell, data.steps)},
    }
    unidentified = [key for key, ok in zip(space.keys, checks.identified, strict=True) if not ok]
    attributes = {
        "format": Fit.format,
        "format_version": 1,
        "version": simulator.version,
        "settings": simulator.settings,
        "notes_on_the_inputs": simulator.notes,
        "keys": "\n".join(space.keys),
        "method": posterior.method,
        "rounds": simulator.rounds,
        "simulations": simulator.simulations,
        "effective_draws": round(posterior.effective_draws),
        "plausible": int(checks.plausible),
        "unidentified": "\n".join(unidentified),
        "notes": "\n".join(checks.notes),
    }
    draft = path.with_name(f"{path.name}.draft")  # so that a failure leaves an older fit whole
    with h5py.File(draft, "w") as file:
        file.attrs.update(attributes)
        for name, variables in groups.items():
            _write_group(file.create_group(name, track_order=True), variables)
    draft.replace(path)


def _by_draw(table: pd.DataFrame) -> Variables:
    return {key: (("chain", "draw"), table[key].to_numpy()[None]) for key in table.columns}


def _write_group(group: h5py.Group, variables: Variables) -> None:
    """With dimension scales, which make HDF5 into netCDF."""
    for name, (dimensions, values) in variables.items():
        dataset = group.create_dataset(name, data=_storable(values))
        for axis, dimension in enumerate(dimensions):
            if dimension not in group:
                group[dimension] = np.arange(values.shape[axis])
                group[dimension].make_scale(dimension)
            dataset.dims[axis].attach_scale(group[dimension])


def _storable(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(h5py.string_dtype()) if values.dtype.kind == "U" else values
