"""`stencil`, against the same function called in Python for each element."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from syclten import lazy, stencil
from syclten._compiler.process import Compiler
from syclten._core.boundaries import BOUNDARIES
from tests.dask_arrays import assert_computes, chunked
from tests.targets import assert_matches, random

wide = partial(pytest.param, marks=pytest.mark.wide)


class Window:
    def __init__(self, padded, centre, axes):
        self.padded, self.centre, self.axes = padded, centre, axes

    def __getitem__(self, offsets):
        index = list(self.centre)
        for axis, offset in zip(self.axes, np.atleast_1d(offsets), strict=True):
            index[axis] += offset
        return self.padded[tuple(index)]


def slowly(function, *operands, axes, reach=2, boundary="constant", fill_value=0):
    shape = np.broadcast_shapes(*map(np.shape, operands))
    modes = [boundary] * len(axes) if isinstance(boundary, str) else boundary
    fills = iter(np.broadcast_to(fill_value, sum(np.ndim(x) > 0 for x in operands)))

    def padded(x):
        x, fill = np.broadcast_to(x, shape), {"constant_values": next(fills)}
        for axis, mode in zip(axes, modes, strict=True):
            widths = [(reach * (i == axis),) * 2 for i in range(x.ndim)]
            x = np.pad(x, widths, mode, **fill if mode == "constant" else {})
        return x

    given, values = [padded(x) if np.ndim(x) else x for x in operands], []
    for index in np.ndindex(shape):
        centre = [i + reach * (axis in axes) for axis, i in enumerate(index)]
        values.append(function(*(Window(x, centre, axes) if np.ndim(x) else x for x in given)))
    if isinstance(values[0], tuple):
        return tuple(np.reshape(column, shape) for column in zip(*values, strict=True))
    return np.reshape(values, shape)


def skewed(u):
    return u[-2, 1] - 3 * u[1, 0] + 5 * u[0, -1] * u[0, 2]


def react(u, rate, v):
    laplacian = u[-1, 0] + u[1, 0] + u[0, -1] + u[0, 1] - 4 * u[0, 0]
    return u[0, 0] + rate * laplacian - u[0, 0] * v[0, 0] ** 2, v[1, 1] > 0


def life(cells):
    count = 0
    for y in range(-1, 2):
        for x in range(-1, 2):
            count += cells[y, x]
    return count == 3 or (count == 4 and cells[0, 0])


@pytest.mark.sanitize
@pytest.mark.parametrize("dtype", ["f4", "f8", *map(wide, ["u1", "i8", "f2", "c8"])])
def test_each_dtype_keeps_numpys_arithmetic(tuned, dtype):
    x = random((37, 531), dtype)
    with np.errstate(over="ignore"):
        expected = slowly(skewed, x, axes=(0, 1), fill_value=3)
    tuned.check(partial(stencil, skewed, tuned.put(x), fill_value=3), expected)


@given(
    shape=st.tuples(st.integers(1, 9), st.integers(1, 40)),
    boundary=st.tuples(*[st.sampled_from(list(BOUNDARIES))] * 2),
)
def test_a_boundary_for_each_axis(tuned, shape, boundary):
    x = random(shape)
    expected = slowly(skewed, x, axes=(0, 1), boundary=boundary, fill_value=2)
    assert_matches(stencil(skewed, tuned.put(x), boundary=boundary, fill_value=2), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("shape", "axes", "order"),
    [
        ((5, 23, 3), (0, 1), "C"),
        ((19, 21), (1, 0), "F"),
        ((3, 4, 70), (1, 2), "C"),
        wide((70, 5, 2, 3), (3, 0), "C"),
        wide((1, 5000), (0, 1), "C"),
    ],
)
def test_any_axes_of_any_layout(tuned, shape, axes, order):
    x = random(shape)
    run = partial(stencil, skewed, tuned.put(x, order), axes=axes, boundary="reflect")
    tuned.check(run, slowly(skewed, x, axes=axes, boundary="reflect"), order)


@pytest.mark.sanitize
def test_several_fields_and_results(tuned):
    u, v, options = random((35, 140)), random(140, "i2"), {"fill_value": (1, -2)}
    expected = slowly(react, u, 0.2, v, axes=(0, 1), **options)
    outs = tuned.put(np.full(u.shape, 77, "f4")), tuned.put(~expected[1])
    results = stencil(react, tuned.put(u), 0.2, tuned.put(v), out=outs, **options)
    for result, out, wanted in zip(results, outs, expected, strict=True):
        assert result is out
        assert_matches(result, wanted)


def test_branches_and_loops(tuned):
    cells = random((20, 45), "?")
    expected = slowly(life, cells, axes=(0, 1), boundary="wrap")
    tuned.check(partial(stencil, life, tuned.put(cells), radius=1, boundary="wrap"), expected)


def test_a_loop_on_the_data_sees_nothing_but_the_data(tuned):
    """On a 0, in a spare lane or row, it would never end."""
    weights = 0.5, 0.25, 2.0

    def doublings(u):
        x, count = u[0], 0
        while x < 100:
            x, count = 2 * x, count + 1
        for weight in weights:
            x -= weight
        return x + math.exp(-u[1]) * weights[count % 3] + max(u[-1], u[0], u[1], 2.0)

    x = abs(random((3, 21), "f8")) + 1
    expected = slowly(doublings, x, axes=(1,), boundary="edge")
    assert_matches(stencil(doublings, tuned.put(x), boundary="edge"), expected)


def test_an_offset_beyond_the_radius_is_clipped(tuned):
    x, shifts = random(50), random(50, "i8") >> np.arange(14, 64)
    result = stencil(lambda u, s: u[s[0]], tuned.put(x), tuned.put(shifts), radius=2)
    assert_matches(result, np.pad(x, 2)[np.arange(2, 52) + shifts.clip(-2, 2)], tolerance=0)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("function", "shape", "reach"),
    [
        (lambda u: u[1, 0, -1, 0] - 2 * u[0, -1, 0, 1], (3, 4, 5, 19), 1),
        (lambda u: u[1, 0, -1] - 2 * u[0, -1, 1], (11, 19, 35), 1),
        wide(lambda u: u[300, 1] - 2 * u[-1, -299], (5, 17), 300),
    ],
)
def test_volumes_and_windows_that_fit_no_tile(tuned, function, shape, reach):
    x, boundary = random(shape), ["wrap", "symmetric", "constant", "edge"][: len(shape)]
    expected = slowly(function, x, axes=range(x.ndim), reach=reach, boundary=boundary)
    tuned.check(partial(stencil, function, tuned.put(x), boundary=boundary), expected)


def test_changing_a_number_compiles_nothing(device, monkeypatch):
    x = random(40)
    for gain, offset in [(0.5, 1), (-2.5, 7), (1e-3, -4)]:

        def scaled(u, offset, gain=gain):
            return gain * (u[1] + offset)

        assert_matches(stencil(scaled, device.put(x), offset), slowly(scaled, x, offset, axes=(0,)))
        monkeypatch.setattr(Compiler, "_compile", None)


def test_a_repeated_call_sees_what_is_captured_now(native):
    x, out = np.ones(40, "f4"), np.empty(40, "f4")

    def scaled(u):
        return gain * u[0]

    for gain in (2.0, 2.0, 3.0, 2.0, -0.0, 0.0):
        assert stencil(scaled, x, out=out).tobytes() == (x * gain).tobytes()


def test_a_scalar_may_lie_on_the_device_and_out_over_an_input(device):
    x = random(40)
    field, step = device.put(x), device.put(np.float32(0.25))
    assert stencil(lambda dt, u: dt * u[-1], step, field, out=field) is field
    assert_matches(field, np.r_[np.float32(0), x[:-1] / 4])


def test_it_fuses_with_lazy_steps(native):
    u, v = random((20, 30)), random((20, 30), seed=1)
    first, _ = stencil(react, abs(lazy(u)), 0.2, v)
    assert_matches((first * 2).eval(), 2 * slowly(react, abs(u), 0.2, v, axes=(0, 1))[0])
    assert (stencil(skewed, abs(lazy(u))) * 2).explain().startswith("1 launch, 0 temporaries")


def test_chunks_give_the_whole(native):
    u, v, options = random((21, 30)), random(30, seed=1), {"boundary": ("wrap", "reflect")}
    results = stencil(react, chunked(u, (8, 11)), 0.2, chunked(v, 17), **options)
    for result, wanted in zip(
        results, slowly(react, u, 0.2, v, axes=(0, 1), **options), strict=True
    ):
        assert_computes(result, wanted)


def mistaken(u):
    total = u[0, 0]
    return total + u[1]


@pytest.mark.parametrize(
    ("function", "message", "line"),
    [
        (mistaken, "needs 2 offsets, not 1", 2),
        (life, "radius=", 4),
        (lambda u: u[0.5, 0], "must be integers", 0),
        (lambda u: u, "needs a subscript", 0),
        (lambda u: u + 1, "not supported", 0),
    ],
)
def test_what_does_not_compile_is_reported_at_its_line(device, function, message, line):
    with pytest.raises(RuntimeError, match=message) as raised:
        stencil(function, device.put(np.ones((4, 4), "f4")))
    assert f'{__file__}", line {function.__code__.co_firstlineno + line}' in str(raised.value)


@pytest.mark.parametrize(
    ("operands", "options", "error", "message"),
    [
        ([1.0], {}, ValueError, "at least one axis"),
        ([np.ones(4)], {}, ValueError, "2 offsets"),
        ([np.ones((4, 4))] * 2, {}, TypeError, "must take"),
        ([np.ones((4, 4))], {"boundary": ["wrap"]}, ValueError, "boundary"),
        ([np.ones((4, 4))], {"radius": -1}, ValueError, "radius"),
        ([np.ones((4, 4))], {"radius": 10**12}, ValueError, "radius"),
        ([np.ones((4, 4))], {"fill_value": 1j}, ValueError, "fill_value"),
        ([np.ones((4, 4))], {"out": (np.ones((4, 4)),)}, TypeError, "one array"),
    ],
)
def test_bad_arguments_are_named(native, operands, options, error, message):
    with pytest.raises(error, match=message):
        syclten.stencil(skewed, *operands, **options)


def test_ints_beyond_a_narrow_dtype_do_not_wrap(native):
    def extremes(u):
        greatest, least = -1, 1000
        for i in range(-1, 2):
            greatest, least = u[i] if u[i] > greatest else greatest, min(least, u[i])
        return greatest, least, u[0] if u[0] > 5 else -1, np.clip(u[0], -1, 1000)

    x = np.array([240, 250, 245, 3], "u1")
    results = stencil(extremes, x, radius=1, boundary="edge")
    expected = [[250, 250, 250, 245], [240, 240, 3, 3], [240, 250, 245, -1], x.tolist()]
    assert [result.tolist() for result in results] == expected
    with pytest.raises(RuntimeError, match="300 is out of bounds for uint8"):
        stencil(lambda u: u[0] * 300, x)
