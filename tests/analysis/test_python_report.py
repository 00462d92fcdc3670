"""Reports: which figures they pick, and how a real browser shows one."""

import html
import json
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT
from matplotlib.figure import Figure
from package import BANDIT, COIN, KARATE, SWEEP, credence

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

ONE = COIN | {"replicates": 1}
BARE = {"every": 0, "trajectories": 0}
GRID = {"family": "grid", "hypotheses": [0.3, 0.7], "prior": "random"}
SPAN = {"from": 0.1, "to": 0.9, "count": 7}
STUDIES = {
    "single": (
        ONE | {"network": KARATE},
        "Error|Trajectories|network at the start",
        "often|Groups",
    ),
    "sweep": (SWEEP, "How far from|By the network's|Groups|Beliefs", "Choices"),
    "bandit": (BANDIT | {"output": BANDIT["output"] | {"agents": 2}}, "Choices|Beliefs", "Groups"),
    "stopping grids": (
        BANDIT
        | {
            "steps": 300,
            "world": {"kind": "bandit", "arms": [0.7], "known": 0.5},
            "belief": GRID,
            "outcome": {"stop": True},
            "output": {"every": 0, "variables": ["credence"]},
            "sweep": {"network.agents": [3, 9]},
        },
        "How long it takes|Beliefs",
        "Error|network at",
    ),
    "three axes": (
        ONE
        | {
            "output": BARE,
            "world": {},
            "sweep": {"world.bias": SPAN, "social.anchor": SPAN, "world.flips": [0, 5]},
        },
        "How far from",
        "often|Trajectories",
    ),
    "overflow": (
        ONE
        | {
            "steps": 800,
            "belief": {},
            "social": {"rule": "multiplicative"},
            "output": {"variables": ["mean", "alpha", "beta"], "edges": False},
        },
        "Trajectories|Beliefs",
        "network at",
    ),
    "one idle agent": (
        {"steps": 2, "network": {"kind": "empty", "agents": 1}, "world": {"bias": 0.5, "flips": 0}},
        "Error|network at the end",
        "Groups",
    ),
    "pooling": (ROOT / "runs" / "pooling.toml", "Pooling curves", "How far from"),
}


def titles(page):
    return html.unescape("\n".join(re.findall("<figcaption><b>(.*?)</b>", page)))


@pytest.mark.parametrize("name", STUDIES)
def test_figures_suit_the_study(program, name):
    settings, wanted, unwanted = STUDIES[name]
    found = titles(credence.report.html(program.run(settings)))
    assert [title for title in wanted.split("|") if title not in found] == []
    assert not re.search(unwanted, found)


@pytest.mark.parametrize(
    "belief, expected",
    [
        ({"family": "normal", "mean": 0.5, "sd": 0.2}, "a|none|Side by side|Predictions"),
        ({"family": "grid", "hypotheses": [0.3, 0.7]}, "a|a|none|Side by side|Predictions"),
    ],
)
def test_figures_suit_the_inference(program, belief, expected):
    file = program.write({"belief": belief, "data": {"a": [7, 8], "none": []}})
    program("infer", file, "-o", "out.h5")
    page = credence.report.html(program.folder / "out.h5")
    assert titles(page).split("\n") == expected.split("|")
    assert "superior" in page and "first event" not in page


@pytest.mark.parametrize(
    "size, world, belief, total, predicted",
    [
        ("flips", {}, {}, "110 flips", "heads in 10 flips"),
        (
            "exposure",
            {"kind": "poisson", "exposure": 0.5},
            {"shape": 1, "rate": 1},
            "an exposure of 110",
            "events in an exposure of 0.5",
        ),
        (
            "samples",
            {"kind": "normal", "sd": 2},
            {"mean": 0, "sd": 9},
            "110 samples",
            "mean of 1 sample",
        ),
    ],
)
def test_an_inference_states_the_sizes_of_data_and_prediction(
    program, size, world, belief, total, predicted
):
    table = program.write(f"name,observed,{size}\na,30,100\nb,3,4\na,2,10\n", "data.csv")
    settings = {"world": world, "belief": belief, "data": {"file": str(table)}}
    inference = credence.infer(settings, program.folder / "out.h5")
    assert inference.observations().values.tolist() == [["a", 30, 100], ["a", 2, 10], ["b", 3, 4]]
    page = credence.report.html(inference)
    assert f"2 observations, with {total} in all" in page and f"next: {predicted}<" in page


def test_an_inference_without_observations(tmp_path):
    inference = credence.infer({"data": {"none": []}}, tmp_path / "out.h5")
    assert "after 0 observations." in credence.report.html(inference)


def test_the_command_does_not_write_over_a_result(program, monkeypatch, capsys):
    from credence.__main__ import main

    path = program.run(ONE)
    before = path.read_bytes()
    monkeypatch.setattr(sys, "argv", ["credence", "report", str(path), "-o", str(path)])
    assert main() == 2 and "would replace" in capsys.readouterr().err
    assert path.read_bytes() == before


PROBE = """<body><pre id="seen"></pre>
<iframe src="report.html" width="1280" height="800"></iframe>
<iframe src="report.html" width="360" height="800"></iframe>
<script>onload = () => seen.textContent = JSON.stringify([frames[0], frames[1]].map(frame => {
  const all = selector => [...frame.document.querySelectorAll(selector)];
  const page = frame.document.documentElement;
  return {
    overflow: page.scrollWidth - page.clientWidth,
    columns: new Set(all("figure").map(figure => figure.offsetLeft)).size,
    narrowest: Math.min(...all("figure > svg").map(svg => svg.getBoundingClientRect().width)),
    hidden: all("pre").map(pre => pre.scrollHeight - pre.clientHeight),
    foreign: all("script, img, i, link").length,
    cells: all("td.label").map(cell => cell.textContent),
    drawn: all("svg text").map(text => text.textContent),
  };
}))</script>"""


def test_a_browser_shows_the_report_wide_and_narrow_with_labels_as_text(program):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium")
    labels = ["<script>alert(1)</script>", "$5 or $\\6 & <i>", "_-->硬币"]
    axis = [{"label": label, "world.flips": n + 1} for n, label in enumerate(labels)]
    path = program.run(COIN | {"output": {"trajectories": 0}, "sweep": {"<img src=x>": axis}})
    credence.report.write(path, program.folder / "report.html")
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    probe = program.write(PROBE, "probe.html").as_uri()
    dom = subprocess.check_output(
        [browser, *flags, *offline, f"--user-data-dir={program.folder}/profile", probe],
        text=True,
        timeout=120,
    )
    wide, narrow = json.loads(html.unescape(re.search('"seen">(.*?)</pre>', dom)[1]))
    assert (wide["columns"], narrow["columns"]) == (2, 1)
    for view in (wide, narrow):
        assert view["overflow"] == view["foreign"] == 0 and view["narrowest"] > 280
        assert view["hidden"] == [0]
        assert view["cells"] == labels and {*labels, "<img src=x>"} <= set(view["drawn"])


def findings(page):
    """The sentences of each finding, by its subject."""
    found = re.findall('class="finding"><b>(.*?)</b>(.*?)</div>', html.unescape(page))
    return {subject: re.findall("<p>(.*?)</p>", text) for subject, text in found}


def test_the_report_leads_with_what_each_axis_does(program):
    sweep = {"social.rule": ["none", "average"], "outcome.tolerance": [0.01, 0.05]}
    result = credence.open(program.run(COIN | {"replicates": 50, "output": BARE, "sweep": sweep}))
    page, error = credence.report.html(result), result.summary().error
    (subject, (rule, tolerance)), _ = findings(page).items()
    low, high = map(float, re.search(r"from (\S+) \(average\) to (\S+) \(none\)", rule).groups())
    assert subject.startswith("Final error") and "more than chance" in rule
    assert (low, high) == pytest.approx((error[2], error[0]), rel=0.005)
    assert tolerance == "It does not change with outcome.tolerance."
    assert re.search(r"outcome.tolerance = 0.05: [^<]*0\.05", page)


def test_the_widest_of_many_gaps_is_not_taken_for_a_finding(program):
    sweep = {"social.anchor": {"from": 0, "to": 1e-9, "count": 60}}
    path = program.run(COIN | {"replicates": 40, "output": BARE, "sweep": sweep})
    with h5py.File(path, "r+") as file:
        file["error"][:, :, -1] = np.random.default_rng(1).exponential(size=(60, 40))
    result = credence.open(path)
    assert (result.differences("error", int(result.summary().error.idxmin())).low > 0).any()
    assert "Chance alone" in next(iter(findings(credence.report.html(result)).values()))[0]


def test_a_study_of_times_has_no_final_figures(program):
    outcome = {"stop": "consensus", "resolution": 0.01}
    sweep = {"network.kind": ["cycle", "star"]}
    study = COIN | {"steps": 500, "network": {"agents": 9}, "outcome": outcome, "sweep": sweep}
    page = credence.report.html(program.run(study))
    assert titles(page).startswith("How long it takes to stop\nWhen they stop")
    assert not re.search("How far|Error|<th>error", page) and "different stages" in page


def test_the_report_has_the_notes_and_each_group(program):
    program.write("a b\nb c\nc c\n", "<net>.txt")
    groups = {"ends": {"names": ["a", "c"]}, "loud": {"names": ["a"], "world.flips": 99}}
    result = credence.open(program.run(COIN | {"network": {"file": "<net>.txt"}, "groups": groups}))
    page = credence.report.html(result)
    assert "loop" in result.notes[0] and html.escape(result.notes[0]) in page
    parts = dict(re.findall("<h3>(\\w+).*?</h3>(.*?)(?=<h3>|</section>)", page, re.DOTALL))
    assert list(parts) == ["ends", "loud", "rest"] and "ends (a view" in page
    for name, part in parts.items():
        shown = float(re.search("<p>error</p><span>(.*?)<", part)[1])
        assert shown == pytest.approx(result.summary(name).error[0], rel=0.005)


def test_the_measure_that_explains_the_outcome_is_drawn(program):
    """Averaging for long makes the crowd as accurate as its effective agents allow."""
    kinds = [{"kind": kind} for kind in ("cycle", "complete", "star", "wheel", "path")]
    kinds += [{"kind": "barabasi-albert", "links": links} for links in (1, 3)]
    axis = [{"label": str(n), "network": kind | {"agents": 30}} for n, kind in enumerate(kinds)]
    study = {
        "steps": 2000,
        "replicates": 400,
        "world": {"bias": 0.5, "flips": 0},
        "belief": {"mean": {"uniform": [0.1, 0.9]}},
        "output": BARE | {"metrics": True},
        "sweep": {"shape": axis},
    }
    assert "By the network's effective agents" in titles(credence.report.html(program.run(study)))


def test_no_network_is_drawn_in_one_colour(program):
    study = ONE | {"steps": 300, "world": {"bias": 0.6, "flips": 0}, "output": {"every": 1}}
    result = credence.open(program.run(study))
    (step,) = re.findall(r"The network at step (\d+)", titles(credence.report.html(result)))
    nodes = credence.plot.network(result, step=int(step), ax=Figure().subplots()).collections[-1]
    colours = nodes.to_rgba(nodes.get_array())
    assert np.ptp(colours, axis=0).max() > 0.1 and min(nodes.to_rgba(0.6)) < 0.8
