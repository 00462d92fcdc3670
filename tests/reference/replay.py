"""Runs the reference beside one recorded replicate, and asserts that they agree."""

import numpy as np
from mpmath import mpf

from . import groups
from .beliefs import Beta, Gamma, Grid, Normal, variable
from .changing_links import check_last_network, rewires
from .events import society
from .outcomes import NONE, Judge
from .stages import advance
from .state import State
from .stopping import may_stop, must_stop

# Below this a double may be flushed to 0.
TINY = 1e-300
SERIES = ["mean_belief", "error", "spread", "share_right"]


class Replay:
    """`incoming[i]` maps agent i's sources to edge weights. Every step must have been recorded."""

    def __init__(self, file, condition, replicate, settings, incoming, columns):
        self.file, self.at, self.settings = file, (condition, replicate), settings
        self.kind = settings.get("world.kind", "coin")
        self.recorded = {}  # by name: [step, agent], or [step, agent, arm, ...]
        for name, dataset in file[f"agents/{condition}"].items():
            if getattr(dataset, "ndim", 0) >= 3:
                by_arm = self.kind == "bandit" or name in ("observed", "choice")
                self.recorded[name] = (
                    dataset[replicate] if by_arm else dataset[replicate][:, :, None]
                )
        self.rows, size, arms = self.recorded["mean"].shape
        agents = society(settings, columns, incoming)
        priors = [[self.prior(i, arm) for i in range(size)] for arm in range(arms)]
        self.start = State(
            settings, agents, priors, priors, columns, network=incoming, replicate=replicate
        )
        self.groups = {f"groups/{g}/": who for g, who in groups.members(settings, size).items()}
        self.series = {
            path + name: self.stored(path + name, absent=np.full(self.rows, np.nan))
            for path in ["", *self.groups]
            for name in SERIES
        }

    def stored(self, path, absent):
        """A variable that no condition has is left out of the file."""
        return self.file[path][self.at] if path in self.file else absent

    def populations(self, state):
        present = {g: [i for i in who if state.agents[i].active] for g, who in self.groups.items()}
        return {"": state.counted} | present

    def prior(self, i, arm):
        def first(name):
            return self.recorded[name][0, i, arm]

        if "credence" in self.recorded:
            stated = self.settings["belief.hypotheses"]
            if isinstance(stated, dict):
                stated = np.linspace(stated["from"], stated["to"], stated["count"])
            return Grid([mpf(h) for h in stated], [mpf(credence) for credence in first("credence")])
        if self.kind == "poisson":
            return Gamma(mpf(first("shape")), mpf(first("rate")))
        if "world.sd" in self.settings:
            return Normal(mpf(first("mean")), mpf(first("sd")) ** 2)
        return Beta(mpf(first("alpha")), mpf(first("beta")))

    def check_beliefs(self, state):
        for name in self.recorded.keys() - {"observed", "choice"}:
            expected = [[variable(b, name) for b in of_arm] for of_arm in state.beliefs]
            expected = np.array(expected, dtype=float).swapaxes(0, 1)
            actual = self.recorded[name][state.step]
            assert close(actual, expected, self.floor(name)).all(), (
                f"{name} at step {state.step} is\n{actual}\nand not\n{expected}"
            )

    def floor(self, name):
        """The absolute error allowed, where a relative one is too much to ask."""
        if name == "sd":  # reads 0 once a parameter reads inf
            return 1e-15 if "credence" in self.recorded else 1e-150
        return 1e-14 if name == "mean" and "world.sd" in self.settings else TINY

    def check_series(self, state):
        judge = Judge(state)
        for path, members in self.populations(state).items():
            for name, expected in judge.series(members).items():
                actual = self.series[path + name][state.step]
                assert_close(f"{path}{name} at step {state.step}", actual, expected)

    def check_ending(self, state):
        judge = Judge(state)
        for path, members in self.populations(state).items():
            clusters, outcome = path + "clusters", path + "outcome"
            assert_close(clusters, self.stored(clusters, absent=np.nan), judge.clusters(members))
            best = path + "share_best"
            assert_close(best, self.stored(best, absent=np.nan), judge.share_best(members))
            assert_close(outcome, self.stored(outcome, absent=NONE), judge.outcome(members))

    def check_aftermath(self, stop):
        """Steps after the stop repeat the last state, and have no experiments."""
        for name, values in (self.recorded | self.series).items():
            repeated = {"observed": 0, "choice": -1}.get(name, values[stop])
            later = values[stop + 1 :]
            same = np.array_equal(later, np.broadcast_to(repeated, later.shape), equal_nan=True)
            assert same, f"{name} after the stop"

    def states(self):
        """The state at each step, up to the one at which the program stopped, and rightly so."""
        last, state, due = self.file["last_step"][self.at], self.start, False
        yield state
        for step in range(1, last + 1):
            assert not due, f"went on after step {step - 1}"
            recorded = {name: values[step] for name, values in self.recorded.items()}
            for name, path in [("truth", "truth_by_step"), ("state", "world_state")]:
                recorded[name] = self.stored(path, absent=[None] * self.rows)[step]
            before, state = state, advance(state, recorded)
            due = must_stop(before, state)
            yield state
        assert last == self.rows - 1 or due or may_stop(state), f"stopped early, at step {last}"

    def check(self, every=1):
        """Compares every so many steps, and the ending. Returns the outcome and the last step."""
        for state in self.states():
            if state.step % every == 0:
                self.check_beliefs(state)
                self.check_series(state)
        self.check_ending(state)
        if rewires(state.agents):
            check_last_network(self.file, *self.at, state.network, state.settings)
        self.check_aftermath(state.step)
        return Judge(state).outcome(state.counted), state.step


def close(actual, expected, floor):
    return np.isclose(actual, expected, rtol=1e-9, atol=floor)


def assert_close(what, actual, expected):
    expected = float(expected)
    both_nan = np.isnan(actual) and np.isnan(expected)
    assert both_nan or close(actual, expected, 1e-14), f"{what} is {actual} and not {expected}"
