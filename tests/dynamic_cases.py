"""Moving truths, forgetting and conformity: each alone, and in random combinations."""

import random

from cases import (
    BELL,
    MODELS,
    SOCIETIES,
    column,
    grid,
    uniform,
)

NORMAL_BANDIT = {"world.kind": "bandit", "world.sd": 1.5, "world.samples": 3}
# The first of each is where the worlds of `cases` start.
STATES = {
    "coin": [0.6, 0.25, 0.8],
    "poisson": [0.6, 0.3],
    "normal": [0.6, -1.0, 0.25],
    "bandit": [[0.4, 0.6], [0.6, 0.3], [0.25, 0.1]],
}


def with_normal_arms(model):
    kept = {
        key: value for key, value in model.items() if key not in ("belief.alpha", "belief.beta")
    }
    return kept | NORMAL_BANDIT | ({} if "belief.hypotheses" in model else BELL)


def switching(model, chance=0.4):
    return {"world.switch": chance, "world.states": STATES[model["world.kind"]]}


def conforming(order, strength=0.04):
    return {"choice.conformity": strength, "choice.order": order}


def without(model, key):
    return {name: value for name, value in model.items() if name != key}


BASES = MODELS | {
    f"{name} normal arms": with_normal_arms(model)
    for name, model in MODELS.items()
    if model["world.kind"] == "bandit" and "odds" not in name
}
GREEDY = MODELS["greedy beta evidence"]
COUNTED = {"outcome.choices_from": 3}
BY_COLUMN = {"agents.file": "agents.csv"}


def _alone():
    cases = {"drift": MODELS["normal normal average"] | {"world.drift": 0.3}}
    for name in ["coin grid linear", "poisson gamma evidence", "normal normal geometric"]:
        cases[f"switch {name}"] = MODELS[name] | switching(MODELS[name])
        cases[f"forget {name}"] = MODELS[name] | {"belief.forget": 0.2}
    for name in ["coin beta average", "coin grid sequential", "coin beta multiplicative"]:
        cases[f"forget by agent {name}"] = (
            MODELS[name] | BY_COLUMN | {"belief.forget": column("anchor")}
        )
    for order in ["sequential", "simultaneous"]:
        cases[order] = GREEDY | conforming(order)
        cases[f"{order} two arms"] = without(GREEDY, "world.known") | conforming(order)
        cases[f"{order} one arm"] = GREEDY | {"world.arms": [0.5]} | conforming(order, -0.02)
        cases[f"{order} exploring"] = MODELS["epsilon beta evidence"] | conforming(order)
    return cases | {
        "switch bandit": GREEDY | switching(GREEDY) | COUNTED,
        "normal arms": with_normal_arms(GREEDY),
        "normal arms on a grid": with_normal_arms(MODELS["greedy grid evidence"]),
        "share_best": MODELS["thompson beta evidence"] | COUNTED,
        "credence": without(MODELS["coin grid evidence"], "belief.prior")
        | without(grid(0.3, 0.6), "belief.prior")
        | {"belief.credence": uniform(0.1, 0.9)},
    }


ALONE = {name: case | SOCIETIES["plain"](case) for name, case in _alone().items()}


def random_case(rng, orders):
    model = BASES[rng.choice(sorted(BASES))]
    societies = list(SOCIETIES)
    if "choice.rule" in model:  # the draws of an agent who does not experiment are not recorded
        societies = [name for name in societies if "agent" not in name and "groups" not in name]
    case = model | SOCIETIES[rng.choice(societies)](model)
    if rng.random() < 0.6:
        drifts = model["world.kind"] == "normal" and rng.random() < 0.5
        case |= {"world.drift": 0.2} if drifts else switching(model, rng.choice([0.2, 1]))
    if rng.random() < 0.6:
        case |= BY_COLUMN | {"belief.forget": rng.choice([0.05, 0.5, 1, column("anchor")])}
    if model["world.kind"] == "bandit":
        case |= {"outcome.choices_from": rng.randint(1, 4)}
        if rng.random() < 0.7:
            strength = rng.choice([0, 0.013, -0.021, 0.3, column("reach")])
            case |= BY_COLUMN | conforming(rng.choice(orders), strength)
    return case


def random_cases(count, seed, orders=("sequential", "simultaneous")):
    rng = random.Random(seed)
    return {f"random {number}": random_case(rng, orders) for number in range(count)}
