"""Unfinished work of format version 1 ends in the bits of a fresh run, and is never lost."""

import shutil
import signal

import h5py
import pytest
from conftest import ROOT
from jobs import OFTEN, OUT, RESUMABLE, RUN, Job, contents, the_error, work_files
from results import assert_same_results

DATA = ROOT / "tests" / "data" / "version1"


def unfinished(program, name):
    """Puts the work in place, and returns what its files hold."""
    shutil.copy(DATA / f"unfinished-{name}.toml", program.folder / "study.toml")
    for end in "partial", "checkpoint":
        shutil.copy(DATA / f"unfinished-{name}.h5.{end}", program.folder / f"{OUT}.{end}")
    return contents(program)


def assert_as_if_fresh(program):
    assert work_files(program) == [OUT]
    assert_same_results(program.folder / OUT, program.run(program.folder / "study.toml"))


@pytest.mark.parametrize(
    ("name", "ranks", "note"),
    [
        ("groups", None, "reusing 8 of 24 replicates whole, and the first"),
        ("groups", 2, "reusing 8 of 24 replicates whole, and the first"),
        ("bandit", None, "180 replicates afresh: replicates now stop by other rules"),
        ("anchor", None, "16 replicates afresh: social.anchor now acts under the rule geometric"),
    ],
)
def test_it_resumes_and_says_what_it_keeps(program, name, ranks, note):
    unfinished(program, name)
    assert note in program(*RUN, "--resume", ranks=ranks).stderr
    assert_as_if_fresh(program)


def test_the_old_work_stays_until_the_run_is_finished(program):
    for _ in range(50):  # so little work is left that the job may finish before the signal
        (program.folder / OUT).unlink(missing_ok=True)
        old = unfinished(program, "groups")
        with Job(program, *OFTEN, "--resume") as job:
            job.await_file(".checkpoint")
            job.process.send_signal(signal.SIGUSR1)
            job.process.communicate(timeout=120)
        if job.process.returncode == RESUMABLE:
            break
    kept = contents(program)
    assert {name: kept[name.replace(OUT, OUT + ".v1")] for name in old} == old
    assert "resuming" in program(*RUN, "--resume").stderr
    assert_as_if_fresh(program)


@pytest.mark.parametrize("moved", [["partial"], ["partial", "checkpoint"]])
def test_a_kill_while_it_is_set_aside_loses_nothing(program, moved):
    unfinished(program, "groups")
    for end in moved:
        (program.folder / f"{OUT}.{end}").rename(program.folder / f"{OUT}.v1.{end}")
    assert "unfinished work" in program(*RUN, status=2).stderr
    assert "reusing 8 of 24" in program(*RUN, "--resume").stderr
    assert_as_if_fresh(program)


def test_damage_and_changed_keys_are_refused_and_change_nothing(program):
    old = unfinished(program, "groups")
    error = the_error(program(*RUN, "--resume", "--set", "world.bias=0.6", status=2).stderr)
    assert "world.bias was 0.55 and is now 0.6. " in error and "Credence 0.1.0" in error
    assert contents(program) == old
    with h5py.File(program.folder / f"{OUT}.checkpoint", "r+") as file:
        file["state"][0] += 1
    damaged = contents(program)
    assert "fails its checksum" in program(*RUN, "--resume", status=1).stderr
    assert contents(program) == damaged


@pytest.mark.parametrize("name", ["groups", "bandit"])
def test_a_finished_result_is_left_alone_and_can_be_extended(program, name):
    run_file = shutil.copy(DATA / f"{name}.toml", program.folder / "study.toml")
    old = shutil.copy(DATA / f"{name}.h5", program.folder / OUT)
    assert "with the verdicts of version 0.1.0" in program(*RUN, "--resume").stderr
    assert_same_results(program.run(run_file, "--from", old), program.run(run_file))
    assert old.read_bytes() == (DATA / f"{name}.h5").read_bytes()
