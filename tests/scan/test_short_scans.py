"""The CPU's kernel that scans each short line in one packet, with lanes to spare."""

import numpy as np
import pytest

import syclten
from syclten._ops.lines.specs import ShortScanSpec
from tests.targets import assert_matches, random, to_host

# Several work-groups of which the last is ragged, one line to the last, and a batch of them.
SHAPES = [(40_001, 2), (25_003, 3), (8193, 4), (2, 3), (3, 11, 3)]


def kinds(launches):
    return {type(launch.spec) for launch in launches}


@pytest.mark.parametrize("shape", SHAPES)
def test_spare_lanes_leave_no_trace(cpu, launches, shape):
    x = random(shape)
    out = cpu.put(np.full((len(x) + 2, *shape[1:]), 77, "f4"))
    syclten.cumsum(cpu.put(x), -1, out=out[1:-1])
    assert_matches(out[1:-1], x.cumsum(-1))
    assert (to_host(out[:: len(out) - 1]) == 77).all()
    assert kinds(launches) == {ShortScanSpec}


@pytest.mark.parametrize("length", [3, 5, 10, 16, 17])
@pytest.mark.parametrize("dtype", ["f4", "i8", "c8"])
def test_in_place(cpu, length, dtype):
    x = random((12_007, length), dtype)
    given = cpu.put(x)
    assert_matches(syclten.cumsum(given, 1, out=given), x.cumsum(1))


def test_a_nan_stays_in_its_line(cpu):
    x = random((50, 3))
    x[7, 0] = x[20, 2] = np.nan
    assert_matches(syclten.scan(cpu.put(x), "maximum", axis=1), np.maximum.accumulate(x, 1))


def test_exclusive(cpu, launches):
    x = random((500, 3))
    expected = np.pad(x[:, :-1].cumsum(1), [(0, 0), (1, 0)])
    assert_matches(syclten.scan(cpu.put(x), axis=1, exclusive=True), expected)
    assert kinds(launches) == {ShortScanSpec}


def test_lines_with_gaps_between_them_are_gathered(cpu, launches):
    x = random((500, 4))
    out = cpu.put(np.full_like(x, 77))
    syclten.cumsum(cpu.put(x[:, :3].copy()), 1, out=out[:, :3])
    assert_matches(out[:, :3], x[:, :3].cumsum(1))
    assert (to_host(out[:, 3]) == 77).all()
    assert_matches(syclten.cumsum(cpu.put(x)[:, :3], 1), x[:, :3].cumsum(1))
    assert ShortScanSpec not in kinds(launches)
