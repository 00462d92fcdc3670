"""The network at a step, where it follows a record or is rewired."""

import matplotlib.pyplot as plt
import pytest
from package import COIN, credence, opened

CONTACTS = "source,target,time\n0,1,0\n0,1,10\n1,2,11\n2,3,12\n3,4,30\n"
BY_STEP = [{(0, 1)}, {(0, 1), (1, 2), (2, 3)}, set(), {(3, 4)}]


def drawn(result, step):
    ax = credence.plot.network(result, step=step)
    plt.close("all")
    edges, *_, agents = ax.collections
    return len(edges.get_segments()), agents.get_offsets().tolist()


def test_a_record_that_repeats(program):
    program.write(CONTACTS, "contacts.csv")
    network = {"file": "contacts.csv", "time": "time", "window": 10, "repeat": True}
    result = opened(program, COIN | {"network": network})
    degrees = result.trajectories().set_index(["step", "agent"]).degree
    for step, edges in enumerate([set(), *BY_STEP * 3]):
        graph = result.network(step=step)
        assert set(graph.edges) == edges
        assert dict(graph.nodes(data="degree")) == dict(graph.degree) == degrees[step].to_dict()
    (few, places), (many, later_places) = drawn(result, 1), drawn(result, 6)
    assert (few, many) == (1, 3) and places == later_places
    assert "The network at step 2" in credence.report.html(result)


def test_the_network_before_and_after_rewiring(program):
    links = {"drop": "source.group == 'dull'", "replace": "none"}
    groups = {"dull": {"names": [0, 1], "exclusive": True}}
    output = {"trajectories": 2, "metrics": True}
    result = opened(program, COIN | {"links": links, "groups": groups, "output": output})
    assert len(result.network(replicate=1, step=0).edges) == 5
    last = {(2, 1), (2, 3), (3, 2), (3, 4), (4, 3), (4, 0)}
    assert set(result.network(replicate=1).edges) == last
    listeners = {0: 0, 1: 0, 2: 2, 3: 2, 4: 2}
    assert dict(result.network(replicate=1).nodes(data="degree")) == listeners
    degrees = result.trajectories(replicate=1).set_index(["step", "agent"]).degree
    assert (degrees[0] == 2).all() and degrees[3].isna().all()
    assert degrees[12].to_dict() == listeners
    assert (result.metrics.last_edges == 6).all()
    with pytest.warns(UserWarning, match="not stored"):
        result.network(step=3)
    page = credence.report.html(result)
    assert "The network at the start" in page and "The network at the end" in page


@pytest.mark.parametrize("output", [{}, {"agents": [1, 3]}, {"edges": False}])
def test_degrees_follow_an_event(program, output):
    events = {"hub": {"step": 4, "network": {"kind": "complete"}}}
    table = opened(program, COIN | {"events": events, "output": output}).trajectories()
    before, after = table.degree[table.step < 4], table.degree[table.step >= 4]
    assert (before == 2).all()
    assert after.isna().all() if "edges" in output else (after == 4).all()
