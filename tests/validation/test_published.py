"""The classic studies with fewer replicates, and the other example run files."""

import h5py
import pytest
from conftest import ROOT
from dynamic_studies import DYNAMIC_STUDIES
from event_studies import EVENT_STUDIES
from formula_studies import FORMULA_STUDIES
from opinion_studies import OPINION_STUDIES
from studies import STUDIES, Runner

RUNS = ROOT / "runs"
QUICK_REPLICATES = STUDIES | DYNAMIC_STUDIES | EVENT_STUDIES | OPINION_STUDIES | FORMULA_STUDIES


@pytest.mark.parametrize("study", QUICK_REPLICATES, ids=lambda study: study.__name__)
def test_known_figures_come_out(program, study):
    figures = list(study(Runner(program, QUICK_REPLICATES[study])))
    assert figures
    assert [figure for figure in figures if not figure.agrees(standard_errors=3)] == []


def errors(program, name, axis, replicates=50):
    rows = Runner(program, replicates).summary(name)
    return {row[axis]: row["error"] for row in rows}


def test_talking_helps_the_karate_club(program):
    error = errors(program, "karate", "social.rule")
    assert error["average"] < error["evidence"] < error["none"]


def test_shortcuts_bring_a_small_world_closer_together(program):
    rows = Runner(program, 8).summary("rewiring")
    assert len(rows) == 12
    for ring, random in zip(rows[::4], rows[3::4], strict=True):
        assert random["spread_high"] < ring["spread_low"]


def test_zealots_do_most_harm_on_hubs(program):
    error = errors(program, "zealots", "zealots", replicates=8)
    assert error["none"] < 0.01 < error["at random"] < error["on hubs"] < 0.9 - 0.55


def test_open_minds_leave_fewer_camps(program):
    rows = Runner(program, 16).summary("camps")
    clusters = [row["clusters"] for row in rows]
    assert clusters == sorted(clusters, reverse=True)
    assert (rows[0]["polarized"], rows[-1]["polarized"], clusters[-1]) == (1, 0, 1)
    assert {row["stopped"] for row in rows} == {1}


def test_misinformation_does_most_harm_in_its_own_faction(program):
    result = Runner(program, 50).run("factions")
    (_, near), (control, far) = (
        program.json("summary", result, "--group", name) for name in ("mr_hi", "officer")
    )
    assert control["error_high"] < far["error_low"] < far["error_high"] < near["error_low"]


def test_unequal_evidence_is_best_pooled_geometrically(program):
    error = errors(program, "event-rate", "social.rule")
    assert error["geometric"] < error["average"] < error["none"]


def test_the_large_network_keeps_a_sample_of_agents(program):
    with h5py.File(program.run(RUNS / "large.toml", "--set", "network.agents=5000")) as result:
        assert result["agents/0/mean"].shape == (1, 101, 1000)
        assert result["mean_belief"][0, 0, -1] == pytest.approx(0.55, abs=0.002)


def test_every_run_file_is_listed():
    listing = (RUNS / "README.md").read_text(encoding="utf-8")
    assert [file.name for file in RUNS.glob("*.toml") if f"({file.name})" not in listing] == []
