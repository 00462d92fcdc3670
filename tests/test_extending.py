"""A run under --from has the bits of a fresh one, and says what it reused."""

import random
import re

import h5py
import pytest
from cases import COMPLETE, MODELS, PLAIN, SOCIETIES, uniform, write_inputs
from changing_link_cases import DROPS, RECORDS
from dynamic_cases import ALONE
from event_cases import ABSENCES, EVENTS
from formula_cases import random_models
from jobs import ENSEMBLE, OUT, QUICK, RUN, interrupt, the_error, work_files
from link_cases import FAILING, PAIRS
from results import assert_same_results

NETWORK = {"network.kind": "erdos-renyi", "network.agents": 9, "network.degree": 3}
COIN = {"world.bias": 0.6, "belief.alpha": uniform(1, 4)}
ZOLLMAN = {
    "world": {"kind": "bandit", "arms": [0.55], "known": 0.5, "flips": 20},
    "belief": {"family": "grid", "hypotheses": [0.45, 0.55], "prior": "random"},
    "social.rule": "evidence",
}
DEGROOT = COIN | {"world.flips": 0, "outcome.stop": "consensus", "outcome.resolution": 0.01}
SCORES = {"memory.s.per": "link", "memory.s.start": 1, "memory.s.next": "s / 2 + source.mean"}

# A case for each thing that has state, datasets or endings of its own.
FEATURES = {
    "stops": COMPLETE | ZOLLMAN | {"outcome.stop": True},
    "stops on a random network": NETWORK | ZOLLMAN | {"outcome.stop": True},
    "consensus": NETWORK | DEGROOT,
    "first correct": PLAIN | COIN | {"outcome.tolerance": 0.03, "outcome.stop": "correct"},
    "memories of random links": NETWORK | COIN | SCORES | {"social.trust": "s"},
    "drift": ALONE["drift"],
    "a switch": ALONE["switch bandit"] | {"belief.forget": 0.1},
    "conformity": ALONE["simultaneous exploring"],
    "a share": NETWORK | COIN | {"groups.deaf.share": 0.3, "groups.deaf.social.self_weight": 1},
    "failing links": NETWORK | COIN | FAILING,
    "pairs": NETWORK | COIN | PAIRS,
    "contacts": COIN | RECORDS[1],
    "rewiring": NETWORK | COIN | {"links.drop": DROPS[0], "links.replace": "friend"},
} | random_models(4)
FEATURES |= {f"event: {name}": case for name, case in (EVENTS | ABSENCES).items()}
FEATURES |= {
    name: ALONE[name]
    for name in ["drift", "switch bandit", "forget coin grid linear", "simultaneous", "share_best"]
}


def random_case(rng):
    if rng.random() < 0.6:
        return rng.choice(list(FEATURES.values()))
    model = rng.choice(list(MODELS.values()))
    society = rng.choice(["plain", "weighted", "groups", "complete", "complete-groups"])
    return model | SOCIETIES[society](model)


def random_keys(rng):
    return {
        "seed": rng.choice([1, 1, 1, 2]),
        "steps": rng.choice([0, 3, 5, 6, 12, 13, 24]),
        "replicates": rng.choice([1, 3, 9, 20]),
        "output.every": rng.choice([0, 1, 1, 3, 6]),
        "output.trajectories": rng.choice([0, 1, 2, "all"]),
        "output.variables": rng.choice([["mean"], ["sd", "observed"], ["mean", "sd", "observed"]]),
        "output.agents": rng.choice(["all", "all", "all", 3]),
        "output.edges": rng.random() < 0.7,
        "output.metrics": rng.random() < 0.3,
        "output.state": rng.random() < 0.8,
    }


def changed(keys, cases, rng):
    """Often more steps and replicates, any other key or two, and other conditions."""
    others = random_keys(rng)
    keys = keys | {key: others[key] for key in rng.sample(sorted(others), rng.randint(0, 2))}
    keys["steps"] += rng.choice([0, 1, 6, 12])
    keys["replicates"] += rng.choice([0, 0, 2])
    cases = [*rng.sample(cases, rng.randint(len(cases) - 2, len(cases))), random_case(rng)]
    return keys, rng.sample(cases, len(cases))


def within(steps, case):
    """Without what would come after the last step, so that a longer run branches."""
    starts = [key for key in case if key.endswith((".step", ".choices_from"))]
    late = tuple(key.removesuffix("step") for key in starts if case[key] > steps)
    return {key: value for key, value in case.items() if not key.startswith(late)}


def sweep(keys, cases):
    cases = [within(keys["steps"], case) for case in cases]
    return keys | {"sweep": {"case": [{"label": f"case {c}"} | x for c, x in enumerate(cases)]}}


def extend(program, old, settings, *flags, ranks=None):
    """The result of a run from `old`, having checked it, and the notes of its job."""
    before = old.read_bytes()
    fresh = program.run(settings)
    out = fresh.with_suffix(".extended.h5")
    notes = program("run", "study.toml", "--from", old, "-o", out, *flags, ranks=ranks).stderr
    assert_same_results(out, fresh)
    assert old.read_bytes() == before
    return out, notes


def reused(notes):
    """How many replicates were taken whole, and how many went on from their states."""
    whole, part = re.search(r"reusing (\d+) of .*?(?:steps? of (\d+))?$", notes, re.M).groups()
    return int(whole), int(part or 0)


@pytest.mark.parametrize("ranks", [None, 2])
def test_random_changes_give_the_bits_of_a_fresh_run(program, ranks):
    write_inputs(program)
    counts = []
    for seed in range(100, 104) if ranks else range(10):
        rng = random.Random(seed)
        keys, cases = random_keys(rng), [random_case(rng) for _ in range(6)]
        result = program.run(sweep(keys, cases))
        for flags in [], ["--split", "network"] if ranks else []:
            keys, cases = changed(keys, cases, rng)
            if flags:
                cases = [case for case in cases if "social.mistrust" not in case]
            result, notes = extend(program, result, sweep(keys, cases), *flags, ranks=ranks)
            counts.append(reused(notes))
    whole, continued = zip(*counts, strict=True)
    assert sum(whole) > 0 and sum(continued) > 0


@pytest.mark.parametrize("steps", [1, 3, 12])
def test_every_feature_goes_on_from_its_state(program, steps):
    write_inputs(program)
    cases = list(FEATURES.values())
    keys = {"steps": steps, "replicates": 5, "output": {"state": True, "trajectories": 2}}
    old = program.run(sweep(keys, cases))
    _, notes = extend(program, old, sweep(keys | {"steps": 30}, cases[::-1]))
    assert sum(reused(notes)) > (4 if steps == 12 else 2) * len(cases)


SMALL = NETWORK | COIN | {"steps": 1000, "replicates": 10}
STATE = {"output.state": True}
A = {"memory.a.next": "a + mean"}
B = {"memory.b.next": "b + a", "measures.total": "b"}
FLIPS = "sweep.'world.flips'"


@pytest.mark.parametrize(
    ("old", "new", "counts", "reason"),
    [
        ({}, {"replicates": 11}, (10, 0), "1 replicate afresh: there were fewer replicates"),
        (STATE, STATE | {"steps": 1100}, (0, 10), "the first 1,000 steps of 10"),
        (STATE, STATE | {"steps": 7000}, (0, 10), "the first 1,000 steps of 10"),
        (STATE, {"steps": 1100}, (0, 0), "output.every is now 11; set it to 10 as before"),
        ({}, {"steps": 1100, "output.every": 10}, (0, 0), "output.state was false"),
        ({}, {"steps": 500, "output.every": 10}, (0, 0), "went past the new last step"),
        ({}, {"output.trajectories": 3}, (8, 0), "2 replicates afresh: the agents were not"),
        ({}, {"output.variables": ["sd"]}, (9, 0), "the variable sd was not recorded"),
        ({}, {"output.metrics": True}, (0, 0), "output.metrics was false"),
        ({}, {"world.bias": 0.7}, (0, 0), "world.bias was 0.6 and is now 0.7"),
        ({}, {"world.flips": 10.0}, (10, 0), ""),
        ({}, {FLIPS: [3, 10]}, (10, 0), "10 replicates afresh: the condition is new"),
        (A | B, B | A, (0, 0), "the order of [memory] was a, b and is now b, a"),
    ],
)
def test_the_job_says_what_it_reused_and_why_not_the_rest(program, old, new, counts, reason):
    _, notes = extend(program, program.run(SMALL | old), SMALL | new)
    assert reused(notes) == counts
    assert reason in notes


def test_a_truth_that_stood_still_is_filled_in_beside_one_that_moves(program):
    switching = {"world.switch": 0.1, "world.states": [0.6, 0.3]}
    old = program.run(SMALL)
    _, notes = extend(program, old, sweep(SMALL, [switching, {"world.flips": 10}]))
    assert reused(notes) == (10, 0)


def test_a_file_counts_by_what_it_holds(program):
    settings = COIN | {"network.file": "ties.txt", "steps": 3}
    program.write("1 2\n2 3\n", "ties.txt")
    program.write("1 2\n2 3\n", "copy.txt")
    old = program.run(settings)
    assert reused(extend(program, old, settings | {"network.file": "copy.txt"})[1]) == (1, 0)
    program.write("1 2\n1 3\n", "ties.txt")
    assert "afresh: the condition is new (the file ties.txt" in extend(program, old, settings)[1]


def test_the_values_are_copied_and_not_computed(program):
    old = program.run(SMALL)
    with h5py.File(old, "r+") as file:
        file["error"][0, 3, 7] = 42
    with h5py.File(program.run(SMALL | {"replicates": 11}, "--from", old)) as file:
        assert file["error"][0, 3, 7] == 42


def test_failed_replicates_fail_again_at_the_same_steps(program):
    only_heads = {"world.bias": 0.55, "measures.m": "1 / (observed - 10)"}
    settings = SMALL | STATE | only_heads | {"steps": 20}
    old = program.run(settings, status=3)
    fresh = program.run(settings | {"steps": 60}, status=3)
    assert_same_results(program.run(settings | {"steps": 60}, "--from", old, status=3), fresh)
    with h5py.File(old) as first, h5py.File(fresh) as second:
        assert 0 < first["failed"][()].sum() < second["failed"][()].sum()


def test_it_resumes_without_the_old_file(program):
    settings = ENSEMBLE | {"output": ENSEMBLE["output"] | {"state": True}}
    old = program.run(settings | {"steps": 2000, "replicates": 100})
    fresh = program.run(settings)
    interrupt(program, "--from", old)
    old.unlink()
    assert "resuming" in program(*RUN, "--from", old, "--resume", ranks=2).stderr
    assert_same_results(program.folder / OUT, fresh)
    assert work_files(program) == [OUT]


def test_the_old_file_is_an_input(program):
    old = program.run(QUICK)
    before = old.read_bytes()
    (program.folder / "link.h5").symlink_to(old)
    for output in old, "link.h5":
        done = program("run", "study.toml", "--from", old, "-o", output, "--overwrite", status=2)
        assert "input" in the_error(done.stderr)
    assert old.read_bytes() == before


def test_what_is_no_finished_result_is_refused(program):
    assert "no such file" in program.refuses(QUICK, "--from", "missing.h5")
    assert "no result of `credence run`" in program.refuses(QUICK, "--from", "study.toml")
    program.write(ENSEMBLE)
    interrupt(program)
    for name in OUT, OUT + ".partial":
        assert "first finish it with --resume" in program.refuses(ENSEMBLE, "--from", name)


@pytest.mark.parametrize(
    ("new", "change"),
    [
        (A | B | {"steps": 2000}, "steps was 1000 and is now 2000"),
        (A | B | {"social.rule": "linear"}, 'social.rule was "average" and is now "linear"'),
        (B | A, "the order of [memory] was a, b and is now b, a"),
    ],
)
def test_a_refused_resume_names_only_what_the_user_changed(program, new, change):
    program.write(SMALL | A | B)
    program(*RUN)
    program.write(SMALL | new)
    error = the_error(program(*RUN, "--resume", status=2).stderr)
    assert f"cannot resume {OUT}: {change}. To reuse its work, give --from {OUT}" in error


def test_a_refused_resume_shows_the_change_within_a_long_axis(program):
    cases = [{"world.flips": flips} for flips in range(1, 9)]
    program.write(sweep(SMALL, cases))
    program(*RUN)
    program.write(sweep(SMALL, [*cases[:-1], {"world.flips": 30}]))
    error = the_error(program(*RUN, "--resume", status=2).stderr)
    assert 'was … "world.flips" = 8 }] and is now … "world.flips" = 30 }]' in error
