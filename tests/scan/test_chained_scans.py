"""The one-pass scan of a GPU, on tiles so small that their totals make a tree of several levels."""

from functools import partial

import numpy as np
import pytest

import syclten
from syclten._ops.lines import tuning as lines
from syclten._ops.lines.specs import ChainedScanSpec, Sweep
from tests.scan.test_scans import by_definition, last_nonzero, sparse
from tests.targets import assert_matches, random, to_host

TINY = Sweep(items=8, count=5)
LENGTH = 4001


@pytest.fixture(params=[lines.GPU_PATIENCE, 0], ids=["patient", "abandoning"])
def chained(request, grouped, monkeypatch, launches):
    """Without patience, all but a line's first tile are left to the second launch."""
    monkeypatch.setattr(lines, "GPU_CHAIN_BYTES", 0)
    monkeypatch.setattr(lines, "GPU_CHAINED_SCAN", TINY)
    monkeypatch.setattr(lines, "GPU_PATIENCE", request.param)
    yield grouped
    assert any(isinstance(launch.spec, ChainedScanSpec) for launch in launches)


@pytest.mark.parametrize("length", [5119, 5120, 5121, 20_481])
def test_lengths_around_whole_nodes(chained, length):
    x = np.random.default_rng(length).integers(0, 9, (2, length)).astype("f4")
    chained.check(partial(syclten.cumsum, chained.put(x), 1), np.cumsum(x, 1), tolerance=0)
    exclusive = partial(syclten.scan, chained.put(x), exclusive=True)
    chained.check(exclusive, np.cumsum(x, 1) - x, tolerance=0)


@pytest.mark.sanitize
def test_in_place(chained):
    host = random(LENGTH, "i8")
    x = chained.put(host)
    assert_matches(syclten.cumsum(x, out=x), np.cumsum(host))


@pytest.mark.sanitize
def test_segments_under_an_operator_that_does_not_commute(chained):
    x, segments = sparse(LENGTH), sparse(LENGTH, seed=1) > 70
    for exclusive in (False, True):
        options = {"exclusive": exclusive, "reverse": True, "segments": segments}
        call = partial(syclten.scan, chained.put(x), last_nonzero, identity=0, **options)
        chained.check(call, by_definition(x, last_nonzero, 0, **options))


@pytest.mark.sanitize
def test_a_recurrence_starts_from_its_initial_values(chained):
    a = np.exp(1j * random((2, LENGTH), "f8"))
    b, initial = random(a.shape, "c16"), np.array([300, 200j])
    gain = np.cumprod(a, 1)
    expected = gain * (initial[:, None] + np.cumsum(b / gain, 1))
    call = partial(syclten.linear_recurrence, chained.put(a), chained.put(b), initial=initial)
    chained.check(call, expected, tolerance=1e-10)


def test_abandoned_tiles_get_the_same_bits(grouped, monkeypatch, launches):
    host = random(lines.GPU_CHAIN_BYTES // 4 + 1) - np.float32(0.5)
    x = grouped.put(host)
    first = to_host(syclten.cumsum(x))
    assert isinstance(launches[-1].spec, ChainedScanSpec)
    assert_matches(first, np.cumsum(host, dtype="f8").astype("f4"))
    for patience in (lines.GPU_PATIENCE, 1, 0):
        monkeypatch.setattr(lines, "GPU_PATIENCE", patience)
        assert_matches(syclten.cumsum(x), first, tolerance=0)
