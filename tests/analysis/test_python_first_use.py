"""What a newcomer gets wrong, and what a report would lead one to believe."""

import html
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from matplotlib.figure import Figure
from package import COIN, credence

BRIEF = {"output": {"every": 0, "trajectories": 0}}
PEOPLE = pd.DataFrame({"who": ["ann", "bob", "cy"], "effort": [1, 2, 3]})


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(source):
    page = re.sub(r"<(svg|style).*?</\1>", "", credence.report.html(source), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"network": nx.path_graph(PEOPLE.who), "agents": PEOPLE}, "set_index"),
        ({"world": {"bias": 0.6, "flips": PEOPLE.effort}}, "world.flips is a Series"),
        ({"world": {"bias": 0.6, "flips": scipy.stats.randint(1, 5)}}, "SciPy distribution"),
        ({"social": {"trust": lambda source: 1}}, "write a formula as text"),
        ({"events": [{"step": 5, "world": {"bias": 0.2}}]}, "events is a list"),
        ({"groups": [{"count": 2}]}, "groups is a list"),
        ({"sweep": pd.DataFrame({"world.flips": [1, 2]})}, "name it as an axis"),
        ({"world.bias": 0.7}, "world.bias twice; to replace a value, pass set="),
    ],
)
def test_a_mistake_in_a_dict_gets_its_remedy(change, message):
    with pytest.raises(credence.InputError, match=message):
        credence.run(COIN | change, quiet=True)


def test_rounding_is_no_finding():
    study = COIN | BRIEF | {"replicates": 100, "network": {"kind": "complete", "agents": 40}}
    study |= {"sweep": {"belief.forget": [0, 0.1]}}
    result = credence.run(study, quiet=True)
    assert 0 < result.summary().spread.max() < 1e-15
    text = text_of(result)
    assert "Final error" in text and "Final spread" not in text
    assert not re.search(r"\de-1\d", text)


def test_the_report_says_what_changes_and_averages_no_moving_truth():
    study = COIN | {
        "world": {"switch": 0.1, "states": [0.3, 0.7]},
        "social": {"trust": "1 / source.sd"},
        "groups": {"few": {"count": 2}},
        "events": {"internet": {"network": {"kind": "complete"}}, "lull": {"step": 2}},
        "output": {"trajectories": 0},
        "sweep": {"events.internet.step": [4, 8]},
    }
    result = credence.run(study, quiet=True)
    text = text_of(result)
    assert (
        "events.lull At step 2 events.internet At step 4 to 8, by condition: "
        "network.kind = complete social.trust 1 / source.sd The truth moves by chance"
    ) in text
    assert "Groups: error" in text and "Groups: mean belief" not in text
    ax = credence.plot.groups(result, where=0, ax=Figure().subplots())
    assert any("its own truth" in note.get_text() for note in ax.texts)


def test_a_row_of_a_design_is_named_by_its_keys():
    design = pd.DataFrame({"world.flips": [1, 1000], "social.self_weight": [1 / 3, 0.5]})
    result = credence.run(COIN | BRIEF | {"sweep": {"design": design}}, quiet=True)
    text = text_of(result)
    assert "(row 0, world.flips = 1, social.self_weight = 0.333)" in text
    assert result.attrs["fingerprints"].split()[0] not in text
    with pytest.raises(credence.InputError, match="against_key"):
        credence.plot.outcome(result, "world.flips")


def test_indices_come_with_the_values_that_were_tried():
    ranges = {"world.flips": range(1, 11), "social.rule": ["none", "average"]}
    text = text_of(credence.sensitivity(COIN, ranges, points=64, quiet=True))
    assert "world.flips 1 to 10" in text and "social.rule average, none" in text


MODEL = {"network": {"kind": "cycle", "agents": 20}, "world": {"bias": 0.5, "flips": 0}}


@pytest.fixture
def reports():
    """Of agents without an anchor."""
    start = {"steps": 3, "belief": {"mean": {"uniform": [0.1, 0.9]}}}
    table = credence.run(MODEL | start, quiet=True).trajectories()[["step", "agent", "mean"]]
    noise = np.random.default_rng(1).normal(0, 0.02, len(table))
    return table.assign(mean=table["mean"] + noise * (table.step > 0))


def test_an_interval_at_the_end_of_its_prior_is_a_bound(reports):
    priors = {"social.anchor": (0, 1), "social.self_weight": (0, 1)}
    text = text_of(credence.fit(MODEL, priors, reports, quiet=True))
    assert "social.anchor reach the low end" in text and "self_weight reach" not in text
    assert "world.flips = 0" in text


def test_reports_that_count_from_one_or_in_percent(reports):
    priors = {"social.self_weight": (0, 1)}
    with pytest.warns(UserWarning):
        fit = credence.fit(MODEL, priors, reports.assign(step=reports.step + 1), quiet=True)
    assert any("number the steps from 0" in note for note in fit.notes)
    with pytest.raises(credence.InputError, match=r"below 1, not 35$"):
        credence.fit(MODEL, priors, reports.assign(mean=35), quiet=True)
