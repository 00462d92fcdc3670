"""How groups choose their members: exclusive groups, views, picks within a column, and shares."""

import h5py
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from results import datasets
from scipy import stats

KARATE = ROOT / "networks" / "karate.gml"
CLUB = {"steps": 3, "network.file": str(KARATE), "world.bias": 0.6, "output.trajectories": "all"}
CYCLE = {"steps": 4, "network": {"kind": "cycle", "agents": 10}, "world.bias": 0.6}
GRAPH = nx.read_gml(KARATE, label="id")
WITH_MR_HI = np.array([GRAPH.nodes[agent]["club"] == "Mr. Hi" for agent in range(34)])
MR_HI = {"column": "club", "equals": "Mr. Hi"}
ZEALOTS = {"belief.mean": 0.9, "world.flips": 0, "social.self_weight": 1}


def exclusive(groups):
    return {name: keys | {"exclusive": True} for name, keys in groups.items()}


def members(program, groups, replicates=1, base=CLUB):
    """For each group, view or not, whether it has an agent, by replicate and agent."""
    output = {"output.trajectories": "all", "output.edges": False}
    settings = base | output | {"steps": 0, "replicates": replicates, "groups": groups}
    with h5py.File(program.run(settings)) as file:
        agents = file["agents/0"]
        found = {name: view[()] == 1 for name, view in agents.get("views", {}).items()}
        assert set(found) == {name for name in groups if file["groups"][name].attrs["view"]}
        if "rest" in file["groups"]:
            names = np.ravel(agents["group"].attrs["names"]).astype(str)[0].split("\n")
            found |= {name: agents["group"][()] == number for number, name in enumerate(names)}
    return found


def agents_in(group):
    (agents,) = {tuple(np.flatnonzero(row)) for row in group}
    return list(agents)


@pytest.mark.parametrize("kind", [dict, exclusive])
def test_groups_select_by_name_degree_and_attribute(program, kind):
    groups = {
        "named": {"names": [3, "5"]},
        "hubs": {"highest_degree": 3},
        "rim": {"lowest_degree": 1},
    }
    found = members(program, kind(groups))
    assert [agents_in(found[name]) for name in groups] == [[3, 5], [0, 32, 33], [11]]
    assert ("rest" in found) == (kind is exclusive)
    assert (members(program, kind({"side": MR_HI}))["side"] == WITH_MR_HI).all()


def test_exclusive_groups_are_filled_narrowest_first(program):
    groups = {
        "a side": MR_HI,
        "b some": {"share": 0.5},
        "c two": {"count": 2},
        "d hubs": {"highest_degree": 2},
        "e named": {"names": [0]},
    }
    found = members(program, exclusive(groups), replicates=2000)
    assert agents_in(found["e named"]) == [0]
    assert agents_in(found["d hubs"]) == [32, 33]
    for name, size in [("b some", 17), ("c two", 2)]:
        assert (found[name].sum(axis=1) == size).all()
        assert stats.chisquare(np.delete(found[name].sum(axis=0), [0, 32, 33])).pvalue > 1e-4
    left = ~(found["b some"] | found["c two"] | found["d hubs"] | found["e named"])
    assert (found["a side"] == left & WITH_MR_HI).all()
    assert (found["rest"] == left & ~WITH_MR_HI).all()


def test_only_the_members_get_a_groups_values(program):
    groups = {"groups.some": {"share": 0.25, "belief.alpha": 900}, "output.variables": ["alpha"]}
    result = datasets(program.run(CLUB | groups | {"replicates": 20}))
    assert (result["agents/0/alpha"][:, 0] == np.where(result["agents/0/group"], 900, 1)).all()


def test_a_view_selects_among_all_agents(program):
    groups = {
        "zealots": {"highest_degree": 3} | ZEALOTS,
        "hubs": {"highest_degree": 2},
        "side": MR_HI,
        "half": {"share": 0.5},
        "most": {"share": 1},
    }
    found = members(program, groups, replicates=1000)
    assert agents_in(found["zealots"]) == [0, 32, 33]
    assert agents_in(found["hubs"]) == [0, 33]
    assert (found["side"] == WITH_MR_HI).all()
    assert (found["rest"] == ~found["zealots"]).all()
    assert found["most"].all()
    assert stats.chisquare(found["half"].sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize("kind", [dict, exclusive])
def test_a_selector_picks_within_a_column(program, kind):
    for selector, expected in [({"highest_degree": 3}, [0, 1, 2]), ({"lowest_degree": 1}, [11])]:
        assert agents_in(members(program, kind({"a": MR_HI | selector}))["a"]) == expected
    for selector, size in [({"count": 5}, 5), ({"share": 0.5}, 8.5)]:
        picked = members(program, kind({"a": MR_HI | selector}), replicates=1000)["a"]
        assert not picked[:, ~WITH_MR_HI].any()
        assert picked.sum(axis=1).mean() == pytest.approx(size, abs=0.06)
        assert stats.chisquare(picked[:, WITH_MR_HI].sum(axis=0)).pvalue > 1e-4
    assert "17" in program.refuses(CLUB | {"groups": kind({"a": MR_HI | {"count": 18}})})


@pytest.mark.parametrize("selector", ["highest_degree", "lowest_degree"])
def test_agents_of_equal_degree_have_equal_chances(program, selector):
    """Or the hubs of a cycle would be neighbours, and seem to differ from agents at random."""
    picked = members(program, exclusive({"a": {selector: 3}}), 2000, CYCLE)["a"]
    assert (picked.sum(axis=1) == 3).all()
    assert stats.chisquare(picked.sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize("kind", [dict, exclusive])
@pytest.mark.parametrize("shares", [(0.02, 0.14, 0.3), (0.25, 0.25, 0.25, 0.25), (0.33, 0.67)])
def test_shares_are_right_on_average(program, kind, shares):
    groups = {f"g{number}": {"share": share} for number, share in enumerate(shares)}
    found = members(program, kind(groups), 4000, CYCLE)
    for name, share in zip(groups, shares, strict=True):
        whole, fraction = divmod(round(10 * share, 9), 1)
        extra = found[name].sum(axis=1) - whole
        assert set(extra) <= {0, 1}
        assert stats.binomtest(int(extra.sum()), 4000, fraction).pvalue > 1e-4
    if kind is exclusive:
        assert found["rest"].any() == (sum(shares) < 1)


@pytest.mark.parametrize("counted", [True, False])
def test_zealots_stay_put_and_each_group_has_its_own_figures(program, counted):
    groups = {"zealots": ZEALOTS | {"count": 5, "counted": counted}, "side": MR_HI}
    result = datasets(program.run(CLUB | {"groups": groups, "outcome.tolerance": 0.2}))
    means, is_zealot = result["agents/0/mean"][0], result["agents/0/group"][0] == 1
    assert means[:, is_zealot] == pytest.approx(0.9)
    for path, who in [
        ("groups/zealots/", is_zealot),
        ("groups/rest/", ~is_zealot),
        ("groups/side/", WITH_MR_HI),
        ("", ~is_zealot | counted),
    ]:
        error = np.abs(means[:, who] - 0.6)
        assert result[path + "mean_belief"][0, 0] == pytest.approx(means[:, who].mean(axis=1))
        assert result[path + "error"][0, 0] == pytest.approx(error.mean(axis=1))
        assert result[path + "spread"][0, 0] == pytest.approx(means[:, who].std(axis=1), abs=1e-9)
        assert result[path + "share_right"][0, 0] == pytest.approx((error <= 0.2).mean(axis=1))
        assert result[path + "outcome"][0, 0] == (1 if (error[-1] <= 0.2).all() else -1)


def test_a_false_world_leaves_the_truth_as_it_is(program):
    misled = {"groups.misled": {"names": [2], "world.bias": 0}, "output.variables": ["observed"]}
    result = datasets(program.run(CYCLE | misled))
    assert list(np.flatnonzero(result["agents/0/observed"][0].sum(axis=0) == 0)) == [2]
    assert result["truth"][0] == 0.6


def test_a_group_that_is_absent_or_empty_has_no_figures_there(program):
    sizes = [{"label": "absent"}] + [{"label": str(n), "groups.z.count": n} for n in (0, 2)]
    outcome = {"tolerance": 1, "resolution": 1}
    path = program.run(CYCLE | {"outcome": outcome, "sweep.size": sizes})
    result = datasets(path)
    assert np.isnan(result["groups/z/error"][:2]).all()
    assert np.isfinite(result["groups/z/error"][2]).all()
    assert list(result["groups/z/outcome"][:, 0]) == [-1, -1, 1]
    assert result["groups/z/clusters"][:, 0] == pytest.approx([np.nan, np.nan, 1], nan_ok=True)
    rows = program.json("summary", path, "--group", "z")
    assert [row["correct"] for row in rows] == [None, None, 1]
