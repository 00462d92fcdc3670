#!/usr/bin/env python3
"""How time grows with the work and falls with the ranks, and what a split network sends.

scaling.py build/credence
"""

import sys

from timing import ENSEMBLE, ENVIRONMENT, LARGE, run, seconds

SCALE_FREE = "network.kind=barabasi-albert network.links=5"


def sweep_of(conditions: int) -> str:
    return ENSEMBLE + f'[sweep]\n"world.bias" = {{ from = 0.1, to = 0.9, count = {conditions} }}'


def two_ranks(binary: str) -> None:
    for name, study, keys in [("ensemble", ENSEMBLE, "replicates=16000"), ("split", LARGE, "")]:
        one, two = (seconds(binary, study, keys, ranks) for ranks in (1, 2))
        print(f"{name}: {one:.1f} s on one rank, {two:.1f} s on two, {one / two:.2f}x", flush=True)


def tenfold(binary: str) -> None:
    def growth(name: str, small: float, large: float) -> None:
        print(f"ten times the {name}: {small:.2f} s to {large:.2f} s", flush=True)

    for key, size in [("steps", 1000), ("replicates", 1000)]:
        growth(key, *(seconds(binary, ENSEMBLE, f"{key}={size * n}") for n in (1, 10)))
    sizes = ("steps=100 network.agents=5e5", "steps=100 network.agents=5e6")
    growth("agents", *(seconds(binary, LARGE, keys) for keys in sizes))
    small = "replicates=16 steps=100 network.agents=20"
    growth("conditions", *(seconds(binary, sweep_of(n), small) for n in (1000, 10000)))


def traffic(binary: str) -> None:
    ENVIRONMENT["CREDENCE_SHARE_MEMORY"] = "0"  # as if each rank had a host of its own
    for name, keys in [("small world", ""), ("scale-free", SCALE_FREE)]:
        for ranks in (2, 4, 16, 64):
            quick = f"{keys} steps=1 output.trajectories=0"
            notes = run(binary, LARGE, quick, ranks)[1].splitlines()
            print(f"{name}, {ranks} ranks:", *(n.split("; ")[1] for n in notes if "sends" in n))


if __name__ == "__main__":
    two_ranks(sys.argv[1])
    tenfold(sys.argv[1])
    traffic(sys.argv[1])
