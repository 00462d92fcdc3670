"""Run files: sweeps, --set, the stored settings, agent tables, and the commands."""

import itertools
import re

import h5py
import networkx as nx
import numpy as np
import pytest
from conftest import ROOT
from results import assert_same_datasets, assert_same_results, datasets

KARATE = ROOT / "networks" / "karate.gml"
SMALL = 'steps = 4\n[network]\nkind = "cycle"\nagents = 6\n[world]\nbias = 0.6\n'
SWEEP = SMALL + "[sweep]\n"
MIXED = (
    SWEEP
    + """"belief.alpha" = [2, { uniform = [1, 3] }]
shape = [
  { label = "ring", network.kind = "ring", network.degree = 4 },
  { label = "a \\"star\\"", "network.kind" = "star", social.rule = "linear" },
]
groups.few.count = { from = 1, to = 2 }
[groups.few]
world.bias = 0.1
"""
)


def run(program, settings, *assignments):
    flags = [word for assignment in assignments for word in ("--set", assignment)]
    return datasets(program.run(settings, *flags))


def stored_settings(path):
    with h5py.File(path) as result:
        return result.attrs["settings"]


def condition(result, index):
    """What a result holds about one condition, as if it were the only one."""
    agents = {k.split("/")[2]: v for k, v in result.items() if k.startswith(f"agents/{index}/")}
    return agents | {
        name: result[name][index] for name in ["error", "spread", "last_step", "truth"]
    }


def test_the_first_axis_written_varies_slowest(program):
    axes = "world.flips = [3, 1]\nnetwork.agents = [5, 4, 3]\nworld.bias = [0.2, 0.7]"
    result = run(program, SWEEP + axes)
    found = zip(result["world.flips"], result["network.agents"], result["world.bias"], strict=True)
    assert list(found) == list(itertools.product([3, 1], [5, 4, 3], [0.2, 0.7]))
    assert list(result["truth"]) == [0.2, 0.7] * 6
    assert [len(result[f"agents/{c}/agent"]) for c in range(12)] == list(result["network.agents"])


@pytest.mark.parametrize(
    ("span", "values"),
    [
        ("{ from = 2, to = 5 }", [2, 3, 4, 5]),
        ("{ from = 3, to = 1 }", [3, 2, 1]),
        ("{ from = 0.1, to = 0.5, count = 5 }", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("{ from = 0.001, to = 10, count = 5, log = true }", [0.001, 0.01, 0.1, 1, 10]),
        ("{ from = 2, to = 9, count = 1 }", [2]),
    ],
)
def test_a_span_gives_the_numbers_that_one_would_type(program, span, values):
    assert list(run(program, SWEEP + f"belief.alpha = {span}")["belief.alpha"]) == values


def test_dotted_keys_mean_the_same_however_written(program):
    network = 'steps = 4\n"network.agents" = 6\nworld.bias = 0.6\n'
    quoted = '[sweep]\n"network.kind" = ["star", "path"]\n"belief.alpha.uniform" = [[1, 2], [1, 3]]'
    tables = (
        "[sweep.network]\nkind = ['star', 'path']\n[sweep.belief.alpha]\nuniform = [[1,2], [1,3]]"
    )
    first = run(program, network + quoted)
    assert list(first["network.kind"]) == ["star", "star", "path", "path"]
    assert_same_datasets(first, run(program, network + re.sub(r'(?m)^"(.*?)"', r"\1", quoted)))
    assert_same_datasets(first, run(program, network + tables))


def test_a_condition_gives_the_same_bits_alone(program):
    swept = run(program, MIXED)
    assert list(swept["belief.alpha"][::4]) == ["2", "{ uniform = [1, 3] }"]
    assert list(swept["shape"][:4]) == ["ring", "ring", 'a "star"', 'a "star"']
    shapes = [
        ["network.kind=ring", "network.degree=4"],
        ["network.kind=star", "social.rule=linear"],
    ]
    points = itertools.product(["2", "{uniform=[1,3]}"], shapes, [1, 2])
    for index, (alpha, shape, count) in enumerate(points):
        keys = [f"belief.alpha={alpha}", f"groups.few.count={count}", "groups.few.world.bias=0.1"]
        alone = run(program, SMALL, *keys, *shape)
        assert_same_datasets(condition(swept, index), condition(alone, 0))


def test_a_swept_key_displaces_its_rival_in_the_file(program):
    entries = f'net = [{{ label = "cycle" }}, {{ label = "club", network.file = "{KARATE}" }}]'
    result = run(program, SWEEP + entries)
    assert [len(result[f"agents/{c}/agent"]) for c in range(2)] == [6, 34]


def test_a_sweep_of_many_conditions_keeps_each_in_its_place(program):
    world = 'kind = "normal"\nsd = 1e-6\n[belief]\nmean = 0\nsd = 1'
    sweep = SWEEP.replace("bias = 0.6", world) + "world.mean = { from = 0, to = 1, count = 1201 }"
    assert "agents/0/mean" not in run(program, sweep)  # too many conditions to keep them unasked
    with h5py.File(program.run(sweep, "--set", "output.trajectories=1", ranks=2)) as result:
        assert result["mean_belief"][:, 0, -1] == pytest.approx(np.linspace(0, 1, 1201), abs=1e-4)
        assert result["agents/1080/mean"][0, -1] == pytest.approx(0.9, abs=1e-4)


@pytest.mark.parametrize(
    "axis", ["belief.alpha = [1, 2]", "belief.alpha.uniform = [[1, 2], [1, 3]]"]
)
def test_set_takes_a_key_out_of_the_sweep(program, axis):
    result = run(program, SWEEP + axis + "\nworld.flips = [1, 2]", "belief.alpha=5")
    assert_same_datasets(result, run(program, SWEEP + "world.flips = [1, 2]\n[belief]\nalpha = 5"))


def test_set_drops_the_keys_that_it_leaves_without_use(program):
    text = SWEEP.replace('"cycle"', '"watts-strogatz"\ndegree = 2') + "network.rewire = [0, 1]"
    done = program("run", program.write(text), "--set", "network.kind=cycle")
    assert re.findall(r"(\S+) \(.*:(\d)\) is dropped", done.stderr) == [
        ("network.degree", "4"),
        ("network.rewire", "9"),
    ]
    assert_same_results(program.folder / "study.h5", program.run(SMALL))


def test_set_leaves_no_label_that_has_lost_its_meaning(program):
    axis = "who = [{ label = 'any', groups.z.count = 1 }, { label = 'rim', groups.z.names = [1] }]"
    assert "who" not in run(program, SWEEP + axis, "groups.z.count=2")


def test_set_never_drops_a_typo(program):
    text = SMALL.replace('"cycle"', '"ring"\ndegree = 2\nshufle = true')
    assert "did you mean network.shuffle?" in program.refuses(text, "--set", "network.kind=cycle")


def test_the_last_set_wins_and_may_complete_a_file(program):
    keys = ["steps=9", "network.kind = cycle", "network.agents=6e0", "world.bias=0.6", "steps=4"]
    assert_same_datasets(run(program, "", *keys), run(program, SMALL))


def test_paths_start_at_the_run_file_or_for_set_at_the_working_folder(program):
    (program.folder / "sub").mkdir()
    program.write("a b\n", "net.txt")
    program.write("x y\n", "sub/net.txt")
    file = program.write("network.file = 'net.txt'\nworld.bias = 0.5", "sub/a.toml")
    assert list(run(program, file)["agents/0/agent"]) == ["x", "y"]
    assert list(run(program, file, "network.file=net.txt")["agents/0/agent"]) == ["a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        MIXED,
        SWEEP + "prior = [{ label = 1, belief.mean = 0.2 }, { label = 2, belief.beta = 3 }]",
        SWEEP + "world.kind = ['coin', 'bandit']\nworld.arms = [[0.4, 0.6]]",
        SMALL + "[groups.'the \"few\"']\nnames = [1]\nbelief.strength = 1e-5",
    ],
    ids=["mixed", "priors", "worlds", "quotes"],
)
def test_the_stored_settings_repeat_the_run(program, text):
    first = program.run(text, "--set", "seed=7", "--set", "replicates=3")
    second = program.run(stored_settings(first))
    assert_same_results(first, second)
    assert "flips = 10" in stored_settings(first)
    assert "tolerance" not in stored_settings(first)


def test_a_dry_run_lists_the_conditions_and_writes_nothing(program):
    plan = program("run", program.write(MIXED), "--dry-run").stdout
    assert 'condition 1: belief.alpha = 2, shape = "ring", groups.few.count = 2; 6 agents' in plan
    assert "8 conditions × 1 replicate × 4 steps" in plan
    assert [file.name for file in program.folder.iterdir()] == ["study.toml"]


def test_a_dry_run_gives_a_close_upper_bound_of_the_file_size(program):
    flags = ["--set", "replicates=2000"]
    plan = program("run", program.write(MIXED), "--dry-run", *flags).stdout
    megabytes = float(re.search(r"file size about (\S+) MB", plan)[1])
    assert 0.8 < program.run(MIXED, *flags).stat().st_size / (1e6 * megabytes) <= 1


def test_a_dry_run_refuses_what_the_run_would(program):
    """A hundred agents of mean degree 1.5 are next to never connected."""
    network = {"kind": "erdos-renyi", "agents": 100, "connected": True}
    settings = {"replicates": 200, "world.bias": 0.6, "network": network}
    message = program.refuses(settings | {"sweep": {"network.degree": [8, 6, 1.5]}}, "--dry-run")
    assert "network.connected" in message
    assert "network.degree = 1.5" in message


def test_help_and_version(program):
    assert re.fullmatch(r"credence \d+\.\d+\.\d+\n", program("--version", ranks=2).stdout)
    assert "mpirun -n" in program("--help").stdout
    manual = (ROOT / "docs" / "run-files.md").read_text(encoding="utf-8")
    for command in ["run", "summary"]:
        options = program(command, "--help").stdout.split("Examples:")[0]
        flags = set(re.findall(r"--[a-z-]+", options)) - {"--help"}
        assert flags and {flag for flag in flags if flag not in manual} == set()


def test_a_column_needs_cells_only_for_the_agents_that_use_it(program):
    program.write("name,a,own\n0,3,\n1,NA,9\n3,1,\n", "agents.csv")
    settings = {
        "steps": 0,
        "network": {"kind": "path", "agents": 4},
        "world.bias": 0.6,
        "agents.file": "agents.csv",
        "belief.alpha": {"column": "a"},
    }
    groups = {
        "one": {"names": [1], "belief.alpha": {"column": "own"}},
        "two": {"names": [2], "belief": {"mean": 0.2, "strength": 5}},
    }
    means = run(program, settings | {"groups": groups})["agents/0/mean"][0, 0]
    assert means == pytest.approx([0.75, 0.9, 0.2, 0.5])
    # The strength would come from the column, and chance could put anyone in the group.
    for two in [{"names": [2], "belief.mean": 0.2}, {"count": 1, "belief.alpha": 2}]:
        message = program.refuses(settings | {"groups": groups | {"two": two}})
        assert "a of agent '2' must be" in message


@pytest.mark.parametrize(
    "table",
    [
        "name,alpha,side\nc,3.5,x\na,1.5,x\nb,2.5,y\n",
        "\ufeffName;Alpha;Side\r\nc;3,5;x\r\n\r\na;1,5;x\r\nb;2,5;y",
        None,
    ],
    ids=["plain", "spreadsheet", "node attributes"],
)
def test_agents_take_values_and_groups_from_columns(program, table):
    graph = nx.path_graph("bca")
    settings = {
        "network.file": "net.graphml",
        "world.bias": 0.5,
        "belief.alpha": {"column": "alpha"},
    }
    if table:
        settings["agents.file"] = program.write(table, "agents.csv").name
    else:
        nx.set_node_attributes(graph, {"a": 1.5, "b": 2.5, "c": 3.5}, "alpha")
        nx.set_node_attributes(graph, {"a": "x", "b": "y", "c": "x"}, "side")
    nx.write_graphml(graph, program.folder / "net.graphml")
    groups = {
        "groups.y": {"column": "side", "equals": "y", "exclusive": True},
        "output.variables": ["alpha"],
    }
    result = run(program, settings | groups)
    assert list(result["agents/0/alpha"][0, 0]) == [1.5, 2.5, 3.5]
    assert list(result["agents/0/group"][0]) == [0, 1, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("0,1\n1,-2", "agents.csv:3: a of agent"), ("0,1", "is missing"), ("0,1\n7,1", "no agent")],
)
def test_a_bad_agent_table_is_refused(program, rows, message):
    program.write("name,a\n" + rows, "agents.csv")
    text = (
        SMALL.replace("= 6", "= 3") + "[agents]\nfile = 'agents.csv'\n[belief]\nalpha.column = 'a'"
    )
    assert message in program.refuses(text)
