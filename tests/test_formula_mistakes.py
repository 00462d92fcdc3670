"""Bad formulas are refused before the run, and bad results fail their replicate."""

import re

import h5py
import pytest

RING = {"network.kind": "cycle", "network.agents": 8, "world.bias": 0.6, "steps": 5}
BANDIT = {"world.kind": "bandit", "world.arms": [0.55], "world.known": 0.5, "world.bias": None}
GRID = {"belief.family": "grid", "belief.hypotheses": [0.45, 0.55], "belief.prior": "random"}
ZOLLMAN = BANDIT | GRID | {"social.rule": "evidence", "outcome.stop": True}
RULE = {"social.rule": "formula"}
ONLOOKERS = {"groups.g.count": 2, "groups.g.counted": False, "groups.g.social.trust": "2"}


def ring_with(keys):
    return {key: value for key, value in (RING | keys).items() if value is not None}


def test_a_mistake_is_marked_under_its_key_and_line(program):
    message = program.refuses(RING | {"social.trust": "1 / (1 + abs(source.maen - mean))"})
    assert message.endswith(
        "toml:5: social.trust has a mistake: 'maen' is not a known name; did you mean 'mean'?\n"
        "    1 / (1 + abs(source.maen - mean))\n"
        "                        ^^^^\n"
    )


REFUSED = {
    "only in a bandit": {"social.trust": "arm"},
    "not a parameter of beta beliefs": {"social.trust": "shape"},
    "a list of hypotheses": {"social.trust": "credence"},
    "which this formula decides": {"social.speak": "sum(1) > 2"},
    "the weights that this formula sets": {"social.trust": "pooled(1)"},
    "belongs to a link": {"memory.s.per": "link", "memory.s.next": "1", "measures.x": "s"},
    "has no value yet": {"memory.m.start": "m", "memory.m.next": "1"},
    "before the first step": {"memory.m.start": "size", "memory.m.next": "1"},
    "memory.m.next": {"memory.m.start": "1"},
    "must be a table": {"memory.m": "1"},
    "groups.g.social.trust has a mistake": {"groups.g.count": 1, "groups.g.social.trust": "1 +"},
    "groups.g.exclusive": {"groups.g.count": 1, "social.trust": "source.group == group"},
    "social.mean must be given": RULE,
    "choice.value must be given": BANDIT | {"choice.rule": "formula"},
    'social.rule = "formula"': {"social.mean": "mean"},
    "means nothing for grid": RULE | GRID | {"social.mean": "mean"},
    "cannot use social.trust": {"social.rule": "multiplicative", "social.trust": "1"},
    "social.speak": {"social.rule": "none", "social.speak": "1"},
    "a formula in quotes": {"social.speak": [1]},
    "parameters.idle": {"parameters.idle": 1},
    "'mean' has a meaning already": {"parameters.mean": 1, "social.trust": "1"},
    "parameters.exp needs another name": {"parameters.exp": 1, "social.trust": "1"},
    "measures.error needs another name": {"measures.error": "1"},
    "at most 4000": {"social.trust": "1" + " + 1" * 1000},
    "where social.trust can affect": ZOLLMAN | {"social.trust": "1"},
    "groups.g.social.trust can affect": ZOLLMAN | ONLOOKERS,
}


@pytest.mark.parametrize("problem", REFUSED)
def test_refused(program, problem):
    assert problem in program.refuses(ring_with(REFUSED[problem]))


def test_formulas_that_affect_nobody_who_counts_leave_the_stops_as_they_were(program):
    plain = ring_with(ZOLLMAN | ONLOOKERS | {"groups.g.world.flips": 0})
    plain |= {"network.kind": "complete", "steps": 2000, "replicates": 50}
    watched = plain | {"memory.m.next": "m + size", "measures.flips": "m"}
    del plain["groups.g.social.trust"]
    with h5py.File(program.run(plain)) as one, h5py.File(program.run(watched)) as other:
        assert (one["last_step"][()] == other["last_step"][()]).all()
        assert one["last_step"][()].max() < 2000


def at_step_3(bad, good):
    return f"if(step == 3 and degree > 1, {bad}, {good})"


FAILING = {
    "-1 from social.trust": {"social.trust": at_step_3(-1, 1)},
    "11 from social.trust": {"social.rule": "evidence", "social.trust": at_step_3(11, 10)},
    "an infinite value from social.trust": {"social.trust": at_step_3("1 / own", 1)},
    "from social.speak": {"social.speak": at_step_3("0 / 0", 1)},
    "1.5 from social.mean": RULE | {"social.mean": at_step_3(1.5, "mean")},
    "from groups.hub.social.mean": RULE
    | {"social.mean": "mean", "groups.hub.highest_degree": 1}
    | {"groups.hub.social.mean": at_step_3("median(log(own - 1))", "mean")},
    "from choice.value": BANDIT | {"choice.rule": "formula", "choice.value": at_step_3("0 / 0", 1)},
    "from memory.m.next": {"memory.m.next": at_step_3("log(0)", 1)},
    "from memory.s.next": {"memory.s.per": "link", "memory.s.next": at_step_3("sqrt(own - 1)", 1)},
    "from measures.x": {"measures.x": at_step_3("least(log(-own))", 1)},
}


@pytest.mark.parametrize("problem", FAILING)
def test_a_bad_result_names_its_key_agent_and_step(program, problem):
    file = program.write(ring_with(FAILING[problem] | {"network.kind": "star"}))
    message = program("run", file, "-o", "out.h5", status=3).stderr
    assert re.search(f"agent 0 gets .*{re.escape(problem)}.* at step 3 of replicate 0", message)


def test_only_the_replicates_with_a_bad_result_fail(program):
    settings = RING | {"replicates": 40, "steps": 1, "social.trust": "1 / (source.observed - 3)^2"}
    settings |= {"output.trajectories": "all", "output.variables": ["observed"]}
    program("run", program.write(settings), "-o", "out.h5", status=3)
    safe = program.run(settings | {"social.trust": "1"})
    with h5py.File(program.folder / "out.h5") as file, h5py.File(safe) as other:
        expected = (other["agents/0/observed"][:, 1] == 3).any(axis=1)
        assert (file["failed"][0] == expected).all() and 0 < expected.sum() < 40
