"""Assortativity and modularity, against NetworkX."""

import itertools

import h5py
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from test_network_measures import weighted

BY_CATEGORY = ("--set", "network.category_attribute=party")
BY_NUMBER = ("--set", "network.numeric_attribute=age")

GRAPHS = {
    "blocks": nx.planted_partition_graph(3, 30, 0.3, 0.03, seed=1),
    "directed blocks": nx.planted_partition_graph(3, 30, 0.2, 0.03, seed=1, directed=True),
    "weighted scale-free": weighted(nx.barabasi_albert_graph(300, 3, seed=1)),
    "weighted, directed": weighted(nx.gnp_random_graph(150, 0.04, seed=1, directed=True)),
    "fragments": nx.gnp_random_graph(200, 0.008, seed=1),
    "ring": nx.watts_strogatz_graph(400, 6, 0, seed=1),
    "complete": nx.complete_graph(90),
}


def measured(program, graph, *options):
    graph.graph.clear()
    nx.write_graphml(graph, program.folder / "graph.graphml")
    return program.json("network", "graph.graphml", *options)


def with_attributes(graph, missing=0):
    graph, random = graph.copy(), np.random.default_rng(1)
    for agent, data in list(graph.nodes(data=True))[missing:]:
        data["party"] = "abc"[agent // 30 % 3]
        data["age"] = agent // 10 + int(random.integers(5))
    return graph


def parties(graph):
    return nx.utils.groups(dict(graph.nodes(data="party"))).values()


@pytest.mark.parametrize("missing", [0, 7])
@pytest.mark.parametrize("name", GRAPHS)
def test_attributes_agree_with_networkx(program, name, missing):
    graph = with_attributes(GRAPHS[name], missing)
    known = graph.subgraph(list(graph)[missing:])
    found = measured(program, graph, *BY_CATEGORY)
    assert found["assortativity"] == pytest.approx(
        nx.attribute_assortativity_coefficient(known, "party")
    )
    assert found["modularity"] == pytest.approx(nx.community.modularity(known, parties(known)))
    assert found["communities"] == 3
    assert measured(program, graph, *BY_NUMBER, *BY_CATEGORY)["assortativity"] == pytest.approx(
        nx.numeric_assortativity_coefficient(known, "age")
    )


@pytest.mark.parametrize(("offset", "scale"), [(1e12, 1), (0, 1e-200), (0, 1e300)])
def test_assortativity_has_no_unit(program, offset, scale):
    graph = with_attributes(GRAPHS["blocks"])
    expected = nx.numeric_assortativity_coefficient(graph, "age")
    for _, data in graph.nodes(data=True):
        data["age"] = offset + scale * data["age"]
    assert measured(program, graph, *BY_NUMBER)["assortativity"] == pytest.approx(expected)


@pytest.mark.parametrize("name", GRAPHS)
def test_found_communities_are_as_good_as_networkx_finds(program, name):
    graph = GRAPHS[name].copy()
    theirs = [
        nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=seed))
        for seed in range(4)
    ]
    assert min(theirs) - 0.01 < measured(program, graph)["modularity"] < max(theirs) + 0.01


def test_linked_cliques_are_found_exactly(program):
    graph = nx.ring_of_cliques(8, 6)
    cliques = [range(first, first + 6) for first in range(0, 48, 6)]
    found = measured(program, graph)
    assert found["communities"] == 8
    assert found["modularity"] == pytest.approx(nx.community.modularity(graph, cliques))


def test_a_complete_network_with_a_table_of_agents(program):
    graph = with_attributes(GRAPHS["complete"])
    rows = [f"{agent},{data['party']},{data['age']}\n" for agent, data in graph.nodes(data=True)]
    program.write("name,party,age\n" + "".join(rows), "agents.csv")
    run = program.write(
        {"network": {"kind": "complete", "agents": 90}, "agents.file": "agents.csv"}
    )
    for options in (BY_CATEGORY, BY_NUMBER):
        found, expected = program.json("network", run, *options), measured(program, graph, *options)
        for name in ("assortativity", "modularity", "communities"):
            assert found[name] == pytest.approx(expected[name])


def test_a_run_stores_them_for_each_condition(program):
    graph = with_attributes(GRAPHS["blocks"])
    expected = [
        measured(program, graph, "--set", f"network.category_attribute={name}")
        for name in ("party", "age")
    ]
    settings = {
        "steps": 1,
        "replicates": 2,
        "world": {"bias": 0.5},
        "network": {"file": "graph.graphml"},
        "output": {"metrics": True},
        "sweep": {"network.category_attribute": ["party", "age"]},
    }
    with h5py.File(program.run(settings)) as result:
        for name in ("assortativity", "modularity", "communities", "degree_assortativity"):
            assert result["metrics"][name][()].tolist() == [[one[name]] * 2 for one in expected]


@pytest.mark.parametrize(
    ("key", "message"),
    [("category_attribute=party", "there are: club"), ("numeric_attribute=club", "karate.gml:")],
)
def test_refusals(program, key, message):
    karate = ROOT / "networks" / "karate.gml"
    last_line = program("network", karate, "--set", f"network.{key}", status=2).stderr.splitlines()[
        -1
    ]
    assert message in last_line


OPINIONS = {
    "steps": 3,
    "replicates": 3,
    "network": {"kind": "watts-strogatz", "agents": 30, "degree": 4, "rewire": 0.2},
    "world": {"bias": 0.5, "flips": 0},
    "belief": {"mean": {"uniform": [0.01, 0.99]}},
    "output": {"metrics": True, "trajectories": "all"},
}


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_assortativity_of_beliefs_before_and_after_rewiring(program, ranks):
    settings = OPINIONS | {"links": {"drop": "abs(source.mean - mean) > 0.1"}}
    with h5py.File(program.run(settings, "--split", "network", ranks=ranks)) as result:
        agents = {name: values[()] for name, values in result["agents/0"].items()}
        for (when, step), replicate in itertools.product([("", 0), ("last_", -1)], range(3)):
            sources, targets = agents[when + "source"], agents[when + "target"]
            own = (agents[when + "edge_trajectory"] == replicate) & (sources >= 0)
            graph = nx.DiGraph() if when else nx.Graph()
            graph.add_edges_from(zip(sources[own], targets[own], strict=True))
            nx.set_node_attributes(graph, dict(enumerate(agents["mean"][replicate, step])), "mean")
            assert result[f"metrics/{when}belief_assortativity"][0, replicate] == pytest.approx(
                nx.numeric_assortativity_coefficient(graph, "mean")
            )


def test_a_consensus_or_a_failure_has_no_assortativity_of_beliefs(program):
    consensus = program.run(OPINIONS | {"steps": 3000})
    program("run", program.write(OPINIONS | {"social.trust": "-1"}), "-o", "failed.h5", status=3)
    for path in (consensus, program.folder / "failed.h5"):
        with h5py.File(path) as result:
            assert np.isfinite(result["metrics/belief_assortativity"][()]).all()
            assert np.isnan(result["metrics/last_belief_assortativity"][()]).all()
