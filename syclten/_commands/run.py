"""Run a Python program, and serve its calls to scipy.ndimage and scipy.signal."""

import argparse
import os
import runpy
import sys
import types
from pathlib import Path

import syclten


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", action="store_true", help="at the end, list the calls")
    parser.add_argument("-m", dest="is_module", action="store_true", help="it is a module's name")
    parser.add_argument("program", nargs=argparse.PARSER, help="a script, and its own arguments")


def run(program: list[str], report: bool = False, is_module: bool = False) -> int:
    sys.argv, name = program, program[0]
    main = sys.modules["__main__"] = types.ModuleType("__main__")  # for good, as pickle looks there
    if not is_module:
        if not os.path.isfile(name):
            raise ValueError(f"there is no script {name}")
        main.__file__, sys.path[0] = os.path.abspath(name), os.path.dirname(os.path.realpath(name))
    session = syclten.accelerate()  # never stopped: the program's threads may outlive its end
    try:
        if is_module:
            runpy._run_module_as_main(name)  # type: ignore[attr-defined]  # as `python -m` does
        else:
            exec(compile(Path(name).read_bytes(), os.path.abspath(name), "exec"), vars(main))
    except Exception as error:  # as Python would show it, without our own frame
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    finally:
        if report:
            print(session.report(), file=sys.stderr)
    return 0
