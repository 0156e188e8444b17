"""`%load_ext syclten`, and its `%syclten_report`."""

from typing import Any

from syclten._accelerate.session import Session

_sessions: dict[Any, Session] = {}


def load(shell: Any) -> None:
    session = _sessions[shell] = Session()
    shell.register_magic_function(lambda line: print(session.report()), magic_name="syclten_report")


def unload(shell: Any) -> None:
    _sessions.pop(shell).stop()
