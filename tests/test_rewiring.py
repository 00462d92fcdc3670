"""Rewiring as users meet it: whom agents take, what is refused, and what is stored."""

import re

import networkx as nx
import numpy as np
import pytest
from cases import BETA, COIN, MODELS, write_inputs
from changing_link_cases import RING
from conftest import ROOT
from reference.check import check
from results import datasets
from scipy import stats

PAGE = (ROOT / "docs" / "changing-networks.md").read_text(encoding="utf-8")
ALL = {"output.trajectories": "all"}


def last_networks(found, condition=0):
    source, target, owner = (
        found[f"agents/{condition}/last_{name}"] for name in ("source", "target", "edge_trajectory")
    )
    mine = [(owner == t) & (source >= 0) for t in range(owner.max() + 1)]
    return [nx.DiGraph(zip(source[own], target[own], strict=True)) for own in mine]


@pytest.mark.parametrize(("replace", "candidates"), [("random", [2, 3, 4, 5]), ("friend", [2, 5])])
def test_each_candidate_is_as_likely_as_another(program, replace, candidates):
    links = {"drop": "source.group == 'dull'", "replace": replace}
    groups = {"dull": {"names": [1], "exclusive": True}}
    settings = (
        RING | COIN | ALL | {"steps": 1, "replicates": 1000, "links": links, "groups": groups}
    )
    networks = last_networks(datasets(program.run(settings)))
    taken = np.bincount([min(network.pred[0]) for network in networks])
    assert np.flatnonzero(taken).tolist() == candidates
    assert stats.chisquare(taken[candidates]).pvalue > 0.001


def test_links_that_are_not_replaced_decay_geometrically(program):
    links = {"drop": "uniform() < 0.1 and step > 2", "replace": "none"}
    settings = RING | COIN | {"steps": 12, "replicates": 500, "output.metrics": True}
    found = datasets(program.run(settings | {"links": links, "measures.sources": "degree"}))
    left = int(found["metrics/last_edges"].sum())
    assert stats.binomtest(left, 500 * 14, 0.9**10).pvalue > 0.001
    np.testing.assert_allclose(found["sources"][0, :, -1], found["metrics/last_mean_degree"][0])


def test_the_last_network_is_measured_as_networkx_does(program):
    network = {"network": {"kind": "erdos-renyi", "agents": 30, "degree": 5}}
    cases = [{"label": "rewired", "links.drop": "source.mean < mean"}, {"label": "fixed"}]
    keys = {"steps": 3, "replicates": 3, "output.metrics": True, "sweep": {"case": cases}}
    found = datasets(program.run(network | COIN | BETA | ALL | keys))
    for t, graph in enumerate(last_networks(found)):
        assert (
            found["metrics/last_edges"][0, t]
            == len(graph.edges)
            == 2 * found["metrics/edges"][0, t]
        )
        assert found["metrics/last_max_degree"][0, t] == max(d for _, d in graph.out_degree)
        assortativity = nx.degree_assortativity_coefficient(graph)
        assert found["metrics/last_degree_assortativity"][0, t] == pytest.approx(assortativity)
    assert (found["metrics/last_modularity"][1] == found["metrics/modularity"][1]).all()


def test_a_replicate_that_stops_keeps_the_network_of_that_step(program):
    write_inputs(program)
    keys = {"links.drop": "source.mean > mean + 0.0013", "outcome.stop": "consensus"}
    case = MODELS["coin beta average"] | RING | keys | {"outcome.resolution": 0.02}
    endings = check(program, {"stops": case}, 12, replicates=20, every=6)
    assert len({last for _, last in endings["stops"]}) > 2


@pytest.mark.parametrize("replace", ["random", "friend"])
def test_an_inactive_agent_is_not_taken(program, replace):
    keys = {"groups.away.names": [2, 5], "groups.away.agents.active": False}
    keys |= {"links.drop": "step > 0", "links.replace": replace}
    check(program, {"away": MODELS["coin beta average"] | RING | keys}, 4, replicates=3)
    for network in last_networks(datasets(program.folder / "result1.h5")):
        assert {*network.succ[2]} == {1, 3} and {*network.succ[5]} == {4, 6}


def test_a_step_that_drops_a_link_is_not_still(program):
    keys = {"world.flips": 0, "links.drop": "step < 5", "outcome": {"stop": "still", "change": 0}}
    assert datasets(program.run(RING | COIN | keys))["last_step"] == 5


def test_a_drop_that_is_no_number_fails_its_replicate(program):
    file = program.write(RING | COIN | {"links.drop": "log(2 - step) > 0", "output.metrics": True})
    done = program("run", file, "-o", "out.h5", status=3)
    assert "agent 0 gets NaN (not a number) from links.drop at step 3" in done.stderr
    found = datasets(program.folder / "out.h5")
    assert (found["agents/0/last_source"] == -1).all() and np.isnan(found["metrics/last_edges"])


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"links.replace": "friend"}, "links.replace"),
        ({"links": {"drop": "1", "replace": "freind"}}, "friend"),
        ({"links.drop": "sorce.mean > 1"}, "links.drop has a mistake"),
        ({"links.drop": "0", "outcome.stop": True}, 'rewires the network; write "correct"'),
    ],
)
def test_refusals(program, keys, advice):
    assert advice in program.refuses(RING | MODELS["coin grid evidence"] | keys)


def test_the_examples_of_the_page(program):
    program.write(re.search("```text\n(.*?)```", PAGE, re.DOTALL)[1], "ward.txt")
    ward, chambers = re.findall("```toml\n(.*?)```", PAGE, re.DOTALL)
    assert datasets(program.run(ward))["last_step"] == 2
    rewired = datasets(program.run(chambers))
    fixed = datasets(program.run(chambers, "--set", "links.drop=0"))
    assert rewired["metrics/last_modularity"].mean() > 1.5 * rewired["metrics/modularity"].mean()
    assert abs(rewired["metrics/belief_assortativity"].mean()) < 0.1
    assert rewired["metrics/last_belief_assortativity"].mean() > 0.9
    assert rewired["spread"][0, :, -1].mean() > 5 * fixed["spread"][0, :, -1].mean()


def test_the_study_of_echo_chambers(program):
    found = datasets(program.run(ROOT / "runs" / "echo-chambers.toml", "--set", "replicates=4"))
    clusters = found["clusters"].mean(axis=1).reshape(2, -1)
    assert (clusters[:, 0] > 2).all() and (clusters[:, -1] < 1.1).all()
