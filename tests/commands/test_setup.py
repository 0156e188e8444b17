"""`python -m syclten setup`, with real pip and a wheel made here."""

import hashlib
import shutil
import subprocess
import zipfile

import pytest

from syclten._commands import setup
from syclten._compiler.process import Compiler
from syclten._core.errors import CompileError
from syclten._runtimes.sycl import toolchain

pytestmark = pytest.mark.no_device


@pytest.fixture
def pin(tmp_path, monkeypatch):
    """Makes this a Python that needs the private folder, with one small wheel to go in it."""
    pytest.importorskip("pip")
    wheel = tmp_path / "part-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("part/__init__.py", "")
        archive.writestr(
            "part-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: part\nVersion: 1.0\n"
        )
        archive.writestr("part-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("part-1.0.dist-info/RECORD", "")
    pins = [toolchain.Pin("part", "1.0", hashlib.sha256(wheel.read_bytes()).hexdigest())]
    for name, value in {
        "XDG_DATA_HOME": tmp_path,
        "PIP_FIND_LINKS": tmp_path,
        "PIP_NO_INDEX": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(toolchain, "wheels", lambda: {"3.11": pins})
    monkeypatch.setattr(setup, "installed_version", lambda name: "1")
    return pins


def test_until_it_has_run_the_compiler_names_the_command(pin):
    compiler = Compiler("sycl", "spir64", None, toolchain.why_no_compiler)
    with pytest.raises(CompileError, match="python -m syclten setup"):
        compiler._compile(None)


def test_it_can_be_interrupted_and_repeated(pin, monkeypatch):
    folder, run = toolchain.private_folder(), subprocess.run
    (folder.parent / "partial-of-a-killed-run").mkdir(parents=True)

    def interrupted(*arguments, **options):
        run(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        setup.run()
    assert [entry.name for entry in folder.parent.iterdir()] == ["lock"]
    assert toolchain.why_no_compiler()

    monkeypatch.setattr(subprocess, "run", run)
    assert setup.run() == 0
    assert (folder / "part").is_dir()
    assert toolchain.why_no_compiler() is None

    shutil.rmtree(folder / "part")
    assert toolchain.why_no_compiler()
    assert setup.run() == 0
    assert (folder / "part").is_dir()

    monkeypatch.setattr(subprocess, "run", interrupted)
    assert setup.run() == 0


def test_a_wheel_with_another_hash_is_refused(pin):
    pin[0] = pin[0]._replace(sha256="0" * 64)
    with pytest.raises(CompileError, match="could not fetch"):
        setup.run()
    assert not toolchain.private_folder().exists()
