"""`credence summary` as JSON, CSV and a table, against SciPy."""

import csv
import io
import re

import h5py
import pytest
from results import datasets
from scipy import stats

OUTCOMES = ["undecided", "correct", "wrong", "polarized"]
MISTRUST = {
    "steps": 1000,
    "replicates": 150,
    "network": {"kind": "complete", "agents": 4},
    "world": {"kind": "bandit", "arms": [0.6], "known": 0.5, "flips": 5},
    "belief": {"family": "grid", "hypotheses": [0.4, 0.6], "prior": "random"},
    "social.rule": "mistrust",
    "sweep": {"outcome.stop": [True, False], "social.mistrust": [0.5, 2]},
}
SMALL = {"steps": 3, "network": {"kind": "cycle", "agents": 4}, "world.bias": 0.6}


def figures(row, name):
    return row[name], row[f"{name}_low"], row[f"{name}_high"]


def mean_and_interval(sample):
    return sample.mean(), *stats.t.interval(0.95, len(sample) - 1, sample.mean(), stats.sem(sample))


def test_json_agrees_with_scipy(program):
    path = program.run(MISTRUST)
    result, rows = datasets(path), program.json("summary", path)
    axes = [(row["outcome.stop"], row["social.mistrust"]) for row in rows]
    assert axes == [(True, 0.5), (True, 2), (False, 0.5), (False, 2)]
    assert all(rows[1][name] > 0 for name in OUTCOMES[1:])
    for c, row in enumerate(rows):
        assert (row["replicates"], row["partial"]) == (150, False)
        for code, name in enumerate(OUTCOMES):
            test = stats.binomtest(int((result["outcome"][c] == code).sum()), 150)
            wilson = test.proportion_ci(method="wilson")
            assert figures(row, name) == pytest.approx((test.statistic, *wilson), abs=1e-12)
        for name in ["error", "spread"]:
            mean, low, high = mean_and_interval(result[name][c, :, -1])
            assert figures(row, name) == pytest.approx((mean, max(low, 0), high), rel=1e-9)
        steps = result["last_step"][c][result["outcome"][c] == 1]
        expected = pytest.approx(mean_and_interval(steps)) if row["outcome.stop"] else (None,) * 3
        assert figures(row, "steps_to_correct") == expected


def test_csv_and_the_table_hold_the_same_figures(program):
    done = program("run", program.write(MISTRUST), "--quiet")
    rows = program.json("summary", "study.h5")
    sheet = list(csv.DictReader(io.StringIO(program("summary", "study.h5", "--csv").stdout)))
    assert done.stdout == program("summary", "study.h5", ranks=2).stdout.replace("\r", "")
    header, *lines = (re.split(r"  +", line) for line in done.stdout.splitlines()[:5])
    for row, cells, line in zip(rows, sheet, lines, strict=True):
        assert list(cells) == list(row)
        assert cells == {k: "" if v is None else str(v).lower() for k, v in row.items()}
        shown = dict(zip(header, line, strict=True))
        assert shown["correct"] == "{:.3f} [{:.3f}, {:.3f}]".format(*figures(row, "correct"))
        assert float(shown["error"].split()[0]) == pytest.approx(row["error"], rel=0.005)


def test_a_step_limit_that_bites_gives_no_time(program):
    path = program.run(MISTRUST | {"steps": 8})
    row = program.json("summary", path)[0]
    assert row["correct"] > 0 and row["undecided"] > 0.01 and row["steps_to_correct"] is None
    assert (
        "2 conditions in which over 1% reached the step limit: raise steps"
        in program("summary", path).stdout
    )
    assert "raise steps" in program("summary", path, "--csv").stderr


def test_one_replicate_has_no_interval_for_a_mean(program):
    path = program.run(SMALL)
    (row,) = program.json("summary", path)
    assert figures(row, "error") == (datasets(path)["error"][0, 0, -1], None, None)


def test_labels_stay_text(program):
    labels = ["=1+1", 'a, "b"', "größer"]
    entries = [{"label": label, "world.flips": n} for n, label in enumerate(labels)]
    path = program.run(SMALL | {"sweep": {"my axis": entries}})
    assert [row["my axis"] for row in program.json("summary", path)] == labels
    sheet = csv.DictReader(io.StringIO(program("summary", path, "--csv").stdout))
    assert [row["my axis"] for row in sheet] == ["'=1+1", *labels[1:]]


def test_a_run_prints_only_the_start_of_a_long_summary(program):
    file = program.write(SMALL | {"sweep": {"world.flips": {"from": 1, "to": 70}}})
    assert "and 10 more" in program("run", file).stdout
    assert len(program("summary", "study.h5").stdout.splitlines()) == 72


def test_other_files_are_refused(program):
    path = program.run(SMALL)
    (program.folder / "cut.h5").write_bytes(path.read_bytes()[:3000])
    h5py.File(program.folder / "other.h5", "w").close()
    with h5py.File(path, "r+") as result:
        result.attrs["format_version"] = 99
    for name, message in [
        ("none.h5", "there is no result none.h5"),
        ("study.toml", "is not a result"),
        ("other.h5", "is not a result"),
        ("cut.h5", "truncated"),
        (path, "a later version"),
    ]:
        assert message in program("summary", name, status=2).stderr
