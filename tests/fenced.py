"""Runs each kind of kernel on NumPy arrays that touch a protected page. A stray access crashes.

python -m tests.fenced RUNTIME DTYPE, where RUNTIME is sycl, native, or one of `PROCESSORS`.
"""

import ctypes
import mmap
import sys

import numpy as np

import syclten
from syclten import lazy, ndimage, signal
from syclten._arrays import placement
from tests.native.processors import PROCESSORS, planning_for
from tests.targets import random

CALLS = [
    (lambda x, v, out: syclten.correlate(x, v, out=out), (3001,), (7,)),
    (lambda x, v, out: syclten.convolve(x, v, out=out), (5003,), (70,)),
    (
        lambda x, v, out: syclten.correlate(x, v, "same", boundary="wrap", out=out),
        (37, 151),
        (3, 6),
    ),
    (lambda x, v, out: syclten.correlate(x, v, stride=2, out=out), (37, 151), (3, 6)),
    (lambda x, v, out: syclten.correlate(x, v, "full", out=out), (9, 13, 35), (3, 2, 3)),
    (lambda x, v, out: syclten.correlate(x, v, out=out), (40, 5), (3, 3)),
    (lambda x, out: ndimage.gaussian_filter(x, 1, output=out), (61, 151)),
    (lambda x, out: ndimage.gaussian_filter(x, 1, output=out, mode="wrap"), (61, 151)),
    (lambda x, out: ndimage.gaussian_filter(x, 1, output="i4" if out is None else out), (61, 151)),
    (lambda x, out: ndimage.gaussian_filter(x, 1, output=out), (11, 13, 37)),
    (lambda x, out: signal.filtfilt([1.0], [1, 0.5], lazy(x)).eval(out), (3, 4099)),
    (lambda x, out: signal.resample_poly(lazy(x), 3, 2).eval(out), (4099,)),
    (lambda x, out: syclten.stencil(lambda u: u[-1, -2] + u[1, 2], x, out=out), (61, 151)),
    (lambda x, w, out: syclten.conv(x, w, padding=1, out=out), (1, 3, 9, 37), (5, 3, 3, 3)),
    (
        lambda x, w, out: syclten.conv(x, w, padding=1, groups=19, channel_axis=-1, out=out),
        (1, 5, 7, 19),
        (19, 1, 3, 3),
    ),
    (lambda x, out: syclten.cumsum(x, out=out), (100_003,)),
    (lambda x, out: syclten.cumsum(x, 0, out=out), (35, 43)),
    (lambda x, out: syclten.cumsum(x, 1, out=out), (35, 3)),
    (lambda x, out: syclten.scan(x, reverse=True, out=out), (5, 77)),
    (lambda x, out: syclten.cumsum(x, 1, out=out), (201, 51, 7)),
    (lambda x, out: syclten.sum(x, 0, out=out), (35, 43)),
    (lambda x, out: syclten.sum(x, 1, out=out), (3, 1003)),
    (lambda a, b, out: syclten.matmul(a, b, out, method="tiled"), (67, 35), (35, 83)),
    (lambda a, b, out: syclten.matmul(a, b, out, method="tiled"), (67, 35), (35,)),
    (
        lambda a, b, out: syclten.matmul(np.broadcast_to(a, 301), b, out, method="tiled"),
        (1,),
        (301, 12),
    ),
    (lambda a, b, out: syclten.matmul(a.T, b, out, method="tiled"), (301, 3), (301, 5)),
    (lambda a, b, out: syclten.matmul(a, b, out, method="tiled"), (9001, 3), (3, 7)),
    (lambda x, out: syclten.extract_patches(x, (5, 5), out=out), (9, 190)),
    (lambda x, out: syclten.extract_patches(x, (3, 4), padding=2, out=out), (5, 50)),
    (lambda x, out: syclten.fold_patches(x, (50,), out=out), (44, 7)),
    (lambda x, out: lazy(x).pad(((12, 1), (3, 80)), "reflect").eval(out), (5, 37)),
    (lambda x, y, out: (lazy(x).cumsum(1)[::2] / y).eval(out), (19, 45), (45,)),
]


# For each other dtype: one call for each way in which its packets, which may be wider, move.
OTHER_CALLS = [
    (lambda x, v, out: syclten.correlate(x, v, out=out), (3001,), (7,)),
    (lambda x, v, out: syclten.correlate(x, v, "same", out=out), (37, 151), (3, 6)),
    (lambda x, out: syclten.cumsum(x, 0, x.dtype, out), (35, 143)),
    (lambda x, out: syclten.cumsum(x, 1, x.dtype, out), (3, 1003)),
    (lambda x, out: syclten.max(x, 1, out=out), (3, 1003)),
    (lambda a, b, out: syclten.matmul(a, b, out, method="tiled"), (67, 35), (35, 283)),
    (lambda x, out: syclten.extract_patches(x, (5, 5), out=out), (9, 190)),
    (lambda x, out: lazy(x)[:, ::-1].pad(((12, 1), (3, 80)), "reflect").eval(out), (5, 137)),
]
REAL_CALLS = [
    (lambda x, out: ndimage.maximum_filter(x, 5, output=out), (61, 351)),
    (lambda x, out: ndimage.maximum_filter(x, 3, output=out), (21, 23, 337)),
    (lambda x, out: ndimage.maximum_filter(x, footprint=np.tri(21), output=out), (61, 351)),
    (lambda x, out: ndimage.maximum_filter(x, 41, output=out), (61, 351)),
    (lambda x, out: ndimage.maximum_filter(x, (5001, 9001), output=out), (61, 351)),
    (lambda x, out: ndimage.gaussian_filter1d(x, 1, output=out), (61, 151)),
]
BYTE_CALLS = [
    (lambda x, out: ndimage.median_filter(x, 3, output=out), (61, 351)),
    (lambda x, out: ndimage.median_filter(x, 21, output=out), (61, 351)),
    (lambda x, out: ndimage.binary_dilation(x, mask=x, output=out), (61, 351)),
    (lambda x, out: ndimage.binary_fill_holes(x, output=out), (61, 351)),
    (lambda x, out: ndimage.rotate(x, 1, reshape=False, output=out, mode="wrap"), (261, 351)),
    (lambda x, out: ndimage.zoom(x, (2, 1), out, order=1), (61, 351)),
    (lambda x, out: ndimage.distance_transform_edt(x, distances=out), (61, 351)),
]


def calls_for(dtype):
    if dtype == "f4":
        return CALLS
    return OTHER_CALLS + REAL_CALLS * (dtype[0] in "iu") + BYTE_CALLS * (dtype == "u1")


def fenced(values, at_end):
    """A copy between two protected pages, that ends at the second or begins at the first."""
    page = mmap.PAGESIZE
    room = values.nbytes + -values.nbytes % page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for fence in (0, page + room):
        address = ctypes.c_void_p(memory.ctypes.data + fence)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
    start = page + (room - values.nbytes) * at_end
    array = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    array[...] = values
    return array


if __name__ == "__main__":
    runtime, dtype = sys.argv[1:]
    if runtime == "sycl":
        placement._native_placement = lambda forced: placement.SyclHostPlacement()
    elif runtime != "native":
        placement._native_placement = planning_for(PROCESSORS[runtime])
    for call, *shapes in calls_for(dtype):
        operands = [random(shape, dtype) for shape in shapes]
        expected = call(*operands, None)
        for at_end in (False, True):
            out = fenced(np.zeros_like(expected), at_end)
            call(*(fenced(operand, at_end) for operand in operands), out)
            np.testing.assert_array_equal(out, expected)
    print("all stayed inside")
