import os
from collections import Counter

# Before anything imports JAX: stay on the CPU, and keep libtpu from looking for a cloud metadata server.
os.environ.update(JAX_PLATFORMS="cpu", TPU_SKIP_MDS_QUERY="1")
os.environ["EQSAT_CACHE"] = "off"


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
