"""Each agent's own settings, group and weights."""

from mpmath import fsum, mpf


class Agent(dict):
    """The dotted keys of a run file, as they hold for one agent.

    `weights` maps the agent and its sources to their weights. Groups must be given by `names`,
    and values that differ by agent by `column`.
    """

    def __init__(self, number, settings, columns, incoming):
        self.group = next((g for g in groups(settings) if is_member(number, g, settings)), "rest")
        prefix = f"groups.{self.group}."
        overrides = {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}
        for key, value in (settings | overrides).items():
            if isinstance(value, dict) and "column" in value:
                value = columns[value["column"]][number]
            self[key] = mpf(value) if type(value) in (int, float) else value
        self.weights = weights(number, self.get("social.self_weight"), incoming)
        self.sources = [j for j in self.weights if j != number]
        self.counted = self.get("counted", True)


def groups(settings):
    return {key.split(".")[1] for key in settings if key.startswith("groups.")}


def is_member(number, group, settings):
    return str(number) in map(str, settings[f"groups.{group}.names"])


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
