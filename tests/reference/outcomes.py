"""What beliefs amount to: who is right, the measures, the clusters and the outcome."""

from mpmath import fsum, mpf, nan, sqrt

from .beliefs import Grid
from .rules import distrust
from .state import KNOWN
from .ties import above, equal, within

NONE, UNDECIDED, CORRECT, WRONG, POLARIZED = range(-1, 4)


def clusters(means, resolution):
    near = sum(within(a, b, resolution) for a in means for b in means)
    return mpf(len(means) ** 2) / near


def in_camps(means, resolution):
    coarse, fine = clusters(means, resolution), clusters(means, resolution / 2)
    return not above(1.2, coarse) and not above(fine, 1.25 * coarse)


class Judge:
    """Judges one state. `members` are the counted agents, or those of a group."""

    def __init__(self, state):
        self.state, self.settings = state, state.settings
        self.beliefs = state.judged_beliefs
        self.bandit = state.kind == "bandit"
        self.tolerance = self.settings.get("outcome.tolerance")
        self.threshold = self.settings.get("outcome.threshold", 0.99)
        self.by_credence = self.asks_for_credence()
        self.judges = self.bandit or self.by_credence or self.tolerance is not None
        self.resolution = self.settings.get("outcome.resolution", self.default_resolution())

    def asks_for_credence(self):
        belief, stated = self.beliefs[0], "outcome.threshold" in self.settings
        if not isinstance(belief, Grid) or self.state.conforms or "world.drift" in self.settings:
            return False
        listed = not isinstance(self.settings["belief.hypotheses"], dict)
        if self.bandit:
            return stated or listed
        truths = self.settings.get("world.states", [self.state.truth])
        holds_truth = all(any(equal(h, truth) for h in belief.hypotheses) for truth in truths)
        return holds_truth and (stated or (listed and self.tolerance is None))

    def default_resolution(self):
        agents = self.state.agents
        if any(agent.rule != "bounded-confidence" for agent in agents):
            return None
        return fsum(agent["social.confidence"] for agent in agents) / len(agents) / 2

    def convinced_of(self, i):
        belief = self.beliefs[i]
        pairs = zip(belief.hypotheses, belief.credence, strict=True)
        return next((h for h, credence in pairs if above(credence, self.threshold)), None)

    def convinced_of_truth(self, i):
        """A bandit's grid may lack the truth, and then the nearest hypothesis stands for it."""
        conviction, truth = self.convinced_of(i), self.state.truth
        nearest = min(abs(h - truth) for h in self.beliefs[i].hypotheses)
        return conviction is not None and within(conviction, truth, nearest)

    def right(self, i):
        if self.state.conforms:
            return self.state.preferred.get(i) in self.state.best_options
        if self.bandit:
            best = self.state.best_among(self.state.truths)
            if not set(self.state.greedy(i)) <= set(best):
                return False
            return best == [KNOWN] or not self.by_credence or self.convinced_of_truth(i)
        if self.by_credence:
            return self.convinced_of_truth(i)
        return self.judges and within(self.beliefs[i].mean, self.state.truth, self.tolerance)

    def given_up(self, i):
        if self.state.conforms:
            return not self.right(i)
        if self.bandit:
            return set(self.state.greedy(i)).isdisjoint(self.state.best_among(self.state.truths))
        return self.convinced_of(i) is not None and not self.right(i)

    def means(self, members):
        return [self.beliefs[i].mean for i in members]

    def series(self, members):
        if not members:
            return dict.fromkeys(["mean_belief", "error", "spread", "share_right"], nan)
        means = self.means(members)
        centre = fsum(means) / len(means)
        return {
            "mean_belief": centre,
            "error": fsum(abs(mean - self.state.truth) for mean in means) / len(means),
            "spread": sqrt(fsum((mean - centre) ** 2 for mean in means) / len(means)),
            "share_right": sum(map(self.right, members)) / len(members) if self.judges else nan,
        }

    def clusters(self, members):
        return (
            nan
            if self.resolution is None or not members
            else clusters(self.means(members), self.resolution)
        )

    def share_best(self, members):
        marks = [[of_step[i] for of_step in self.state.marks if i in of_step] for i in members]
        return fsum(sum(own) / len(own) for own in marks) / len(marks) if any(marks) else nan

    def wrong(self, members):
        if self.bandit:
            return all(map(self.given_up, members))
        convictions = {self.convinced_of(i) for i in members} if self.by_credence else {None}
        return len(convictions) == 1 and None not in convictions

    def locked_apart(self, members):
        """O'Connor and Weatherall's polarization: those who gave up ignore those who are right."""
        agents, beliefs = self.state.agents, self.beliefs
        right, given_up = (set(filter(test, members)) for test in (self.right, self.given_up))
        across = [(i, j) for i in given_up for j in right.intersection(agents[i].sources)]
        ignored = all(distrust(agents[i], beliefs[i], beliefs[j]) == 1 for i, j in across)
        return bool(right) and right | given_up == set(members) and ignored

    def polarized(self, members):
        if self.settings.get("social.rule") == "mistrust" and self.by_credence:
            return self.locked_apart(members)
        return self.resolution is not None and in_camps(self.means(members), self.resolution)

    def outcome(self, members):
        if not members:
            return NONE
        if all(map(self.right, members)):
            return CORRECT
        if self.polarized(members):
            return POLARIZED
        if self.wrong(members):
            return WRONG
        return UNDECIDED if self.bandit or self.by_credence else NONE
