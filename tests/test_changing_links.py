"""Recorded contacts and rewiring: against the reference, and the same bits however they are run."""

import pytest
from cases import MODELS, study, uniform, write_inputs
from changing_link_cases import (
    formulas_with_contacts,
    formulas_with_rewiring,
    with_contacts,
    with_rewiring,
)
from conftest import Program
from formula_cases import VARIABLES, check_with_numpy
from reference.check import check
from results import assert_same_datasets, assert_same_results, datasets
from test_identity import AS_ON_MANY_HOSTS, count_resumes


def some(models, first, stride):
    return dict(list(models.items())[first::stride])


def named(prefix, cases):
    return {f"{prefix} {name}": case for name, case in cases.items()}


@pytest.mark.parametrize("changing", [with_contacts, with_rewiring])
@pytest.mark.parametrize("replicates", [1, 3])
def test_every_model_agrees_with_the_reference(program, changing, replicates):
    models = some(MODELS, 0, 2 if replicates == 1 else 11)
    check(program, changing(replicates, models), 8, replicates, every=4)


@pytest.mark.parametrize("changing", [formulas_with_contacts, formulas_with_rewiring])
@pytest.mark.parametrize("replicates", [1, 3])
def test_random_formulas_agree_with_numpy(program, changing, replicates):
    check_with_numpy(program, changing(20 if replicates == 1 else 9), 7, replicates)


SCALE_FREE = {"network.kind": "barabasi-albert", "network.agents": 40, "network.links": 3}
SCALE_FREE |= {"world.flips": uniform(1, 9), "parameters.p": uniform(0, 1)}
LARGER = [SCALE_FREE, SCALE_FREE | {"network.redraw": False}]
DRAWS = ["uniform()", "normal()"]
TOGETHER = {name: model for name, model in MODELS.items() if "sequential" not in name}
IN_TURN = {name: model for name, model in MODELS.items() if "sequential" in name}
SPLITTABLE = (
    named("contacts", with_contacts(5, some(TOGETHER, 0, 9)) | formulas_with_contacts(5, DRAWS))
    | named("rewiring", with_rewiring(5, some(TOGETHER, 1, 9)))
    | named("rewiring", formulas_with_rewiring(9, LARGER, DRAWS))
)
ALL = SPLITTABLE | named("contacts", with_contacts(5, IN_TURN))
ALL |= named("rewiring", with_rewiring(5, IN_TURN))


def settings(models=SPLITTABLE, replicates=3, steps=7):
    return study(models, steps, replicates, variables=VARIABLES, metrics=True)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("links"))
    write_inputs(program)
    return program


@pytest.fixture(scope="module")
def whole(shared):
    found = datasets(shared.run(settings()))
    assert not found["failed"].any()
    return found


@pytest.mark.parametrize(
    ("flags", "env"),
    [("replicates", {}), ("network", {}), ("network --partition metis", AS_ON_MANY_HOSTS)],
)
def test_on_three_ranks(shared, whole, flags, env):
    result = shared.run(settings(), "--split", *flags.split(), ranks=3, env=env)
    assert_same_datasets(datasets(result), whole)


def test_each_instruction_set(shared, whole):
    offer = shared.refuses(settings(), env={"CREDENCE_ISA": "abacus"}).split("offers:")[1]
    for name in offer.replace(",", " ").split()[1:]:
        assert_same_datasets(datasets(shared.run(settings(), env={"CREDENCE_ISA": name})), whole)


def test_a_replicate_does_not_depend_on_how_many_there_are(shared):
    one, many = (datasets(shared.run(settings(ALL, count))) for count in (1, 20))
    for name in one:
        if name.endswith(("/mean", "/m", "/last_source")):
            assert one[name].tobytes() == many[name][: len(one[name])].tobytes(), name


def test_a_resume_in_the_middle_of_a_replicate(shared):
    models = some(ALL, 0, 11)
    brief = study(models, 3, replicates=3, variables=["mean"], metrics=True)
    assert count_resumes(shared, brief) >= len(models)
    assert_same_results(shared.folder / "resumed.h5", shared.run(brief))
