"""Runs the classic studies in full and rewrites docs/validation.md. Exits 1 if a figure misses."""

import argparse
import inspect
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from conftest import ROOT, Program
from dynamic_studies import DYNAMIC_STUDIES
from event_studies import EVENT_STUDIES
from formula_studies import FORMULA_STUDIES
from opinion_studies import OPINION_STUDIES
from studies import STUDIES, Figure, Runner

INTRODUCTION = """# Validation

Credence's figures beside those of public replications and closed forms, from the files in
[runs/](../runs/README.md) as they stand. {verdict}

This command runs them all and writes this page. The figures are the same on any machine and any
number of ranks.

```sh
python tests/validation/report.py --ranks 2
```

A share agrees if it is within 0.02, and a time if it is within 5%. The ± is our 95% interval.
The published figures are second-hand: most come from public replications, named below, and the
papers' own text was not consulted. The test suite runs the same studies with fewer replicates, and
widens each tolerance by three standard errors.
"""
HEADER = "| | Credence | Expected | Tolerance | Agrees |\n|---|---|---|---|---|"


def table_row(figure: Figure) -> str:
    ours, expected, interval = (
        f"{value:.{figure.digits}f}"
        for value in (figure.ours, figure.expected, 1.96 * figure.error)
    )
    ours += f" ± {interval}" if figure.error else ""
    verdict = "yes" if figure.agrees() else "**no**"
    return f"| {figure.label} | {ours} | {expected} | {figure.tolerance:.2g} | {verdict} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, help="run under mpirun with this many")
    ranks = parser.parse_args().ranks
    sections: list[str] = []
    agreements: list[bool] = []
    for study in STUDIES | DYNAMIC_STUDIES | EVENT_STUDIES | OPINION_STUDIES | FORMULA_STUDIES:
        heading, text = (inspect.getdoc(study) or "").split("\n\n", 1)
        print(heading, file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            figures = list(study(Runner(Program(Path(folder)), ranks=ranks)))
        agreements += [figure.agrees() for figure in figures]
        sections.append(
            "\n".join([f"## {heading}\n\n{text}\n", HEADER, *map(table_row, figures), ""])
        )
    verdict = f"{sum(agreements)} of the {len(agreements)} agree."
    page = "\n".join([INTRODUCTION.format(verdict=verdict), *sections])
    (ROOT / "docs" / "validation.md").write_text(page, encoding="utf-8")
    print(verdict)
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
