"""`accelerate`, `python -m syclten run` and `%load_ext syclten`."""

import os
import pickle
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import syclten
from tests.targets import assert_matches, random, run_python, succeeds

IMAGE, ORIGINAL = random((300, 301)), scipy.ndimage.gaussian_filter
SECTIONS = scipy.signal.butter(4, 0.1, output="sos")

pytestmark = pytest.mark.usefixtures("native")


def counts(session):
    """Served and passed on, by function."""
    rows = map(str.split, session.report().splitlines()[1:])
    return {row[0]: (int(row[1]), int(row[3])) for row in rows}


def module_with_name(monkeypatch, name):
    module = types.ModuleType(name)
    exec("from scipy.ndimage import gaussian_filter as blur", vars(module))
    monkeypatch.setitem(sys.modules, name, module)
    return module


def test_names_are_replaced_everywhere_and_then_restored(monkeypatch):
    earlier, expected = (
        module_with_name(monkeypatch, "earlier"),
        scipy.ndimage.gaussian_filter(IMAGE, 2),
    )
    with syclten.accelerate() as outer:
        later = module_with_name(monkeypatch, "later")
        with syclten.accelerate() as inner:
            assert_matches(earlier.blur(IMAGE, 2), expected)
        kept = later.blur
        assert_matches(kept(input=IMAGE, sigma=2), expected)
        assert pickle.loads(pickle.dumps(kept)) is kept
    assert earlier.blur is later.blur is scipy.ndimage.gaussian_filter is ORIGINAL
    assert_matches(kept(IMAGE, 2), expected, tolerance=0)
    assert counts(outer) == {"ndimage.gaussian_filter": (2, 0)}
    assert counts(inner) == {"ndimage.gaussian_filter": (1, 0)}


def test_threads_may_start_stop_and_call_at_once():
    def work(_):
        with syclten.accelerate():
            return scipy.ndimage.gaussian_filter(IMAGE, 2)

    with syclten.accelerate() as session, ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(12)))
    assert counts(session) == {"ndimage.gaussian_filter": (12, 0)}
    assert len({result.tobytes() for result in results}) == 1
    assert scipy.ndimage.gaussian_filter is ORIGINAL


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: scipy.ndimage.sobel(IMAGE[:9, :9]), "too small"),
        (lambda: scipy.ndimage.sobel(np.ma.array(IMAGE)), "MaskedArray"),
        (lambda: scipy.signal.sosfilt(SECTIONS, IMAGE.astype(np.longdouble)), " data"),
        (lambda: scipy.ndimage.generic_filter(IMAGE, max, 2), "a Python function"),
        (lambda: scipy.ndimage.distance_transform_edt(IMAGE), "no background"),
        (lambda: scipy.ndimage.distance_transform_edt(IMAGE > 0, return_indices=True)[1], "ties"),
        (lambda: scipy.ndimage.maximum_filter(np.where(IMAGE > 0.9, np.nan, IMAGE), 3), "NaN"),
        (lambda: scipy.ndimage.zoom(IMAGE, 1.5, ">f4"), "swapped"),
        (lambda: scipy.ndimage.morphological_laplace(x := IMAGE.copy(), 3, output=x), "overlaps"),
        (lambda: scipy.signal.decimate(random(IMAGE.shape, "u1"), 4), "may wrap"),
    ],
)
def test_what_we_do_not_serve_is_scipys_own(call, cause):
    expected = call()
    with syclten.accelerate() as session:
        np.testing.assert_array_equal(call(), expected, strict=True)
    assert cause in session.report()


def test_errors_and_warnings_are_scipys():
    with syclten.accelerate():
        with pytest.raises(RuntimeError, match="boundary mode not supported") as raised:
            scipy.ndimage.gaussian_filter(IMAGE, 2, mode="odd")
        assert raised.value.__context__ is None
        with pytest.raises(RuntimeError, match="not supported"):
            scipy.ndimage.gaussian_filter(IMAGE.astype("f2"), 2)
        with pytest.raises(RuntimeError, match="not supported"):
            scipy.ndimage.gaussian_filter(IMAGE, 2, output="f2")
        with pytest.raises(TypeError, match="dtype"):
            scipy.signal.sosfilt(SECTIONS, IMAGE, dtype="f4")
        with pytest.warns(UserWarning, match="ignoring size") as seen:
            scipy.ndimage.maximum_filter(IMAGE, 3, np.ones((3, 3)))
        assert len(seen) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: scipy.ndimage.gaussian_filter(IMAGE.T, 2),
        lambda: scipy.signal.sosfilt(SECTIONS, IMAGE, axis=0),
        lambda: scipy.signal.resample_poly(IMAGE.T, 2, 3),
    ],
)
def test_results_are_in_scipys_memory_order(call):
    expected = call()
    with syclten.accelerate() as session:
        result = call()
    assert list(counts(session).values()) == [(1, 0)]
    assert result.strides == expected.strides
    assert_matches(result, expected)


def test_the_command_runs_a_script_as_python_would(tmp_path):
    (tmp_path / "beside.py").write_text("from scipy.ndimage import gaussian_filter")
    (tmp_path / "script.py").write_text(
        "import sys, numpy, beside\n"
        "beside.gaussian_filter(numpy.ones((300, 301), 'f4'), 2)\n"
        "print(__name__, sys.argv[1:]); sys.exit(3)"
    )
    finished = run_python(
        "-m", "syclten", "run", "--report", tmp_path / "script.py", "--report", "-m"
    )
    assert (finished.returncode, finished.stdout) == (3, "__main__ ['--report', '-m']\n")
    assert finished.stderr.split()[7:9] == ["ndimage.gaussian_filter", "1"]
    assert "February 2001" in succeeds("-m", "syclten", "run", "-m", "calendar", "2001", "2")


@pytest.mark.parametrize("ending", ["sys.stdout.close()", "sys.stdout = None"])
def test_the_script_may_close_or_replace_its_output(tmp_path, ending):
    (tmp_path / "script.py").write_text(f"import sys\nprint('done', flush=True)\n{ending}")
    finished = run_python("-m", "syclten", "run", tmp_path / "script.py")
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "done\n", "")


def test_the_script_is_the_main_module_to_the_end(tmp_path):
    (tmp_path / "script.py").write_text(
        "import atexit, os, pickle\n"
        "class Own: pass\n"
        "atexit.register(lambda: print(pickle.loads(pickle.dumps(Own)) is Own))\n"
        "print(os.path.isabs(__file__)); 1 / 0"
    )
    finished = run_python("-m", "syclten", "run", os.path.relpath(tmp_path / "script.py"))
    assert (finished.returncode, finished.stdout) == (1, "True\nTrue\n")
    assert "script.py" in finished.stderr.splitlines()[1]


def test_the_extension_for_notebooks():
    pytest.importorskip("IPython")
    script = """
        from IPython import InteractiveShell
        for line in [
            "import numpy; from scipy.ndimage import sobel; own = sobel",
            "%load_ext syclten",
            "sobel(numpy.ones(9));",
            "%syclten_report",
            "%unload_ext syclten",
            "print(sobel is own)",
        ]:
            InteractiveShell.instance().run_cell(line).raise_error()
    """
    assert succeeds(script=script).endswith("too small to gain (1)\nTrue\n")
