"""syclten.ndimage under each family's tuned kernels, on ragged arrays of several tiles."""

import numpy as np
import pytest
import scipy.ndimage

import syclten
from syclten import ndimage
from syclten._arrays.placement import place
from syclten._ops.copy.specs import CopySpec
from syclten._ops.window import cascades, specs, tuning
from syclten._ops.window.boxes.specs import JOINED
from syclten._ops.window.boxes.unions import Union
from tests.ndimage.reference import MODES, agree, windows
from tests.targets import assert_matches, random, to_host

IMAGE = (107, 139)
RING = np.array([[0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 0]])


def kinds(launches):
    return {launch.spec.factory for launch in launches}


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", [*MODES, ("wrap", "constant"), ("constant", "mirror")])
def test_float_passes(tuned, order, mode):
    x = random(IMAGE)
    agree(tuned, "gaussian_filter", x, (2, 2.7), (1, 0), layout=order, mode=mode)
    agree(tuned, "gaussian_filter", x, (2, 2.7), (1, 0), layout=order, mode=mode, cval=2)


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", MODES)
def test_integer_passes(tuned, launches, order, mode):
    # Plateaus show the last bit of a sum.
    x = random((9, 10), "u1").repeat(13, axis=0).repeat(15, axis=1)
    options = {"layout": order, "mode": mode, "cval": 2.5}
    agree(tuned, "gaussian_filter", x, 1.3, (1, 1), **options)
    agree(tuned, "convolve1d", x, np.arange(6) / 15, 0, **options)
    agree(tuned, "convolve", x, RING * np.arange(1, 5) / 12, origin=(-1, 1), **options)
    assert kinds(launches) == {specs.ONE_ROUND}
    agree(tuned, "gaussian_filter", x, 1.3, **options)
    agree(tuned, "uniform_filter", x, (7, 6), origin=(1, -3), **options | {"cval": 2})


@pytest.mark.sanitize
def test_integer_filters_of_any_length(tuned, launches):
    x = random((40, 50), "u1")
    agree(tuned, "gaussian_filter1d", x, 40, axis=0, order=2)
    assert kinds(launches) == {specs.ONE_ROUND}
    agree(tuned, "gaussian_filter1d", x, 300, axis=0, mode="mirror")
    agree(tuned, "gaussian_filter1d", x[:, :3], 20_000, axis=0, mode="mirror")
    assert specs.ONE_BY_ONE in kinds(launches)


def test_integer_weights_need_no_order(tuned, launches):
    agree(tuned, "sobel", random(IMAGE, "u1"), 1)
    assert specs.ONE_ROUND not in kinds(launches)


@pytest.mark.sanitize
def test_zero_weights_are_skipped(tuned):
    x = random(IMAGE)
    x[5, 5], x[50, 138], x[106, 70] = np.inf, np.nan, -np.inf
    agree(tuned, "correlate", x, RING * 0.3)
    agree(tuned, "laplace", x, mode=("wrap", "nearest"))


@pytest.mark.sanitize
def test_extremes_and_means_keep_a_nan_in_its_windows(tuned):
    x = random(IMAGE)
    x[5, 5] = x[50, 138] = x[106, 70] = np.nan
    around = windows(x, (5, 4))
    agree(tuned, "maximum_filter", x, (5, 4), expected=around.max(axis=(-2, -1)))
    agree(tuned, "uniform_filter", x, (5, 4), expected=around.mean(axis=(-2, -1)))
    ring = windows(x, RING.shape)[..., RING == 1]
    agree(tuned, "maximum_filter", x, footprint=RING, expected=ring.max(axis=-1))


@pytest.mark.sanitize
def test_a_footprint_past_local_memory(tuned, launches, monkeypatch):
    monkeypatch.setattr(Union, "candidates", lambda *arguments: ())
    x, footprint = random((30, 70), "u1"), np.zeros((3, 715), bool)
    footprint[0, 0] = footprint[1, 40] = footprint[2, 714] = True
    agree(tuned, "minimum_filter", x, footprint=footprint, mode="wrap")
    assert kinds(launches) == {specs.IN_ROUNDS}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(30, 2049), (30, 343, 3), (2, 3, 50), (9, 17)])
@pytest.mark.parametrize(
    ("kernel", "rivals"), [(specs.JOINED_BY_ROWS, "box_candidates"), (JOINED, "joined_candidates")]
)
def test_a_cpu_joins_two_passes(cpu, monkeypatch, launches, shape, mode, kernel, rivals):
    """Even where the last strip is narrower than a packet, and the window hangs to one side."""
    monkeypatch.setenv("SYCLTEN_SCHEDULE", "cpu")
    monkeypatch.setattr(cascades, rivals, lambda *arguments, **options: ())
    axes = (0, 1) if shape[-1] == 3 else (-2, -1)
    for origin in [(-3, 8), (2, -8)]:
        x, options = random(shape), {"size": (6, 17), "mode": mode, "origin": origin, "axes": axes}
        result = ndimage.uniform_filter(cpu.put(x), output=cpu.put(x + 77), **options)
        assert_matches(result, scipy.ndimage.uniform_filter(x, **options))
    assert kinds(launches) == {kernel}


@pytest.mark.sanitize
@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize(
    ("orders", "kernel"),
    [((0, 1), specs.JOINED_IN_TILE), ((1, 0), specs.JOINED_DOWN_FIRST)],
    ids=["across", "down"],
)
def test_a_gpu_joins_two_passes_over_pixels(grouped, launches, channels, orders, kernel):
    x = random((*IMAGE, channels))
    for mode in MODES:
        options = {"sigma": (1.3, 2), "order": orders, "axes": (0, 1), "mode": mode}
        result = ndimage.gaussian_filter(grouped.put(x), output=grouped.put(x + 77), **options)
        assert_matches(result, scipy.ndimage.gaussian_filter(x, **options))
    assert kinds(launches) == {kernel}


@pytest.mark.parametrize(
    ("name", "dtype"), [("gaussian_laplace", "u1"), ("gaussian_gradient_magnitude", "f4")]
)
def test_slabs_leave_no_seams(tuned, monkeypatch, launches, name, dtype):
    x = random(IMAGE, dtype)
    thin = tuning.LIMITS[tuned.schedule]._replace(slab_bytes=x.nbytes // 2, slab_grain=1)
    monkeypatch.setitem(tuning.LIMITS, tuned.schedule, thin)
    agree(tuned, name, x, 1.3, mode="wrap")
    windows = [a for launch in launches for a in launch.arguments if isinstance(a, specs.Window)]
    assert max(window.outputs[-2] for window in windows) < len(x)


@pytest.mark.sanitize
def test_a_pass_along_channels_reads_planes(tuned, launches):
    agree(tuned, "gaussian_filter", random((75, 81, 3)), 1)
    assert CopySpec.factory in kinds(launches)


def test_lazy_operands_and_results(tuned):
    x = random(IMAGE)
    smooth = ndimage.uniform_filter(syclten.lazy(tuned.put(x)) * 2, 5)
    assert_matches((smooth + 1).eval(), scipy.ndimage.uniform_filter(x * 2, 5) + 1)


@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize("name", ["convolve1d", "convolve"])
def test_a_lazy_filter_reads_its_weights_when_it_is_evaluated(device, name, dtype):
    """Even if they are no longer whole, symmetric or free of gaps, which chose the arithmetic."""
    x = random((3, 4), dtype).repeat(4, axis=0).repeat(5, axis=1)
    weights = np.ones(3) if name == "convolve1d" else np.ones((3, 3))
    result = getattr(ndimage, name)(syclten.lazy(device.put(x)), weights)
    for change in ([1, 1, 1], [2, 2, 2], [0.1, 0.3, 0.1], [0, 0.7, 0.3]):
        weights[...] = change
        assert_matches(result.eval(), getattr(scipy.ndimage, name)(x, weights))


def test_twenty_sigmas_share_a_few_kernels(device, monkeypatch, launches):
    x = device.put(random((300, 400)))
    monkeypatch.setattr(place({"x": x}).engine, "load", lambda launch: lambda *arguments: None)
    for sigma in np.linspace(0.5, 10, 20):
        ndimage.gaussian_filter(x, sigma)
    most = 5 if device.device.kind == "gpu" else 4  # two forms, on a few tiles
    assert 0 < len({launch.spec for launch in launches}) <= most


def test_a_device_without_float64(sycl, monkeypatch, launches):
    x = random((7, 9), "u1")
    engine = place({"x": sycl.put(x)}).engine
    monkeypatch.setattr(engine, "hardware", engine.hardware._replace(has_float64=False))
    result = to_host(ndimage.gaussian_filter1d(sycl.put(x), 1))
    assert abs(result - scipy.ndimage.gaussian_filter1d(x, 1).astype(int)).max() <= 1
    (spec,) = (launch.spec for launch in launches)
    assert spec.operands.working == spec.body.weights.dtype == np.float32


@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
def test_float32_filters_need_no_float64(sycl, monkeypatch, launches, schedule):
    from tests.runtimes.test_sycl import FLOAT64, capabilities

    monkeypatch.setenv("SYCLTEN_SCHEDULE", schedule)
    x = sycl.put(random(IMAGE))
    ndimage.correlate(x, RING * 0.3)
    ndimage.uniform_filter(x, 5)
    ndimage.gaussian_gradient_magnitude(x, 1.3)
    compiler = place({"x": x}).engine.compiler
    assert launches
    for launch in launches:
        assert FLOAT64 not in capabilities(compiler.binary(launch).code)
