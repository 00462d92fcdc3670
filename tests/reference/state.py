"""All that is true of a replicate at one step."""

from dataclasses import dataclass, field

from .ties import above, equal

KNOWN = -1
TRUTH_KEYS = {"coin": "world.bias", "poisson": "world.rate", "normal": "world.mean"}


@dataclass
class State:
    """`priors`, `beliefs` and this step's observations `seen` are indexed [arm][agent].

    A stage replaces these lists and never changes them, so a shallow copy is a snapshot.
    """

    settings: dict
    agents: list
    priors: list
    beliefs: list
    columns: dict
    held: list = field(default_factory=list)  # the beliefs before this step
    seen: list = field(default_factory=list)
    step: int = 0
    network: list = field(default_factory=list)  # as in `changing_links`
    replicate: int = 0
    moved_truths: list | None = None
    choices: dict = field(default_factory=dict)  # by agent, like the next
    preferred: dict = field(default_factory=dict)  # before any exploration
    marks: list = field(default_factory=list)  # for each counted step, who chose a best option

    @property
    def kind(self):
        return self.settings.get("world.kind", "coin")

    @property
    def truths(self):
        if self.moved_truths:
            return self.moved_truths
        if self.kind == "bandit":
            return self.settings["world.arms"]
        return [self.settings[TRUTH_KEYS[self.kind]]]

    @property
    def likelihood(self):
        return "normal" if self.kind == "bandit" and "world.sd" in self.settings else self.kind

    @property
    def conforms(self):
        return any("choice.conformity" in agent for agent in self.agents)

    @property
    def best_options(self):
        payoffs = dict(enumerate(self.truths)) | {KNOWN: self.settings.get("world.known", -1e300)}
        return [option for option, pay in payoffs.items() if pay == max(payoffs.values())]

    @property
    def truth(self):
        return max(self.truths)

    @property
    def judged_beliefs(self):
        """Series and verdicts describe the beliefs about the best arm."""
        return self.beliefs[self.truths.index(self.truth)]

    @property
    def counted(self):
        return [i for i, agent in enumerate(self.agents) if agent.counted]

    def best_among(self, payoffs):
        """The options of a bandit that pay most, if its arms pay so much."""
        known = self.settings.get("world.known")
        if known is not None and not above(max(payoffs), known):
            return [KNOWN]
        return [arm for arm, payoff in enumerate(payoffs) if equal(payoff, max(payoffs))]

    def greedy(self, i):
        """The options among which a greedy agent chooses."""
        return self.best_among([of_arm[i].mean for of_arm in self.beliefs])

    def is_greedy(self, i):
        return self.kind == "bandit" and self.agents[i].get("choice.rule", "greedy") == "greedy"

    def will_experiment(self, i):
        settled = self.is_greedy(i) and self.greedy(i) == [KNOWN]
        return self.agents[i].experiment_size > 0 and not settled
