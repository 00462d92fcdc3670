#!/usr/bin/env python3
"""What it costs to add a tenth to a run with --from, as a share of a fresh run, on one rank.

extending.py build/credence
"""

import sys
import tempfile
from pathlib import Path

from timing import ENSEMBLE, LARGE, run

USUAL = "output.state=true output.every=50"
CASES = [
    ("an ensemble", ENSEMBLE, f"{USUAL} steps=5000", ["replicates=1100", "steps=5500"]),
    ("a large network", LARGE, f"{USUAL} output.trajectories=0", ["steps=1100"]),
    (
        "tiny replicates",
        ENSEMBLE,
        "output.state=true output.every=10 network.agents=20 replicates=50000",
        ["replicates=55000", "steps=1100"],
    ),
]


def main() -> None:
    binary = sys.argv[1]
    for name, study, keys, changes in CASES:
        with tempfile.TemporaryDirectory() as folder:
            old = str(Path(folder, "old.h5"))
            run(binary, study, keys, flags=["-o", old])
            for change in changes:
                fresh, _ = run(binary, study, f"{keys} {change}")
                extended, _ = run(binary, study, f"{keys} {change}", flags=["--from", old])
                print(f"{name}, {change}: {extended / fresh:.2f} of {fresh:.1f} s", flush=True)


if __name__ == "__main__":
    main()
