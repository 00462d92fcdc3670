"""Seeded random formulas, whose values stay finite and of moderate size."""

import random

NUMBERS = ["0", "1", "2", "0.5", "0.3", "1.5e-1"]
# Brackets are left out where they can be, so that precedence is tested too.
SHAPES = [
    *("{} + {}", "{} - {}", "{} * {}", "({} - {})", "-{}", "({}) / (0.5 + abs({}))"),
    *("({})^2", "-({})^2", "({})^3", "(1 + abs({}))^-2", "(0.5 + abs({}))^logistic({})"),
    *("({} < {})", "({} <= {})", "({} > {})", "({} >= {})", "({} == {})", "({} != {})"),
    *("({} > 0.4 and {})", "({} or {} < 0.6)", "(not {} > {})", "if({} > 0.5, {}, {})"),
    *("min({}, {})", "max({}, {}, {})", "abs({})", "floor({} + 0.123)", "sqrt(0.1 + abs({}))"),
    *("exp(-abs({}))", "log(1 + abs({}))", "logistic({})", "logit(0.1 + 0.8 * logistic({}))"),
]
AGGREGATES = ["sum", "least", "most", "median", "pooled"]


class RandomFormulas:
    def __init__(self, seed, names, of_links, others=()):
        """`others` are values of agents that cannot follow `source.`."""
        self.random = random.Random(seed)
        self.of_agents = [*names, *others]
        self.of_links = [*of_links, *(f"source.{name}" for name in names)]

    def __call__(self, on_link=False, aggregates=AGGREGATES, depth=3):
        pick, chance = self.random.choice, self.random.random
        if depth == 0:
            if on_link and chance() < 0.5:
                return pick(self.of_links)
            return pick(self.of_agents if chance() < 0.8 else NUMBERS)
        if aggregates and chance() < 0.25:
            return f"{pick(aggregates)}({self(True, aggregates, depth - 1)})"
        shape = pick(SHAPES)
        depths = [
            self.random.randint(max(depth - 2, 0), depth - 1) for _ in range(shape.count("{}"))
        ]
        return shape.format(*(self(on_link, aggregates, below) for below in depths))
