"""Results as xarray, pandas, NetworkX and SciPy objects, against the file and the program."""

import pickle
import subprocess
import sys

import h5py
import networkx as nx
import numpy as np
import pytest
from conftest import Program
from package import BANDIT, COIN, KARATE, SOURCE, SWEEP, credence, opened
from scipy import stats


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return opened(Program(tmp_path_factory.mktemp("sweep")), SWEEP)


def raw(result, name):
    with h5py.File(result.path) as file:
        return file[name][()]


def test_axes_become_dimensions(result):
    assert result.data.error.dims == ("social.rule", "network.rewire", "replicate", "step")
    assert result.data["network.rewire"].values.tolist() == [0.5, 0.01, 0.1]
    where = {"social.rule": "average", "network.rewire": 0.01}
    assert result.data.condition.sel(where) == 4
    assert np.array_equal(result.data.error.sel(where), raw(result, "error")[4])
    loud = result.groups["loud"].spread.sel(where).sel(step=3)
    assert np.array_equal(loud, raw(result, "groups/loud/spread")[4, :, 3])
    assert np.array_equal(
        result.metrics.clustering.sel(where), raw(result, "metrics/clustering")[4]
    )


def test_any_lazy_selection_equals_that_of_the_loaded_array(result):
    lazy, random = result.data.error, np.random.default_rng(1)
    loaded = lazy.copy(data=raw(result, "error").reshape(lazy.shape))
    for _ in range(200):
        key = {}
        for name, size in lazy.sizes.items():
            a, b = random.integers(-size, size, 2).tolist()
            kinds = [a, slice(None), slice(a, None, 2), slice(None, None, -1), slice(0), [b, b, a]]
            key[name] = kinds[random.choice(6, p=[0.25, 0.2, 0.15, 0.1, 0.05, 0.25])]
        assert lazy.isel(key).equals(loaded.isel(key)), key
    assert pickle.loads(pickle.dumps(lazy.copy())).equals(loaded)


def test_opening_needs_no_program_and_reads_no_agents(program):
    path = program.run(SWEEP)
    with h5py.File(path, "r+") as file:
        del file["agents/3"]
        file["agents/3"] = h5py.SoftLink("/nowhere")
    code = (
        "import sys, credence; print(credence.open(sys.argv[1]).outcomes().shape[0],"
        "[m for m in ('matplotlib', 'scipy.stats', 'networkx') if m in sys.modules])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, path], env={"PYTHONPATH": SOURCE}, capture_output=True
    )
    assert done.stdout == b"36 []\n", done.stderr


def test_tables_agree_with_the_programs_summary(result, program):
    expected, summary, outcomes = (
        program.json("summary", result.path),
        result.summary(),
        result.outcomes(),
    )
    for name in ("social.rule", "network.rewire", "replicates", "correct_low", "error_high"):
        assert summary[name].tolist() == [row[name] for row in expected]
    assert summary.steps_to_correct.isna().all() and summary.correct.nunique() > 1
    by_condition = outcomes.assign(correct=outcomes.outcome == "correct").groupby("condition")
    for name in ("error", "correct", "network.rewire"):
        assert np.allclose(by_condition[name].mean(), summary[name])
    for where, conditions in [(4, [4]), ({"network.rewire": [0.1, 0.5]}, [2, 0, 5, 3])]:
        some = result.outcomes(where)
        assert np.array_equal(some.condition, np.repeat(conditions, 6))
        assert np.array_equal(
            some.clustering, raw(result, "metrics/clustering")[conditions].ravel()
        )


def test_paired_differences_are_those_of_a_paired_t_test(result):
    table, error = result.differences("error", {"social.rule": "none"}), raw(result, "error")
    assert table.baseline.to_dict() == {3: 0, 4: 1, 5: 2}
    for condition, row in table.iterrows():
        a, b = error[condition, :, -1], error[row.baseline, :, -1]
        assert [row.low, row.high] == pytest.approx(stats.ttest_rel(a, b).confidence_interval())
        assert row.difference == pytest.approx(np.mean(a - b))
    assert result.differences("correct", 2).baseline.to_dict() == dict.fromkeys([0, 1, 3, 4, 5], 2)


@pytest.mark.parametrize("gain, loss", [(0.01, 0), (0.2, 0.1)])
def test_the_interval_for_paired_shares_covers_the_truth(gain, loss):
    from credence.statistics import paired_share_estimate

    draws = np.random.default_rng(1).random((2000, 50))
    intervals = np.array([paired_share_estimate(u < gain, u > 1 - loss)[1:] for u in draws])
    assert np.mean((intervals[:, 0] <= gain - loss) & (gain - loss <= intervals[:, 1])) > 0.94


def test_each_replicate_has_the_network_that_the_program_draws(result, program):
    file = program.write(SWEEP)
    for replicate in (0, 2):
        name = f"{replicate}.graphml"
        program("network", file, "--condition", 3, "--replicate", replicate, "-o", name)
        expected = nx.read_graphml(program.folder / name, node_type=int)
        graph = result.network(3, replicate, step=2)
        assert set(map(frozenset, graph.edges)) == set(map(frozenset, expected.edges))
        assert [m for _, m in graph.nodes("mean")] == list(
            raw(result, "agents/3/mean")[replicate, 2]
        )
        assert dict(graph.nodes("degree")) == dict(expected.degree)
        assert [group for _, group in graph.nodes("group")].count("loud") == 2


def test_networks_keep_names_directions_and_weights(program):
    program.write("source,target,weight\nzoë,al,2\nal,bo,0.5\n", "net.csv")
    settings = COIN | {"network": {"file": "net.csv", "directed": True}}
    graph = opened(program, settings).network()
    assert graph.is_directed()
    assert set(graph.edges(data="weight")) == {("zoë", "al", 2), ("al", "bo", 0.5)}
    with pytest.raises(credence.NotRecorded, match="output.agents"):
        opened(program, settings | {"output": {"agents": 2}}).network()


def test_a_sample_of_agents_keeps_its_place_in_the_network(program):
    settings = COIN | {"network": {"kind": "lattice", "rows": 3, "columns": 4}}
    whole = opened(program, settings).network()
    sampled = opened(program, settings | {"output": {"agents": [7, 2]}}).network()
    assert list(sampled.edges) == list(whole.edges)
    assert {n: v for n, v in sampled.nodes.items() if v} == {n: whole.nodes[n] for n in (2, 7)}


def test_beliefs_of_every_family_have_the_recorded_mean_and_sd(program):
    worlds = [
        {"label": "beta", "world": {"bias": 0.6}},
        {
            "label": "gamma",
            "world": {"kind": "poisson", "rate": 3},
            "belief": {"shape": 2, "rate": 1},
        },
        {
            "label": "normal",
            "world": {"kind": "normal", "mean": -4, "sd": 2},
            "belief": {"mean": 0, "sd": 3},
        },
        {
            "label": "grid",
            "world.bias": 0.6,
            "belief": {"family": "grid", "hypotheses": [0.5, 0.6, 0.55]},
            "social.rule": "geometric",
        },
    ]
    variables = ["mean", "sd", "alpha", "beta", "shape", "rate", "credence"]
    settings = {"steps": 3, "network": KARATE, "output": {"variables": variables}}
    result = opened(program, settings | {"sweep": {"model": worlds}})
    for world in worlds:
        where = {"model": world["label"]}
        recorded = result.agents(where).isel(trajectory=0, agent=5).sel(step=2)
        belief = result.belief(recorded.agent.item(), where, step=2)
        assert [belief.mean(), belief.std()] == pytest.approx(
            [float(recorded[name]) for name in ("mean", "sd")]
        )


def test_a_bandits_belief_is_about_its_best_arm(program):
    result = opened(program, BANDIT)
    means = result.agents()["mean"].values[0, -1, 3]
    assert [result.belief(3, arm=0).mean(), result.belief(3).mean()] == pytest.approx(means)


def test_an_overflowed_belief_is_a_point(program):
    changes = {"steps": 800, "belief": {}, "social": {"rule": "multiplicative"}}
    result = opened(program, COIN | changes | {"output": {"variables": ["mean", "alpha", "beta"]}})
    last = result.agents().isel(trajectory=0, step=-1, agent=0)
    assert np.isinf(last.alpha)
    assert (result.belief(0).mean(), result.belief(0).std()) == (last["mean"], 0)


def test_axes_of_booleans_lists_and_a_measures_name(program):
    sweep = {
        "network.wrap": [False, True],
        "world.arms": [[0.1, 0.2], [0.4, 0.3, 0.2]],
        "density": [{"label": "low", "network.rows": 3}, {"label": "high", "network.rows": 4}],
    }
    settings = {"network": {"kind": "lattice", "columns": 3}, "world": {"kind": "bandit"}}
    result = opened(program, settings | {"steps": 2, "output": {"metrics": True}, "sweep": sweep})
    where = {"network.wrap": True, "world.arms": [0.4, 0.3, 0.2], "density": "low"}
    assert result.sweep.one(where) == result.sweep.one(result.sweep.point(6)) == 6
    assert (result.agents(where).sizes["arm"], result.trajectory(where).arm()) == (3, 0)
    assert result.outcomes(where).density_measured.tolist() == [0.5]
    assert result.summary()["network.wrap"].tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda r: r.agents(), "6 conditions match"),
        (lambda r: r.agents(6), "from 0 to 5"),
        (lambda r: r.agents({"rule": "none"}), "not an axis.*social.rule"),
        (lambda r: r.outcomes({"social.rule": "linear"}), "it has 'none', 'average'"),
        (lambda r: r.network(0, replicate=3), "output.trajectories"),
        (lambda r: r.network(0, step=13), "but 12 is"),
        (lambda r: r.belief("al", 0), "not among those recorded"),
        (lambda r: r.differences("speed", 0), "one of undecided, correct"),
        (lambda r: r.differences("error", {"network.rewire": [0.5, 0.1]}), "one value"),
        (lambda r: credence.open_inference(r.path), "use credence.open$"),
        (lambda r: credence.open(r.path.with_name("study.toml")), "cannot be read as a result"),
        (lambda r: credence.open("absent.h5"), "there is no file"),
    ],
)
def test_slips_are_explained(result, call, message):
    with pytest.raises(credence.InputError, match=message):
        call(result)
