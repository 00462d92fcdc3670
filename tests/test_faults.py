"""Full disks, damaged files, second jobs and changed input: a clear error, and nothing lost."""

import errno
import os
import random
import re
import signal
import subprocess
import time

import h5py
import pytest
from conftest import Program
from jobs import (
    COIN,
    ENDLESS,
    ENSEMBLE,
    OFTEN,
    OUT,
    QUICK,
    RUN,
    Job,
    contents,
    injecting,
    interrupt,
    needs_strace,
    the_error,
    work_files,
    works,
)
from results import assert_same_results

FROM_FILES = ENSEMBLE | {
    "network": {"file": "links.csv"},
    "agents": {"file": "people.csv"},
    "belief": {"alpha": {"column": "faith"}},
    "groups": {"first": {"count": 2}, "second": {"count": 3}},
    "sweep": {"social.rule": ["average"], "world.flips": [3]},
}


def write_inputs(program):
    program.write("".join(f"p{i},p{(i + 1) % 30}\n" for i in range(30)), "links.csv")
    program.write("name,faith\n" + "".join(f"p{i},{i + 1}\n" for i in range(30)), "people.csv")
    return program.write(FROM_FILES)


def refusal(program, *flags, status=2, ranks=None):
    """The error with which a job ends, having touched none of the files."""
    before = contents(program)
    error = the_error(program(*RUN, *flags, status=status, ranks=ranks).stderr)
    assert contents(program) == before
    return error


def assert_resumes_as(program, expected, ranks=None):
    program(*RUN, "--resume", ranks=ranks)
    assert work_files(program) == [OUT]
    assert_same_results(program.folder / OUT, expected)


def test_a_result_is_replaced_only_on_request_and_by_a_whole_one(program):
    program.write(QUICK)
    program(*RUN, "--resume")
    old = contents(program)
    assert "--overwrite" in refusal(program)
    assert "already complete" in program(*RUN, "--resume").stderr
    assert contents(program) == old
    assert "steps was 5 and is now 6" in refusal(program, "--resume", "--set", "steps=6")
    expected = program.run(ENSEMBLE)
    interrupt(program, "--overwrite")
    assert contents(program)[OUT] == old[OUT]
    assert "--resume" in refusal(program)
    assert_resumes_as(program, expected)


def test_changed_input_is_refused_by_name(program):
    expected = program.run(write_inputs(program))
    interrupt(program)
    for key, value in ("seed", 2), ("world.bias", 0.5000000000000001), ("output.every", 1000):
        assert key in refusal(program, "--resume", "--set", f"{key}={value}")
    program.write(FROM_FILES | {"sweep": dict(reversed(FROM_FILES["sweep"].items()))})
    assert "order of [sweep]" in refusal(program, "--resume")
    for name, old, new in ("links.csv", "p0,p1", "p0,p2"), ("people.csv", "p0,1", "p0,2"):
        write_inputs(program)
        program.write((program.folder / name).read_text().replace(old, new), name)
        assert f"{name} has changed" in refusal(program, "--resume", ranks=2)
    write_inputs(program)
    program.write(FROM_FILES | {"groups": dict(reversed(FROM_FILES["groups"].items()))})
    program.write("# the same study\nseed = 1\n" + (program.folder / "study.toml").read_text())
    assert_resumes_as(program, expected)


def test_a_second_live_job_is_refused(program):
    expected = program.run(ENSEMBLE)
    with Job(program, *OFTEN) as job:
        job.await_file(".checkpoint")
        job.process.send_signal(signal.SIGSTOP)
        os.waitpid(job.process.pid, os.WUNTRACED)
        for flags, ranks in ([], None), (["--overwrite"], None), (["--resume"], 2):
            assert "another job is running" in refusal(program, *flags, ranks=ranks)
        job.process.send_signal(signal.SIGCONT)
        job.end(0)
    assert_same_results(program.folder / OUT, expected)


@pytest.mark.parametrize("name", [OUT + ".checkpoint", OUT + ".partial"])
def test_a_truncated_work_file_is_refused(program, name):
    expected = program.run(ENSEMBLE)
    interrupt(program)
    whole = contents(program)[name]
    for size, ranks in (0, None), (100, None), (len(whole) // 2, 2), (len(whole) - 1, None):
        program.write(whole[:size], name)
        assert f"{name} is damaged" in refusal(program, "--resume", status=1, ranks=ranks)
    program.write(whole, name)
    assert_resumes_as(program, expected)


def bytes_that_count(path):
    """Where each dataset starts, and some strings."""
    data, places = path.read_bytes(), {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and item.id.get_offset() is not None:
            places[name] = item.id.get_offset()

    with h5py.File(path) as file:
        file.visititems(add)
    texts = [b"steps = ", b"average", b"p17"] if path.suffix == ".partial" else []
    return places | {text: data.index(text) for text in texts}


@pytest.mark.parametrize("name", [OUT + ".checkpoint", OUT + ".partial"])
def test_a_flipped_bit_never_reaches_a_result(program, name):
    expected = program.run(write_inputs(program))
    interrupt(program)
    whole, draw = contents(program), random.Random(1)
    places = bytes_that_count(program.folder / name)
    for part in "clusters", "failed", "last_step":  # replicate 0 may not have ended
        places.pop(part, None)
    anywhere = draw.sample(range(len(whole[name])), int(os.environ.get("CREDENCE_FLIPS", 6)))
    for place in [*places.values(), *anywhere]:
        damaged = bytearray(whole[name])
        damaged[place] ^= 1 << draw.randrange(8)
        for file, data in (whole | {name: bytes(damaged)}).items():
            program.write(data, file)
        with Job(program, "--resume") as job:
            stderr = job.process.communicate(timeout=120)[1]
        if job.process.returncode == 0 and place in anywhere:  # it held nothing yet
            assert_same_results(program.folder / OUT, expected)
            (program.folder / OUT).unlink()
        else:
            assert job.process.returncode == 1, (place, places)
            assert f"{name} is damaged" in the_error(stderr)


@pytest.mark.parametrize(
    ("suffix", "dataset"), [(".checkpoint", "state"), (".partial", "agents/0/mean")]
)
def test_swapped_values_are_noticed(program, suffix, dataset):
    program.write(ENDLESS | {"belief": ENSEMBLE["belief"]})
    interrupt(program)
    with h5py.File(program.folder / (OUT + suffix)) as file:
        start, data = file[dataset].id.get_offset(), contents(program)[OUT + suffix]
    first, second = data[start : start + 80], data[start + 80 : start + 160]
    program.write(data[:start] + second + first + data[start + 160 :], OUT + suffix)
    assert f"{OUT}{suffix} is damaged" in refusal(program, "--resume", status=1)


def test_the_files_of_two_runs_are_not_mixed(program):
    program.write(ENDLESS)
    interrupt(program)
    first = contents(program)
    interrupt(program, "--overwrite")
    program.write(first[OUT + ".checkpoint"], OUT + ".checkpoint")
    assert "another run" in refusal(program, "--resume", status=1)
    (program.folder / (OUT + ".partial")).unlink()
    assert "missing" in refusal(program, "--resume", status=1)


@pytest.fixture
def small_disk(tmp_path):
    """The program, on a disk of 4 MB."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if not works("mount", "-t", "tmpfs", "-o", "size=4m", "none", folder):
        pytest.skip("mounting is not allowed here")
    yield Program(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        (folder / "filler").write_bytes(bytes(5 << 20))


def test_a_run_too_large_for_the_disk_is_refused_with_figure_and_keys(small_disk):
    for flags, ranks in ([], None), (["--dry-run"], None), ([], 2):
        error = small_disk.refuses(QUICK | {"replicates": 100_000}, *flags, ranks=ranks)
        assert re.search(r"need about 16.* MB.* has 4.* MB free.*output.every.*replicates", error)
    small_disk.write(QUICK)
    fill(small_disk.folder)
    assert "free" in refusal(small_disk)


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_disk_that_fills_ends_the_job_and_the_run_resumes(program, small_disk, ranks):
    expected = program.run(ENSEMBLE)
    small_disk.write(ENSEMBLE)
    with Job(small_disk, *OFTEN, ranks=ranks, scratch=program.folder) as job:
        job.await_file(".checkpoint", 3)
        with open(small_disk.folder / "filler", "wb", buffering=0) as filler:
            while job.is_running():  # each checkpoint frees the space of the last
                try:
                    filler.write(bytes(4 << 20))
                except OSError:
                    time.sleep(0.001)
        assert re.search("No space left.*--resume", the_error(job.end(1)))
    fill(small_disk.folder)
    assert "No space left" in refusal(small_disk, "--resume", status=1)
    (small_disk.folder / "filler").unlink()
    assert_resumes_as(small_disk, expected)


def test_an_unwritable_folder_is_named(program, small_disk):
    expected = program.run(ENSEMBLE)
    small_disk.write(ENSEMBLE)
    interrupt(small_disk)
    subprocess.run(["mount", "-o", "remount,ro", small_disk.folder], check=True)
    for ranks in None, 2:
        error = refusal(small_disk, "--resume", status=1, ranks=ranks)
        assert "cannot write in the folder .: Read-only" in error
    subprocess.run(["mount", "-o", "remount,rw", small_disk.folder], check=True)
    assert_resumes_as(small_disk, expected)


def test_the_output_may_have_any_name(program):
    expected, name = program.run(QUICK), "run 12:30 é.h5"
    program.write("a user's file", name + ".lock")
    program("run", "study.toml", "-o", name, ranks=2)
    assert_same_results(program.folder / name, expected)
    assert (program.folder / (name + ".lock")).read_text() == "a user's file"


def test_a_run_too_large_for_memory_is_refused_with_figure_and_keys(program):
    network = {"kind": "ring", "agents": 10**9, "degree": 1000}
    error = program.refuses(COIN | {"network": network, "output": {"trajectories": 0}})
    assert re.search(r"about [\d.]+ TB of memory.*network.agents", error)


def with_one_odd_rank(program, prefix, *flags):
    """The command for three ranks, of which the last runs under `prefix`."""
    command = program.command(*RUN, *flags)
    return ["mpirun", "-n", "2", *command, ":", "-n", "1", *prefix, *command]


@needs_strace
@pytest.mark.parametrize(
    ("call", "suffix", "split"),
    [
        ("/^pwrite", ".partial", "replicates"),
        ("fsync", ".partial", "network"),
        ("/^pread", ".checkpoint", "network"),
    ],
)
def test_a_disk_error_on_one_rank_ends_all_with_one_message(program, call, suffix, split):
    expected = program.run(ENSEMBLE)
    interrupt(program)
    faulty = injecting("error=EIO", call, program.folder / (OUT + suffix))
    command = with_one_odd_rank(program, faulty, "--resume", "--split", split, *OFTEN)
    with Job(program, command=command) as job:
        assert OUT + suffix in the_error(job.end(1))
    assert_resumes_as(program, expected)


@needs_strace
def test_a_disk_error_in_a_draft_leaves_the_last_checkpoint(program):
    """Without trajectories, rank 2 writes nothing but state."""
    expected = program.run(ENSEMBLE | {"output": {"trajectories": 0}})
    faulty = injecting("error=EIO", "/^pwrite")
    with Job(program, command=with_one_odd_rank(program, faulty, "--split=network", *OFTEN)) as job:
        assert re.search(r"checkpoint\.\w+\.new.*intact", the_error(job.end(1)))
    assert_resumes_as(program, expected)


def test_a_rank_that_cannot_see_the_folder_says_so(program):
    program.write(QUICK)
    (program.folder / "elsewhere").mkdir()
    with Job(program, command=with_one_odd_rank(program, ["-wdir", "elsewhere"])) as job:
        assert "rank 2 cannot see" in the_error(job.end(1))


def test_a_rank_that_fails_alone_ends_the_others(program):
    program.write(QUICK)
    with Job(program, command=with_one_odd_rank(program, ["env", "CREDENCE_ISA=none"])) as job:
        assert "on rank 2" in the_error(job.end(2))
