"""A fixture for the kernels of wide windows."""

import pytest

from syclten._ops.window import cascades


@pytest.fixture
def no_rivals(monkeypatch, launches):
    """Which the costs might prefer, on arrays as small as these."""
    for name in ("candidates", "joined_candidates"):
        monkeypatch.setattr(cascades, name, lambda *arguments: ())
