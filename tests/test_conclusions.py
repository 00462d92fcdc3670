"""Studies whose true numbers could invite a false conclusion, and what each must report."""

import networkx as nx
import numpy as np
import pytest
from cases import uniform
from results import datasets, same_bits

VERDICTS = ["correct", "wrong", "polarized", "undecided"]
FINAL_FIGURES = ["error", "spread", "mean_belief", "crowd_error", "share_right"]
ZEALOTS = {"counted": False, "belief.mean": 0.9, "world.flips": 0, "social.self_weight": 1}
OPINIONS = {"world": {"bias": 0.5, "flips": 0}, "belief.mean": uniform(0.001, 0.999)}


def network(kind, agents, **keys):
    return {"network": {"kind": kind, "agents": agents} | keys}


def summary(program, settings):
    return program.json("summary", program.run(settings))


def given(row, columns):
    return [column for column in columns if row[column] is not None]


def test_passing_through_the_truth_is_not_ending_there(program):
    settings = network("complete", 50) | {
        "steps": 1000,
        "replicates": 200,
        "world.bias": 0.6,
        "groups.zealot": ZEALOTS | {"count": 1},
        "outcome.tolerance": 0.01,
    }
    assert '"correct"' in program.refuses(settings | {"sweep.outcome.stop": [False, True]})
    left, stopped = summary(program, settings | {"sweep.outcome.stop": [False, "correct"]})
    assert (left["correct"], left["ever_correct"]) == (0, None)
    assert stopped["ever_correct"] == pytest.approx(0.9, abs=0.07)
    assert given(stopped, VERDICTS + FINAL_FIGURES) == []
    assert stopped["stopped"] == stopped["ever_correct"]
    assert given(stopped, ["steps_to_stop", "median_steps"]) == ["median_steps"]


def test_nothing_ends_while_means_still_move(program):
    settings = network("cycle", 30) | OPINIONS | {"steps": 1000, "replicates": 400}
    settings |= {"belief.mean": uniform(0.4, 0.6), "outcome.tolerance": 0.01}
    assert '"correct"' in program.refuses(settings | {"sweep.outcome.stop": [False, True]})
    path = program.run(settings | {"sweep.outcome.stop": [False, "correct"]})
    left, stopped = program.json("summary", path)
    assert stopped["ever_correct"] == left["correct"] == pytest.approx(0.65, abs=0.07)
    result = datasets(path)
    assert (result["outcome"][0] == result["outcome"][1]).all()
    assert (result["last_step"][1][result["outcome"][1] != 1] == 1000).all()


@pytest.mark.parametrize(("flips", "uneven"), [(10, True), (0, False)])
def test_a_network_that_agrees_at_once_does_not_look_the_least_accurate(program, flips, uneven):
    settings = OPINIONS | {"steps": 2000, "replicates": 20, "network.agents": 20}
    settings |= {"world": {"bias": 0.5, "flips": flips}}
    settings |= {"outcome": {"stop": "consensus", "resolution": 0.01}}
    complete, cycle = summary(program, settings | {"sweep.network.kind": ["complete", "cycle"]})
    assert complete["stopped"] == cycle["stopped"] == 1
    assert complete["steps_to_stop"] == 1 < cycle["steps_to_stop"]
    assert (complete["error"] is None) == (cycle["error"] is None) == uneven


def assert_no_verdict(program, path):
    for row in program.json("summary", path):
        assert given(row, VERDICTS + FINAL_FIGURES) == FINAL_FIGURES[:-1]
    assert not {"outcome", "share_right", "clusters"} & datasets(path).keys()


def test_agents_who_agree_are_not_wrong_more_often(program):
    settings = {
        "replicates": 500,
        "network.agents": 10,
        "world": {"kind": "poisson", "rate": 3},
        "belief": {"shape": 9, "rate": 3},
        "sweep.network.kind": ["complete", "cycle"],
    }
    assert_no_verdict(program, program.run(settings))
    complete, cycle = summary(program, settings | {"outcome.tolerance": 0.01})
    assert given(complete, VERDICTS) == given(cycle, VERDICTS) == ["correct"]
    assert complete["correct"] > cycle["correct"]
    assert complete["crowd_error"] == pytest.approx(cycle["crowd_error"])


def test_a_grid_without_the_truth_is_not_correct(program):
    settings = network("cycle", 10) | {"replicates": 100, "world.bias": 0.9}
    settings |= {"belief": {"family": "grid", "hypotheses": [0.1, 0.2]}, "social.rule": "evidence"}
    path = program.run(settings)
    assert_no_verdict(program, path)
    assert program.json("summary", path)[0]["error"] == pytest.approx(0.7)


def test_a_deceived_crowd_is_not_undecided(program):
    settings = network("barabasi-albert", 500, links=3) | {"steps": 200, "replicates": 10}
    settings |= {"world.bias": 0.55, "groups.zealots": ZEALOTS | {"highest_degree": 5}}
    assert_no_verdict(program, program.run(settings))
    (row,) = summary(program, settings | {"outcome.tolerance": 0.05})
    assert (row["share_right"], row["correct"], row["undecided"]) == (0, 0, None)
    assert row["mean_belief"] == pytest.approx(0.87, abs=0.01)


def test_a_straggler_is_not_a_camp(program):
    settings = network("barabasi-albert", 100, links=3) | OPINIONS | {"steps": 300}
    settings |= {"replicates": 40, "social": {"rule": "bounded-confidence", "confidence": 0.4}}
    for row in summary(program, settings | {"sweep.network.agents": [30, 100, 1000]}):
        assert row["clusters"] == pytest.approx(1.03, abs=0.03)
        assert row["polarized"] <= 0.1


def test_anchored_camps_are_camps(program):
    settings = network("complete", 100) | OPINIONS | {"steps": 300, "replicates": 16}
    settings |= {"social": {"rule": "bounded-confidence", "confidence": 0.15}}
    for row in summary(program, settings | {"sweep.social.anchor": [0, 0.02, 0.05, 0.1]}):
        assert row["clusters"] == pytest.approx(2.4, abs=0.3)
        assert row["polarized"] == 1


def test_a_group_that_only_reports_leaves_the_misinformants_in_place(program):
    blogs = nx.barabasi_albert_graph(300, 3, seed=1)
    nx.set_node_attributes(blogs, {blog: blog % 2 for blog in blogs}, "value")
    nx.write_gml(blogs, program.folder / "blogs.gml")
    settings = {"replicates": 20, "network.file": "blogs.gml", "world.bias": 0.55}
    settings |= {"groups.mis": ZEALOTS | {"highest_degree": 20}}
    left = ["--set", "groups.left.column=value", "--set", "groups.left.equals=0"]
    plain, reported = datasets(program.run(settings)), datasets(program.run(settings, *left))
    assert [name for name in plain if not same_bits(plain[name], reported[name])] == []
    assert list(reported["agents/0/views/left"][0]) == [1, 0] * 150


def test_a_small_share_has_a_small_effect(program):
    shares = np.array([0, 0.02, 0.04, 0.06, 0.1, 0.14])
    settings = network("cycle", 10) | {"replicates": 2000, "world.bias": 0.55, "output.every": 0}
    settings |= {"groups.mis.world.bias": 0.9, "sweep": {"groups.mis.share": list(shares)}}
    beliefs = [row["mean_belief"] for row in summary(program, settings)]
    assert beliefs == pytest.approx(0.55 + shares * (0.9 - 0.55), abs=0.0015)


def test_every_rule_of_a_sweep_is_anchored(program):
    settings = network("cycle", 20) | {"replicates": 50, "world.bias": 0.6, "social.anchor": 0.5}
    settings |= {"belief": {"mean": 0.9, "strength": 10}}
    rows = summary(program, settings | {"sweep.social.rule": ["average", "geometric", "linear"]})
    average, geometric, linear = (row["error"] for row in rows)
    assert average == pytest.approx(geometric) == pytest.approx(0.297, abs=0.001)
    assert 0.25 < linear < average  # a mixture is less confident, so evidence moves it further


def test_rounding_does_not_split_evenly_spaced_opinions(program):
    program.write("name,opinion\n0,0.1\n1,0.3\n2,0.5\n3,0.7\n4,0.9\n", "opinions.csv")
    settings = network("complete", 5) | OPINIONS | {"steps": 30, "agents.file": "opinions.csv"}
    settings |= {"belief.mean": {"column": "opinion"}}
    settings |= {"social": {"rule": "bounded-confidence", "confidence": 0.2}}
    means = datasets(program.run(settings))["agents/0/mean"][0]
    assert means[1] == pytest.approx([0.2, 0.3, 0.5, 0.7, 0.8], rel=1e-12)
    assert means[-1] == pytest.approx(0.5, rel=1e-12)


@pytest.mark.parametrize(("mean", "choice"), [(0.2, -1), (0.2 + 1e-10, 0)])
def test_a_prior_mean_equal_to_known_is_a_tie(program, mean, choice):
    settings = network("cycle", 5) | {"steps": 1, "belief": {"mean": mean, "strength": 3}}
    settings |= {"world": {"kind": "bandit", "arms": [0.9], "known": 0.2}, "social.rule": "none"}
    result = datasets(program.run(settings | {"output.variables": ["choice"]}))
    assert (result["agents/0/choice"][0, 1] == choice).all()


@pytest.mark.parametrize("belief", [{}, {"family": "grid", "hypotheses": [0.4, 0.6]}])
def test_a_community_that_never_tries_the_arm_was_not_misled(program, belief):
    settings = network("cycle", 5) | {"replicates": 20, "social.rule": "evidence", "belief": belief}
    settings |= {"world": {"kind": "bandit", "arms": [0.6]}, "sweep.world.known": [0.45, 0.5, 0.55]}
    assert (
        "wrong from the start in 2 conditions" in program("summary", program.run(settings)).stdout
    )


def test_a_community_that_gives_up_the_arm_has_left_its_priors(program):
    settings = network("cycle", 5) | {"social.rule": "evidence", "belief.mean": 0.9}
    settings |= {"world": {"kind": "bandit", "arms": [0.6], "known": 0.5}}
    result = program.run(settings | {"groups.misled": {"share": 1, "world.arms": [0.1]}})
    assert program.json("summary", result)[0]["wrong"] == 1
    assert "from the start" not in program("summary", result).stdout


def test_many_small_camps_are_called_fragmented(program):
    settings = network("complete", 50) | OPINIONS | {"replicates": 5}
    settings |= {"social.rule": "bounded-confidence", "sweep.social.confidence": [0.01, 0.2]}
    assert (
        "in 1 condition, opinion is fragmented" in program("summary", program.run(settings)).stdout
    )


def test_a_fine_grid_in_a_bandit_is_judged_like_beta_beliefs(program):
    """Nobody is 99% sure of one of a hundred hypotheses, though all take the best arm."""
    span = {"family": "grid", "hypotheses": {"from": 0, "to": 1, "count": 101}}
    settings = network("cycle", 6) | {"replicates": 20, "social.rule": "evidence"}
    settings |= {"world": {"kind": "bandit", "arms": [0.6], "known": 0.45}}
    beliefs = [{"label": "beta"}, {"label": "grid", "belief": span}]
    assert [row["correct"] for row in summary(program, settings | {"sweep.b": beliefs})] == [1, 1]


COIN = network("cycle", 10) | {"world.bias": 0.6}
LISTED = COIN | {"belief.family": "grid", "belief.hypotheses": [0.4, 0.6], "social.rule": "linear"}
BANDIT = network("cycle", 10) | {"world": {"kind": "bandit", "arms": [0.5, 0.6]}}
FINAL = {"outcome.stop": True}
OTHER_STOPS = ['"correct"', '"consensus"', '"still"']
IDLE_WEIGHTS = {"social.rule": "evidence", "sweep.social.self_weight": [0, 0.5, 0.99, 1]}

# Each with the words that tell the user what to write.
REFUSALS = {
    "final, with beta beliefs": (COIN | FINAL, OTHER_STOPS),
    "final, with a tolerance": (LISTED | FINAL | {"outcome.tolerance": 0.1}, OTHER_STOPS),
    "final, without the truth": (LISTED | FINAL | {"world.bias": 0.5}, OTHER_STOPS),
    "final, in a beta bandit": (BANDIT | FINAL, OTHER_STOPS),
    "final, with a false world": (
        LISTED | FINAL | {"groups.a": {"count": 1, "world.bias": 0.4}},
        OTHER_STOPS,
    ),
    "final, with zealots": (
        LISTED | FINAL | {"groups.a": {"count": 1, "social.self_weight": 1}},
        OTHER_STOPS,
    ),
    "final, with some who are deaf": (
        LISTED | FINAL | {"social.self_weight": {"choice": [0.5, 1]}},
        OTHER_STOPS,
    ),
    "an unknown stop": (COIN | {"outcome.stop": "early"}, ["correct", "consensus", "still"]),
    "correct, with nobody judged": (COIN | {"outcome.stop": "correct"}, ["outcome.tolerance"]),
    "consensus, of nothing": (COIN | {"outcome.stop": "consensus"}, ["outcome.resolution"]),
    "still, by no measure": (COIN | {"outcome.stop": "still"}, ["outcome.change"]),
    "an idle change": (COIN | {"outcome.change": 0.1}, ["outcome.change", "not used"]),
    "an idle tolerance": (BANDIT | {"outcome.tolerance": 0.1}, ["outcome.tolerance", "not used"]),
    "a threshold without the truth": (
        LISTED | {"world.bias": 0.5, "outcome.threshold": 0.9},
        ["outcome.threshold", "tolerance"],
    ),
    "an idle self-weight": (
        COIN | {"social": {"rule": "evidence", "self_weight": 0.5}},
        ["social.self_weight", "evidence"],
    ),
    "a group's idle self-weight": (
        COIN | {"social.rule": "multiplicative", "groups.a": {"count": 1, "social.self_weight": 0}},
        ["groups.a.social.self_weight", "multiplicative"],
    ),
    "an axis of idle self-weights": (COIN | IDLE_WEIGHTS, ["social.self_weight", "evidence"]),
    "a view that overrides": (
        COIN | {"groups.a": {"count": 1, "exclusive": False, "world.flips": 0}},
        ["groups.a.exclusive"],
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_setting_that_would_mislead_is_refused_with_what_to_write(program, name):
    settings, advice = REFUSALS[name]
    message = program.refuses(settings)
    assert [words for words in advice if words not in message] == [], message


def test_a_self_weight_that_some_rule_of_a_sweep_uses_is_accepted(program):
    sweep = {"social.rule": ["evidence", "average"], "social.self_weight": [0.1, 0.9]}
    errors = [row["error"] for row in summary(program, COIN | {"sweep": sweep})]
    assert errors[0] == errors[1] and errors[2] != errors[3]
