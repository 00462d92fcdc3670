"""`credence.fit`: against exact posteriors, on a few of calibration.py's data sets, and what it
says of keys that the data leave open, of wrong models and of bad input."""

import arviz
import numpy as np
import pandas as pd
import pytest
from calibration import LEARNING, TALK, WEIGHT, credence, reports, series, talk, trials
from scipy import stats

pytestmark = pytest.mark.filterwarnings("error::UserWarning:test_fit")

STARTS = np.random.default_rng(1).uniform(0.1, 0.9, 40)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reported(means, noise=0.05):
    return reports(means, noise, np.random.default_rng(2))


def assert_agrees(fit, key, grid, log_density, within):
    """Both ends of the interval, and the mean, to a share of the exact standard deviation."""
    weights = np.exp(log_density - log_density.max())
    weights /= weights.sum()
    mean = weights @ grid
    exact = [mean, *np.interp([0.025, 0.975], np.cumsum(weights) - weights / 2, grid)]
    found = fit.summary().loc[key, ["mean", "low", "high"]].to_numpy(float)
    assert found == pytest.approx(exact, abs=within * np.sqrt(weights @ (grid - mean) ** 2))


@pytest.mark.parametrize("noise", [None, 0.1])
def test_reports_give_the_exact_posterior(noise):
    observed, prior = reported(talk(STARTS, 0.6), 0.1), stats.beta(6, 9)
    observed = observed.drop(range(45, 160, 7)).sample(frac=1, random_state=1)
    fit = credence.fit(TALK, {"social.self_weight": prior}, observed, noise=noise, quiet=True)
    grid, later = np.linspace(0.3, 0.9, 300), observed[observed.step > 0]
    errors = [talk(STARTS, weight)[later.step, later.agent] - later["mean"] for weight in grid]
    squares = np.square(errors).sum(axis=1)
    fits = -squares / (2 * noise**2) if noise else -len(later) / 2 * np.log(squares)
    assert_agrees(fit, "social.self_weight", grid, fits + prior.logpdf(grid), within=0.15)
    assert fit.noise().loc["mean", "mean"] == pytest.approx(0.1, rel=0.15)


def test_a_series_gives_the_exact_posterior():
    """Lone agents' mean belief gives away the number of heads, which is binomial."""
    settings = {"steps": 6, "network": {"kind": "cycle", "agents": 5}, "social": {"rule": "none"}}
    observed, prior = series(settings, {"world.bias": 0.3}, 5, ["mean_belief"]), stats.beta(12, 12)
    heads = round(5 * (62 * observed.mean_belief.iloc[-1] - 1))
    fit = credence.fit(settings, {"world.bias": prior}, observed, noise=0, quiet=True, ranks=2)
    grid = np.linspace(0.01, 0.99, 999)
    exact = stats.beta(12 + heads, 12 + 300 - heads)
    assert_agrees(fit, "world.bias", grid, exact.logpdf(grid), within=0.4)


@pytest.mark.parametrize("problem", ["reports", "series"])
def test_intervals_hold_the_truth_and_are_narrow(problem):
    table = trials(problem, 2)
    assert (table.groupby("key").holds.sum() >= 1).all()
    assert table.width.median() < 0.3 and not table.implausible.any()


def test_data_without_noise_fix_the_keys():
    priors = WEIGHT | {"social.anchor": stats.uniform(0, 1)}
    fit = credence.fit(TALK, priors, reported(talk(STARTS, 0.3, 0.2), 0), quiet=True)
    assert fit.summary()["mean"].to_numpy() == pytest.approx([0.3, 0.2], abs=1e-3)


def test_it_says_what_the_data_leave_open():
    """One round shows only (1 − self-weight) × (1 − anchor), and nobody flips the coin."""
    priors = WEIGHT | {"social.anchor": stats.uniform(0, 1), "world.bias": stats.uniform(0, 1)}
    with pytest.warns(UserWarning, match="do not identify"):
        fit = credence.fit(TALK, priors, reported(talk(STARTS, 0.4, 0.4, 1), 0.02), quiet=True)
    assert fit.plausible and not fit.summary().identified.any()
    weight, anchor, bias = fit.notes
    assert "combination with social.anchor" in weight and "social.self_weight" in anchor
    assert "world.bias: its interval holds 9" in bias
    draws = fit.draws()
    heard = (1 - draws["social.self_weight"]) * (1 - draws["social.anchor"])
    assert heard.quantile([0.025, 0.975]).to_numpy() == pytest.approx(0.36, abs=0.05)


@pytest.mark.parametrize("seed", [4, 5])
def test_data_that_the_fit_comes_close_to_are_plausible(seed):
    model = {"steps": 12, "network": {"kind": "cycle", "agents": 20}, "world": {"bias": 0.6}}
    run = credence.run(model | {"seed": seed}, quiet=True).data.isel(replicate=0)
    observed = run[["mean_belief", "spread"]].to_dataframe()[["mean_belief", "spread"]]
    assert credence.fit(model, {"world.bias": (0.3, 0.9)}, observed, quiet=True).plausible


def drifting():
    return TALK, WEIGHT, reported(talk(STARTS, 0.5) + 0.04 * np.arange(4)[:, None])


def too_biased():
    observed = series(LEARNING, {"world.bias": 0.9}, 3)
    return LEARNING, {"world.bias": stats.uniform(0.2, 0.4)}, observed


@pytest.mark.parametrize("case", [drifting, too_biased])
def test_it_says_when_the_model_cannot_produce_the_data(case):
    with pytest.warns(UserWarning):
        fit = credence.fit(*case(), quiet=True)
    assert not fit.plausible and "cannot produce these data" in fit.notes[0]


def test_the_file_opens_in_arviz_and_as_a_report(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/ties.csv").write_text("from,to\nann,<b>\n<b>,cy\n")
    (tmp_path / "model/people.csv").write_text("name;weight\nann;0,5\ncy;0,5\n<b>;1\n")
    (tmp_path / "model/run.toml").write_text(
        'network.file = "ties.csv"\nagents.file = "people.csv"\nworld = { bias = 0.5, flips = 0 }\n'
        'social.self_weight = { column = "weight" }\n'
    )
    rows = "0;ann;0.2\n0;<b>;0.6\n0;cy;0.8\n\n2;ann;0.391\n2;cy;0.704\n2;<b>;NA\n"
    (tmp_path / "said.csv").write_text("Step;Agent;Mean\n" + rows)
    given = ("model/run.toml", {"social.anchor": (0, 1)}, "said.csv", "fit.h5")
    fit = credence.fit(*given, noise=0.002, quiet=True)
    assert fit.summary()["mean"].item() == pytest.approx(0.3, abs=0.02)
    assert arviz.summary(fit.to_arviz(), kind="stats").loc["social.anchor", "mean"] == (
        pytest.approx(fit.summary()["mean"].item(), abs=1e-3)
    )
    assert fit.predictions()["mean"].to_numpy() == pytest.approx([0.389, 0.7055], abs=0.005)
    assert credence.report.html("fit.h5").count("<figure>") == 4
    with pytest.raises(credence.InputError, match="overwrite=True"):
        credence.fit(*given)
    with pytest.raises(credence.InputError, match="is not a fit"):
        credence.fit(*given[:3], "said.csv", overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.h5", "model", "said.csv"]


GOOD = reported(talk(STARTS, 0.5))


@pytest.mark.parametrize(
    ("observed", "priors", "message"),
    [
        (GOOD.drop(columns="step"), WEIGHT, "needs the columns step, agent and mean"),
        (pd.concat([GOOD, GOOD.tail(1)]), WEIGHT, "agent 39 twice at step 3"),
        (GOOD.assign(step=GOOD.step / 2), WEIGHT, "the step 0.5"),
        (GOOD.assign(mean="high"), WEIGHT, "'high' as a mean"),
        (GOOD[GOOD.step == 0], WEIGHT, "no values to fit after step 0"),
        (GOOD.drop(3), WEIGHT, "step 0 of observed"),
        (GOOD.assign(mean=100 * GOOD["mean"]), WEIGHT, "step 0 of observed"),
        (GOOD[GOOD.step > 0].replace({"agent": {5: 77}}), WEIGHT, "agent of observed.*77"),
        (GOOD, {"belief.mean": (0, 1)}, "step 0 gives the priors' means"),
        (GOOD, {"social.rule": ["none", "average"]}, "must be over numbers"),
        ({"step": [1, 2], "spred": [0.1, 0.2]}, WEIGHT, "the model's series are .*spread"),
        ({"step": [1, 2], "spread": [0.1, 0.2]}, WEIGHT, "too few"),
    ],
)
def test_bad_input_is_refused(tmp_path, observed, priors, message):
    with pytest.raises(credence.InputError, match=message):
        credence.fit(TALK, priors, observed, "fit.h5", quiet=True)
    assert not list(tmp_path.iterdir())
