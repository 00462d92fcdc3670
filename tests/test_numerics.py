"""Where the textbook formulas fail in double precision, the results stay right."""

import h5py
import numpy as np
import pytest
from cases import (
    BELL,
    BETA,
    COIN,
    COMPLETE,
    GAMMA,
    MISTRUST,
    NORMAL,
    PLAIN,
    POISSON,
    WEIGHTED,
    grid,
    self_weight,
    study,
    uniform,
    write_inputs,
)
from event_cases import event, team
from reference.check import check
from results import datasets

SILENT = {"world.flips": 0}
GRID_RULES = {
    rule: {"social.rule": rule}
    for rule in ("none", "linear", "geometric", "multiplicative", "evidence")
} | {"sequential": MISTRUST, "simultaneous": MISTRUST | {"social.order": "simultaneous"}}


def test_multiplicative_means_outlive_the_largest_double(program):
    """The parts of the directed network overflow at different steps, and two agents never do."""
    rule = WEIGHTED | {"social.rule": "multiplicative"}
    models = {
        "beta": COIN | BETA,
        "gamma": POISSON | GAMMA,
        "normal": NORMAL | BELL,
        "grid": COIN | grid(0.55, 0.65),
        "anchored beta": COIN | BETA | {"social.anchor": 0.25},
        "anchored gamma": POISSON | GAMMA | {"social.anchor": 0.25},
        "anchored normal": NORMAL | BELL | {"social.anchor": 0.25},
    }
    check(program, {name: model | rule for name, model in models.items()}, steps=1500, every=20)
    with h5py.File(program.folder / "result1.h5") as file:
        overflowed = np.isinf(file["agents/0/alpha"][0, -1])
        assert overflowed.tolist() == [False, True, True, True, True, True, False]
        assert (file["agents/0/sd"][0, -1][overflowed] == 0).all()


def test_forgetting_brings_multiplicative_back_from_beyond_the_largest_double(program):
    fading = COMPLETE | event("e", 450, {"belief.forget": 0.999})
    cases = {
        "beta": COIN | BETA | fading,
        "normal": NORMAL | BELL | fading,
        "grid": COIN | grid(0.55, 0.65) | fading,
        "at once": POISSON | GAMMA | COMPLETE | event("e", 450, {"belief.forget": 1}),
        "some": COIN | BETA | COMPLETE | team({"belief.forget": 1}),
    }
    rule = {"social.rule": "multiplicative"}
    check(program, {name: case | rule for name, case in cases.items()}, steps=660, every=20)


@pytest.mark.parametrize("strength", [1e-5, 1e12])
def test_linear_keeps_its_digits_at_any_strength(program, strength):
    rule = COIN | WEIGHTED | {"social.rule": "linear", "belief.strength": strength}
    close = rule | {"belief.mean": uniform(0.6, 0.600001)}
    check(program, {"long": close}, steps=1500, every=20)
    cases = {
        "close": close | SILENT,
        "apart": rule | SILENT | {"belief.mean": uniform(0.01, 0.99)},
        "near 0": rule | SILENT | {"belief.mean": uniform(1e-9, 1e-8)},
        "near 1": rule | SILENT | {"belief.mean": uniform(1 - 1e-8, 1 - 1e-9)},
    }
    check(program, cases, steps=40)


def test_linear_keeps_its_digits_for_sharp_rates_and_means(program):
    rule = WEIGHTED | {"social.rule": "linear"}
    cases = {
        "gamma": POISSON | rule | {"belief.shape": uniform(1e12, 1.000001e12), "belief.rate": 1e12},
        "normal": NORMAL | rule | {"belief.mean": uniform(1, 1.000001), "belief.sd": 1e-6},
    }
    check(program, cases, steps=40)


def test_spread_keeps_its_digits_near_consensus(program):
    ring = {"network.kind": "ring", "network.agents": 50, "network.degree": 12}
    with h5py.File(program.run(study({"ring": COIN | BETA | SILENT | ring}, steps=200))) as file:
        means, spread = file["agents/0/mean"][0], file["spread"][0, 0]
    assert spread.min() < 1e-9
    assert spread == pytest.approx((means - means[:, :1]).std(axis=1), rel=1e-9, abs=0)


def test_log_odds_saturate(program):
    rule = COIN | BETA | PLAIN | {"social.rule": "multiplicative-odds"}
    cases = {
        "heads": rule | {"world.bias": 1},
        "tails": rule | {"world.bias": 0},
        "silent": rule | SILENT,
        "geometric": rule | SILENT | {"social.rule": "geometric-odds", "belief.beta": 1e-306},
    }
    check(program, cases, steps=30)
    with h5py.File(program.folder / "result1.h5") as file:
        alpha, beta = file["agents/0/alpha"][0, -1, :6], file["agents/0/beta"][0, -1, :6]
    assert np.log(alpha / beta) == pytest.approx(700)


def test_evidence_revives_a_hypothesis_after_a_million_flips_against_it(program):
    """A liar's flips bury the truth every step, and then an honest source's flips outweigh them."""
    liar = {
        "world.flips": 2 * 10**6,
        "world.bias": 0.7,
        "groups.liar.names": [0],
        "groups.liar.world.bias": 0.3,
        "groups.liar.world.flips": 10**6,
    }
    shared = COIN | COMPLETE | grid(0.3, 0.7) | liar
    cases = {name: shared | rule for name, rule in GRID_RULES.items()}
    cases["sequential"] |= {"social.mistrust": 0}
    cases["simultaneous"] |= {"social.mistrust": 0}
    endings = check(program, cases, steps=3)
    assert [name for name, [(outcome, _)] in endings.items() if outcome != 1] == ["none", "linear"]


def test_hypotheses_0_and_1_and_zero_priors_are_legal(program):
    coin = COIN | {"world.flips": 2}
    closed_mind = {"groups.a.names": [2], "groups.a.belief.prior": [1, 0]}
    beliefs = {
        "0 and 1": coin | grid(0, 0.6, 1),
        "zero prior": coin | grid(0.2, 0.6, 0.9) | {"belief.prior": [0, 1, 3]},
        "certain": coin | grid(0.5, 1) | {"world.bias": 1},
        "impossible": coin | grid(0, 0.6),
        "no events": POISSON | grid(0, 0.6) | {"world.exposure": 0.5},
        "closed mind": coin | grid(0.3, 0.6) | closed_mind,
    }
    cases = {
        f"{belief} {name} {weight}": (WEIGHTED | self_weight(rule, weight) | keys | rule)
        for belief, keys in beliefs.items()
        for name, rule in GRID_RULES.items()
        for weight in (0, 0.5)
        if "social.mistrust" not in rule or len(keys["belief.hypotheses"]) == 2
    }
    check(program, cases, steps=4)


@pytest.mark.parametrize("rule", GRID_RULES)
def test_an_agent_with_no_possible_hypothesis_is_named(program, rule):
    write_inputs(program)
    stray = {"groups.stray.names": [4], "groups.stray.world.bias": 0.5, "world.flips": 100}
    case = COIN | PLAIN | {"world.bias": 1} | grid(0, 1) | GRID_RULES[rule] | stray
    file = program.write(study({"only": case | {"social.self_weight": 1}}, steps=5))
    message = program("run", file, status=3).stderr
    assert "agent 4 is left with no possible hypothesis at step 1" in message


def test_no_rule_makes_nan_from_extreme_priors(program):
    rules = ["none", "average", "geometric-odds", "multiplicative-odds", "linear", "geometric"]
    extremes = {"choice": [1e-5, 1, 1e12]}
    priors = {"belief.alpha": extremes, "belief.beta": extremes}
    cases = {
        f"{rule} {bias} {flips}": (
            PLAIN | priors | {"social.rule": rule, "world.bias": bias, "world.flips": flips}
        )
        for rule in rules
        for bias in (0, 1)
        for flips in (0, 10**9)
    }
    write_inputs(program)
    for name, values in datasets(program.run(study(cases, 3000, replicates=8, every=500))).items():
        assert values.ndim < 3 or (np.isfinite(values).all() and values.min() >= 0), name
