"""Network files as NetworkX and SciPy write and read them, through `credence network`."""

import gzip
import random

import h5py
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from conftest import BINARY, Program


def write_csv(graph, path):
    rows = [f'"{a}";"{b}";{str(w).replace(".", ",")}' for a, b, w in graph.edges(data="weight")]
    path.write_text("\r\n".join(["Source;Target;Weight", *rows]), encoding="utf-8-sig")


WRITERS = {
    "edges.txt": nx.write_edgelist,
    "edges.txt.gz": nx.write_edgelist,
    "edges.csv": write_csv,
    "net.graphml": nx.write_graphml,
    "net.graphml.gz": nx.write_graphml,
    "net.gexf": nx.write_gexf,
    "net.gml": nx.write_gml,
    "net.net": nx.write_pajek,
}


def random_graph(directed, name=str):
    """Weighted and connected, with its nodes in no order."""
    generator = random.Random(1)
    nodes = generator.sample(range(1, 41), 40)
    graph = nx.DiGraph() if directed else nx.Graph()
    pairs = [*nx.utils.pairwise(nodes), *(generator.sample(nodes, 2) for _ in range(80))]
    graph.add_weighted_edges_from((name(a), name(b), generator.random()) for a, b in pairs)
    return graph


def converted(program, name, *flags):
    """The network as Credence read it, as GraphML."""
    program("network", name, "-o", "read.graphml", "--overwrite", *flags)
    return nx.read_graphml(program.folder / "read.graphml")


def assert_same(found, expected):
    assert found.is_directed() == expected.is_directed()
    assert nx.to_dict_of_dicts(found) == {
        a: {b: {"weight": data["weight"]} for b, data in row.items()}
        for a, row in nx.to_dict_of_dicts(expected).items()
    }


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_reads_what_networkx_writes(program, name, directed):
    graph = random_graph(directed, "Zoë&{}".format)
    WRITERS[name](graph.copy(), program.folder / name)
    flags = ["--set", "network.directed=true"] if directed and name.startswith("edges") else []
    assert_same(converted(program, name, *flags), graph)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_reads_what_scipy_writes(program, directed, dense):
    graph = random_graph(directed)
    matrix = nx.to_scipy_sparse_array(graph, nodelist=sorted(graph, key=int))
    scipy.io.mmwrite(program.folder / "net.mtx", matrix.toarray() if dense else matrix)
    assert_same(converted(program, "net.mtx"), graph)


@pytest.mark.parametrize("encode", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
def test_picks_from_graph6(program, encode):
    graphs = [nx.gnp_random_graph(n, 0.3, seed=n) for n in (2, 8, 16, 70)]
    program.write(b"".join(map(encode, graphs)), "all.g6")
    for index, graph in enumerate(graphs):
        found = converted(program, "all.g6", "--set", f"network.index={index}")
        assert nx.to_dict_of_dicts(nx.relabel_nodes(found, int)) == nx.to_dict_of_dicts(graph)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.txt.gz", lambda path: nx.read_weighted_edgelist(path, create_using=nx.DiGraph)),
        ("out.gml", nx.read_gml),
        ("out.graphml", nx.read_graphml),
    ],
)
def test_networkx_reads_what_is_written(program, name, read):
    graph = random_graph(True, "é{}".format)
    for i, values in enumerate(graph.nodes.values()):
        values.update(age=i, share=1e-7 * i, motto=f'<"{i}">')
    nx.write_graphml(graph, program.folder / "in.graphml")
    done = program("network", "in.graphml", "-o", name)
    found = read(program.folder / name)
    assert_same(found, graph)
    if name == "out.txt.gz":
        assert "leaves out the node attributes" in done.stderr
    else:
        assert dict(found.nodes) == dict(graph.nodes)
    assert sorted(path.name for path in program.folder.iterdir()) == ["in.graphml", name]


def test_keys_choose_format_names_and_weights(program):
    graph = nx.Graph([(1, 2, {"calls": 3}), (2, 3, {"calls": 5}), (4, 5, {"calls": 1})])
    nx.set_node_attributes(graph, dict(enumerate("abcde", 1)), "nick")
    nx.write_graphml(graph, program.folder / "net.xml")
    assert 'network.format = "graphml"' in program("network", "net.xml", status=2).stderr
    keys = ["format=GraphML", "names=nick", "weight=calls", "largest_component=true"]
    found = converted(program, "net.xml", *(f"--set=network.{key}" for key in keys))
    assert list(found.edges(data="weight")) == [("a", "b", 3), ("b", "c", 5)]


def test_keys_choose_the_columns_of_the_ends(program):
    program.write("day,caller,called\nMon,a,b\nMon,b,c\n", "calls.csv")
    assert "network.source" in program("network", "calls.csv", status=2).stderr
    alone = program("network", "calls.csv", "--set=network.source=2", status=2)
    assert "needs network.target" in alone.stderr
    keys = ["source=called", "target=2", "directed=true"]
    found = converted(program, "calls.csv", *(f"--set=network.{key}" for key in keys))
    assert sorted(found.edges) == [("b", "a"), ("c", "b")]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_reads_the_matrices_of_pandas_and_numpy(program, directed, named):
    graph = random_graph(directed)
    matrix = nx.to_pandas_adjacency(graph, nodelist=sorted(graph, key=int))
    if named:
        matrix.sample(frac=1, random_state=1).to_csv(program.folder / "m.csv")
    else:
        np.savetxt(program.folder / "m.csv", matrix)
    keys = ["--set=network.reverse=false", *([] if named else ["--set=network.format=matrix"])]
    assert_same(converted(program, "m.csv", *keys), graph)


def test_reads_the_adjacency_lists_of_networkx(program):
    graph = nx.gnp_random_graph(40, 0.04, seed=1, directed=True)
    nx.write_adjlist(graph, program.folder / "net.adjlist")
    found = converted(program, "net.adjlist", "--set=network.directed=true")
    assert nx.to_dict_of_dicts(nx.relabel_nodes(found, int)) == nx.to_dict_of_dicts(graph)


def test_a_question_can_be_answered_by_copying(program):
    program.write("20 101 102\n40 102 103\n60 103 101\n80 104 101\n", "contacts.dat")
    question = program("network", "contacts.dat", status=2).stderr
    answer = next(line for line in question.splitlines() if "--set" in line).split(" if ")[0]
    found = program.json("network", "contacts.dat", *answer.split())
    assert (found["agents"], found["edges"]) == (4, 4)


def test_describes_a_record_of_contacts(program):
    times = pd.to_datetime(["2024-03-01 09:00", "2024-03-01 17:30", "2024-03-04 10:00"], utc=True)
    pd.DataFrame({"at": times, "from": [*"abb"], "to": [*"bac"]}).to_csv(program.folder / "c.csv")
    command = ["network", "c.csv", "--set=network.time=at"]
    assert "needs network.window" in program(*command, status=2).stderr
    command.append("--set=network.window=86400")
    assert "3 contacts in 4 steps of length 86400, 2 of them without" in program(*command).stderr
    assert "network.time" in program(*command, "--set=network.shuffle=true", status=2).stderr


@pytest.mark.parametrize("ranks", [None, 2])
def test_an_agent_table_adds_agents_without_edges(program, ranks):
    """The list is long enough for the ranks to divide it."""
    program.write("".join(f"{i % 50 * 2},{(i + 1) % 50 * 2}\n" for i in range(50_000)), "e.csv")
    program.write("Id,prior\n" + "".join(f"{i},{(i + 1) / 200}\n" for i in range(100)), "n.csv")
    settings = {"network.file": "e.csv", "agents.file": "n.csv", "world.bias": 0.5, "steps": 1}
    file = program.write(settings | {"belief.mean": {"column": "prior"}})
    done = program("run", file, "-o", "out.h5", ranks=ranks)
    assert "50 agents without edges added from" in done.stderr
    with h5py.File(program.folder / "out.h5") as result:
        assert list(result["agents/0/mean"][0, 0]) == pytest.approx(np.arange(1, 101) / 200)


def test_refuses_gzip_that_unpacks_beyond_the_limit(program):
    program.write(gzip.compress(b"1 2\n" * 2_500_000) * 1000, "huge.txt.gz")
    assert "100 times its size" in program("network", "huge.txt.gz", status=2).stderr


def test_refuses_cut_off_gzip_and_writes_nothing(program):
    packed = gzip.compress("".join(f"{i} {i + 1}\n" for i in range(5000)).encode())
    for length in (len(packed) // 2, len(packed) - 3):
        program.write(packed[:length], "cut.txt.gz")
        done = program("network", "cut.txt.gz", "-o", "out.gml", status=2)
        assert "gzip data is cut off" in done.stderr
    assert not list(program.folder.glob("out.*"))


@pytest.mark.parametrize("ranks", [2, 5])
def test_edge_lists_are_the_same_on_any_ranks(tmp_path, ranks):
    unit_tests = Program(tmp_path, BINARY.parent / "unit_tests")
    done = unit_tests("--gtest_filter=EdgeListInParts.*", "--gtest_color=no", ranks=ranks)
    assert done.stdout.count("[  PASSED  ] 1 test") == ranks
