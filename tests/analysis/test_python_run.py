"""Running the program from Python."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tomllib
from conftest import ROOT
from package import COIN, SOURCE, credence

LONG = COIN | {"steps": 10**9, "replicates": 1, "output": {"every": 0}}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_dict_a_file_and_two_ranks_give_the_same(program, capsys):
    from_file = credence.run(program.write(COIN | {"steps": 3}), set={"steps": 12}, quiet=True)
    assert from_file.path == program.folder / "study.h5"
    assert capsys.readouterr().err == ""
    from_dict = credence.run(COIN, ranks=2)
    assert from_dict.attrs["ranks"] == 2 and from_dict.data.equals(from_file.data)
    assert "on 2 ranks" in (shown := capsys.readouterr().err) and "\r[" in shown
    assert sorted(os.listdir()) == ["study.h5", "study.toml"]


def test_a_dict_keeps_its_order_and_its_paths_start_here(program):
    program.write("a b\nb c\n", 'the "net".txt')
    sweep = {
        "world": {"flips": {"from": 1, "to": 2}, "bias": np.array([0.2, 0.7])},
        "pool": [{"label": "a\\b", "social.rule": "none"}],
        "belief.alpha": range(1, 3),
    }
    settings = {"network": {"file": Path('the "net".txt')}, "sweep": sweep, "steps": np.int64(2)}
    result = credence.run(settings)
    assert list(result.sweep.axes) == ["world.flips", "world.bias", "pool", "belief.alpha"]
    assert result.sweep.axes["pool"].tolist() == ["a\\b"]
    assert result.agents(0).agent.values.tolist() == ["a", "b", "c"]


def test_any_text_or_number_survives_as_toml():
    from credence.settings import to_toml

    text = "".join(map(chr, range(300))) + "😀"
    settings = {text: {"a.b": [text, 1e-300, float("inf"), True, {"x": {}}], "empty": {}}, "n": -1}
    assert tomllib.loads(to_toml(settings)) == settings
    with pytest.raises(credence.InputError, match="world.bias is None"):
        to_toml({"world": {"bias": None}})


@pytest.mark.parametrize("ranks", [None, 2])
def test_wrong_settings_raise_the_programs_message_alone(ranks, capsys):
    with pytest.raises(credence.InputError, match=r"^settings: world.bias .*1\.5$"):
        credence.run(COIN | {"world": {"bias": 1.5}}, "out.h5", ranks=ranks)
    assert "world.bias" not in capsys.readouterr().err
    assert os.listdir() == []


def test_a_result_is_replaced_only_on_request_and_its_old_reader_says_so():
    old = credence.run(COIN, "out.h5")
    with pytest.raises(credence.InputError, match="overwrite"):
        credence.run(COIN | {"seed": 2}, "out.h5")
    assert credence.run(COIN, "out.h5", resume=True).settings["seed"] == 1
    assert credence.run(COIN | {"seed": 2}, "out.h5", overwrite=True).settings["seed"] == 2
    with pytest.raises(credence.InputError, match="replaced"):
        old.summary()


def test_an_interrupt_leaves_a_checkpoint_and_a_time_limit_raises_stopped():
    job = subprocess.Popen(
        [sys.executable, "-c", f"import credence; credence.run({LONG}, 'out.h5')"],
        env=os.environ | {"PYTHONPATH": SOURCE},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while job.stderr.read(1) not in (b"%", b""):
        pass
    job.send_signal(signal.SIGINT)
    messages = job.communicate(timeout=60)[1]
    assert b"stopped at a checkpoint" in messages and b"KeyboardInterrupt" in messages
    with pytest.raises(credence.InputError, match="unfinished"):
        credence.open("out.h5")
    with pytest.raises(credence.Stopped, match="resume=True"):
        credence.run(LONG, "out.h5", resume=True, time_limit="2s")


def test_other_failures_raise_job_error(program, monkeypatch):
    stand_in = program.write("#!/bin/sh\necho 'credence: error: disk full' >&2; exit 1\n", "fails")
    stand_in.chmod(0o755)
    monkeypatch.setenv("CREDENCE", str(stand_in))
    with pytest.raises(credence.JobError, match="^disk full$"):
        credence.run(COIN)


def test_the_program_is_found_on_path_or_its_absence_explained(program, monkeypatch):
    result = credence.run(COIN)
    monkeypatch.setenv("CREDENCE", "absent")
    with pytest.raises(credence.ProgramNotFound, match="CREDENCE is set to absent"):
        result.summary()
    monkeypatch.delenv("CREDENCE")
    monkeypatch.setenv("PATH", str(program.folder))
    with pytest.raises(credence.ProgramNotFound, match="not on PATH"):
        credence.run(COIN)
    Path("credence").symlink_to(program.binary)
    assert result.summary().replicates.tolist() == [6]
    with pytest.raises(credence.ProgramNotFound, match="mpirun"):
        credence.run(COIN, ranks=2, launcher=["mpirun"])


def test_inference_tables():
    inference = credence.infer(ROOT / "runs" / "hockey.toml")
    exact = inference.summary().loc["BOS", "exact"]
    assert [exact["mean"], exact["sd"]] == pytest.approx([3, 12**0.5 / 4])
    assert exact["P(< 2.5)"] == pytest.approx(0.303224, abs=1e-6)
    assert inference.pairs().first_event.tolist() == pytest.approx([6 / 11])
    draws = inference.groups["posterior"].rate.sel(data_set="ANA")
    assert draws.dims == ("chain", "draw") and float(draws.mean()) == pytest.approx(2.5, abs=0.05)


def test_a_launcher_that_hides_a_failure_does_not_yield_the_old_result():
    credence.run(COIN, "out.h5", quiet=True)
    liar = ("sh", "-c", "touch out.h5.partial")
    with pytest.raises(credence.JobError, match="unfinished"):
        credence.run(COIN, "out.h5", ranks=2, overwrite=True, launcher=liar)
