"""Times the program on a study, for the benchmarks that compare it with itself."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}

ENSEMBLE = """
steps = 1000
replicates = 1000
world.bias = 0.55
output.every = 0
network = { kind = "watts-strogatz", agents = 300, degree = 6, rewire = 0.1, redraw = false }
"""
LARGE = ENSEMBLE.replace("replicates = 1000", "").replace("300, degree = 6", "1e6, degree = 10")


def run(
    binary: str, study: str, keys: str = "", ranks: int = 0, flags: Sequence[str] = ()
) -> tuple[float, str]:
    """Seconds for the whole process, and its notes. `keys` are overrides, between spaces."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "study.toml")
        file.write_text(study)
        command = ["mpirun", "-n", str(ranks)] if ranks else []
        command += [os.path.abspath(binary), "run", str(file), *flags]
        command += [f"--set={key}" for key in keys.split()]
        began = time.perf_counter()
        done = subprocess.run(
            command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True
        )
        return time.perf_counter() - began, done.stderr


def seconds(binary: str, study: str, keys: str = "", ranks: int = 0, repeats: int = 1) -> float:
    return min(run(binary, study, keys, ranks)[0] for _ in range(repeats))
