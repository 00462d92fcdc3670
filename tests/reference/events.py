"""Events, and agents who are not active."""

import networkx as nx
from cases import AGENTS, CONTACTS, NETWORKS

from .agents import Agent
from .changing_links import Record, relinked

KINDS = {"complete": nx.complete_graph, "cycle": nx.cycle_graph, "empty": nx.empty_graph}
TRUTH = {"world.bias", "world.rate", "world.mean", "world.arms", "world.states"}


def incoming(case):
    """For each agent, its sources and their edge weights."""
    if "network.time" in case:
        return Record(CONTACTS, AGENTS, case)
    if "network.file" in case:
        graph = NETWORKS[case["network.file"]].to_directed()
    else:
        graph = KINDS[case["network.kind"]](case["network.agents"]).to_directed()
    return [{j: edge.get("weight", 1) for j, edge in graph.pred[i].items()} for i in sorted(graph)]


def changes_by_step(settings):
    found = {}
    for key, value in settings.items():
        if key.startswith("events."):
            _, event, own_key = key.split(".", 2)
            changes = found.setdefault(settings[f"events.{event}.step"], {})
            changes |= {} if own_key == "step" else {own_key: value}
    return found


def society(settings, columns, network):
    return relinked([Agent(i, settings, columns, {}) for i in range(len(network))], network)


def after(changes, settings, network):
    """The settings and the network once the changes are made."""
    if "network.kind" in changes:
        settings = {key: value for key, value in settings.items() if key != "network.file"}
    settings = {"network.agents": len(network)} | settings | changes
    is_new = any(key.startswith("network.") for key in changes)
    return settings, incoming(settings) if is_new else network


def happen(state, recorded):
    state.held = state.beliefs
    changes = changes_by_step(state.settings).get(state.step)
    if changes:
        state.settings, state.network = after(changes, state.settings, state.network)
        state.agents = society(state.settings, state.columns, state.network)
        state.moved_truths = None if TRUTH & changes.keys() else state.moved_truths


def spare_the_inactive(state, recorded):
    state.beliefs = [
        [new if agent.active else old for agent, new, old in zip(state.agents, *both, strict=True)]
        for both in zip(state.beliefs, state.held, strict=True)
    ]
