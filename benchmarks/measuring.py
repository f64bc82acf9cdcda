"""Runs commands side by side, for their time and memory."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from iree.compiler.tools.binaries import find_tool

EQSAT = [Path(sys.executable).with_name("eqsat"), "opt"]
CANONICALIZER = [find_tool("iree-opt"), "--canonicalize", "--cse"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    stderr: str


def run(command, max_seconds=1800, max_megabytes=None):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (max_seconds, max_seconds))
        if max_megabytes:
            resource.setrlimit(resource.RLIMIT_DATA, (max_megabytes << 20, max_megabytes << 20))

    with tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=stderr, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, process.returncode, stderr.read())


def side_by_side(commands, repeats):
    """Each command's median run. They take turns, so that a busy spell slows them alike."""
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    for each in (each for runs in rounds for each in runs if each.status):
        sys.exit(f"a command failed: {each.stderr}")
    return [statistics.median_low(runs) for runs in zip(*rounds, strict=True)]


def timed(function, *arguments, **keywords):
    start = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - start, result
