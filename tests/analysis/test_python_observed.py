"""The data of a fit are read rightly however they were saved, or else refused."""

import pytest
from credence import InputError
from credence.fitting.observed import Observed


def read(tmp_path, text):
    (tmp_path / "data.csv").write_text(text)
    return Observed(tmp_path / "data.csv")


@pytest.mark.parametrize(
    "text",
    [
        "step,spread\n1,0.25\n1000,1.500\n",
        "\nStep, Spread\n1, 0.25\n1000, 1.5\n",
        "step;spread\n1;0,25\n1000;1,500\n",
        "step;spread\n1;0.25\n1000;1.500\n",
        "step\tspread\n1\t0.25\n1000\t1.5\n",
        "step spread\n1    0.25\n1000 1.5\n",
        ",step,spread\n0,1,0.25\n1,1000,1.5\n",
    ],
)
def test_separators_and_decimal_marks(tmp_path, text):
    data = read(tmp_path, text)
    assert (data.steps.tolist(), data.values.tolist()) == ([1, 1000], [0.25, 1.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step;spread\n1;12\n2;1.500\n", "write it as 1500 or as 1.5000"),
        ("step;spread\n1;0,5\n2;1.500,5\n", "'1.500,5' as a spread"),
        ("step,spread\n5,0.2\n1.000,0.1\n", "1.000 as a step"),
        ("step;spread\n5;0,2\n1,000;0,1\n", "1,000 as a step"),
        ("step,spread\n1,0,25\n2,1,5\n", "Expected 2 fields in line 2, saw 3"),
        ("step,agent,mean,mean\n1,ann,0.2,0.3\n", "has the columns"),
    ],
)
def test_what_would_have_to_be_guessed_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_an_accent_is_the_same_in_either_form(tmp_path):
    data = read(tmp_path, "step,agent,mean\n0,Jos\u00e9,0.2\n1,Jose\u0301,0.3\n")
    assert data.line_names.tolist() == data.starts.index.tolist() == ["Jos\u00e9"]
