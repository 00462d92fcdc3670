"""Runs the reference beside one recorded replicate, and asserts that they agree."""

import numpy as np
from mpmath import mpf

from . import rules
from .agents import Agent, groups
from .beliefs import Beta, Gamma, Grid, Normal, Observation, variable
from .outcomes import Verdict, experiment_size

# Below this a double may be flushed to 0.
TINY = 1e-300


class Replay:
    """`incoming[i]` maps agent i's sources to edge weights. Every step must have been recorded."""

    def __init__(self, file, condition, replicate, settings, incoming, columns):
        self.file, self.at, self.settings = file, (condition, replicate), settings
        self.kind = settings.get("world.kind", "coin")
        self.agents = [Agent(i, settings, columns, edges) for i, edges in enumerate(incoming)]
        self.recorded = {}  # by name: [step, agent], or [step, agent, arm, ...]
        for name, dataset in file[f"agents/{condition}"].items():
            if dataset.ndim >= 3:
                by_arm = self.kind == "bandit" or name in ("observed", "choice")
                self.recorded[name] = (
                    dataset[replicate] if by_arm else dataset[replicate][:, :, None]
                )
        self.arms = range(self.recorded["mean"].shape[2])
        self.priors = [[self.prior(i, arm) for i in range(len(incoming))] for arm in self.arms]

    def prior(self, i, arm):
        def first(name):
            return self.recorded[name][0, i, arm]

        if "credence" in self.recorded:
            hypotheses = [mpf(h) for h in self.settings["belief.hypotheses"]]
            return Grid(hypotheses, [mpf(credence) for credence in first("credence")])
        if self.kind == "poisson":
            return Gamma(mpf(first("shape")), mpf(first("rate")))
        if self.kind == "normal":
            return Normal(mpf(first("mean")), mpf(first("sd")) ** 2)
        return Beta(mpf(first("alpha")), mpf(first("beta")))

    def observation(self, step, i, arm):
        agent, value = self.agents[i], self.recorded["observed"][step, i]
        choice = self.recorded["choice"][step, i] if self.kind == "bandit" else 0
        size = experiment_size(agent)
        if choice == -1 or size == 0:
            assert value == 0
            return None
        seen = Observation(self.kind, mpf(value), mpf(size), agent.get("world.sd"))
        return seen if choice == arm else None

    def advance(self, step, beliefs):
        return [
            rules.step(
                self.settings,
                self.agents,
                self.priors[arm],
                beliefs[arm],
                [self.observation(step, i, arm) for i in range(len(self.agents))],
            )
            for arm in self.arms
        ]

    def check_choices(self, step, verdict):
        for i, agent in enumerate(self.agents):
            allowed = verdict.greedy(i) if experiment_size(agent) else [-1]
            assert self.recorded["choice"][step, i] in allowed, f"choice of {i} at step {step}"

    def check_beliefs(self, step, beliefs):
        for name in self.recorded.keys() - {"observed", "choice"}:
            expected = [[variable(b, name) for b in of_arm] for of_arm in beliefs]
            expected = np.array(expected, dtype=float).swapaxes(0, 1)
            actual = self.recorded[name][step]
            assert close(actual, expected, self.floor(name, beliefs)).all(), (
                f"{name} at step {step} is\n{actual}\nand not\n{expected}"
            )

    def floor(self, name, beliefs):
        """The absolute error allowed, where a relative one is too much to ask."""
        if name == "sd":  # reads 0 once a parameter reads inf
            return 1e-15 if isinstance(beliefs[0][0], Grid) else 1e-150
        return 1e-14 if name == "mean" and self.kind == "normal" else TINY

    def check_series(self, step, verdict):
        populations = {"": verdict.counted}
        for group in groups(self.settings):
            members = [i for i, agent in enumerate(self.agents) if agent.group == group]
            populations[f"groups/{group}/"] = members
        for path, members in populations.items():
            for name, expected in verdict.series(members).items():
                actual = self.series[path + name][step]
                assert close(actual, float(expected), 1e-14), (path + name, step, actual, expected)

    def check(self, every=1):
        """Compares every so many steps, and the outcome. Returns the outcome and the last step."""
        paths = ["", *(f"groups/{group}/" for group in groups(self.settings))]
        names = ["mean_belief", "error", "spread", "share_right"]
        self.series = {p + name: self.file[p + name][self.at] for p in paths for name in names}
        beliefs, last = self.priors, len(self.recorded["mean"]) - 1
        for step in range(last + 1):
            if step > 0:
                beliefs = self.advance(step, beliefs)
            verdict = Verdict(self.settings, self.agents, beliefs, self.recorded["mean"][step])
            if step % every == 0:
                self.check_beliefs(step, beliefs)
                self.check_series(step, verdict)
            if step > 0 and self.settings.get("outcome.stop") and verdict.final():
                break
            if step < last and verdict.bandit and verdict.greedy_only:
                self.check_choices(step + 1, verdict)
        self.check_aftermath(step)
        ending = (verdict.outcome(), step)
        assert (self.file["outcome"][self.at], self.file["last_step"][self.at]) == ending
        return ending

    def check_aftermath(self, stop):
        """Steps after the stop repeat the last state, and have no experiments."""
        for name, values in (self.recorded | self.series).items():
            repeated = {"observed": 0, "choice": -1}.get(name, values[stop])
            assert (values[stop + 1 :] == repeated).all(), f"{name} after the stop"


def close(actual, expected, floor):
    return np.isclose(actual, expected, rtol=1e-9, atol=floor)
