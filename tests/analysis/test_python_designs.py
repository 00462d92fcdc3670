"""Designs as DataFrames, their keys in tables and plots, and Sobol indices."""

import numpy as np
import pandas as pd
import pytest
from package import COIN, credence
from scipy import stats

from credence import plot, sobol  # isort: skip

POINTS = pd.DataFrame(
    {
        "world.bias": [0.1 + 0.2, 0.7, 0.5],
        "network.kind": ["ring", "star", "ring"],
        "network.degree": [2, None, 4],
        "belief.alpha": [{"uniform": [1, 2]}, 3, None],
    }
)
# After one step alone, the mean belief is (strength × mean + heads) / (strength + 2).
ALONE = {
    "steps": 1,
    "network": {"kind": "cycle", "agents": 3},
    "world": {"flips": 2},
    "social": {"rule": "none"},
}
RANGES = {"belief.mean": (0.1, 0.9), "world.bias": stats.beta(4, 4), "belief.strength": (0.1, 8)}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_keys_of_a_dataframe_are_in_every_table(program):
    sweep = {"social.rule": ["none", "average"], "design": POINTS}
    result = credence.run(COIN | {"sweep": sweep}, "out.h5", quiet=True)
    assert result.data.error.dims == ("social.rule", "design", "replicate", "step")
    assert result.data["world.bias"].dims == ("design",)
    assert result.data["world.bias"].values.tolist() == POINTS["world.bias"].tolist()
    for table in (result.summary(), result.outcomes(), result.differences("error", 0)):
        assert {"social.rule", "design", *POINTS} <= set(table.columns)
    rows = program.json("summary", result.path)
    assert [row["network.degree"] for row in rows] == [2, None, 4] * 2
    rings = {"network.kind": "ring", "social.rule": "average"}
    assert result.sweep.select(rings).ravel().tolist() == [3, 5]
    assert result.sweep.settings(0)["belief.alpha.uniform"] == [1, 2]
    assert "network.kind" not in result.sweep.shared_settings()

    again = credence.run(result.settings, quiet=True)
    assert np.array_equal(again.data.error, result.data.error)


def test_an_index_of_texts_labels_the_rows():
    design = POINTS.set_axis(["a", "b", "c"])
    result = credence.run(COIN | {"sweep": {"case": design}}, quiet=True)
    assert result.data.truth.sel(case="b") == 0.7


def test_the_report_plots_outcomes_against_each_key():
    rng = np.random.default_rng(1)
    rules = rng.choice(["none", "average"], 200)
    design = pd.DataFrame({"world.bias": rng.random(200), "social.rule": rules})
    result = credence.run(
        COIN | {"output": {"trajectories": 0}, "sweep": {"design": design}}, quiet=True
    )
    summary = result.summary()
    (means,) = plot.against_key(result, "social.rule", "spread").lines
    expected = summary.groupby("social.rule", sort=False).spread.mean()
    assert means.get_xdata() == pytest.approx(expected.to_numpy())
    dots = plot.against_key(result, "world.bias", "error").collections[0].get_offsets()
    assert sorted(map(tuple, dots)) == sorted(zip(design["world.bias"], summary.error, strict=True))
    page = credence.report.html(result)
    assert all(f"<b>error by {key}</b>" in page for key in design)


def exact_indices():
    """First-order and total indices, and the share of noise, for ALONE over RANGES."""
    strength = stats.uniform(0.1, 7.9)
    kept, kept2 = (strength.expect(lambda s, n=n: (s / (s + 2)) ** n) for n in (1, 2))
    mean, bias, spread = 0.8**2 / 12, stats.beta(4, 4).var(), kept2 - kept**2
    first = np.array([kept**2 * mean, (1 - kept) ** 2 * bias, 0])
    total = first + spread * np.array([mean, bias, mean + bias])
    variance = first.sum() + total[2]
    noise = 2 * (0.25 - bias) * strength.expect(lambda s: (s + 2) ** -2) / 3
    return first / variance, total / variance, noise / (noise + variance)


def test_indices_agree_with_the_exact_ones():
    found = credence.sensitivity(ALONE | {"replicates": 400}, RANGES, "mean_belief", quiet=True)
    table, (first, total, noise) = found.summary(), exact_indices()
    for name, exact in {"first": first, "total": total}.items():
        assert table[name].to_numpy() == pytest.approx(exact, abs=0.02)
        assert (table[f"{name}_low"] <= exact).all() and (exact <= table[f"{name}_high"]).all()
        assert (table[f"{name}_high"] - table[f"{name}_low"] < 0.12).all()
    assert found.noise.low < noise < found.noise.high < found.noise.low + 0.1
    lengths = [bar.get_width() for bar in plot.sobol_indices(found).patches]
    assert lengths[3:] == sorted(table.total, reverse=True)
    assert found.noise_in_words().replace("'", "&#x27;") in credence.report.html(found)


def ishigami(seed, points=256):
    a, b = np.hsplit(2 * np.pi * stats.qmc.Sobol(6, seed=seed).random(points) - np.pi, 2)
    x = np.array([a, b, *(np.where(np.arange(3) == k, b, a) for k in range(3))]).transpose(2, 0, 1)
    return x, np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2


def test_without_noise_the_estimates_are_scipys():
    _, y = ishigami(1)
    ours = sobol.indices(np.repeat(y[..., None], 8, axis=2))
    scipys = stats.sobol_indices(func={"f_A": y[:1], "f_B": y[1:2], "f_AB": y[2:, None]}, n=256)
    assert ours.total.value == pytest.approx(scipys.total_order)
    assert ours.first.value == pytest.approx(scipys.first_order, abs=1e-3)
    assert ours.noise.high < 1e-12


def test_luck_that_conditions_share_is_not_credited_to_a_key():
    """The noise grows with the second key, in the same way in all conditions."""
    exact = np.array([0.3139, 0.4424, 0, 0.5576, 0.4424, 0.2437])
    estimates = []
    for seed in range(100):
        x, y = ishigami(seed)
        luck = 3 * x[1, ..., None] * np.random.default_rng(seed).standard_normal(16)
        found = sobol.indices(y[..., None] + luck)
        estimates += [np.hstack([found.first, found.total])] * found.keys_matter
    value, low, high = np.transpose(estimates, (1, 0, 2))
    assert len(value) > 80
    assert value.mean(axis=0) == pytest.approx(exact, abs=0.035)
    assert ((low <= exact) & (exact <= high)).mean(axis=0).min() >= 0.9


def test_a_function_serves_as_the_quantity_and_keys_may_decide_each_others_use():
    ranges = {"social.rule": ["none", "bounded-confidence"], "social.confidence": (0.1, 0.5)}
    found = credence.sensitivity(COIN, ranges, "spread", points=64, quiet=True)
    doubled = found.of(lambda result: 2 * result.data.spread.isel(step=-1))
    assert doubled.summary().to_numpy() == pytest.approx(found.summary().to_numpy())
    assert found.summary().total.idxmax() == "social.rule"


def test_keys_without_effect_get_no_indices():
    settings = ALONE | {"world": {"bias": 0.5}}
    with pytest.warns(UserWarning, match="No effect of the keys"):
        found = credence.sensitivity(
            settings, {"belief.strength": (1, 9)}, "mean_belief", points=64, quiet=True
        )
    assert found.summary().total.isna().all() and found.noise.value > 0.99
    assert found.of("spread").summary().total.item() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("settings", "ranges", "quantity", "message"),
    [
        ({}, {"world.flips": (1, 9)}, "error", "whole number.*randint"),
        ({}, {"world.bias": stats.norm(0.5, 2)}, "error", "from 0 to 1.*stays within"),
        ({}, {"world.bais": (0, 1)}, "error", "did you mean world.bias"),
        ({}, {"world.bias": (1, 0)}, "error", "in that order"),
        ({}, {"world.bias": stats.beta}, "error", "missing or illegal parameters"),
        ({}, {"world.bias": (0, 1)}, "eror", "must be one of"),
        ({"sweep": {"world.flips": [1, 2]}}, {"world.bias": (0, 1)}, "error", "sweep world.flips"),
    ],
)
def test_bad_input_is_refused(tmp_path, settings, ranges, quantity, message):
    with pytest.raises(credence.InputError, match=message):
        credence.sensitivity(COIN | settings, ranges, quantity, "out.h5", quiet=True)
    assert not list(tmp_path.iterdir())
