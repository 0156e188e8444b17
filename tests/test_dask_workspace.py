"""The host memory that the tasks of a filter reuse."""

import pickle
import weakref

import numpy as np
import pytest
import scipy.ndimage

from syclten import ndimage
from syclten._dask.workspace import Workspace
from tests.dask_arrays import assert_computes, chunked
from tests.targets import random

LAYOUT = (512, 1024), np.dtype("f4"), (0, 1)


@pytest.mark.no_device
def test_memory_is_reused_only_after_its_last_view():
    workspace = Workspace()
    view = workspace.empty(*LAYOUT)[:1].T
    address = view.ctypes.data
    other = workspace.empty(*LAYOUT)
    assert not np.shares_memory(view, other)
    del view
    assert workspace.empty(*LAYOUT).ctypes.data == address


@pytest.mark.no_device
def test_spare_memory_is_neither_sent_nor_kept_by_a_result():
    workspace = Workspace()
    result = workspace.empty(*LAYOUT)
    workspace.empty(*LAYOUT)
    assert len(pickle.dumps(workspace)) < 1000
    alive = weakref.ref(workspace)
    del workspace
    assert alive() is None
    del result


@pytest.mark.parametrize("chunks", [(20, -1, -1), (40, 96, -1)])
def test_results_in_reused_memory_stay_intact(sycl, order, chunks):
    a = np.asarray(random((120, 192, 128)), order=order)
    twice = ndimage.gaussian_filter(ndimage.gaussian_filter(chunked(a, chunks), 1), 1, mode="wrap")
    expected = scipy.ndimage.gaussian_filter(scipy.ndimage.gaussian_filter(a, 1), 1, mode="wrap")
    assert_computes(twice, expected)
