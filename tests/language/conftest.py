import pytest

from syclten._compiler import sources
from tests.language import probes


@pytest.fixture(autouse=True)
def keyed_by_the_probes(monkeypatch):
    monkeypatch.setattr(sources, "digest", probes.digest)
