#!/usr/bin/env python3
"""How the time of a run grows with its record of contacts, on two ranks.

contacts.py build/credence
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import seconds

STEPS, WINDOW, CONTACTS_OF_AGENT = 1000, 3600, 100


def write_record(file: Path, contacts: int) -> None:
    """A step at a time, since a child's peak of memory starts from its parent's."""
    rng, agents, each = np.random.default_rng(1), contacts // CONTACTS_OF_AGENT, contacts // STEPS
    with file.open("w") as out:
        out.write("source,target,time\n")
        for step in range(STEPS):
            times = step * WINDOW + np.sort(rng.integers(WINDOW, size=each))
            rows = np.column_stack([rng.integers(agents, size=(each, 2)), times])
            out.writelines(f"{source},{target},{time}\n" for source, target, time in rows.tolist())


def main() -> None:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "contacts.csv")
        study = f'world.bias = 0.6\nnetwork = {{ file = "{file}", time = 3, window = {WINDOW} }}'
        for contacts in (10**6, 10**7):
            write_record(file, contacts)
            times.append(seconds(sys.argv[1], study, ranks=2))
            megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
            print(f"{contacts:,} contacts: {times[-1]:.1f} s, at most {megabytes:.0f} MB a rank")
    print(f"ten times the record takes {times[1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
