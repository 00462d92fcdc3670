"""Runs the program under test: CREDENCE names it, and defaults to build/credence."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CREDENCE", ROOT / "build" / "credence")).resolve()

os.environ.update(
    OPENBLAS_NUM_THREADS="1",  # its threads spin, and starve the program on a small machine
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",  # the same, for Open MPI 5
    OMPI_MCA_hwloc_base_binding_policy="none",  # or tests that run side by side share a core
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_odls_base_sigkill_timeout="0",
)


def toml(value):
    """A Python value as an inline TOML value."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class Program:
    """The program, working in a scratch folder."""

    def __init__(self, folder, binary=BINARY):
        self.folder = folder
        self.binary = binary
        self.runs = 0

    def command(self, *arguments, ranks=None):
        launcher = ["mpirun", "-n", str(ranks)] if ranks else []
        return [*launcher, str(self.binary), *map(str, arguments)]

    def __call__(self, *arguments, ranks=None, status=0, env=None):
        done = subprocess.run(
            self.command(*arguments, ranks=ranks),
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def write(self, settings, name="study.toml"):
        """Saves a dict of settings, or any text or bytes, as a file."""
        if isinstance(settings, dict):
            settings = "".join(f"{key} = {toml(value)}\n" for key, value in settings.items())
        path = self.folder / name
        path.write_bytes(settings.encode() if isinstance(settings, str) else settings)
        return path

    def run(self, settings, *flags, **options):
        """Runs a study, given as a dict, text or path, and returns the path of its result."""
        self.runs += 1
        out = self.folder / f"result{self.runs}.h5"
        file = settings if isinstance(settings, Path) else self.write(settings)
        self("run", file, "-o", out, "--quiet", *flags, **options)
        return out

    def refuses(self, settings, *flags, **options):
        """The message with which a study is refused, having left nothing behind."""
        file = self.write(settings)
        done = self("run", file, "-o", "refused.h5", *flags, status=2, **options)
        assert done.stderr.count("credence: error:") == 1
        assert not list(self.folder.glob("refused.h5*"))
        return done.stderr


def pytest_sessionfinish(session, exitstatus):
    """ctest sees only the exit status, which must not say that a file with skips has passed."""
    status = os.environ.get("CREDENCE_SKIP_STATUS")
    report = session.config.pluginmanager.get_plugin("terminalreporter")
    if status and exitstatus == pytest.ExitCode.OK and "skipped" in report.stats:
        session.exitstatus = int(status)


@pytest.fixture(scope="session", autouse=True)
def mpi_scratch(tmp_path_factory):
    """An mpirun that ends removes the folder in which another may be starting."""
    os.environ.update(OMPI_MCA_orte_tmpdir_base=str(tmp_path_factory.mktemp("mpi")))


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)
