"""Each agent's own settings and weights."""

from mpmath import fsum, mpf

from .groups import overrides_for

SIZE_KEYS = {"poisson": ("world.exposure", 1), "normal": ("world.samples", 1)}


class Agent(dict):
    """The dotted keys of a run file, as they hold for one agent.

    `weights` maps the agent and its sources to their weights. Values that differ by agent must be
    given by `column`.
    """

    def __init__(self, number, settings, columns, incoming):
        for key, value in (settings | overrides_for(number, settings)).items():
            if isinstance(value, dict) and "column" in value:
                value = columns[value["column"]][number]
            self[key] = mpf(value) if type(value) in (int, float) else value
        self.incoming = incoming
        self.weights = weights(number, self.get("social.self_weight"), incoming)
        self.sources = [j for j in self.weights if j != number]
        self.active = bool(self.get("agents.active", True))
        self.counted = self.active and self.get("counted", True)
        self.rule = self.get("social.rule", "average")
        kind = "normal" if "world.sd" in self else self.get("world.kind")
        self.experiment_size = self.active * self.get(*SIZE_KEYS.get(kind, ("world.flips", 10)))


def weights(number, self_weight, incoming):
    sources = {j: mpf(w) for j, w in incoming.items() if j != number}
    if not sources or self_weight == 1:
        return {number: mpf(1)}
    total = fsum(sources.values())
    if self_weight is None:
        self_weight = mpf(1) / (len(sources) + 1)
    elif self_weight == "network":
        loop = mpf(incoming.get(number, 0))
        self_weight = loop / (loop + total)
    return {number: self_weight} | {j: (1 - self_weight) * w / total for j, w in sources.items()}
