#!/usr/bin/env python3
"""Fail if a benchmark kernel comes out dearer than its stored output, or with a form that its chip does not accept.

    guard.py --chip v5e --suite kernels --only head
    guard.py --chip v5e --only '^kv_split$' --diff

Needs no libtpu: every cost is a prediction. `written` is the input's, `recorded` the stored output's when it was
stored, `stored` the same text's under today's model, and `today` that of today's output, which may exceed neither.
"""

import argparse
import difflib
import functools
import multiprocessing
import os
import re
import runpy
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

os.environ.update(TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu")

from store import Key, Record, Store

import eqsat
from eqsat.extract.targets import target_named
from eqsat.extract.tpu.constants import CHIPS
from eqsat.pipeline.costs import breakdown, describe

HERE = Path(__file__).parent
SUITES = ("kernels", "more_kernels", "mixed_kernels", "production")
COSTS_ONLY = ("production",)  # their text is JAX's


class Row(NamedTuple):
    key: Key
    record: Record | None
    written: float
    stored: float
    today: float
    nodes: int
    stop_reason: str
    refused: list[str]
    input: str
    stored_output: str | None
    output: str

    @property
    def is_changed(self):
        return self.output != self.stored_output if self.stored_output else self.today != self.stored

    @property
    def faults(self):
        faults = [f"ILLEGAL {form}" for form in self.refused]
        if self.record is None:
            return [*faults, "NOT STORED"]
        if self.today > self.stored:
            return [*faults, "DEARER"]
        return faults + ["DEARER THAN RECORDED"] * (self.today > self.record.optimized)


@functools.cache
def kernels_of(suite):
    return runpy.run_path(str(HERE / f"{suite}.py"))["KERNELS"]


def lowered(key):
    import mosaic  # imports JAX, which stored inputs do without

    return mosaic.modules_of(kernels_of(key.suite)[key.kernel], key.chip)


def cost(texts, target):
    return round(sum(breakdown(eqsat.parse(text), target).cost for text in texts), 2)


def refused_ops(before, after, target):
    """As in extraction, the input's own forms and their kin are taken on trust."""
    own = {op.form for op in before.body.walk()}
    kin = set(map(target.kinship, own)) - {None}
    new = [op for op in after.body.walk() if op.form not in own]
    return [describe(op) for op in new if not target.accepts(op.form) and target.kinship(op.form) not in kin]


def most_nodes(result):
    rounds = [each for history in result._outcome.histories for each in history]
    return max((step.nodes for each in rounds for step in each.saturated.iterations), default=0)


def measure(store, chips, lowers, name):
    texts, saturate, rows = store.texts(*name), functools.cache(eqsat.saturate), []
    for chip in chips:
        key, target = Key(*name, chip), target_named(f"tpu-{chip}")
        inputs = lowered(key) if lowers or f"input:{chip}" not in texts else [texts[f"input:{chip}"]]
        results = [saturate(text).extract(target) for text in inputs]
        outputs = [result.mlir for result in results]
        source, written = "".join(inputs), cost(inputs, target)
        is_stale = texts.get(f"input:{chip}", source) != source
        record, kept = (None, None) if is_stale else (store.records.get(key), texts.get(f"output:{chip}"))
        if kept:
            stored = cost([kept], target)
        else:  # without its text, the recorded gain is what must hold
            stored = round(written * record.optimized / record.written, 2) if record else written
        refused = [
            op
            for text, result in zip(inputs, results, strict=True)
            for op in refused_ops(eqsat.parse(text), result.program, target)
        ]
        largest = max(results, key=most_nodes)
        costs, search = (written, stored, cost(outputs, target)), (most_nodes(largest), largest.stop_reason)
        rows.append(Row(key, record, *costs, *search, sorted(set(refused)), source, kept, "".join(outputs)))
    return rows


def show(row, with_diff):
    recorded = row.record.optimized if row.record else float("nan")
    costs = "".join(f"{each:10.1f}" for each in (row.written, recorded, row.stored, row.today))
    verdict = "; ".join(row.faults) or ("changed" if row.is_changed else "same")
    name = f"{row.key.suite}/{row.key.kernel}"
    print(f"{name:38}{row.key.chip:4}{costs}{row.today / row.stored:7.3f}{row.nodes:8}  {row.stop_reason:16}{verdict}")
    if with_diff:
        sides = (text.splitlines(keepends=True) for text in (row.stored_output or row.input, row.output))
        sys.stdout.writelines(difflib.unified_diff(*sides, "stored" if row.stored_output else "input", "today"))
    sys.stdout.flush()


def summarize(rows):
    print("\npredicted gain, as a geometric mean: stored, today")
    for suite in dict.fromkeys(row.key.suite for row in rows):
        cells = []
        for chip in dict.fromkeys(row.key.chip for row in rows):
            group = [row for row in rows if (row.key.suite, row.key.chip) == (suite, chip)]
            stored = statistics.geometric_mean(row.written / row.stored for row in group)
            today = statistics.geometric_mean(row.written / row.today for row in group)
            cells.append(f"{chip} {stored:.3f}, {today:.3f}")
        print(f"{suite:16}{'    '.join(cells)}")
    changed, failed = sum(row.is_changed for row in rows), sum(bool(row.faults) for row in rows)
    print(f"{len(rows)} outputs: {changed} changed, {failed} failed. The TPU compiler was not run.")


def update(store, rows):
    for row in rows:
        suite, kernel, chip = row.key
        is_same = row.record and not row.is_changed
        store.records[row.key] = Record(row.written, row.today, row.record.evidence if is_same else "predicted")
        if suite not in COSTS_ONLY:
            texts = {f"input:{chip}": row.input, f"output:{chip}": row.output}
            store.save_texts(suite, kernel, store.texts(suite, kernel) | texts)
    store.save_records()


def reprice(store, rows):
    store.records |= {
        row.key: row.record._replace(written=row.written, optimized=row.stored) for row in rows if row.record
    }
    store.save_records()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chip", nargs="+", choices=CHIPS, default=CHIPS)
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--only", type=re.compile, default="", help="a regular expression on kernel names")
    parser.add_argument("--diff", action="store_true", help="show how each output differs from the stored one")
    parser.add_argument("--changed", action="store_true", help="list only the outputs that changed or failed")
    parser.add_argument("--lower", action="store_true", help="lower the kernels again; a new or edited one fails")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--store", type=Path, default=HERE / "stored")
    writing = parser.add_mutually_exclusive_group()
    writing.add_argument("--update", action="store_true", help="lower them again, and store today's outputs")
    writing.add_argument("--reprice", action="store_true", help="keep the stored outputs, and record today's prices")
    options = parser.parse_args()

    store = Store(options.store)
    lowers = options.lower or options.update
    if lowers:
        names = [(suite, kernel) for suite in options.suite for kernel in sorted(kernels_of(suite))]
    else:
        names = dict.fromkeys(key[:2] for suite in options.suite for key in store.records if key.suite == suite)
    names = [name for name in names if options.only.search(name[1])]
    if not names:
        parser.error(f"no kernel matches {options.only.pattern}")

    headings = "".join(f"{each:>10}" for each in ("written", "recorded", "stored", "today"))
    print(f"{'kernel':38}chip{headings}{'ratio':>7}{'e-nodes':>8}  {'stop':16}output")
    rows, work = [], functools.partial(measure, store, options.chip, lowers)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        for measured in (pool.map if options.jobs > 1 else map)(work, names):
            rows += measured
            for row in measured:
                if not options.changed or row.faults or row.is_changed:
                    show(row, options.diff)
    summarize(rows)
    if options.update:
        if any(row.refused for row in rows):
            return "nothing was stored, since an output has a form that its chip does not accept"
        update(store, rows)
    elif options.reprice:
        reprice(store, rows)
    return int(not (options.update or options.reprice) and any(row.faults for row in rows))


if __name__ == "__main__":
    sys.exit(main())
