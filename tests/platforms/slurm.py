"""Real Slurm: a controller and one node on loopback.

`./dev slurm` runs this as root, in namespaces of its own for the network and for processes, so the
daemons are out of others' reach and end with it.
"""

import os
import re
import resource
import socket
import subprocess
import time

import pytest
from conftest import BINARY, ROOT
from jobs import COIN, OUT, QUICK, RUN, script
from results import assert_same_results

CONFIGURATION = """
ClusterName=credence
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2,batch_sched_delay=0
SlurmdParameters=config_overrides
TaskProlog={folder}/prolog
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES MaxTime=INFINITE
"""
# The least time limit is a minute. A slow start uses most of the first one up without computing.
PROLOG = '[ -z "$SLURM_ARRAY_TASK_ID" ] || [ -n "$SLURM_RESTART_COUNT" ] || sleep 21'
LONG = COIN | {"replicates": 64, "network": {"kind": "cycle", "agents": 100}}


def ask(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, ask("scontrol", "show", "jobs").stdout
        time.sleep(1)


@pytest.fixture(scope="module", autouse=True)
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # On a host with no address but 127.0.0.1, Slurm's look-ups of addresses all fail.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
    script(folder / "prolog", PROLOG)
    os.environ.update(
        SLURM_CONF=f"{folder}/slurm.conf", PATH=f"{BINARY.parent}:{os.environ['PATH']}"
    )
    os.environ.update(OMPI_MCA_oob_tcp_if_include="lo", OMPI_MCA_btl_tcp_if_include="lo")
    subprocess.run(["mungekey", f"--keyfile={folder}/munge.key"], check=True)
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    munge = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
    daemons = [subprocess.Popen(munge)]
    try:
        wait_until((folder / "munge.socket").exists, 30)
        daemons += [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%t").stdout == "idle\n", 60)
        yield
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


def sbatch(program, options, *arguments):
    """Submits runs/slurm.sh, waits for the queue to empty, and returns the job's number."""
    command = ["sbatch", "--parsable", "--ntasks-per-node=2", *options, ROOT / "runs" / "slurm.sh"]
    env = os.environ | {"SLURM_TIME_FORMAT": "relative"}
    job = ask(*command, *arguments, cwd=program.folder, env=env, check=True).stdout.strip()
    wait_until(lambda: not ask("squeue", "--noheader").stdout, 900)
    print(*(log.read_text() for log in program.folder.glob("slurm-*.out")))
    return job


def restarts_of(job):
    record = ask("scontrol", "show", "job", job).stdout
    assert "JobState=COMPLETED" in record
    return int(re.search(r"Restarts=(\d+)", record)[1])


def lasting(program, seconds):
    """A study that takes about so long on one core of this machine."""
    steps, before = 100_000, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    program.run(LONG | {"steps": steps})
    taken = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return LONG | {"steps": int(steps * seconds / taken)}


def test_an_array_runs_into_its_limit_and_only_the_unfinished_task_requeues(program):
    studies = {1: QUICK, 2: lasting(program, 16)}  # the last task has the array's own number
    expected = {task: program.run(program.write(studies[task], f"{task}.toml")) for task in studies}
    job = sbatch(program, ["--array=1-2", "--time=1"], "%a.toml", "-o", "%a.h5")
    assert restarts_of(f"{job}_1") == 0 and restarts_of(f"{job}_2") >= 1
    assert "resuming" in (program.folder / f"slurm-{job}_2.out").read_text()
    for task in studies:
        assert_same_results(program.folder / f"{task}.h5", expected[task])


def test_a_job_without_a_time_limit_finishes(program):
    expected = program.run(QUICK)
    assert restarts_of(sbatch(program, ["--time=0"], *RUN[1:])) == 0
    assert_same_results(program.folder / OUT, expected)


@pytest.mark.parametrize(("mpi", "tasks"), [("none", 1), ("pmi2", 1), ("pmix", 1), ("pmix", 2)])
def test_srun_runs_a_study(program, mpi, tasks):
    expected = program.run(QUICK)
    done = ask("srun", f"--mpi={mpi}", f"--ntasks={tasks}", BINARY, *RUN, cwd=program.folder)
    assert done.returncode == 0 and f"on {tasks} rank" in done.stderr, done.stderr
    assert_same_results(program.folder / OUT, expected)


def test_one_task_runs_one_command_after_another(program):
    program.write(QUICK)
    commands = f"credence {' '.join(RUN)} && credence summary {OUT}"
    done = ask("srun", "--mpi=pmix", "--ntasks=1", "sh", "-c", commands, cwd=program.folder)
    assert done.returncode == 0, done.stderr


def test_srun_without_pmix_is_refused(program):
    program.write(QUICK)
    done = ask("srun", "--mpi=none", "--ntasks=2", BINARY, *RUN, cwd=program.folder)
    assert done.returncode == 2 and "srun started 2 tasks" in done.stderr
    assert not list(program.folder.glob(OUT + "*"))
