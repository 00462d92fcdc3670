"""What the plots draw, against the numbers in the file and SciPy."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, Program
from package import BANDIT, COIN, KARATE, SWEEP, credence, opened
from PIL import Image
from scipy import stats

plot = credence.plot


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return opened(Program(tmp_path_factory.mktemp("sweep")), SWEEP)


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_band_ends_at_the_summarys_interval(result, ax):
    before = dict(plt.rcParams)
    assert plot.by_step(result, "error", {"network.rewire": 0.1}, ax=ax) is ax
    assert legend(ax) == ["none", "average"] and dict(plt.rcParams) == before
    row = result.summary().loc[2]
    band = ax.collections[0].get_paths()[0].vertices
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(row.error)
    assert np.unique(band[band[:, 0] == 12, 1]) == pytest.approx([row.error_low, row.error_high])


def test_groups_and_trajectories(result, ax):
    plot.groups(result, "error", 3, ax=ax)
    assert legend(ax) == ["rest", "loud"]
    assert np.allclose(ax.lines[1].get_ydata(), result.groups["loud"].error[1, 0].mean("replicate"))
    agents = result.agents(3).isel(trajectory=1)
    loud = plot.trajectories(result, 3, 1).collections[1].get_segments()
    assert np.array_equal(np.array(loud)[..., 1].T, agents["mean"].values[:, agents.group == 1])


def test_outcomes_are_placed_at_their_conditions(result, ax):
    error = result.summary().error.to_numpy()
    plot.outcome(result, "network.rewire", "error", ax=ax)
    assert ax.get_xscale() == "log" and legend(ax) == ["none", "average"]
    assert ax.lines[1].get_xydata().tolist() == [[0.01, error[4]], [0.1, error[5]], [0.5, error[3]]]
    assert plot.outcome(result, "social.rule", "error").lines[2].get_xdata().tolist() == [
        *error[2::3]
    ]
    image = plot.heatmap(result, "social.rule", "network.rewire", "error").images[0]
    assert np.array_equal(image.get_array(), error.reshape(2, 3).T[[1, 2, 0]])
    points = plot.against_measure(result, "clustering", "error", by="social.rule").lines[1]
    clustering = result.metrics.clustering[1].mean("replicate").values
    assert np.allclose(
        sorted(points.get_xydata().tolist()), sorted(zip(clustering, error[3:], strict=True))
    )
    widths = [bar.get_width() for bar in plot.shares(result).containers[0]]
    assert widths == pytest.approx(result.summary().correct.tolist())


def test_pooling_curves_follow_their_formulas(program, ax):
    result = opened(program, ROOT / "runs" / "pooling.toml")
    plot.pooling(result, "groups.fifth.belief.mean", ax=ax)
    p = ax.lines[0].get_xdata()
    expected = [(2 + p) / 5, p**0.2 / (p**0.2 + (1 - p) ** 0.2), p]
    assert np.allclose([line.get_ydata() for line in ax.lines], expected)


def test_densities_are_the_beliefs(result, ax):
    plot.densities(result, 3, agent=4, steps=[1, 12], ax=ax)
    for line, step in zip(ax.lines, [1, 12], strict=False):
        x, y = line.get_data()
        assert y == pytest.approx(result.belief(4, 3, step=step).pdf(x), abs=0.01)


def test_choices_are_stacked_shares(program, ax):
    result = opened(program, BANDIT | {"choice": {"rule": "thompson"}})
    plot.choices(result, ax=ax)
    area = ax.collections[0].get_paths()[0].vertices
    tops = [area[area[:, 0] == step, 1].max() for step in range(1, 13)]
    assert tops == pytest.approx((result.agents().choice.values[0, 1:] == 0).mean(axis=1))


def test_a_network_is_coloured_by_belief_and_animated(program, ax):
    result = opened(program, COIN | {"steps": 2})
    means = result.agents()["mean"].values[0]
    nodes = plot.network(result, step=1, ax=ax).collections[-1]
    assert np.array_equal(nodes.get_array(), means[1]) and nodes.norm(0.6) == 0.5
    plot.animate(result).save(program.folder / "network.gif", "pillow", dpi=30)
    assert Image.open(program.folder / "network.gif").n_frames == 3
    assert np.array_equal(plt.gcf().axes[0].collections[-1].get_array(), means[2])


def test_large_results_are_sampled_and_say_so(program, ax, monkeypatch):
    monkeypatch.setattr(plot.networks, "MOST_AGENTS", 20)
    monkeypatch.setattr(plot.series, "MOST_REPLICATES", 4)
    changes = {"steps": 400, "output": {"every": 1}, "groups": {"one": {"names": [123]}}}
    result = opened(program, COIN | changes | {"network": {"kind": "path", "agents": 500}})
    plot.by_step(result, ax=ax)
    steps = ax.lines[0].get_xdata()
    assert len(steps) <= 300 and (steps[0], steps[-1]) == (0, 400)
    assert np.allclose(ax.lines[0].get_ydata(), result.data.error.values[:4, steps].mean(axis=0))
    lines, network = plot.trajectories(result), plot.network(result)
    assert len(lines.collections[1].get_segments()) == 1
    assert len(network.collections[0].get_segments()) == 19
    notes = [each.texts[0].get_text() for each in (ax, lines, network)]
    assert notes == [
        f"showing {n}" for n in ("4 of 6 replicates", "101 of 500 agents", "20 of 500 agents")
    ]


def test_posteriors_and_predictions_of_counts(tmp_path, ax):
    inference = credence.infer(ROOT / "runs" / "hockey.toml", tmp_path / "out.h5")
    plot.posteriors(inference, "ANA", ax=ax)
    assert legend(ax) == ["prior", "exact", "grid", "MCMC"]
    posterior = stats.gamma(10, scale=1 / 4)
    for line in ax.lines[1:]:
        assert line.get_ydata() == pytest.approx(posterior.pdf(line.get_xdata()), abs=1e-3)
    heights, edges, _ = ax.patches[0].get_data()
    assert heights == pytest.approx(np.diff(posterior.cdf(edges)) / np.diff(edges), abs=0.07)
    x, y = plot.predictive(inference).lines[2].get_data()
    assert y == pytest.approx(stats.nbinom(10, 4 / 5).cdf(x))
    assert plot.intervals(inference).lines[0].get_xdata() == pytest.approx([3, 2.5])


def test_listed_hypotheses(tmp_path, ax):
    inference = credence.infer(ROOT / "runs" / "three-coins.toml", tmp_path / "out.h5")
    likelihood = {h: (1 - h) * h**3 for h in (0.5, 0.55, 0.45)}
    final = {h: value / sum(likelihood.values()) for h, value in likelihood.items()}
    bars = plot.posteriors(inference, ax=ax).containers[1]
    assert [bar.get_height() for bar in bars] == pytest.approx([final[h] for h in sorted(final)])
    ends = [line.get_ydata()[[0, -1]] for line in plot.history(inference).lines]
    assert np.allclose(ends, [[1 / 3, value] for value in final.values()])


def test_a_line_under_another_still_shows(program, ax):
    sweep = {"social.rule": ["average", "none", "geometric"], "world.flips": [1, 2, 3]}
    result = opened(program, COIN | {"belief": {}, "sweep": sweep})
    under, apart, over = plot.outcome(result, "world.flips", "error", ax=ax).lines
    assert under.get_markersize() > apart.get_markersize() == over.get_markersize()
    under, apart, over = plot.by_step(result, "spread", {"world.flips": 2}).lines
    assert under.get_linewidth() > apart.get_linewidth() == over.get_linewidth()


def test_mean_beliefs_are_set_against_the_truth_that_they_share(program, ax):
    result = opened(program, COIN | {"sweep": {"world.bias": [0.2, 0.7]}})
    assert legend(plot.by_step(result, "mean_belief", ax=ax)) == ["0.2", "0.7"]
    one = plot.by_step(result, "mean_belief", 1)
    assert legend(one) == ["agents", "truth"] and one.lines[-1].get_ydata() == [0.7, 0.7]


def test_plots_of_a_bandit_name_their_arm(program, ax):
    result = opened(program, BANDIT)
    assert plot.trajectories(result, ax=ax).get_ylabel() == "belief mean, arm 1"
    assert plot.trajectories(result, variable="choice").get_ylabel() == "choice"
    assert plot.densities(result, arm=0).get_xlabel() == "bias, arm 0"
    assert "arm 1" in plot.network(result).figure.axes[1].get_ylabel()


def test_no_two_choices_look_alike(program, ax):
    world = {"kind": "bandit", "arms": [0.5] * 12, "known": 0.5}
    choice = {"rule": "epsilon-greedy", "epsilon": 1}
    result = opened(program, BANDIT | {"steps": 40, "world": world, "choice": choice})
    areas = plot.choices(result, ax=ax).collections
    assert len({(*area.get_facecolor()[0], area.get_hatch()) for area in areas}) == 13


def test_sharp_beliefs_are_not_squeezed_by_the_prior(program, ax):
    world, output = {"bias": 0.6, "flips": 100_000}, {"variables": ["alpha", "beta"]}
    result = opened(program, COIN | {"world": world, "output": output})
    left, right = plot.densities(result, ax=ax).get_xlim()
    assert 0.58 < left < 0.598 and 0.602 < right < 0.62


def test_a_network_shows_a_small_group_and_explains_its_grey_dots(program, ax):
    changes = {"groups": {"few": {"names": [3]}}, "output": {"agents": list(range(50))}}
    result = opened(program, COIN | changes | {"network": {"kind": "star", "agents": 100}})
    *_, rest, few = plot.network(result, ax=ax).collections
    assert few.get_sizes() > rest.get_sizes() and legend(ax) == ["others", "few", "not recorded"]


def test_a_lattice_is_laid_out_flat(program, ax):
    result = opened(program, COIN | {"network": {"kind": "lattice", "rows": 20, "columns": 20}})
    edges = np.array(plot.network(result, ax=ax).collections[0].get_segments())
    lengths = np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1)
    assert len(lengths) == 760 and lengths.max() < 1.5 * lengths.min()


def test_the_replicates_of_one_condition_against_a_measure(program, ax):
    network = {"kind": "erdos-renyi", "agents": 8, "probability": 0.4}
    changes = {"replicates": 400, "outcome": {"tolerance": 0.04}, "output": {"metrics": True}}
    result = opened(program, COIN | changes | {"network": network})
    rows = result.outcomes()
    plot.against_measure(result, "clustering", "crowd_error", ax=ax)
    assert np.array_equal(ax.collections[0].get_offsets(), rows[["clustering", "crowd_error"]])
    assert ax.get_yscale() == "log"
    bins = pd.qcut(rows.edges, 8, duplicates="drop")
    expected = (
        rows.assign(correct=rows.outcome == "correct")
        .groupby(bins, observed=True)[["edges", "correct"]]
        .mean()
    )
    assert np.allclose(plot.against_measure(result, "edges").lines[0].get_xydata(), expected)


def test_views_are_told_apart_like_groups(program, ax):
    groups = {"officers": {"column": "club", "equals": "Officer"}}
    result = opened(program, COIN | {"network": KARATE, "groups": groups})
    assert legend(plot.groups(result, ax=ax)) == ["all agents", "officers", "truth"]
    network = plot.network(result)
    assert legend(network) == ["others", "officers"]
    officers = [v["mean"] for v in result.network().nodes.values() if v["club"] == "Officer"]
    assert network.collections[-1].get_array().tolist() == officers


def test_each_arm_of_a_switching_bandit_has_its_truth(program, ax):
    world = {"kind": "bandit", "switch": 1, "states": [[0.4, 0.6], [0.6, 0.3]]}
    result = opened(program, BANDIT | {"world": world})
    assert list(result.trajectory().truths(0)[:3]) == [0.4, 0.6, 0.4]
    plot.trajectories(result, ax=ax)
    assert "truth" in legend(ax)
    assert list(ax.lines[-1].get_ydata()[:3]) == [0.6, 0.3, 0.6]
