"""Pins the draws and the results. A change here changes every user's results."""

import hashlib

import h5py
import pytest
from cases import BELL, GAMMA, SOCIETIES, cases_in, study, uniform, write_inputs
from results import datasets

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
    "any flips": [281747, 252857, 281480, 253123],
    "events": [3, 0, 0, 2],
    "any exposure": [80, 196, 69, 205],
    "measurements": [8.512063241702174, 10.142127805298797, 12.401344327634439, 11.485001821927296],
}

DIGESTS = {
    "plain": "6840890d63a5b3d8",
    "weighted": "5cf1e7c8369921d5",
    "self-weight": "2b33b5c5f79bcc77",
    "selfless": "75faa1bdc0d289b4",
    "deaf": "b48d16a9e97cfd87",
    "loops": "dcdd479eab95270d",
    "by-agent": "77acbb0b2717c8aa",
    "groups": "12a7be102b178b4b",
    "complete": "4b88e74910690545",
    "complete-by-agent": "b9a6a91c51ae09fa",
    "complete-groups": "d9f849e42feead08",
}


def test_draws(program):
    pair = {"network": {"kind": "empty", "agents": 2}}
    with h5py.File(program.run(study(WORLDS, steps=2) | pair)) as file:
        drawn = [file[f"agents/{c}/observed"][0, 1:].ravel().tolist() for c in range(len(WORLDS))]
    assert dict(zip(WORLDS, drawn, strict=True)) == DRAWS


def digest(path):
    """Of the simulated values, so that the file's layout may change."""
    values = hashlib.sha256()
    for name, data in sorted(datasets(path).items()):
        if data.ndim >= 3 or name in ("outcome", "last_step"):
            values.update(data.astype("<f8").tobytes())
    return values.hexdigest()[:16]


@pytest.mark.parametrize("society", SOCIETIES)
def test_results_of_every_model(program, society):
    write_inputs(program)
    result = program.run(study(cases_in(society), steps=20, replicates=3))
    assert digest(result) == DIGESTS[society]
