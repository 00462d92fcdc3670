"""A record of contacts as users meet it: its length, what is refused, and what is stored."""

import h5py
import numpy as np
import pytest
from cases import AGENTS, BETA, COIN, CONTACTS, MODELS, write_inputs
from changing_link_cases import RECORD, RECORDS
from reference.changing_links import Record
from reference.check import check
from results import datasets

ONCE = {key: value for key, value in RECORD.items() if key != "network.repeat"} | COIN | BETA
TALK = {"world": {"bias": 0.5, "flips": 0}, "belief.mean": {"column": "x"}, "agents.file": "x.csv"}


@pytest.fixture(autouse=True)
def inputs(program):
    write_inputs(program)


def test_news_travels_only_forward_in_time(program):
    program.write("name,x\n0,0.9\n1,0.1\n2,0.1\n3,0.1\n", "x.csv")
    program.write("source,target,time\n2,3,0\n0,1,5\n1,2,12\n", "path.csv")
    network = {"network": {"file": "path.csv", "time": "time", "window": 4}}
    means = datasets(program.run(TALK | network))["agents/0/mean"][0]
    quiet = [0.5, 0.5, 0.1, 0.1]
    expected = [[0.9, 0.1, 0.1, 0.1], [0.9, 0.1, 0.1, 0.1], quiet, quiet, [0.5, 0.3, 0.3, 0.1]]
    np.testing.assert_allclose(means, expected)


@pytest.mark.parametrize("keys", [{}, {"links.failure": 1e-12}])
def test_weights_count_in_each_step_though_their_totals_are_equal(program, keys):
    program.write("name,x\n0,0.5\n1,0.1\n2,0.9\n", "x.csv")
    program.write("source,target,time,weight\n0,1,0,1\n0,2,0,3\n0,1,1,3\n0,2,1,1\n", "turns.csv")
    network = {"network": {"file": "turns.csv", "time": "time", "window": 1}}
    means = datasets(program.run(TALK | network | keys))["agents/0/mean"][0]
    assert means[1, 0] == pytest.approx(0.5 / 3 + 2 / 3 * (0.1 + 3 * 0.9) / 4)


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"steps": 7}, "ends after 6 steps; leave it out, or play the record again"),
        ({"network.repeat": True}, "network.repeat needs steps"),
        ({"outcome": {"stop": "still", "change": 0}}, 'write "consensus" or "correct"'),
        ({"links.drop": "1"}, "give it a social.trust of 0"),
        ({"sweep": {"network.window": [10, 20]}}, "it would be 3 here and 6 in condition 0"),
    ],
)
def test_refusals(program, keys, advice):
    assert advice in program.refuses(ONCE | keys)


def test_the_stored_edges_of_a_step_are_its_contacts(program):
    cases = [{"label": str(c)} | record for c, record in enumerate(RECORDS)]
    with h5py.File(program.run(COIN | {"steps": 2, "sweep": {"case": cases}})) as file:
        for c, settings in enumerate(RECORDS):
            record, stored = Record(CONTACTS, AGENTS, settings), file[f"agents/{c}"]
            names = ["target", "source", "weight", "edge_from", "edge_until"]
            spells = list(zip(*(stored[name][()] for name in names), strict=True))
            assert stored.attrs["period"] == record.steps
            for step in range(record.steps + 1):
                expected = [
                    (i, j, weight)
                    for i, sources in enumerate(record.at(step))
                    for j, weight in sources.items()
                    if j < i or (j > i and settings["network.directed"])
                ]
                found = [spell[:3] for spell in spells if spell[3] <= step <= spell[4]]
                assert sorted(found) == sorted(expected)
            assert any(spell[3] < spell[4] for spell in spells) or c > 0


def test_a_lull_ends_no_replicate(program):
    sparse = RECORDS[3] | {"world.flips": 0, "outcome.tolerance": 0.001, "outcome.stop": "correct"}
    camps = MODELS["coin grid simultaneous"] | RECORDS[3] | {"outcome.stop": True}
    cases = {"talk": MODELS["coin beta average"] | sparse, "camps": camps}
    endings = check(program, cases, 30, replicates=3, every=10)
    assert [last for _, last in endings["talk"]] == [30] * 3
