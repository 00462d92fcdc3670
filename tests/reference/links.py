"""The stages in which links fail, and agents meet in pairs."""

from copy import copy
from fractions import Fraction
from itertools import accumulate, islice

from mpmath import mpf

from . import rules
from .agents import weights
from .changing_links import relinked
from .streams import stream

LINK_FAILURE, MEETING = 15, 16


def is_down(settings, replicate, step, one, other):
    """The link's uniform number has one binary digit in each word of the pair's stream."""
    chance, low, width = settings.get("links.failure", 0), 0, Fraction(1)
    seed, (period, bit) = settings.get("seed", 1), divmod(step, 64)
    words = stream(seed, LINK_FAILURE, replicate, min(one, other), max(one, other), period)
    while low < chance < low + width:
        width /= 2
        low += width * (next(words) >> bit & 1)
    return low < chance


def fail_links(state, recorded):
    def is_up(i, j):
        return i == j or not is_down(state.settings, state.replicate, state.step, i, j)

    if state.settings.get("links.failure"):
        links = [agent.incoming.items() for agent in state.agents]
        left = [{j: w for j, w in sources if is_up(i, j)} for i, sources in enumerate(links)]
        state.agents = relinked(state.agents, left)


def meetings(state):
    """This step's agents and their sources, in order."""
    seed, agents = state.settings.get("seed", 1), state.agents
    for meeting in range(len(agents)):
        words = stream(seed, MEETING, state.replicate, meeting // 2, state.step)
        (word,) = islice(words, meeting % 2, meeting % 2 + 1)
        i, rest = divmod(Fraction(word, 2**64) * len(agents), 1)
        sources = {j: Fraction(w) for j, w in sorted(agents[i].incoming.items()) if j != i}
        for j, so_far in zip(sources, accumulate(sources.values()), strict=True):
            if rest * sum(sources.values()) < so_far:
                yield i, j
                break


def meet(state):
    def pooled(i, j, beliefs):
        agent = copy(state.agents[i])
        if j not in agent.incoming:
            return beliefs[i]
        agent.weights = weights(i, agent.get("social.self_weight", mpf(0.5)), {j: 1})
        agent.sources = [source for source in agent.weights if source != i]
        return rules.pool(agent, beliefs[i], beliefs)

    state.beliefs = [list(of_arm) for of_arm in state.beliefs]
    for i, j in meetings(state):
        for beliefs in state.beliefs:
            beliefs[i], beliefs[j] = pooled(i, j, beliefs), pooled(j, i, beliefs)
