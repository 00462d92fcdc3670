"""credence infer, against published figures, SciPy, plain sums and ArviZ."""

import json
import warnings

import numpy as np
import pytest
import xarray as xr
from conftest import ROOT
from pytest import approx
from scipy import integrate, stats

HOCKEY = ROOT / "runs" / "hockey.toml"
POISSON = {"kind": "poisson"}
FIGURES = ["mean", "sd", "low", "high"]


def infer(program, *flags, **settings):
    return program.json("infer", program.write(settings), *flags)


def group(path, name):
    return xr.load_dataset(path, group=name, engine="h5netcdf")


def figures(distribution):
    return [distribution.mean(), distribution.std(), *distribution.ppf([0.025, 0.975])]


def assert_mcmc_finds(mcmc, mean):
    assert mcmc["r_hat"] < 1.01
    assert mcmc["ess"] > 1000
    assert abs(mcmc["mean"] - mean) < 4 * mcmc["mcse"]


def test_hockey_example(program):
    report = program.json("infer", HOCKEY)
    published = {
        "superior": 0.668188,
        "win": 0.495704,
        "tie": 0.158723,
        "lose": 0.345572,
        "first_event": 0.545455,
        "win_with_overtime": 0.581067,
    }
    assert report["pairs"] == [approx({"a": "BOS", "b": "ANA"} | published, abs=1e-6)]
    for fit, shape in zip(report["data"].values(), [12, 10], strict=True):
        assert_mcmc_finds(fit["mcmc"], shape / 4)
        assert fit["exact"]["below"] == approx([stats.gamma.cdf(2.5, shape, scale=1 / 4)])
        wait = stats.lomax(shape, scale=4)
        assert list(fit["wait"].values()) == approx([wait.mean(), *wait.ppf([0.5, 0.025, 0.975])])
        for part, goals in [("prior_predictive", (9, 3 / 4)), ("predictive", (shape, 4 / 5))]:
            pmf = fit[part]["pmf"]
            assert pmf == approx(stats.nbinom.pmf(range(len(pmf)), *goals))
            assert sum(pmf) == approx(1, abs=1e-11)
            assert [fit[part][key] for key in FIGURES] == approx(figures(stats.nbinom(*goals)))


def test_the_manual_shows_the_real_output(program):
    assert program("infer", HOCKEY).stdout in (ROOT / "docs" / "inference.md").read_text()


def test_worked_examples(program):
    (fit,) = program.json("infer", ROOT / "runs" / "three-coins.toml")["data"].values()
    assert fit["exact"] is None and fit["mcmc"] is None
    assert fit["grid"]["hypotheses"] == [0.5, 0.55, 0.45]
    published = [0.333355557037136, 0.399326621774785, 0.267317821188079]
    assert fit["grid"]["credence"] == approx(published, abs=1e-14)
    history = fit["grid"]["history"]
    assert (len(history), history[-1]) == (4, fit["grid"]["credence"])
    assert history[0] == approx(np.array([0.5, 0.45, 0.55]) / 1.5)

    two = infer(program, belief={"family": "grid", "hypotheses": [0.5, 0.55]}, data={"a": [6]})
    assert two["data"]["a"]["grid"]["credence"][0] == approx(0.46246599, abs=1e-8)

    beta = infer(program, belief={"mean": 2 / 3, "strength": 30}, data={"a": []})["data"]["a"]
    normal = infer(
        program,
        world={"kind": "normal", "sd": 1},
        belief={"mean": 10, "sd": 2},
        data={"a": []},
        query={"below": [7.5]},
    )["data"]["a"]
    for method in ["exact", "grid"]:
        assert beta[method]["mean"] == approx(2 / 3)
        assert beta[method]["sd"] ** 2 == approx(0.007168458781362006)
        assert normal[method]["below"] == approx([0.10564977366685535])
    assert_mcmc_finds(beta["mcmc"], 2 / 3)
    assert_mcmc_finds(normal["mcmc"], 10)


def coin(flips, alpha, beta, heads):
    a, b = alpha + sum(heads), beta + flips * len(heads) - sum(heads)
    settings = {"world": {"flips": flips}, "belief": {"alpha": alpha, "beta": beta}}
    return settings, heads, stats.beta(float(a), float(b)), stats.betabinom(flips, a, b)


def counts(exposure, shape, rate, events):
    a, b = shape + sum(events), rate + exposure * len(events)
    settings = {"world": POISSON | {"exposure": exposure}, "belief": {"shape": shape, "rate": rate}}
    return settings, events, stats.gamma(a, scale=1 / b), stats.nbinom(a, b / (b + exposure))


def measurements(sd, samples, mean, prior_sd, values):
    noise = sd**2 / samples
    variance = 1 / (1 / prior_sd**2 + len(values) / noise)
    centre = mean + variance * sum(value - mean for value in values) / noise
    world = {"kind": "normal", "sd": sd, "samples": samples}
    settings = {"world": world, "belief": {"mean": mean, "sd": prior_sd}}
    return settings, values, *(stats.norm(centre, (variance + v) ** 0.5) for v in [0, noise])


CONJUGATE = {
    "no data": coin(10, 1, 1, []),
    "a few flips": coin(10, 2, 5, [6, 9]),
    "ten million flips": coin(10**7, 1, 1, [5_501_234]),
    "all heads": coin(10**7, 0.5, 0.5, [10**7]),
    "flips far from the prior": coin(1000, 9000, 100, [1] * 50),
    "all but two spikes": coin(10, 1e-5, 1e-5, []),
    "vague rate": counts(1, 0.001, 0.001, [0, 0, 4]),
    "no events": counts(2.5, 0.5, 1, [0] * 1000),
    "counts far from the prior": counts(1, 9, 3, [10**9]),
    "measurements": measurements(2, 4, 0, 1, [0.3, -4.5]),
    "huge mean": measurements(1, 1, 1e9, 10, [1e9 + 1, 1e9 + 2.5] * 500),
    "measurements far from the prior": measurements(1, 1, 0, 1, [1e6]),
}


@pytest.mark.parametrize("case", CONJUGATE)
def test_posteriors_agree_with_scipy(program, case):
    settings, observed, posterior, predictive = CONJUGATE[case]
    x = float(posterior.mean())
    fit = infer(program, **settings, data={"a": observed}, query={"below": [x]})["data"]["a"]
    for method in ["exact", "grid"]:
        found = [fit[method][key] for key in FIGURES]
        assert found == approx(figures(posterior), rel=1e-15, abs=1e-6 * posterior.std())
        assert fit[method]["below"] == approx([posterior.cdf(x)], abs=1e-5)
    assert np.dot(fit["grid"]["hypotheses"], fit["grid"]["credence"]) == approx(x)
    assert_mcmc_finds(fit["mcmc"], x)
    assert fit["mcmc"]["sd"] == approx(posterior.std(), rel=0.08)
    assert fit["mcmc"]["below"] == approx([posterior.cdf(x)], abs=0.03)
    found = fit["predictive"]
    assert [found["mean"], found["sd"]] == approx([predictive.mean(), predictive.std()])
    if settings["world"].get("flips", 0) < 10**7:  # beyond that SciPy takes minutes
        assert [found["low"], found["high"]] == approx(predictive.ppf([0.025, 0.975]), rel=1e-12)


@pytest.mark.parametrize(
    ("world", "belief", "prior", "sampling", "top"),
    [
        (POISSON, {"family": "normal", "mean": 1, "sd": 2}, stats.norm(1, 2), stats.poisson, 30),
        (
            POISSON,
            {"family": "grid", "prior": {"beta": [2, 3]}},
            stats.beta(2, 3),
            stats.poisson,
            1,
        ),
        (
            {"flips": 5},
            {"family": "normal", "mean": 1.2, "sd": 0.3},
            stats.norm(1.2, 0.3),
            lambda bias: stats.binom(5, bias),
            1,
        ),
        (
            {"kind": "normal", "sd": 3},
            {"family": "gamma", "shape": 2, "rate": 0.5},
            stats.gamma(2, scale=2),
            lambda mean: stats.norm(mean, 3),
            40,
        ),
    ],
)
def test_other_priors_agree_with_integration(program, world, belief, prior, sampling, top):
    fit = infer(program, world=world, belief=belief, data={"a": [3, 1]})["data"]["a"]
    x = np.linspace(0, top, 200_001)
    chance = getattr(sampling(x), "pmf", None) or sampling(x).pdf
    density = prior.pdf(x) * chance(3) * chance(1)
    cdf = integrate.cumulative_simpson(density, x=x, initial=0)

    def expect(values):
        return integrate.simpson(values * density, x=x) / cdf[-1]

    mean = expect(x)
    expected = [mean, expect((x - mean) ** 2) ** 0.5, *np.interp([0.025, 0.975], cdf / cdf[-1], x)]
    assert fit["exact"] is None
    assert [fit["grid"][key] for key in FIGURES] == approx(expected)
    assert_mcmc_finds(fit["mcmc"], mean)
    if pmf := fit["predictive"]["pmf"]:
        assert pmf[:6] == approx([expect(chance(k)) for k in range(6)], abs=1e-9)
    else:
        assert expect(sampling(x).cdf(fit["predictive"]["low"])) == approx(0.025)
    if world == POISSON:
        assert expect(np.exp(-x * fit["wait"]["median"])) == approx(0.5)
        assert fit["wait"]["mean"] == approx(expect(1 / np.maximum(x, 1e-9)))


def outcomes(a, b):
    """The chances of a win, a tie and a loss, from two lists of probabilities."""
    return [a[1:] @ np.cumsum(b)[:-1], a @ b, b[1:] @ np.cumsum(a)[:-1]]


@pytest.mark.parametrize(
    "cases",
    [
        [coin(10, 1, 1, heads) for heads in ([7], [])],
        [coin(10**5, 1, 1, heads) for heads in ([50_300], [50_000, 50_100])],
        [counts(1, 2, 0.001, events) for events in ([30_000], [30_200] * 3)],
        [counts(0.5, 0.001, 0.001, events) for events in ([], [0, 2])],
    ],
)
def test_pairs_of_counts_agree_with_sums(program, cases):
    (settings, a, *_), (_, b, *_) = cases
    (pair,) = infer(program, **settings, data={"a": a, "b": b})["pairs"]
    expected = outcomes(*(case[3].pmf(np.arange(10**5 + 1)) for case in cases))
    assert [pair["win"], pair["tie"], pair["lose"]] == approx(expected, abs=1e-7)
    superior = integrate.quad(lambda p: cases[0][2].sf(cases[1][2].ppf(p)), 0, 1)[0]
    assert pair["superior"] == approx(superior, abs=1e-7)


@pytest.mark.parametrize(("shape", "a", "b"), [(1e-3, 0, 1), (1e-5, 0, 0), (2, 400, 380)])
def test_overtime_is_conditioned_on_the_tie(program, shape, a, b):
    settings = counts(2, shape, 0.5, [])[0]
    (pair,) = infer(program, **settings, data={"a": [a], "b": [b]})["pairs"]
    k = np.arange(2000)
    ours, theirs = (counts(2, shape, 0.5, [score])[3].pmf(k) for score in (a, b))
    # With equal exposures, a's share of the two rates has a Beta distribution.
    first = (shape + a + k) / (2 * shape + a + b + 2 * k)
    assert pair["first_event"] == approx(first[0], abs=1e-7)
    expected = outcomes(ours, theirs)[0] + (ours * theirs) @ first
    assert pair["win_with_overtime"] == approx(expected, abs=1e-7)


def test_equal_and_all_but_certain_rates_share_the_wins(program):
    belief = {"shape": 1e15, "rate": 3e18}
    (pair,) = infer(program, world=POISSON, belief=belief, data={"a": [], "b": []})["pairs"]
    assert [pair["first_event"], pair["win_with_overtime"]] == approx([0.5, 0.5], abs=1e-7)


def test_pairs_of_listed_rates_agree_with_sums(program):
    rates, weights = np.array([3, 0, 0.5]), np.array([1, 2, 3])
    belief = {"family": "grid", "hypotheses": rates.tolist(), "prior": weights.tolist()}
    report = infer(program, world=POISSON, belief=belief, data={"a": [0], "b": []})
    goals = stats.poisson.pmf(np.arange(60)[:, None], rates)
    a, b = weights * goals[0] / (weights @ goals[0]), weights / 6
    first = rates[:, None] / np.maximum(rates[:, None] + rates, 1e-9)
    win, tie, lose = outcomes(goals @ a, goals @ b)
    overtime = win + a @ (goals.T @ goals * first) @ b
    expected = [a @ (rates[:, None] > rates) @ b, win, tie, lose, a @ first @ b, overtime]
    assert list(report["pairs"][0].values())[2:] == approx(expected, abs=1e-7)
    wait = report["data"]["a"]["wait"]
    assert wait["mean"] is None and wait["high"] is None


@pytest.mark.parametrize("sd", [1, 1e-20])
def test_pairs_of_measurements(program, sd):
    cases = [measurements(sd, 1, 0.5, 2, values) for values in ([], [sd, -sd])]
    (pair,) = infer(program, **cases[0][0], data={"a": [], "b": [sd, -sd]})["pairs"]
    for key, part in [("superior", 2), ("win", 3)]:
        a, b = (case[part] for case in cases)
        z = (a.mean() - b.mean()) / np.hypot(a.std(), b.std())
        assert pair[key] == approx(stats.norm.cdf(z), abs=1e-7)
    assert (pair["tie"], pair["first_event"], pair["win_with_overtime"]) == (0, None, None)


def test_simulation_based_calibration(program):
    """A rate drawn from the prior has a uniform rank among the draws from its data's posterior."""
    random = np.random.default_rng(1)
    rates = stats.truncnorm(-0.5, np.inf, 1, 2).rvs(400, random_state=random)
    data = {f"set {i}": random.poisson(rate, 2).tolist() for i, rate in enumerate(rates)}
    belief = {"family": "normal", "mean": 1, "sd": 2}
    file = program.write({"world": POISSON, "belief": belief, "data": data})
    program("infer", file, "--set", "query.pairs=false", "-o", "out.h5")
    draws = group(program.folder / "out.h5", "posterior").rate
    ranks = (draws < rates).mean(["chain", "draw"])
    assert stats.kstest(ranks, "uniform").pvalue > 0.01
    assert stats.kstest(2 * abs(ranks - 0.5), "uniform").pvalue > 0.01


@pytest.mark.parametrize("prior", [[], ["--set", "belief.shape=0.001", "--set", "data.ANA=[]"]])
def test_arviz_finds_the_same_diagnostics(program, prior):
    report = program.json("infer", HOCKEY, *prior, "-o", "out.h5")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        import arviz
    data = arviz.from_netcdf(program.folder / "out.h5")
    assert json.loads(data.attrs["report"]) == report
    assert (data.attrs["format"], data.attrs["format_version"]) == ("credence-inference", 1)
    found = {"r_hat": arviz.rhat(data), "ess": arviz.ess(data), "mcse": arviz.mcse(data)}
    for name, fit in report["data"].items():
        for key, values in found.items():
            assert fit["mcmc"][key] == approx(values.rate.sel(data_set=name).item(), rel=1e-9)


def test_the_file_holds_the_curves_and_the_data(program):
    program("infer", HOCKEY, "-o", "out.h5")
    path = program.folder / "out.h5"
    curves = group(path, "densities").sel(data_set="ANA")
    for name, (shape, rate) in {"prior": (9, 3), "grid": (10, 4), "exact": (10, 4)}.items():
        density = stats.gamma.pdf(curves.parameter, shape, scale=1 / rate)
        assert curves[name].values == approx(density, abs=1e-4)
    cdfs = group(path, "predictive_cdfs").sel(data_set="ANA")
    assert cdfs.cdf.values == approx(stats.nbinom.cdf(cdfs.observed, 10, 4 / 5))
    assert cdfs.prior_cdf.values == approx(stats.nbinom.cdf(cdfs.prior_observed, 9, 3 / 4))
    data = group(path, "observed_data")
    assert (list(data.observed), list(data.data_set_index)) == ([3, 1], [0, 1])

    report = program.json("infer", ROOT / "runs" / "three-coins.toml", "-o", "coins.h5")
    credences = group(program.folder / "coins.h5", "credences")
    assert list(credences.grid[0]) == report["data"]["coin"]["grid"]["credence"]


def test_stored_settings_repeat_the_inference(program):
    file = program.write('[data]\n"z. 1" = [3]\n"St. Louis" = []\nfile = [1]\n"Malmö" = [2]\n')
    report = program.json("infer", file, "-o", "out.h5")
    assert list(report["data"]) == ["z. 1", "St. Louis", "file", "Malmö"]
    settings = group(program.folder / "out.h5", "/").attrs["settings"]
    assert "flips = 10" in settings
    assert program.json("infer", program.write(settings, "again.toml")) == report


def test_an_output_is_replaced_only_on_request(program):
    old = program.write("precious", "out.h5")
    assert "--overwrite" in program("infer", HOCKEY, "-o", old, status=2).stderr
    program("infer", HOCKEY, "-o", old, "--overwrite", "--set", "data.BOS=[-1]", status=2)
    assert old.read_text() == "precious"
    program("infer", HOCKEY, "-o", old, "--overwrite")
    assert group(old, "posterior").rate.shape == (4, 2500, 2)
    assert list(program.folder.iterdir()) == [old]


def test_draws_depend_on_the_seed_and_not_on_other_data_sets(program):
    alone = infer(program, data={"b": [3]})["data"]["b"]
    assert infer(program, data={"a": [9], "b": [3]})["data"]["b"] == alone
    assert infer(program, seed=2, data={"b": [3]})["data"]["b"]["mcmc"] != alone["mcmc"]
