"""PyTorch's tensors, other arrays that offer DLPack, and those that are refused with a cure."""

import numpy as np
import pytest
import scipy.ndimage

import syclten
from syclten import lazy, ndimage
from syclten._runtimes.native.threads import thread_count
from tests.conftest import DEVICES
from tests.targets import assert_matches, random

IMAGE = random((131, 203))
SMOOTH = scipy.ndimage.gaussian_filter(IMAGE, 2)
HAS_CUDA = any(device.backend == "cuda" for device in DEVICES)


@pytest.fixture
def torch(native):
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", *["cuda"] * HAS_CUDA])
def tensor(request, torch):
    return torch.tensor(IMAGE, device=request.param)


def test_a_tensor_gives_a_tensor(torch, tensor):
    for result in (
        ndimage.gaussian_filter(tensor, 2),
        ndimage.gaussian_filter(lazy(tensor), 2).eval(),
    ):
        assert (type(result), result.device) == (torch.Tensor, tensor.device)
        assert_matches(result.cpu().numpy(), SMOOTH)
    labels, count = ndimage.label(tensor > 1.5)
    assert (labels.device, count) == (tensor.device, scipy.ndimage.label(IMAGE > 1.5)[1])
    assert syclten.max(tensor) == tensor.max()


def test_a_tensor_is_written_in_place(torch, tensor):
    whole = tensor.new_full((203, 133), 77)
    out = whole[:, 1:-1].T
    assert ndimage.gaussian_filter(tensor, 2, 0, out) is out
    assert_matches(whole.cpu().numpy(), np.pad(SMOOTH.T, ((0, 0), (1, 1)), constant_values=77))
    assert (lazy(tensor) * 2).eval(out=tensor) is tensor
    assert_matches(tensor.cpu().numpy(), 2 * IMAGE)


def test_a_dtype_of_pytorchs_and_numpys_array_as_output(torch):
    tensor, out = torch.tensor(IMAGE), np.full_like(IMAGE, 77)
    assert ndimage.gaussian_filter(tensor, 2, output=torch.float64).dtype == torch.float64
    assert ndimage.gaussian_filter(tensor, [torch.tensor(2.0)] * 2, output=out) is out
    assert_matches(out, SMOOTH)


def test_tensors_that_cannot_be_read_say_why(torch, tensor):
    with pytest.raises(TypeError, match=r"input requires.*detach\(\)"):
        ndimage.gaussian_filter(tensor.clone().requires_grad_(), 2)
    with pytest.raises(TypeError, match="BFloat16"):
        syclten.sum(tensor.bfloat16())
    assert syclten.sum((tensor * 1j).conj()).imag < 0


@pytest.mark.skipif(not HAS_CUDA, reason="needs an NVIDIA GPU")
def test_work_keeps_to_the_order_of_a_cuda_stream(torch):
    source, stream = torch.tensor(IMAGE, device="cuda"), torch.cuda.Stream()
    for _ in range(2):  # the first time, loading kernels and growing the pools may wait
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            late = torch.zeros_like(source)
            torch.cuda._sleep(500_000_000)
            late += source
            result = ndimage.gaussian_filter(late, 2) * 2
            is_busy = not stream.query()
            assert_matches(result.cpu().numpy(), 2 * SMOOTH)
    assert is_busy


class Smoothed:
    def __len__(self):
        return 4

    def __getitem__(self, i):
        import torch

        seen = []
        lazy(torch.ones(1)).custom(lambda a, out: seen.append(thread_count()), shape=1).eval()
        return ndimage.gaussian_filter(torch.tensor(IMAGE), 2), seen[0]


@pytest.mark.filterwarnings("ignore:.*fork", "ignore:This DataLoader")
def test_a_forked_loader_works_and_keeps_to_one_thread(torch):
    Smoothed()[0]
    loader = torch.utils.data.DataLoader(
        Smoothed(), None, num_workers=2, multiprocessing_context="fork"
    )
    for result, threads in loader:
        assert_matches(result.numpy(), SMOOTH)
        assert threads == 1


class Theirs:
    """The least that a library must offer."""

    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __array_namespace__(self):
        return self

    from_dlpack = classmethod(lambda cls, array: cls(array))


def test_any_array_that_offers_dlpack(native):
    assert_matches(ndimage.gaussian_filter(Theirs(IMAGE), 2).array, SMOOTH)
    assert_matches(syclten.convolve([1, 2], Theirs(np.ones(1))).array, np.array([1.0, 2]))


@pytest.mark.parametrize("platform", ["cpu", *["cuda"] * HAS_CUDA])
def test_jax(native, platform, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    x = jax.device_put(IMAGE, jax.devices(platform)[0])
    result = ndimage.gaussian_filter(x, 2)
    assert result.device == x.device
    assert_matches(np.asarray(result), SMOOTH)


@pytest.mark.parametrize(
    ("library", "cure"),
    [("xarray", "x.data"), ("pandas", "to_numpy"), ("h5py", "from_array"), ("zarr", "from_zarr")],
)
def test_the_error_gives_the_cure(native, library, cure):
    with pytest.raises(TypeError, match=cure):
        ndimage.sobel(type("Data", (), {"__module__": f"{library}.core"})())
