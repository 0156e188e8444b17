"""Prepares the workers of a `distributed` cluster, also those that join or restart later."""

from typing import Any

from distributed import WorkerPlugin

from syclten._dask import dpnp_chunks


class DpnpChunks(WorkerPlugin):
    name = "syclten-dpnp-chunks"
    idempotent = True

    def setup(self, worker: Any) -> None:
        dpnp_chunks.register()
