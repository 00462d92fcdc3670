#!/usr/bin/env python3
"""What each rule, world and option costs, against `average` on a fixed network, on one rank.

features.py build/credence
"""

import sys

from timing import ENSEMBLE, seconds

SHORT = "steps=100 replicates=10000"
GRID = "belief.family=grid belief.hypotheses={from=0.05,to=0.95,count=10}"
BANDIT = "world.kind=bandit world.arms=[0.5,0.499]"
CASES = {
    "default recording": "output.every=10",
    "complete network": "network.kind=complete",
    "`geometric`": "social.rule=geometric",
    "`evidence`": "social.rule=evidence",
    "5,000 flips": "world.flips=5000",
    "1 to 20 flips, by agent": "world.flips={uniform=[1,20]}",
    "1 to 1,000 flips, by agent": "world.flips={uniform=[1,1000]}",
    "`poisson`": "world.kind=poisson world.rate=3 belief.shape=1 belief.rate=1",
    "`linear`": "social.rule=linear",
    "`multiplicative`": "social.rule=multiplicative",
    "`geometric-odds`": "social.rule=geometric-odds",
    "`multiplicative-odds`": "social.rule=multiplicative-odds",
    "`bounded-confidence`": "social.rule=bounded-confidence social.confidence=0.1",
    "`normal`": "world.kind=normal world.mean=1 world.sd=1 belief.mean=0 belief.sd=1",
    "redrawn networks": "network.redraw=true",
    "a self-weight": "social.self_weight=0.5",
    "a group of zealots": "groups.zealots={share=0.1,social.self_weight=1}",
    "an event": "events.swap={step=500,world.bias=0.45}",
    "an event with another network": "events.swap={step=500,network.rewire=0.5}",
    "a tenth inactive": "groups.away={share=0.1,agents.active=false}",
    "half Bayesians": "groups.bayesians={share=0.5,social.rule='evidence'}",
    "a million flips": "world.flips=1e6",
    "a bandit, greedy": BANDIT,
    "a bandit, epsilon-greedy": f"{BANDIT} choice.rule=epsilon-greedy choice.epsilon=0.1",
}
# These run a twentieth of the replicates, and are scaled up.
SLOW_CASES = {
    "a billion flips": "world.flips=1e9",
    "`poisson`, exposure continuous by agent": CASES["`poisson`"]
    + " world.exposure={uniform=[1,9]}",
    "a bandit, Thompson": f"{BANDIT} choice.rule=thompson",
    "10 hypotheses, `geometric`": f"{GRID} social.rule=geometric",
    "10 hypotheses, `linear`": f"{GRID} social.rule=linear",
    "`mistrust`": "belief.family=grid belief.hypotheses=[0.45,0.55] social.rule=mistrust "
    "social.mistrust=1.5",
}
# Each with its plain model, and the most that it may cost against that.
CLASSIC = f"{BANDIT} social.rule=evidence belief.alpha={{uniform=[1,4]}}"
CHANGES = {
    "forgetting": ("", "belief.forget=0.01", 1.3),
    "drift": (CASES["`normal`"], "world.drift=0.1", 1.3),
    "simultaneous conformity": (CLASSIC, "choice.conformity=0.0005 choice.order=simultaneous", 2),
}


def main() -> None:
    binary = sys.argv[1]
    base = seconds(binary, ENSEMBLE, repeats=3)
    print(f"`average`: {base:.2f} s, {base / 0.3:.1f} ns an agent and step")
    for name, keys in CASES.items():
        print(f"{name}: {seconds(binary, ENSEMBLE, keys, repeats=2) / base:.2f}", flush=True)
    for name, (plain, keys, most) in CHANGES.items():
        before, after = (seconds(binary, ENSEMBLE, f"{plain} {k}", repeats=3) for k in ("", keys))
        print(f"{name}: {after / before:.2f} of its plain model, at most {most}", flush=True)
    sweep = ENSEMBLE + '[sweep]\n"world.bias" = { from = 0.1, to = 0.9, count = 500 }'
    print(f"500 conditions: {seconds(binary, sweep, 'replicates=2', repeats=2) / base:.2f}")
    every_step = seconds(binary, ENSEMBLE, f"{SHORT} output.every=1", repeats=2)
    print(f"recording each of 100 steps: {every_step / seconds(binary, ENSEMBLE, SHORT):.2f}")
    for name, keys in SLOW_CASES.items():
        slow = seconds(binary, ENSEMBLE, f"{keys} replicates=48")
        print(f"{name}: {slow * 1000 / 48 / base:.0f}", flush=True)


if __name__ == "__main__":
    main()
