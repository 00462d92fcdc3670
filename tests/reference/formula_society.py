"""Replays a run with formulas and Beta beliefs in NumPy, and asserts that it agrees.

Each step starts from the beliefs that the run recorded, since random formulas can blow up rounding.
"""

import numpy as np
from numpy.testing import assert_allclose

from .agents import Agent, weights
from .changing_links import Record, check_last_network, rewired, rewires
from .events import after, changes_by_step
from .formulas import Evaluator
from .links import is_down


def column(values):
    return np.array(values, float)[:, None]


class Society:
    """`incoming[i]` maps agent i's sources to edge weights. Groups must be given by `names`."""

    def __init__(self, file, condition, replicate, settings, incoming, columns):
        self.file, self.at, self.columns = file, (condition, replicate), columns
        self.count = len(incoming)
        self.set_up(settings, incoming)
        self.groups = ["rest", *self.sections("groups")]
        self.is_bandit = "world.arms" in settings
        self.memories = [{} for _ in self.truths]
        self.record = incoming if isinstance(incoming, Record) else None
        self.drops = np.zeros((self.count, self.count), bool)
        self.everyone = np.ones((self.count, 1))

    def set_up(self, settings, incoming):
        self.settings, self.incoming = settings, incoming
        self.agents = [Agent(i, settings, self.columns, edges) for i, edges in enumerate(incoming)]
        self.active = column([agent.active for agent in self.agents]) != 0
        self.truths = settings.get("world.arms") or [settings["world.bias"]]
        self.rule = settings.get("social.rule", "average")

    def happen(self, step):
        if changes := changes_by_step(self.settings).get(step):
            before = self.incoming
            self.set_up(*after(changes, self.settings, before))
            self.start_new_links(before, step - 1)

    def sections(self, prefix):
        return sorted({key.split(".")[1] for key in self.settings if key.startswith(prefix + ".")})

    def recorded(self, name, step, arm=None):
        values = self.file[f"agents/{self.at[0]}/{name}"][self.at[1], step]
        return column(values[:, arm] if values.ndim == 2 else values)

    def group_of(self, i):
        found = (g for g in self.groups[1:] if i in self.settings[f"groups.{g}.names"])
        return self.groups.index(next(found, "rest"))

    def names(self, step, arm, belief, experiment_step):
        alpha, beta = belief
        mean, agents = alpha / (alpha + beta), range(self.count)
        choice = self.recorded("choice", experiment_step) if self.is_bandit else 0 * self.everyone
        tried = (choice == arm) & (experiment_step > 0)
        edges = [[1 if i == j else self.incoming[i].get(j, 0) for j in agents] for i in agents]
        parameters = self.sections("parameters")
        return {
            "alpha": alpha,
            "beta": beta,
            "mean": mean,
            "sd": np.sqrt(mean * (1 - mean) / (alpha + beta + 1)),
            "prior_mean": self.recorded("mean", 0, arm),
            "observed": tried * self.recorded("observed", experiment_step),
            "size": tried * column([agent.experiment_size for agent in self.agents]),
            "choice": choice if experiment_step > 0 else -2,
            "arm": arm,
            "step": step,
            "truth": self.truths[arm],
            "degree": column([len(self.incoming[i].keys() - {i}) for i in agents]),
            "group": column([self.group_of(i) for i in agents]),
            "weight": edges,
            "own": np.eye(self.count),
            **{name: column([a[f"parameters.{name}"] for a in self.agents]) for name in parameters},
            **self.memories[arm],
        }

    def belief(self, step, arm):
        return self.recorded("alpha", step, arm), self.recorded("beta", step, arm)

    def weights_among(self, speakers, step=0):
        def is_up(i, j):
            is_there = speakers[j] and self.active[i] and self.active[j]
            return is_there and not (step and is_down(self.settings, self.at[1], step, i, j))

        matrix = np.zeros((self.count, self.count))
        for i, agent in enumerate(self.agents):
            left = {j: w for j, w in self.incoming[i].items() if j == i or is_up(i, j)}
            for j, weight in weights(i, agent.get("social.self_weight"), left).items():
                matrix[i, j] = weight
        return matrix

    def evaluator(self, names, shares):
        return Evaluator(names, self.groups, (shares > 0) | np.eye(self.count, dtype=bool), shares)

    def each_by_its_own(self, evaluate, key, neutral, width=1):
        """Row i comes from agent i's own formula."""
        texts = [agent.get(key, neutral) for agent in self.agents]
        values = {text: np.broadcast_to(evaluate(text), (self.count, width)) for text in set(texts)}
        return np.array([values[text][i] for i, text in enumerate(texts)])

    def remember(self, evaluate, key, arm, up):
        new = {}
        for name in self.sections("memory"):
            value = evaluate(self.settings.get(f"memory.{name}.{key}", "0")) * self.everyone
            of_links = self.settings.get(f"memory.{name}.per") == "link"
            changes = (up if of_links else True) & (self.active | (key == "start"))
            new[name] = np.where(changes, value, self.memories[arm].get(name, 0))
        self.memories[arm] = new

    def check_choices(self, step):
        values = []
        for arm in range(len(self.truths)):
            names = self.names(step, arm, self.belief(step - 1, arm), step - 1)
            evaluate = self.evaluator(names, self.weights_among(self.everyone, step))
            values.append(self.each_by_its_own(evaluate, "choice.value", "mean"))
        values = np.hstack([*values, self.settings.get("world.known", -np.inf) * self.everyone])
        chosen = np.take_along_axis(values, self.recorded("choice", step).astype(int), 1)
        best = np.where(self.active, values.max(1, keepdims=True), chosen)
        assert_allclose(chosen, best, 1e-9, 1e-12, err_msg=f"choice at step {step}")

    def advance(self, step, arm):
        """Checks the new beliefs about an arm, and returns the step's weights."""
        alpha, beta = before = self.belief(step - 1, arm)
        seen = self.names(step, arm, before, step)
        heads, tails = seen["observed"], seen["size"] - seen["observed"]
        if self.rule != "evidence":
            alpha, beta = alpha + heads, beta + tails
        names = self.names(step, arm, (alpha, beta), step)
        speaks = self.each_by_its_own(Evaluator(names, self.groups), "social.speak", "1")
        shares = self.weights_among(speaks != 0, step)
        untrusting = self.evaluator(names, shares)
        trust = untrusting.heard * self.each_by_its_own(untrusting, "social.trust", "1", self.count)
        shares = shares * trust
        shares += np.diag(shares.sum(1) == 0)
        shares /= shares.sum(1, keepdims=True)
        evaluate = self.evaluator(names, shares)
        if self.rule == "evidence":
            alpha, beta = alpha + trust @ heads, beta + trust @ tails
        elif self.rule == "geometric":
            alpha, beta = shares @ alpha, shares @ beta
        else:
            mean = self.each_by_its_own(evaluate, "social.mean", "pooled(source.mean)")
            alpha, beta = mean * (alpha + beta), (1 - mean) * (alpha + beta)
        expected = np.where(self.active, (alpha, beta), before)
        assert_allclose(self.belief(step, arm), expected, 1e-9, err_msg=f"step {step}")
        drops = self.each_by_its_own(evaluate, "links.drop", "0", self.count) != 0
        self.drops |= drops & untrusting.heard & self.has_chosen(step, arm)
        self.remember(evaluate, "next", arm, untrusting.heard)
        return shares

    def has_chosen(self, step, arm):
        return self.recorded("choice", step) == arm if self.is_bandit else True

    def rewire(self, step):
        """Returns the weights of the new network."""
        before, seed = self.incoming, self.settings.get("seed", 1)
        self.incoming = rewired(before, self.agents, self.drops, seed, self.at[1], step)
        self.drops[:] = False
        self.start_new_links(before, step)
        return self.weights_among(self.everyone)

    def start_new_links(self, before, step):
        pairs = zip(before, self.incoming, strict=True)
        new = [[j in now and j not in old for j in range(self.count)] for old, now in pairs]
        new = np.array(new) & ~np.eye(self.count, dtype=bool)
        shares = self.weights_among(self.everyone)
        for arm, memories in enumerate(self.memories):
            evaluate = self.evaluator(self.names(step, arm, self.belief(step, arm), step), shares)
            for name in memories:
                if self.settings.get(f"memory.{name}.per") == "link":
                    start = evaluate(self.settings.get(f"memory.{name}.start", "0"))
                    memories[name] = np.where(new, start, memories[name])

    def find_contacts(self, step):
        self.incoming = self.record.at(step) if self.record else self.incoming

    def check_records(self, step, shares):
        for arm, memories in enumerate(self.memories):
            for name in memories:
                if self.settings.get(f"memory.{name}.per") != "link":
                    recorded = self.recorded(name, step, arm)
                    assert_allclose(
                        recorded, memories[name], 1e-9, 1e-12, err_msg=f"{name}, {step}"
                    )
                    memories[name] = recorded
        best = int(np.argmax(self.truths))
        evaluate = self.evaluator(
            self.names(step, best, self.belief(step, best), step), shares[best]
        )
        for name in self.sections("measures"):
            values = (evaluate(self.settings[f"measures.{name}"]) * self.everyone)[:, 0]
            expected = values[[agent.counted for agent in self.agents]].mean()
            assert_allclose(self.file[name][self.at][step], expected, 1e-9, 1e-12, err_msg=name)

    def check(self, steps):
        arms = range(len(self.truths))
        shares = self.weights_among(self.everyone)
        for arm in arms:
            evaluate = self.evaluator(self.names(0, arm, self.belief(0, arm), 0), shares)
            self.remember(evaluate, "start", arm, np.ones_like(shares, bool))
        self.find_contacts(0)
        self.check_records(0, [self.weights_among(self.everyone) for _ in arms])
        for step in range(1, steps + 1):
            self.happen(step)
            self.find_contacts(step)
            if self.is_bandit:
                self.check_choices(step)
            shares = [self.advance(step, arm) for arm in arms]
            if rewires(self.agents):
                shares = [self.rewire(step)] * len(arms)
            self.check_records(step, shares)
        if rewires(self.agents):
            check_last_network(self.file, *self.at, self.incoming, self.settings)
