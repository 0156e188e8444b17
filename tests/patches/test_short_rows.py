"""The CPU's kernel that moves each row of a patch in one packet, with lanes to spare."""

import numpy as np
import pytest

import syclten
from syclten._ops.copy.specs import ShortRowSpec
from tests.targets import random, to_host


def patches_of(x, patch, stride, padding):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, padding), patch)
    return windows[(slice(None, None, stride),) * x.ndim].reshape(-1, *patch)


@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 0), (3, 0), (1, 2)])
@pytest.mark.parametrize(
    ("shape", "patch"),
    [
        ((9, 4001), (5, 5)),
        ((6, 501), (4, 7)),
        ((5, 401), (3, 3)),
        ((5, 401), (4, 4)),
        ((4, 5, 301), (2, 3, 3)),
    ],
)
def test_spare_lanes_leave_no_trace(cpu, launches, shape, patch, stride, padding, dtype):
    x = random(shape, dtype)
    given, expected = cpu.put(x), patches_of(x, patch, stride, padding)
    out = cpu.put(np.full((len(expected) + 2, *patch), 77, dtype))
    syclten.extract_patches(given, patch, stride=stride, padding=padding, out=out[1:-1])
    np.testing.assert_array_equal(to_host(out[1:-1]), expected)
    assert (to_host(out[:: len(out) - 1]) == 77).all()
    assert {type(launch.spec) for launch in launches} == {ShortRowSpec}


def test_gaps_on_either_side_need_the_copy_kernel(cpu, launches):
    x = random((9, 1001))
    apart = syclten.extract_patches(cpu.put(x), (3, 3), stride=4)
    np.testing.assert_array_equal(to_host(apart), patches_of(x, (3, 3), 4, 0))

    expected = patches_of(x, (3, 3), 1, 0)
    out = cpu.put(np.full((len(expected), 3, 4), 77, "f4"))
    syclten.extract_patches(cpu.put(x), (3, 3), out=out[..., :3])
    np.testing.assert_array_equal(to_host(out[..., :3]), expected)
    assert (to_host(out[..., 3]) == 77).all()
    assert ShortRowSpec not in {type(launch.spec) for launch in launches}
