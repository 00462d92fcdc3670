"""The effective number of opinion clusters, and polarization by it, against NumPy."""

import numpy as np
import pytest
from cases import uniform
from results import assert_same_datasets, datasets

OPINIONS = {"world": {"bias": 0.5, "flips": 0}, "belief.mean": uniform(0.001, 0.999)}
LAST_STEP = {"output": {"every": 0, "trajectories": "all", "edges": False}}


def clusters(means, resolution):
    """From all pairs."""
    return 1 / (np.abs(means[:, None] - means) <= resolution + 1e-12).mean()


def is_polarized(means, resolution):
    coarse = clusters(means, resolution)
    return coarse >= 1.2 and clusters(means, resolution / 2) <= 1.25 * coarse


SOCIETY = {
    "steps": 60,
    "replicates": 10,
    "network": {"kind": "watts-strogatz", "agents": 150, "degree": 40, "rewire": 0.5},
    "social.rule": "bounded-confidence",
    "groups": {"hidden": {"count": 20, "counted": False}, "sample": {"share": 0.3}},
    "sweep": {"social.confidence": [0.02, 0.12, 0.2, 0.5]},
}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--split network --partition metis", {"ranks": 2}),
        ("--split network", {"ranks": 3, "env": {"CREDENCE_WHOLE_LIMIT": "0"}}),
    ],
    ids=["whole", "split", "in parts"],
)
def test_clusters_and_camps_agree_with_numpy(program, flags, options):
    result = datasets(program.run(OPINIONS | LAST_STEP | SOCIETY, *flags.split(), **options))
    assert set(result["outcome"].ravel()) == {-1, 3}
    for c, confidence in enumerate(result["social.confidence"]):
        hidden, sample = (result[f"agents/{c}/{name}"] == 1 for name in ("group", "views/sample"))
        for path, who in [("", ~hidden), ("groups/hidden/", hidden), ("groups/sample/", sample)]:
            for r, means in enumerate(result[f"agents/{c}/mean"][:, -1]):
                opinions = (means[who[r]], confidence / 2)
                assert result[path + "clusters"][c, r] == pytest.approx(clusters(*opinions), 1e-12)
                assert result[path + "outcome"][c, r] == (3 if is_polarized(*opinions) else -1)


def at_the_start(program, agents, settings, *flags, **options):
    network = {"steps": 0, "network": {"kind": "empty", "agents": agents}}
    return datasets(program.run(OPINIONS | LAST_STEP | network | settings, *flags, **options))


@pytest.mark.parametrize(
    ("dissenters", "expected", "outcome"), [(0, 1, -1), (1, 1.0202, -1), (50, 2, 3)]
)
def test_two_camps_and_one_straggler(program, dissenters, expected, outcome):
    camps = {"belief.mean": 0.3, "groups.others": {"count": dissenters, "belief.mean": 0.7}}
    result = at_the_start(program, 100, camps | {"outcome.resolution": 0.1})
    assert result["clusters"].item() == pytest.approx(expected, abs=1e-4)
    assert result["outcome"].item() == outcome


def test_one_wide_bell_is_not_polarized(program):
    bell = {"belief.mean": {"beta": [5, 5]}, "outcome.resolution": 0.05}
    result = at_the_start(program, 1000, bell)
    assert result["clusters"].item() > 3
    assert result["outcome"].item() == -1


def test_means_exactly_the_resolution_apart_are_together(program):
    camps = {"belief.mean": 0.7, "groups.others": {"count": 5, "belief.mean": 0.8}}
    assert at_the_start(program, 10, camps | {"outcome.resolution": 0.1})["clusters"].item() == 1


def test_the_resolution_defaults_to_half_the_mean_confidence(program):
    program.write("name,reach\n" + "".join(f"{a},{a % 2 * 0.4}\n" for a in range(200)), "reach.csv")
    social = {"rule": "bounded-confidence", "confidence": {"column": "reach"}}
    for reach in [social, social | {"confidence": uniform(0.1, 0.3)}]:
        table = {"agents.file": "reach.csv"} if reach is social else {}
        result = at_the_start(program, 200, {"social": reach} | table)
        expected = clusters(result["agents/0/mean"][0, 0], 0.1)
        assert result["clusters"].item() == pytest.approx(expected, rel=0.05)


def test_a_large_population_is_sampled_alike_on_any_ranks(program):
    """Two uniform draws lie within r of each other with chance 2r − r²."""
    settings = {"outcome.resolution": 0.1}
    whole = at_the_start(program, 300_000, settings)
    assert whole["clusters"].item() == pytest.approx(1 / 0.19, rel=0.01)
    split = at_the_start(program, 300_000, settings, "--split", "network", ranks=3)
    assert_same_datasets(split, whole)
