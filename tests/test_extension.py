"""docs/example, built against a copy of Credence that was installed and then moved."""

import re
import subprocess

import networkx as nx
import numpy as np
import pytest
from conftest import BINARY, ROOT, Program
from jobs import OUT, RUN, interrupt
from results import assert_same_results, datasets
from scipy import stats

STUDY = {
    "steps": 20,
    "network": {"kind": "erdos-renyi", "agents": 37, "degree": 3, "directed": True},
    "world": {"bias": 0.6},
    "belief": {"alpha": {"uniform": [0.5, 4]}},
    "social": {"rule": "median", "openness": {"uniform": [0.2, 1]}},
    "output": {"trajectories": "all"},
}


def cmake(*arguments):
    subprocess.run(["cmake", *arguments], check=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    cmake("--install", BINARY.parent, "--prefix", folder / "before")
    return (folder / "before").rename(folder / "moved")


def built(source, prefix, build):
    flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS"
    cmake("-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", flags)
    cmake("--build", build)
    return build


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return built(prefix / "share/doc/credence/example", prefix, tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def mistakes(prefix, tmp_path_factory):
    return built(ROOT / "tests/extension", prefix, tmp_path_factory.mktemp("mistakes")) / "mistakes"


@pytest.fixture
def median(examples, tmp_path):
    return Program(tmp_path, examples / "median")


def test_the_installed_program_runs_an_installed_study_with_its_own_library(prefix, program):
    installed = Program(prefix.parent, prefix / "bin/credence")
    libraries = subprocess.check_output(["ldd", installed.binary], text=True)
    assert re.search(r"libcredence\S* => (\S+)", libraries)[1].startswith(str(prefix))
    few = ("--set", "replicates=8")
    found = installed.run(prefix / "share/credence/runs/karate.toml", *few, ranks=2)
    assert_same_results(found, program.run(ROOT / "runs/karate.toml", *few))


@pytest.mark.parametrize("replicates", [1, 9])  # the engine lays these out differently
def test_median_agrees_with_a_naive_replay(median, replicates):
    graph = nx.gnp_random_graph(21, 0.15, seed=1, directed=True)
    graph.remove_edges_from(list(graph.in_edges(5)))
    nx.write_graphml(graph, median.folder / "network.graphml")
    study = STUDY | {
        "replicates": replicates,
        "network": {"file": "network.graphml"},
        "social": {"rule": "median", "openness": 0.75},
        "groups": {"wary": {"names": [0, 1], "social": {"openness": 0.25}}},
        "output": {"trajectories": "all", "variables": ["alpha", "beta", "observed"]},
    }
    found = datasets(median.run(study))
    alpha, beta, heads = (found[f"agents/0/{name}"] for name in ("alpha", "beta", "observed"))
    strength = alpha[:, :-1] + beta[:, :-1] + 10
    own = (alpha[:, :-1] + heads[:, 1:]) / strength
    for agent in graph:
        heard = np.median(own[..., [agent, *graph.predecessors(agent)]], axis=-1)
        openness = 0.25 if agent < 2 else 0.75
        mean = openness * heard + (1 - openness) * own[..., agent]
        assert alpha[:, 1:, agent] == pytest.approx(mean * strength[..., agent], rel=1e-12)
        assert beta[:, 1:, agent] == pytest.approx((1 - mean) * strength[..., agent], rel=1e-12)


@pytest.mark.parametrize("split", ["replicates", "network"])
def test_median_is_the_same_on_1_and_3_ranks(median, split):
    study = STUDY | {"replicates": 11}
    assert_same_results(median.run(study), median.run(study, "--split", split, ranks=3))


def test_the_median_of_a_pair_is_its_average(median):
    pairs = {"schedule": "pairs"}
    rules = [pairs | {"rule": "median", "openness": 0.5}, pairs | {"self_weight": 0.75}]
    own, built_in = (datasets(median.run(STUDY | {"social": rule})) for rule in rules)
    assert own["agents/0/mean"] == pytest.approx(built_in["agents/0/mean"], rel=1e-12)


def test_median_is_the_same_across_a_resume(median):
    whole = median.run(STUDY | {"steps": 10_000, "replicates": 32})
    interrupt(median)
    assert "resuming from" in median(*RUN, "--resume", ranks=3).stderr
    assert_same_results(whole, median.folder / OUT)


@pytest.mark.parametrize(
    ("social", "words"),
    [
        ({"rule": "median", "openness": 2}, "social.openness must be"),
        ({"rule": "median", "opennes": 1}, "social.openness"),
        ({"rule": "average", "openness": 1}, "social.openness"),
    ],
)
def test_a_rules_own_key_is_checked_like_any_other(median, social, words):
    assert words in median.refuses(STUDY | {"social": social})


def test_zealots_drag_an_average_further_than_a_median(median):
    average, robust = median.json("summary", median.run(ROOT / "docs/example/median.toml"))
    assert robust["error"] < average["error"] / 10


def test_a_copy_of_average_gives_the_same_bits(examples, tmp_path):
    program = Program(tmp_path, examples / "my_average")
    results = (program.run(STUDY | {"social": {"rule": r}}) for r in ("average", "my-average"))
    assert_same_results(*results)


def test_a_users_world_draws_from_its_law_on_any_ranks(examples, tmp_path):
    program = Program(tmp_path, examples / "faulty")
    study = (ROOT / "docs/example/faulty.toml", "--set", 'output.variables=["observed"]')
    short = (*study, "--set", "steps=5")
    assert_same_results(program.run(*short), program.run(*short, "--split", "network", ranks=3))
    readings = datasets(program.run(*study))["agents/2/observed"][0, 1:].ravel()
    mixture = stats.kstest(
        readings, lambda x: 0.9 * stats.norm.cdf(x, 3) + 0.1 * stats.norm.cdf(x, 13)
    )
    assert mixture.pvalue > 0.001


def test_a_users_choice_rule_keeps_and_records_its_memory(examples, tmp_path):
    program = Program(tmp_path, examples / "optimist")
    study = STUDY | {
        "world": {"kind": "bandit", "arms": [0.5, 0.6, 0.4]},
        "choice": {"rule": "optimist"},
        "social": {"rule": "evidence"},
        "output": {"variables": ["mean", "hope", "choice"]},
    }
    result = program.run(study)
    assert_same_results(result, program.run(study, "--split", "network", ranks=3))
    mean, hope, choice = (datasets(result)[f"agents/0/{v}"][0] for v in ("mean", "hope", "choice"))
    assert np.array_equal(hope[1:], np.maximum.accumulate(mean[:-1]))
    assert np.array_equal(choice[1:], hope[1:].argmax(axis=-1))


def test_studies_run_side_by_side_on_the_callers_communicators(examples, program):
    halves = Program(program.folder, examples / "two_studies")
    study = program.write(STUDY | {"replicates": 5, "social": {"rule": "linear"}})
    halves(study, ranks=3)
    for seed in (1, 2):
        alone = program.run(study, "--set", f"seed={seed}")
        assert_same_results(program.folder / f"seed-{seed}.h5", alone)
    assert "seed-1.h5" in halves(study, ranks=3, status=1).stderr


def test_a_rule_that_sends_evidence_gets_both_its_channels(mistakes, program):
    study = program.write(STUDY | {"social": {"rule": "one-channel"}}, "mistake.toml")
    assert Program(program.folder, mistakes)(study).stdout == "finished\n"
    built_in = datasets(program.run(STUDY | {"social": {"rule": "evidence"}}))
    assert datasets(program.folder / "mistake.h5")["error"] == pytest.approx(built_in["error"])


@pytest.mark.parametrize("function", ["start", "send", "absorb"])
def test_a_failure_on_one_rank_of_a_split_network_reaches_all(mistakes, program, function):
    study = program.write(STUDY | {"social": {"rule": "unreliable", "fails_in": function}})
    endings = Program(program.folder, mistakes)(study, ranks=3).stdout.splitlines()
    assert [f"lost its table in {function}" in ending for ending in endings] == [True] * 3


def test_the_manual_shows_the_example_as_it_is():
    sources = "".join(path.read_text() for path in (ROOT / "docs/example").glob("*.cpp"))
    blocks = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)
    assert blocks
    assert [block for block in blocks if block not in sources] == []
