"""Verdicts, groups, stops and failures in Python's tables and plots, and results of version 1."""

import io

import h5py
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, Program
from package import BANDIT, COIN, KARATE, credence, opened
from scipy import stats

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

plot = credence.plot
VERSION_1 = ROOT / "tests" / "data" / "version1"
ZOLLMAN = {
    "world": {"kind": "bandit", "arms": [0.6], "known": 0.5, "flips": 5},
    "belief": {"family": "grid", "hypotheses": [0.4, 0.6], "prior": "random"},
    "social": {"rule": "evidence"},
    "outcome": {"stop": True},
}
CASES = {
    "unjudged": {},
    "tolerant": {"outcome": {"tolerance": 0.02}},
    "camps": {"social": {"rule": "bounded-confidence", "confidence": 0.03}},
    "passing": {"outcome": {"tolerance": 0.02, "stop": "correct"}},
    "agreeing": {"outcome": {"resolution": 0.02, "stop": "consensus"}},
    "zollman": ZOLLMAN,
}
MIXED = {
    "steps": 40,
    "replicates": 30,
    "network": {"kind": "cycle", "agents": 6},
    "groups": {"few": {"share": 0.1}},
    "output": {"metrics": True},
    "sweep": {"case": [{"label": k, "world": {"bias": 0.6}} | v for k, v in CASES.items()]},
}
RACE = ZOLLMAN | {
    "steps": 2000,
    "replicates": 200,
    "network": {"agents": 8},
    "output": {"trajectories": 0},
    "sweep": {"network.kind": ["complete", "cycle"]},
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return opened(Program(tmp_path_factory.mktemp("mixed")), MIXED)


@pytest.fixture(autouse=True)
def no_figure_stays_open():
    yield
    plt.close("all")


@pytest.mark.parametrize("group", [None, "few"])
def test_pythons_replicates_are_the_programs(mixed, program, group):
    flags = ["--group", group] if group else []
    printed = program("summary", mixed.path, "--csv", "--replicates", *flags).stdout
    expected, table = pd.read_csv(io.StringIO(printed)), mixed.outcomes(group=group)
    assert set(expected.dropna(axis="columns", how="all")) <= set(table)
    assert table.outcome.astype(object).fillna("").tolist() == expected.outcome.fillna("").tolist()
    for name in table.columns[table.columns.get_loc("last_step") :]:
        assert np.allclose(table[name].astype(float), expected[name], 1e-12, equal_nan=True), name


@pytest.mark.parametrize("group", [None, "few"])
def test_each_figure_is_the_mean_of_its_replicates(mixed, group):
    summary = mixed.summary(group)
    names = [name for name in summary if f"{name}_low" in summary and "steps" not in name]
    for name in names:
        for condition, value in summary[name].items():
            if np.isnan(value):
                with pytest.raises(credence.NotRecorded, match=f"there is no {name}"):
                    mixed.finals(name, condition, group=group)
            else:
                assert np.nanmean(mixed.finals(name, condition, group=group)) == pytest.approx(
                    value
                )


def test_differences_of_a_group_use_the_pairs_in_which_it_has_members(mixed):
    table = mixed.differences("error", {"case": "unjudged"}, "few").set_index("case")
    errors = mixed.groups["few"].error.sel(step=40, case=["camps", "unjudged"]).dropna("replicate")
    test = stats.ttest_rel(*errors.values)
    assert 5 < table.pairs["camps"] == errors.sizes["replicate"] < 30
    assert table.loc["camps", ["low", "high"]].tolist() == pytest.approx(test.confidence_interval())
    assert table.difference.isna().to_dict() == {
        name: name in ("passing", "agreeing") for name in table.index
    }


def test_differences_of_times_that_the_limit_cuts_off(program):
    whole = opened(program, RACE)
    times, correct = whole.data.last_step.values, (whole.data.outcome == 1).values.all(axis=0)
    for name, kept in [("steps_to_stop", slice(None)), ("steps_to_correct", correct)]:
        (row,) = whole.differences(name, 0).itertuples()
        test = stats.ttest_rel(times[1, kept], times[0, kept])
        assert (row.low, row.high) == pytest.approx(test.confidence_interval())
    cut = opened(program, RACE | {"steps": int(np.quantile(times[1], 0.8))})
    for name in ("last_step", "steps_to_stop", "steps_to_correct"):
        with pytest.warns(UserWarning, match="step limit"):
            assert cut.differences(name, 0).difference.isna().all()
    (row,) = cut.differences("median_steps", 0).itertuples()
    assert row.low < row.difference == np.diff(np.median(times, axis=1))[0] < row.high
    x, y = plot.stopping(cut).lines[1].get_data()
    assert y[1:] == pytest.approx(
        [np.mean((times[1] <= t) & (times[1] < cut.steps)) for t in x[1:]]
    )
    assert x[-1] == cut.steps and y[-1] < 0.81


def test_a_plot_says_why_it_has_no_time(program):
    result = opened(
        program,
        RACE
        | {
            "steps": 60,
            "sweep": {"world.flips": [1, 50]},
            "network": {"kind": "cycle", "agents": 8},
            "world": {"kind": "bandit", "arms": [0.6], "known": 0.5},
        },
    )
    ax = plot.outcome(result, "world.flips", "steps_to_stop")
    assert "no value for 1 of 2 conditions: too slow" in ax.texts[0].get_text()


@pytest.mark.parametrize("shared", [0, 0.9])
def test_the_interval_for_paired_medians_covers_the_truth(shared):
    from credence.statistics import paired_median_estimate

    common, *own = np.random.default_rng(1).normal(size=(3, 60, 3000))
    first, second = np.exp(shared * common + np.sqrt(1 - shared**2) * np.array(own))
    _, low, high = paired_median_estimate(np.where(first > 4, np.inf, 3 * first), second)
    assert 0.93 < np.mean((low <= 2) & (high >= 2)) < 0.98


def test_plots_give_no_final_figure_where_replicates_end_unevenly(mixed):
    ax = plot.outcome(mixed, "case", "error")
    assert np.isnan(ax.lines[0].get_xdata()).tolist() == [False] * 3 + [True] * 2 + [False]
    with pytest.raises(credence.NotRecorded, match="different stages"):
        plot.outcome(mixed, "case", "error", {"case": ["passing", "agreeing"]})
    steps, error = plot.by_step(mixed, "error", {"case": "passing"}).lines[0].get_data()
    assert steps[~np.isnan(error)][-1] == mixed.data.last_step.sel(case="passing").min()


def test_plots_of_a_group(mixed):
    few = mixed.groups["few"].error.sel(case="camps").mean("replicate")
    assert np.allclose(plot.by_step(mixed, "error", 2, group="few").lines[0].get_ydata(), few)
    points = plot.outcome(mixed, "case", "error", group="few").lines[0]
    assert points.get_xdata()[2] == pytest.approx(float(few[-1]))
    with pytest.raises(credence.InputError, match="one of few"):
        mixed.summary("many")


def test_a_study_that_judges_nobody_says_what_to_set(program):
    result = opened(program, COIN | {"sweep": {"world.flips": [1, 2]}})
    assert "outcome" not in result.outcomes() and "share_right" not in result.data
    assert "error" in plot.outcome(result, "world.flips").get_ylabel()
    for call in [
        lambda: result.differences("correct", 0),
        lambda: plot.outcome(result, "world.flips", "correct"),
        lambda: plot.by_step(result, "share_right"),
        lambda: plot.shares(result),
    ]:
        with pytest.raises(credence.NotRecorded, match="outcome.tolerance"):
            call()


def test_failed_replicates_are_counted_and_in_no_figure(tmp_path):
    # A tail leaves no hypothesis to an agent who is sure of heads.
    study = {
        "steps": 2,
        "replicates": 20,
        "network": {"kind": "empty", "agents": 1},
        "world": {"bias": 0.8, "flips": 1},
        "belief": {"family": "grid", "hypotheses": [0.8, 1], "prior": [0, 1]},
        "social": {"rule": "none"},
    }
    with pytest.warns(UserWarning, match=r"\d+ of 20 replicates failed.*agent 0 .* at step"):
        result = credence.run(study, tmp_path / "some.h5", quiet=True)
    failed, (row,) = result.data.failed.values.astype(bool), result.summary().itertuples()
    assert (row.failed, row.replicates, row.wrong) == (failed.sum(), 20 - failed.sum(), 1)
    assert np.array_equal(result.outcomes().outcome == "failed", failed)
    assert plot.by_step(result).lines[0].get_ydata() == pytest.approx([0.2] * 3)
    assert f"{failed.sum()} of 20 replicates failed" in credence.report.html(result)
    with pytest.raises(credence.JobError, match="every replicate failed: agent 0"):
        credence.run(study | {"steps": 200}, tmp_path / "all.h5", quiet=True)


def test_a_complete_network_is_expanded_from_its_flag(program):
    result = opened(program, COIN | {"network": {"kind": "complete", "agents": 7}})
    assert "source" not in result.root["agents/0"]
    assert nx.utils.edges_equal(result.network().edges, nx.complete_graph(7).edges)
    edges = result.agents().isel(edge=[20, 0, 6])
    assert (edges.source.values.tolist(), edges.target.values.tolist()) == ([5, 0, 1], [6, 1, 2])
    large = opened(program, COIN | {"steps": 1, "network": {"kind": "complete", "agents": 100_000}})
    assert "400 of 100,000 agents" in plot.network(large).texts[0].get_text()
    with pytest.raises(credence.NotRecorded, match="too many"):
        large.network()


def test_trajectories_have_a_row_for_each_step_and_agent(program):
    groups = {"hi": {"column": "club", "equals": "Mr. Hi"}, "loud": {"count": 3, "world.flips": 9}}
    changes = {"network": KARATE, "groups": groups, "sweep": {"social.rule": ["none", "linear"]}}
    result = opened(program, COIN | changes | {"output": {"trajectories": 2}})
    table = result.trajectories()
    assert len(table) == 2 * 2 * 13 * 34
    assert table.in_hi.equals(table.club == "Mr. Hi")
    table["error"] = abs(table["mean"] - table.truth)
    for rows, series in [
        (table, result.data),
        (table[table.group == "loud"], result.groups["loud"]),
    ]:
        errors = rows.groupby(["social.rule", "replicate", "step"], sort=False).error.mean()
        assert np.allclose(errors, series.error[:, :2].values.ravel())
    one = table[(table.condition == 1) & (table.replicate == 1)].reset_index(drop=True)
    assert result.trajectories(1, 1).equals(one.drop(columns="error"))


def test_trajectories_of_arms_hypotheses_and_stops(program):
    result = opened(program, BANDIT)
    assert np.array_equal(
        result.trajectories().mean_arm1, result.agents()["mean"][..., 1].values.ravel()
    )
    output = {"variables": ["credence"], "every": 1, "trajectories": 5}
    result = opened(program, RACE | {"output": output, "replicates": 5})
    table = result.trajectories(1)
    assert np.array_equal(table.groupby("replicate").step.max(), result.data.last_step[1])
    assert np.allclose(table["credence_0.4"] + table["credence_0.6"], 1)


@pytest.mark.parametrize("name", ["groups", "bandit", "stopped"])
def test_a_version_1_result_opens_whole(name):
    result = credence.open(VERSION_1 / f"{name}.h5")
    with h5py.File(result.path) as file:
        codes, error = file["outcome"][()], file["error"][:, :, -1]
    words = np.array(["undecided", "correct", "wrong", "polarized"])[codes]
    assert result.outcomes().outcome.tolist() == words.ravel().tolist()
    assert np.allclose(result.summary().wrong, np.mean(codes == 2, axis=1))
    assert np.allclose(
        result.differences("error", 0).difference, (error[1:] - error[0]).mean(axis=1)
    )
    assert result.notes == [] and set(result.trajectories(0).agent) == set(result.network(0))
    assert "Credence 0.1 recorded" in credence.report.html(result)
