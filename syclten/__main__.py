"""python -m syclten: the command line."""

import argparse
import sys

from syclten._commands import demo, info
from syclten._core.errors import CompileError, DeviceError

COMMANDS = {"info": info, "demo": demo}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m syclten")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    try:
        return int(COMMANDS[parser.parse_args().command].run())
    except (CompileError, DeviceError) as error:
        print(f"syclten: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
