"""Seeded random models on records of contacts, and with rewiring."""

import itertools
import random

from cases import COMPLETE, MODELS, PLAIN, WEIGHTED, by_agent, in_groups, judged, self_weight
from formula_cases import LASTING, random_models
from reference.random_formulas import RandomFormulas

RECORD = {"network.file": "contacts.csv", "network.time": "time", "network.window": 10}
RECORD |= {"network.repeat": True, "network.weight": False, "network.directed": False}
DIRECTED = {"network.directed": True, "network.reverse": False}
WITH_LENGTHS = {"network.weight": "length"}
RECORDS = [
    RECORD,
    RECORD | DIRECTED | WITH_LENGTHS,
    RECORD | WITH_LENGTHS | {"network.window": 25},
    RECORD | DIRECTED | {"network.window": 4},
]
RING = {"network.kind": "cycle", "network.agents": 7}
NETWORKS = [PLAIN, WEIGHTED, RING, COMPLETE]
DROPS = ["abs(source.mean - mean) > 0.043", "source.mean > mean + 0.0013", "step == 2"]
REPLACEMENTS = ["random", "friend", "none"]
ADDITIONS = [
    lambda model: {},
    lambda model: self_weight(model, 0.3),
    lambda model: self_weight(model, "network"),
    by_agent,
    lambda model: in_groups(model) | judged(model),
]


def with_contacts(seed=0, models=MODELS):
    rng = random.Random(seed)
    return {
        name: model | rng.choice(RECORDS) | rng.choice(ADDITIONS)(model)
        for name, model in models.items()
    }


def with_rewiring(seed=0, models=MODELS):
    rng, cases = random.Random(seed), {}
    for name, model in models.items():
        # What an agent without experiments draws for its choice is not recorded.
        additions = ADDITIONS[:3] if "choice.rule" in model else ADDITIONS
        case = model | rng.choice(NETWORKS) | rng.choice(additions)(model)
        for prefix in ["", "groups.liars."][: 1 + ("groups.liars.names" in case)]:
            case[prefix + "links.drop"] = rng.choice(DROPS)
            case[prefix + "links.replace"] = rng.choice(REPLACEMENTS)
        cases[name] = case
    return cases


def formulas_with_contacts(count, draws=()):
    loops = RECORDS[1] | {"social.self_weight": "network"}
    return random_models(count, [*RECORDS, loops], draws)


def formulas_with_rewiring(count, societies=(PLAIN, WEIGHTED, RING, COMPLETE, PLAIN), draws=()):
    models = random_models(count, societies, draws)
    replacements = itertools.cycle(itertools.product(REPLACEMENTS, repeat=2))
    for seed, (model, (common, own)) in enumerate(zip(models.values(), replacements, strict=False)):
        formula = RandomFormulas(seed, [*LASTING, "m"], ["weight", "score"], draws)
        model |= {
            "links.drop": f"logistic({formula(True)}) + mean - source.mean > 0.6789",
            "links.replace": common,
            "groups.odd.links.drop": "score < pooled(score) - 0.0123",
            "groups.odd.links.replace": own,
        }
    return models
