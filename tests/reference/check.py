"""Runs cases on the program, and replays them all."""

import h5py
from cases import COLUMNS, study, write_inputs

from .events import incoming
from .replay import Replay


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
