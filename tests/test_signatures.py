"""A program written against a release keeps working: `signatures.txt` pins what is released."""

import inspect

import numpy as np
import pytest

import syclten
from tests.targets import ROOT

pytestmark = pytest.mark.no_device

PINNED = (ROOT / "tests/signatures.txt").read_text().splitlines()


def public_names():
    for module, prefix in [
        (syclten, ""),
        (syclten.ndimage, "ndimage."),
        (syclten.signal, "signal."),
    ]:
        yield from (prefix + name for name in module.__all__ if name not in ("ndimage", "signal"))
    yield from (f"LazyTensor.{name}" for name in vars(syclten.LazyTensor) if name[0] != "_")
    yield "dask_setup"


def parameters(signature):
    return [(p.name, p.kind, repr(p.default)) for p in signature.parameters.values()]


@pytest.mark.parametrize("line", PINNED, ids=lambda line: line.partition("(")[0])
def test_every_released_call_still_binds_alike(line):
    name, _, listed = line.partition("(")
    found = syclten
    for part in name.split("."):
        found = getattr(found, part)
    if not listed:
        assert isinstance(found, property | type)
        return
    stand_in = eval(f"lambda {listed[:-1]}: 0", {"np": np})
    released, now = (parameters(inspect.signature(f)) for f in (stand_in, found))
    by_position = [p for p in released if p[1] < inspect.Parameter.KEYWORD_ONLY]
    assert now[: len(by_position)] == by_position
    assert set(released) <= set(now)
    assert all(
        default != repr(inspect.Parameter.empty) for _, _, default in set(now) - set(released)
    )


def test_every_public_name_is_pinned():
    assert sorted(public_names()) == sorted(line.partition("(")[0] for line in PINNED)


@pytest.mark.parametrize("module", [syclten.ndimage, syclten.signal], ids=lambda m: m.__name__)
def test_dir_shows_the_public_names_alone(module):
    assert dir(module) == sorted(module.__all__)
    assert all(getattr(module, name).__module__ == module.__name__ for name in dir(module))
