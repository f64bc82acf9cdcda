"""Searches for wrong results among random loads and stores on awkward buffers.

Each program is optimized, and then both versions run in eqsat's interpreter or, with --llvm, under mlir-runner. With
--naive, the rules take different indices for different addresses and lanes for elements, and the search must find that.
"""

import argparse
import functools
import math
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

import eqsat
from eqsat.dsl import RuleSet
from eqsat.egraph.rules import Rule
from eqsat.ir.addresses import row_major

ELEMENTS = {"i32": 4, "i8": 1, "i16": 2, "i1": 1, "i2": 1, "i4": 1, "i3": 1, "i12": 2, "i24": 4}  # and a buffer's bytes
MEMORY, OFFSET = 512, 32  # bytes in all, and elements before a strided buffer's first
BATCH = 50
OF_ADDRESSES = ("no_shared_address", "each_once", "not_packed")  # the guards that --naive drops
OPT, RUNNER = (shutil.which(f"{name}-22") or shutil.which(name) for name in ("mlir-opt", "mlir-runner"))
PASSES = "convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-vector-to-llvm"


class Case:
    """One function of a buffer and two indices, which returns all that it loads."""

    def __init__(self, seed, one_row=False, elements=tuple(ELEMENTS), views=True):
        """LLVM lowers only vectors of `one_row`. With `views`, the buffer may be the result of a cast or a subview."""
        self.name, self.random, self.one_row = f"f{seed}", Random(seed), one_row
        pick = self.random.choice
        self.element = pick([*elements, "i32", "i8"])
        self.shape = pick([(8,), (12,), (2, 2), (2, 4), (3, 2), (4, 4), (3, 4), (2, 2, 2), (2, 3, 2)])
        self.layout = pick(["plain"] * 4 + ["strided"] * 3 + ["unknown strides"] * 2 + ["affine"] * views)
        drawn = (*(pick([0, 1, 1, 2, 3, 4, 6, -2]) for _ in self.shape[1:]), pick([1] * 7 + [2]))
        self.strides = row_major(self.shape) if self.layout == "plain" else drawn
        self.offset = 0 if self.layout == "plain" else OFFSET
        self.is_unknown = [self.random.random() < 0.3 for _ in self.shape]
        self.indices = [pick([0, 1, 1, 2]) for _ in range(2)]
        self.view = pick(["", "", "cast", "subview"]) if views else ""
        self.type, self.lines, self.results = self._type(), [], []
        self.parameter, self.copies = self._viewed(), False
        self._accesses()

    def _type(self, is_static=False):
        extents = "".join(
            "?x" if hide and not is_static else f"{n}x" for n, hide in zip(self.shape, self.is_unknown, strict=True)
        )
        strides = list(map(str, self.strides))
        if self.layout == "plain":
            return f"memref<{extents}{self.element}>"
        if self.layout == "affine" and not is_static:
            axes = [f"d{axis}" for axis in range(len(strides))]
            terms = " + ".join(f"{axis} * {stride}" for axis, stride in zip(axes, strides, strict=True))
            return f"memref<{extents}{self.element}, affine_map<({', '.join(axes)}) -> ({terms} + {OFFSET})>>"
        is_hidden = self.layout == "unknown strides" and not is_static
        strides = ["?"] * len(strides[1:]) + strides[-1:] if is_hidden else strides
        return (
            f"memref<{extents}{self.element}, strided<[{', '.join(strides)}], offset: {'?' if is_hidden else OFFSET}>>"
        )

    def _viewed(self):
        """The type of the parameter, from which the function makes %m."""
        static, rank = self._type(is_static=True), len(self.shape)
        if not self.view:
            return self.type
        source = "%p"
        if self.view == "subview" and self.layout != "plain":
            self.lines.append(
                f"%s = memref.subview %p{[0] * rank} {list(self.shape)} {[1] * rank} : {static} to {static}"
            )
            source = "%s"
        self.lines.append(f"%m = memref.cast {source} : {static} to {self.type}")
        return static

    def _window(self, like):
        """Mostly in step with an earlier one, or no rule could compare the two."""
        pick, chance = self.random.choice, self.random.random
        starts = [pick(["%i", "%j"]) if chance() < 0.25 else f"%c{self.random.randrange(n)}" for n in self.shape]
        starts = [
            old if old in ("%i", "%j") or new in ("%i", "%j") else new
            for old, new in zip(like or starts, starts, strict=True)
        ]
        if chance() < 0.15 or (self.strides[-1] != 1 and chance() < 0.6):
            return starts, ()
        rows = [pick([1, 1, 2]) for _ in self.shape[1:]] if not self.one_row and chance() < 0.4 else []
        return starts, (*rows, pick([1, 2, 2, 3, 4, 4, 8]))

    def _accesses(self):
        windows, loaded = [], {}
        for at in range(self.random.choice([2, 2, 3, 4, 6])):
            is_again = windows[1:] and self.random.random() < 0.5
            starts, sizes = self.random.choice(windows) if is_again else self._window(windows and windows[0][0])
            windows.append((starts, sizes))
            place = f"{'%m' if self.view else '%p'}[{', '.join(starts)}]"
            if self.random.random() < (0.2 if at == 1 else 0.5):
                loaded[sizes] = self._load(f"%v{at}", place, sizes)
            else:
                is_copy = sizes in loaded and self.random.random() < 0.3
                self.copies |= is_copy
                self._store(loaded[sizes] if is_copy else self._constant(f"%v{at}", sizes), place, sizes)
        self._load("%last", f"{'%m' if self.view else '%p'}[{', '.join(windows[0][0])}]", windows[0][1])

    def _value(self, sizes, element=None):
        element = element or self.element
        return f"vector<{''.join(f'{n}x' for n in sizes)}{element}>" if sizes else element

    def _constant(self, name, sizes, element=None, numbers=None):
        top = 2 ** int((element or self.element)[1:])
        numbers = np.reshape(numbers or [self.random.randrange(top) for _ in range(math.prod(sizes))], sizes).tolist()
        self.lines.append(
            f"{name} = arith.constant {f'dense<{numbers}>' if sizes else numbers} : {self._value(sizes, element)}"
        )
        return name

    def _mask(self, sizes):
        """Lines that make a mask, or None. Only a masked access verifies on a row with gaps."""
        if self.random.random() > 0.2 and (self.strides[-1] == 1 or math.prod(sizes) == 1):
            return None
        lanes = [1] * math.prod(sizes) if self.random.random() < 0.6 else None
        return self._constant(f"%mask{len(self.lines)}", sizes, "i1", lanes)

    def _load(self, name, place, sizes):
        type = self._value(sizes)
        if not sizes:
            self.lines.append(f"{name} = memref.load {place} : {self.type}")
        elif mask := self._mask(sizes):
            other, types = self._constant(f"{name}_off", sizes), f"{self.type}, {self._value(sizes, 'i1')}, {type}"
            self.lines.append(f"{name} = vector.maskedload {place}, {mask}, {other} : {types} into {type}")
        else:
            self.lines.append(f"{name} = vector.load {place} : {self.type}, {type}")
        if not sizes or self.random.random() < 0.5:
            self.results.append((name, sizes))
            return name
        part = tuple(self.random.randint(1, n) for n in sizes)
        starts = [self.random.randint(0, n - size) for n, size in zip(sizes, part, strict=True)]
        box = f"offsets = {starts}, sizes = {list(part)}, strides = {[1] * len(part)}"
        self.lines.append(
            f"{name}_part = vector.extract_strided_slice {name} {{{box}}} : {type} to {self._value(part)}"
        )
        self.results.append((f"{name}_part", part))
        return name

    def _store(self, value, place, sizes):
        if not sizes:
            self.lines.append(f"memref.store {value}, {place} : {self.type}")
        elif mask := self._mask(sizes):
            types = f"{self.type}, {self._value(sizes, 'i1')}, {self._value(sizes)}"
            self.lines.append(f"vector.maskedstore {place}, {mask}, {value} : {types}")
        else:
            self.lines.append(f"vector.store {value}, {place} : {self.type}, {self._value(sizes)}")

    @property
    def _returned(self):
        return ", ".join(self._value(sizes) for _, sizes in self.results)

    def __str__(self):
        used = sorted(set(re.findall(r"%c(\d+)", "\n".join(self.lines))))
        lines = [*(f"%c{n} = arith.constant {n} : index" for n in used), *self.lines]
        lines.append(f"return {', '.join(name for name, _ in self.results)} : {self._returned}")
        head = f"func.func @{self.name}(%p: {self.parameter}, %i: index, %j: index) -> ({self._returned}) {{"
        return "\n  ".join([head, *lines]) + "\n}\n"

    def memory(self):
        """The bytes at the start. The padding of each element is zero."""
        size = ELEMENTS[self.element]
        numbers = np.random.default_rng(int(self.name[1:])).integers(2 ** int(self.element[1:]), size=MEMORY // size)
        return numbers.astype(f"<u{size}").view(np.uint8)

    def caller(self):
        """Prints each result, and then the memory."""
        flat, static = f"memref<{MEMORY // ELEMENTS[self.element]}x{self.element}>", self._type(is_static=True)
        layout = f"offset: [{self.offset}], sizes: {list(self.shape)}, strides: {list(self.strides)}"
        raw = f"memref<{MEMORY}xi8>"
        lines = [
            f'memref.global "private" @{self.name}_memory : {raw} = dense<{self.memory().tolist()}> {{alignment = 64}}',
            f"func.func @call_{self.name}() {{",
            *(f"%{name} = arith.constant {n} : index" for name, n in zip("zij", [0, *self.indices], strict=True)),
            f"%raw = memref.get_global @{self.name}_memory : {raw}",
            f"%flat = memref.view %raw[%z][] : {raw} to {flat}",
            f"%static = memref.reinterpret_cast %flat to {layout} : {flat} to {static}",
            f"%p = memref.cast %static : {static} to {self.parameter}",
            f"%r:{len(self.results)} = call @{self.name}(%p, %i, %j)",
            f"  : ({self.parameter}, index, index) -> ({self._returned})",
        ]
        for at, (_, sizes) in enumerate(self.results):
            wide = self._value(sizes, "i64")
            lines += [f"%w{at} = arith.extui %r#{at} : {self._value(sizes)} to {wide}", f"vector.print %w{at} : {wide}"]
        return "\n".join([*lines, f"call @dump(%raw) : ({raw}) -> ()", "return\n}\n"])


DUMP = f"""func.func @dump(%raw: memref<{MEMORY}xi8>) {{
  %z = arith.constant 0 : index
  %all = vector.load %raw[%z] : memref<{MEMORY}xi8>, vector<{MEMORY}xi8>
  vector.print %all : vector<{MEMORY}xi8>
  return
}}
"""


def under_llvm(cases, functions):
    """For each case, its results' bits and then the memory's signed bytes."""
    calls = "".join(f"call @call_{case.name}() : () -> ()\n" for case in cases)
    text = re.sub(r"^module \{\n|^\}\n?\Z", "", functions, flags=re.MULTILINE) if "module {" in functions else functions
    text += "".join([DUMP, *(case.caller() for case in cases), f"func.func @main() {{\n{calls}return\n}}"])
    library = next((Path(RUNNER).resolve().parents[1] / "lib").glob("libmlir_c_runner_utils.*"))
    for command in (
        [OPT, f"--pass-pipeline=builtin.module({PASSES},convert-to-llvm,reconcile-unrealized-casts)"],
        [RUNNER, "--entry-point-result=void", f"--shared-libs={library}"],
    ):
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[:2000]
        text = done.stdout
    printed = (list(map(int, re.findall(r"-?\d+", line))) for line in text.splitlines())
    return [[next(printed) for _ in range(len(case.results) + 1)] for case in cases]


@functools.cache
def naive_rules():
    """Ours, as they would be if a buffer were a plain array of lanes."""

    def naive(rewrite):
        return replace(
            rewrite, guards={name: each for name, each in rewrite.guards.items() if name not in OF_ADDRESSES}
        )

    def restated(rule):
        def function():
            return map(naive, rule.rewrites)

        function.__name__ = rule.name
        return Rule(function, rule.family, rule.dialects, rule.is_fusion)

    return RuleSet.of(restated(rule) if rule.family in ("memory", "masks") else rule for rule in eqsat.default_rules())


def search(seeds, llvm=False, rules=None):
    """The cases that came out wrong, and counts of the rest."""
    cases = [Case(seed, one_row=llvm) for seed in seeds]
    source = "".join(map(str, cases))
    result = eqsat.optimize(source, rules=rules)
    pairs = zip(eqsat.parse(source).functions.values(), result.program.functions.values(), strict=True)
    changed = sum(
        any(op.origin is None for op in new.blocks[0].ops) or len(old.blocks[0].ops) != len(new.blocks[0].ops)
        for old, new in pairs
    )
    if llvm:
        outcomes = zip(cases, under_llvm(cases, source), under_llvm(cases, result.mlir), strict=True)
        wrong, compared = [case for case, before, after in outcomes if before != after], changed
    else:
        report = result.check()
        wrong = [case for case in cases if any(line.startswith(f"@{case.name}:") for line in report.mismatches)]
        compared = len(wrong) + len(report.agreed)
    return wrong, Counter(programs=len(cases), changed=changed, compared=compared, wrong=len(wrong))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--llvm", action="store_true")
    parser.add_argument("--naive", action="store_true")
    options, counts = parser.parse_args(), Counter()
    seeds = range(options.start, options.start + options.count)
    for first in range(0, len(seeds), BATCH):
        wrong, more = search(seeds[first : first + BATCH], options.llvm, naive_rules() if options.naive else None)
        counts.update(more)
        for case in wrong:
            print(f"@{case.name} is wrong on {case.type}" if options.naive else case)
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return bool(counts["wrong"]) != options.naive


if __name__ == "__main__":
    sys.exit(main())
