"""The parts of the library include each other in one direction only."""

import graphlib
import re

import pytest
from conftest import ROOT

PARTS = [
    *("core", "settings", "random", "formula", "parallel", "network", "model"),
    *("engine", "store", "study", "infer", "cli"),
]
PUBLIC_HEADERS = {
    "core": ["errors", "math", "vectorize"],
    "settings": ["settings"],
    "random": ["random"],
    "parallel": ["communicator"],
    "model": [
        "agents",
        "choice",
        "family",
        "field",
        "inbox",
        "likelihood",
        "rule",
        "setup",
        "world",
    ],
    "study": ["study"],
    "cli": ["credence", "main"],
}
INCLUDES = {
    path.relative_to(folder): re.findall(r'#include [<"](.*?)[>"]', path.read_text())
    for folder in (ROOT / "src", ROOT / "include")
    for path in folder.glob("*/**/*.[ch]pp")
}
OURS = {str(file): file for file in INCLUDES}


def part(file):
    if file.parts[0] != "credence":
        return file.parts[0]
    (owner,) = (name for name, headers in PUBLIC_HEADERS.items() if file.stem in headers)
    return owner


def our_includes(file):
    return [OURS[name] for name in INCLUDES[file] if name in OURS]


def test_no_part_includes_a_later_one():
    assert {part(file) for file in INCLUDES} == set(PARTS)
    backward = [
        f"{file} includes {other}"
        for file in INCLUDES
        for other in our_includes(file)
        if PARTS.index(part(other)) > PARTS.index(part(file))
    ]
    assert backward == []


def test_headers_form_no_cycle():
    order = graphlib.TopologicalSorter({file: our_includes(file) for file in INCLUDES})
    assert len(list(order.static_order())) == len(INCLUDES)


def test_public_headers_need_no_private_one():
    public = {file for file in INCLUDES if file.parts[0] == "credence"}
    assert {other for file in public for other in our_includes(file)} <= public


@pytest.mark.parametrize(("library", "owner"), [("mpi.h", "parallel"), ("hdf5", "store")])
def test_a_library_stays_in_its_part(library, owner):
    users = (file for file, names in INCLUDES.items() if any(n.startswith(library) for n in names))
    assert {part(file) for file in users} == {owner}
