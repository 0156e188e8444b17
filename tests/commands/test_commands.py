"""`python -m syclten`, as a user runs it."""

import logging
import os

import numpy as np
import pytest

import syclten
from syclten._commands import samples
from syclten._compiler import cache
from tests.targets import run_python


def command(*arguments, **environment):
    return run_python("-m", "syclten", *arguments, SYCLTEN_SCHEDULE="", **environment)


def test_info_lists_every_device():
    finished = command("info")
    assert finished.returncode == 0
    for device in syclten.devices():
        assert f"{device.backend} {device.kind}: {device.name}" in finished.stdout


def test_the_demo_runs_on_every_device():
    finished = command("demo")
    assert (finished.returncode, finished.stderr) == (0, "")
    assert finished.stdout.count("later calls") == len(syclten.devices())
    assert "results agree" in finished.stdout


def test_a_device_without_its_compiler_is_passed_over(sycl, monkeypatch, capsys):
    from syclten._commands import compilers

    monkeypatch.setattr(compilers.COMPILERS["sycl"], "why_no_compiler", lambda: "run setup")
    assert "sycl" not in {device.backend for device in compilers.ready_devices()}
    assert "run setup" in capsys.readouterr().out
    with pytest.raises(RuntimeError, match="no sycl device is ready"):
        compilers.ready_devices("sycl")


def test_cache_shows_and_clears_kernels_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("SYCLTEN_CACHE_DIR", str(tmp_path))
    for name in "ab":
        cache.write(cache.key(name), cache.Binary("entry", bytes(100_000)))
    (tmp_path / "notes.txt").touch()
    assert "2 entries, 0.2 MB; the limit is 7 MB" in command("cache", SYCLTEN_CACHE_MB="7").stdout
    assert len(list(tmp_path.iterdir())) == 3
    assert command("cache", "--clear").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_after_warm_other_sizes_need_no_compiler(tmp_path):
    finished = command("warm", "patches", "--backend", "native", SYCLTEN_CACHE_DIR=str(tmp_path))
    assert (finished.returncode, finished.stderr) == (0, "")
    script = """
        import sys, numpy as np, syclten
        for x in np.ones((700, 900), "f4"), np.ones((30, 50)):
            syclten.fold_patches(syclten.extract_patches(x, (8, 8), stride=2), x.shape, stride=2)
        print("syclten._compiler.child" in sys.modules)
    """
    later = run_python(script=script, SYCLTEN_CACHE_DIR=str(tmp_path), SYCLTEN_SCHEDULE="")
    assert later.stdout == "False\n"


@pytest.mark.wide
@pytest.mark.parametrize("family", samples.FAMILIES)
def test_each_family_warms_what_its_samples_use(native, family, caplog):
    finished = command("warm", family, "--backend", "native")
    assert (finished.returncode, finished.stderr) == (0, "")
    with caplog.at_level(logging.INFO, "syclten"):
        for sample in samples.FAMILIES[family]:
            for shape in sample.shapes:
                sample.call(np.ones(shape, sample.dtypes[-1]))
    assert not caplog.messages


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["warm", "filter"], {}, "choose from convolution, filters"),
        (["warm"], {"SYCLTEN_CACHE_DIR": os.path.join(__file__, "cache")}, "cannot be created"),
        (["cache"], {"SYCLTEN_CACHE_MB": "plenty"}, "SYCLTEN_CACHE_MB must be"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(arguments, environment, cause):
    finished = command(*arguments, **environment)
    assert finished.returncode in (1, 2)
    assert cause in finished.stderr
    assert "Traceback" not in finished.stderr
