#!/usr/bin/env python3
"""What this machine can do with every core busy: the limits that Credence works against."""

import time
from collections.abc import Callable

import numba as nb
import numpy as np

CORES = nb.get_num_threads()


@nb.njit(parallel=True, fastmath=True)
def stream(values: np.ndarray, repeats: int) -> float:
    total = 0.0
    for core in nb.prange(len(values)):
        for _ in range(repeats):
            row, part = values[core], 0.0
            for i in range(len(row)):
                part += row[i]
            total += part
    return total


@nb.njit(parallel=True)
def gather(values: np.ndarray, places: np.ndarray, repeats: int) -> float:
    total = 0.0
    for core in nb.prange(len(values)):
        row, a, b, c, d = values[core], 0.0, 0.0, 0.0, 0.0
        for _ in range(repeats):
            for i in range(len(places) // 4):
                a, b = a + row[places[4 * i]], b + row[places[4 * i + 1]]
                c, d = c + row[places[4 * i + 2]], d + row[places[4 * i + 3]]
        total += a + b + c + d
    return total


def best(work: Callable[..., float], *arguments: object) -> float:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    for name, size in [("16 kB", 2**11), ("256 kB", 2**15), ("64 MB", 2**23)]:
        repeats = 2**27 // size
        rate = 8 * size * repeats / best(stream, np.ones((CORES, size)), repeats)
        print(f"reading {name} in order: {rate / 1e9:.0f} GB/s a core")
    for name, size, reads in [("16 kB", 2**11, 2**11), ("8 MB", 2**20, 2**22)]:
        places = np.random.default_rng(1).integers(size, size=reads, dtype=np.uint32)
        each = best(gather, np.ones((CORES, size)), places, 2**26 // reads) / 2**26
        print(f"reading {name} at random: {each * 1e9:.2f} ns a value")


if __name__ == "__main__":
    main()
