"""`python -m credence report OUT.h5 -o report.html`, and the program's own commands."""

import argparse
import os
import sys
from pathlib import Path

from .errors import CredenceError, InputError
from .program import find_program

PROGRAM_COMMANDS = ("run", "summary", "network", "infer")


def main() -> int:
    try:
        if sys.argv[1:] and sys.argv[1] in PROGRAM_COMMANDS:  # for when pip's folder is not on PATH
            os.execv(find_program(), ["credence", *sys.argv[1:]])
        print(_report())
    except (CredenceError, OSError) as error:
        print(f"credence: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _report() -> Path:
    parser = argparse.ArgumentParser("python -m credence", description="Reads Credence's results.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("report", help="write one HTML page about a result")
    command.add_argument("result", type=Path, metavar="OUT.h5", help="of credence run or infer")
    command.add_argument("-o", "--output", type=Path, metavar="PAGE", help="by default OUT.html")
    for name in PROGRAM_COMMANDS:
        commands.add_parser(name, help=f"the same as credence {name}")
    arguments = parser.parse_args()
    from . import report  # slow to load, and --help does not need it

    output = arguments.output or Path(arguments.result.stem + ".html")
    if output.exists() and output.samefile(arguments.result):
        raise InputError(f"the output would replace {arguments.result}; name another with -o")
    report.write(arguments.result, output)
    return output


if __name__ == "__main__":
    sys.exit(main())
