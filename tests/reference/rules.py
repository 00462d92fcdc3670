"""The rules: from everyone's beliefs about one arm to their next beliefs."""

from mpmath import exp, fprod, fsum

from .beliefs import Grid, weighted_sum
from .ties import within

HIGHEST_ODDS = exp(700)


def saturated(odds):
    return min(max(odds, 1 / HIGHEST_ODDS), HIGHEST_ODDS)


def distrust(agent, own, other):
    """The share k of a source's evidence that an agent ignores."""
    return min(1, agent["social.mistrust"] * abs(own.credence[1] - other.credence[1]))


def within_reach(agent, own, other):
    return within(own.mean, other.mean, agent["social.confidence"])


def average(own, weights, heard):
    total = fsum(weights)
    return own.with_mean(weighted_sum(weights, [b.mean for b in heard]) / total) if total else own


def pool(agent, own, beliefs):
    """One agent's belief after a rule that combines beliefs."""
    rule = agent.rule
    weights = list(agent.weights.values())
    heard = [beliefs[j] for j in agent.weights]
    if rule == "none" or not agent.sources:
        return own
    if rule == "average":
        return average(own, weights, heard)
    if rule == "bounded-confidence":
        near = [w * within_reach(agent, own, b) for w, b in zip(weights, heard, strict=True)]
        return average(own, near, heard)
    if rule == "linear":
        return own.linear(weights, heard)
    if rule == "geometric":
        return own.geometric(weights, heard)
    if rule == "multiplicative":
        return own.product(heard)
    odds = [saturated(b.alpha / b.beta) for b in heard]
    powers = {"geometric-odds": weights, "multiplicative-odds": [1] * len(odds)}[rule]
    return own.with_odds(saturated(fprod(map(pow, odds, powers))))


def learn(belief, observations):
    for seen in observations:
        if seen:
            belief = belief.after(seen)
    return belief


def mistrust(agents, beliefs, seen, sequential):
    live = list(beliefs)
    judged = live if sequential else beliefs
    for i, agent in enumerate(agents):
        for j in sorted(agent.weights):
            k = distrust(agent, judged[i], judged[j])
            live[i] = Grid.linear([k, 1 - k], [live[i], learn(live[i], [seen[j]])])
    return live


def anchored(agent, belief, prior):
    anchor = agent.get("social.anchor", 0)
    return belief.with_mean(anchor * prior.mean + (1 - anchor) * belief.mean) if anchor else belief
