"""`credence network` and its measures, against NetworkX, NumPy and closed forms."""

import math

import networkx as nx
import numpy as np
import pytest
from conftest import ROOT

NETWORKS = ROOT / "networks"


def default_weights(graph):
    listens = nx.to_numpy_array(graph).T
    degree = (listens > 0).sum(axis=1, keepdims=True)
    total = np.where(degree > 0, listens.sum(axis=1, keepdims=True), 1)
    return (np.eye(len(graph)) + degree * listens / total) / (degree + 1)


def correlation(coefficient, graph, *attribute):
    """NetworkX's, or NaN where it divides by a variance of 0."""
    with np.errstate(all="ignore"):
        value = coefficient(graph, *attribute) if graph.number_of_edges() else math.nan
    return value if math.isfinite(value) else math.nan


def reference(graph):
    directed = graph.is_directed()
    degrees = np.array([d for _, d in (graph.out_degree if directed else graph.degree)])
    lengths = [d for _, to in nx.all_pairs_shortest_path_length(graph) for d in to.values() if d]
    values, vectors = np.linalg.eig(default_weights(graph).T)
    order = np.argsort(-abs(values))
    gap = 1 - abs(values[order[1]]) if len(graph) > 1 else math.nan
    influence = vectors[:, order[0]].real
    unique = len(graph) == 1 or gap > 1e-10
    return {
        "agents": len(graph),
        "edges": graph.number_of_edges(),
        "directed": directed,
        "weighted": len({w for *_, w in graph.edges(data="weight")}) > 1,
        "components": nx.number_connected_components(graph.to_undirected()),
        "mean_degree": degrees.mean(),
        "max_degree": degrees.max(),
        "density": nx.density(graph) if len(graph) > 1 else math.nan,
        "clustering": nx.average_clustering(graph),
        "mean_distance": np.mean(lengths) if lengths else math.nan,
        "diameter": max(lengths, default=math.nan),
        "degree_gini": abs(degrees[:, None] - degrees).mean() / (2 * degrees.mean())
        if lengths
        else math.nan,
        "spectral_gap": gap,
        "effective_agents": influence.sum() ** 2 / (influence**2).sum() if unique else math.nan,
        "degree_assortativity": correlation(nx.degree_assortativity_coefficient, graph),
        "assortativity": math.nan,
    }


def exact_measures(program, file):
    found = program.json("network", file)
    assert found.pop("estimated") == []
    del found["modularity"], found["communities"]  # which test_network_communities.py checks
    return {name: math.nan if value is None else value for name, value in found.items()}


def measures(program, graph):
    nx.write_graphml(graph, program.folder / "graph.graphml")
    return exact_measures(program, "graph.graphml")


def weighted(graph, spread=2):
    random = np.random.default_rng(1)
    for *_, data in graph.edges(data=True):
        data["weight"] = float(random.lognormal(0, spread))
    return graph


GRAPHS = {
    "alone": nx.empty_graph(1),
    "no edges": nx.empty_graph(4),
    "pair": nx.path_graph(2),
    "complete": nx.complete_graph(7),
    "weighted complete": weighted(nx.complete_graph(7)),
    "star": nx.star_graph(80),
    "path": nx.path_graph(300),
    "negative second eigenvalue": nx.complete_bipartite_graph(20, 20),
    "barbell": nx.barbell_graph(30, 5),
    "small world": nx.watts_strogatz_graph(400, 6, 0.05, seed=1),
    "weighted scale-free": weighted(nx.powerlaw_cluster_graph(300, 3, 0.5, seed=1)),
    "fragments": nx.gnp_random_graph(200, 0.008, seed=1),
    "directed, small": nx.gnp_random_graph(12, 0.3, seed=1, directed=True),
    "directed, complete": nx.complete_graph(5, nx.DiGraph),
    "directed, sparse": nx.gnp_random_graph(300, 0.025, seed=1, directed=True),
    "directed, dense": weighted(nx.gnp_random_graph(90, 0.7, seed=1, directed=True)),
    "directed cycle": nx.cycle_graph(130, nx.DiGraph),
    "directed star": nx.DiGraph((0, leaf) for leaf in range(1, 70)),
    "mutual star": nx.star_graph(70).to_directed(),
    "mutual bipartite": nx.complete_bipartite_graph(40, 40).to_directed(),
    "clique and a listener": nx.compose(nx.complete_graph(60, nx.DiGraph), nx.DiGraph([(0, 60)])),
    "clique and a leader": nx.compose(nx.complete_graph(60, nx.DiGraph), nx.DiGraph([(60, 0)])),
    "two leaders": nx.DiGraph([(0, 2), (1, 2), (2, 3)]),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_measures_agree_with_networkx(program, name):
    graph = GRAPHS[name]
    assert measures(program, graph) == pytest.approx(
        reference(graph), rel=1e-8, abs=1e-12, nan_ok=True
    )


@pytest.mark.parametrize("seed", range(24))
def test_measures_of_random_small_networks(program, seed):
    random = np.random.default_rng(seed)
    agents = int(random.integers(3, 100))
    graph = nx.gnp_random_graph(agents, random.uniform(2, 9) / agents, seed, directed=seed % 2 == 1)
    graph = weighted(graph, 1) if seed % 4 >= 2 else graph
    assert measures(program, graph) == pytest.approx(
        reference(graph), rel=1e-7, abs=1e-12, nan_ok=True
    )


def test_a_long_chain_of_listeners_has_its_exact_gap(program):
    found = measures(program, nx.path_graph(200, nx.DiGraph))
    assert (found["spectral_gap"], found["effective_agents"]) == pytest.approx((0.5, 1))


@pytest.mark.parametrize(
    ("file", "graph"),
    [
        ("karate.gml", nx.Graph(list(nx.karate_club_graph().edges))),
        ("florentine.csv", nx.florentine_families_graph()),
        ("les-miserables.csv", nx.les_miserables_graph()),
    ],
)
def test_ready_networks(program, file, graph):
    assert exact_measures(program, NETWORKS / file) == pytest.approx(reference(graph), nan_ok=True)


def test_six_agent_networks_are_all_the_connected_ones():
    graphs = nx.read_graph6(NETWORKS / "connected-6.g6")
    assert len(graphs) == 112
    assert all(len(graph) == 6 and nx.is_connected(graph) for graph in graphs)
    assert not any(nx.is_isomorphic(a, b) for i, a in enumerate(graphs) for b in graphs[:i])


def test_a_huge_complete_network_stores_no_edges(program):
    keys = ("--set", "network.kind=complete", "--set", "network.agents=1e7")
    found = program.json("network", *keys)
    assert found["edges"] == math.comb(10**7, 2)
    assert (found["spectral_gap"], found["effective_agents"]) == (1, 10**7)
    assert "limit" in program("network", *keys, "-o", "all.csv", status=2).stderr


def test_estimates_are_listed_and_close(program):
    side = 201
    program.write({"network": {"kind": "lattice", "rows": side, "columns": side, "wrap": True}})
    found = program.json("network", "study.toml")
    assert found["estimated"] == ["mean_distance", "diameter"]
    assert (found["mean_distance"], found["diameter"]) == pytest.approx((side / 2, side - 1))
    assert found["spectral_gap"] == pytest.approx(0.4 * (1 - math.cos(2 * math.pi / side)))


def test_sampled_clustering_is_close(program):
    program.write({"network": {"kind": "erdos-renyi", "agents": 2000, "probability": 0.7}})
    found = program.json("network", "study.toml")
    assert "clustering" in found["estimated"]
    assert found["clustering"] == pytest.approx(0.7, abs=0.003)


SWEEP = """
steps = 5
[network]
kind = "ring"
degree = 4
[social]
rule = "linear"
[sweep]
"world.bias" = [0.1, 0.2]
"network.agents" = [10, 20, 30]
"""


def test_a_condition_of_a_run_file(program):
    program.write(SWEEP)
    assert program.json("network", "study.toml", "--condition", 4)["agents"] == 20
    assert "0 to 5" in program("network", "study.toml", "--condition", 6, status=2).stderr
    done = program("network", "study.toml", "--set", "network.kind=star")
    assert "network.degree" in done.stderr
    assert ["max_degree", "9"] in [line.split()[:2] for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "network.kind or network.file"),
        (["absent.csv"], "absent.csv"),
        (["edges.txt", "--set", "directed=true"], "did you mean network.directed"),
        (["edges.txt", "--set", "network.kind=star"], "keep one"),
        (["edges.txt", "--set", "network.connected=true"], "2 components"),
        (["edges.txt", "-o", "./edges.txt"], "would replace"),
        (["edges.txt", "-o", "study.toml"], "run file"),
    ],
)
def test_refusals(program, arguments, message):
    edges = program.write("1 2\n3 4\n", "edges.txt")
    assert message in program("network", *arguments, status=2).stderr
    assert edges.read_text() == "1 2\n3 4\n"
