"""Events, agents who join and leave, and groups with rules of their own."""

import random

from cases import COMPLETE, MODELS, PLAIN, RULES, SOCIETIES, WEIGHTED, column, size_key
from changing_link_cases import RECORD
from dynamic_cases import BY_COLUMN, GREEDY, STATES, conforming, switching
from formula_cases import random_models

AVERAGE, LINEAR = MODELS["coin beta average"], MODELS["coin grid linear"]
TRUTH_KEYS = {"coin": "bias", "poisson": "rate", "normal": "mean", "bandit": "arms"}
TEAM = {"groups.team.names": [1, 4, 5], "groups.team.exclusive": True}
AWAY = {"groups.team.agents.active": False}
BACK = {"groups.team.agents.active": True}


def event(name, step, changes=()):
    return {
        f"events.{name}.{key}": value for key, value in ({"step": step} | dict(changes)).items()
    }


def of_group(name, changes):
    return {f"groups.{name}.{key}": value for key, value in changes.items()}


def team(changes):
    return TEAM | of_group("team", changes)


def rule(name):
    return RULES[name][0]


def other_truth(model, number=1):
    kind = model["world.kind"]
    return {f"world.{TRUTH_KEYS[kind]}": STATES[kind][number]}


def in_turn(model, *changes):
    """An event at steps 2, 4 and so on."""
    events = [event(f"e{k}", 2 * k + 2, change) for k, change in enumerate(changes)]
    return PLAIN | model | {key: value for keys in events for key, value in keys.items()}


THOMPSON = {"choice.rule": "thompson"}
EXPLORING = {"choice.rule": "epsilon-greedy", "choice.epsilon": 0.5}
MISTRUST = MODELS["coin grid simultaneous"]
DROPPING = {"links.drop": "source.mean > mean + 0.0013"}
NORMAL = MODELS["normal normal average"]
EVENTS = {
    "truth": in_turn(AVERAGE, {"world.bias": 0.2}, {"world.flips": 3}),
    "first and last step": PLAIN
    | AVERAGE
    | event("first", 1, {"world.bias": 0.2})
    | event("last", 7, {"world.bias": 0.9})
    | event("also last", 7, rule("evidence")),
    "noise": in_turn(NORMAL, {"world.sd": 0.2}),
    "truth leaves the grid": in_turn(LINEAR, {"world.bias": 0.5}, {"world.bias": 0.8}),
    "rules": in_turn(AVERAGE, rule("evidence"), rule("bounded"), rule("linear")),
    "plain credences": in_turn(LINEAR, {"world.flips": 2}, rule("geometric"), rule("linear")),
    "in turn": in_turn(MISTRUST, {"social.order": "sequential"}),
    "anchor": in_turn(AVERAGE, {"social.anchor": 0.5}, {"social.anchor": 0}),
    "forgetting": in_turn(LINEAR, {"belief.forget": 0.5}, {"belief.forget": 0}),
    "networks": in_turn(AVERAGE, WEIGHTED, {"network.kind": "complete"}, PLAIN),
    "loops": in_turn(AVERAGE | WEIGHTED, {"social.self_weight": "network"}),
    "a group": in_turn(AVERAGE | TEAM, of_group("team", {"world.bias": 0.1, "world.flips": 30})),
    "arms": in_turn(GREEDY, other_truth(GREEDY), {"world.known": 0.9}),
    "choices": in_turn(GREEDY | {"outcome.choices_from": 1}, THOMPSON, EXPLORING),
    "conformity": in_turn(GREEDY, conforming("simultaneous", 0.3), conforming("sequential")),
    "drift": in_turn(NORMAL, {"world.drift": 1}, {"world.drift": 0}, {"world.mean": 5}),
    "switch": in_turn(AVERAGE, switching(AVERAGE, 1), {"world.switch": 0}, {"world.bias": 0.6}),
    "rewiring": in_turn(AVERAGE, DROPPING, {"links.replace": "friend"}, {"links.drop": "0"}),
    "a complete network rewired": COMPLETE
    | AVERAGE
    | event("e", 2, DROPPING | {"links.replace": "none"}),
    "rewired in turn": in_turn(MISTRUST | DROPPING, {"social.order": "sequential"}),
    "rewiring undone": in_turn(AVERAGE | DROPPING, PLAIN, WEIGHTED),
    "contacts": in_turn(MISTRUST | RECORD, {"social.order": "sequential"}, rule("linear")),
}
ABSENCES = {
    f"away {name}": in_turn(MODELS[name] | TEAM, AWAY, BACK)
    for name in ["coin grid linear", "coin grid sequential", "greedy beta evidence"]
} | {
    "joining": in_turn(NORMAL | TEAM | AWAY | {"social.anchor": 0.3, "belief.forget": 0.2}, BACK),
    "by column": WEIGHTED
    | AVERAGE
    | BY_COLUMN
    | {"agents.active": column("here"), "social.self_weight": "network"},
    "complete": COMPLETE | MODELS["poisson gamma multiplicative"] | TEAM | AWAY,
    "away from contacts": in_turn(AVERAGE | RECORD | TEAM, AWAY, BACK),
    "away from rewiring": in_turn(AVERAGE | DROPPING | TEAM, AWAY, BACK),
    "conformists": in_turn(GREEDY | TEAM, AWAY, BACK | conforming("sequential", 0.3)),
}
MIXES = {
    "Bayesians among averagers": WEIGHTED | AVERAGE | team(rule("evidence")),
    "averagers among Bayesians": COMPLETE
    | MODELS["normal normal evidence"]
    | team(rule("average") | {"social.self_weight": 0.4}),
    "three rules": PLAIN
    | MODELS["coin beta geometric-odds"]
    | team(rule("bounded"))
    | of_group("others", {"names": [0, 3]} | rule("linear")),
    "loners": COMPLETE | LINEAR | team(rule("none")),
    "explorers": PLAIN | GREEDY | team(EXPLORING),
    "samplers": PLAIN | GREEDY | team(THOMPSON | rule("geometric")),
}
ALONE = EVENTS | ABSENCES | MIXES


def mixable_rules(model, in_pairs=False):
    family = model.get("belief.family", "beta" if "belief.alpha" in model else "gamma")
    apart = ["sequential", "simultaneous", "multiplicative", "anchored", "bounded-anchored"]
    apart += ["evidence", "none"] * in_pairs
    return [keys for name, (keys, kinds) in RULES.items() if family in kinds and name not in apart]


def possible_changes(rng, model, links):
    """Whatever can change in a run, but no two of which are refused together."""
    kind, rules = model["world.kind"], mixable_rules(model, links == "pairs")
    changes = [
        other_truth(model),
        switching(model, rng.choice([0.5, 1])),
        {size_key(model): rng.choice([1, 7])},
        {"belief.forget": rng.choice([0, 0.3])},
        rng.choice([AWAY, AWAY, BACK]),
        rng.choice([rng.choice(rules), {"links.failure": 0.4, "social.rule": "geometric"}]),
        of_group("team", rng.choice(rules)),
    ]
    if links != "contacts":
        changes += [
            rng.choice([PLAIN, WEIGHTED, {"network.kind": "cycle"}, {"network.kind": "complete"}])
        ]
        changes += [DROPPING | {"links.replace": rng.choice(["none", "random", "friend"])}]
    if links == "pairs":
        changes += [{"social.schedule": rng.choice(["pairs", "together"])}]
    if kind == "normal":
        changes += [{"world.drift": 0.3}]
    if kind == "bandit":
        changes += [conforming("simultaneous"), {"world.known": 0.55}]
    return changes


def random_case(rng, steps, kinds_of_links):
    links = rng.choice(kinds_of_links)
    model = MODELS[rng.choice(sorted(MODELS))]
    model = without(model, "social.mistrust", "social.order", "social.confidence")
    model |= rng.choice(mixable_rules(model, links == "pairs"))
    society = rng.choice(["plain", "weighted", "self-weight", "complete"])
    case = model | TEAM | (RECORD if links == "contacts" else SOCIETIES[society](model))
    case |= {"social.schedule": "pairs"} if links == "pairs" else {}
    for number, step in enumerate(rng.sample(range(1, steps + 1), rng.randint(1, 3))):
        for change in rng.sample(possible_changes(rng, model, links), 3):
            case |= event(f"e{number}", step, change)
    return case


def without(model, *keys):
    return {key: value for key, value in model.items() if key not in keys}


def random_cases(count, seed, steps, kinds_of_links=("fixed", "fixed", "contacts", "pairs")):
    rng = random.Random(seed)
    return {f"random {n}": random_case(rng, steps, kinds_of_links) for n in range(count)}


def formulas_with_events(count, draws=()):
    """Random formulas of every kind, which change along with the network or the agents."""
    others = [WEIGHTED, {"network.kind": "cycle"}, of_group("odd", {"agents.active": False}), {}]
    cases = {}
    for number, model in enumerate(random_models(count, draws=draws).values()):
        later = {"parameters.p": 0.3, "social.speak": "mean > 0.4321"} | others[number % 7 % 4]
        last = PLAIN | of_group("odd", {"agents.active": True}) | {"social.speak": "1"}
        dropping = DROPPING if number % 3 == 0 else {}
        cases[f"formulas {number}"] = model | dropping | event("a", 2, later) | event("b", 4, last)
    return cases
