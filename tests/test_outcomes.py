"""Who is right, the outcomes and the four ways to stop, against the reference."""

import h5py
import pytest
from cases import (
    BANDIT,
    BETA,
    BOUNDED,
    COIN,
    COMPLETE,
    MISTRUST,
    NORMAL,
    PLAIN,
    POISSON,
    WEIGHTED,
    grid,
    in_groups,
    study,
    uniform,
)
from reference.check import check
from reference.outcomes import CORRECT, NONE, POLARIZED, UNDECIDED, WRONG
from results import datasets

STEPS = 25
SILENT = {"world.flips": 0}
EVIDENCE = {"social.rule": "evidence"}
LINEAR = {"social.rule": "linear"}
CYCLE = {"network.kind": "cycle", "network.agents": 4}
LOOSE = {"outcome.tolerance": 0.05}
CAMPS = COIN | BOUNDED | {"belief.mean": uniform(0.05, 0.95), "belief.strength": 1e4}
ZOLLMAN = BANDIT | grid(0.4, 0.6) | {"world.arms": [0.6], "world.known": 0.5, "world.flips": 2}
DIVIDED = ZOLLMAN | MISTRUST | {"social.mistrust": 2.5, "world.flips": 30}
TWO_ARMS = BETA | CYCLE | EVIDENCE | {"world.kind": "bandit", "world.arms": [0.5, 0.49]}
ZEALOTS = in_groups(BANDIT) | {"groups.liars.world.arms": [0.3]}
MISLED = {"groups.all.names": [0, 1, 2, 3], "groups.all.world.bias": 0.2}
SPAN = grid() | {"belief.hypotheses": {"from": 0.2, "to": 0.8, "count": 4}}

FINAL = {"outcome.stop": True}
ONCE_CORRECT = {"outcome.stop": "correct"}
CONSENSUS = {"outcome.stop": "consensus", "outcome.resolution": 0.01}
STILL = {"outcome.stop": "still", "outcome.change": 1e-4}

# Each case with its way to stop, an outcome that some replicate must reach, and whether it stops.
CASES = {
    "coin": (COIN | BETA | CYCLE | LOOSE, ONCE_CORRECT, CORRECT, True),
    "rate": (POISSON | CYCLE | EVIDENCE | grid(0.2, 0.6, 2), FINAL, CORRECT, True),
    "mean": (NORMAL | CYCLE | LINEAR | grid(-1, 0.6), FINAL, CORRECT, True),
    "still moving": (COIN | BETA | SILENT | WEIGHTED | LOOSE, ONCE_CORRECT, NONE, False),
    "never moving": (COIN | BETA | SILENT | CYCLE | EVIDENCE | LOOSE, ONCE_CORRECT, NONE, True),
    "silent grid": (COIN | SILENT | CYCLE | EVIDENCE | grid(0.2, 0.6), FINAL, UNDECIDED, True),
    "talking grid": (COIN | SILENT | WEIGHTED | LINEAR | grid(0.2, 0.6), FINAL, UNDECIDED, False),
    "agreed": (COIN | BETA | SILENT | CYCLE, CONSENSUS, NONE, True),
    "agreed while learning": (COIN | BETA | CYCLE | LOOSE, CONSENSUS, CORRECT, True),
    "agreed but for zealots": (
        COIN | BETA | COMPLETE | in_groups(COIN) | {"groups.liars.world.bias": 0.5},
        CONSENSUS,
        NONE,
        True,
    ),
    "at rest": (COIN | BETA | SILENT | CYCLE | {"social.anchor": 0.3}, STILL, NONE, True),
    "restless": (CAMPS | COMPLETE, STILL | {"outcome.change": 1}, POLARIZED, False),
    "misled": (COIN | CYCLE | MISLED | LOOSE, ONCE_CORRECT, NONE, False),
    "misled grid": (COIN | CYCLE | MISLED | EVIDENCE | grid(0.2, 0.6), ONCE_CORRECT, WRONG, False),
    "silent camps": (CAMPS | COMPLETE | SILENT, STILL, POLARIZED, True),
    "camps": (CAMPS | WEIGHTED | LOOSE, ONCE_CORRECT, POLARIZED, False),
    "camps with zealots": (CAMPS | PLAIN | in_groups(COIN), CONSENSUS, POLARIZED, False),
    "bandit": (ZOLLMAN | CYCLE | EVIDENCE, FINAL, CORRECT, True),
    "abandoned": (ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.59}, FINAL, WRONG, True),
    "left alone": (ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.59}, STILL, WRONG, True),
    "known is best": (ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.7}, FINAL, CORRECT, True),
    "explorers": (
        ZOLLMAN | CYCLE | EVIDENCE | {"world.known": 0.55, "choice.rule": "thompson"},
        FINAL,
        CORRECT,
        True,
    ),
    "two arms": (TWO_ARMS, ONCE_CORRECT, CORRECT, True),
    "mistrust": (DIVIDED | COMPLETE, FINAL, POLARIZED, True),
    "simultaneous": (DIVIDED | WEIGHTED | {"social.order": "simultaneous"}, FINAL, POLARIZED, True),
    "mistrust with zealots": (DIVIDED | PLAIN | ZEALOTS, ONCE_CORRECT, POLARIZED, False),
    "mistrust of coins": (COIN | CYCLE | MISTRUST | grid(0.4, 0.6), FINAL, CORRECT, True),
}


def test_replicates_stop_when_the_reference_does(program):
    cases = {name: case | stop for name, (case, stop, _, _) in CASES.items()}
    endings = check(program, cases, STEPS, replicates=4, every=5)
    reached = {(name, o, last < STEPS) for name in CASES for o, last in endings[name]}
    assert {(name, outcome, stops) for name, (*_, outcome, stops) in CASES.items()} <= reached


def test_outcomes_without_stop(program):
    cases = {name: case for name, (case, *_) in CASES.items()}
    endings = check(program, cases, steps=10, replicates=2, every=5)
    reached = {ending for of_case in endings.values() for ending in of_case}
    assert reached == {(outcome, 10) for outcome in (NONE, UNDECIDED, CORRECT, WRONG, POLARIZED)}


def test_a_replicate_ends_once_pooling_has_come_to_rest(program):
    case = COIN | BETA | SILENT | COMPLETE | {"outcome.tolerance": 1e-6} | ONCE_CORRECT
    abandoned = ZOLLMAN | COMPLETE | LINEAR | {"world.known": 0.595} | FINAL
    endings = check(program, {"coin": case, "bandit": abandoned}, steps=100, replicates=4, every=50)
    assert all(outcome == NONE and last < 100 for outcome, last in endings["coin"])
    assert any(outcome == WRONG and last < 100 for outcome, last in endings["bandit"])


SURE = {"outcome.threshold": 0.9}
ALL_FOUR = "correct wrong polarized undecided"
BY_CREDENCE = ("credence", "correct wrong undecided")
BY_CHOICE = ("choice", "correct wrong undecided")
BY_TOLERANCE = ("tolerance", "correct")
UNJUDGED = ("", "")
CRITERIA = {
    "beta": (COIN, UNJUDGED),
    "beta, tolerance": (COIN | LOOSE, BY_TOLERANCE),
    "beta, resolution": (COIN | BETA | {"outcome.resolution": 0.01}, ("", "polarized")),
    "bounded, tolerance": (CAMPS | LOOSE, ("tolerance", "correct polarized")),
    "list": (COIN | grid(0.2, 0.6), BY_CREDENCE),
    "list, tolerance": (COIN | grid(0.2, 0.6) | LOOSE, BY_TOLERANCE),
    "list with a rounded truth": (COIN | grid(0.2, 0.2 + 0.4), BY_CREDENCE),
    "list without the truth": (COIN | grid(0.2, 0.5), UNJUDGED),
    "list without the truth, tolerance": (COIN | grid(0.2, 0.58) | LOOSE, BY_TOLERANCE),
    "span": (COIN | SPAN, UNJUDGED),
    "span, tolerance": (COIN | SPAN | LOOSE, BY_TOLERANCE),
    "span, threshold": (COIN | SPAN | SURE, BY_CREDENCE),
    "mistrust": (COIN | grid(0.2, 0.6) | MISTRUST, ("credence", ALL_FOUR)),
    "bandit": (TWO_ARMS, BY_CHOICE),
    "bandit on a span": (ZOLLMAN | SPAN, BY_CHOICE),
}


def test_verdicts_are_given_only_where_they_are_defined(program):
    cases = {name: CYCLE | EVIDENCE | case for name, (case, _) in CRITERIA.items()}
    check(program, cases, steps=6, replicates=2, every=3)
    path = program.folder / "result1.h5"
    result = datasets(path)
    for c, row in enumerate(program.json("summary", path)):
        judged_by, verdicts = CRITERIA[row["case"]][1]
        assert (result["judged_by"][c], result["verdicts"][c]) == (judged_by, verdicts), row["case"]
        assert [name for name in ALL_FOUR.split() if row[name] is not None] == verdicts.split()
        assert (row["share_right"] is not None) == bool(judged_by)


def test_with_both_stated_the_threshold_judges_the_grids_that_hold_the_truth(program):
    settings = COIN | CYCLE | EVIDENCE | grid(0.2, 0.6) | LOOSE | SURE
    result = datasets(program.run(settings | {"sweep": {"world.bias": [0.6, 0.58]}}))
    assert list(result["judged_by"]) == ["credence", "tolerance"]
    assert "0.9" in result["criterion"][0] and "0.05" in result["criterion"][1]
    assert (result["outcome"] == CORRECT).all()


def test_in_a_bandit_a_truth_midway_between_two_hypotheses_has_both_right(program):
    alone = {"steps": 3000, "replicates": 40, "network.kind": "empty", "network.agents": 1}
    world = BANDIT | {"world.arms": [0.5], "world.known": 0.05}
    with h5py.File(program.run(alone | world | FINAL | EVIDENCE | grid(0.1, 0.4, 0.6))) as file:
        assert (file["outcome"][()] == CORRECT).all()
        assert set(file["mean_belief"][0, :, -1].round(1)) == {0.4, 0.6}


@pytest.mark.parametrize(
    ("case", "share_right"),
    [
        (COIN | {"world.bias": 0.7, "belief.mean": 0.8, "outcome.tolerance": 0.1}, 1),
        (COIN | {"world.bias": 0.7, "belief.mean": 0.8 + 1e-10, "outcome.tolerance": 0.1}, 0),
        (COIN | grid(0.3, 0.6) | SURE | {"belief.prior": [1, 9]}, 0),
        (COIN | grid(0.3, 0.6) | SURE | {"belief.prior": [1, 9 + 1e-8]}, 1),
    ],
)
def test_rounding_does_not_decide_who_is_right(program, case, share_right):
    result = datasets(program.run(study({"only": CYCLE | EVIDENCE | case}, steps=0)))
    assert result["share_right"].item() == share_right


def test_a_lone_replicate_is_polarized_like_one_among_many(program):
    case = DIVIDED | COMPLETE | FINAL | {"steps": 200}
    for seed in range(12):
        one, many = (
            datasets(program.run(case | {"seed": seed, "replicates": count})) for count in (1, 8)
        )
        for name in ("outcome", "last_step"):
            assert one[name][0, 0] == many[name][0, 0]
