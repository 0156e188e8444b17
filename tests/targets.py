"""A device under test, and the checks that every operation's tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
DTYPES = [
    np.dtype(name)
    for name in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
]
TOLERANCES = {"float16": 2e-3, "float32": 1e-5, "complex64": 1e-5}
POISON = 77


def random(shape, dtype="f4", seed=0):
    """Integers over their whole range, so that sums wrap; floats of both signs."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.2)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = rng.uniform(-1, 2, shape)
    return np.asarray(
        values + 1j * rng.uniform(-1, 2, shape) if dtype.kind == "c" else values, dtype
    )


def to_host(array):
    if isinstance(array, np.ndarray | np.generic):
        return np.asarray(array)
    return array.asnumpy() if hasattr(array, "asnumpy") else array.get()


def assert_matches(result, expected, tolerance=None):
    """Shape, dtype and values. Floats may differ by rounding at the scale of the largest."""
    result, expected = to_host(result), np.asarray(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind not in "fc" or tolerance == 0:
        np.testing.assert_array_equal(result, expected)
        return
    tolerance = tolerance or TOLERANCES.get(expected.dtype.name, 1e-13)
    scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    np.testing.assert_allclose(result, expected, rtol=tolerance, atol=tolerance * scale)


class Target(NamedTuple):
    device: Any
    schedule: str | None

    def __str__(self):
        return f"{self.device.backend}-{self.device.kind}-{self.schedule or 'default'}"

    @property
    def xp(self):
        return sys.modules[type(self.put([0])).__module__.partition(".")[0]]

    def put(self, array, order="C"):
        array = np.asarray(array)
        if order == "F":
            return self.put(array.T).transpose()
        return self.device.asarray(np.array(array, order="C"))

    def check(self, operation, expected, order="C", tolerance=None):
        """`operation(out=...)` must fill the middle of a poisoned array, and nothing else."""
        expected = np.asarray(expected)
        wanted = np.full([n + 3 for n in expected.shape], POISON).astype(expected.dtype)
        whole, middle = self.put(wanted, order), (*(slice(1, 1 + n) for n in expected.shape), ...)
        out = whole[middle]
        assert operation(out=out) is out
        assert_matches(out, expected, tolerance)
        wanted[middle] = to_host(out)
        np.testing.assert_array_equal(to_host(whole), wanted)
        assert_matches(operation(out=None), expected, tolerance)


def run_python(*arguments, script=None, **environment):
    """Run a fresh interpreter, without the variable that importing syclten sets."""
    inherited = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
    arguments = ("-c", textwrap.dedent(script)) if script else arguments
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env={**inherited, "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]), **environment},
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )


def succeeds(*arguments, **options):
    finished = run_python(*arguments, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout
