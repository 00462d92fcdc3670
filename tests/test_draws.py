"""Observations and agent values follow their distributions, independently of each other."""

import h5py
import numpy as np
import pytest
from cases import BELL, GAMMA, study, uniform
from scipy import stats

# The seeds are fixed, so a test that passes always does; this is the chance that a new one fails.
LEVEL = 1e-4
AGENTS, STEPS, REPLICATES = 600, 12, 8
LONERS = {"network.kind": "empty", "network.agents": AGENTS, "social.rule": "none"}


def coin(bias, flips):
    return {"world.bias": bias, "world.flips": flips}


def events(rate, exposure):
    return GAMMA | {"world.kind": "poisson", "world.rate": rate, "world.exposure": exposure}


def measurements(samples):
    keys = {"kind": "normal", "mean": -3, "sd": 2, "samples": samples}
    return BELL | {f"world.{key}": value for key, value in keys.items()}


def untabulated(world):
    """An empty group that could have any size of experiment leaves too many laws to tabulate."""
    size = "exposure" if "world.rate" in world else "flips"
    return world | {"groups.none.count": 0, f"groups.none.world.{size}": uniform(0, 10**6)}


def run(program, case, *variables, seed=1):
    settings = study({"only": LONERS | case}, STEPS, REPLICATES, variables=variables)
    with h5py.File(program.run(settings | {"seed": seed})) as file:
        return [file[f"agents/0/{name}"][()] for name in variables]


def uniforms(law, draws):
    """The probability integral transform, with each count spread evenly over its own mass."""
    if isinstance(law.dist, stats.rv_continuous):
        return law.cdf(draws)
    values, where = np.unique(draws, return_inverse=True)
    if np.ndim(law.mean()) == 0:
        low, high = (law.cdf(v)[where].reshape(draws.shape) for v in (values - 1, values))
    else:
        low, high = law.cdf(draws - 1), law.cdf(draws)
    assert (high > low).all()
    jitter = np.random.default_rng(int(abs(draws).sum())).random(draws.shape)
    return low + jitter * (high - low)


def assert_uniform(values):
    assert stats.kstest(values.ravel(), "uniform").pvalue > LEVEL
    edges = np.array([0, 1e-4, 1e-3, *np.linspace(0.01, 0.99, 99), 1 - 1e-3, 1 - 1e-4, 1])
    counts = np.histogram(values, edges)[0]
    assert stats.chisquare(counts, np.diff(edges) * values.size).pvalue > LEVEL


def assert_independent(a, b):
    table = np.histogram2d(a.ravel(), b.ravel(), bins=8, range=[[0, 1]] * 2)[0]
    assert stats.chi2_contingency(table).pvalue > LEVEL / 10
    assert stats.pearsonr(a.ravel(), b.ravel()).pvalue > LEVEL / 10


def assert_independent_uniforms(values):
    """Along replicates, steps and agents, at the lags where draws share a random block."""
    assert_uniform(values)
    for axis, size in enumerate(values.shape):
        along = np.moveaxis(values, axis, 0)
        for lag in (1, 2, 8):
            if lag < size:
                assert_independent(along[lag:], along[:-lag])


COINS = [(0.5, 1), (0.55, 10), (0.97, 16), (0.3, 40), (0.501, 1000), (0.9, 10**6), (0.5, 10**9)]
COINS += [(2e-9, 10**9), (1 - 2e-8, 10**9)]
RATES = [(0.01, 1), (3, 1), (4, 2.5), (700, 1), (1e6, 100), (1e9, 1000)]
COUNTS = {f"{n} flips of {p}": (coin(p, n), stats.binom(n, p)) for p, n in COINS}
COUNTS |= {f"rate {r} for {t}": (events(r, t), stats.poisson(r * t)) for r, t in RATES}
LAWS = COUNTS | {f"{name}, no table": (untabulated(w), law) for name, (w, law) in COUNTS.items()}
LAWS |= {f"{n} samples": (measurements(n), stats.norm(-3, 2 / n**0.5)) for n in (1, 7, 10**9)}
LAWS["a false world"] = (
    coin(0.2, 30) | {"groups.all.share": 1, "groups.all.world.bias": 0.7},
    stats.binom(30, 0.7),
)


@pytest.mark.parametrize("name", LAWS)
def test_observations(program, name):
    world, law = LAWS[name]
    (observed,) = run(program, world, "observed")
    assert_independent_uniforms(uniforms(law, observed[:, 1:]))


@pytest.mark.parametrize("most", [30, 10_000])
def test_flips_that_differ_by_agent(program, most):
    observed, alpha, beta = run(program, coin(0.3, uniform(1, most)), "observed", "alpha", "beta")
    flips = (alpha + beta - 2)[:, 1:2]
    assert_uniform(uniforms(stats.randint(1, most + 1), flips))
    assert_independent_uniforms(uniforms(stats.binom(flips, 0.3), observed[:, 1:]))


def test_exposure_that_differs_by_agent(program):
    observed, rate = run(program, events(3, {"gamma": [0.5, 0.01]}), "observed", "rate")
    exposure = np.diff(rate[:, :2], axis=1)
    assert_independent_uniforms(uniforms(stats.poisson(3 * exposure), observed[:, 1:]))


def test_each_arm_of_a_bandit_has_its_own_coin_and_prior(program):
    arms = np.array([0.2, 0.5, 0.9])
    bandit = {"world.kind": "bandit", "world.arms": list(arms), "belief.alpha": uniform(1, 2)}
    explores = {"choice.rule": "epsilon-greedy", "choice.epsilon": 0.8}
    observed, choice, alpha = run(program, bandit | explores, "observed", "choice", "alpha")
    law = stats.binom(10, arms[choice[:, 1:].astype(int)])
    assert_independent_uniforms(uniforms(law, observed[:, 1:]))
    assert_independent_uniforms(alpha[:, 0] - 1)


@pytest.mark.parametrize("bias", [0, 1])
@pytest.mark.parametrize("method", [dict, untabulated])
def test_certain_coins(program, bias, method):
    (observed,) = run(program, method(coin(bias, 10**9)), "observed")
    assert (observed[:, 1:] == bias * 10**9).all()


def test_seeds_are_independent(program):
    world, law = LAWS["1000 flips of 0.501"]
    first, *others = (
        uniforms(law, run(program, world, "observed", seed=seed)[0][:, 1:])
        for seed in (1, 2, 2**32 + 1)
    )
    for other in others:
        assert_independent(first, other)


def priors(program, case, *variables):
    """[replicate, agent] of each variable."""
    case = LONERS | case | {"network.agents": 20_000}
    with h5py.File(program.run(study({"only": case}, 0, 5, variables=variables))) as file:
        return [file[f"agents/0/{name}"][:, 0] for name in variables]


@pytest.mark.parametrize(
    ("value", "law"),
    [
        (uniform(0.5, 4), stats.uniform(0.5, 3.5)),
        ({"beta": [2, 5]}, stats.beta(2, 5)),
        ({"beta": [0.3, 0.6]}, stats.beta(0.3, 0.6)),
        ({"gamma": [9, 3]}, stats.gamma(9, scale=1 / 3)),
        ({"gamma": [0.05, 2]}, stats.gamma(0.05, scale=1 / 2)),
        ({"choice": [1, 2, 3]}, stats.randint(1, 4)),
        ({"choice": [4, 9, 5, 6], "weights": [1, 0, 2, 1]}, stats.binom(2, 0.5, loc=4)),
    ],
)
def test_agent_values(program, value, law):
    case = coin(0.5, 1) | {"belief.alpha": value, "belief.beta": value}
    alpha, beta = (uniforms(law, drawn) for drawn in priors(program, case, "alpha", "beta"))
    assert_independent_uniforms(alpha)
    assert_independent(alpha, beta)


def test_normal_agent_values(program):
    (means,) = priors(program, measurements(1) | {"belief.mean": {"normal": [10, 2]}}, "mean")
    assert_independent_uniforms(stats.norm(10, 2).cdf(means))


def test_random_grid_priors_are_uniform_on_the_simplex(program):
    belief = {"belief.family": "grid", "belief.hypotheses": [0, 0.5, 1], "belief.prior": "random"}
    (credence,) = priors(program, coin(0.5, 1) | belief, "credence")
    first, second, third = np.moveaxis(credence, 2, 0)
    assert_independent_uniforms(stats.beta(1, 2).cdf(first))
    assert_uniform(second / (second + third))
