#!/usr/bin/env python3
"""How the time of a run grows with its record of contacts, on two ranks.

contacts.py build/credence
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import seconds

STEPS, WINDOW, CONTACTS_OF_AGENT = 1000, 3600, 100


def write_record(file: Path, contacts: int) -> None:
    rng = np.random.default_rng(1)
    source, target = rng.integers(contacts // CONTACTS_OF_AGENT, size=(2, contacts))
    times = np.sort(rng.integers(STEPS * WINDOW, size=contacts))
    pd.DataFrame({"source": source, "target": target, "time": times}).to_csv(file, index=False)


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
