"""Holds the buffers that `xla-cpu` expects to be written against those in XLA's compiled text. Nothing is timed."""

import argparse
import math
import re
from collections import Counter
from pathlib import Path

import jax
from jax._src.lib import xla_client
from micro import generated

import eqsat
from eqsat.extract.xla.lowering import lowered
from eqsat.mlir import with_calls_inlined

INSTRUCTION = re.compile(r"^ *(?:ROOT )?%(\S+) = \w+\[([\d,]*)\]\S* ([\w-]+)\(", re.MULTILINE)
TOLERANCE = 0.1


def predicted(text):
    return sum(type.size for type in lowered(eqsat.parse(text).functions["main"].blocks[0]).written)


def compiled(text):
    """Elements that the entry computation's kernels write. An update in place writes next to none."""
    device = jax.devices("cpu")[0]
    program = device.client.compile_and_load(text, xla_client.DeviceList((device,)), xla_client.CompileOptions())
    entry = program.hlo_modules()[0].to_string().partition("\nENTRY")[2]
    return sum(
        math.prod(map(int, re.findall(r"\d+", shape)))
        for name, shape, opcode in INSTRUCTION.findall(entry)
        if opcode not in ("parameter", "constant", "bitcast", "get-tuple-element")
        and "dynamic-update-slice" not in name
    )


def agrees(text):
    """Within a tenth of all that the program takes and writes."""
    taken = sum(value.type.size for value in eqsat.parse(text).functions["main"].blocks[0].arguments)
    written = compiled(text)
    return abs(predicted(text) - written) <= TOLERANCE * (taken + written)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="StableHLO files, in the place of generated programs")
    parser.add_argument("--count", type=int, default=420)
    options = parser.parse_args()
    for path in options.models:
        text = with_calls_inlined(eqsat.parse(path.read_text())).source
        print(f"{path.stem:20}{predicted(text):>14,} predicted{compiled(text):>14,} compiled")
    tried, right = Counter(), Counter()
    for seed in range(0 if options.models else options.count):
        family, program = generated(seed)
        tried[family] += 1
        right[family] += agrees(program.as_text())
    for family, count in tried.items():
        print(f"{family:20}{right[family]:4} of {count}")


if __name__ == "__main__":
    main()
