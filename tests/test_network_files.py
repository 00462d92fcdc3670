"""Network files as NetworkX and SciPy write and read them, through `credence network`."""

import gzip
import random

import networkx as nx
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
