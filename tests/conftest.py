"""Fixtures that replay a test on every device, under every family of schedules."""

import hypothesis
import pytest

import syclten
from syclten._call import repeats
from tests.targets import Target

hypothesis.settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")

DEVICES = syclten.devices()
SCHEDULES = {"sycl": [None, "cpu", "gpu"], "cuda": [None, "gpu"], "native": [None, "cpu"]}
TARGETS = [Target(device, name) for device in DEVICES for name in SCHEDULES[device.backend]]
KINDS_OF_DATA = "dtype", "layout", "order"  # each value of which compiles its own kernels


def pytest_addoption(parser):
    parser.addoption("--huge", action="store_true", help="also pass 2**32 elements (9 GB)")
    parser.addoption("--offline", action="store_true", help="also build for GPUs not at hand")
    parser.addoption("--fuzz", type=float, metavar="MINUTES", help="also search for faults")
    parser.addoption(
        "--unpooled",
        action="store_true",
        help="give each CuPy array an allocation of its own, so that memcheck sees its ends",
    )


def pytest_configure(config):
    if config.getoption("--unpooled"):
        import cupy

        cupy.cuda.set_allocator(None)


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    """On a CPU, each test's first case runs on SYCL, and those with its data natively.

    The rest are wide, as is SYCL under the schedule that the native runtime tests too, and on
    a family's chunks, whose many shapes compile the most.
    """
    firsts = {}
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        chosen = next((value for value in given.values() if isinstance(value, Target)), None)
        if not chosen or chosen.device.kind != "cpu" or item.get_closest_marker("wide"):
            continue
        first = firsts.setdefault((item.function, str(chosen)), given)
        if chosen.device.backend == "sycl":
            is_alike = given is first and chosen.schedule != "cpu"
            is_alike &= "chunk" not in item.nodeid or item.nodeid.startswith("tests/dask")
        else:
            is_alike = all(given.get(name) == first.get(name) for name in KINDS_OF_DATA)
        if not is_alike or ("target" in given and not chosen.schedule):
            item.add_marker(pytest.mark.wide)


def pytest_runtest_setup(item):
    for name in ("huge", "offline"):
        if item.get_closest_marker(name) and not item.config.getoption(name):
            pytest.skip(f"needs --{name}")
    if not DEVICES and not item.get_closest_marker("no_device"):
        pytest.fail("there is no device; `python -m syclten info` says why")


@pytest.fixture(autouse=True)
def no_earlier_calls():
    """A test may patch what an earlier test's call would skip."""
    repeats.replays.clear()


def selecting(request, monkeypatch):
    monkeypatch.setenv("SYCLTEN_SCHEDULE", request.param.schedule or "")
    return request.param


@pytest.fixture(params=TARGETS, ids=str)
def target(request, monkeypatch):
    """Each device, with its default choice of kernels and then with each tuned family."""
    return selecting(request, monkeypatch)


@pytest.fixture(params=[t for t in TARGETS if t.schedule], ids=str)
def tuned(request, monkeypatch):
    return selecting(request, monkeypatch)


@pytest.fixture(params=[t for t in TARGETS if t.schedule == "gpu"], ids=str)
def grouped(request, monkeypatch):
    """Each device that can run work-groups, under a GPU's schedules."""
    return selecting(request, monkeypatch)


@pytest.fixture(params=[t for t in TARGETS if not t.schedule], ids=str)
def device(request, monkeypatch):
    return selecting(request, monkeypatch)


@pytest.fixture(params=[t for t in TARGETS if not t.schedule and t.device.kind == "cpu"], ids=str)
def cpu(request, monkeypatch):
    """The processor, through each runtime."""
    return selecting(request, monkeypatch)


@pytest.fixture
def sycl(monkeypatch):
    """The SYCL CPU device."""
    monkeypatch.delenv("SYCLTEN_SCHEDULE", raising=False)
    pytest.importorskip("dpnp")
    return Target(next(d for d in DEVICES if (d.backend, d.kind) == ("sycl", "cpu")), None)


@pytest.fixture
def native(monkeypatch):
    """The native CPU, which runs calls on NumPy arrays."""
    monkeypatch.delenv("SYCLTEN_SCHEDULE", raising=False)
    return Target(DEVICES[-1], None)


@pytest.fixture(params=["C", "F"])
def order(request):
    return request.param


@pytest.fixture
def launches(monkeypatch):
    """The launches that are planned during a test, which no earlier plan can stand in for."""
    from syclten._call import launching

    planned, number_slots = [], launching.with_scratch_slots

    def recording(plan, first_slot):
        planned.extend(plan.launches)
        return number_slots(plan, first_slot)

    repeats.replays.clear()
    monkeypatch.setattr(repeats, "MOST_REPLAYS", 0)
    monkeypatch.setattr(launching, "load", launching.load.__wrapped__)
    monkeypatch.setattr(launching, "with_scratch_slots", recording)
    return planned
