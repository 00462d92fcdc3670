"""What clusters do differently: Slurm's steps and arrays, NFS, and limits of MPI and HDF5.

Slurm is played by stand-ins here. `./dev slurm` uses the real one.
"""

import os
import re
import signal
import subprocess

import pytest
from conftest import ROOT, Program
from jobs import (
    COIN,
    ENDLESS,
    ENSEMBLE,
    OFTEN,
    OUT,
    QUICK,
    RESUMABLE,
    RUN,
    Job,
    descendants,
    needs_strace,
    script,
)
from results import assert_same_results

IN_A_STEP = {"SLURM_NODELIST": "localhost", "SLURM_JOBID": "1", "SLURM_STEP_ID": "0"}
FOUR_TASKS = IN_A_STEP | {"SLURM_STEP_NUM_TASKS": "4"}


@pytest.mark.parametrize(
    "env",
    [
        IN_A_STEP,
        IN_A_STEP | {"SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.1.0"},
        IN_A_STEP | {"SLURM_STEP_NUM_TASKS": "1", "PMI_RANK": "0", "PMI_FD": "99"},
        FOUR_TASKS | {"SLURM_PTY_PORT": "1"},
    ],
    ids=["plain", "pmix", "pmi2", "terminal"],
)
def test_one_rank_runs_in_a_shell_or_a_notebook_that_srun_started(program, env):
    assert program("--version", env=env).stdout.startswith("credence ")
    assert_same_results(program.run(QUICK, env=env), program.run(QUICK))


def test_tasks_that_mpi_has_not_joined_are_refused(program):
    assert "srun started 4 tasks" in program.refuses(QUICK, env=FOUR_TASKS)
    program.run(QUICK, ranks=2, env={"SLURM_STEP_NUM_TASKS": "4"})  # those are mpirun's daemons


@pytest.fixture
def slurm(program):
    """The environment of a batch job, whose `scontrol` keeps a log."""
    ends = '[ "$SLURM_TIME_FORMAT" = standard ] && date -d "+1 hour" +%FT%T || echo "Tomorr 01:00"'
    script(program.folder / "squeue", ends)
    script(program.folder / "scontrol", 'echo "$@" >> requeued')
    return {
        "PATH": f"{program.folder}:{program.binary.parent}:{os.environ['PATH']}",
        "SLURM_JOB_ID": "7",
        "SLURM_TIME_FORMAT": "relative",
        "TZ": "NZST-12",
        "OMPI_MCA_orte_set_default_slots": "2",
        "OMPI_MCA_ras": "^slurm",  # there is no Slurm to ask
        "OMPI_MCA_plm": "^slurm",
    }


def test_the_slurm_script_requeues_only_what_can_be_resumed(program, slurm):
    command = [ROOT / "runs" / "slurm.sh", *RUN[1:]]
    expected = program.run(ENSEMBLE)
    with Job(program, command=[*command, *OFTEN], env=slurm) as job:
        job.await_file(".checkpoint")
        os.kill(descendants(job.process.pid)[-1], signal.SIGUSR1)
        job.end(0)
    for extra, status in ([], 0), ([], 0), (["--set", "seed=2"], 2):
        with Job(program, command=command + extra, env=slurm) as job:
            job.end(status)
    assert (program.folder / "requeued").read_text() == "requeue 7\n"
    assert_same_results(program.folder / OUT, expected)


def batch_job(program, env, mpirun):
    """Runs the script with a stand-in for mpirun. Returns what that was given, and the requeues."""
    script(program.folder / "mpirun", f'echo "$@" > started; {mpirun}')
    program.write("", "requeued")
    Program(program.folder, ROOT / "runs" / "slurm.sh")("study.toml", "-o", "%a.h5", env=env)
    return [(program.folder / name).read_text() for name in ("started", "requeued")]


def test_a_task_of_an_array_requeues_itself_alone(program, slurm):
    array = {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "3"}
    started, requeued = batch_job(program, slurm | array, f"exit {RESUMABLE}")
    assert re.fullmatch(
        r"credence run study.toml -o 3.h5 --time-limit 35[5-7]\ds --resume\n", started
    )
    assert requeued == "requeue 7_3\n"


@pytest.mark.parametrize("word", ["NONE", "Unknown", "N/A"])
def test_a_job_may_have_no_time_limit(program, slurm, word):
    script(program.folder / "squeue", f"echo {word}")
    started, requeued = batch_job(program, slurm, "echo a summary")
    assert "--time-limit" not in started and not requeued


def test_a_job_is_requeued_if_mpirun_hides_the_loss_of_a_host(program, slurm):
    assert batch_job(program, slurm, "exit 0")[1] == "requeue 7\n"


def test_close_checkpoints_survive_a_host_that_caches_names(program):
    source, library = ROOT / "tests" / "preload" / "cached_names.c", program.folder / "nfs.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    expected = program.run(ENSEMBLE)
    rank = program.command(*RUN, *OFTEN)
    nfs = ["env", f"LD_PRELOAD={library}", "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"]
    with Job(program, command=["mpirun", "-n", "1", *rank, ":", "-n", "1", *nfs, *rank]) as job:
        job.await_file(".checkpoint", 4)
        job.process.send_signal(signal.SIGUSR1)
        job.end(RESUMABLE)
    assert "resuming" in program(*RUN, "--resume").stderr
    assert_same_results(program.folder / OUT, expected)


def traced(program, options, *flags):
    """What strace saw of a run."""
    strace = ["strace", "-f", "--quiet=all", "-o", "calls", *options]
    with Job(program, command=strace + program.command(*RUN, *flags)) as job:
        job.end(0)
    return (program.folder / "calls").read_text()


@needs_strace
def test_a_large_write_goes_in_pieces(program):
    """MPI cannot write 2 GiB at once. Here one step's credences are 40 MB."""
    grid = {"family": "grid", "hypotheses": {"from": 0.1, "to": 0.9, "count": 1000}}
    study = QUICK | {"steps": 1, "network": {"kind": "cycle", "agents": 5000}, "belief": grid}
    study |= {"social": {"rule": "none"}, "output": {"variables": ["credence"]}}
    in_halves = program.run(study, "--split", "network", ranks=2)
    sizes = re.findall(r"= (\d+)$", traced(program, ["-e", "/^pwrite"]), re.MULTILINE)
    assert 10**7 < max(map(int, sizes)) <= 2**25
    assert_same_results(program.folder / OUT, in_halves)


@needs_strace
def test_a_file_system_without_fallocate_is_not_filled_byte_by_byte(program):
    expected = program.run(COIN | {"network": {"kind": "cycle", "agents": 5000}})
    unsupported = ["-e", "fallocate,/^pwrite", "-e", "inject=fallocate:error=EOPNOTSUPP"]
    calls = traced(program, unsupported, "--checkpoint-every=1e-9s")
    assert "INJECTED" in calls and len(re.findall(r"= 1$", calls, re.MULTILINE)) < 10
    assert_same_results(program.folder / OUT, expected)


def test_a_live_run_has_a_summary_though_hdf5_is_told_to_lock(program):
    locking = {"HDF5_USE_FILE_LOCKING": "TRUE"}
    program.write(ENDLESS)
    with Job(program, *OFTEN, env=locking) as job:
        job.await_file(".checkpoint", 3)
        job.process.send_signal(signal.SIGSTOP)
        assert "partial" in program("summary", OUT, env=locking).stdout
