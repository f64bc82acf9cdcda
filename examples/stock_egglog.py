"""Exports an e-graph, and has egglog build it again in a process that knows nothing of eqsat."""

import subprocess
import sys

import numpy as np

import eqsat

RUNNER = """
import sys
from egglog.bindings import EGraph

graph = EGraph()
graph.parse_and_run_program(sys.stdin.read())  # raises if a check fails
print("egglog agrees:", len(graph.freeze().functions["TransposeOp"].rows), "transposes are in the e-graph")
"""


def centre(x, mean):
    return np.tanh(x.T - mean).T


[export] = eqsat.saturate(eqsat.trace(centre, "tensor<128x512xf32>", "tensor<1x128xf32>")).export()
print(*(line for line in export.egg.splitlines() if line.startswith(("(let $", "(check"))), sep="\n", flush=True)
subprocess.run([sys.executable, "-c", RUNNER], input=export.egg, text=True, check=True)
