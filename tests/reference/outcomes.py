"""What a population's beliefs amount to: who is right, the four series, the outcome, the stop."""

from mpmath import fsum, sqrt

from .beliefs import Grid
from .rules import distrust, within_reach

UNDECIDED, CORRECT, WRONG, POLARIZED = range(4)
KNOWN = -1
SIZE_KEYS = {"poisson": ("world.exposure", 1), "normal": ("world.samples", 1)}
TRUTH_KEYS = {"coin": "world.bias", "poisson": "world.rate", "normal": "world.mean"}


def experiment_size(agent):
    return agent.get(*SIZE_KEYS.get(agent.get("world.kind"), ("world.flips", 10)))


class Verdict:
    """Judges one step from `beliefs[arm][agent]`.

    Choices go by the recorded `means[agent][arm]`, since two sharp beliefs can tie as doubles.
    """

    def __init__(self, settings, agents, beliefs, means):
        self.agents = agents
        self.means = means
        self.rule = settings.get("social.rule", "average")
        self.tolerance = settings.get("outcome.tolerance", 0.01)
        self.threshold = settings.get("outcome.threshold", 0.99)
        self.known = settings.get("world.known")
        self.bandit = settings.get("world.kind") == "bandit"
        self.greedy_only = settings.get("choice.rule", "greedy") == "greedy"
        if self.bandit:
            truths = settings["world.arms"]
        else:
            truths = [settings[TRUTH_KEYS[settings.get("world.kind", "coin")]]]
        self.truth = max(truths)
        best_arm = truths.index(self.truth)
        self.best = KNOWN if self.known is not None and self.known >= self.truth else best_arm
        self.beliefs = beliefs[best_arm]
        self.grid = isinstance(self.beliefs[0], Grid)
        self.counted = [i for i, agent in enumerate(agents) if agent.counted]

    def greedy(self, i):
        """The options among which a greedy agent chooses."""
        means = self.means[i]
        if self.known is not None and self.known >= max(means):
            return [KNOWN]
        return [arm for arm, mean in enumerate(means) if mean == max(means)]

    def convinced_of(self, i):
        belief = self.beliefs[i]
        pairs = zip(belief.hypotheses, belief.credence, strict=True)
        return next((h for h, credence in pairs if credence > self.threshold), None)

    def right(self, i):
        if self.bandit and self.greedy(i) != [self.best]:
            return False
        if self.grid and self.best != KNOWN:
            distances = {h: abs(h - self.truth) for h in self.beliefs[i].hypotheses}
            nearest = [h for h, d in distances.items() if d <= min(distances.values()) + 1e-12]
            return self.convinced_of(i) in nearest
        return self.bandit or abs(self.beliefs[i].mean - self.truth) <= self.tolerance

    def given_up(self, i):
        if self.bandit:
            return self.best not in self.greedy(i)
        return self.convinced_of(i) is not None and not self.right(i)

    def experiments(self, i):
        settled = self.bandit and self.greedy_only and self.greedy(i) == [KNOWN]
        return experiment_size(self.agents[i]) > 0 and not settled

    def series(self, members):
        means = [self.beliefs[i].mean for i in members]
        centre = fsum(means) / len(means)
        return {
            "mean_belief": centre,
            "error": fsum(abs(mean - self.truth) for mean in means) / len(means),
            "spread": sqrt(fsum((mean - centre) ** 2 for mean in means) / len(means)),
            "share_right": sum(map(self.right, members)) / len(members),
        }

    def wrong(self):
        if self.bandit:
            return all(map(self.given_up, self.counted))
        if self.grid:
            convictions = {self.convinced_of(i) for i in self.counted}
            return len(convictions) == 1 and None not in convictions
        return self.agree()

    def agree(self):
        means = [self.beliefs[i].mean for i in self.counted]
        return max(means) - min(means) <= self.tolerance

    def links(self):
        """Every (listener, source) among counted agents."""
        return [(i, j) for i in self.counted for j in self.agents[i].sources if j in self.counted]

    def polarized(self):
        agents, beliefs = self.agents, self.beliefs
        if self.rule == "bounded-confidence":
            reach = {
                (i, j): within_reach(agents[i], beliefs[i], beliefs[j]) for i, j in self.links()
            }
            gaps = [abs(beliefs[i].mean - beliefs[j].mean) for i, j in reach if reach[i, j]]
            return not all(reach.values()) and all(gap <= self.tolerance for gap in gaps)
        if self.rule == "mistrust":
            across = [(i, j) for i, j in self.links() if self.given_up(i) and self.right(j)]
            return all(self.right(i) or self.given_up(i) for i in self.counted) and all(
                distrust(agents[i], beliefs[i], beliefs[j]) == 1 for i, j in across
            )
        return False

    def outcome(self):
        if all(map(self.right, self.counted)):
            return CORRECT
        if self.wrong():
            return WRONG
        return POLARIZED if self.polarized() else UNDECIDED

    def final(self):
        """Whether `outcome.stop` ends the replicate here."""
        outcome = self.outcome()
        if outcome in (UNDECIDED, CORRECT):
            return outcome == CORRECT
        if outcome == POLARIZED and self.rule == "mistrust":
            return not any(self.experiments(i) for i in self.counted if self.given_up(i))
        return not any(map(self.experiments, range(len(self.agents))))
