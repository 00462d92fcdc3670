"""`credence summary` as JSON, CSV and a table, against SciPy."""

import contextlib
import csv
import fcntl
import io
import os
import pty
import re
import shutil
import struct
import subprocess
import termios

import h5py
import numpy as np
import pytest
from conftest import ROOT
from results import datasets
from scipy import stats

VERSION_1 = ROOT / "tests" / "data" / "version1"
OUTCOMES = ["undecided", "correct", "wrong", "polarized"]
MEASURES = ["error", "crowd_error", "spread", "mean_belief", "share_right"]
NOTHING = (None, None, None)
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
COIN = SMALL | {"steps": 30, "replicates": 40}


def figures(row, name):
    return row[name], row[f"{name}_low"], row[f"{name}_high"]


def mean_and_interval(sample, least=-np.inf, most=np.inf):
    half = stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)
    mean = sample.mean()
    return pytest.approx((mean, max(least, mean - half), min(most, mean + half)), rel=1e-9)


def share_and_interval(hits):
    test = stats.binomtest(int(hits.sum()), len(hits))
    return pytest.approx((test.statistic, *test.proportion_ci(method="wilson")), abs=1e-12)


def sheet(program, *arguments):
    return list(csv.DictReader(io.StringIO(program("summary", *arguments, "--csv").stdout)))


def table(text, rows):
    """The cells of each row by heading, and the lines under them."""
    header, *lines = (re.split(r"  +", line) for line in text.splitlines()[: rows + 1])
    return [dict(zip(header, line, strict=True)) for line in lines], text.splitlines()[rows + 1 :]


def test_json_agrees_with_scipy(program):
    path = program.run(MISTRUST)
    result, rows = datasets(path), program.json("summary", path)
    axes = [(row["outcome.stop"], row["social.mistrust"]) for row in rows]
    assert axes == [(True, 0.5), (True, 2), (False, 0.5), (False, 2)]
    assert all(rows[1][name] > 0 for name in OUTCOMES[1:])
    for c, row in enumerate(rows):
        assert (row["replicates"], row["failed"], row["partial"]) == (150, 0, False)
        for code, name in enumerate(OUTCOMES):
            assert figures(row, name) == share_and_interval(result["outcome"][c] == code)
        last = {name: result[name][c, :, -1] for name in MEASURES if name in result}
        last["crowd_error"] = abs(last["mean_belief"] - 0.6)
        for name, values in last.items():
            most = 1 if name == "share_right" else np.inf
            assert figures(row, name) == mean_and_interval(values, 0, most)
        steps, correct = result["last_step"][c], result["outcome"][c] == 1
        if row["outcome.stop"]:
            assert figures(row, "stopped") == share_and_interval(steps < 1000)
            assert figures(row, "steps_to_stop") == mean_and_interval(steps)
            assert figures(row, "steps_to_correct") == mean_and_interval(steps[correct])
            assert row["steps_to_correct_replicates"] == correct.sum()
        else:
            for name in ["stopped", "steps_to_stop", "median_steps", "steps_to_correct"]:
                assert figures(row, name) == NOTHING
        assert row["ever_correct"] is row["clusters"] is row["share_best"] is None


def test_csv_and_the_table_hold_the_same_figures(program):
    done = program("run", program.write(MISTRUST), "--quiet")
    rows = program.json("summary", "study.h5")
    assert done.stdout == program("summary", "study.h5", ranks=2).stdout.replace("\r", "")
    lines, (criterion,) = table(done.stdout, 4)
    assert "0.99" in criterion and list(lines[0])[3] == "correct"
    for row, cells, shown in zip(rows, sheet(program, "study.h5"), lines, strict=True):
        assert list(cells) == list(row)
        assert cells == {k: "" if v is None else str(v).lower() for k, v in row.items()}
        assert shown["correct"] == "{:.3f} [{:.3f}, {:.3f}]".format(*figures(row, "correct"))
        if row["outcome.stop"]:
            assert shown["steps_to_correct"].endswith(f" of {row['steps_to_correct_replicates']}")
            assert shown["error"] == "-"
        else:
            assert float(shown["error"].split()[0]) == pytest.approx(row["error"], rel=0.005)


def test_verdicts_are_null_unless_a_condition_can_give_them(program):
    judged = [{"label": "no"}, {"label": "yes", "outcome.tolerance": 0.03}]
    path = program.run(COIN | {"sweep": {"judged": judged}})
    unjudged, tolerant = program.json("summary", path)
    assert [unjudged[name] for name in [*OUTCOMES, "share_right"]] == [None] * 5
    assert [name for name in OUTCOMES if tolerant[name] is not None] == ["correct"]
    correct = datasets(path)["outcome"][1] == 1
    assert 0 < correct.sum() < 40 and figures(tolerant, "correct") == share_and_interval(correct)
    (first, _), remarks = table(program("summary", path).stdout, 2)
    assert list(first) == ["judged", "outcome.tolerance", "replicates", *MEASURES, "correct"]
    assert re.fullmatch(r"judged = yes.*: .*within 0\.03.*", remarks[-1])
    words = [row["outcome"] for row in sheet(program, path, "--replicates")]
    assert words == [""] * 40 + ["correct" if hit else "not_correct" for hit in correct]


@pytest.mark.parametrize("steps", [4, 9, 11, 1000])
def test_times_that_the_step_limit_cuts_off(program, steps):
    study = MISTRUST | {"sweep": {}, "outcome.stop": True, "social.mistrust": 2, "replicates": 50}
    times = datasets(program.run(study))["last_step"][0]
    path = program.run(study | {"steps": steps})
    (row,), stopped = program.json("summary", path), times < steps
    assert figures(row, "stopped") == share_and_interval(stopped)
    assert (row["steps_to_stop"] is None) == (row["steps_to_correct"] is None) == (steps < 1000)
    assert ("raise steps" in program("summary", path, "--csv").stderr) == (steps < 1000)
    low, high = stats.quantile_test(times).confidence_interval()
    expected = (np.median(times), low, high if high < steps else None)
    assert figures(row, "median_steps") == (expected if stopped.mean() > 0.5 else NOTHING)


def test_a_stop_on_the_way_gives_only_times(program):
    ways = [
        {"label": "correct", "outcome.stop": "correct"},
        {"label": "consensus", "outcome.stop": "consensus", "outcome.resolution": 0.02},
    ]
    path = program.run(COIN | {"outcome.tolerance": 0.02, "sweep": {"until": ways}})
    correct, consensus = rows = program.json("summary", path)
    for row in rows:
        assert {row[name] for name in [*OUTCOMES, *MEASURES, "clusters"]} == {None}
        assert row["median_steps"] > 0
    ever = datasets(path)["outcome"][0] == 1
    assert figures(correct, "ever_correct") == share_and_interval(ever)
    assert consensus["ever_correct"] is consensus["steps_to_correct"] is None
    each = sheet(program, path, "--replicates")
    assert [row["outcome"] for row in each[:40]] == np.where(
        ever, "ever_correct", "never_correct"
    ).tolist()
    assert {row["error"] for row in each} == {""}


def test_a_group_is_described_where_it_has_members(program):
    few = {"share": 0.15, "world.flips": 500, "social.self_weight": 0.99}
    path = program.run(COIN | {"outcome.tolerance": 0.005, "groups": {"few": few}})
    result, (row,) = datasets(path), program.json("summary", path, "--group", "few")
    error = result["groups/few/error"][0, :, -1]
    there = ~np.isnan(error)
    assert 10 < row["replicates"] == there.sum() < 40
    assert figures(row, "error") == mean_and_interval(error[there], 0)
    assert figures(row, "correct") == share_and_interval(error[there] <= 0.005)
    assert (
        f"{40 - there.sum()} replicates in which the group is empty"
        in program("summary", path, "--group=few").stdout
    )
    assert "has few, rest" in program("summary", path, "--group", "many", status=2).stderr


def test_a_row_for_each_replicate(program):
    path = program.run(MISTRUST | {"replicates": 20, "output.metrics": True})
    result, rows = datasets(path), sheet(program, path, "--replicates")
    columns = {name: np.reshape([row[name] for row in rows], (4, 20)) for name in rows[0]}
    assert np.array_equal(columns["outcome"], np.array(OUTCOMES)[result["outcome"]])
    assert np.array_equal(columns["last_step"].astype(int), result["last_step"])
    assert np.array_equal(columns["stopped"] == "1", result["last_step"] < 1000)
    assert np.array_equal(columns["error"].astype(float), result["error"][:, :, -1])
    assert set(columns["edges"].flat) == {"6.0"} and columns["replicate"][3, 7] == "7"
    assert "--csv" in program("summary", path, "--replicates", status=2).stderr


def test_results_larger_than_one_read(program):
    lone = {"steps": 1, "network": {"kind": "empty", "agents": 1}, "output.trajectories": 0}
    for conditions, replicates in [(2, 70_000), (700, 100)]:
        sweep = {"world.bias": {"from": 0.1, "to": 0.9, "count": conditions}}
        path = program.run(lone | {"replicates": replicates, "sweep": sweep})
        errors = [row["error"] for row in program.json("summary", path)]
        assert errors == pytest.approx(datasets(path)["error"][:, :, -1].mean(axis=1), rel=1e-10)


def test_the_ends_of_an_interval_are_told_apart(program):
    world = {"kind": "normal", "mean": 1234.5, "sd": 0.01}
    study = {"world": world, "belief": {"mean": 0, "sd": 1e4}, "network": SMALL["network"]}
    path = program.run(study | {"replicates": 10})
    (shown,), _ = table(program("summary", path).stdout, 1)
    printed = [float(number) for number in re.findall(r"[\d.]+", shown["mean_belief"])]
    value, low, high = exact = figures(program.json("summary", path)[0], "mean_belief")
    assert printed == pytest.approx(exact, abs=(high - low) / 4)


def test_a_narrow_terminal_gets_several_tables(program):
    path = program.run(MISTRUST | {"replicates": 10})
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 90, 0, 0))
    subprocess.run(program.command("summary", path), stdout=terminal, check=True)
    os.close(terminal)
    text = ""
    with (
        os.fdopen(reader) as screen,
        contextlib.suppress(OSError),
    ):  # its way to say that it is over
        for line in screen:
            text += line
    parts = [table(part, 4)[0] for part in text.split("\n\n")]
    joined = [{k: v for row in rows for k, v in row.items()} for rows in zip(*parts, strict=True)]
    assert len(parts) > 2 and joined == table(program("summary", path).stdout, 4)[0]
    assert max(map(len, text.splitlines()[:-1])) <= 90


def test_a_version_1_result_keeps_its_verdicts(program):
    for name in ["groups.h5", "bandit.h5", "stopped.h5"]:
        result = datasets(VERSION_1 / name)
        for row, outcomes in zip(
            program.json("summary", VERSION_1 / name), result["outcome"], strict=True
        ):
            for code, verdict in enumerate(OUTCOMES):
                assert figures(row, verdict) == share_and_interval(outcomes == code)
            assert row["error"] > 0 and (row["steps_to_correct"] is None) == (name == "groups.h5")
    rest = program.json("summary", VERSION_1 / "groups.h5", "--group", "rest")
    assert {row["correct"] for row in rest} == {None} and any(row["error"] for row in rest)


def test_a_version_1_axis_may_have_the_name_of_a_later_column(program):
    path = shutil.copy(VERSION_1 / "bandit.h5", program.folder)
    with h5py.File(path, "r+") as result:
        result.move("network.kind", "failed")
        result.attrs["axes"] = "failed"
    row = program.json("summary", path)[1]
    assert (row["failed"], row["failed_measured"], row["replicates"]) == ("cycle", 0, 30)


def test_the_summary_says_when_another_run_is_to_replace_the_result(program):
    path = program.run(SMALL)
    for end in ["partial", "checkpoint"]:
        shutil.copy(VERSION_1 / f"unfinished-bandit.h5.{end}", f"{path}.{end}")
    assert re.search(
        f"older result.*summary .*{path.name}.partial", program("summary", path).stdout
    )
    assert "older result" in program("summary", path, "--json").stderr
    assert [row["partial"] for row in program.json("summary", f"{path}.partial")] == [True] * 3


def test_one_replicate_has_no_interval_for_a_mean(program):
    path = program.run(SMALL)
    (row,) = program.json("summary", path)
    assert figures(row, "error") == (datasets(path)["error"][0, 0, -1], None, None)


def test_labels_stay_text(program):
    labels = ["=1+1", 'a, "b"', "größer"]
    entries = [{"label": label, "world.flips": n} for n, label in enumerate(labels)]
    path = program.run(SMALL | {"sweep": {"my axis": entries}})
    assert [row["my axis"] for row in program.json("summary", path)] == labels
    for flags in [[], ["--replicates"]]:
        assert [row["my axis"] for row in sheet(program, path, *flags)] == ["'=1+1", *labels[1:]]


def test_a_run_prints_only_the_start_of_a_long_summary(program):
    file = program.write(SMALL | {"sweep": {"world.flips": {"from": 1, "to": 70}}})
    assert "and 10 more" in program("run", file).stdout
    assert table(program("summary", "study.h5").stdout, 70)[0][-1]["world.flips"] == "70"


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


def test_a_moving_truth_is_mentioned_and_rounding_is_no_spread(program):
    study = COIN | {
        "network": {"kind": "complete", "agents": 40},
        "belief": {"forget": 0.1, "alpha": {"uniform": [1, 9]}},
        "events": {"turn": {"step": 2, "world": {"bias": 0.3}}},
    }
    path = program.run(study)
    assert 0 < program.json("summary", path)[0]["spread"] < 1e-15
    (row,), remarks = table(program("summary", path).stdout, 1)
    assert row["spread"] == "0"
    assert "the truth changes" in remarks[-1]
