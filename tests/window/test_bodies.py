"""A body of a new kind needs only a folder of its own, and an extreme of a box needs no array."""

import shutil

import numpy as np
import pytest

import syclten
from syclten import ndimage
from syclten._core.launches import Pointer, flatten
from syclten._ops.window import specs
from tests.ndimage.reference import windows
from tests.targets import ROOT, assert_matches, random, run_python

SHAPE = (3, 5)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A copy of the package, with the family `census` added."""
    root, ignore = tmp_path_factory.mktemp("extended"), shutil.ignore_patterns("*.pyc")
    shutil.copytree(ROOT / "syclten", root / "syclten", ignore=ignore)
    shutil.copytree(ROOT / "tests/census", root / "syclten/_ops/census", ignore=ignore)
    return root


def test_a_new_body_runs_on_tiles_and_without(target, extended, tmp_path):
    x = random((23, 41))
    np.save(tmp_path / "x.npy", x)
    script = f"""
        import sys
        sys.path.insert(0, {str(extended)!r})
        import numpy as np, syclten
        from syclten._call.eager import begin
        from syclten._core.boundaries import SYMMETRIC
        from syclten._core.launches import Scalar
        from syclten._ops.census.bodies import Census
        from syclten._ops.window.axes import Slide, Sliding
        from syclten._ops.window.cascades import Cascades, Pass
        from syclten._ops.window.operation import Filtering
        from tests.targets import Target, to_host

        x = np.load({str(tmp_path / "x.npy")!r})
        slides = tuple(Slide(d, -(n // 2), boundary=SYMMETRIC) for d, n in enumerate({SHAPE}))
        one = Pass(Sliding({SHAPE}, slides, x.dtype, x.dtype, Scalar(0, 0)), Census())
        census = Filtering(Cascades(((one,),), "sum", x.dtype, x.dtype, commute=False))
        put = Target(syclten.devices()[{syclten.devices().index(target.device)}], None).put
        outs = [put(x + 77), put(x + 77, "F")]
        begin(outs[0], x=put(x)).run(census)
        begin(None, x=syclten.lazy(put(x, "F")) * 2).run(census).eval(out=outs[1])
        np.save({str(tmp_path / "counts.npy")!r}, [to_host(out) for out in outs])
    """
    finished = run_python(script=script)
    assert finished.returncode == 0, finished.stderr
    expected = (windows(x, SHAPE) < x[..., None, None]).sum(axis=(-2, -1), dtype=x.dtype)
    assert_matches(np.load(tmp_path / "counts.npy"), [expected, expected], tolerance=0)


def test_the_extreme_of_a_box_reads_one_array(tuned, launches):
    x = random((107, 139))
    result = ndimage.maximum_filter(tuned.put(x), (5, 4), output=tuned.put(x + 77))
    assert_matches(result, windows(x, (5, 4)).max(axis=(-2, -1)), tolerance=0)
    (launch,) = launches
    assert launch.spec.factory in (specs.JOINED_BY_ROWS, specs.JOINED_IN_TILE)
    slots = [leaf.slot for leaf in flatten(launch.arguments) if isinstance(leaf, Pointer)]
    assert slots == [0, 1]  # the input and the output
