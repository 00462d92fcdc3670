"""Failing links and meetings in pairs: under every rule, and in random combinations."""

import itertools
import random

from cases import MODELS, SOCIETIES
from changing_link_cases import with_contacts, with_rewiring
from dynamic_cases import random_case
from event_cases import ALONE, AVERAGE, in_turn

FAILING = {"links.failure": 0.4}
PAIRS = {"social.schedule": "pairs"}


def listens(case):
    return case["social.rule"] != "none" or "choice.conformity" in case


def can_meet(case):
    pools_beliefs = case["social.rule"] not in ("none", "evidence", "mistrust")
    return pools_beliefs and case.get("social.self_weight") != "network"


def every_model(change, fits):
    """Each model without a choice rule once, in societies that take turns."""
    models = {name: model for name, model in MODELS.items() if "choice.rule" not in model}
    turns = zip(models.items(), itertools.cycle(SOCIETIES.items()))
    cases = {f"{name}, {at}": model | society(model) for (name, model), (at, society) in turns}
    return {name: case | change for name, case in cases.items() if fits(case)}


def in_every_society(name, change, fits):
    cases = {at: MODELS[name] | society(MODELS[name]) for at, society in SOCIETIES.items()}
    return {f"{name} in {at}": case | change for at, case in cases.items() if fits(case)}


FAILING_ALONE = every_model(FAILING, listens) | in_every_society(
    "coin beta average", FAILING, listens
)
PAIRS_ALONE = every_model(PAIRS, can_meet)
for name in ["coin beta average", "normal normal bounded-anchored"]:
    PAIRS_ALONE |= in_every_society(name, PAIRS, can_meet)

WITH_EVENTS = {
    "begin and end": in_turn(AVERAGE, FAILING, PAIRS, {"links.failure": 0}),
    "apart again": in_turn(AVERAGE | PAIRS | FAILING, {"social.schedule": "together"}),
    **{f"{name}, failing": ALONE[name] | FAILING for name in ["rules", "networks", "conformists"]},
    **{f"{name}, pairs": ALONE[name] | PAIRS for name in ["joining", "three rules", "loners"]},
    "away from rewiring": ALONE["away from rewiring"] | PAIRS | FAILING,
}


def random_link_cases(count, seed, can_be_split=False):
    """With moving truths, forgetting and conformity, or with contacts or rewiring."""
    rng, cases = random.Random(seed), {}
    while len(cases) < count:
        case = random_case(rng, ["simultaneous"] + ["sequential"] * (not can_be_split))
        if rng.random() < 0.4:
            model = {"any": rng.choice(list(MODELS.values()))}
            case = rng.choice([with_contacts, with_rewiring])(rng.random(), model)["any"]
        in_turn = case["social.rule"] == "mistrust" and "social.order" not in case
        if not listens(case) or (can_be_split and in_turn):
            continue
        meets = can_meet(case) and not can_be_split and rng.random() < 0.6
        if not meets or rng.random() < 0.5:
            case |= {"links.failure": rng.choice([0.1, 0.5, 0.77, 1])}
        cases[f"random {len(cases)}"] = case | (PAIRS if meets else {})
    return cases
