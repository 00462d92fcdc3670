"""The four ways in which `outcome.stop` ends a replicate."""

from collections import defaultdict

from .events import changes_by_step
from .outcomes import CORRECT, POLARIZED, Judge
from .rules import distrust
from .stages import advance
from .state import KNOWN
from .ties import within

ONLY_EVIDENCE_MOVES = ("none", "evidence", "mistrust")


def is_still(before, after, change):
    by_arm = zip(before.beliefs, after.beliefs, strict=True)
    pairs = [pair for of_arm in by_arm for pair in zip(*of_arm, strict=True)]
    experiments = any(any(of_arm) for of_arm in after.seen)
    return not experiments and all(within(old.mean, new.mean, change) for old, new in pairs)


def will_experiment(state):
    return any(map(state.will_experiment, range(len(state.agents))))


def is_frozen(state):
    """Nobody will experiment, and nothing else can move a belief."""
    pools = any(a.rule not in ONLY_EVIDENCE_MOVES or a.get("social.anchor") for a in state.agents)
    forgets = any(agent.get("belief.forget") for agent in state.agents)
    moves = state.settings.get("world.switch") or state.settings.get("world.drift")
    return not (pools or forgets or moves or state.conforms or will_experiment(state))


def is_locked_for_good(judge):
    """Under mistrust, those who still experiment are past doubt, and the others ignore them."""
    state, beliefs = judge.state, judge.beliefs
    if state.settings.get("social.rule") != "mistrust" or judge.outcome(state.counted) != POLARIZED:
        return False
    active = set(filter(state.will_experiment, range(len(state.agents))))
    certain = all(judge.right(i) and max(beliefs[i].credence) > 1 - 1e-9 for i in active)
    return certain and all(
        distrust(agent, beliefs[i], beliefs[j]) == 1
        for i, agent in enumerate(state.agents)
        for j in active.intersection(agent.sources)
        if i not in active
    )


def must_stop(before, state):
    stop, judge = state.settings.get("outcome.stop", False), Judge(state)
    if stop is False or state.step < max(changes_by_step(state.settings), default=0):
        return False
    if stop == "still":
        return is_still(before, state, state.settings["outcome.change"])
    if stop == "consensus":
        means = judge.means(state.counted)
        return within(min(means), max(means), judge.resolution)
    correct = judge.outcome(state.counted) == CORRECT
    return correct or is_frozen(state) or (stop is True and is_locked_for_good(judge))


def may_stop(state):
    """Pooling has come to rest. When doubles do so is a matter of rounding, so it is left open."""
    if state.settings.get("outcome.stop") not in (True, "correct") or will_experiment(state):
        return False
    if state.moved_truths:
        return False
    no_experiments = {"observed": defaultdict(int), "choice": defaultdict(lambda: KNOWN)}
    return is_still(state, advance(state, no_experiments), change=1e-12)
