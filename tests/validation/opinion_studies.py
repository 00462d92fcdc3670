"""Opinions that move by talk alone: bounded confidence and gossip."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from studies import Figure, Runner, exact, mean


def deffuant_2000(runner: Runner) -> Iterator[Figure]:
    """Deffuant, Neau, Amblard and Weisbuch 2000

    `runs/deffuant-2000.toml`. Ben-Naim, Krapivsky and Redner (2003) find that one large cluster
    becomes two at a confidence of 0.267. The expected figures lie on both sides of it, and come
    from a separate plain script with 1,000 agents.
    """
    (clusters,) = runner.read("deffuant-2000", "clusters")
    for condition, confidence, expected in [(0, 0.15, 2.85), (1, 0.24, 1.99), (3, 0.35, 1.02)]:
        sample = clusters[condition]
        label = f"clusters at a confidence of {confidence}"
        yield Figure(label, sample.mean(), expected, 0.1, stats.sem(sample), digits=2)


def hegselmann_krause_2002(runner: Runner) -> Iterator[Figure]:
    """Hegselmann and Krause 2002

    `runs/hegselmann-krause-2002.toml`. Hegarty and Wedin prove that n agents who are exactly
    `confidence` apart end as 2⌊n/6⌋ clusters of three, and a middle one of n mod 6.
    """
    for means in runner.read("hegselmann-krause-2002", *(f"agents/{c}/mean" for c in range(3))):
        last = np.sort(means[0, -1])
        sizes = [len(part) for part in np.split(last, np.flatnonzero(np.diff(last) > 1e-9) + 1)]
        middle = sizes[len(sizes) // 2] if len(sizes) % 2 else 0
        n = len(last)
        yield Figure(f"{n} agents: clusters of three", sizes.count(3), 2 * (n // 6), 0, digits=0)
        yield Figure(f"{n} agents: in the middle cluster", middle, n % 6, 0, digits=0)


def gossip(runner: Runner) -> Iterator[Figure]:
    """Gossip

    `runs/gossip.toml`. On a complete network of N with a self-weight w, each meeting shrinks the
    expected variance of the means by the factor 1 − 4w(1 − w) / (N − 1), and keeps their sum.
    """
    spread, crowd = runner.read("gossip", "spread", "mean_belief")
    agents, steps = 20, 3
    for condition, weight in enumerate([0.5, 0.7, 0.9]):
        left = (spread[condition, :, steps] / spread[condition, :, 0]) ** 2
        expected = (1 - 4 * weight * (1 - weight) / (agents - 1)) ** (agents * steps)
        yield mean(f"variance left after 60 meetings, w = {weight}", left, expected, 0.02, 4)
    yield exact("largest move of the crowd's mean", np.ptp(crowd, axis=2).max(), 0, 12)


# Each with the replicates that a quick check takes.
OPINION_STUDIES = {deffuant_2000: 32, hegselmann_krause_2002: None, gossip: 4000}
