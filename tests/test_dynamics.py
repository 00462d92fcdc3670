"""Moving truths, normal bandits, forgetting and conformity, against the reference and theory."""

import re

import h5py
import numpy as np
import pytest
from cases import BANDIT, BELL, COIN, MODELS, NORMAL, PLAIN, column, study, write_inputs
from conftest import ROOT
from dynamic_cases import ALONE, GREEDY, conforming, random_cases, switching, without
from reference.check import check
from results import assert_same_datasets, assert_same_results, datasets
from scipy import stats
from test_identity import count_resumes

CYCLE = {"network.kind": "cycle", "network.agents": 5}
TWO = {"belief.family": "grid", "belief.hypotheses": [0.4, 0.6]}
EVIDENCE = {"social.rule": "evidence"}


def test_each_alone_agrees_with_the_reference(program):
    check(program, ALONE, steps=8, replicates=2)


def test_random_combinations_agree_with_the_reference(program):
    check(program, random_cases(60, seed=1), steps=6)


def test_stops_agree_with_the_reference(program):
    grid = MODELS["greedy grid evidence"] | {"world.known": 0.5, "world.flips": 60}
    changes = [switching(grid, 0.1), {"belief.forget": 0.3}, conforming("sequential")]
    cases = {
        f"case {number}": grid | change | PLAIN | {"outcome.stop": "correct"}
        for number, change in enumerate(changes)
    }
    endings = check(program, cases, steps=12, replicates=6)
    assert all(len({step for _, step in ends}) > 1 for ends in endings.values())


def can_be_split(case):
    in_turn = case.get("social.rule") == "mistrust" and "social.order" not in case
    return not in_turn and case.get("choice.order") != "sequential"


@pytest.mark.parametrize(
    "flags", ["replicates", "network --partition block", "network --partition metis"]
)
def test_the_bits_are_the_same_on_three_ranks(program, flags):
    write_inputs(program)
    cases = ALONE | random_cases(20, seed=2)
    if flags != "replicates":
        cases = {name: case for name, case in cases.items() if can_be_split(case)}
    settings = study(cases, steps=5, replicates=3)
    result = program.run(settings, "--split", *flags.split(), ranks=3)
    assert_same_results(result, program.run(settings))


def test_the_bits_do_not_depend_on_records_batches_or_instructions(program):
    write_inputs(program)
    cases = ALONE | random_cases(20, seed=3)
    alone = datasets(program.run(study(cases, steps=9)))
    many = study(cases, steps=9, replicates=300, every=0, trajectories=0)
    ends = datasets(program.run(many))
    for name in ["error", "share_right", "truth_by_step"]:
        assert ends[name][:, 0, -1].tobytes() == alone[name][:, 0, -1].tobytes(), name
    assert ends["share_best"][:, 0].tobytes() == alone["share_best"][:, 0].tobytes()
    offer = program.refuses(many, env={"CREDENCE_ISA": "abacus"}).split("offers:")[1]
    narrowest = offer.replace(",", " ").split()[-1]
    assert_same_datasets(datasets(program.run(many, env={"CREDENCE_ISA": narrowest})), ends)


def test_a_resume_in_the_middle_of_a_replicate(program):
    write_inputs(program)
    names = ["drift", "switch bandit", "forget coin grid linear", "sequential exploring"]
    cases = {name: ALONE[name] for name in [*names, "simultaneous"]}
    settings = study(cases, steps=4, replicates=3)
    assert count_resumes(program, settings) >= len(cases)
    assert_same_results(program.folder / "resumed.h5", program.run(settings))


def test_values_of_zero_change_no_belief(program):
    zeros = [
        (NORMAL | BELL, {"world.drift": 0}),
        (COIN, switching(COIN, 0)),
        (COIN, {"belief.forget": 0}),
        (GREEDY, conforming("sequential", 0)),
    ]
    cases = {
        f"{n} {bool(zero)}": m | CYCLE | zero for n, (m, z) in enumerate(zeros) for zero in (z, {})
    }
    errors = datasets(program.run(study(cases, steps=6, replicates=3)))["error"]
    assert errors[::2].tobytes() == errors[1::2].tobytes()


def test_a_drift_is_a_random_walk_that_conditions_share(program):
    settings = NORMAL | BELL | CYCLE | {"steps": 50, "replicates": 200}
    found = datasets(program.run(settings | {"sweep": {"world.drift": [0, 0.1, 0.3]}}))
    still, slow, fast = found["truth_by_step"] - 0.6
    assert not still.any() and not slow[:, 0].any()
    np.testing.assert_allclose(fast, 3 * slow, atol=1e-12)
    steps = np.diff(slow) / 0.1
    assert stats.kstest(steps.ravel(), "norm").pvalue > 1e-3
    for one, next_one in [(steps[1:], steps[:-1]), (steps[:, 1:], steps[:, :-1])]:
        assert abs(np.mean(one * next_one)) < 0.04


def test_a_switch_goes_to_each_other_state_alike(program):
    states = [0.1, 0.5, 0.7, 0.9]
    world = {"world.switch": 0.3, "world.states": states}
    truths = datasets(program.run(world | CYCLE | {"replicates": 200}))["truth_by_step"][0]
    assert (truths[:, 0] == 0.1).all()
    for state in states:
        following = truths[:, 1:][truths[:, :-1] == state]
        counts = [(following == other).sum() for other in states]
        expected = [len(following) * (0.7 if other == state else 0.1) for other in states]
        assert stats.chisquare(counts, expected).pvalue > 1e-3


def test_agents_observe_the_truth_of_the_moment(program):
    sharp = BELL | {"world.sd": 1e-4}
    arms = {"world.switch": 0.5, "world.states": [[0.1, 0.9], [0.7, 0.3]], "world.kind": "bandit"}
    arms |= {"choice.rule": "epsilon-greedy", "choice.epsilon": 1}
    liar = {"groups.liar.names": [0]}
    cases = {
        "tables": COIN | switching(COIN) | {"world.flips": 1e8} | liar,
        "no tables": COIN | switching(COIN) | {"world.flips": {"uniform": [1e8, 1e8 + 9999]}},
        "drift": NORMAL | sharp | {"world.drift": 1} | liar | {"groups.liar.world.mean": 2.6},
        "coins": arms | {"world.flips": 1e8},
        "normal arms": arms | sharp,
    }
    cases["tables"]["groups.liar.world.bias"] = 0.5
    found = datasets(program.run(study({k: v | CYCLE for k, v in cases.items()}, 20, 9)))
    for c, name in enumerate(cases):
        seen = found[f"agents/{c}/observed"][:, 1:] / (1 if "world.sd" in cases[name] else 1e8)
        expected = found["truth_by_step"][c, :, 1:, None] + np.zeros(5)
        if cases[name]["world.kind"] == "bandit":
            is_best = found[f"agents/{c}/choice"][:, 1:] == (expected == 0.9)
            expected = np.where(is_best, expected, 1 - expected)
        expected[..., 0] = {"tables": 0.5, "drift": expected[..., 0] + 2}.get(
            name, expected[..., 0]
        )
        np.testing.assert_allclose(seen, expected, atol=1e-3, err_msg=name)


def test_a_normal_arm_pays_with_its_sd(program):
    world = {"world.kind": "bandit", "world.arms": [3.0], "world.sd": 2, "world.samples": 4}
    found = datasets(program.run(study({"only": world | BELL | CYCLE}, steps=40, replicates=20)))
    seen = found["agents/0/observed"][:, 1:].ravel()
    assert stats.kstest(seen, "norm", args=(3, 1)).pvalue > 1e-3


def test_a_credence_and_a_prior_by_group(program):
    write_inputs(program)
    stated = {"agents.file": "agents.csv", "belief.credence": column("self")}
    cases = {
        "column": stated | {"groups.g.names": [1], "groups.g.belief.prior": [1, 3]},
        "group": {"groups.g.names": [1], "groups.g.belief.credence": 0.2},
    }
    cases = {name: COIN | TWO | EVIDENCE | PLAIN | case for name, case in cases.items()}
    found = datasets(program.run(study(cases, steps=1)))
    for c, expected in enumerate([[0.5, 0.75, 0.9, 1, 0.25, 0.01, 0], [0.5, 0.2] + [0.5] * 5]):
        np.testing.assert_allclose(found[f"agents/{c}/credence"][0, 0, :, 1], expected, rtol=1e-12)


def test_the_summary_has_share_best_and_the_last_truth(program):
    settings = BANDIT | switching(BANDIT) | CYCLE | {"replicates": 30, "outcome.choices_from": 1}
    result = program.run(settings | {"groups.g.count": 2})
    (row,) = program.json("summary", result)
    with h5py.File(result) as file:
        assert file["share_best"].shape == file["groups/g/share_best"].shape == (1, 30)
        assert "truth_by_step" not in file["groups/g"]
        assert row["share_best"] == pytest.approx(file["share_best"][()].mean())
        misses = abs(file["mean_belief"][0, :, -1] - file["truth_by_step"][0, :, -1])
        assert row["crowd_error"] == pytest.approx(misses.mean())
    assert "truth_by_step" not in datasets(program.run(BANDIT | CYCLE))


def test_the_examples_of_the_manual_do_what_it_says(program):
    page = (ROOT / "docs" / "dynamics.md").read_text(encoding="utf-8")
    examples = re.findall("```toml\n(.*?)```", page, re.DOTALL)
    moving, exploring, conformists = (program.json("summary", program.run(e)) for e in examples)
    assert moving[1]["error_high"] < moving[0]["error_low"]
    assert [row["share_best"] for row in exploring] == pytest.approx([0.95, 0.75], abs=0.01)
    assert conformists[1]["correct_high"] < conformists[0]["correct_low"]


FINAL = TWO | EVIDENCE | {"outcome.stop": True}
SWITCH = {"world.switch": 0.1, "world.states": [0.6, 0.4]}
REFUSED = [
    (COIN | FINAL | SWITCH, 'world.switch moves the truth; write "correct"'),
    (NORMAL | FINAL | {"world.drift": 1}, 'world.drift moves the truth; write "correct"'),
    (COIN | FINAL | {"belief.forget": 0.1}, 'lets evidence fade; write "correct"'),
    (BANDIT | FINAL | conforming("sequential"), 'sways choices; write "correct"'),
    (COIN | {"world.drift": 0.1}, "list its values in world.states"),
    (COIN | {"world.switch": 0.1}, "world.states must be given"),
    (COIN | without(SWITCH, "world.switch"), "world.states"),
    (COIN | SWITCH | {"world.bias": 0.5}, "must be one of world.states"),
    (COIN | SWITCH | {"world.states": [0.6]}, "from 2 to 100"),
    (COIN | SWITCH | {"world.states": [0.6, 0.6]}, "0.6 twice"),
    (COIN | SWITCH | {"world.states": [0.6, 2]}, "from 0 to 1"),
    (BANDIT | SWITCH | {"world.states": [[0.4, 0.6], [0.5]]}, "as many arms"),
    (BANDIT | BELL | {"world.sd": 1, "world.flips": 3}, "world.flips"),
    (BANDIT | {"outcome.choices_from": 101}, "after the last step, 100"),
    (BANDIT | {"outcome.choices_from": 1, "outcome.stop": "correct"}, "leave one of them out"),
    (COIN | {"outcome.choices_from": 1}, "outcome.choices_from"),
    (COIN | {"choice.conformity": 0.1}, "choice.conformity"),
    (BANDIT | {"choice.order": "sequential"}, "choice.order"),
    (COIN | TWO | {"belief.credence": 0.3, "belief.prior": "random"}, "keep one"),
    (COIN | TWO | {"belief.credence": 0.3, "belief.hypotheses": [0.1, 0.2, 0.6]}, "belief.prior"),
    (COIN | {"belief.forget": 1.5}, "from 0 to 1"),
]


@pytest.mark.parametrize(("settings", "advice"), REFUSED, ids=[advice for _, advice in REFUSED])
def test_what_means_nothing_is_refused(program, settings, advice):
    assert advice in program.refuses(settings | CYCLE)


def test_a_sequential_order_is_not_split(program):
    settings = BANDIT | CYCLE | {"choice.conformity": 0.1}
    assert 'choice.order = "simultaneous"' in program.refuses(settings, "--split", "network")
