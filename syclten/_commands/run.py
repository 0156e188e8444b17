"""Run a Python program, and serve its calls to scipy.ndimage and scipy.signal."""

import argparse
import os
import runpy
import sys
import traceback

import syclten


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", action="store_true", help="at the end, list the calls")
    parser.add_argument("-m", dest="is_module", action="store_true", help="it is a module's name")
    parser.add_argument("program", nargs=argparse.PARSER, help="a script, and its own arguments")


def run(program: list[str], report: bool = False, is_module: bool = False) -> int:
    sys.argv, name = program, program[0]
    if not is_module:
        if not os.path.exists(name):
            raise ValueError(f"there is no script {name}")
        sys.path[0] = os.path.dirname(os.path.realpath(name))
    session = syclten.accelerate()  # never stopped: the program's threads may outlive its end
    try:
        if is_module:
            runpy.run_module(name, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(name, run_name="__main__")
    except Exception:  # as Python would show it, and not as one of our own
        traceback.print_exc()
        return 1
    finally:
        if report:
            print(session.report(), file=sys.stderr)
    return 0
