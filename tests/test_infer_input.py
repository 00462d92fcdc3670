"""The data and settings of credence infer: what is read, and what is refused."""

import pytest
from test_infer import infer


@pytest.mark.parametrize(
    "text",
    [
        "name,observed\nb,3\na,1\nb,2\nc,NA\n",
        '# name, observed\n"b ",3\na,1\nb,2\nc,NA\n',
        "Goals\r\n\r\nObserved;Name;Note\r\n3,0;b;x\r\n1;a;\r\n;;\r\n2;b;\r\n;c;\r\n",
    ],
)
def test_a_csv_file_gives_the_same_as_lists(program, text):
    program.write(text, "goals.csv")
    lists = infer(program, data={"b": [3, 2], "a": [1], "c": []})
    assert infer(program, data={"file": "goals.csv"}) == lists
    assert infer(program, "--set", "data.file=goals.csv", data={"x": [1], "y": [2]}) == lists


@pytest.mark.parametrize(
    ("column", "settings", "mean"),
    [
        ("Flips", {"world": {}, "belief": {}}, (1 + 33) / (2 + 104)),
        ("exposure", {"world": {"kind": "poisson"}, "belief": {"shape": 2, "rate": 1}}, 35 / 105),
        (
            "samples",
            {"world": {"kind": "normal", "sd": 1}, "belief": {"mean": 0, "sd": 1}},
            (30 * 100 + 3 * 4) / 105,
        ),
    ],
)
def test_rows_may_have_their_own_size(program, column, settings, mean):
    program.write(f"name,observed,{column}\na,30,100\na,NA,NA\na,3,4\n", "sized.csv")
    found = program.json("infer", program.write(settings | {"data": {"file": "sized.csv"}}))
    assert found["data"]["a"]["exact"]["mean"] == pytest.approx(mean)


def test_listed_hypotheses_use_the_size_of_each_row(program):
    program.write("name,observed,flips\na,1,1\na,2,3\n", "sized.csv")
    belief = {"family": "grid", "hypotheses": [0.25, 0.75]}
    found = program.json("infer", program.write({"belief": belief, "data": {"file": "sized.csv"}}))
    assert found["data"]["a"]["grid"]["credence"] == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,observed,flips\na,5,4\n", "2: observed must be a whole number from 0 to 4"),
        ("name,observed,flips\na,0,0\n", "2: flips must be a whole number from 1"),
        ("name,observed,flips\na,1,\n", "2: flips must be a number"),
        ("name,observed,exposure\na,1,2\n", "1: there is a column 'exposure', but this world"),
        ('name,observed\n"NA",1\nNA,2\n', "3: 'NA' stands for a missing name"),
        ("name;observed;flips\nA;30;100\nB;1.000;4.000\n", "3: observed must be a number without"),
        ("name\tobserved\tflips\nB\t1\t4.000\n", "2: flips must be a number without thousands"),
        ("name,observed\na,1\nFrom the survey\n", "3: this line is not a row of the table"),
        ("name,observed\na,1\nb,2\nTotal,3\n", "4: 'Total' looks like a summary"),
        ("name,observed\n1.23457E+11,1\n", "2: '1.23457E+11' is a long id"),
    ],
)
def test_rows_that_would_be_misread_are_refused(program, text, message):
    program.write(text, "bad.csv")
    done = program("infer", program.write({"data": {"file": "bad.csv"}}), status=2)
    assert f"bad.csv:{message}" in done.stderr


def test_doubtful_rows_get_a_note(program):
    program.write("name,observed,trials\nBOS,3\nBOS,\nbos,1\nBOS.,1\n", "goals.csv")
    notes = program("infer", program.write({"data": {"file": "goals.csv"}})).stderr
    assert "left out 1 row with no observed value, from line 3" in notes
    assert "not used: 'trials'" in notes
    assert "BOS and bos are two data sets" in notes
    assert "BOS and BOS. are two data sets" in notes


RATE = '[world]\nkind = "poisson"\n[belief]\nshape = 1\nrate = 1\n'
SURE = '[belief]\nfamily = "grid"\nhypotheses = [0, 1, 0.5]\nprior = [1, 1, 0]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[data]\na = [1,\n11]", "study.toml:3: data.a must be a whole number from 0 to 10"),
        (RATE + "[data]\na = [-1]", "study.toml:7: data.a must be a whole number from 0"),
        (RATE + "[data]\na = [1.5]", "not 1.5"),
        (RATE + '[data]\nfile = "bad.csv"', "bad.csv:4: observed must be a whole number"),
        (SURE + "[data]\na = [10, 10,\n0]", "study.toml:7: data.a cannot be 0: that leaves no"),
        (SURE + '[data]\nfile = "bad.csv"', "bad.csv:2: observed cannot be 3"),
        ('[data]\nfile = "bad.csv"\na = [1]', "cannot be given together"),
        ("[data]\na = 1", "must be a list"),
        ("seed = 1", "[data] must have"),
        ("[world]\nbias = 0.5\n[data]\na = []", "world.bias is not used"),
        ("[belief]\nalpha = 2\nstrength = 5\n[data]\na = []", "cannot be given together"),
        ('[world]\nkind = "poisson"\n[data]\na = []', "belief.shape must be given"),
        ('[world]\nkind = "poisson"\n[belief]\nfamily = "grid"', "must be a density"),
        ('[data]\na = []\n[sweep]\n"belief.alpha" = [1, 2]', "no [sweep]"),
        ("[data]\n" + "".join(f"a{i} = []\n" for i in range(301)), "query.pairs = false"),
        (
            'world = {kind = "normal", sd = 1e-9}\nbelief = {mean = 0, sd = 1}\ndata.a = [1e9]',
            "subtract a constant",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_is_refused_with_its_cause(program, text, message):
    program.write("name,observed\na,3\n\na,-2\n", "bad.csv")
    assert message in program("infer", program.write(text), "-o", "out.h5", status=2).stderr
    assert not list(program.folder.glob("out.h5*"))
