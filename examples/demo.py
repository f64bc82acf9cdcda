"""Optimizes each program in this folder, and shows it before and after, with the rules used. Then it times a model."""

import re
from pathlib import Path

import decode_step

import eqsat

for path in sorted(Path(__file__).parent.glob("*.mlir")):
    text = path.read_text()
    named = re.search(r"^// Target: (\S+)", text, re.MULTILINE)
    target = named[1] if named else "generic"
    result = eqsat.optimize(path, target)
    print(f"{f' {path.name} ':=^100}\n\n--- before\n{text}\n--- after\n{result.mlir}")
    print(f"--- cost on {target}: {result.cost_before:,.0f} -> {result.cost_after:,.0f}")
    print(f"--- rules\n{result.explain()}")
    print(*result.assumptions, sep="\n", end="\n\n")

print(f"{' decode_step.py ':=^100}\n")
decode_step.race()
