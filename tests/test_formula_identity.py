"""Random formulas keep their bits on any ranks, in any instruction set, and across a resume."""

import pytest
from cases import COMPLETE, WEIGHTED, study, uniform, write_inputs
from conftest import Program
from formula_cases import VARIABLES, random_models
from results import assert_same_datasets, assert_same_results, datasets
from test_identity import count_resumes

SCALE_FREE = {"network.kind": "barabasi-albert", "network.agents": 40, "network.links": 3}
SCALE_FREE |= {"world.flips": uniform(1, 9), "parameters.p": uniform(0, 1)}
SOCIETIES = [SCALE_FREE, WEIGHTED, SCALE_FREE | {"network.redraw": False}, COMPLETE, SCALE_FREE]
MODELS = random_models(28, SOCIETIES, draws=["uniform()", "normal()"])
# Its agents go one at a time, so a single replicate has slices of one.
SEQUENTIAL = {
    "world": {"kind": "bandit", "arms": [0.55], "known": 0.5},
    "belief": {"family": "grid", "hypotheses": [0.45, 0.55], "prior": "random"},
    "social": {"rule": "mistrust", "mistrust": 1.2, "speak": "uniform() < 0.7"},
    "memory.s": {"per": "link", "next": "s + weight * source.credence * mean + normal()"},
    "memory.m.next": "median(s) + degree",
} | WEIGHTED


def settings(models=MODELS, replicates=3, steps=5):
    return study(models, steps, replicates, variables=VARIABLES)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("formulas"))
    write_inputs(program)
    return program


@pytest.fixture(scope="module")
def whole(program):
    found = datasets(program.run(settings()))
    assert not found["failed"].any()
    return found


@pytest.mark.parametrize(
    "flags", ["replicates", "network --partition block", "network --partition metis"]
)
def test_on_three_ranks(program, whole, flags):
    result = program.run(settings(), "--split", *flags.split(), ranks=3)
    assert_same_datasets(datasets(result), whole)


def test_each_instruction_set(program, whole):
    offer = program.refuses(settings(), env={"CREDENCE_ISA": "abacus"}).split("offers:")[1]
    for name in offer.replace(",", " ").split()[1:]:
        assert_same_datasets(datasets(program.run(settings(), env={"CREDENCE_ISA": name})), whole)


def test_a_replicate_does_not_depend_on_how_many_there_are(program):
    models = MODELS | {"sequential": SEQUENTIAL}
    one, many = (datasets(program.run(settings(models, count))) for count in (1, 70))
    for name in one:
        if name.endswith(("/mean", "/m")):
            assert one[name].tobytes() == many[name][:1].tobytes(), name


def test_a_resume_in_the_middle_of_a_replicate(program):
    models = dict(list(MODELS.items())[:8]) | {"sequential": SEQUENTIAL}
    brief = settings(models, steps=3)
    assert count_resumes(program, brief) >= len(models)
    assert_same_results(program.folder / "resumed.h5", program.run(brief))
