"""The keys of [output], and the result file as other programs see it."""

import re
import subprocess

import h5py
import networkx as nx
import numpy as np
import pytest
import xarray as xr
from cases import COIN
from conftest import ROOT
from results import datasets

BASE = {
    "steps": 10,
    "replicates": 4,
    "network": {"kind": "watts-strogatz", "agents": 12, "degree": 4, "rewire": 0.3},
    "world.bias": 0.6,
}


def record(program, base=BASE, **output):
    return datasets(program.run(base | {"output": output}))


def graph_of(result, trajectory):
    own = result["agents/0/edge_trajectory"] == trajectory
    return nx.Graph(
        zip(result["agents/0/source"][own], result["agents/0/target"][own], strict=True)
    )


@pytest.mark.parametrize(
    ("steps", "output", "recorded"),
    [
        (10, {"every": 4}, [0, 4, 8, 10]),
        (10, {"every": 0}, [0, 10]),
        (10, {"every": 99}, [0, 10]),
        (0, {}, [0]),
        (101, {}, [*range(0, 101, 2), 101]),
    ],
)
def test_every_picks_steps_of_the_same_run(program, steps, output, recorded):
    base = BASE | {"steps": steps}
    some, full = record(program, base, **output), record(program, base, every=1)
    assert list(some["step"]) == list(some["agents/0/step"]) == recorded
    assert (some["error"] == full["error"][:, :, recorded]).all()
    assert (some["agents/0/mean"] == full["agents/0/mean"][:, recorded]).all()


def test_trajectories_keep_the_first_replicates(program):
    full = record(program, trajectories="all")
    assert full["agents/0/mean"].mean(axis=2) == pytest.approx(full["mean_belief"][0])
    for count in [2, 9]:
        kept = record(program, trajectories=count)["agents/0/mean"]
        assert np.array_equal(kept, full["agents/0/mean"][:count])
    assert not [name for name in record(program, trajectories=0) if name.startswith("agents")]


@pytest.mark.parametrize(("agents", "count"), [(5, 5), (99, 12), ([7, "2", 7], 2)])
def test_agents_picks_agents_of_the_same_run(program, agents, count):
    some, full = record(program, agents=agents), record(program)
    names = some["agents/0/agent"]
    assert list(names) == sorted(set(names)) and len(names) == count
    for name in ["mean", "degree"]:
        assert (some[f"agents/0/{name}"] == full[f"agents/0/{name}"][..., names]).all()
    for name in ["error", "agents/0/source"]:
        assert (some[name] == full[name]).all()


def test_variables_describe_one_belief(program):
    names = ["mean", "sd", "alpha", "beta", "observed"]
    result = record(program, BASE | {"social.rule": "none"}, variables=names)
    mean, sd, alpha, beta, observed = (result[f"agents/0/{name}"][0] for name in names)
    assert (alpha == 1 + observed.cumsum(axis=0)).all()
    assert mean == pytest.approx(alpha / (alpha + beta))
    assert sd**2 == pytest.approx(mean * (1 - mean) / (alpha + beta + 1))


def test_edges_and_metrics_describe_each_replicates_network(program):
    result = record(program, trajectories="all", metrics=True)
    for replicate in range(4):
        graph = graph_of(result, replicate)
        assert list(result["agents/0/degree"][replicate]) == [graph.degree[a] for a in range(12)]
        assert result["metrics/edges"][0, replicate] == graph.size() == 24
        clustering = result["metrics/clustering"][0, replicate]
        assert clustering == pytest.approx(nx.average_clustering(graph))
        assert result["metrics/diameter"][0, replicate] == nx.diameter(graph)
    assert len(set(result["metrics/clustering"][0])) > 1
    assert "agents/0/source" not in record(program, edges=False)


def test_a_network_that_all_share_is_stored_once_with_its_weights(program):
    program.write("source,target,weight\nb,a,2\nc,b,0.5\n", "net.csv")
    base = BASE | {"network": {"file": "net.csv", "directed": True}}
    result = record(program, base, trajectories="all")
    edges = zip(*(result[f"agents/0/{n}"] for n in ["source", "target", "weight"]), strict=True)
    assert sorted(edges) == [(1, 0, 2), (2, 1, 0.5)]
    assert list(result["agents/0/degree"][3]) == [0, 1, 1]
    assert "agents/0/edge_trajectory" not in result


def test_a_complete_network_is_stored_as_a_flag(program):
    """Its five billion edges would take 40 GB."""
    result = program.run({"steps": 2, "network": {"kind": "complete", "agents": 100_000}} | COIN)
    assert result.stat().st_size < 10**7
    with h5py.File(result) as file:
        assert file["agents/0"].attrs["complete"] == 1
        assert not {"source", "target", "weight"} & set(file["agents/0"])
        assert (file["agents/0/degree"][()] == 99_999).all()
    with h5py.File(program.run(BASE)) as file:
        assert file["agents/0"].attrs["complete"] == 0


def test_notes_on_the_inputs_are_stored_even_when_quiet(program):
    program.write("source,target,weight,year\na,b,2,1990\nb,c,1,1991\nc,c,1,1992\n", "net.csv")
    settings = COIN | {"network.file": "net.csv", "social.rule": "evidence"}
    with h5py.File(program.run(settings)) as file:
        notes = file.attrs["notes"]
    for words in ["undirected (assumed)", "1 loop dropped", "'year'", "ignore"]:
        assert words in notes
    printed = program("run", "study.toml").stderr.replace(f"{program.folder}/", "")
    stored = notes.replace(f"{program.folder}/", "").splitlines()
    assert [note for note in stored if note not in printed] == []
    with h5py.File(program.run(settings | {"social.rule": "average"})) as file:
        assert "ignore" not in file.attrs["notes"]


@pytest.fixture
def rich_result(program):
    return program.run(
        {
            "steps": 10,
            "network": BASE["network"],
            "world": {"kind": "bandit", "arms": [0.4, 0.6]},
            "belief": {"family": "grid", "hypotheses": [0.4, 0.5, 0.6]},
            "groups": {"few": {"count": 2, "exclusive": True}, "some": {"share": 0.5}},
            "outcome.resolution": 0.01,
            "output": {"variables": ["credence", "choice"], "metrics": True},
            "sweep": {"social.rule": ["none", "evidence"], "outcome.stop": [False, True]},
        }
    )


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_finds_named_dimensions_and_the_axes(rich_result, engine):
    with xr.open_dataset(rich_result, engine=engine) as root:
        assert root.error.dims == ("condition", "replicate", "step")
        assert list(root.error["social.rule"].values) == ["none", "none", "evidence", "evidence"]
        assert root["outcome.stop"].dtype == bool
    with xr.open_dataset(rich_result, engine=engine, group="agents/3") as agents:
        assert agents.credence.dims == ("trajectory", "step", "agent", "arm", "hypothesis")
        assert agents.credence.sum("hypothesis").values == pytest.approx(1)
        assert agents.source.dims == ("edge",)
    with xr.open_dataset(rich_result, engine=engine, group="groups/few") as few:
        assert few.error.dims == ("condition", "replicate", "step")


def test_ncdump_finds_them_too(rich_result):
    header = subprocess.check_output(["ncdump", "-h", rich_result], text=True)
    assert "double credence(trajectory, step, agent, arm, hypothesis)" in header
    assert "phony" not in header


def test_dimensions_and_variables_refer_to_each_other(rich_result):
    with h5py.File(rich_result) as result:
        variables = [result[name] for name in datasets(rich_result) if not result[name].is_scale]
        for variable in variables:
            assert variable.attrs["long_name"]
            for d, dimension in enumerate(variable.dims):
                assert h5py.h5ds.is_attached(variable.id, dimension[0].id, d), variable.name


def test_the_manual_names_everything_in_the_file(rich_result):
    manual = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    with h5py.File(rich_result) as result:
        names = {*result.attrs, *result["agents/0"], *result} - {"social.rule", "outcome.stop"}
    assert [name for name in names if not re.search(f"[`/]{name}[`/]", manual)] == []
