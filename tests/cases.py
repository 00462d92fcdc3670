"""Every legal combination of world, belief family and rule, and the societies to run them in.

A case is a dict of dotted keys. A study sweeps over many, since a launch costs more than a case.
"""

import random

import networkx as nx

AGENTS = 7


def uniform(low, high):
    return {"uniform": [low, high]}


def column(name):
    return {"column": name}


def grid(*hypotheses):
    return {"belief.family": "grid", "belief.hypotheses": hypotheses, "belief.prior": "random"}


COIN = {"world.kind": "coin", "world.bias": 0.6}
POISSON = {"world.kind": "poisson", "world.rate": 0.6, "world.exposure": 2.5}
NORMAL = {"world.kind": "normal", "world.mean": 0.6, "world.sd": 1.5, "world.samples": 3}
BANDIT = {"world.kind": "bandit", "world.arms": [0.4, 0.6], "world.known": 0.45}
BETA = {"belief.alpha": uniform(1, 4), "belief.beta": uniform(1, 4)}
GAMMA = {"belief.shape": uniform(1, 4), "belief.rate": uniform(0.5, 5)}
BELL = {"belief.mean": {"normal": [0, 1]}, "belief.sd": uniform(0.3, 2)}

# Each world with its conjugate family.
WORLDS = {
    "coin": (COIN, "beta", BETA),
    "poisson": (POISSON, "gamma", GAMMA),
    "normal": (NORMAL, "normal", BELL),
    "greedy": (BANDIT, "beta", BETA),
    "epsilon": (BANDIT | {"choice.rule": "epsilon-greedy", "choice.epsilon": 0.3}, "beta", BETA),
    "thompson": (BANDIT | {"choice.rule": "thompson"}, "beta", BETA),
}

MEANS = {"beta", "gamma", "normal"}
ALL = MEANS | {"grid"}
BOUNDED = {"social.rule": "bounded-confidence", "social.confidence": 0.13}
MISTRUST = {"social.rule": "mistrust", "social.mistrust": 1.7}

# Each rule with the families that it is for.
RULES = {
    "none": ({"social.rule": "none"}, ALL),
    "average": ({"social.rule": "average"}, MEANS),
    "anchored": ({"social.rule": "average", "social.anchor": 0.25}, MEANS),
    "geometric-odds": ({"social.rule": "geometric-odds"}, {"beta"}),
    "multiplicative-odds": ({"social.rule": "multiplicative-odds"}, {"beta"}),
    "linear": ({"social.rule": "linear"}, ALL),
    "geometric": ({"social.rule": "geometric"}, ALL),
    "multiplicative": ({"social.rule": "multiplicative"}, ALL),
    "evidence": ({"social.rule": "evidence"}, ALL),
    "bounded": (BOUNDED, MEANS),
    "bounded-anchored": (BOUNDED | {"social.anchor": 0.25}, MEANS),
    "sequential": (MISTRUST, {"grid"}),
    "simultaneous": (MISTRUST | {"social.order": "simultaneous"}, {"grid"}),
}
IGNORE_WEIGHTS = {"none", "multiplicative-odds", "multiplicative", "evidence", "mistrust"}


def combinations(legal):
    found = {}
    for world_name, (world, conjugate, prior) in WORLDS.items():
        for rule_name, (rule, families) in RULES.items():
            on_grid = grid(0.3, 0.6) if "social.mistrust" in rule else grid(0.25, 0.6, 0.8)
            for family, belief in [(conjugate, prior), ("grid", on_grid)]:
                if (family in families) == legal:
                    found[f"{world_name} {family} {rule_name}"] = world | belief | rule
    return found


MODELS = combinations(legal=True)
ILLEGAL = combinations(legal=False)

# The other rules with an anchor. It acts on a bandit's beliefs alike under every choice rule.
ANCHORED = {
    f"{name} anchored": model | {"social.anchor": 0.25}
    for name, model in MODELS.items()
    if model["social.rule"] not in ("average", "bounded-confidence")
    and not model.keys() & {"belief.hypotheses", "choice.rule"}
}
MODELS |= ANCHORED

# Agent 0 listens to nobody, 6 is alone with a loop, and 3 has no loop.
ARROWS = [(0, 1, 2), (2, 1, 0.5), (4, 1, 1.25), (1, 2, 3), (5, 2, 0.1), (2, 3, 7), (0, 4, 1)]
ARROWS += [(1, 4, 0.3), (3, 4, 2), (5, 4, 4), (3, 5, 1), (4, 5, 6)]
LOOPS = [(1, 1, 0.7), (2, 2, 5), (4, 4, 1), (5, 5, 0.2), (6, 6, 3)]
NETWORKS = {
    "weighted.graphml": nx.DiGraph((s, t, {"weight": float(w)}) for s, t, w in ARROWS + LOOPS),
    "plain.graphml": nx.Graph((s, t) for s, t, _ in ARROWS + LOOPS),
}
# Source, target, time and weight, with repeats, loops and a lull.
_chance = random.Random(1)
CONTACTS = [
    (*_chance.choices(range(AGENTS), k=2), time, _chance.choice([0.5, 1, 3]))
    for time in _chance.choices([*range(100, 130), *range(140, 160)], k=60)
]
COLUMNS = {
    "self": [0.5, 0, 0.9, 1, 0.25, 0.01, 0],
    "size": [3, 0, 12, 1, 40, 7, 2],
    "anchor": [0.1, 0, 1, 0.5, 0.3, 0, 0.7],
    "reach": [0.1, 0.2, 0, 1, 0.07, 0.3, 0.1],
    "mistrust": [1, 0, 3, 1.5, 0.5, 20, 2],
    "here": [0, 1, 1, 0, 1, 1, 1],
}

WEIGHTED = {"network.file": "weighted.graphml"}
PLAIN = {"network.file": "plain.graphml"}
COMPLETE = {"network.kind": "complete", "network.agents": AGENTS}


def size_key(model):
    sizes = {"poisson": "world.exposure", "normal": "world.samples"}
    return sizes.get("normal" if "world.sd" in model else model["world.kind"], "world.flips")


def by_agent(model):
    """Whatever may differ by agent does."""
    keys = {"social.anchor": "anchor", "social.confidence": "reach", "social.mistrust": "mistrust"}
    keys = {key: name for key, name in keys.items() if key in model}
    keys |= {"social.self_weight": "self", size_key(model): "size"}
    return {"agents.file": "agents.csv"} | {key: column(name) for key, name in keys.items()}


def in_groups(model):
    """Zealots who do not count, misinformants, and a view that overlaps the misinformants."""
    lies = {"coin": "bias", "poisson": "rate", "normal": "mean", "bandit": "arms"}
    lie = lies[model["world.kind"]]
    return {
        "groups.zealots.names": [2, 5],
        "groups.zealots.counted": False,
        "groups.zealots.social.self_weight": 1,
        f"groups.zealots.{size_key(model)}": 0,
        "groups.liars.names": [3],
        f"groups.liars.world.{lie}": [0.9, 0.1] if lie == "arms" else 0.2,
        "groups.watched.names": [1, 3, 4],
    }


def judged(model):
    """States all that can be stated about outcomes."""
    has_verdicts = model["world.kind"] == "bandit" or "belief.hypotheses" in model
    return {"outcome.resolution": 0.05} | ({} if has_verdicts else {"outcome.tolerance": 0.1})


def self_weight(model, value):
    """A rule that ignores weights would refuse the key."""
    return {} if model["social.rule"] in IGNORE_WEIGHTS else {"social.self_weight": value}


SOCIETIES = {
    "plain": lambda model: PLAIN,
    "weighted": lambda model: WEIGHTED,
    "self-weight": lambda model: PLAIN | self_weight(model, 0.3),
    "selfless": lambda model: WEIGHTED | self_weight(model, 0),
    "deaf": lambda model: PLAIN | {"social.self_weight": 1},
    "loops": lambda model: WEIGHTED | self_weight(model, "network"),
    "by-agent": lambda model: WEIGHTED | by_agent(model),
    "groups": lambda model: PLAIN | in_groups(model) | judged(model),
    "complete": lambda model: COMPLETE | judged(model),
    "complete-by-agent": lambda model: COMPLETE | by_agent(model),
    "complete-groups": lambda model: COMPLETE | in_groups(model),
}


def cases_in(society, models=MODELS):
    return {name: model | SOCIETIES[society](model) for name, model in models.items()}


def variables_of(case):
    kind = case.get("world.kind", "coin")
    parameters = {"poisson": ["shape", "rate"], "normal": []}.get(kind, ["alpha", "beta"])
    parameters = [] if "world.sd" in case else parameters
    family = ["credence"] if case.get("belief.family") == "grid" else parameters
    return ["mean", "sd", *family, "observed"] + ["choice"] * (kind == "bandit")


def study(cases, steps, replicates=1, **output):
    """The settings that sweep over the cases, recording everything unless told otherwise."""
    used = {name for case in cases.values() for name in variables_of(case)}
    everything = {"every": 1, "trajectories": "all", "variables": sorted(used)}
    return {
        "steps": steps,
        "replicates": replicates,
        "output": everything | output,
        "sweep": {"case": [{"label": label} | case for label, case in cases.items()]},
    }


def write_inputs(program):
    """Saves the files that the societies name."""
    for name, graph in NETWORKS.items():
        nx.write_graphml(graph, program.folder / name)
    tables = {
        "agents.csv": [["name", *COLUMNS], *zip(range(AGENTS), *COLUMNS.values(), strict=True)],
        "contacts.csv": [["source", "target", "time", "length"], *CONTACTS],
    }
    for name, rows in tables.items():
        program.write("".join(",".join(map(str, row)) + "\n" for row in rows), name)
