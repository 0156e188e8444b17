"""Calls on Dask arrays on a real cluster: two worker processes on loopback."""

import itertools
import os
import signal
import time

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
from distributed import Client, LocalCluster, wait

import syclten
from examples import smooth_volume
from syclten._compiler import cache
from tests.targets import assert_matches, random

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}


def started(folder, **environment):
    """Nothing is preloaded."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            env={"SYCLTEN_SCHEDULE": "", **environment},
            local_directory=folder,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # a free port for its metrics
            **LOOPBACK,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its workers share a cache that starts empty."""
    folder = tmp_path_factory.mktemp("cluster")
    yield from started(folder, SYCLTEN_CACHE_DIR=str(folder / "cache"))


@pytest.fixture
def own_client(tmp_path):
    """Dask gives up a worker that is down soon after any death of its, even a second time."""
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}):
        yield from started(tmp_path)


def to_device(block, index):
    return syclten.devices()[index].asarray(block)


def on_device(array, chunks, device):
    """Each worker uploads its own chunks."""
    index, meta = syclten.devices().index(device.device), device.put(array[:0])
    return da.from_array(array, chunks).map_blocks(to_device, index, meta=meta)


def shared_out(client, x):
    """With neighbouring blocks on different workers, so that halos and totals have to travel."""
    workers = sorted(client.nthreads())
    blocks = [x[start:stop] for start, stop in itertools.pairwise(np.cumsum([0, *x.chunks[0]]))]
    parts = [client.persist(block, workers=[workers[i % 2]]) for i, block in enumerate(blocks)]
    wait(parts)
    return da.concatenate(parts)


def test_both_workers_fill_a_cold_cache_at_once(client, device):
    def convolve_once_both_are_here(meeting, index):
        (meeting / str(os.getpid())).touch()
        while len(list(meeting.iterdir())) < 2:
            time.sleep(0.01)
        return syclten.convolve(to_device(a, index), v)

    (folder,) = set(client.run(cache.directory).values())
    meeting = folder.with_name(f"meeting-{device}")
    meeting.mkdir()
    a, v, known = random(50), random(4, seed=1), set(folder.glob("*"))
    index = syclten.devices().index(device.device)
    syclten.convolve(on_device(a, 25, device), v)  # the first call on chunks prepares the workers
    results = [
        client.submit(convolve_once_both_are_here, meeting, index, workers=[worker], pure=False)
        for worker in client.nthreads()
    ]
    for result in client.gather(results):
        assert_matches(result, np.convolve(a, v))

    entries = set(folder.glob("*")) - known  # and no draft is left beside them
    driver_too = (device.device.backend, device.device.kind) == ("sycl", "cpu")
    assert len(entries) == 1 + driver_too
    assert all(all(client.run(cache.read, entry.name).values()) for entry in entries)


def test_chunks_travel_between_workers(client, device):
    a, v, whole = random(50), random(4, seed=1), random(50, "i8")
    syclten.sum(on_device(a, 25, device))  # which teaches Dask to send such chunks
    x, y = (shared_out(client, on_device(array, 8, device)) for array in (a, whole))
    results = [
        syclten.convolve(x, device.put(v), boundary="wrap"),
        syclten.cumsum(y),
        syclten.sum(y),
        syclten.matmul(x, a, method="blas"),
    ]
    expected = [np.convolve(np.pad(a, 3, "wrap"), v, "valid"), whole.cumsum(), whole.sum(), a @ a]
    for result, wanted in zip(da.compute(*results), expected, strict=True):
        assert isinstance(result, device.xp.ndarray if device.xp is not np else type(wanted))
        assert_matches(result, wanted)


def test_flattening_columns_that_lie_on_a_device(client, device):
    """So many that Dask would rechunk them peer to peer."""
    a = random((64, 64), "i8")
    result = syclten.cumsum(on_device(a, (-1, 4), device))
    assert_matches(result.compute(), a.cumsum())


def smooths_from_zarr_to_zarr(client, folder, on_device):
    if not hasattr(da.Array, "to_zarr"):
        pytest.skip("Dask's array expressions have no Zarr")
    volume, source, target = random((30, 12, 10)), str(folder / "in"), str(folder / "out")
    da.from_array(volume, (4, 6, 10)).to_zarr(source)
    smooth_volume.smooth(client, source, target, 1, on_device)
    assert_matches(da.from_zarr(target).compute(), scipy.ndimage.gaussian_filter(volume, 1))


def test_the_example_on_numpy_chunks(client, native, tmp_path, capsys):
    smooths_from_zarr_to_zarr(client, tmp_path, on_device=False)
    assert "100% Completed" in capsys.readouterr().out


def test_the_example_on_a_device(client, tmp_path):
    pytest.importorskip("numpy", "2.1", "as the examples need")
    smooths_from_zarr_to_zarr(client, tmp_path, on_device=True)


def test_a_worker_is_killed_partway(own_client, device, tmp_path):
    def die_once(block, block_id=None):
        if block_id == (3,) and not record.exists():
            record.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    record, a, v = tmp_path / "victim", random(50), random(4, seed=1)
    client = own_client
    before = set(client.run(os.getpid).values())
    once = syclten.convolve(on_device(a, 8, device), v)
    twice = syclten.convolve(once.map_blocks(die_once, meta=once._meta), v)
    assert_matches(twice.compute(), np.convolve(np.convolve(a, v), v))

    client.wait_for_workers(2, timeout=120)
    assert before - set(client.run(os.getpid).values()) == {int(record.read_text())}
    # Its replacement can send chunks too.
    again = syclten.convolve(shared_out(client, on_device(a, 8, device)), v)
    assert_matches(again.compute(), np.convolve(a, v))
