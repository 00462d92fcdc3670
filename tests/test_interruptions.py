"""Kills, signals, time limits and lost hosts: the resumed run equals the uninterrupted one.

CREDENCE_KILLS sets how many jobs the random test kills, and CREDENCE_KILL_SEED its seed.
"""

import collections
import contextlib
import fcntl
import itertools
import os
import pty
import random
import re
import signal
import struct
import subprocess
import termios
import time

import h5py
import pytest
from jobs import (
    COIN,
    ENDLESS,
    ENSEMBLE,
    HAS_STRACE,
    OFTEN,
    OUT,
    RESUMABLE,
    RUN,
    Job,
    injecting,
    interrupt,
    kill,
    needs_strace,
    ranks_of,
    script,
    the_error,
    work_files,
    works,
)
from results import assert_same_results

KILLS = int(os.environ.get("CREDENCE_KILLS", 16))
KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL, signal.SIGKILL)  # alone, in Open MPI, in MPICH
STUDIES = {
    "large": COIN
    | {
        "steps": 300,
        "network": {"kind": "watts-strogatz", "agents": 20_000, "degree": 4, "rewire": 0.1},
        "belief": {"alpha": {"uniform": [0.5, 4]}},
        "social": {"anchor": 0.1},
        "groups": {"zealots": {"count": 50, "world": {"flips": 0}}},
        "output": {"every": 37, "variables": ["mean", "observed"]},
    },
    "ensemble": {
        "steps": 2000,
        "replicates": 21,
        "network": {"kind": "erdos-renyi", "agents": 40, "degree": 4, "directed": True},
        "world": {"kind": "bandit", "arms": [0.5, 0.51]},
        "choice": {"rule": "epsilon-greedy", "epsilon": 0.1},
        "social": {"rule": "evidence"},
        "output": {"trajectories": 11, "variables": ["alpha", "choice"], "metrics": True},
    },
    "sweep": COIN
    | {
        "steps": 500,
        "replicates": 3,
        "network": {"kind": "barabasi-albert", "links": 2},
        "sweep": {
            "social.rule": ["linear", "multiplicative", "geometric-odds"],
            "network.agents": [12, 700],
        },
        "output": {"every": 7, "trajectories": 2, "agents": 10},
    },
    "stop": {
        "steps": 30_000,
        "replicates": 72,
        "network": {"kind": "cycle", "agents": 60},
        "world": {"kind": "bandit", "arms": [0.504], "known": 0.5, "flips": 2},
        "belief": {"family": "grid", "hypotheses": [0.496, 0.504], "prior": "random"},
        "social": {"rule": "evidence"},
        "outcome": {"stop": True},
        "output": {"trajectories": "all", "every": 3000, "variables": ["credence", "choice"]},
    },
}
MOMENTS = ["set-up", "stepping", "stepping", "checkpoint", "checkpoint"] + ["rename"] * HAS_STRACE


def is_mpich():
    return b"HYDRA" in subprocess.check_output(["mpirun", "--version"])


def assert_finished_as(program, expected):
    assert work_files(program) == [OUT]
    assert_same_results(program.folder / OUT, expected)


def await_result(program, job):
    deadline = time.monotonic() + 120
    while work_files(program) != [OUT] and job.is_running():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def kill_once(program, draw, ranks):
    """Resumes a run, and kills it. Returns when and what was killed, or None if it finished."""
    moment, victim = draw.choice(MOMENTS), draw.choice(["job", "rank"] if ranks > 1 else ["job"])
    # A whole study of small split networks would take minutes on a busy machine.
    split = draw.choice(["auto", "replicates"] + ["network"] * (moment != "rename"))
    partition = draw.choice(["auto", "block", "metis"])
    every = "10m" if moment == "rename" else draw.choice(["0.001s", "0.01s"])
    flags = ["--resume", "--split", split, "--partition", partition, "--checkpoint-every", every]
    command = program.command(*RUN, *flags)
    if moment == "rename":  # too brief to hit from outside: just before it, or just after
        call, suffix = draw.choice([("/^rename", ".partial"), ("/^unlink", ".checkpoint")])
        fresh = not (program.folder / (OUT + ".checkpoint")).exists()
        nth = 2 if fresh and suffix == ".checkpoint" else 1
        tracer = injecting("signal=KILL", call, program.folder / (OUT + suffix), nth)
        command = tracer + command + ([":", "-n", str(ranks - 1), *command] if ranks > 1 else [])
        victim = "rank" if ranks > 1 else "job"
    if ranks > 1:
        command = ["mpirun", "-n", "1" if moment == "rename" else str(ranks), *command]
    (program.folder / (OUT + ".lock")).unlink(missing_ok=True)  # so that its return shows
    checkpoints, pause, choice = draw.randint(2, 6), draw.random(), draw.randrange(ranks)
    in_parts = {"CREDENCE_WHOLE_LIMIT": "1"} if partition != "metis" and draw.random() < 0.4 else {}
    with Job(program, command=command, env=in_parts) as job:
        if moment != "rename":
            job.await_file(".lock")
            if moment != "set-up":
                job.await_file(".checkpoint", checkpoints)
            if moment == "checkpoint":
                job.await_file(".checkpoint.*.new")
            time.sleep(pause * (0.001 if moment == "checkpoint" else 0.02))
            job.kill() if victim == "job" else kill(ranks_of(job.process.pid)[choice:][:1])
        stderr = job.process.communicate(timeout=120)[1]
    assert "credence: error" not in stderr
    assert job.process.returncode in (0, *KILLED), stderr
    return (moment, victim) if job.process.returncode else None


@pytest.mark.parametrize("name", STUDIES)
def test_random_kills_change_nothing(program, name):
    draw = random.Random(name + os.environ.get("CREDENCE_KILL_SEED", ""))
    expected, out = program.run(STUDIES[name]), program.folder / OUT
    kills, ranks = collections.Counter(), 1
    while kills.total() < KILLS / len(STUDIES) or work_files(program):
        ranks = draw.choice([other for other in (1, 2, 3, 4) if other != ranks])
        if out.exists():
            assert_same_results(out, expected)
        if out.exists() or kills.total() >= KILLS / len(STUDIES):
            program(*RUN, "--resume", ranks=ranks if ranks > 1 else None)
            assert_finished_as(program, expected)
            out.unlink()
        elif killed := kill_once(program, draw, ranks):
            kills[killed] += 1
    print(name, dict(kills))


@needs_strace
@pytest.mark.parametrize("call", ["/^rename", "/^unlink", "fsync", "fallocate"])
def test_a_kill_at_any_change_to_the_files_leaves_the_old_result_or_the_new(program, call):
    study = COIN | {"steps": 2, "network": {"kind": "cycle", "agents": 5}}
    old, new = program.run(study | {"seed": 2}), program.run(study)
    out, overwrite = program.folder / OUT, program.command(*RUN, "--overwrite")
    for nth in itertools.count(1):
        out.write_bytes(old.read_bytes())
        command = injecting("signal=KILL", call, nth=nth) + overwrite + ["--checkpoint-every=1e-9s"]
        if subprocess.run(command, cwd=program.folder, capture_output=True).returncode == 0:
            break
        is_old = out.read_bytes() == old.read_bytes()
        can_resume = not is_old or OUT + ".checkpoint" in work_files(program)
        program(*RUN, "--resume" if can_resume else "--overwrite")
        assert_finished_as(program, new)
    assert nth > 3


@pytest.mark.parametrize(
    ("stop", "ranks"),
    [("SIGUSR1", None), ("SIGTERM", None), ("SIGINT", None), ("SIGHUP", None), ("SIGUSR1", 2)],
)
def test_a_signal_saves_the_work(program, stop, ranks):
    program.write(ENDLESS)
    by_us = ranks and is_mpich()  # whose own mpirun may lose the status after a signal
    with Job(program, "--ranks=2") if by_us else Job(program, ranks=ranks) as job:
        job.await_file(".checkpoint")
        job.process.send_signal(signal.Signals[stop])
        assert job.end(RESUMABLE).count("continue with --resume") == 1
    assert work_files(program) == [OUT + ".checkpoint", OUT + ".partial"]
    assert steps_saved(program) > 0


def steps_saved(program):
    with h5py.File(program.folder / (OUT + ".checkpoint")) as checkpoint:
        return checkpoint["suspended"][:, 2].sum()


def test_a_signal_to_one_rank_stops_them_all(program):
    program.write(ENDLESS)
    with Job(program, ranks=3) as job:
        job.await_file(".checkpoint")
        os.kill(ranks_of(job.process.pid)[-1], signal.SIGTERM)
        job.end(RESUMABLE)
    assert steps_saved(program) > 0


def test_a_closed_log_does_not_end_the_run(program):
    expected = program.run(STUDIES["sweep"])
    with Job(program, env={"CREDENCE_PROGRESS": "bar"}) as job:
        job.process.stderr.close()
        job.process.stderr = None
        job.end(0)
    assert_finished_as(program, expected)


def test_each_job_with_a_time_limit_gets_further(program):
    program.write(ENDLESS)
    program(*RUN, "--resume", "--time-limit", "1.5s", status=RESUMABLE)
    first = steps_saved(program)
    program(*RUN, "--resume", "--time-limit", "1.5s", status=RESUMABLE)
    assert 0 < first < steps_saved(program)


def test_a_time_limit_without_progress_is_a_failure(program):
    expected = program.run(ENSEMBLE)
    interrupt(program)
    done = program(*RUN, "--resume", "--time-limit", "0.001s", status=1, ranks=2)
    assert "raise --time-limit" in the_error(done.stderr)
    program(*RUN, "--resume")
    assert_finished_as(program, expected)


@needs_strace
def test_a_time_limit_cuts_a_long_set_up_short(program):
    program.write(ENDLESS)
    slow_disk = injecting("delay_exit=2s", "fallocate")
    with Job(program, command=slow_disk + program.command(*RUN, "--time-limit", "0.1s")) as job:
        assert "raise --time-limit" in the_error(job.end(1))
    assert OUT + ".checkpoint" not in work_files(program)


def test_the_summary_of_unfinished_work_counts_the_finished_replicates(program):
    study = ENSEMBLE | {"steps": 200, "replicates": 20_000}
    program.write(study)
    partial = {"replicates": 0}
    while partial["replicates"] == 0:  # a slow machine needs several turns for its first batch
        interrupt(program, "--resume", checkpoints=6)
        (partial,) = program.json("summary", OUT)
    assert partial["partial"] and 0 < partial["replicates"] < study["replicates"]
    assert "partial: " in program("summary", OUT).stdout
    (alone,) = program.json("summary", program.run(study | {"replicates": partial["replicates"]}))
    assert partial == alone | {"partial": True}


@pytest.mark.parametrize("ranks", [None, 2])
def test_progress_is_a_bar_on_a_terminal_and_never_in_a_log(program, ranks):
    program.write(STUDIES["sweep"])
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    shown = b""
    with Job(program, ranks=ranks, stdout=terminal, stderr=terminal) as job:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
            while piece := stream.read(4096):
                shown += piece
        job.end(0)
    bars = re.findall(rb"\r(\[#* *\] +\d+%[^\r]*)", shown)
    if ranks and is_mpich():  # whose mpirun hides the terminal from the ranks
        assert not bars
    else:
        assert bars and max(map(len, bars)) < 60
        assert re.search(rb"\r {59}\r", shown)
    no_tcp = {"OMPI_MCA_btl": "^tcp"}  # or Open MPI 5 complains on a host with no network
    log = program(*RUN, "--overwrite", ranks=ranks, env=no_tcp).stderr
    assert all(line.startswith("credence: ") for line in log.splitlines())


@pytest.fixture
def hosts(program):
    """Two network namespaces joined by a cable, and the mpirun command that spans them."""
    names = [f"credence{os.getpid()}{side}" for side in "ab"]
    addresses = ["10.77.0.1", "10.77.0.2"]

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    with contextlib.ExitStack() as stack:
        for name in names:
            if not works("ip", "netns", "add", name):
                pytest.skip("network namespaces are not allowed here")
            stack.callback(ip, f"netns delete {name}")
        ip(f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}")
        for name, address in zip(names, addresses, strict=True):
            ip(f"-n {name} address add {address}/24 dev cable")
            ip(f"-n {name} link set cable up")
            ip(f"-n {name} link set lo up")
        for name in names:  # the kernel may take a second, and MPICH would not find the cable
            while b"state UP" not in subprocess.check_output(["ip", "-n", name, "link"]):
                time.sleep(0.05)
        login = script(
            program.folder / "login",
            f'shift; exec ip netns exec {names[1]} unshare --uts sh -c "hostname second; $*"',
        )
        options = (
            f"--mca plm_rsh_agent {login} --mca btl self,vader,tcp --mca btl_tcp_if_include cable "
            "--mca oob_tcp_if_include cable --mca rtc ^hwloc --bind-to none"
        )
        if is_mpich():
            options = f"-launcher rsh -launcher-exec {login} -iface cable -genv UCX_TLS self,tcp"
        slots = f"{addresses[0]}:1,{addresses[1]}:2"
        yield names[1], f"ip netns exec {names[0]} mpirun -host {slots} -n 3 {options}".split()


@pytest.mark.parametrize("name", ["large", "stop"])
def test_two_hosts_give_the_result_of_one_even_if_one_is_lost(program, hosts, name):
    second_host, mpirun = hosts
    expected = program.run(STUDIES[name])
    command = mpirun + program.command(*RUN, *OFTEN)
    with Job(program, command=command) as job:
        if is_mpich():  # which over TCP may hang in MPI_Finalize, once the result is whole
            await_result(program, job)
        else:
            job.end(0)
    assert_finished_as(program, expected)
    (program.folder / OUT).unlink()
    with Job(program, command=command) as job:
        job.await_file(".checkpoint", 3)
        lost = subprocess.check_output(["ip", "netns", "pids", second_host]).split()
        kill(map(int, lost))
        job.process.wait(120)  # whose status can be 0 under Open MPI 5
        assert len(lost) >= 3 and OUT not in work_files(program)
    assert "resuming" in program(*RUN, "--resume").stderr
    assert_finished_as(program, expected)
