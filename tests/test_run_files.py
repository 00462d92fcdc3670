"""Run files: sweeps, --set, the stored settings, groups and agent tables, and the commands."""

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
    return agents | {name: result[name][index] for name in ["error", "spread", "outcome", "truth"]}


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
    with h5py.File(program.run(sweep, ranks=2)) as result:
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
    assert "tolerance = 0.01" in stored_settings(first)


def test_a_dry_run_lists_the_conditions_and_writes_nothing(program):
    plan = program("run", program.write(MIXED), "--dry-run").stdout
    assert 'condition 1: belief.alpha = 2, shape = "ring", groups.few.count = 2; 6 agents' in plan
    assert "8 conditions × 1 replicate × 4 steps" in plan
    assert [file.name for file in program.folder.iterdir()] == ["study.toml"]
    kilobytes = float(re.search(r"file size about (\S+) kB", plan)[1])
    assert 0.25 < program.run(MIXED).stat().st_size / (1000 * kilobytes) <= 1


def test_help_and_version(program):
    assert re.fullmatch(r"credence \d+\.\d+\.\d+\n", program("--version", ranks=2).stdout)
    assert "mpirun -n" in program("--help").stdout
    manual = (ROOT / "docs" / "run-files.md").read_text(encoding="utf-8")
    for command in ["run", "summary"]:
        options = program(command, "--help").stdout.split("Examples:")[0]
        flags = set(re.findall(r"--[a-z-]+", options)) - {"--help"}
        assert flags and {flag for flag in flags if flag not in manual} == set()


def club(program, groups, replicates=1):
    settings = {"steps": 3, "replicates": replicates, "output.trajectories": "all"}
    return run(
        program, settings | {"network.file": str(KARATE), "world.bias": 0.6, "groups": groups}
    )


def test_groups_select_by_name_degree_and_attribute(program):
    groups = {
        "named": {"names": [3, "5"]},
        "hubs": {"highest_degree": 3},
        "rim": {"lowest_degree": 3},
    }
    group = club(program, groups)["agents/0/group"][0]
    assert [list(np.flatnonzero(group == g)) for g in (1, 2, 3)] == [
        [0, 32, 33],
        [3, 5],
        [9, 11, 12],
    ]
    group = club(program, {"side": {"column": "club", "equals": "Mr. Hi"}})["agents/0/group"][0]
    sides = nx.read_gml(KARATE, label="id").nodes(data="club")
    assert list(group == 1) == [side == "Mr. Hi" for _, side in sides]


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


def test_random_groups_are_drawn_anew_from_those_not_taken(program):
    groups = {"a": {"share": 0.5}, "b": {"count": 4}, "c": {"names": [0]}}
    group = club(program, groups, replicates=400)["agents/0/group"]
    assert {tuple(np.bincount(row)) for row in group} == {(12, 17, 4, 1)}
    assert (group[:, 0] == 3).all()
    assert (group[:, 1:] == 1).mean(axis=0) == pytest.approx(17 / 33, abs=0.1)


@pytest.mark.parametrize("counted", [True, False])
def test_zealots_stay_put_and_have_their_own_series(program, counted):
    zealots = {"belief": {"mean": 0.9}, "world.flips": 0, "social.self_weight": 1}
    result = club(program, {"zealots": zealots | {"count": 5, "counted": counted}})
    means, is_zealot = result["agents/0/mean"][0], result["agents/0/group"][0] == 1
    assert means[:, is_zealot] == pytest.approx(0.9)
    population = ~is_zealot | counted
    for path, who in [
        ("groups/zealots/", is_zealot),
        ("groups/rest/", ~is_zealot),
        ("", population),
    ]:
        error = np.abs(means[:, who] - 0.6)
        assert result[path + "mean_belief"][0, 0] == pytest.approx(means[:, who].mean(axis=1))
        assert result[path + "error"][0, 0] == pytest.approx(error.mean(axis=1))
        assert result[path + "spread"][0, 0] == pytest.approx(means[:, who].std(axis=1), abs=1e-9)
        assert result[path + "share_right"][0, 0] == pytest.approx((error <= 0.01).mean(axis=1))


def test_a_false_world_leaves_the_truth_as_it_is(program):
    text = (
        SMALL + "[groups.misled]\nnames = [2]\nworld.bias = 0\n[output]\nvariables = ['observed']"
    )
    result = run(program, text)
    assert list(result["agents/0/observed"][0].sum(axis=0) == 0) == [a == 2 for a in range(6)]
    assert result["truth"][0] == 0.6


def test_a_group_that_a_condition_lacks_is_nan_there(program):
    result = run(program, SWEEP + "z = [{ label = 'no' }, { label = 'yes', groups.z.count = 2 }]")
    assert np.isnan(result["groups/z/error"][0]).all()
    assert np.isfinite(result["groups/z/error"][1]).all()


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
    groups = {"groups.y": {"column": "side", "equals": "y"}, "output.variables": ["alpha"]}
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
