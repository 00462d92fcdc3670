"""Version 2 of the result and the checkpoint. Files out there have this layout, so whatever is
removed or changed here needs a new format_version."""

import h5py
from jobs import ENDLESS, OUT, interrupt

SERIES = ["mean_belief", "error", "spread", "share_right"]
MEASURES = [
    "agents",
    "edges",
    "directed",
    "weighted",
    "components",
    "mean_degree",
    "max_degree",
    "density",
    "clustering",
    "mean_distance",
    "diameter",
    "degree_gini",
    "spectral_gap",
    "effective_agents",
    "degree_assortativity",
    "assortativity",
    "modularity",
    "communities",
]


def layout(path):
    """The type and shape of each dataset, the types of the root's attributes, and the format."""
    datasets = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset):
            datasets[name] = (item.dtype.name, *item.shape)

    with h5py.File(path) as file:
        file.visititems(add)
        attributes = {name: file.attrs.get_id(name).dtype.name for name in file.attrs}
        return datasets, attributes, (file.attrs["format"], file.attrs["format_version"])


def test_the_layout_of_a_result(program):
    study = {
        "steps": 6,
        "replicates": 5,
        "network": {"kind": "regular", "agents": 8, "degree": 3},
        "world": {"kind": "bandit", "arms": [0.4, 0.6]},
        "belief": {"family": "grid", "hypotheses": [0.2, 0.4, 0.6, 0.8]},
        "groups": {"few": {"count": 2, "exclusive": True}, "some": {"share": 0.5}},
        "outcome": {"resolution": 0.1},
        "sweep": {"social.rule": ["evidence"]},
        "output": {"trajectories": 3, "metrics": True, "variables": ["mean", "credence", "choice"]},
    }
    datasets, attributes, version = layout(program.run(study))
    assert version == ("credence", 2)
    texts = "format settings inputs version command instruction_set started axes coordinates"
    texts += " columns notes stated fingerprints"
    numbers = {"format_version": "int64", "run": "int64", "ranks": "int64", "seconds": "float64"}
    assert attributes == dict.fromkeys(texts.split(), "object") | numbers
    populations = ["", "groups/rest/", "groups/few/", "groups/some/"]
    assert datasets == {
        "condition": ("int64", 1),
        "replicate": ("int64", 5),
        "step": ("int64", 7),
        "social.rule": ("object", 1),
        "truth": ("float64", 1),
        "stop": ("int8", 1),
        "ends_unevenly": ("int8", 1),
        **dict.fromkeys(["stop_at", "verdicts", "judged_by", "criterion"], ("object", 1)),
        "failed": ("int8", 1, 5),
        **{group + "outcome": ("int8", 1, 5) for group in populations},
        **{group + "clusters": ("float64", 1, 5) for group in populations},
        "last_step": ("int64", 1, 5),
        **{group + name: ("float64", 1, 5, 7) for group in populations for name in SERIES},
        **{f"metrics/{name}": ("float64", 1, 5) for name in MEASURES},
        **{f"metrics/{when}belief_assortativity": ("float64", 1, 5) for when in ("", "last_")},
        "metrics/estimated": ("int32", 1, 5),
        "agents/0/trajectory": ("int64", 3),
        "agents/0/step": ("int64", 7),
        "agents/0/agent": ("int64", 8),
        "agents/0/arm": ("int64", 2),
        "agents/0/hypothesis": ("float64", 4),
        "agents/0/mean": ("float64", 3, 7, 8, 2),
        "agents/0/credence": ("float64", 3, 7, 8, 2, 4),
        "agents/0/choice": ("float64", 3, 7, 8),
        "agents/0/degree": ("int32", 3, 8),
        "agents/0/group": ("int8", 3, 8),
        "agents/0/views/some": ("int8", 3, 8),
        "agents/0/edge": ("int8", 36),
        "agents/0/source": ("int32", 36),
        "agents/0/target": ("int32", 36),
        "agents/0/weight": ("float64", 36),
        "agents/0/edge_trajectory": ("int32", 36),
    }


def test_the_layout_of_a_checkpoint(program):
    program.write(ENDLESS | {"replicates": 2, "social": {"rule": "none"}})
    interrupt(program)
    path = program.folder / (OUT + ".checkpoint")
    datasets, attributes, version = layout(path)
    assert version == ("credence-checkpoint", 2)
    assert attributes == {
        "format": "object",
        "format_version": "int64",
        "run": "int64",
        "seconds": "float64",
    }
    assert datasets.pop("layout")[::2] == ("uint64", 2)
    assert datasets == {
        "unstarted": ("uint64", 1, 3),
        "suspended": ("uint64", 1, 4),
        "state": ("float64", 60),
        "checksums": ("uint64", 4),
    }
    with h5py.File(path) as file:
        assert file["unstarted"][0].tolist() == [0, 1, 2]
        condition, replicate, step, offset = file["suspended"][0]
        assert (condition, replicate, offset) == (0, 0, 0)
        alpha, beta = file["state"][:].reshape(2, 30)
    study = ENDLESS | {"steps": int(step), "social": {"rule": "none"}}
    with h5py.File(program.run(study | {"output": {"variables": ["alpha", "beta"]}})) as file:
        assert alpha.tolist() == file["agents/0/alpha"][0, -1].tolist()
        assert beta.tolist() == file["agents/0/beta"][0, -1].tolist()
