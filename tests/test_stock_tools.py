"""Tools that know nothing of Credence open its results, with named dimensions."""

import shutil
import subprocess

import h5py
import pytest
import xarray as xr
from cases import MODELS, cases_in, study, write_inputs

SERIES = ("condition", "replicate", "step")
BY_AGENT = ("trajectory", "step", "agent")


@pytest.fixture
def result(program):
    write_inputs(program)
    models = {name: MODELS[name] for name in ("coin beta average", "greedy grid evidence")}
    return program.run(study(cases_in("groups", models), steps=5, replicates=2), ranks=2)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray(result, engine):
    with xr.open_datatree(result, engine=engine) as tree:
        assert tree["error"].dims == tree["groups/liars/error"].dims == SERIES
        assert tree["agents/1/credence"].dims == (*BY_AGENT, "arm", "hypothesis")
        last = tree["agents/0/mean"].sel(trajectory=0, step=5)
        liar = tree["groups/liars/mean_belief"].sel(condition=0, replicate=0, step=5)
        assert float(last.isel(agent=3)) == float(liar)
        assert list(tree["case"].values) == ["coin beta average", "greedy grid evidence"]


def test_h5py(result):
    with h5py.File(result) as file:
        for name, dimensions in [("spread", SERIES), ("agents/0/mean", BY_AGENT)]:
            assert tuple(axis[0].name.split("/")[-1] for axis in file[name].dims) == dimensions


@pytest.mark.skipif(not shutil.which("ncdump"), reason="needs netCDF's ncdump")
def test_ncdump(result):
    text = subprocess.run(["ncdump", result], capture_output=True, text=True, check=True).stdout
    assert "double error(condition, replicate, step)" in text
    assert "double credence(trajectory, step, agent, arm, hypothesis)" in text
    assert "phony" not in text
