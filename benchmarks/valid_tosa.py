"""Searches for TOSA that a back end takes before eqsat and not after, by LLVM's own validator.

python benchmarks/valid_tosa.py [--programs 250] [--seed 0] [--unguarded] [FILE...]

It tries every chain of two casts, seeded random programs, and the files. Needs mlir-opt 22.
"""

import argparse
import contextlib
import itertools
import re
import shutil
import subprocess
import sys
from bisect import bisect_right
from collections import Counter
from pathlib import Path
from random import Random
from unittest import mock

import eqsat
from eqsat import mlir
from eqsat.checking.programs import Generator
from eqsat.ir import ops
from eqsat.ir.choices import Choices
from eqsat.mlir import conformance
from eqsat.rulesets import default_rules

OPT = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")
PROFILES = ("pro_int", "pro_fp")
TYPED = ("int4", "int16", "bf16", "fp8e4m3", "fp8e5m2", "mxfp", "int64")
UNTYPED = ("fft", "variable", "controlflow", "doubleround", "inexactround", "dynamic")
FEATURES = frozenset({*PROFILES, *TYPED, *UNTYPED, "1.1", "level none"})
# Needs add up, so a program that needs more than it did fails on one of these: each lacks one feature, or none.
LACKS = ("nothing", *PROFILES, *TYPED, "dynamic", "1.1", "level none")
CAST_ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f8E4M3FN", "f8E5M2")


def complaints(programs, lacking="nothing"):
    """By number, the validator's first complaint about each program that it rejects."""
    features = FEATURES - {lacking} - ({"mxfp", "int64"} if lacking == "1.1" else set())
    target = (
        f"specification_version={'1.1.draft' if '1.1' in features else '1.0'}"
        f" level={'none' if 'level none' in features else '8k'}"
        f" profiles={','.join(features & set(PROFILES))} extensions={','.join(features & {*TYPED, *UNTYPED})}"
    )
    texts = [f"module {{\n{text}\n}}\n" for text in programs] if len(programs) > 1 else programs
    starts = list(itertools.accumulate((text.count("\n") for text in texts), initial=1))
    passes = [f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment"]
    options = ["--mlir-print-op-on-diagnostic=false", "--mlir-disable-threading"]
    command = [OPT, *passes, *options, "-o", "/dev/null"]
    run = subprocess.run(command, input="".join(texts), capture_output=True, text=True, check=False)
    errors = re.findall(r"(?m)^<stdin>:(\d+):\d+: error: (.*)", run.stderr)
    if run.returncode and not errors:
        raise RuntimeError(run.stderr[:2000])
    return {bisect_right(starts, int(line)) - 1: message for line, message in reversed(errors)}


def cast_chains(length=2):
    for elements in itertools.product(CAST_ELEMENTS, repeat=length + 1):
        types = [f"tensor<8x{element}>" for element in elements]
        casts = [f"%{n + 1} = tosa.cast %{n} : ({a}) -> {b}" for n, (a, b) in enumerate(itertools.pairwise(types))]
        yield f"func.func @f(%0: {types[0]}) -> {types[-1]} {{ {' '.join(casts)} return %{length} : {types[-1]} }}"


class ValidGenerator(Generator):
    """Keeps to the ops of the type table. The validator has the last word on whether it did."""

    def _spells(self, form):
        if isinstance(form.kind, ops.ShiftedProduct) and form.result.element != "i32":
            return False  # its shift, which may come to be any constant, has to be 0
        return super()._spells(form) and bool(mlir.spelling(form, frozenset({"tosa"}), FEATURES))


def random_programs(seed, count):
    generator = ValidGenerator("tosa", default_rules())
    for number in range(count):
        function = generator.function("f", Choices(Random(f"{seed}-{number}")))
        with contextlib.suppress(eqsat.EqsatError):  # MLIR's verifier knows more than the generator does
            yield generator.text(function)


def search(programs, guarded=True):
    """How many of the programs are valid, how many of those change, and each that then needs more, with why."""
    invalid = complaints(programs)
    before = [text for number, text in enumerate(programs) if number not in invalid]
    with contextlib.nullcontext() if guarded else mock.patch.object(conformance, "needed_by", lambda *_: frozenset()):
        conformance.shown_by.cache_clear()
        after = [eqsat.optimize(text).mlir for text in before]
    conformance.shown_by.cache_clear()
    changed = [(old, new) for old, new in zip(before, after, strict=True) if new != mlir.write(eqsat.parse(old))]
    olds, news = [old for old, _ in changed], [new for _, new in changed]
    faults = {}
    for lacking in LACKS:
        if rejected := complaints(news, lacking):
            excused = complaints(olds, lacking)
            faults = {olds[number]: why for number, why in rejected.items() if number not in excused} | faults
    return len(before), len(changed), faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="try only these")
    parser.add_argument("--programs", type=int, default=250)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unguarded", action="store_true", help="let eqsat make any op, to see what the search finds")
    options = parser.parse_args()
    groups = {str(path): [path.read_text()] for path in options.files} or {
        "chains of two casts": list(cast_chains()),
        "random programs": list(random_programs(options.seed, options.programs)),
    }
    failed = False
    for name, programs in groups.items():
        valid, changed, faults = search(programs, not options.unguarded)
        print(f"{name}: {valid} valid, {changed} changed, {len(faults)} need more than they did")
        for why, count in Counter(each.partition(", did you")[0] for each in faults.values()).most_common():
            print(f"  {count:4} {why}")
        if faults and not options.unguarded:
            print(min(faults, key=len))
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
