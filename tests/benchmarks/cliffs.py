#!/usr/bin/env python3
"""Settings that could cost far more than their neighbours, each timed beside its own, on one rank.

cliffs.py build/credence
"""

import sys
import tempfile
from pathlib import Path

from timing import ENSEMBLE, seconds

COMPLETE = """
steps = 1000
replicates = 128
world.bias = 0.55
output.every = 0
network = { kind = "complete", agents = 3000 }
"""
SMALL = """
steps = 1000
world.bias = 0.55
output.every = 0
network = { kind = "cycle", agents = 100 }
"""
GROUPS = " ".join(f"groups.g{g}={{count=9,world.flips={g + 1}}}" for g in range(30))
VIEWS = " ".join(f"groups.g{g}.count=9" for g in range(30))
CONDITIONS = SMALL + '[sweep]\n"world.bias" = { from = 0.1, to = 0.9, count = 20000 }'
DENSE = "steps=10 replicates=16 network.agents=1000 network.degree=990 network.redraw=true"
# Each is a study with its keys, and then its neighbour.
CLIFFS = {
    "30 groups with flips of their own": ((ENSEMBLE, GROUPS), (ENSEMBLE, "")),
    "30 groups that only report": ((ENSEMBLE, VIEWS), (ENSEMBLE, "")),
    "a self-weight on a complete network": ((COMPLETE, "social.self_weight=0.5"), (COMPLETE, "")),
    "1 to 20,000 flips, by agent": ((ENSEMBLE, "world.flips={uniform=[1,20000]}"), (ENSEMBLE, "")),
    "20,000 conditions of one replicate": ((CONDITIONS, ""), (SMALL, "replicates=20000")),
    "a dense small world": ((ENSEMBLE, DENSE), (ENSEMBLE, f"{DENSE} network.kind=erdos-renyi")),
}


def sweep_over_files(binary: str, files: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{n}.txt") for n in range(files)]
        for n, path in enumerate(paths):
            path.write_text("".join(f"{a} {(a + 1 + n % 9) % 20}\n" for a in range(20)))
        study = "steps = 100\nworld.bias = 0.55\noutput = { every = 0, trajectories = 0 }\n"
        return seconds(binary, f'{study}[sweep]\n"network.file" = {list(map(str, paths))}')


def main() -> None:
    binary = sys.argv[1]
    for name, pair in CLIFFS.items():
        steep, plain = (seconds(binary, study, keys, repeats=2) for study, keys in pair)
        print(f"{name}: {steep:.2f} s against {plain:.2f} s, {steep / plain:.1f}x", flush=True)
    few, many = (sweep_over_files(binary, files) for files in (2000, 20_000))
    print(f"ten times the files: {many:.2f} s against {few:.2f} s, {many / few:.1f}x")


if __name__ == "__main__":
    main()
