"""A pytest plugin under which other projects' tests run accelerated: `make test-downstream`.

Every call that we support is served, however small.
"""

import sys

import syclten
from syclten._accelerate import rules

rules.FEWEST, rules.FEWEST_OF = 0, {}
rules.RULES.clear()
accelerated, each_process = syclten.accelerate(), []


def pytest_configure(config):
    """SciPy's tests look its functions up in a table."""
    table = vars(sys.modules["scipy._lib._array_api"]).get("xp_capabilities_table", {})
    for theirs, own in sys.modules["syclten._accelerate.session"]._pairs():
        if theirs in table:
            table[own] = table[theirs]


def pytest_sessionfinish(session):
    rows = [line.split() for line in accelerated.report().splitlines()[1:]]
    counts = [sum(int(row[column]) for row in rows) for column in (1, 3)]
    getattr(session.config, "workeroutput", {})["calls"] = counts
    each_process.append(counts)


def pytest_testnodedown(node):
    each_process.append(node.workeroutput["calls"])


def pytest_terminal_summary(terminalreporter):
    served, passed_on = map(sum, zip(*each_process, strict=True))
    terminalreporter.write_line(f"syclten served {served:,} calls, and passed on {passed_on:,}")
