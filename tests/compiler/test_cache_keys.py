"""A kernel's key covers the source that it uses, and no more."""

import json
import shutil

import numpy as np
import pytest

import syclten
from syclten._arrays.placement import place
from syclten._compiler import sources
from tests.targets import ROOT, random, run_python

CALLS = {
    "scan": lambda x: syclten.cumsum(x, 1),
    "product": lambda x: syclten.matmul(x, x.T, method="tiled"),
}


@pytest.fixture
def keys(device, launches, tmp_path, monkeypatch):
    """A function that gives the key of each call's kernel, from a copy of the source."""
    x, specs = device.put(random((40, 70))), {}
    for name, call in CALLS.items():
        call(x)
        specs[name] = launches[-1].spec
    shutil.copytree(ROOT / "syclten", tmp_path / "syclten", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(sources, "ROOT", tmp_path)
    compiler = place({"x": x}).engine.compiler

    def current():
        for cached in (sources._module, sources._path, sources._contents):
            cached.cache_clear()
        return {name: compiler.key(spec) for name, spec in specs.items()}

    yield current
    monkeypatch.undo()
    current()


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("_ops/lines/kernels/scan.py", {"scan"}),
        ("_ops/lines/kernels/block_scan.py", {"scan"}),
        ("_ops/contract/kernels/panels.py", {"product"}),
        ("_ops/contract/specs.py", {"product"}),
        ("_device/language/ufuncs.py", {"scan", "product"}),
        ("_device/language/arithmetic.py", {"scan", "product"}),
        ("_core/dtypes.py", {"scan", "product"}),
        ("_ops/contract/api.py", set()),
        ("_ops/lines/tuning.py", set()),
        ("_ops/patches/kernels/fold.py", set()),
    ],
)
def test_an_edit_invalidates_its_users_alone(keys, tmp_path, edited, stale):
    before = keys()
    with (tmp_path / "syclten" / edited).open("a") as file:
        file.write("EDITED = True\n")
    assert {name for name, key in keys().items() if key != before[name]} == stale


def test_a_dialect_invalidates_only_its_own_kernels(keys, device, tmp_path):
    for dialect in ("sycl", "cuda"):
        before = keys()
        with (tmp_path / f"syclten/_device/dialect/{dialect}.py").open("a") as file:
            file.write("EDITED = True\n")
        assert (keys() != before) == (dialect == device.device.backend)


def test_the_key_covers_all_that_the_compiler_loads(device, launches):
    x = device.put(np.ones((40, 70), "f4"))
    syclten.cumsum(x, 1)
    compiler, spec = place({"x": x}).engine.compiler, launches[-1].spec
    script = f"""
        import json, sys
        sys.path[:0] = filter(None, [{compiler.toolchain.folder!r}])
        import syclten
        public = set(sys.modules)
        from syclten._device.factories import factory
        factory({spec.factory!r})
        print(json.dumps([name for name in set(sys.modules) - public if "syclten" in name]))
    """
    finished = run_python(
        script=script, _SYCLTEN_DIALECT=compiler.dialect, _SYCLTEN_TARGET=compiler.target
    )
    loaded = set(json.loads(finished.stdout))
    assert len(loaded) > 20
    assert loaded <= sources.used_by(compiler.dialect, spec)


@pytest.mark.no_device
def test_kernels_import_each_other_where_the_key_sees_it():
    paths = [*ROOT.glob("syclten/_device/**/*.py"), *ROOT.glob("syclten/_ops/**/kernels/*.py")]
    hidden = [
        f"{path.name}: {line}"
        for path in paths
        for line in path.read_text().splitlines()
        if line.lstrip().startswith(("import syclten", "from syclten", "from ."))
        and not line.startswith("from syclten")
        and path.parts[-2:] != ("dialect", "__init__.py")
    ]
    assert len(paths) > 40
    assert not hidden
