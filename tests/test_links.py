"""Failing links and meetings in pairs, against the reference and theory, and their bits."""

import re

import h5py
import numpy as np
import pytest
from cases import BETA, COIN, COLUMNS, MODELS, PLAIN, SOCIETIES, study, uniform, write_inputs
from conftest import ROOT
from formula_cases import VARIABLES, random_models
from link_cases import (
    FAILING,
    FAILING_ALONE,
    PAIRS,
    PAIRS_ALONE,
    WITH_EVENTS,
    can_meet,
    random_link_cases,
)
from reference.check import check, incoming
from reference.formula_society import Society
from results import assert_same_datasets, assert_same_results, datasets
from scipy import stats
from test_formulas import assert_pairs_agree
from test_identity import AS_ON_MANY_HOSTS, count_resumes

AVERAGE = MODELS["coin beta average"]
OPINIONS = {"world.bias": 0.5, "world.flips": 0, "belief.mean": uniform(0.001, 0.999)}
SCALE_FREE = {"network.kind": "barabasi-albert", "network.agents": 41, "network.links": 3}
SPARSE = {"network.kind": "erdos-renyi", "network.agents": 30, "network.degree": 2}
NETWORKS = {
    "fixed": SCALE_FREE | {"network.redraw": False},
    "redrawn": SCALE_FREE,
    "with loners": SPARSE | {"network.redraw": False},
    "directed": SPARSE | {"network.directed": True},
    "complete": {"network.kind": "complete", "network.agents": 12},
}


def on_generated_networks(*changes):
    return {
        f"{rule} {name} {change}": MODELS[f"coin beta {rule}"] | network | change
        for rule in ["average", "bounded", "geometric"]
        for name, network in NETWORKS.items()
        for change in changes
    }


@pytest.mark.parametrize("cases", [FAILING_ALONE, PAIRS_ALONE], ids=["failure", "pairs"])
def test_each_alone_agrees_with_the_reference(program, cases):
    check(program, cases, steps=3)


def test_random_combinations_agree_with_the_reference(program):
    check(program, random_link_cases(30, seed=1), steps=4, replicates=3)


def test_events_absences_and_mixed_rules_agree_with_the_reference(program):
    check(program, WITH_EVENTS, steps=7)


def test_links_fail_as_in_the_reference_over_many_steps(program):
    check(program, {"long": AVERAGE | PLAIN | FAILING}, steps=130, every=13)


def test_a_quiet_step_ends_no_replicate(program):
    idle = OPINIONS | {"social.rule": "average", "world.kind": "coin"} | PLAIN
    idle |= {"outcome.stop": "correct", "outcome.tolerance": 1e-6}
    cases = {
        "failure": idle | {"links.failure": 0.97},
        "pairs": idle | PAIRS | {"links.failure": 0.97},
    }
    endings = check(program, cases, steps=6, replicates=3)
    assert {step for ends in endings.values() for _, step in ends} == {6}


def test_formulas_see_only_the_links_that_are_up(program):
    write_inputs(program)
    models, steps = {name: m | FAILING for name, m in random_models(14).items()}, 3
    with h5py.File(program.run(study(models, steps, 2, variables=VARIABLES))) as file:
        for condition, model in enumerate(models.values()):
            Society(file, condition, 1, model, incoming(model), COLUMNS).check(steps)


def test_built_in_rules_written_as_formulas_meet_alike(program):
    average = {"social.rule": "formula", "social.mean": "pooled(source.mean)"}
    near = {"social.trust": "abs(source.mean - mean) <= reach", "memory.reach.start": "0.13"}
    near |= {"memory.reach.next": "reach"}
    bounded = {"social.rule": "bounded-confidence", "social.confidence": 0.13}
    pairs = []
    for name, change in [("coin beta anchored", {}), ("greedy beta average", FAILING)]:
        societies = [MODELS[name] | society(MODELS[name]) for society in SOCIETIES.values()]
        for case in filter(can_meet, societies):
            case |= PAIRS | change
            pairs += [(case | average, case), (case | near, case | bounded)]
    silent = AVERAGE | PLAIN | PAIRS | {"social.speak": "0"}
    assert_pairs_agree(program, [*pairs, (silent, AVERAGE | PLAIN | {"social.rule": "none"})])


def test_links_fail_both_ways_at_their_rate_and_independently(program):
    heard = {"memory.heard.next": "sum(1) - 1", "network.kind": "path", "network.agents": 3}
    chances = [0.02, 0.3, 0.9]
    cases = {str(p): COIN | heard | {"links.failure": p} for p in chances}
    found = datasets(program.run(study(cases, 200, 60, variables=["heard"])))
    for condition, chance in enumerate(chances):
        left, middle, right = np.moveaxis(found[f"agents/{condition}/heard"][:, 1:], 2, 0)
        assert (middle == left + right).all()
        neighbours = [left[1:, 1:], right[1:, 1:], left[:-1, 1:], left[1:, :-1]]
        for other in neighbours[1:]:
            counts = np.bincount((2 * neighbours[0] + other)[::2, ::2].astype(int).ravel(), None, 4)
            expected = np.outer(*[[chance, 1 - chance]] * 2).ravel() * counts.sum()
            assert stats.chisquare(counts, expected).pvalue > 1e-4


def test_a_large_complete_network_meets_without_its_links(program):
    crowd = OPINIONS | PAIRS | {"network.kind": "complete", "network.agents": 200_000}
    cases = {"carried": crowd, "formula": crowd | {"social.trust": "2"}}
    found = datasets(program.run(study(cases, 2, trajectories=0)))
    np.testing.assert_allclose(found["spread"][:, 0, 2] / found["spread"][:, 0, 0], 1 / np.e, 0.02)
    np.testing.assert_allclose(found["mean_belief"][..., 2], found["mean_belief"][..., 0], 1e-12)


def test_a_large_network_meets_alike_from_tables_and_from_its_links(program):
    large = OPINIONS | PAIRS | SCALE_FREE | {"network.agents": 20_001}
    cases = {"tables": large, "links": large | {"social.speak": "1"}}
    found = datasets(program.run(study(cases, 2, variables=["mean"], edges=False)))
    assert found["agents/0/mean"].tobytes() == found["agents/1/mean"].tobytes()


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        ("replicates", {}),
        ("network --partition block", AS_ON_MANY_HOSTS),
        ("network --partition metis", {}),
    ],
)
def test_the_bits_are_the_same_on_three_ranks(program, flags, env):
    write_inputs(program)
    split = flags != "replicates"
    cases = random_link_cases(15, seed=2, can_be_split=split)
    cases |= on_generated_networks(FAILING, *[PAIRS] * (not split))
    settings = study(cases, steps=4, replicates=5)
    result = program.run(settings, "--split", *flags.split(), ranks=3, env=env)
    assert_same_results(result, program.run(settings))


def test_the_bits_do_not_depend_on_records_batches_or_instructions(program):
    write_inputs(program)
    cases = random_link_cases(10, seed=3) | on_generated_networks(FAILING, PAIRS, FAILING | PAIRS)
    alone = datasets(program.run(study(cases, steps=70, variables=["mean"])))
    many = study(cases, steps=70, replicates=24, every=0, trajectories=1, variables=["mean"])
    ends = datasets(program.run(many))
    for name in (f"agents/{condition}/mean" for condition in range(len(cases))):
        assert ends[name][0, -1].tobytes() == alone[name][0, -1].tobytes(), name
    offer = program.refuses(many, env={"CREDENCE_ISA": "abacus"}).split("offers:")[1]
    for name in offer.replace(",", " ").split()[1:]:
        assert_same_datasets(datasets(program.run(many, env={"CREDENCE_ISA": name})), ends)


@pytest.mark.parametrize("replicates", [1, 24])
def test_a_measure_of_the_links_that_are_up_changes_no_belief(program, replicates):
    plain = AVERAGE | NETWORKS["with loners"] | FAILING
    cases = {"plain": plain, "measured": plain | {"measures.heard": "sum(1)"}}
    found = datasets(program.run(study(cases, 9, replicates, variables=["alpha"])))
    assert found["agents/0/alpha"].tobytes() == found["agents/1/alpha"].tobytes()


def test_conditions_that_share_a_batch_keep_their_own_values(program):
    base = MODELS["coin beta bounded"] | NETWORKS["fixed"] | FAILING | PAIRS
    keys = ["links.failure", "social.confidence", "social.self_weight"]
    cases = {str(x): base | dict.fromkeys(keys, x) for x in (0.1, 0.2, 0.3, 0.6)}
    together = datasets(program.run(study(cases, steps=5)))
    alone = datasets(program.run(study({"0.3": cases["0.3"]}, steps=5)))
    assert together["agents/2/mean"].tobytes() == alone["agents/0/mean"].tobytes()


def test_the_deaf_can_share_a_batch_with_those_who_listen(program):
    base = AVERAGE | PLAIN | FAILING | {"groups.zealots.names": [1, 4]}
    key = "groups.zealots.social.self_weight"
    check(program, {"deaf": base | {key: 1}, "half": base | {key: 0.5}}, steps=3, replicates=3)
    base = AVERAGE | PLAIN | FAILING
    check(program, {"default": base, "deaf": base | {"social.self_weight": 1}}, 3, replicates=3)


def test_a_resume_in_the_middle_of_a_replicate(program):
    write_inputs(program)
    cases = {
        f"{rule} {change}": MODELS[f"coin beta {rule}"] | NETWORKS["fixed"] | change
        for rule, change in [("average", FAILING), ("bounded", PAIRS), ("linear", FAILING | PAIRS)]
    }
    settings = study(cases, steps=3, replicates=3)
    assert count_resumes(program, settings) >= len(cases)
    assert_same_results(program.folder / "resumed.h5", program.run(settings))


STILL = {"outcome.stop": "still", "outcome.change": 0}
LINK_MEMORY = {"memory.score.per": "link", "memory.score.next": "1"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (FAILING | STILL, 'cannot be "still" with links.failure.*write "consensus"'),
        (PAIRS | STILL, 'cannot be "still" with social.schedule.*write "consensus"'),
        (PAIRS | {"social.rule": "evidence"}, 'shares observations.*write "together"'),
        (PAIRS | {"social.self_weight": "network"}, "give a number"),
        (PAIRS | {"social.trust": "uniform()"}, "in a meeting.*memory"),
        (PAIRS | {"social.trust": "weight"}, "how often agents meet"),
        (PAIRS | LINK_MEMORY | {"social.trust": "score"}, 'in a meeting.*write "together"'),
        (PAIRS | {"social.rule": "none"}, "social.schedule"),
        (FAILING | {"social.rule": "none"}, "links.failure"),
        ({"links.failure": 1.5}, "links.failure must be a number from 0 to 1"),
        ({"social.schedule": "pair"}, "pairs"),
    ],
)
def test_what_means_nothing_is_refused(program, keys, message):
    assert re.search(message, program.refuses(COIN | BETA | NETWORKS["complete"] | keys), re.DOTALL)


def test_meetings_cannot_be_split_over_ranks(program):
    for keys in [PAIRS, {"events.later.step": 2, "events.later.social.schedule": "pairs"}]:
        message = program.refuses(COIN | NETWORKS["fixed"] | keys, "--split", "network")
        assert re.search('schedule is "pairs".*use --split replicates', message)


def test_the_examples_of_the_manual_run(program):
    page = (ROOT / "docs" / "links.md").read_text(encoding="utf-8")
    examples = re.findall("```toml\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        assert not datasets(program.run(example, "--set", "replicates=2"))["failed"].any()
