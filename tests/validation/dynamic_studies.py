"""The studies of moving truths, forgetting and conformity. `studies.py` describes the form."""

import math
from collections.abc import Iterator
from dataclasses import replace

from studies import Figure, Runner, estimate, mean


def kummerfeld_zollman_2016(runner: Runner) -> Iterator[Figure]:
    """Kummerfeld and Zollman 2016

    `runs/kummerfeld-zollman-2016.toml`. The cycle chooses better only while agents seldom explore.
    The expected figures are from 60,000 runs of the replication
    `dmgottlieb/network-epistemology-testbed`, and the tolerance is three of their standard errors.
    """
    published = [0.406, 0.515, 0.632, 0.648, 0.537, 0.575, 0.613, 0.611]
    rows = runner.summary("kummerfeld-zollman-2016")
    for row, share in zip(rows, published, strict=True):
        label = f"{row['network.kind']}, epsilon {row['choice.epsilon']:g}"
        figure = estimate(label, row, "share_best", share)
        yield replace(figure, tolerance=3 * figure.error * math.sqrt(row["replicates"] / 60_000))


def weatherall_oconnor_2021(runner: Runner) -> Iterator[Figure]:
    """Weatherall and O'Connor 2021

    `runs/weatherall-oconnor-2021.toml`. Conformity makes every network less reliable. The expected
    figures are from 600 runs of the same replication, and the tolerance is three of their standard
    errors. Its agents choose in a random order, and ours in the order of their numbers.
    """
    published = [0.990, 0.970, 0.838, 0.837, 0.548, 0.528]
    for row, share in zip(runner.summary("weatherall-oconnor-2021"), published, strict=True):
        label = f"{row['network.kind']}, conformity {row['choice.conformity']:g}"
        figure = estimate(label, row, "correct", share)
        yield replace(figure, tolerance=3 * math.sqrt(share * (1 - share) / 600))


def forgetting(runner: Runner) -> Iterator[Figure]:
    """Forgetting

    `runs/forgetting.toml`. If an observation's log-likelihood ratio has mean d and variance v, the
    log-odds of N agents who forget a share δ settle to mean d / δ and variance v / (N δ (2 − δ)).
    """
    columns = runner.read("forgetting", "belief.forget", "network.agents", "log_odds")
    for share, agents, series in zip(*columns, strict=True):
        label, centre, last = f"δ = {share:g}, N = {agents}", 0.18 / share, series[:, -1]
        variance = 0.36 / (agents * share * (2 - share))
        yield mean(f"{label}: mean", last, centre, 0.02, 3)
        yield mean(f"{label}: variance", (last - centre) ** 2, variance, 0.03, 3)


def drifting_mean(runner: Runner) -> Iterator[Figure]:
    """A drifting mean

    `runs/drifting-mean.toml`. In the long run, a lone agent who forgets a share δ has a mean
    squared error of (δ² sd² + (1 − δ)² drift²) / (δ (2 − δ)).
    """
    columns = runner.read("drifting-mean", "belief.forget", "squared_error")
    for share, series in zip(*columns, strict=True):
        expected = (share**2 + (1 - share) ** 2 * 0.1**2) / (share * (2 - share))
        yield mean(f"δ = {share:g}: squared error", series[:, -1], expected, 0.03, 4)


# Each with the replicates that a quick check takes.
DYNAMIC_STUDIES = {
    kummerfeld_zollman_2016: 10_000,
    weatherall_oconnor_2021: 300,
    forgetting: 2000,
    drifting_mean: 4000,
}
