"""Recorded contacts and rewiring. A network is a list that maps each agent's sources to weights."""

import copy

import numpy as np

from .agents import weights
from .formulas import Evaluator
from .streams import pick, stream

REWIRING = 17


class Record(list):
    """The network of all `contacts`, each of which is (source, target, time, weight)."""

    def __init__(self, contacts, agents, settings):
        self.contacts, self.agents, self.settings = contacts, agents, settings
        self.first = min(time for _, _, time, _ in contacts)
        self.steps = max(self.step_of(time) for _, _, time, _ in contacts)
        super().__init__(self.network_of(contacts))

    def step_of(self, time):
        return (time - self.first) // self.settings["network.window"] + 1

    def network_of(self, contacts):
        network = [{} for _ in range(self.agents)]
        for source, target, _, weight in contacts:
            arrows = {(source, target)}
            if not self.settings.get("network.directed"):
                arrows.add((target, source))
            for j, i in arrows:
                is_weighted = self.settings.get("network.weight")
                network[i][j] = network[i].get(j, 0) + weight if is_weighted else 1
        return network

    def at(self, step):
        played = (step - 1) % self.steps + 1 if step > 0 else 0
        return self.network_of([c for c in self.contacts if self.step_of(c[2]) == played])


def rewired(network, agents, drops, seed, replicate, step):
    """The network after each agent i has dropped the sources j with `drops[i, j]`."""
    after = [dict(sources) for sources in network]
    active = {i for i, agent in enumerate(agents) if agent.active}
    for i, sources in enumerate(network):
        replace = agents[i].get("links.replace", "random")
        strangers = active - {i, *sources}
        friends = {k for j in active & {*sources} for k in network[j] if replace == "friend"}
        bits = stream(seed, REWIRING, replicate, i, step)
        for j in sorted(j for j in sources if j != i and drops[i, j]):
            if replace == "none":
                del after[i][j]
            elif strangers:
                taken = pick(sorted(friends & strangers or strangers), bits)
                strangers.remove(taken)
                after[i][taken] = after[i].pop(j)
    return after


def rewires(agents):
    return any("links.drop" in agent for agent in agents)


def relinked(agents, network):
    agents = [copy.copy(agent) for agent in agents]
    for i, agent in enumerate(agents):
        up = {j: w for j, w in network[i].items() if agent.active and agents[j].active}
        agent.incoming = up
        agent.weights = weights(i, agent.get("social.self_weight"), up)
        agent.sources = [j for j in agent.weights if j != i]
    return agents


def find_contacts(state, recorded):
    if isinstance(state.network, Record):
        state.agents = relinked(state.agents, state.network.at(state.step))


def drop_links(state, recorded):
    """For formulas of means and the step. The new network holds once the step is over."""
    if not rewires(state.agents):
        return
    count = len(state.agents)
    drops = np.zeros((count, count))
    for i, agent in enumerate(state.agents):
        arm = state.choices[i] if state.kind == "bandit" else 0
        if not agent.active or arm < 0:
            continue
        means = [[float(belief.mean)] for belief in state.beliefs[arm]]
        values = Evaluator({"mean": means, "step": state.step})(agent.get("links.drop", "0"))
        drops[i, agent.sources] = np.broadcast_to(values, drops.shape)[i, agent.sources]
    seed = state.settings.get("seed", 1)
    state.network = rewired(state.network, state.agents, drops, seed, state.replicate, state.step)


def settle_links(state, recorded):
    """Verdicts go by the rewired network, or by all contacts, and no link is down."""
    state.agents = relinked(state.agents, state.network)


def check_last_network(file, condition, replicate, network, settings):
    stored = {
        name: values[()] for name, values in file[f"agents/{condition}"].items() if "last_" in name
    }
    own = (stored["last_edge_trajectory"] == replicate) & (stored["last_source"] >= 0)
    arrows = zip(
        *(stored[f"last_{name}"][own] for name in ("target", "source", "weight")), strict=True
    )
    keeps_loops = settings.get("social.self_weight") == "network"
    expected = [
        (i, j, weight)
        for i, sources in enumerate(network)
        for j, weight in sources.items()
        if j != i or keeps_loops
    ]
    assert sorted(arrows) == sorted(expected), "the last network"
