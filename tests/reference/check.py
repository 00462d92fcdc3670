"""Runs cases on the program, and replays them all."""

import h5py
import networkx as nx
from cases import AGENTS, COLUMNS, CONTACTS, NETWORKS, study, write_inputs

from .changing_links import Record
from .replay import Replay

KINDS = {"complete": nx.complete_graph, "cycle": nx.cycle_graph, "empty": nx.empty_graph}


def incoming(case):
    """For each agent, its sources and their edge weights."""
    if "network.time" in case:
        return Record(CONTACTS, AGENTS, case)
    if "network.file" in case:
        graph = NETWORKS[case["network.file"]].to_directed()
    else:
        graph = KINDS[case["network.kind"]](case["network.agents"]).to_directed()
    return [{j: edge.get("weight", 1) for j, edge in graph.pred[i].items()} for i in sorted(graph)]


def check(program, cases, steps, replicates=1, every=1):
    """Replays each replicate of each case, and returns their outcomes and last steps by case."""
    write_inputs(program)
    endings, failures = {}, []
    with h5py.File(program.run(study(cases, steps, replicates))) as file:
        for condition, (label, case) in enumerate(cases.items()):
            try:
                endings[label] = [
                    Replay(file, condition, replicate, case, incoming(case), COLUMNS).check(every)
                    for replicate in range(replicates)
                ]
            except AssertionError as failure:
                failures.append(f"{label}: {failure}")
    assert not failures, "\n".join(failures)
    return endings
