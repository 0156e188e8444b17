"""A pytest plugin under which other projects' tests run accelerated: `make test-downstream`.

Every call that we support is served, however small.
"""

import sys

import syclten
from syclten._accelerate import rules

rules.FEWEST, rules.FEWEST_OF = 0, {}
for name, rule in list(rules.BEFORE.items()):
    if rule in rules.FOR_SPEED:
        del rules.BEFORE[name]
session = syclten.accelerate()


def pytest_configure(config):
    """SciPy's tests look its functions up in a table."""
    table = vars(sys.modules["scipy._lib._array_api"]).get("xp_capabilities_table", {})
    for theirs, own in sys.modules["syclten._accelerate.session"]._pairs():
        if theirs in table:
            table[own] = table[theirs]


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(session.report())
