#!/usr/bin/env python3
"""Nanoseconds for an agent and a step, for every rule, belief, world and layout, on one rank.

survey.py build/credence

Each figure is the difference of a long and a short run, so it leaves out the set-up.
"""

import subprocess
import sys

from timing import seconds

STUDY = "output = { every = 0, trajectories = 0 }\n"
GRID = "belief.family=grid belief.hypotheses="
COINS, ARMS = "world.bias=0.55", "world.kind=bandit world.arms=[0.55,0.5]"
BELIEFS = {
    "beta": COINS,
    "gamma": "world.kind=poisson world.rate=3 belief.shape=1 belief.rate=1",
    "normal": "world.kind=normal world.mean=1 world.sd=1 belief.mean=0 belief.sd=1",
    "grid 2": f"{COINS} {GRID}[0.45,0.55]",
    "grid 10": f"{COINS} {GRID}{{from=0.05,to=0.95,count=10}}",
    "bandit": ARMS,
    "grid bandit": f"{ARMS} {GRID}[0.5,0.55]",
}
RULES = [
    *("average", "linear", "geometric", "multiplicative", "geometric-odds", "evidence"),
    *("bounded-confidence social.confidence=0.1", "mistrust social.mistrust=1.5"),
]
SMALL_WORLD = "network.kind=watts-strogatz network.degree=8 network.rewire=0.2"
AGENTS = 36_000  # over all replicates
LAYOUTS = {
    "side by side": f"{SMALL_WORLD} network.agents=150 network.redraw=false replicates=240",
    "redrawn": f"{SMALL_WORLD} network.agents=150 replicates=240",
    "one network": f"{SMALL_WORLD} network.agents=36000",
    "complete": "network.kind=complete network.agents=15 replicates=2400",
}


def nanoseconds(binary: str, keys: str) -> str:
    steps = 600
    try:
        long, short = (seconds(binary, STUDY, f"{keys} steps={n}") for n in (steps + 1, 1))
    except subprocess.CalledProcessError as refusal:
        if refusal.returncode != 2:
            raise
        return "-"
    return f"{1e9 * (long - short) / (steps * AGENTS):.1f}"


def main() -> None:
    for layout, network in LAYOUTS.items():
        print(f"{layout:20}", *(f"{belief:>11}" for belief in BELIEFS))
        for rule in RULES:
            keys = (f"{network} {belief} social.rule={rule}" for belief in BELIEFS.values())
            times = (f"{nanoseconds(sys.argv[1], one):>11}" for one in keys)
            print(f"  {rule.split()[0]:18}", *times, flush=True)


if __name__ == "__main__":
    main()
