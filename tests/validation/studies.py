"""The studies in runs/ whose answers are known, and our figures for each.

A study's docstring is its text in docs/validation.md, under its first line as the heading.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import networkx as nx
import numpy as np
from conftest import ROOT, Program
from scipy import stats

SHARE, TIME = 0.02, 0.05  # how near a published share must be, and a time relative to its size
Row = dict[str, Any]


@dataclass
class Figure:
    label: str
    ours: float
    expected: float
    tolerance: float
    error: float = 0  # the standard error of ours
    digits: int = 3

    def agrees(self, standard_errors: float = 0) -> bool:
        return abs(self.ours - self.expected) <= self.tolerance + standard_errors * self.error


@dataclass
class Runner:
    """Runs the files of runs/, with at most `replicates` if that is given."""

    program: Program
    replicates: int | None = None
    ranks: int | None = None

    def run(self, name: str) -> Path:
        flags = ["--set", f"replicates={self.replicates}"] if self.replicates else []
        return self.program.run(ROOT / "runs" / f"{name}.toml", *flags, ranks=self.ranks)

    def summary(self, name: str) -> list[Row]:
        return self.program.json("summary", self.run(name))

    def read(self, name: str, *paths: str) -> list[np.ndarray]:
        with h5py.File(self.run(name)) as result:
            return [result[path][()] for path in paths]

    def infer(self, name: str) -> Row:
        return self.program.json("infer", ROOT / "runs" / f"{name}.toml")


def estimate(label: str, row: Row, column: str, expected: float) -> Figure:
    error = (row[f"{column}_high"] - row[f"{column}_low"]) / (2 * 1.96)
    if column == "steps_to_correct":
        return Figure(f"{label}: steps", row[column], expected, TIME * expected, error, 0)
    return Figure(f"{label}: {column}", row[column], expected, SHARE, error)


def mean(label: str, sample: np.ndarray, expected: float, within: float, digits: int) -> Figure:
    return Figure(label, sample.mean(), expected, within * expected, stats.sem(sample), digits)


def exact(label: str, ours: float, expected: float, digits: int = 9) -> Figure:
    return Figure(label, ours, expected, 10.0**-digits, digits=digits)


def zollman_2007(runner: Runner) -> Iterator[Figure]:
    """Zollman 2007

    `runs/zollman-2007.toml`. Sparser networks are slower, and more often right. The expected
    figures are from 5,000 runs of the replication `dmgottlieb/network-epistemology-testbed`, so
    their shares have 95% intervals of up to ±0.011 themselves.
    """
    published = {
        (6, "complete"): (0.813, 179),
        (6, "wheel"): (0.860, 333),
        (6, "cycle"): (0.885, 604),
        (10, "complete"): (0.904, 125),
        (10, "wheel"): (0.958, 430),
        (10, "cycle"): (0.970, 851),
    }
    for row in runner.summary("zollman-2007"):
        agents, kind = row["network.agents"], row["network.kind"]
        share, steps = published[agents, kind]
        yield estimate(f"{kind} of {agents}", row, "correct", share)
        yield estimate(f"{kind} of {agents}", row, "steps_to_correct", steps)


def zollman_2007_networks(runner: Runner) -> Iterator[Figure]:
    """Zollman 2007: every network of six agents

    `runs/zollman-2007-networks.toml`. The expected figures are the extremes of the 112 networks in
    the paper's Figure 6. Its times fit a threshold of 0.9999, which this file uses.
    """
    rows = runner.summary("zollman-2007-networks")
    for label, pick, column, expected in [
        ("least reliable", min, "correct", 0.817),
        ("most reliable", max, "correct", 0.886),
        ("fastest", min, "steps_to_correct", 277),
        ("slowest", max, "steps_to_correct", 1240),
    ]:
        row = rows[pick(range(len(rows)), key=[row[column] for row in rows].__getitem__)]
        yield estimate(f"{label} (network {row['network.index']})", row, column, expected)
    edges = [graph.size() for graph in nx.read_graph6(ROOT / "networks" / "connected-6.g6")]
    for column in ["correct", "steps_to_correct"]:
        rho = stats.spearmanr(edges, [row[column] for row in rows]).statistic
        label = f"sign of the rank correlation of edges with {column} ({rho:.2f})"
        yield Figure(label, np.sign(rho), -1, 0, digits=0)


def rosenstock_2017(runner: Runner) -> Iterator[Figure]:
    """Rosenstock, Bruner and O'Connor 2017

    `runs/rosenstock-2017.toml`. A large complete network is reliable too, as in their Figure 4.
    """
    rows = {row["network.agents"]: row for row in runner.summary("rosenstock-2017")}
    for agents, share in [(20, 0.955), (100, 0.991)]:
        yield estimate(f"complete of {agents}", rows[agents], "correct", share)


def zollman_2010(runner: Runner) -> Iterator[Figure]:
    """Zollman 2010

    `runs/zollman-2010.toml`. The expected figures are read off the replication
    `sprologuglie/Interactive-Epistemic-ABM-Zollman-Using-Mesa`. The paper also reports that extreme
    priors reverse this order. Two public replications did not find that, and it is not checked.
    """
    published = {"complete": 0.602, "wheel": 0.836, "cycle": 0.926}
    for row in runner.summary("zollman-2010"):
        yield estimate(
            f"{row['network.kind']} of 10", row, "correct", published[row["network.kind"]]
        )


def oconnor_weatherall_2018(runner: Runner) -> Iterator[Figure]:
    """O'Connor and Weatherall 2018

    `runs/oconnor-weatherall-2018.toml`. The expected figures are read off the replication
    `jweisber/sep-sen`.
    """
    published = {1: 0, 1.1: 0.15, 1.5: 0.64, 2: 0.92}
    for row in runner.summary("oconnor-weatherall-2018"):
        mistrust = row["social.mistrust"]
        yield estimate(f"mistrust {mistrust:g}", row, "polarized", published[mistrust])


def degroot(runner: Runner) -> Iterator[Figure]:
    """DeGroot, and Friedkin and Johnsen

    `runs/degroot.toml`. The limits are v·m₀ with v ∝ degree + 1, and (I − (1 − s)W)⁻¹ s·m₀ with an
    anchor s. Each row is for the agent who ends furthest from its limit.
    """
    free, anchored = runner.read("degroot", "agents/0/mean", "agents/1/mean")
    graph = nx.read_gml(ROOT / "networks" / "karate.gml", label="id")
    links = nx.to_numpy_array(graph, sorted(graph)) + np.eye(len(graph))
    weights = links / links.sum(axis=1, keepdims=True)
    consensus = np.full(len(graph), links.sum(axis=1) @ free[0, 0] / links.sum())
    apart = np.linalg.solve(np.eye(len(graph)) - 0.8 * weights, 0.2 * anchored[0, 0])
    for label, ours, limit in [("no anchor", free, consensus), ("anchor 0.2", anchored, apart)]:
        worst = np.abs(ours[0, -1] - limit).argmax()
        yield exact(label, ours[0, -1, worst], limit[worst], 12)


def learning_speed(runner: Runner) -> Iterator[Figure]:
    """The speed of learning

    `runs/learning-speed.toml`. Under `geometric`, log-odds against a false hypothesis grow by the
    Kullback–Leibler divergence for each flip, on any network.
    """
    divergence = stats.entropy([0.6, 0.4], [0.5, 0.5])
    credences = runner.read("learning-speed", *(f"agents/{c}/credence" for c in range(3)))
    for kind, credence in zip(["complete", "cycle", "star"], credences, strict=True):
        log_odds = np.log(credence[:, -1, :, 1] / credence[:, -1, :, 0]).mean(axis=1)
        yield mean(f"{kind}: growth for each flip", log_odds / 10_000, divergence, 0.01, 7)


def crowd_wisdom(runner: Runner) -> Iterator[Figure]:
    """The wisdom of a crowd

    `runs/crowd-wisdom.toml`. Under `geometric`, the variance of a belief's mean tends to
    p(1 − p)·Σv² / (flips · steps). The rows give Σv² as that formula and the variance imply it.
    """
    (beliefs,) = runner.read("crowd-wisdom", "mean_belief")
    graphs = {
        "complete": nx.complete_graph(20),
        "cycle": nx.cycle_graph(20),
        "star": nx.star_graph(19),
    }
    for (kind, graph), belief in zip(graphs.items(), beliefs, strict=True):
        influence = np.array([degree + 1 for _, degree in graph.degree])
        squares = (belief[:, -1] - 0.6) ** 2 * 10 * 2000 / (0.6 * 0.4)
        yield mean(kind, squares, (influence**2).sum() / influence.sum() ** 2, 0.05, 4)


def coins(runner: Runner) -> Iterator[Figure]:
    """Pacuit's coins

    `runs/two-coins.toml` and `runs/three-coins.toml`, from *Computer Simulations for PPE*.
    """
    credence = runner.infer("two-coins")["data"]["coin"]["grid"]["credence"]
    yield exact("fair, after 6 heads in 10", credence[0], 0.46246599, 8)
    grid = runner.infer("three-coins")["data"]["coin"]["grid"]
    published = {0.5: 0.333355557037136, 0.55: 0.399326621774785, 0.45: 0.267317821188079}
    for bias, ours in zip(grid["hypotheses"], grid["credence"], strict=True):
        yield exact(f"{bias}, after tails, heads, heads, heads", ours, published[bias], 12)


def experiments_until_certain(bias: float, random_prior: bool, runs: int) -> np.ndarray:
    random = np.random.default_rng(1)
    coins = np.array([0.5, 0.55, 0.45])
    logs = np.log(random.dirichlet([1, 1, 1], runs)) if random_prior else np.zeros((runs, 3))
    finished: list[int] = []
    for step in range(1, 10_001):
        heads = random.binomial(10, bias, (len(logs), 1))
        logs += heads * np.log(coins) + (10 - heads) * np.log1p(-coins)
        logs -= logs.max(axis=1, keepdims=True)
        certain = np.exp(logs[:, coins == bias][:, 0]) > 0.99 * np.exp(logs).sum(axis=1)
        finished += [step] * certain.sum()
        if not len(logs := logs[~certain]):
            break
    return np.array(finished)


def time_to_certainty(runner: Runner) -> Iterator[Figure]:
    """Experiments until 99% certain

    `runs/time-to-certainty.toml`. Pacuit's single runs took 110 to 392 experiments, depending on
    the coin and the prior. Each row gives the middle 95% of ours, and compares the mean with that
    of 20,000 runs of a plain NumPy simulation.
    """
    (steps,) = runner.read("time-to-certainty", "last_step")
    cases = [(bias, prior) for bias in [0.5, 0.55, 0.45] for prior in ["uniform", "random"]]
    for (bias, prior), ours in zip(cases, steps, strict=True):
        plain = experiments_until_certain(bias, prior == "random", 20_000)
        low, high = np.quantile(ours, [0.025, 0.975])
        label = f"coin {bias}, {prior} prior ({low:.0f} to {high:.0f})"
        yield mean(label, ours, plain.mean(), TIME, 0)


def lone_agents(runner: Runner) -> Iterator[Figure]:
    """Lone agents

    `runs/lone-agents.toml`. Once the priors have washed out, the error after n flips is about
    √(2p(1 − p) / πn). At step 0 the priors are symmetric about 0.5, and so is their mean.
    """
    errors, beliefs = runner.read("lone-agents", "error", "mean_belief")
    yield mean("mean belief at step 0", beliefs[0, :, 0], 0.5, 0.02, 3)
    for bias, error in zip([0.5, 0.9], errors, strict=True):
        for step in [50, 100]:
            expected = math.sqrt(2 * bias * (1 - bias) / (math.pi * 10 * step))
            yield mean(f"bias {bias}: error at step {step}", error[:, step], expected, 0.05, 5)


def pooling(runner: Runner) -> Iterator[Figure]:
    """Pooling five probabilities

    `runs/pooling.toml` pools 0.9, 0.8, 0.2 and 0.1 with a fifth, against the three formulas.
    """
    (pooled,) = runner.read("pooling", "mean_belief")
    for place, fifth in [(0, 0.1), (6, 0.7)]:
        five = np.array([0.9, 0.8, 0.2, 0.1, fifth])
        odds = np.prod(five / (1 - five))
        formulas = {
            "linear": five.mean(),
            "geometric": odds**0.2 / (1 + odds**0.2),
            "multiplicative": odds / (1 + odds),
        }
        for rule, (name, expected) in enumerate(formulas.items()):
            yield exact(f"{name}, with {fifth}", pooled[9 * rule + place, 0, -1], expected, 12)


def hockey(runner: Runner) -> Iterator[Figure]:
    """Downey's hockey teams

    `runs/hockey.toml`, from the talk *Bayesian Zig Zag*. The expected figures are the exact ones.
    The talk's own, in brackets, come from a sample, and differ by up to 0.02.
    """
    (pair,) = runner.infer("hockey")["pairs"]
    for name, expected, sampled in [
        ("superior", 0.668188, 0.672),
        ("win", 0.495704, 0.488),
        ("tie", 0.158723, 0.177),
        ("lose", 0.345572, 0.335),
        ("first_event", 0.545455, 0.550),
        ("win_with_overtime", 0.581067, 0.585),
    ]:
        yield exact(f"{name} ({sampled:.3f})", pair[name], expected, 6)


# Each with the replicates that a quick check takes.
STUDIES: dict[Callable[[Runner], Iterator[Figure]], int | None] = {
    zollman_2007: 2000,
    zollman_2007_networks: 300,
    rosenstock_2017: 2000,
    zollman_2010: 1000,
    oconnor_weatherall_2018: 3000,
    degroot: None,
    learning_speed: None,
    crowd_wisdom: 2000,
    coins: None,
    time_to_certainty: 2000,
    lone_agents: None,
    pooling: None,
    hockey: None,
}
