"""The FFT route of `convolve` and `correlate`, and the choice that `auto` makes."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import syclten
from syclten._arrays.numpy import HostPlacement
from syclten._call.eager import begin
from syclten._ops.correlate import operation as fourier
from syclten._ops.correlate.fourier import stages
from syclten._ops.correlate.fourier import tuning as schedules
from syclten._ops.correlate.fourier.tuning import AxisWork, cuts_for, fast_length
from tests.correlate.reference import reference
from tests.targets import assert_matches, random, run_python, to_host

NAMES = ["convolve", "correlate"]
MODES = ["full", "same", "valid"]


def check(target, name, a, v, mode, order="C", **options):
    operands = target.put(a, order), target.put(v)
    call = partial(getattr(syclten, name), *operands, mode, method="fft", **options)
    target.check(call, reference(name, a, v, mode, **options), order)


@pytest.fixture
def transforms(monkeypatch):
    """The layouts of the convolutions that went through the FFT during a test."""
    layouts, scattering = [], stages.Scattering

    def recording(layout, result):
        layouts.append(layout)
        return scattering(layout, result)

    monkeypatch.setattr(stages, "Scattering", recording)
    return layouts


@pytest.fixture
def short_blocks(monkeypatch):
    """The shortest blocks from 128 on, whatever a device's costs would prefer."""

    def cost(hardware, dtype, cuts, *rest):
        return sum(cut.size if cut.size >= 128 else np.inf for cut in cuts)

    monkeypatch.setattr(schedules, "fourier_cost", cost)
    monkeypatch.setattr(fourier, "lay_out", fourier.lay_out.__wrapped__)
    monkeypatch.setattr(fourier, "_layout", fourier._layout.__wrapped__)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", MODES)
def test_one_dimension_is_numpys(tuned, transforms, name, mode):
    lengths = [(700, 200), (200, 700), (301, 601), (50_000, 90)]
    for n, m in lengths:
        a, v = random(n), random(m, seed=1)
        result = getattr(syclten, name)(tuned.put(a), tuned.put(v), mode, method="fft")
        assert_matches(result, getattr(np, name)(a, v, mode))
    assert len(transforms) == len(lengths)


@pytest.mark.parametrize(("shape", "taps"), [((5000,), (30,)), ((690, 700), (5, 6))])
@pytest.mark.sanitize
def test_many_blocks(tuned, short_blocks, transforms, shape, taps):
    check(tuned, "convolve", random(shape), random(taps, seed=1), "full")
    assert all(cut.blocks > 2 for cut in transforms[0].cuts)


@pytest.mark.parametrize("boundary", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_boundaries(device, order, boundary):
    options = {"boundary": boundary, "fill_value": 2.5}
    check(device, "convolve", random((150, 140)), random((4, 5), seed=1), "full", order, **options)


@pytest.mark.parametrize(("stride", "dilation"), [(2, 1), (1, 3), (4, 6), (5000, 1)])
@pytest.mark.sanitize
def test_strides_and_dilations(device, stride, dilation):
    a, v = random(20_000), random(90, seed=1)
    check(device, "correlate", a, v, "same", stride=stride, dilation=dilation)


@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((300, 3), (20,), 0),
        ((140, 3, 150), (5, 4), (2, 0)),
        ((3, 100), (1, 400), None),
        ((1, 300), (3, 9), None),
        ((3, 4, 3, 90), (2, 2, 2, 3), None),
    ],
)
def test_axes_batches_and_ranks(device, shape, taps, axes):
    a, v = random(shape), random(taps, seed=1)
    result = syclten.convolve(device.put(a), device.put(v), axes=axes, method="fft")
    assert_matches(result, reference("convolve", a, v, axes=axes))


@pytest.mark.parametrize(("n", "m"), [(700, 200), (200, 700)])
def test_only_v_is_conjugated(device, n, m):
    check(device, "correlate", random(n, "c8"), random(m, "c8", seed=1), "full")


@pytest.mark.parametrize("dtype", ["?", "i2", "f2", "f8"])
def test_dtypes(device, transforms, dtype):
    a, v = random(700, dtype), random(200, dtype, seed=1)
    result = syclten.convolve(device.put(a), device.put(v), method="fft")
    assert_matches(result, reference("convolve", a, v))
    assert transforms


def test_integers_too_large_to_round_are_summed_directly(device, transforms):
    a, v = random(100, "i8"), random(80, "i8", seed=1)
    assert_matches(syclten.convolve(device.put(a), v, method="fft"), np.convolve(a, v))
    assert not transforms


def test_views_and_an_out_that_is_the_input(device):
    a, v = random(2000), random(100, seed=1)
    x, weights = device.put(a)[1500:99:-2], device.xp.broadcast_to(device.put(v)[7], (100,))
    assert syclten.convolve(x, weights, "same", method="fft", out=x) is x
    assert_matches(x, np.convolve(a[1500:99:-2], np.full(100, v[7]), "same"))


def test_the_result_has_the_order_of_the_input(device):
    a = device.put(random((150, 140)), "F")
    assert syclten.convolve(a, random((4, 5)), method="fft").flags.f_contiguous


def test_numpy_arrays_are_transformed_on_the_device(sycl, transforms, monkeypatch):
    a, v = random(700), random(200, seed=1)
    monkeypatch.delattr(np.fft, "fftn")
    monkeypatch.delattr(np.fft, "rfftn")
    result = syclten.convolve(a, v, method="fft")
    assert isinstance(result, np.ndarray)
    assert_matches(result, np.convolve(a, v))
    assert transforms


def test_a_batch_keeps_its_rows_apart(device):
    a, v = random((4, 700)), random(200, seed=1)
    a[0, 5], a[2, 9] = np.nan, 1e30
    result = to_host(syclten.convolve(device.put(a), v, method="fft"))
    assert_matches(result[1::2], reference("convolve", a[1::2], v))


@pytest.mark.parametrize(("shape", "taps"), [((700,), (200,)), ((37, 61), (19, 23))])
@pytest.mark.parametrize("scale", [1e-15, 1e15])
def test_operands_of_far_different_sizes_share_no_rounding(device, shape, taps, scale):
    a, v = random(shape) * np.float32(scale), random(taps, seed=1) / np.float32(scale)
    check(device, "convolve", a, v, "full")


def test_a_library_may_return_spectra_in_any_order(native, monkeypatch):
    transform = HostPlacement.transform
    monkeypatch.setattr(
        HostPlacement, "transform", lambda *given: np.asfortranarray(transform(*given))
    )
    check(native, "convolve", random((3, 40, 50)), random((9, 11), seed=1), "full")


def test_nothing_to_transform(device):
    check(device, "convolve", random(300), random(1), "full")
    check(device, "convolve", random((0, 300)), random(9), "full")


def test_bad_arguments(device):
    a, v = device.put(random(700)), random(200)
    with pytest.raises(ValueError, match="method must be one of 'direct', 'fft', 'auto'"):
        syclten.convolve(a, v, method="fast")
    with pytest.raises(ValueError, match="out has shape"):
        syclten.convolve(a, v, method="fft", out=a)
    with pytest.raises(MemoryError):
        syclten.convolve(a, v, "valid", dilation=2**48, stride=2**56, method="fft")


def test_auto_takes_the_fft_for_long_filters_only(device, transforms):
    signal = pytest.importorskip("scipy.signal")
    a, v = random(240_000) + 2, random(200_000, seed=1) + 2
    a[5000:150_000] = 0  # silence is no sign of a wide range
    syclten.convolve(device.put(a), v[:15], method="auto")
    assert not transforms
    call = partial(syclten.convolve, device.put(a), device.put(v), method="auto")
    device.check(call, signal.fftconvolve(a.astype("f8"), v.astype("f8")).astype("f4"))
    assert len(transforms) == 2


def test_auto_allows_a_short_filter_its_tails(device, transforms):
    gaussian = np.exp(-(np.linspace(-8, 8, 60_000, dtype="f4") ** 2))
    syclten.convolve(device.put(random(1_000_000)), gaussian, method="auto")
    assert transforms


@pytest.fixture
def eager(monkeypatch):
    """Lets `auto` prefer the FFT at any size, so that only the data can stop it."""
    monkeypatch.setattr(fourier, "direct_cost", lambda *problem: np.inf)
    monkeypatch.setattr(fourier, "_faster_layout", fourier._faster_layout.__wrapped__)


@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e9, -1e30])
@pytest.mark.parametrize("operand", [0, 1])
def test_auto_keeps_an_outlier_local(device, eager, transforms, operand, value):
    operands = [random(1200) + 2, random(1100, seed=1) + 2]
    syclten.convolve(*map(device.put, operands), method="auto")
    operands[operand][1000] = value
    result = syclten.convolve(*map(device.put, operands), method="auto")
    np.testing.assert_allclose(to_host(result), np.convolve(*operands), rtol=1e-5)
    assert len(transforms) == 1


@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("operand", [0, 1])
@pytest.mark.parametrize(("faint", "takes_fft"), [(150, True), (450, False)])
def test_auto_allows_a_quarter_to_be_faint(
    device, eager, transforms, dtype, operand, faint, takes_fft
):
    operands = [random(n, dtype) + 2 for n in (1200, 1100)]
    operands[operand][:faint] *= 1e-5
    result = syclten.convolve(*map(device.put, operands), method="auto")
    assert_matches(result, np.convolve(*operands))
    assert bool(transforms) == takes_fft


@pytest.mark.parametrize(("operand", "position"), [(0, 0), (0, -1), (1, 0), (1, -1)])
@pytest.mark.parametrize("lengths", [(40, 30), (30_011, 50), (50, 30_011)])
def test_auto_sees_both_ends_of_each_operand(device, eager, transforms, lengths, operand, position):
    operands = [random(n) + 2 for n in lengths]
    syclten.convolve(*map(device.put, operands), method="auto")
    operands[operand][position] = np.nan
    result = syclten.convolve(*map(device.put, operands), method="auto")
    assert_matches(result, np.convolve(*operands))
    assert len(transforms) == 1


@pytest.mark.parametrize(("a_scale", "v_scale"), [(1e36, 1e-4), (1e17, 1e17), (1e-17, 1e-19)])
def test_auto_neither_overflows_nor_underflows(device, eager, transforms, a_scale, v_scale):
    a, v = (random(1200) + 2) * np.float32(a_scale), (random(1100) + 2) * np.float32(v_scale)
    assert_matches(syclten.convolve(device.put(a), v, method="auto"), np.convolve(a, v))
    assert not transforms


def test_auto_looks_at_the_fill_and_leaves_integers_alone(device, eager, transforms):
    a, v = random(1200), random(100, seed=1)
    result = syclten.convolve(device.put(a), v, fill_value=np.nan, method="auto")
    assert_matches(result, reference("convolve", a, v, fill_value=np.nan))
    syclten.convolve(device.put(np.ones(100, "i8")), np.ones(80, "i8"), method="auto")
    assert not transforms


def test_transforms_do_not_hang_behind_queued_launches(sycl):
    script = """
        import faulthandler, numpy as np, syclten
        from concurrent.futures import ThreadPoolExecutor
        cpu = next(device for device in syclten.devices() if device.kind == "cpu")
        a, v = cpu.asarray(np.ones(700, "f4")), cpu.asarray(np.ones(500, "f4"))

        def work(taps):
            for _ in range(10):
                syclten.convolve(a[:90], v[:9])
            result = syclten.convolve(a, v[:taps], method="fft")[550]
            float(result)  # which may read too early while another thread waits on the queue
            return result

        work(200)
        faulthandler.dump_traceback_later(60, exit=True)
        results = list(ThreadPoolExecutor(4).map(work, range(200, 500, 3)))
        assert [round(float(x)) for x in results] == [*range(200, 500, 3)]
    """
    finished = run_python(script=script)
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.no_device
def test_fast_lengths():
    smooth = sorted(2**i * 3**j * 5**k for i in range(1, 13) for j in range(8) for k in range(6))
    for least in range(1, 4000):
        assert fast_length(least) == next(n for n in smooth if n >= least)


@given(
    outputs=st.integers(1, 10**7),
    stride=st.integers(1, 9),
    reach=st.integers(2, 10**5),
    paired=st.booleans(),
)
def test_cuts_cover_every_output(device, outputs, stride, reach, paired):
    hardware = begin(None, a=device.put([0])).hardware
    (cut,) = cuts_for(hardware, np.dtype("f4"), [AxisWork(outputs, stride, reach, 0)], paired)
    assert cut.blocks * cut.kept >= outputs
    assert cut.spoiled + (cut.kept - 1) * stride < cut.size
    assert not paired or cut.blocks % 2 == 0


@given(data=st.data())
def test_random_problems(device, short_blocks, data):
    a = random(data.draw(st.integers(100, 2000)))
    v = random(data.draw(st.integers(2, 30)), seed=1)
    options = {
        "boundary": data.draw(st.sampled_from(["constant", "reflect"])),
        "dilation": data.draw(st.integers(1, 3)),
    }
    name, mode = data.draw(st.sampled_from(NAMES)), data.draw(st.sampled_from(MODES))
    check(device, name, a, v, mode, **options)
