"""Prepares the workers of a `distributed` cluster, also those that join or restart later."""

from collections.abc import Callable
from typing import Any

from distributed import WorkerPlugin


class DpnpChunks(WorkerPlugin):
    name = "syclten-dpnp-chunks"
    idempotent = True

    def __init__(self, register: Callable[[], None]) -> None:
        self._register = register

    def setup(self, worker: Any) -> None:
        self._register()
