"""Long products with few results, whose panels have rows shorter than a packet."""

import numpy as np
import pytest

import syclten
from syclten._ops.contract.specs import ContractionSpec
from tests.targets import assert_matches, random


@pytest.mark.parametrize("orders", ["CC", "CF", "FC"])
@pytest.mark.parametrize(("m", "k", "n"), [(3, 5003, 3), (5, 301, 7), (2, 1000, 12), (6, 17, 3)])
def test_any_layout(cpu, m, k, n, orders):
    a, b = random((m, k)), random((k, n))
    result = syclten.matmul(*map(cpu.put, (a, b), orders), method="tiled")
    assert_matches(result, (a.astype("f8") @ b).astype("f4"))


def test_only_rows_that_adjoin_are_read_in_packets(cpu, launches):
    x = random((1001, 4))
    x[:, 3] = np.nan
    expected = (x[:, :3].T.astype("f8") @ x[:, :3]).astype("f4")
    dense, sliced = cpu.put(x[:, :3].copy()), cpu.put(x)[:, :3]
    assert_matches(syclten.matmul(dense.T, sliced, method="tiled"), expected)
    (spec,) = (launch.spec for launch in launches if isinstance(launch.spec, ContractionSpec))
    assert (spec.left.rows_adjoin, spec.right.rows_adjoin) == (True, False)
