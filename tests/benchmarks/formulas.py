#!/usr/bin/env python3
"""What each kind of formula costs, against the built-in rule that it changes, on one rank.

formulas.py build/credence [NAME...]
"""

import sys

from timing import ENSEMBLE, LARGE, seconds

AGENT_STEPS = 1000 * 1000 * 300  # agents times steps, in either study
STUDIES = {"many small": ENSEMBLE, "one large": LARGE.replace("steps = 1000", "steps = 300")}

RULE = 'social.rule = "formula"\n'
BANDIT = 'world.kind = "bandit"\nworld.arms = [0.5, 0.499]\nsocial.rule = "evidence"\n'
ABOVE, BELOW = "sum(source.mean > 0.5)", "sum(source.mean < 0.5)"
CASES = {
    "average": RULE + 'social.mean = "pooled(source.mean)"',
    "distance": 'social.trust = "1 / (1 + (100 * (source.mean - mean))^2)"',
    "confidence": 'social.trust = "1 / source.sd^2"',
    "own-group": "groups.few = { share = 0.3, exclusive = true }\n"
    'social.trust = "if(source.group == group, 1, 0.1)"',
    "median": RULE + 'social.mean = "median(source.mean)"',
    "majority": RULE
    + f'social.mean = "if({ABOVE} == {BELOW}, mean, if({ABOVE} > {BELOW}, 0.99, 0.01))"',
    "truth-seekers": RULE + 'parameters.a = 0.1\nsocial.trust = "abs(source.mean - mean) <= 0.1"\n'
    'social.mean = "a * truth + (1 - a) * pooled(source.mean)"',
    "upper-bounds": BANDIT + 'choice = { rule = "formula", value = "mean + 2 * sd" }',
    "learned-trust": 'social.trust = "score"\n[memory.score]\nper = "link"\nstart = "1"\n'
    'next = "if(source.size > 0, 0.9 * score + '
    '0.1 * (abs(source.observed / source.size - mean) < 0.2), score)"',
    "echo-chambers": 'links.drop = "abs(source.mean - mean) > 0.3 and uniform() < 0.1"',
    "speak": 'social.speak = "observed < size / 2"',
}


def stepping(binary: str, study: str, keys: str) -> float:
    """Seconds, without those of making the network."""
    if "bandit" in keys:
        study = study.replace("world.bias = 0.55", "")
    return seconds(binary, study + keys, repeats=2) - seconds(binary, study + keys, "steps=1")


def main() -> None:
    binary, *names = sys.argv[1:]
    for title, study in STUDIES.items():
        average, greedy = (stepping(binary, study, keys) for keys in ("", BANDIT))
        print(
            f"{title}: the built-in `average` takes {1e9 * average / AGENT_STEPS:.1f} ns an agent"
        )
        for name in names or CASES:
            built_in = greedy if BANDIT in CASES[name] else average
            print(f"  {name}: {stepping(binary, study, CASES[name]) / built_in:.2f}", flush=True)


if __name__ == "__main__":
    main()
