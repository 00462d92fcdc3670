"""Graphs, matrices and DataFrames as the inputs of a run, and their way back out of the result."""

import datetime
import os

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from package import credence
from scipy import sparse

STILL = {"steps": 1, "world": {"bias": 0.6, "flips": 0}}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(network, *output, **tables):
    return credence.run(STILL | {"network": network} | tables, *output, quiet=True)


def weighted_edges(graph):
    ends = tuple if graph.is_directed() else frozenset
    return {ends((a, b)): weight for a, b, weight in graph.edges(data="weight", default=1)}


@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_comes_back_with_its_weights_and_attributes(directed):
    random = np.random.default_rng(1)
    graph = nx.gnm_random_graph(12, 20, seed=1, directed=directed)
    graph = nx.relabel_nodes(
        graph, {0: 'a "b" <c> & d', 1: "=zoë", 2: "007"} | {n: f"n{n}" for n in range(3, 12)}
    )
    graph.add_node("alone", role="=1+1")
    for _, _, values in graph.edges(data=True):
        values["weight"] = random.uniform(0.1, 3)
    nx.set_node_attributes(graph, {name: random.random() for name in graph}, "opinion")
    result = run(graph, belief={"mean": {"column": "opinion"}})
    back = result.network(step=0)
    assert back.is_directed() == directed and weighted_edges(back) == weighted_edges(graph)
    assert dict(back.nodes("opinion")) == dict(graph.nodes("opinion"))
    assert dict(back.nodes("mean")) == pytest.approx(dict(graph.nodes("opinion")))
    assert nx.get_node_attributes(back, "role") == {"alone": "=1+1"}


def test_a_graph_runs_as_its_file_does():
    graph = nx.karate_club_graph()
    nx.write_graphml(graph, "karate.graphml")
    study = {
        "steps": 5,
        "world": {"bias": 0.6},
        "groups": {"hi": {"column": "club", "equals": "Mr. Hi"}},
    }
    given, saved = run(graph, **study), run({"file": "karate.graphml"}, **study)
    assert given.data.equals(saved.data) and given.groups["hi"].equals(saved.groups["hi"])
    options = run({"file": graph, "weight": False}, **study)
    assert set(weighted_edges(options.network()).values()) == {1}


def test_any_node_and_any_attribute_is_taken_as_its_text():
    graph = nx.grid_2d_graph(2, 3)
    values = {"place": np.array([0.5, 1]), "born": datetime.date(2020, 1, 2), "nothing": None}
    graph.nodes[0, 1].update(values, group="mine", mean=7)
    node = run(graph).network().nodes["(0, 1)"]
    assert (node["born"], node["group"], node["degree"]) == ("2020-01-02", "mine", 3)
    assert (node["mean"], node["mean_given"]) == (0.5, 7) and "nothing" not in node


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, np.array, pd.DataFrame])
@pytest.mark.parametrize("directed", [False, True])
def test_a_matrix_is_read_as_networkx_reads_it(form, directed):
    matrix = np.triu(np.random.default_rng(2).integers(0, 3, (7, 7)), 1) * 0.7
    matrix[:, 6] = 0
    matrix = matrix if directed else matrix + matrix.T
    expected = nx.from_numpy_array(matrix, create_using=nx.DiGraph if directed else nx.Graph)
    graph = run(form(matrix)).network()
    assert list(graph) == list(range(7)) and weighted_edges(graph) == weighted_edges(expected)


def test_tables_of_edges_and_agents():
    edges = pd.DataFrame({"source": ["al", "bo"], "target": ["bo", "cy"], "weight": [2, 0.5]})
    agents = pd.DataFrame({"name": ["cy", "al", "bo"], "opinion": [0.3, 0.1, 0.2]})
    for table in (agents, agents.set_index("name"), agents.iloc[[2, 0, 1]]):
        graph = run(edges, agents=table, belief={"mean": {"column": "opinion"}}).network(step=0)
        assert dict(graph.nodes("mean")) == pytest.approx({"al": 0.1, "bo": 0.2, "cy": 0.3})
        assert graph["bo"]["cy"]["weight"] == 0.5
    numbered = pd.DataFrame({"rank": [2, 1, 0], "opinion": [0.1, 0.2, 0.3]})
    result = run({"kind": "path", "agents": 3}, agents={"file": numbered})
    assert dict(result.network().nodes("opinion")) == {0: 0.1, 1: 0.2, 2: 0.3}


def test_graphs_can_be_swept_and_set(program):
    ring, star = nx.cycle_graph(5), nx.star_graph(3)
    ring.name, star.name = "ring", "star"
    result = credence.run(STILL | {"sweep": {"network": [ring, star]}}, quiet=True)
    assert weighted_edges(result.network({"network": "star"})) == weighted_edges(star)
    file = program.write(STILL | {"network": {"kind": "path", "agents": 9}})
    changed = credence.run(file, set={"network": ring}, quiet=True)
    assert weighted_edges(changed.network()) == weighted_edges(ring)


def test_a_run_starts_from_an_earlier_result(program, capfd):
    study = {"network": nx.path_graph(4), "world": {"bias": 0.6}, "output": {"state": True}}
    first = credence.run(study | {"steps": 10, "replicates": 3}, "first.h5", quiet=True)
    study |= {"steps": 15, "replicates": 4}
    fresh = credence.run(study, quiet=True)
    for start in first, "first.h5":
        assert credence.run(study, start_from=start).data.equals(fresh.data)
        assert "the first 10 steps of 3" in capfd.readouterr().err
    with pytest.raises(credence.InputError, match="steps was 10.*`start_from`"):
        credence.run(study, "first.h5", resume=True)


def test_the_inputs_stay_beside_the_result_so_that_it_can_be_resumed_and_repeated(program):
    study = STILL | {"network": nx.path_graph(4), "world": {"bias": 0.6}}
    result = credence.run(study, "out.h5", quiet=True)
    assert credence.run(study, "out.h5", resume=True).attrs["run"] == result.attrs["run"]
    with pytest.raises(credence.InputError, match="cannot resume.*overwrite=True"):
        credence.run(study | {"network": nx.star_graph(3)}, "out.h5", resume=True)
    assert len(os.listdir("out.inputs")) == 1
    assert credence.run(program.write(result.attrs["settings"]), quiet=True).data.equals(
        result.data
    )


@pytest.mark.parametrize(
    "tables, message",
    [
        ({"network": nx.Graph([(1, "1")])}, "differ only in type"),
        ({"network": np.ones((5, 2))}, "5 × 2; it must be square"),
        ({"network": nx.Graph([(0, 1, {"weight": -1})])}, r"^network: .*-1"),
        ({"network": nx.Graph([(0, 1, {"weight": np.nan})])}, r"^network: .*nan"),
        ({"network": nx.path_graph(2), "agents": nx.path_graph(2)}, "must be a DataFrame"),
        ({"network": nx.path_graph(2), "belief": {"alpha": pd.DataFrame({"a": [1]})}}, "column"),
    ],
)
def test_slips_name_the_object_and_leave_nothing_behind(tables, message):
    with pytest.raises(credence.InputError, match=message):
        credence.run(STILL | tables, "out.h5", quiet=True)
    assert os.listdir() == []


def test_errors_name_pythons_arguments():
    study = STILL | {"network": {"kind": "cycle", "agents": 4}}
    credence.run(study, "out.h5", quiet=True)
    for arguments, message in [
        ({}, "overwrite=True.*`output`"),
        ({"overwrite": True, "time_limit": "soon"}, "`time_limit` needs"),
        ({"overwrite": True, "resume": True}, "resume=True"),
        ({"overwrite": True, "split": "both"}, "`split`"),
        ({"overwrite": True, "set": {"world.bias": 2}}, "`set`"),
    ]:
        with pytest.raises(credence.InputError, match=message) as caught:
            credence.run(study, "out.h5", **arguments)
        assert "--" not in str(caught.value)
