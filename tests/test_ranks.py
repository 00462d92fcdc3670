"""`credence run --ranks N`, and the hint that leads to it."""

import os
import signal
import time

import h5py
import pytest
from jobs import (
    ENDLESS,
    ENSEMBLE,
    OUT,
    QUICK,
    RESUMABLE,
    RUN,
    Job,
    descendants,
    holds_anything,
    kill,
)
from results import assert_same_results


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """Without what the other tests set for mpirun, which a user should not have to know."""
    for name in list(os.environ):
        if any(word in name for word in ("RUN_AS_ROOT", "rmaps", "binding", "sigkill")):
            monkeypatch.delenv(name)


def test_ranks_give_the_same_bits_and_one_summary(program):
    expected, ranks = program.run(ENSEMBLE), len(os.sched_getaffinity(0)) + 1
    done = program(*RUN, "--ranks", ranks)
    assert done.stdout == program("summary", OUT).stdout
    assert "more ranks than" in done.stderr
    assert_same_results(program.folder / OUT, expected)
    with h5py.File(program.folder / OUT) as result:
        assert result.attrs["ranks"] == ranks


def test_a_refusal_is_one_line_with_its_status(program):
    assert len(program.refuses(QUICK | {"steps": -1}, "--ranks=2").splitlines()) == 1
    for count in "0", "two", "5000":
        assert "from 1 to 4096" in program.refuses(QUICK, "--ranks", count)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_signal_to_the_terminals_group_saves_the_work(program, stop):
    program.write(ENDLESS)
    with Job(program, "--ranks=2", start_new_session=True) as job:
        job.await_file(".checkpoint")
        os.killpg(job.process.pid, signal.Signals[stop])
        assert job.end(RESUMABLE).count("continue with --resume") == 1


def test_no_rank_outlives_the_command(program):
    program.write(ENDLESS)
    with Job(program, "--ranks=2") as job:
        job.await_file(".checkpoint")
        others, deadline = descendants(job.process.pid), time.monotonic() + 30
        job.process.kill()
        while any(map(holds_anything, others)) and time.monotonic() < deadline:
            time.sleep(0.05)
        survivors = list(filter(holds_anything, others))
        kill(survivors)
    assert len(others) >= 3 and not survivors


def test_a_launcher_that_disagrees_is_refused(program):
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    assert "--ranks is 2, but the job has 1" in program.refuses(
        QUICK, "--ranks=2", ranks=1, env=as_root
    )
    of_mpich = {"MPI_LOCALNRANKS": "2", "PMI_SIZE": "2", "PMI_RANK": "0"}
    assert "another MPI" in program.refuses(QUICK, env=of_mpich)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("flags", "hints"), [([], 1), (["--ranks=1"], 0)])
def test_a_long_run_on_one_core_says_once_how_to_use_the_others(program, flags, hints):
    program.write(ENDLESS)
    with Job(program, *flags) as job:
        shown = ""
        while "%" not in shown:  # the first line of progress comes after the hint
            shown += job.process.stderr.readline()
            assert job.is_running()
    assert shown.count("--ranks") == hints
