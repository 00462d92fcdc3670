"""Results are bit-identical however a study is executed, recorded or interrupted."""

import itertools
import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from cases import MODELS, SOCIETIES, judged, self_weight, size_key, study, uniform, write_inputs
from conftest import Program
from results import assert_same_datasets, assert_same_results, datasets

SMALL_WORLD = {"network.kind": "watts-strogatz", "network.degree": 4, "network.rewire": 0.3}


def drawn(model):
    """Each replicate has its own network, groups and agent values."""
    return SMALL_WORLD | {
        "network.agents": 45,
        **self_weight(model, {"beta": [2, 3]}),
        size_key(model): uniform(0, 100_000),
        "groups.hubs.highest_degree": 3,
        "groups.hubs.social.self_weight": 1,
        "groups.some.share": 0.21,
        "groups.some.counted": False,
        "groups.sample.share": 0.5,
        "groups.leaves.lowest_degree": 7,
        **judged(model),
    }


def stopping(model):
    if model.get("belief.family") == "grid":
        stop = {"outcome.stop": True, "outcome.threshold": 0.6}
    elif model["world.kind"] == "bandit":
        stop = {"outcome.stop": "correct"}
    elif model["world.kind"] == "poisson":
        stop = {"outcome.stop": "consensus", "outcome.resolution": 0.15}
    else:
        stop = {"outcome.stop": "correct", "outcome.tolerance": 0.15}
    network = {"network.kind": "barabasi-albert", "network.agents": 13, "network.links": 2}
    return network | {"network.redraw": False} | stop


def sparse(model):
    keys = {"kind": "erdos-renyi", "agents": 30, "degree": 2, "directed": True}
    return {f"network.{key}": value for key, value in keys.items()}


def listed(model):
    """An edge list is the one kind of file that ranks can read in parts."""
    return {"network.file": "edges.csv", "network.directed": True}


def few(model):
    return {"network.kind": "path", "network.agents": 2}


# Every model once, in societies that take turns.
TURNS = [drawn, stopping, sparse, few, stopping, listed]
TURNS += [
    SOCIETIES[name] for name in ("by-agent", "loops", "groups", "complete-groups", "complete")
]
TABLE = {
    name: model | society(model)
    for (name, model), society in zip(MODELS.items(), itertools.cycle(TURNS))
}
SPLITTABLE = {name: case for name, case in TABLE.items() if not name.endswith("sequential")}
STEPS, REPLICATES = 11, 3
AS_ON_MANY_HOSTS = {"CREDENCE_SHARE_MEMORY": "0"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("identity"))
    write_inputs(program)
    edges = np.random.default_rng(1).integers([0, 0, 1], 40, (200, 3))
    np.savetxt(
        program.folder / "edges.csv", edges, "%d", ",", header="source,target,weight", comments=""
    )
    return program


@pytest.fixture(scope="module")
def whole(program):
    return datasets(program.run(study(TABLE, STEPS, REPLICATES)))


@pytest.fixture(scope="module")
def unsplit(program):
    return datasets(program.run(study(SPLITTABLE, STEPS, REPLICATES)))


def test_some_replicates_stop_and_others_go_on(whole):
    assert sum(len(set(steps)) > 1 for steps in whole["last_step"]) >= 3


@pytest.mark.parametrize(("ranks", "split"), [(2, "auto"), (3, "replicates"), (5, "replicates")])
def test_replicates_on_any_number_of_ranks(program, whole, ranks, split):
    result = program.run(study(TABLE, STEPS, REPLICATES), "--split", split, ranks=ranks)
    assert_same_datasets(datasets(result), whole)


@pytest.mark.parametrize(
    ("ranks", "partition", "env"),
    [
        (2, "block", {}),
        (3, "metis", {}),
        (5, "auto", {}),
        (3, "block", AS_ON_MANY_HOSTS),
        (3, "auto", {"CREDENCE_WHOLE_LIMIT": "0"}),
    ],
)
def test_networks_in_any_partition(program, unsplit, ranks, partition, env):
    flags = ["--split", "network", "--partition", partition]
    result = program.run(study(SPLITTABLE, STEPS, REPLICATES), *flags, ranks=ranks, env=env)
    assert_same_datasets(datasets(result), unsplit)


def test_each_instruction_set(program, whole):
    settings = study(TABLE, STEPS, REPLICATES)
    offer = program.refuses(settings, env={"CREDENCE_ISA": "abacus"}).split("offers:")[1]
    for name in offer.replace(",", " ").split()[1:]:  # the first is the default
        assert_same_datasets(datasets(program.run(settings, env={"CREDENCE_ISA": name})), whole)


def simulated(data):
    """Without the axes and the edges, whose shapes depend on what else a study holds."""
    per_replicate = {"outcome", "clusters", "failed", "last_step", "group", "views", "degree"}
    return {k: v for k, v in data.items() if v.ndim >= 3 or per_replicate & {*k.split("/")}}


def first_replicates(data, count):
    return {
        name: values[:count] if name.startswith("agents/") else values[:, :count]
        for name, values in simulated(data).items()
    }


def test_a_replicate_does_not_depend_on_how_many_there_are(program, whole):
    """Each of these counts lies differently in memory."""
    most = datasets(program.run(study(TABLE, STEPS, 40)))
    assert_same_datasets(first_replicates(most, REPLICATES), simulated(whole))
    for count in (1, 2, 9):
        fewer = datasets(program.run(study(TABLE, STEPS, count)))
        assert_same_datasets(first_replicates(most, count), simulated(fewer))


@pytest.mark.parametrize(
    "output",
    [
        {"every": 0, "trajectories": 0},
        {"every": 4, "trajectories": 2, "variables": ["observed", "sd"], "agents": [1]},
    ],
)
def test_whatever_is_recorded(program, whole, output):
    settings = study(TABLE, STEPS, REPLICATES, **output)
    if not output["trajectories"]:
        del settings["output"]["variables"]
    part = datasets(program.run(settings))
    steps = part["step"].astype(int)
    for name, values in simulated(part).items():
        expected = whole[name]
        if name.startswith("agents/"):
            expected = expected[:2, steps, 1:2] if values.ndim >= 3 else expected[:2, 1:2]
        elif values.ndim == 3:
            expected = expected[:, :, steps]
        assert_same_datasets({name: values}, {name: expected})


@pytest.mark.parametrize("condition", range(0, len(TABLE), 8))
def test_a_condition_alone_as_in_a_sweep(program, whole, condition):
    name = list(TABLE)[condition]
    settings = study({name: TABLE[name]}, STEPS, REPLICATES)
    del settings["sweep"]
    alone = simulated(datasets(program.run(settings | TABLE[name])))
    swept = {
        name: whole[name.replace("/0/", f"/{condition}/")]
        if name.startswith("agents/")
        else whole[name][[condition]]
        for name in alone
    }
    assert_same_datasets(alone, swept)


def test_the_order_of_keys_does_not_matter(program):
    """A sweep, like --set, puts its keys after those of the file."""
    case = MODELS["coin beta average"] | drawn(MODELS["coin beta average"])
    case |= {"groups.others.count": 20, "groups.others.world.bias": 0.1}
    backwards = dict(reversed(case.items()))
    assert_same_results(program.run(case), program.run(backwards))


def test_a_random_network_that_must_be_complete(program):
    case = MODELS["coin beta linear"] | {"replicates": 5, "network.agents": 11}
    certain = {"network.kind": "erdos-renyi", "network.probability": 1}
    results = [program.run(case | network) for network in (certain, {"network.kind": "complete"})]
    assert_same_datasets(*(simulated(datasets(result)) for result in results))


def test_one_agent_in_parts_on_two_ranks(program):
    network = {"kind": "erdos-renyi", "agents": 1, "probability": 1, "directed": True}
    settings = {"world.bias": 0.6, "network": network}
    split = program.run(settings, "--split", "network", ranks=2, env={"CREDENCE_WHOLE_LIMIT": "1"})
    assert_same_results(split, program.run(settings))


def test_a_sample_of_agents_from_a_file_in_parts(program):
    settings = study({"listed": MODELS["coin beta average"] | listed({})}, STEPS, agents=7)
    env = {"CREDENCE_WHOLE_LIMIT": "0"}
    assert_same_results(program.run(settings, ranks=3, env=env), program.run(settings))


@pytest.mark.parametrize("flips", [1000, 2**26 // 5, 2**26 // 5 + 1])
def test_evidence_is_exact_whether_or_not_it_is_packed(program, flips):
    """Nor does it matter whether a two-armed bandit records its choices, or takes its short cut."""
    case = {"network.kind": "wheel", "network.agents": 5, "social.rule": "evidence"}
    case |= {"world.kind": "bandit", "world.arms": [1, 0.99], "world.flips": flips}
    case |= {"belief.alpha": {"uniform": [1, 4]}, "belief.beta": 1}
    watched, unwatched = (
        datasets(program.run(study({"arms": case}, steps=300, replicates=8, every=every)))
        for every in (1, 300)
    )
    for name in ("agents/0/alpha", "agents/0/beta"):
        assert (watched[name][:, -1] == unwatched[name][:, -1]).all()
    heads, arm = watched["agents/0/observed"][:, 1:], watched["agents/0/choice"][:, 1:]
    tails = [((flips - heads) * (arm == a)).sum(axis=(1, 2)) for a in (0, 1)]
    assert (watched["agents/0/beta"][:, -1, 0] == 1 + np.transpose(tails)).all()


def test_a_large_network_whole_and_split(program):
    """Above 100,000 agents a rank prefetches; three ranks stay below that."""
    names = ["coin beta anchored", "normal normal linear", "greedy grid simultaneous"]
    cases = {name: MODELS[name] | SMALL_WORLD | {"network.agents": 100_100} for name in names}
    settings = study(cases, steps=10, every=5, agents=500, edges=False)
    split = program.run(settings, "--split", "network", ranks=3)
    assert_same_results(program.run(settings), split)


def test_a_scale_free_network_with_its_hubs_first(program):
    network = {"network.kind": "barabasi-albert", "network.agents": 50_000, "network.links": 3}
    settings = study({"hubs": MODELS["coin beta average"] | network}, steps=3, edges=False)
    in_order = program.run(settings, "--partition", "block")
    assert_same_results(program.run(settings, "--split", "network", ranks=3), in_order)


def test_many_ranks_relay_their_halos(program):
    """Fourteen ranks form a square with a short last row. Sent directly, there are 182 messages."""
    network = SMALL_WORLD | {"network.agents": 3000}
    cases = {name: MODELS[name] | network for name in ("coin beta linear", "coin beta average")}
    settings = study(cases, steps=4, agents=100, edges=False)
    flags = ["-o", "relayed.h5", "--split", "network", "--partition", "block"]
    notes = program("run", program.write(settings), *flags, ranks=14, env=AS_ON_MANY_HOSTS).stderr
    assert int(re.search(r"in (\d+) messages", notes)[1]) <= 14 * 6
    assert_same_results(program.folder / "relayed.h5", program.run(settings))


def run_briefly(program, *arguments):
    """Asks the job to stop from the moment that it listens, so that it takes a single step."""
    job = subprocess.Popen(
        program.command(*arguments),
        cwd=program.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGUSR1, signal.SIG_IGN),
    )
    while job.poll() is None:
        os.kill(job.pid, signal.SIGUSR1)
        time.sleep(0.001)
    return job.returncode


def count_resumes(program, settings):
    """Takes a study to resumed.h5 a step at a time, and says how often it was interrupted."""
    file, interruptions = program.write(settings, "brief.toml"), 0
    while (status := run_briefly(program, "run", file, "-o", "resumed.h5", "--resume")) == 75:
        interruptions += 1
    assert status == 0
    return interruptions


def test_every_model_resumes_in_the_middle_of_a_replicate(program):
    names, interruptions = list(TABLE), 0
    for batch in np.array_split(names, 13):  # a launch checks every condition, so keep them few
        settings = study({name: TABLE[name] for name in batch}, steps=2, replicates=3)
        file, out = program.write(settings), program.folder / f"resumed{interruptions}.h5"
        while (status := run_briefly(program, "run", file, "-o", out, "--resume")) == 75:
            interruptions += 1
        assert status == 0
        assert_same_results(out, program.run(settings))
    assert interruptions >= len(names)
