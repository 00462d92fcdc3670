"""Every world, family and rule against the naive reference, and against closed forms."""

import h5py
import networkx as nx
import numpy as np
import pytest
from cases import (
    BANDIT,
    BETA,
    COIN,
    COMPLETE,
    ILLEGAL,
    MISTRUST,
    NETWORKS,
    NORMAL,
    PLAIN,
    POISSON,
    SOCIETIES,
    WEIGHTED,
    cases_in,
    grid,
    study,
    uniform,
    write_inputs,
)
from reference.check import check
from scipy import stats


@pytest.mark.parametrize("society", SOCIETIES)
def test_every_model_agrees_with_the_reference(program, society):
    check(program, cases_in(society), steps=3)


def refusal(program, case):
    return program.refuses(study({"only": COMPLETE | case}, steps=1))


@pytest.mark.parametrize("name", [n for n in ILLEGAL if not n.startswith(("epsilon", "thompson"))])
def test_a_meaningless_combination_is_refused_with_advice(program, name):
    message = refusal(program, ILLEGAL[name])
    assert f'social.rule is "{ILLEGAL[name]["social.rule"]}"' in message
    assert '; use "' in message


MULTIPLICATIVE = {"social.rule": "multiplicative"}
EXCLUSIVE = COIN | {"groups.a.exclusive": True, "groups.b.exclusive": True}


@pytest.mark.parametrize(
    ("case", "advice"),
    [
        (COIN | MULTIPLICATIVE | {"belief.beta": uniform(0.99, 4)}, "multiplicative-odds"),
        (COIN | MULTIPLICATIVE | {"belief.mean": 0.2, "belief.strength": 4}, "multiplicative-odds"),
        (POISSON | MULTIPLICATIVE | {"belief.shape": 0.5, "belief.rate": 1}, "geometric"),
        (
            COIN | MULTIPLICATIVE | {"groups.few.count": 1, "groups.few.belief.alpha": 0.5},
            "multiplicative-odds",
        ),
        (COIN | MISTRUST | grid(0.1, 0.5, 0.9), "exactly two"),
        (COIN | {"belief.family": "gamma"}, "beta"),
        (POISSON | {"belief.family": "beta"}, "gamma"),
        (COIN | grid(0.3, 0.6) | {"social.rule": "linear", "social.anchor": 0.5}, "social.anchor"),
        (COIN | {"belief.alpha": {"normal": [5, 1]}}, "uniform or choice"),
        (COIN | {"world.flips": {"gamma": [2, 1]}}, "whole number"),
        (COIN | {"social.self_weight": {"gamma": [2, 1]}}, "from 0 to 1"),
        (EXCLUSIVE | {"groups.a.names": [1, 2], "groups.b.names": [2]}, "do not overlap"),
        (EXCLUSIVE | {"groups.a.count": 4, "groups.b.share": 0.6}, "only 7"),
        (COIN | {"groups.a.share": 1, "groups.a.counted": False}, "no agent in the population"),
    ],
)
def test_an_illegal_setting_is_refused_with_advice(program, case, advice):
    assert advice in refusal(program, case)


def test_sequential_mistrust_cannot_be_split(program):
    settings = study({"only": COMPLETE | COIN | MISTRUST | grid(0.3, 0.6)}, steps=1)
    assert "simultaneous" in program.refuses(settings, "--split", "network", ranks=2)


def recorded(program, cases, variable, **settings):
    """One variable, for each of the cases."""
    write_inputs(program)
    with h5py.File(program.run(study(dict(zip("abcdefgh", cases, strict=False)), **settings))) as f:
        return [f[f"agents/{condition}/{variable}"][()] for condition in range(len(cases))]


def test_choice_rules_take_each_option_with_its_chance(program):
    """Greedy ties at random, exploration among all options, and Thompson's probability matching."""
    crowd = BANDIT | {"network.kind": "empty", "network.agents": 30_000, "social.rule": "none"}
    explores = {"choice.rule": "epsilon-greedy", "choice.epsilon": 0.3}
    samples = {"choice.rule": "thompson"}
    two_point = grid(0.3, 0.6) | {"belief.prior": [0.8, 0.2]}
    chances_of_known = [
        (crowd, 0),
        (crowd | {"world.known": 0.5}, 1),
        (crowd | explores, 0.1),
        (crowd | explores | {"world.known": 0.9}, 0.8),
        (crowd | samples | {"belief.alpha": 2, "belief.beta": 3}, stats.beta.cdf(0.45, 2, 3) ** 2),
        (crowd | samples | two_point, 0.8**2),
    ]
    cases, chances = zip(*chances_of_known, strict=True)
    for choices, known in zip(recorded(program, cases, "choice", steps=1), chances, strict=True):
        for option, chance in [(-1, known), (0, (1 - known) / 2), (1, (1 - known) / 2)]:
            taken = int((choices[0, 1] == option).sum())
            assert stats.binomtest(taken, 30_000, chance).pvalue > 1e-4


SILENT = COIN | BETA | {"world.flips": 0}


def test_averaging_without_evidence_is_degroots_process(program):
    (means,) = recorded(program, [SILENT | PLAIN], "mean", steps=500, every=0)
    graph = NETWORKS["plain.graphml"]
    influence = [len({*graph[agent], agent}) for agent in range(6)]  # agent 6 is alone
    limit = np.average(means[0, 0, :6], weights=influence)
    assert means[0, 1] == pytest.approx([limit] * 6 + [means[0, 0, 6]], rel=1e-12)


def test_anchored_averaging_reaches_friedkin_and_johnsens_limit(program):
    case = SILENT | WEIGHTED | {"social.anchor": 0.2, "social.self_weight": "network"}
    (means,) = recorded(program, [case], "mean", steps=500, every=0)
    weights = nx.to_numpy_array(NETWORKS["weighted.graphml"], range(7)).T
    weights[0, 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    limit = np.linalg.solve(np.eye(7) - 0.8 * weights, 0.2 * means[0, 0])
    assert means[0, 1] == pytest.approx(limit, rel=1e-12)


STAR = COIN | {"network.kind": "star", "network.agents": 9, "social.rule": "geometric"}


def test_log_odds_grow_by_the_kullback_leibler_divergence(program):
    case = STAR | grid(0.5, 0.6)
    (credence,) = recorded(program, [case], "credence", steps=2000, replicates=40, every=0)
    per_flip = np.log(credence[:, 1, :, 1] / credence[:, 1, :, 0]).mean() / 20_000
    assert per_flip == pytest.approx(0.0201355, rel=0.015)


def test_the_crowd_is_worth_its_effective_agents(program):
    (means,) = recorded(program, [STAR], "mean", steps=1000, replicates=4000, every=0)
    influence = np.array([9] + [2] * 8) / 25
    variance = 0.6 * 0.4 * (influence**2).sum() / (10 * 1000)
    assert means[:, 1, 0].var() == pytest.approx(variance, rel=0.09)


def test_average_and_geometric_coincide_at_equal_strength(program):
    case = COIN | WEIGHTED | {"belief.mean": uniform(0.1, 0.9), "belief.strength": 5}
    rules = [case | {"social.rule": rule} for rule in ("average", "geometric")]
    average, geometric = recorded(program, rules, "mean", steps=50)
    assert average == pytest.approx(geometric, rel=1e-12)


@pytest.mark.parametrize(
    ("world", "family", "prior", "span"),
    [
        (COIN, "beta", {"alpha": 3, "beta": 5}, (0, 1)),
        (POISSON, "gamma", {"shape": 9, "rate": 3}, (0, 20)),
        (NORMAL, "normal", {"mean": -1, "sd": 2}, (-16, 14)),
    ],
)
@pytest.mark.parametrize("variable", ["mean", "sd"])
def test_a_fine_grid_agrees_with_the_conjugate_family(
    program, world, family, prior, span, variable
):
    shared = world | WEIGHTED | {"social.rule": "geometric"}
    on_grid = {
        "belief.family": "grid",
        "belief.hypotheses": {"from": span[0], "to": span[1], "count": 2001},
        "belief.prior": {family: list(prior.values())},
    }
    cases = [shared | {f"belief.{key}": value for key, value in prior.items()}, shared | on_grid]
    conjugate, fine = recorded(program, cases, variable, steps=30, variables=[variable])
    assert fine == pytest.approx(conjugate, rel=1e-9)
