"""Pins the draws and the results. A change here changes every user's results.

Where that is meant, `python tests/test_golden.py` writes the digests anew.
"""

import hashlib
import tempfile
from pathlib import Path

import h5py
from cases import BELL, GAMMA, MODELS, SOCIETIES, cases_in, study, uniform, write_inputs
from conftest import ROOT, Program
from results import datasets

DIGESTS = ROOT / "tests" / "data" / "digests.txt"
FIGURES = {"mean_belief", "error", "spread", "share_right", "clusters", "outcome", "last_step"}

POISSON = {"world.kind": "poisson"} | GAMMA
WORLDS = {
    "1 flip": {"world.bias": 0.5, "world.flips": 1},
    "10 flips": {"world.bias": 0.6},
    "1000 flips": {"world.bias": 0.501, "world.flips": 1000},
    "1e9 flips": {"world.bias": 0.3, "world.flips": 10**9},
    "any flips": {"world.bias": 0.3, "world.flips": uniform(1, 10**6)},
    "events": POISSON | {"world.rate": 3},
    "any exposure": POISSON | {"world.rate": 3, "world.exposure": uniform(0, 100)},
    "measurements": {"world.kind": "normal", "world.mean": 10, "world.sd": 2} | BELL,
}

# The observations of two agents in two steps, with the default seed.
DRAWS = {
    "1 flip": [1, 0, 0, 0],
    "10 flips": [7, 3, 3, 5],
    "1000 flips": [506, 466, 468, 494],
    "1e9 flips": [300004632, 299967461, 299969732, 299993830],
    "any flips": [281593, 252269, 281750, 252513],
    "events": [3, 0, 0, 2],
    "any exposure": [77, 177, 80, 184],
    "measurements": [8.512063241702174, 10.142127805298797, 12.401344327634439, 11.485001821927296],
}


def test_draws(program):
    pair = {"network": {"kind": "empty", "agents": 2}}
    with h5py.File(program.run(study(WORLDS, steps=2) | pair)) as file:
        drawn = [file[f"agents/{c}/observed"][0, 1:].ravel().tolist() for c in range(len(WORLDS))]
    assert dict(zip(WORLDS, drawn, strict=True)) == DRAWS


def digests(program):
    """Two lines for each model, over all societies: of its agents' values, and of its figures."""
    write_inputs(program)
    agents, figures = ({model: hashlib.sha256() for model in MODELS} for _ in range(2))
    models = list(MODELS)
    for society in SOCIETIES:
        result = datasets(program.run(study(cases_in(society), steps=20, replicates=3)))
        for path, values in sorted(result.items()):
            parts = path.split("/")
            if parts[0] == "agents" and values.ndim >= 3:
                agents[models[int(parts[1])]].update(values.astype("<f8").tobytes())
            elif parts[-1] in FIGURES:
                for model, of_model in zip(models, values, strict=True):
                    figures[model].update(of_model.astype("<f8").tobytes())
    return [
        f"{digest.hexdigest()[:12]} {part} of {model}"
        for part, by_model in [("agents", agents), ("figures", figures)]
        for model, digest in by_model.items()
    ]


def test_results_of_every_model(program):
    differences = set(digests(program)) ^ set(DIGESTS.read_text().splitlines())
    changed = sorted({line.split(maxsplit=1)[1] for line in differences})
    assert not changed, "\n".join(["these have changed:", *changed])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        DIGESTS.write_text("".join(line + "\n" for line in digests(Program(Path(folder)))))
