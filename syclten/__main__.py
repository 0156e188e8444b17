"""python -m syclten: the command line."""

import argparse
import os
import signal
import sys

from syclten._commands import demo, info, setup
from syclten._core.errors import CompileError, DeviceError

COMMANDS = {"info": info, "demo": demo, "setup": setup}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m syclten")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    try:
        status = int(COMMANDS[parser.parse_args().command].run())
        sys.stdout.flush()
    except (CompileError, DeviceError) as error:
        print(f"syclten: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return status


if __name__ == "__main__":
    sys.exit(main())
