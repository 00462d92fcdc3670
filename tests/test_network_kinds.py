"""The generated networks, against NetworkX's."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from scipy import stats


def draw(program, keys, replicate=0):
    program.write({"network": keys})
    program("network", "study.toml", "--replicate", replicate, "-o", "drawn.graphml", "--overwrite")
    return nx.read_graphml(program.folder / "drawn.graphml")


def edges(graph):
    return {frozenset(map(str, edge)) for edge in graph.edges}


def grid(rows, columns, wrap):
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(rows, columns, wrap))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "empty", "agents": 5}, nx.empty_graph(5)),
        ({"kind": "complete", "agents": 5}, nx.complete_graph(5)),
        ({"kind": "path", "agents": 5}, nx.path_graph(5)),
        ({"kind": "cycle", "agents": 5}, nx.cycle_graph(5)),
        ({"kind": "star", "agents": 5}, nx.star_graph(4)),
        ({"kind": "wheel", "agents": 6}, nx.wheel_graph(6)),
        ({"kind": "ring", "agents": 9, "degree": 4}, nx.circulant_graph(9, [1, 2])),
        ({"kind": "lattice", "rows": 3, "columns": 4}, grid(3, 4, False)),
        ({"kind": "lattice", "rows": 3, "columns": 4, "wrap": True}, grid(3, 4, True)),
        ({"kind": "lattice", "rows": 2, "columns": 5, "wrap": True}, grid(2, 5, True)),
        (
            {"kind": "blocks", "sizes": [2, 3], "inside": 0, "between": 1},
            nx.complete_bipartite_graph(2, 3),
        ),
    ],
)
def test_fixed_kinds_are_those_of_networkx(program, keys, expected):
    found = draw(program, keys)
    assert (len(found), edges(found)) == (len(expected), edges(expected))


def statistics(graph):
    degrees = [degree for _, degree in graph.degree]
    return [graph.size(), np.std(degrees), max(degrees), nx.average_clustering(graph)]


@pytest.mark.parametrize(
    ("keys", "generator"),
    [
        (
            {"kind": "erdos-renyi", "agents": 80, "degree": 7.9},
            partial(nx.gnp_random_graph, 80, 0.1),
        ),
        (
            {"kind": "erdos-renyi", "agents": 50, "probability": 0.1, "directed": True},
            partial(nx.gnp_random_graph, 50, 0.1, directed=True),
        ),
        (
            {"kind": "watts-strogatz", "agents": 100, "degree": 6, "rewire": 0.2},
            partial(nx.watts_strogatz_graph, 100, 6, 0.2),
        ),
        (
            {"kind": "watts-strogatz", "agents": 20, "degree": 14, "rewire": 1},
            partial(nx.watts_strogatz_graph, 20, 14, 1),
        ),
        (
            {"kind": "barabasi-albert", "agents": 100, "links": 4},
            partial(nx.barabasi_albert_graph, 100, 4),
        ),
        ({"kind": "regular", "agents": 40, "degree": 7}, partial(nx.random_regular_graph, 7, 40)),
        (
            {"kind": "blocks", "sizes": [20, 50], "inside": 0.25, "between": 0.03},
            partial(nx.stochastic_block_model, [20, 50], [[0.25, 0.03], [0.03, 0.25]]),
        ),
    ],
)
def test_random_kinds_have_the_averages_of_networkx(program, keys, generator):
    ours = np.array([statistics(draw(program, keys, replicate)) for replicate in range(25)])
    theirs = np.array([statistics(generator(seed=seed)) for seed in range(50)])
    error = np.hypot(stats.sem(ours), stats.sem(theirs))
    assert np.all(abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 3.5 * error)


def test_blocks_label_their_agents(program):
    graph = draw(program, {"kind": "blocks", "sizes": [2, 1, 3], "inside": 1, "between": 0})
    assert [int(block) for _, block in graph.nodes(data="block")] == [0, 0, 1, 2, 2, 2]


@pytest.mark.parametrize("shuffle", [False, True])
def test_connected_draws_until_it_is(program, shuffle):
    keys = {"kind": "erdos-renyi", "agents": 30, "degree": 2.2, "shuffle": shuffle}
    assert not nx.is_connected(draw(program, keys))
    assert all(nx.is_connected(draw(program, keys | {"connected": True}, r)) for r in range(4))


def test_shuffle_keeps_degrees_and_weights_and_loses_clustering(program):
    keys = {"file": str(ROOT / "networks" / "les-miserables.csv"), "shuffle": True}
    original, shuffled = nx.les_miserables_graph(), draw(program, keys)
    assert dict(shuffled.degree) == dict(original.degree)
    assert shuffled.size("weight") == original.size("weight")
    assert nx.average_clustering(shuffled) < 0.5 * nx.average_clustering(original)
    assert edges(shuffled) != edges(draw(program, keys, replicate=1))


def test_shuffle_keeps_both_degrees_of_a_directed_network(program):
    keys = {"kind": "erdos-renyi", "agents": 60, "degree": 4, "directed": True}
    original, shuffled = draw(program, keys), draw(program, keys | {"shuffle": True})
    assert dict(shuffled.in_degree) == dict(original.in_degree)
    assert dict(shuffled.out_degree) == dict(original.out_degree)
    assert len(shuffled.edges & original.edges) < 0.25 * original.size()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "watts-strogats", "agents": 9}, "did you mean watts-strogatz"),
        ({"kind": "cycle", "agents": 0}, "network.agents must be"),
        ({"kind": "cycle", "agents": 9, "degree": 2}, "network.degree is not used"),
        ({"kind": "ring", "agents": 9, "degree": 3}, "network.degree must be even"),
        ({"kind": "ring", "agents": 8, "degree": 8}, "less than network.agents"),
        ({"kind": "regular", "agents": 9, "degree": 3}, "network.degree must be even"),
        ({"kind": "barabasi-albert", "agents": 9, "links": 9}, "network.links must be less"),
        ({"kind": "lattice", "rows": 10**5, "columns": 10**5}, "network.columns must be"),
        ({"kind": "erdos-renyi", "agents": 9}, "network.probability or network.degree"),
        ({"kind": "erdos-renyi", "agents": 9, "degree": 2, "probability": 0.1}, "keep one"),
        ({"kind": "erdos-renyi", "agents": 10**9, "probability": 0.5}, "the limit is"),
        ({"kind": "erdos-renyi", "agents": 10**9, "degree": 5000}, "this machine has"),
        ({"kind": "blocks", "sizes": [], "inside": 1, "between": 1}, "network.sizes must list"),
        ({"kind": "empty", "agents": 2, "connected": True}, "network.connected cannot be met"),
        (
            {"kind": "erdos-renyi", "agents": 10**6, "degree": 3, "connected": True},
            "network.connected cannot be met",
        ),
        (
            {"kind": "erdos-renyi", "agents": 25, "degree": 0.05, "connected": True},
            "draws was connected",
        ),
    ],
)
def test_refusals(program, keys, message):
    assert message in program("network", program.write({"network": keys}), status=2).stderr


def test_a_dry_run_refuses_what_no_draw_connects(program):
    network = {"kind": "erdos-renyi", "agents": 100, "connected": True}
    study = program.write(
        {"world": {"bias": 0.6}, "network": network, "sweep": {"network.degree": [8, 1.5]}}
    )
    assert "draws was connected" in program("run", study, "--dry-run", status=2).stderr
