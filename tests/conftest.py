import importlib.metadata
import os
import re
from collections import Counter

import hypothesis
import pytest

# Before anything imports JAX: stay on the CPU, and keep libtpu from looking for a cloud metadata server.
os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")
os.environ["EQSAT_CACHE"] = "off"

# Seeded, quick, and with no check that depends on the time.
hypothesis.settings.register_profile(
    "quick",
    max_examples=10,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("quick")

# The tests that need Triton's dialect, or the very Mosaic that one release writes.
PINNED = re.compile(r"triton|blockif|tests/lifting/|test_launches|test_guard", re.IGNORECASE)
PINNED_JAX = "0.12.1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    is_installed = importlib.metadata.version("jaxlib") == PINNED_JAX
    for item in items:
        if PINNED.search(item.nodeid):
            item.add_marker("pinned")
        if item.get_closest_marker("pinned") and not is_installed:
            item.add_marker(pytest.mark.skip(reason="needs the JAX of the extra `triton`, which `make test` gives it"))


def pytest_terminal_summary(terminalreporter):
    """The number of instances that test_rules.py checked for each rule."""
    counts = Counter()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, instances in (value for key, value in report.user_properties if key == "instances"):
            counts[name] += instances
    if counts:
        terminalreporter.section(f"{counts.total():,} instances checked, of {len(counts)} rules")
        column = max(map(len, counts))
        cells = [f"{name:<{column}} {count:>5}" for name, count in sorted(counts.items())]
        for row in range(0, len(cells), 2):
            terminalreporter.line("    ".join(cells[row : row + 2]))
