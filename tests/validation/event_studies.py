"""The studies with events. `studies.py` describes the form."""

import math
from collections.abc import Iterator

import networkx as nx
import numpy as np
from formula_studies import replicated
from studies import Figure, Runner

SIMULATED_RUNS = 1000


def simulated_recoveries(graph: nx.Graph, forget: float) -> np.ndarray:
    """The steps from the swap until all of a network's agents are sure of the new truth."""
    rng = np.random.default_rng(1)
    hears = nx.to_numpy_array(graph) + np.eye(len(graph))
    log_odds = np.zeros((SIMULATED_RUNS, len(graph)))
    times = np.full(SIMULATED_RUNS, np.nan)
    for since_swap in range(-50, 350):
        heads = rng.binomial(10, 0.55 if since_swap < 0 else 0.45, log_odds.shape)
        log_odds = (1 - forget) * log_odds + (2 * heads - 10) @ hears * math.log(0.55 / 0.45)
        if since_swap >= 0:
            times[np.isnan(times) & (log_odds.max(1) < -math.log(99))] = since_swap
        if not np.isnan(times).any():
            break
    return times


def recovery(runner: Runner) -> Iterator[Figure]:
    """Recovery after the truth changes

    `runs/recovery.toml`. The mean number of steps from the event until all agents are sure of the
    new truth. Nothing is published on it, so the expected figures are from 1,000 runs of a
    simulation in NumPy, and the tolerance is three of their standard errors.
    """
    graphs = {"cycle": nx.cycle_graph, "wheel": nx.wheel_graph, "complete": nx.complete_graph}
    stored = runner.read("recovery", "network.kind", "belief.forget", "events/swap", "last_step")
    for kind, forget, swap, last_steps in zip(*stored, strict=True):
        expected = simulated_recoveries(graphs[kind.decode()](10), forget).mean()
        label = f"{kind.decode()}, forget = {forget:g}"
        yield replicated(label, last_steps - swap, expected, SIMULATED_RUNS)


EVENT_STUDIES = {recovery: 1000}
