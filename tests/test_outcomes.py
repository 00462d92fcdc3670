"""Outcomes and stopping against the reference, and how groups choose their members."""

import h5py
import networkx as nx
import numpy as np
from cases import (
    BANDIT,
    BETA,
    BOUNDED,
    COIN,
    COMPLETE,
    MISTRUST,
    NORMAL,
    PLAIN,
    POISSON,
    WEIGHTED,
    grid,
    in_groups,
    uniform,
)
from reference.check import check
from reference.outcomes import CORRECT, POLARIZED, UNDECIDED, WRONG
from results import datasets
from scipy import stats

STEPS = 25
SILENT = {"world.flips": 0}
EVIDENCE = {"social.rule": "evidence"}
CYCLE = {"network.kind": "cycle", "network.agents": 4}
LOOSE = {"outcome.tolerance": 0.05}
CAMPS = COIN | BOUNDED | {"belief.mean": uniform(0.05, 0.95), "belief.strength": 1e4}
ZOLLMAN = BANDIT | grid(0.4, 0.6) | {"world.arms": [0.6], "world.known": 0.5, "world.flips": 2}
DIVIDED = ZOLLMAN | MISTRUST | {"social.mistrust": 2.5, "world.flips": 10}
ZEALOTS = in_groups(BANDIT) | {"groups.liars.world.arms": [0.3]}
MISLED = {"groups.all.names": [0, 1, 2, 3], "groups.all.world.bias": 0.2}

# Each case with an outcome that some replicate must reach, and whether that may stop it.
CASES = {
    "coin": (COIN | BETA | CYCLE | LOOSE, CORRECT, True),
    "rate": (POISSON | CYCLE | EVIDENCE | grid(0.2, 0.5, 2), CORRECT, True),
    "mean": (NORMAL | CYCLE | {"social.rule": "linear"} | grid(-1, 0.5), CORRECT, True),
    "apart": (COIN | BETA | SILENT | WEIGHTED, UNDECIDED, False),
    "agreed": (COIN | BETA | SILENT | CYCLE, WRONG, True),
    "misled": (COIN | CYCLE | MISLED, WRONG, False),
    "misled grid": (COIN | CYCLE | MISLED | EVIDENCE | grid(0.2, 0.6, 0.9), WRONG, False),
    "silent camps": (CAMPS | COMPLETE | SILENT, POLARIZED, True),
    "camps": (CAMPS | WEIGHTED, POLARIZED, False),
    "camps with zealots": (CAMPS | PLAIN | in_groups(COIN), POLARIZED, False),
    "bandit": (ZOLLMAN | CYCLE | EVIDENCE, CORRECT, True),
    "abandoned": (ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.59}, WRONG, True),
    "known is best": (ZOLLMAN | CYCLE | EVIDENCE | {"world.arms": [0.4]}, CORRECT, True),
    "explorers": (
        ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.55, "choice.rule": "thompson"},
        CORRECT,
        True,
    ),
    "mistrust": (DIVIDED | COMPLETE, POLARIZED, True),
    "simultaneous": (DIVIDED | WEIGHTED | {"social.order": "simultaneous"}, POLARIZED, True),
    "mistrust with zealots": (DIVIDED | PLAIN | ZEALOTS, POLARIZED, True),
    "mistrust of coins": (COIN | CYCLE | MISTRUST | grid(0.4, 0.6), CORRECT, True),
}


def test_replicates_stop_when_the_reference_does(program):
    cases = {name: case | {"outcome.stop": True} for name, (case, _, _) in CASES.items()}
    endings = check(program, cases, STEPS, replicates=4, every=5)
    reached = {(name, o, last < STEPS) for name in CASES for o, last in endings[name]}
    assert {(name, outcome, stops) for name, (_, outcome, stops) in CASES.items()} <= reached


def test_outcomes_without_stop(program):
    cases = {name: case for name, (case, _, _) in CASES.items()}
    two_arms = BETA | CYCLE | EVIDENCE | {"world.kind": "bandit", "world.arms": [0.5, 0.49]}
    endings = check(program, cases | {"two arms": two_arms}, steps=10, replicates=2, every=5)
    reached = {ending for of_case in endings.values() for ending in of_case}
    assert reached == {(outcome, 10) for outcome in (UNDECIDED, CORRECT, WRONG, POLARIZED)}


def test_a_truth_midway_between_two_hypotheses_has_both_right(program):
    alone = {"steps": 3000, "replicates": 40, "network.kind": "empty", "network.agents": 1}
    model = {"world.bias": 0.5, "outcome.stop": True} | EVIDENCE | grid(0.1, 0.4, 0.6)
    with h5py.File(program.run(alone | model)) as file:
        assert (file["outcome"][()] == CORRECT).all()
        assert set(file["mean_belief"][0, :, -1].round(1)) == {0.4, 0.6}


def test_a_lone_replicate_is_polarized_like_one_among_many(program):
    case = DIVIDED | COMPLETE | {"outcome.stop": True, "steps": 200}
    for seed in range(12):
        one, many = (
            datasets(program.run(case | {"seed": seed, "replicates": count})) for count in (1, 8)
        )
        for name in ("outcome", "last_step"):
            assert one[name][0, 0] == many[name][0, 0]


def test_groups_take_their_members_in_turn(program):
    graph = nx.barabasi_albert_graph(40, 2, seed=1)
    nx.set_node_attributes(graph, {a: "left" if a % 10 == 3 else "right" for a in graph}, "side")
    nx.write_graphml(graph, program.folder / "network.graphml")
    groups = {
        "some": {"share": 0.25, "belief": {"alpha": 900}},
        "hubs": {"highest_degree": 3},
        "leaves": {"lowest_degree": 4},
        "left": {"column": "side", "equals": "left"},
        "two": {"count": 2},
    }
    settings = {
        "steps": 0,
        "replicates": 2000,
        "network": {"file": "network.graphml"},
        "world": {"bias": 0.5},
        "groups": groups,
        "output": {"trajectories": "all", "variables": ["alpha"], "edges": False},
    }
    with h5py.File(program.run(settings)) as file:
        group, alpha = file["agents/0/group"], file["agents/0/alpha"][:, 0]
        names = np.ravel(group.attrs["names"]).astype(str)[0].split("\n")
        members = {name: group[()] == number for number, name in enumerate(names)}
    left = [3, 13, 23, 33]
    free = [agent for agent in graph if agent not in left]
    hubs = sorted(free, key=lambda agent: -graph.degree[agent])[:3]
    leaves = sorted(free, key=graph.degree)[:4]
    for name, expected in [("left", left), ("hubs", hubs), ("leaves", leaves)]:
        assert (members[name] == np.isin(range(40), expected)).all()
    for name, size in [("some", 10), ("two", 2)]:
        assert (members[name].sum(axis=1) == size).all()
        chosen = np.delete(members[name].sum(axis=0), left + hubs + leaves)
        assert stats.chisquare(chosen).pvalue > 1e-4
    assert (alpha == np.where(members["some"], 900, 1)).all()
