"""`python -m credence report OUT.h5 -o report.html`"""

import argparse
import sys
from pathlib import Path

from .errors import CredenceError, InputError


def main() -> int:
    parser = argparse.ArgumentParser("python -m credence", description="Reads Credence's results.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("report", help="write one HTML page about a result")
    command.add_argument("result", type=Path, metavar="OUT.h5", help="of credence run or infer")
    command.add_argument("-o", "--output", type=Path, metavar="PAGE", help="by default OUT.html")
    arguments = parser.parse_args()
    from . import report  # slow to load, and --help does not need it

    output = arguments.output or Path(arguments.result.stem + ".html")
    try:
        report.write(arguments.result, output)
    except (CredenceError, OSError) as error:
        print(f"credence: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    print(output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
