"""A step, stage by stage. Each takes the state, and the recorded values that stand for draws."""

from dataclasses import replace

from mpmath import mpf

from . import rules
from .beliefs import Observation
from .changing_links import drop_links, find_contacts, settle_links
from .dynamics import choose, forget, move_world
from .events import happen, spare_the_inactive
from .links import fail_links, meet
from .state import KNOWN

POOL_EVIDENCE = ("evidence", "mistrust")


def observe(state, recorded):
    state.seen = [[None] * len(state.agents) for _ in state.beliefs]
    for i, agent in enumerate(state.agents):
        value, size = mpf(recorded["observed"][i]), mpf(agent.experiment_size)
        arm = int(recorded["choice"][i]) if state.kind == "bandit" else 0
        if arm == KNOWN or size == 0:
            assert value == 0
        else:
            state.seen[arm][i] = Observation(state.likelihood, value, size, agent.get("world.sd"))


def for_each_belief(state, change):
    """Replaces all beliefs at once by `change(agent, i, arm)`."""
    state.beliefs = [
        [change(agent, i, arm) for i, agent in enumerate(state.agents)]
        for arm in range(len(state.beliefs))
    ]


def learn(state, recorded):
    def informed(agent, i, arm):
        own = [] if agent.rule in POOL_EVIDENCE else [state.seen[arm][i]]
        return rules.learn(state.beliefs[arm][i], own)

    for_each_belief(state, informed)


def pool(state, recorded):
    def pooled(agent, i, arm):
        beliefs, seen = state.beliefs[arm], state.seen[arm]
        if agent.rule == "evidence":
            return rules.learn(beliefs[i], [seen[j] for j in agent.weights])
        return rules.pool(agent, beliefs[i], beliefs)

    if state.settings.get("social.rule") == "mistrust":
        sequential = state.settings.get("social.order") != "simultaneous"
        by_arm = zip(state.beliefs, state.seen, strict=True)
        state.beliefs = [rules.mistrust(state.agents, *of_arm, sequential) for of_arm in by_arm]
    elif state.settings.get("social.schedule") == "pairs":
        meet(state)
    else:
        for_each_belief(state, pooled)


def anchor(state, recorded):
    def anchored(agent, i, arm):
        return rules.anchored(agent, state.beliefs[arm][i], state.priors[arm][i])

    for_each_belief(state, anchored)


STAGES = [
    happen,
    move_world,
    find_contacts,
    fail_links,
    forget,
    choose,
    observe,
    learn,
    drop_links,
    pool,
    anchor,
    spare_the_inactive,
    settle_links,
]


def advance(state, recorded):
    """The state one step later. `recorded` has that step's variables, by agent."""
    state = replace(state, step=state.step + 1)
    for stage in STAGES:
        stage(state, recorded)
    return state
