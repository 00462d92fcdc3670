"""A replicate whose beliefs stop being numbers is marked as failed, and the others finish."""

import re

import numpy as np
import pytest
from results import assert_same_datasets, datasets

FAILED = 3

# Agents believe that the coin always or never shows heads, so one who sees both has nothing left.
STUDY = {
    "steps": 10,
    "replicates": 40,
    "network": {"kind": "cycle", "agents": 6},
    "world": {"bias": 1, "flips": 1},
    "belief": {"family": "grid", "hypotheses": [0, 1]},
    "social.rule": "none",
    "groups.stray.names": [4],
    "output": {"trajectories": "all"},
    "sweep": {"groups.stray.world.bias": [0.9, 1]},
}


def first_contradictions(program):
    """The step at which the stray agent has seen both sides, or 0. Any belief sees these flips."""
    sound = STUDY | {"belief": {}, "output": {"trajectories": "all", "variables": ["observed"]}}
    flips = datasets(program.run(sound))["agents/0/observed"][:, 1:, 4]
    differs = flips != flips[:, :1]
    return np.where(differs.any(axis=1), differs.argmax(axis=1) + 1, 0)


def test_the_other_replicates_finish(program):
    fails_at = first_contradictions(program)
    failed = fails_at > 0
    assert 5 < failed.sum() < 35
    done = program("run", program.write(STUDY), status=FAILED)
    step, replicate = re.search(
        r"agent 4 .* at step (\d+) of replicate (\d+)", done.stderr
    ).groups()
    assert fails_at[int(replicate)] == int(step)

    result = datasets(program.folder / "study.h5")
    assert result["failed"].tolist() == [failed.tolist(), [0] * 40]
    assert (result["last_step"][0] == np.where(failed, fails_at, 10)).all()
    assert (result["outcome"][0][failed] == -1).all()
    assert (result["outcome"][0][~failed] >= 0).all()
    lost = failed[:, None] & (np.arange(11) >= fails_at[:, None])
    for name in ("error", "share_right", "groups/rest/error"):
        assert (np.isnan(result[name][0]) == lost).all()

    some, none = program.json("summary", "study.h5")
    assert (some["failed"], some["replicates"]) == (failed.sum(), 40 - failed.sum())
    assert some["error"] == pytest.approx(result["error"][0, ~failed, -1].mean())
    assert (none["failed"], none["correct"]) == (0, 1)


@pytest.mark.parametrize("split", ["replicates", "network"])
def test_the_same_replicates_fail_on_any_ranks(program, split):
    alone = program.run(STUDY, status=FAILED)
    shared = program.run(STUDY, "--split", split, ranks=3, status=FAILED)
    assert_same_datasets(datasets(shared), datasets(alone))


def test_a_conjugate_belief_that_overflows_fails_too(program):
    """A gamma prior's mean is its shape over its rate, and linear pooling squares that."""
    extreme = {"shape": 1e100, "rate": {"choice": [1e-100, 1], "weights": [1, 9]}}
    settings = {"replicates": 20, "network": {"kind": "cycle", "agents": 4}, "belief": extreme}
    settings |= {"world": {"kind": "poisson", "rate": 1, "exposure": 0}, "social.rule": "linear"}
    result = datasets(program.run(settings, status=FAILED))
    assert 0 < result["failed"].sum() < 20
    assert (np.isnan(result["error"][0, :, -1]) == result["failed"][0]).all()


def test_no_other_rule_goes_on_from_a_product_beyond_the_largest_double(program):
    study = {
        "steps": 500,
        "network": {"kind": "complete", "agents": 8},
        "world.bias": 0.6,
        "social.rule": "multiplicative",
        "events.sober.social.rule": "geometric",
        "sweep": {"events.sober.step": [100, 450]},
    }
    done = program("run", program.write(study), "-o", "out.h5", status=FAILED)
    assert re.search("too certain .* at step 450", done.stderr)
    assert datasets(program.folder / "out.h5")["failed"].tolist() == [[0], [1]]
