"""Large arrays with an axis that does not fill a CPU's packet, or its tile."""

from functools import partial

import numpy as np
import pytest

import syclten
from tests.targets import assert_matches, random


@pytest.mark.parametrize("dtype", ["f4", "u1", "f8", "?"])
@pytest.mark.parametrize("shape", [(31, 401, 7), (1, 9001, 11), (2001, 50, 1)], ids=str)
def test_reductions_and_scans(cpu, shape, dtype):
    x = random(shape, dtype)
    for name in ("sum", "max", "argmax", "cumsum"):
        cpu.check(
            partial(getattr(syclten, name), cpu.put(x), 1), getattr(np, name)(x, 1), "C", 1e-4
        )


@pytest.mark.parametrize("width", [6, 13])
def test_a_product_in_place_keeps_a_nan_to_its_line(cpu, width):
    x = 1 + random((400, 30, width)) / 100
    x[7, 3, -1] = np.nan
    given = cpu.put(x)
    assert_matches(syclten.cumprod(given, 1, out=given), x.cumprod(1))
