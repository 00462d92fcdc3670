"""A result with events, as the package reads and draws it."""

import matplotlib.pyplot as plt
import networkx as nx
from package import COIN, credence, opened

EVENTS = {
    "swap": {"step": 4, "world.bias": 0.3},
    "hub": {"step": 8, "network.kind": "star"},
}


def test_the_truth_and_the_network_are_those_of_the_step(program):
    result = opened(program, COIN | {"events": EVENTS})
    assert result.trajectory(0, 0).truths().tolist() == [0.6] * 4 + [0.3] * 9
    for step, expected in [(0, nx.cycle_graph(5)), (7, nx.cycle_graph(5)), (8, nx.star_graph(4))]:
        assert nx.is_isomorphic(result.network(step=step), expected)


def test_plots_mark_the_events(program):
    ax = credence.plot.by_step(opened(program, COIN | {"events": EVENTS}), "error")
    assert {text.get_text().strip() for text in ax.texts} >= EVENTS.keys()
    plt.close(ax.figure)
