"""Events, agents who join and leave, and groups with rules of their own."""

import h5py
import networkx as nx
import numpy as np
import pytest
from cases import COIN, COLUMNS, MODELS, PLAIN, study, uniform, write_inputs
from dynamic_cases import GREEDY, conforming
from event_cases import (
    ALONE,
    AVERAGE,
    AWAY,
    LINEAR,
    TEAM,
    event,
    formulas_with_events,
    in_turn,
    random_cases,
    rule,
    team,
)
from formula_cases import VARIABLES
from reference.check import check
from reference.events import incoming
from reference.formula_society import Society
from results import assert_same_datasets, assert_same_results, datasets, same_bits
from test_extending import extend, reused
from test_identity import run_briefly

RING = {"network.kind": "cycle", "network.agents": 7} | COIN
RANDOM = {"network.kind": "barabasi-albert", "network.agents": 40, "network.links": 2}
SCORES = {"memory.s.per": "link", "memory.s.start": "mean", "memory.s.next": "s / 2 + source.mean"}
# Members and networks that are drawn, which the reference cannot follow.
DRAWN = RANDOM | AVERAGE | SCORES | {"social.trust": "s", "social.anchor": uniform(0, 0.3)}
DRAWN |= {"groups.hubs.highest_degree": 4, "groups.hubs.world.flips": 2}
DRAWN |= event("thicker", 2, {"network.links": 5, "groups.hubs.world.bias": 0.1})
DRAWN |= event("away", 3, {"agents.active": {"choice": [0, 1, 1]}})


def test_each_alone_agrees_with_the_reference(program):
    check(program, ALONE, steps=7, replicates=2)


def test_random_combinations_of_all_that_changes_agree_with_the_reference(program):
    check(program, random_cases(60, seed=1, steps=6), steps=6)


def test_formulas_and_memories_agree_with_numpy(program):
    write_inputs(program)
    models = formulas_with_events(21)
    with h5py.File(program.run(study(models, 5, variables=VARIABLES))) as file:
        for condition, (label, model) in enumerate(models.items()):
            try:
                Society(file, condition, 0, model, incoming(model), COLUMNS).check(5)
            except AssertionError as failure:
                pytest.fail(f"{label}: {failure}\n{model}")


def test_no_stop_is_tested_before_the_last_event(program):
    grid = MODELS["greedy grid evidence"] | {"world.known": 0.5, "world.flips": 60}
    changes = [{}, {"world.arms": [0.8, 0.25]}, AWAY]
    cases = {
        f"case {number}": grid | PLAIN | TEAM | event("e", 5, change) | {"outcome.stop": True}
        for number, change in enumerate(changes)
    }
    endings = check(program, cases, steps=14, replicates=4)
    assert min(step for ends in endings.values() for _, step in ends) == 5


def test_times_count_from_the_last_event(program):
    settings = RING | {"belief.family": "grid", "belief.hypotheses": [0.4, 0.6], "replicates": 20}
    settings |= event("turn", 0, {"world.bias": 0.4}) | {"sweep.'events.turn.step'": [3, 9]}
    result = program.run(settings | {"social.rule": "evidence", "outcome.stop": True})
    stored = datasets(result)
    times = stored["last_step"] - stored["events/turn"][:, None]
    rows = program.json("summary", result)
    assert stored["events/turn"].tolist() == [3, 9] and (times > 0).all()
    assert [row["steps_to_correct"] for row in rows] == pytest.approx(times.mean(1))
    assert stored["truth_by_step"][0, 0, :5].tolist() == [0.6, 0.6, 0.6, 0.4, 0.4]


def test_until_its_step_an_event_changes_no_bit(program):
    write_inputs(program)
    cases = {name: ALONE[name] for name in ALONE if "events.e0.step" in ALONE[name]}
    plain = {
        name: {key: value for key, value in case.items() if not key.startswith("events.")}
        for name, case in cases.items()
    }
    marked = {name: case | event("mark", 3) | event("other", 6) for name, case in plain.items()}
    stored = [datasets(program.run(study(all_of, 6, 3))) for all_of in (plain, cases, marked)]
    for name in [name for name in stored[0] if name.endswith(("/mean", "error", "spread"))]:
        without, changed, only_marked = (
            np.moveaxis(one[name], 1 if "/mean" in name else 2, 0) for one in stored
        )
        assert same_bits(without[:2], changed[:2]) and same_bits(without, only_marked), name


def splittable(cases):
    def goes_in_turn(case):
        return any(value in ("sequential", "pairs") for value in case.values()) or (
            case["social.rule"] == "mistrust" and "social.order" not in case
        )

    return {name: case for name, case in cases.items() if not goes_in_turn(case)}


@pytest.mark.parametrize(
    "flags", ["replicates", "network --partition block", "network --partition metis"]
)
def test_the_bits_are_the_same_on_three_ranks(program, flags):
    write_inputs(program)
    cases = (
        ALONE | {"drawn": DRAWN} | random_cases(12, 2, 7) | formulas_with_events(7, ["normal()"])
    )
    settings = study(cases if flags == "replicates" else splittable(cases), 7, 3, metrics=True)
    result = program.run(settings, "--split", *flags.split(), ranks=3)
    assert_same_results(result, program.run(settings))


def test_a_resume_before_at_and_after_an_event(program):
    """Each launch takes one step."""
    write_inputs(program)
    later = {"network.kind": "complete"} | conforming("sequential") | AWAY
    cases = {"drawn": DRAWN, "conformists": in_turn(GREEDY | TEAM, later)}
    cases |= {"linear": in_turn(LINEAR, rule("geometric"), rule("linear"))} | formulas_with_events(
        1
    )
    settings = study(cases, 4, 4)
    file, launches = program.write(settings, "brief.toml"), 1
    while (status := run_briefly(program, "run", file, "-o", "resumed.h5", "--resume")) == 75:
        launches += 1
    assert status == 0 and launches >= 2 * len(cases)
    assert_same_results(program.folder / "resumed.h5", program.run(settings))


def test_conditions_that_share_a_batch_keep_their_own_events(program):
    biases, steps = [0.1, 0.3, 0.9], [2, 3]
    base = RANDOM | COIN | {"steps": 5, "replicates": 2, "events.e.network.links": 4}
    together = program.run(
        base | {"sweep": {"events.e.world.bias": biases, "events.e.step": steps}}
    )
    for condition, bias, step in [(1, 0.1, 3), (4, 0.9, 2)]:
        alone = datasets(program.run(base | event("e", step, {"world.bias": bias})))
        assert same_bits(datasets(together)["error"][condition], alone["error"][0])


def test_a_replicate_that_failed_stays_behind(program):
    settings = RING | {"steps": 6, "replicates": 30, "measures.m": "log(uniform() - 0.01)"}
    plain = datasets(program.run(settings, status=3))
    marked = datasets(program.run(settings | event("mark", 3, {"world.flips": 10}), status=3))
    del marked["events/mark"]
    assert 0 < (plain["last_step"] < 2).sum() < 30
    assert_same_datasets(marked, plain)


def test_formulas_may_give_anything_for_the_inactive(program):
    rate = "observed / size"
    settings = RING | TEAM | AWAY | {"social.rule": "formula", "social.mean": f"0.1 + {rate} / 2"}
    settings |= {
        "memory.s.per": "link",
        "memory.s.next": rate,
        "measures.m": f"if(step, {rate}, 0)",
    }
    assert np.isfinite(datasets(program.run(settings))["m"]).all()


def test_the_result_has_each_network_with_its_steps(program):
    write_inputs(program)
    case = in_turn(AVERAGE, {"network.file": "weighted.graphml"}, {"network.kind": "complete"})
    stored = datasets(program.run(case | {"steps": 6, "output.metrics": True}))
    names = ["source", "target", "weight", "edge_from", "edge_until"]
    edges = list(zip(*(stored[f"agents/0/{name}"] for name in names), strict=True))
    networks = [PLAIN, {"network.file": "weighted.graphml"}, {"network.kind": "complete"}]
    for step in range(7):
        sources = incoming(networks[min(step // 2, 2)] | {"network.agents": 7})
        expected = [(j, i, w) for i, own in enumerate(sources) for j, w in own.items() if i != j]
        assert sorted(edge[:3] for edge in edges if edge[3] <= step <= edge[4]) == sorted(expected)
    assert stored["metrics/density"] < stored["metrics/last_density"] == 1


@pytest.mark.parametrize(
    ("old", "new", "continued"),
    [
        ({}, event("e", 11, {"world.bias": 0.2}), 3),
        ({}, event("e", 15, {"network.links": 4} | rule("evidence")), 3),
        (event("a", 4, {"network.links": 1}), event("b", 12, {"network.links": 4}), 3),
        (event("a", 4, {"network.links": 1}), {}, 3),
        ({}, event("e", 10, {"world.bias": 0.2}), 0),
        (event("e", 5, {"world.bias": 0.2}), event("e", 6), 0),
        (event("e", 5, {"world.bias": 0.2}), {"events.e.world.bias": 0.3}, 0),
    ],
)
def test_a_longer_run_branches_only_after_the_old_end(program, old, new, continued):
    base = RANDOM | AVERAGE | {"steps": 10, "replicates": 3, "output.state": True} | old
    _, notes = extend(program, program.run(base), base | {"steps": 20} | new)
    assert reused(notes) == (0, continued)


def test_a_state_that_lacks_what_a_later_event_needs_is_not_reused(program):
    formula = {"choice.rule": "formula", "choice.value": "mean + observed"}
    base = RANDOM | GREEDY | formula | {"steps": 6, "output.state": True}
    base |= event("a", 3, {"choice.rule": "greedy"})
    later = base | {"steps": 9} | event("b", 7, {"choice.rule": "formula"})
    assert reused(extend(program, program.run(base), later)[1]) == (0, 0)


BANDIT = {"world.kind": "bandit", "world.arms": [0.4, 0.6], "world.bias": None}
TWO = {"belief.family": "grid", "belief.hypotheses": [0.4, 0.6]}
VIEW = {"groups.team.count": 2}


def at_five(changes):
    return event("e", 5, changes)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"events.step": 5}, "belongs in a named event"),
        ({"events.e.world.bias": 0.2}, "events.e.step must be given"),
        (event("e", 0), "must be a whole number from 1"),
        (event("e", 101), "the run ends at step 100"),
        (at_five({"world.bias": 2}), "from 0 to 1, not 2 (from step 5 on, after events.e)"),
        (at_five({"world.bais": 0.2}), "did you mean events.e.world.bias?"),
        (at_five({"social.confidence": 0.2}), "events.e.social.confidence is not used"),
        (at_five({"world.kind": "poisson"}), "the kind of world is the same"),
        (at_five({"belief.alpha": 2}), "only belief.forget"),
        (at_five({"outcome.tolerance": 0.1}), "an event has a step, and sets keys of"),
        (at_five({"agents.file": "agents.csv"}), "add a column"),
        (at_five({"agents.active": False}), "leaves nobody active"),
        (at_five({"agents.active": "no"}), "must be true or false"),
        (at_five({"network.agents": 8}), "gives 8 agents, and the first network has 7"),
        (at_five({"network.file": "named.edges"}), "the agent 'a' where the first network has '0'"),
        (at_five({"world.bias": 0.1}) | event("f", 5, {"world.bias": 0.2}), "both hold from step"),
        (VIEW | at_five(AWAY), "set exclusive = true under [groups.team]"),
        (TEAM | at_five({"groups.taem.world.flips": 0}), "did you mean team?"),
        (TEAM | at_five({"groups.team.count": 3}), "a group keeps its members"),
        (BANDIT | at_five({"world.arms": [0.5]}), "must keep its 2 arms"),
        (
            BANDIT | TWO | rule("linear") | at_five({"world.sd": 1}),
            "would change the kind of evidence",
        ),
        (TWO | rule("linear") | team(rule("sequential")), "a social.mistrust of 0"),
        (team(rule("multiplicative")), 'use "geometric"'),
        (team(rule("evidence")) | {"social.trust": "1"}, "use social.speak instead"),
        (TWO | rule("linear") | team(rule("average")), 'groups.team.social.rule is "average"'),
        (team({"social.rule": "bounded-confidence"}), "social.confidence must be given"),
        (team(rule("evidence") | {"social.self_weight": 0.5}), "self_weight is not used"),
        (TWO | rule("linear") | team(rule("none")) | {"outcome.stop": True}, "hear nobody"),
    ],
)
def test_what_means_nothing_is_refused(program, keys, words):
    nx.write_edgelist(nx.path_graph("abcdefg"), program.folder / "named.edges", data=False)
    settings = {key: value for key, value in (RING | keys).items() if value is not None}
    assert words in program.refuses(settings)


def test_a_network_is_not_split_if_agents_later_go_in_turn(program):
    settings = RANDOM | GREEDY | at_five({"choice.conformity": 0.1})
    assert "events.e.step begins steps that take" in program.refuses(settings, "--split", "network")


def test_a_product_does_not_go_on_from_beliefs_that_could_make_it_improper(program):
    extreme = RING | {"world.flips": 0, "social.rule": "formula", "social.mean": "0.01"}
    file = program.write(extreme | at_five(rule("multiplicative")))
    assert "below 1" in program("run", file, status=3).stderr
