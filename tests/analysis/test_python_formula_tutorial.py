"""The code of the second tutorial, and what its page says about the results."""

import ast
import contextlib
import re

import pytest
from conftest import ROOT
from package import opened
from PIL import Image

PAGE = (ROOT / "docs" / "tutorial-formulas.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    """What the page's code leaves behind, having run in a folder of its own."""
    folder = tmp_path_factory.mktemp("seekers")
    found = {"folder": folder}
    with contextlib.chdir(folder):
        exec("\n".join(re.findall("```python\n(.*?)```", PAGE, re.DOTALL)), found)
    yield found
    found["plt"].close("all")


def test_the_figure_is_made_and_the_claims_hold(names):
    made, kept = (Image.open(folder / "seekers.png") for folder in (names["folder"], ROOT / "docs"))
    assert made.size == kept.size
    near = names["followers"].set_index(["parameters.reach", "groups.seekers.share"]).near
    assert f"about {near[0.1, 0.25]:.0%} of the followers" in PAGE
    assert near[0.05].max() < 0.8 and near[0.2, 0.05] < 0.5 and near[0.2, 0.25] == 1


@pytest.mark.parametrize("line", re.findall(r'\| `(".*)` \|', PAGE))
def test_each_line_of_ones_own_changes_the_model(names, program, line):
    change, model = ast.literal_eval("{" + line + "}"), names["model"]
    if "trust" in change:
        change = {"social": model["social"] | change}
    assert opened(program, model | change).summary().error[0] != names["one"].summary().error[0]
