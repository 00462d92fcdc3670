"""No setting that only observes a run changes it. The cases are drawn at random, from a seed."""

import random

import numpy as np
import pytest
from cases import MISTRUST, MODELS, SOCIETIES, grid, study, write_inputs
from reference.outcomes import POLARIZED, WRONG
from results import assert_same_datasets, datasets

SELECTORS = [{"names": [0, 2, 3]}, {"count": 3}, {"share": 0.4}, {"share": 1}]
SELECTORS += [{"highest_degree": 2}, {"lowest_degree": 3}]


def random_case(chance):
    model = chance.choice(list(MODELS.values()))
    society = chance.choice(["weighted", "self-weight", "by-agent", "complete-by-agent"])
    case = model | SOCIETIES[society](model)
    for name in chance.sample(["g", "m"], chance.randrange(3)):
        selector = chance.choice([{"count": 2}, {"share": 0.2}, {"highest_degree": 1}])
        case |= group(name, selector | {"social.self_weight": 1, "counted": chance.random() < 0.5})
    return case


def group(name, keys):
    return {f"groups.{name}.{key}": value for key, value in keys.items()}


def random_observers(chance, case):
    """Views whose names sort before, between and after the other groups, and criteria."""
    keys = {"outcome.resolution": chance.uniform(0.001, 0.2)}
    if case["world.kind"] != "bandit":
        keys["outcome.tolerance"] = chance.uniform(0.001, 0.2)
    elif "belief.hypotheses" in case:
        keys["outcome.threshold"] = chance.uniform(0.5, 0.999)
    for name in chance.sample(["a", "k", "z"], chance.randint(1, 3)):
        keys |= group(name, chance.choice(SELECTORS))
    return keys


@pytest.mark.parametrize("seed", range(3))
def test_views_criteria_and_recording_change_no_belief(program, seed):
    write_inputs(program)
    chance = random.Random(seed)
    cases = {str(number): random_case(chance) for number in range(60)}
    watched = {name: case | random_observers(chance, case) for name, case in cases.items()}
    output = {"every": chance.choice([0, 5]), "metrics": True, "edges": False, "trajectories": 4}
    plain = datasets(program.run(study(cases, steps=12, replicates=9)))
    observed = datasets(program.run(study(watched, steps=12, replicates=9, **output)))
    steps = observed["step"]
    expected = {name: plain[name][:, :, steps] for name in ("mean_belief", "error", "spread")}
    for name, values in plain.items():
        if name.startswith("agents/") and values.ndim >= 3:
            expected[name] = values[:4, steps]
    assert_same_datasets({name: observed[name] for name in expected}, expected)


def random_bandit(chance):
    gain = chance.choice([0.05, 0.1, 0.2])
    rules = [{"social.rule": rule} for rule in ("none", "evidence", "linear", "geometric")]
    rules += [{"social.rule": "multiplicative"}]
    for order in ("sequential", "simultaneous"):
        rules += [MISTRUST | {"social.mistrust": chance.uniform(1, 3), "social.order": order}]
    return {
        "network.kind": chance.choice(["complete", "cycle", "star", "path"]),
        "network.agents": chance.randint(3, 8),
        "world.kind": "bandit",
        "world.arms": [0.5 + gain],
        "world.known": 0.5 + gain * chance.choice([0, 0.5]),
        "world.flips": chance.choice([1, 5, 20]),
        **grid(0.5 - gain, 0.5 + gain),
        **chance.choice(rules),
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_replicate_that_stops_as_wrong_or_polarized_would_stay_so(program, seed):
    chance = random.Random(seed)
    cases = {str(number): random_bandit(chance) for number in range(40)}
    settings = study(cases, steps=500, replicates=32) | {"output": {"every": 0, "trajectories": 0}}
    stopped, left = (datasets(program.run(settings | {"outcome.stop": s})) for s in (True, False))
    for outcome in (WRONG, POLARIZED):
        ended = (stopped["outcome"] == outcome) & (stopped["last_step"] < 500)
        assert ended.sum() > 50
        changed = np.argwhere(ended & (left["outcome"] != outcome))
        assert [cases[str(condition)] for condition, _ in changed] == []
