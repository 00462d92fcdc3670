"""The checkout's Python package, set to use the program under test, and studies to try it on."""

import os
import sys

from conftest import BINARY, ROOT

SOURCE = str(ROOT / "analysis" / "src")
os.environ.update(CREDENCE=str(BINARY), MPLBACKEND="agg")
sys.path.insert(0, SOURCE)

import credence  # noqa: E402

VAGUE = {"uniform": [0.5, 4]}
KARATE = {"file": str(ROOT / "networks" / "karate.gml")}
COIN = {
    "steps": 12,
    "replicates": 6,
    "network": {"kind": "cycle", "agents": 5},
    "world": {"bias": 0.6},
    "belief": {"alpha": VAGUE, "beta": VAGUE},
}
SWEEP = COIN | {
    "network": {"kind": "watts-strogatz", "agents": 12, "degree": 4},
    "outcome": {"tolerance": 0.04},
    "groups": {"loud": {"count": 2, "world.flips": 50}},
    "output": {"trajectories": 3, "metrics": True, "variables": ["mean", "sd", "alpha", "beta"]},
    "sweep": {"social.rule": ["none", "average"], "network.rewire": [0.5, 0.01, 0.1]},
}
BANDIT = COIN | {
    "world": {"kind": "bandit", "arms": [0.4, 0.7], "known": 0.5},
    "social": {"rule": "evidence"},
    "output": {"variables": ["mean", "alpha", "beta", "choice"]},
}


def opened(program, settings):
    return credence.open(program.run(settings))
