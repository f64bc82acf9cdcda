"""Compares eqsat with `iree-opt --canonicalize --cse`, chunk by chunk, on MLIR files and folders of them.

Both outputs are measured by walking the MLIR itself, not by eqsat's cost model.
"""

import argparse
import contextlib
import math
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from iree.compiler import ir
from iree.compiler.tools.binaries import find_tool

import eqsat
from eqsat import mlir
from eqsat.checking import comparison, inputs
from eqsat.checking.running import Runner
from eqsat.cli.files import chunks
from eqsat.egraph.rules import NUMERICS
from eqsat.interpret import CannotRun, Undefined
from eqsat.interpret.machine import check_runnable
from eqsat.ir.elements import ELEMENTS

DRAWS = 50
MAX_DRAWN = 2**22  # elements; the weights of a whole model would fill the memory
STRUCTURE = re.compile(r"builtin\.module|func\.(func|return)")
CONSTANTS = re.compile(r"arith\.constant|tosa\.const(_shape)?|ub\.poison")
WRITERS = re.compile(r"(tosa|tensor|vector|arith|math)\.\w+")
VIEWS = re.compile(r"tosa\.reshape|vector\.shape_cast|tensor\.(cast|collapse_shape|expand_shape|reshape|empty)")
REGISTER_OPS = re.compile(
    r"(arith|ub|tosa)\.\w+|vector\.(broadcast|shape_cast|transpose|shuffle|(extract|insert)(_strided_slice)?"
    r"|(from|to)_elements|(de)?interleave|step|bitcast|(multi_)?reduction)"
)
MEMORY_OR_SCALABLE = re.compile(r"memref<|vector<[\dx]*\[")


class Size(NamedTuple):
    ops: int  # other than constants
    elements: int  # written by tosa, tensor, vector, arith and math ops; an unknown extent counts as 1


class Row(NamedTuple):
    name: str
    source: Size
    peer: Size
    ours: Size
    seconds: float
    optimized: str
    fault: str  # how the peer's output differs from its input, where it has fewer ops than ours


def parse(text: str) -> Any:
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse(text, context)


def walk(op: Any) -> Iterator[Any]:
    yield op
    for region in op.regions:
        for block in region:
            for inner in block:
                yield from walk(inner.operation)


def elements(type: Any) -> int:
    return math.prod(max(extent, 1) for extent in type.shape) if getattr(type, "has_rank", False) else 1


def measure(text: str) -> Size:
    module = parse(text)
    ops = [op for op in walk(module.operation) if not (STRUCTURE.fullmatch(op.name) or CONSTANTS.fullmatch(op.name))]
    writers = (op for op in ops if WRITERS.fullmatch(op.name) and not VIEWS.fullmatch(op.name))
    return Size(len(ops), sum(elements(result.type) for op in writers for result in op.results))


def uses_only_registers(module: Any) -> bool:
    names = {op.name for op in walk(module.operation) if not STRUCTURE.fullmatch(op.name)}
    return bool(names) and all(map(REGISTER_OPS.fullmatch, names)) and not MEMORY_OR_SCALABLE.search(str(module))


def canonicalize(text: str, peer: str) -> str:
    """The generic form is the one that every version reads."""
    generic = parse(text).operation.get_asm(print_generic_op_form=True)
    command = [peer, "--canonicalize", "--cse", "--mlir-print-op-generic", "--allow-unregistered-dialect"]
    return subprocess.run(command, input=generic, capture_output=True, text=True, check=True).stdout


def fault(text: str, canonical: str) -> str:
    """The first difference that the interpreter finds between the two, in words, or nothing."""
    generator, after = np.random.default_rng(0), mlir.read(canonical).functions
    for name, old in mlir.read(text).functions.items():
        types = [argument.type for argument in old.blocks[0].arguments] if old.blocks else []
        can_draw = all(type.element in ELEMENTS for type in types) and sum(each.size for each in types) <= MAX_DRAWN
        for mood in ("tame", "biting") * DRAWS if old.blocks and can_draw else ():
            drawn = inputs.draw_arguments(generator, types, mood)
            with contextlib.suppress(CannotRun, Undefined):
                check_runnable(old)
                outputs = [Runner().outputs(function, drawn, False) for function in (old, after[name])]
                if found := comparison.first_difference(outputs[0], outputs[1], comparison.Standard(one_way=True)):
                    return f"{found}, for {', '.join(map(comparison.shown, drawn))}"
    return ""


def compare(name: str, text: str, peer: str, numerics: str) -> Row:
    start = time.process_time()
    optimized = eqsat.optimize(text, numerics=numerics).mlir
    seconds = time.process_time() - start
    canonical = canonicalize(text, peer)
    theirs, ours = measure(canonical), measure(optimized)
    return Row(
        name, measure(text), theirs, ours, seconds, optimized, fault(text, canonical) if theirs.ops < ours.ops else ""
    )


def cases(paths: list[Path], registers_only: bool) -> Iterator[tuple[str, str]]:
    for file in (file for path in paths for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])):
        for lines_before, chunk in chunks(file.read_text()):
            place = f"{file.name}:{lines_before + 1}"
            try:
                module = parse(chunk)
            except ir.MLIRError:
                print(f"{place}: skipped, because MLIR does not read it", file=sys.stderr)
                continue
            if uses_only_registers(module) or not registers_only:
                yield " ".join([place, *re.findall(r"func\.func (?:\w+ )?(@\w+)", str(module))[:1]]), chunk


def report(rows: list[Row], every_row: bool) -> None:
    print(f"{'':60}{'ops: input':>11}{'peer':>6}{'eqsat':>6}{'elements: input':>17}{'peer':>12}{'eqsat':>12}  CPU s")
    for name, source, peer, ours, seconds, _, wrong in rows:
        if every_row or ours.ops > peer.ops or ours.elements > peer.elements:
            written = f"{source.elements:17}{peer.elements:12}{ours.elements:12}"
            print(f"{name[:59]:60}{source.ops:11}{peer.ops:6}{ours.ops:6}{written}{seconds:7.2f}")
        if wrong:
            print(f"    the peer changes the results: {wrong[:200]}")
    print(f"{len(rows)} cases, {sum(row.seconds for row in rows):.1f} CPU seconds in eqsat")
    for unit, index in (("ops", 0), ("elements", 1)):
        matched, idle = (
            sum(getattr(row, side)[index] <= row.peer[index] for row in rows) for side in ("ours", "source")
        )
        fewer = sum(row.ours[index] < row.peer[index] for row in rows)
        print(f"no more {unit} than the peer: {matched}, of which fewer: {fewer} (doing nothing: {idle})")
    print(f"the peer has fewer ops, but changes the results: {sum(bool(row.fault) for row in rows)}")
    gains = [row.peer.elements / row.ours.elements for row in rows if row.peer.elements and row.ours.elements]
    if gains:
        print(f"the peer writes {statistics.geometric_mean(gains):.3f}x the elements (geometric mean)")


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--peer", default=find_tool("iree-opt"), help="an iree-opt or mlir-opt (default: IREE 3.11's)")
    parser.add_argument("--numerics", choices=NUMERICS, default="standard")
    parser.add_argument("--all", action="store_true", help="list every case, not only those where the peer does better")
    return parser


def main() -> None:
    parser = common_arguments(__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--registers-only", action="store_true", help="only arith, ub, tosa and vector's register ops")
    options = parser.parse_args()
    rows = []
    for name, text in cases(options.paths, options.registers_only):
        try:
            rows.append(compare(name, text, options.peer, options.numerics))
        except (subprocess.CalledProcessError, ir.MLIRError):
            print(f"{name}: skipped, because the peer fails on it or MLIR does not read its output", file=sys.stderr)
    report(rows, options.all)


if __name__ == "__main__":
    main()
