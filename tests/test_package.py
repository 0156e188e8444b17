"""The package as a user first meets it: import, commands, examples and docs."""

import doctest
import re

import numpy as np
import pytest

import syclten
from benchmarks.pipelines import MODULES
from tests.targets import ROOT, assert_matches, run_python, succeeds


@pytest.mark.no_device
def test_importing_is_light():
    script = """
        import sys, syclten
        syclten.ndimage.sobel, syclten.signal.convolve
        print({"dpnp", "dpctl", "numba", "cupy", "scipy", "dask"} & set(sys.modules))
    """
    assert run_python(script=script).stdout == "set()\n"


@pytest.mark.no_device
def test_one_filter_does_not_import_every_family():
    script = """
        import sys
        from syclten.ndimage import gaussian_filter
        from syclten.signal import convolve, decimate, sosfilt
        others = "_ops.label _ops.rank _ops.stencil _ops.reduce _lazy".split()
        print({f"syclten.{name}" for name in others} & set(sys.modules))
    """
    assert run_python(script=script).stdout == "set()\n"


def test_numpy_arrays_need_no_dpnp(native):
    script = """
        import sys, syclten
        print(syclten.cumsum([1, 2]), "dpnp" in sys.modules)
    """
    assert run_python(script=script).stdout == "[1 3] False\n"


PUBLIC = [
    (module, name)
    for module in (syclten, syclten.ndimage, syclten.signal)
    for name in module.__all__
    if name not in ("ndimage", "signal")
]


@pytest.mark.parametrize(("module", "name"), PUBLIC, ids=lambda x: getattr(x, "__name__", x))
def test_docstring_examples(native, module, name):
    names = {"syclten": syclten, "ndimage": syclten.ndimage, "signal": syclten.signal, "np": np}
    function = getattr(module, name)
    (examples,) = doctest.DocTestFinder(recurse=False).find(function, name, globs=names)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed


@pytest.mark.wide
def test_a_fork_would_wait_for_every_import_within_a_call(native):
    pytest.importorskip("dask.array")
    script = """
        import doctest, sys, traceback
        import llvmlite, numpy as np, syclten  # the first is also sought without being imported
        from syclten import ndimage, signal
        from syclten._core.forks import importing

        class Watcher:
            def find_spec(self, name, *_):
                if not importing._is_owned():
                    for frame, line in traceback.walk_stack(None):
                        if (caller := frame.f_globals.get("__name__", "")).startswith("syclten"):
                            return unguarded.append(f"{name} from {caller}:{line}")

        unguarded = []
        sys.meta_path.insert(0, Watcher())
        for module in (ndimage, signal, syclten):
            for name in sorted({*module.__all__} - {"devices"}):  # no child can use dpnp or CuPy
                if callable(function := getattr(module, name)):
                    finder = doctest.DocTestFinder(recurse=False)
                    doctest.DocTestRunner().run(*finder.find(function, name, globs=globals()))

        import dask.array
        syclten.devices()
        chunks = dask.array.ones((4, 4), chunks=2)
        ndimage.mean(ndimage.sobel(chunks), ndimage.label(chunks)[0], [1])
        print(*unguarded)
    """
    assert succeeds(script=script) == "\n"


@pytest.mark.no_device
def test_the_reference_builds_with_every_public_name(tmp_path):
    succeeds("-W", "error", "-m", "pdoc", "syclten", "--docformat", "numpy", "-o", tmp_path)
    for module, name in PUBLIC:
        page = tmp_path / f"{module.__name__.replace('.', '/')}.html"
        assert f'<section id="{name}">' in page.read_text(encoding="utf-8")


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_in_the_docs_runs(native, page):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    if any(re.search("import.* dpnp", block) for block in blocks):
        pytest.importorskip("dpnp")
    finished = run_python(script="\n".join(blocks))
    assert (finished.returncode, finished.stderr) == (0, "")


@pytest.mark.no_device
def test_the_worked_operation_quotes_the_source():
    files = [ROOT / "syclten/_exports.py", *ROOT.glob("syclten/_ops/patches/**/*.py")]
    source = {line for file in files for line in file.read_text().splitlines()}
    page = (ROOT / "docs/add-an-operation.md").read_text()
    quoted = "".join(re.findall(r"```py\n(.*?)```", page, re.DOTALL)).splitlines()
    assert quoted
    assert {line for line in quoted if line.strip() != "..."} <= source


@pytest.mark.parametrize(
    "name",
    [
        "summed_area_table",
        "moving_average",
        "shortest_paths",
        "patch_denoising",
        "gabor_bank",
        *(pytest.param(name, marks=pytest.mark.wide) for name in MODULES),
        "isotropic_volume",
    ],
)
def test_examples_that_check_themselves(name):
    finished = run_python(ROOT / f"examples/{name}.py")
    assert (finished.returncode, finished.stderr) == (0, "")
    assert "agree" in finished.stdout


def test_edges_example(device, tmp_path):
    ndimage = pytest.importorskip("scipy.ndimage")
    from examples import edges

    photograph = edges.skimage.data.astronaut()
    grey = photograph @ np.array([0.299, 0.587, 0.114])
    for axis in (0, 1):
        grey = ndimage.correlate1d(grey, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="mirror")
    expected = np.hypot(*(ndimage.sobel(grey, axis, mode="nearest") for axis in (0, 1)))
    assert_matches(edges.gradient_magnitude(device.put(photograph)), expected.astype("f4"))

    assert run_python(ROOT / "examples/edges.py", tmp_path / "edges.png").returncode == 0
    assert (tmp_path / "edges.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("clean_and_flatten", "Saved"),
        ("count_coins", "Counted 24 coins"),
        ("gray_scott", "pattern covers"),
        ("clean_recording", "10.0 Hz"),
    ],
)
@pytest.mark.wide
@pytest.mark.no_device
def test_examples_that_draw(name, words, tmp_path):
    finished = run_python(ROOT / f"examples/{name}.py", tmp_path / "picture.png")
    assert (finished.returncode, finished.stderr) == (0, "")
    assert words in finished.stdout
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
