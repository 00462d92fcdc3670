"""Seeded random models, in which every key that takes a formula has one."""

import itertools

import h5py
import pytest
from cases import (
    BANDIT,
    BETA,
    COIN,
    COLUMNS,
    COMPLETE,
    PLAIN,
    WEIGHTED,
    column,
    study,
    write_inputs,
)
from reference.check import incoming
from reference.formula_society import Society
from reference.random_formulas import AGGREGATES, RandomFormulas

LASTING = ["mean", "sd", "prior_mean", "degree", "step", "truth", "p", "alpha", "beta"]
SOCIETIES = [
    PLAIN,
    WEIGHTED | {"social.self_weight": column("self")},
    COMPLETE,
    WEIGHTED | {"social.self_weight": "network"},
    PLAIN | {"social.self_weight": 0.3},
]
RULES = ["formula", "evidence", "formula", "average", "formula", "geometric"]
VARIABLES = ["mean", "alpha", "beta", "observed", "choice", "m"]


def random_model(seed, rule, society, draws):
    is_bandit = seed % 4 == 3
    names = [*LASTING, "m", "observed", "size", *["arm", "choice"] * is_bandit]
    of_links = ["weight", "own", "(source.group == group)"]
    at_start = RandomFormulas(seed, LASTING, of_links, draws)
    formula = RandomFormulas(seed, names, [*of_links, "score"], [*draws, "(group != 'odd')"])
    unweighted = [name for name in AGGREGATES if name != "pooled"]

    def trust():
        return f"max(0, 3 * logistic({formula(True, unweighted)}) - 1.2)"

    def mean():
        return f"0.1 + 0.4 * pooled(source.mean) + 0.4 * logistic({formula()})"

    model = (BANDIT if is_bandit else COIN | {"world.flips": column("size")}) | BETA
    model |= {"agents.file": "agents.csv", "parameters.p": column("reach")} | society
    model |= {
        "groups.odd.names": [1, 5],
        "groups.odd.counted": False,
        "groups.odd.parameters.p": 0.77,
        "social.rule": rule,
        "memory.m.start": at_start(depth=2),
        "memory.m.next": f"p * m / 2 + logistic({formula()})",
        "memory.score.per": "link",
        "memory.score.start": at_start(True, depth=2),
        "memory.score.next": f"score / 2 + logistic({formula(True)})",
        "measures.x": formula(),
        "measures.y": "pooled(score) + sum(source.m)",
    }
    if seed % 3 != 0:
        model |= {"social.trust": trust(), "groups.odd.social.trust": trust()}
    if seed % 7 < 3:
        model |= {"social.speak": f"observed != 2 and {formula(False, [])} < 2"}
        model |= {"groups.odd.social.speak": "step != 2"}
    if rule == "formula":
        model |= {"social.mean": mean(), "groups.odd.social.mean": mean()}
    if rule == "evidence" and not isinstance(model.get("social.self_weight"), dict):
        model.pop("social.self_weight", None)
    if is_bandit:
        model |= {"choice.rule": "formula", "choice.value": f"mean + logistic({formula()}) - 0.5"}
        model |= {"groups.odd.choice.value": "arm"}
    return model


def random_models(count, societies=SOCIETIES, draws=()):
    turns = zip(range(count), itertools.cycle(RULES), itertools.cycle(societies))
    return {f"seed {seed}": random_model(seed, rule, at, draws) for seed, rule, at in turns}


def check_with_numpy(program, models, steps, replicates):
    write_inputs(program)
    with h5py.File(program.run(study(models, steps, replicates, variables=VARIABLES))) as file:
        for condition, (label, model) in enumerate(models.items()):
            society = Society(file, condition, replicates - 1, model, incoming(model), COLUMNS)
            try:
                society.check(steps)
            except AssertionError as failure:
                pytest.fail(f"{label}: {failure}\n{model}")
