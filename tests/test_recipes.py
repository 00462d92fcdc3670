"""Every example of docs/formulas.md runs, and does what the page says."""

import re

import h5py
import numpy as np
import pytest
from conftest import ROOT

PAGE = (ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
EXAMPLES = {
    section.split("\n")[0]: example
    for section in re.split("^#+ ", PAGE, flags=re.MULTILINE)
    for example in re.findall("```toml\n(.*?)```", section, re.DOTALL)
}


def errors(file):
    return file["error"][:, :, -1].mean(axis=1)


def last(file, name):
    return file[name][0, :, -1].mean()


CLAIMS = {
    "The median rule": lambda file: errors(file)[1] < errors(file)[0] / 5,
    "The majority rule": lambda file: np.isin(
        file["agents/0/mean"][()].round(9), [0.01, 0.99]
    ).all(),
    "Truth seekers": lambda file: last(file, "groups/seekers/error") < 0.05,
    "The file drawer": lambda file: last(file, "mean_belief") > 0.55,
    "Learned trust": lambda file: (
        last(file, "trust_in_liars") < 0.1 * file["trust_in_liars"][0, :, 0].mean()
    ),
}


def test_no_example_or_claim_is_missed():
    assert len(EXAMPLES) == PAGE.count("```toml") and CLAIMS.keys() <= EXAMPLES.keys()


@pytest.mark.parametrize("title", EXAMPLES)
def test_example(program, title):
    with h5py.File(program.run(EXAMPLES[title], "--set", "replicates=8")) as file:
        assert np.isfinite(file["error"][()]).all()
        assert title not in CLAIMS or CLAIMS[title](file)
