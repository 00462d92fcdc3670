"""The published studies that need formulas. `studies.py` describes the form."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import stats
from studies import SHARE, Figure, Runner, exact


def replicated(label: str, sample: np.ndarray, expected: float, runs: int) -> Figure:
    """Against a mean of so many runs, which may itself be three standard errors out."""
    tolerance = 3 * sample.std() / math.sqrt(runs)
    return Figure(label, sample.mean(), expected, tolerance, stats.sem(sample))


def weatherall_2020(runner: Runner) -> Iterator[Figure]:
    """Weatherall, O'Connor and Bruner 2020

    `runs/weatherall-2020.toml`. The policy makers' mean credence in the truth when the scientists
    stop, over the replicates in which those are correct. The expected figures are from 1,000 runs
    of the replication `dmgottlieb/network-epistemology-testbed`, and the tolerance is three of
    their standard errors.
    """
    labels, outcomes, credences = runner.read(
        "weatherall-2020", "case", "outcome", "groups/policy/convinced"
    )
    published = [0.869, 0.033, 0.417, 0.253, 0.557, 0.949]
    for label, outcome, credence, expected in zip(
        labels, outcomes, credences, published, strict=True
    ):
        yield replicated(label.decode(), credence[outcome == 1, -1], expected, 1000)


def holman_bruner_2015(runner: Runner) -> Iterator[Figure]:
    """Holman and Bruner 2015

    `runs/holman-bruner-2015.toml`. The share of the doctors' choices, in steps 1,001 to 2,000, that
    go to the better drug. The expected figures are from 300 runs of the same replication, and the
    tolerance is three of their standard errors.
    """
    (shares,) = runner.read("holman-bruner-2015", "share_best")
    published = {
        "cycle, 1,000 flips": 0.342,
        "complete, 1,000 flips": 0.530,
        "cycle, 5,000 flips": 0.439,
        "complete, 5,000 flips": 0.631,
    }
    for (label, expected), sample in zip(published.items(), shares, strict=True):
        yield replicated(label, sample, expected, 300)


def wu_2023(runner: Runner) -> Iterator[Figure]:
    """Wu 2023

    `runs/wu-2023.toml`. No published figures were found. The dominant six hear only each other, so
    they must be right as often as Zollman's complete network of six, and the marginal group more
    often.
    """
    outcomes = runner.read("wu-2023", "groups/dominant/outcome", "groups/marginal/outcome")
    dominant, marginal = (outcome[0] == 1 for outcome in outcomes)
    yield Figure("dominant: correct", dominant.mean(), 0.813, SHARE, stats.sem(dominant))
    lead = marginal.astype(float) - dominant
    label = f"the marginal group's lead ({lead.mean():.3f}) is above three standard errors"
    yield Figure(label, float(lead.mean() > 3 * stats.sem(lead)), 1, 0, digits=0)


def hegselmann_krause_2006(runner: Runner) -> Iterator[Figure]:
    """Hegselmann and Krause 2006

    `runs/hegselmann-krause-2006.toml`. If all are within reach, and a share s gives weight a to the
    truth, the error of the crowd's mean shrinks by 1 − s·a at each step. With any reach every
    seeker finds the truth, as Kurz and Rambau proved. Each row is for the worst replicate.
    """
    beliefs, errors = runner.read("hegselmann-krause-2006", "mean_belief", "groups/seekers/error")
    factors = ((beliefs[0, :, 1] - 0.75) / (beliefs[0, :, 0] - 0.75)) ** (1 / 10)
    yield exact("all within reach: factor", factors[np.abs(factors - 0.95).argmax()], 0.95)
    yield exact("reach 0.1: the seekers' last error", errors[1, :, -1].max(), 0, 6)


# Each with the replicates that a quick check takes.
FORMULA_STUDIES = {
    weatherall_2020: 1000,
    holman_bruner_2015: 300,
    wu_2023: 1000,
    hegselmann_krause_2006: 16,
}
