"""python -m syclten: the command line."""

import argparse
import os
import signal
import sys

from syclten._commands import cache, demo, info, run, setup, warm
from syclten._core.errors import CompileError, DeviceError

COMMANDS = {"info": info, "demo": demo, "run": run, "warm": warm, "cache": cache, "setup": setup}
CLOSED_PIPE = 141  # as a shell reports SIGPIPE, which Windows lacks


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m syclten")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        if hasattr(module, "add_arguments"):
            module.add_arguments(command)
    arguments = vars(parser.parse_args())
    try:
        module = COMMANDS[arguments.pop("command")]
        status = int(module.run(**arguments))
        if module is not run:  # whose program may have closed or replaced it
            sys.stdout.flush()
    except (CompileError, DeviceError, ValueError) as error:  # the last is a bad SYCLTEN_ variable
        print(f"syclten: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    return status


if __name__ == "__main__":
    sys.exit(main())
