"""Axes that are tables, the columns that describe conditions, and swept values without use."""

import h5py
import numpy as np
import pytest
from results import assert_same_results, datasets

SMALL = 'steps = 4\n[network]\nkind = "cycle"\nagents = 6\n[world]\nbias = 0.6\n[sweep]\n'
DESIGN = SMALL + 'design = { file = "points.csv" }\n'
POINTS = "world.bias,world.flips,social.rule\n0.25,3,linear\n0.5,4,none\n0.25,3,linear\n"


def attribute(path, name):
    with h5py.File(path) as result:
        return result.attrs[name]


def run(program, points, *flags, settings=DESIGN, **options):
    program.write(points, "points.csv")
    return program.run(settings, *flags, **options)


def test_rows_are_labelled_entries_by_another_spelling(program):
    points = (
        "label,network.kind,network.degree,network.shuffle,belief.alpha,groups.Few.count\n"
        'ring,ring,4,TRUE,"{ uniform = [1, 3] }",1\n'
        "star,star,NA,,2,2\n"
    )
    entries = """design = [
      { label = "ring", network = { kind = "ring", degree = 4, shuffle = true }, belief.alpha = {\
        uniform = [1, 3] }, groups.Few.count = 1 },
      { label = "star", network.kind = "star", belief.alpha = 2, groups.Few.count = 2 }]"""
    assert_same_results(run(program, points, ranks=2), program.run(SMALL + entries))


def test_a_design_is_one_axis_and_its_keys_are_columns(program):
    path = run(program, POINTS, settings=DESIGN + "belief.alpha = [1, 2]\n")
    assert attribute(path, "axes") == "design\nbelief.alpha"
    keys = ["design", "world.bias", "world.flips", "social.rule", "belief.alpha"]
    assert attribute(path, "columns").split("\n") == keys
    result = datasets(path)
    assert result["design"].tolist() == [0, 0, 1, 1, 2, 2]
    assert result["world.bias"].tolist() == result["truth"].tolist()
    assert result["world.flips"].dtype == np.int64
    assert result["social.rule"].tolist() == ["linear"] * 2 + ["none"] * 2 + ["linear"] * 2


def test_a_column_holds_the_value_in_effect(program):
    entries = """case = [
      { label = "a", world = { bias = 0.1, flips = 2 }, network = { kind = "ring", degree = 4 } },
      { label = "b", belief.alpha.uniform = [1, 2] }]"""
    result = datasets(program.run(SMALL + entries))
    assert result["world.bias"].tolist() == [0.1, 0.6]  # the file's
    assert result["world.flips"].tolist() == [2, 10]  # the default
    assert np.array_equal(result["network.degree"], [4, np.nan], equal_nan=True)  # unused
    assert result["belief.alpha"].tolist() == ["1", "{ uniform = [1, 2] }"]


@pytest.mark.parametrize(
    "saved",
    [
        '"","world.bias","world.flips","social.rule"\r\n"1",0.25,3,"linear"\r\n'
        '"2",0.5,4,"none"\r\n"3",0.25,3,"linear"\r\n',
        "My design\n\nWorld.Bias;WORLD.FLIPS;social.rule\n0,25;3;linear\n;;\n0,5;4;none\n"
        "0,25;3;linear\n",
    ],
    ids=["r", "spreadsheet"],
)
def test_a_design_as_people_save_it(program, saved):
    assert_same_results(run(program, saved), run(program, POINTS))


def test_the_stored_settings_name_the_file_and_what_set_took_out_of_it(program):
    path = run(program, POINTS, "--set", "world.flips=7")
    stored = attribute(path, "settings")
    assert 'design = { file = "points.csv", ignore = ["world.flips"] }' in stored
    assert "world.flips" not in datasets(path)
    assert_same_results(path, program.run(stored))


def test_the_design_is_an_input_that_is_protected_and_checked(program):
    path = run(program, POINTS)
    over = program("run", "study.toml", "-o", "points.csv", "--overwrite", status=2)
    assert "points.csv" in over.stderr and (program.folder / "points.csv").read_text() == POINTS
    program.write(POINTS.replace("0.5", "0.7"), "points.csv")
    resumed = program("run", "study.toml", "-o", path, "--resume", status=2)
    assert "points.csv has changed" in resumed.stderr


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("world.bias\n", "a row for each condition"),
        ("world.bias\n0.5\n1.5\n", "points.csv:3: world.bias must be a number from 0 to 1"),
        ("world.bias,world.flip\n0.5,1\n", "did you mean world.flips?"),
        ("world.bias,note\n0.5,x\n", "list it in sweep.design.ignore"),
        ("world.bias,world.flips\n0.5,\n", "has no values"),
        ("world.bias,seed\n0.5,1\n", "seed cannot be swept"),
        ("label,world.bias\na,0.5\nTotal,0.5\n", "points.csv:3: this row seems to sum up"),
        ("label,world.bias\na,0.5\na,0.6\n", "points.csv:3: two rows have the label"),
        (
            "network.kind,network.degree\nring,2\nstar,4\n",
            "points.csv:3: network.degree is not used by anything where design = 1",
        ),
    ],
)
def test_a_bad_design_is_refused(program, points, message):
    program.write(points, "points.csv")
    assert message in program.refuses(DESIGN)


def test_a_swept_value_without_use_is_refused(program):
    entries = """case = [{ label = "a", network.kind = "ring", network.degree = 2 },
      { label = "b", network.degree = 4 }]"""
    assert 'network.degree is not used by anything where case = "b"' in program.refuses(
        SMALL + entries
    )


def test_a_design_may_allow_values_without_use(program):
    settings = DESIGN.replace(" }", ", allow_unused = true }")
    path = run(program, "network.kind,network.degree\nring,2\nstar,4\n", settings=settings)
    assert np.array_equal(datasets(path)["network.degree"], [2, np.nan], equal_nan=True)
    assert_same_results(path, program.run(attribute(path, "settings")))
