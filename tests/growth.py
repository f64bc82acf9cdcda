"""Ordinary programs whose e-graphs stay small only because of a limit of the schedule on one of the rules named.

Each budget is 1.1 to 2.4 times the nodes that the program needs. benchmarks/soak_guards.py runs them without the limit.
"""

import runpy
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

import mosaic
import numpy as np
from shorthand import function, tosa

import eqsat
from eqsat.rulesets.schedule import schedule


class Case(NamedTuple):
    name: str
    rules: list[str]
    source: str | eqsat.Program
    nodes: int
    numerics: str = "exact"

    def saturated(self, rules):
        limits = eqsat.Limits(nodes=self.nodes)
        return eqsat.saturate(self.source, rules=rules, numerics=self.numerics, limits=limits)

    def fits(self, rules):
        """Saturation checks its budget before the last rules spell the views, so their nodes are counted here."""
        saturation = self.saturated(rules)
        sizes = [unit.iterations[-1].nodes for unit in saturation._egraphs.units if unit.iterations]
        return saturation.stop_reason == "saturated" and max(sizes) <= self.nodes


def with_rewrites(rule, rewrites):
    changed = replace(rule)
    vars(changed)["rewrites"] = tuple(rewrites)
    return changed


def without_limit(limit, rules):
    """A context in which the schedule lacks this limit on these rules."""
    kept = {name: [each for each in schedule.limits[name] if each.test.__name__ != limit] for name in rules}
    return mock.patch.dict(schedule.limits, kept)


def chain(operation, count, flags=""):
    """%v0, combined with an argument and a constant in turn."""
    lines = []
    for at in range(count):
        lines += [
            f"%c{at} = arith.constant {3**at} : i32",
            f"%u{at} = arith.{operation} %v{at}, %x{at} {flags} : i32",
            f"%v{at + 1} = arith.{operation} %u{at}, %c{at} {flags} : i32",
        ]
    return function(", ".join(["%v0: i32", *(f"%x{at}: i32" for at in range(count))]), *lines, f"%v{count} : i32")


def inserts(count):
    """Each lane of a vector is set in turn."""
    type = f"<{count}xf32>"
    lines = [f"%v{at + 1} = vector.insert %x{at}, %v{at}[{at}] : f32 into {type}" for at in range(count)]
    arguments = [f"%v0: {type}", *(f"%x{at}: f32" for at in range(count))]
    return function(", ".join(arguments), *lines, f"%v{count} : {type}")


def shuffles(lanes, count, other, poison=0):
    """Each shuffles the one before with `other`, or else with itself."""
    random, type, lines = Random(0), f"<{lanes}xf32>", []
    for at in range(count):
        mask = [-1] * poison + random.sample(range(2 * lanes), lanes - poison)
        lines.append(f"%v{at + 1} = vector.shuffle %v{at}, {other or f'%v{at}'} {mask} : {type}, {type}")
    return function(f"%v0: {type}, %w: {type}", *lines, f"%v{count} : {type}")


def shuffled_splat():
    lines = ["%s = vector.broadcast %x : i32 to <4xi32>", "%v = vector.shuffle %s, %s [1, 6, 7, 4] : <4xi32>, <4xi32>"]
    return function("%x: i32", *lines, "%v : <4xi32>")


def float_sum(count):
    lines = [f"%v{at + 1} = tosa.add %v{at}, %x{at} -> 4x8xf32" for at in range(count)]
    return tosa(", ".join(["%v0: 4x8xf32", *(f"%x{at}: 4x8xf32" for at in range(count))]), *lines, f"%v{count}")


def merged_powers(tokens, heads):
    type, merged = f"{tokens}x{heads}x128xf32", f"{tokens}x{heads * 128}xf32"
    lines = [f"%x{at + 1} = arith.mulf %x{at}, %x0 : vector<{type}>" for at in range(4)]
    lines.append(f"%y = vector.shape_cast %x4 : vector<{type}> to vector<{merged}>")
    return mosaic.kernel([type], merged, "\n".join(lines))


def heads_first(tokens, heads):
    type, moved, merged = (
        f"{each}xbf16" for each in (f"{tokens}x{heads}x128", f"{heads}x{tokens}x128", f"{heads}x{tokens * 128}")
    )
    body = f"""%t = tpu.transpose %x0, [1, 0, 2] : vector<{type}> -> vector<{moved}>
      %y = vector.shape_cast %t : vector<{moved}> to vector<{merged}>"""
    return mosaic.kernel([type], merged, body)


def stacked_powers():
    type, stacked = "4x8x128xf32", "32x128xf32"
    lines = [f"%x{at + 1} = arith.mulf %x{at}, %x0 : vector<{type}>" for at in range(4)]
    lines.append(f"%y = vector.shape_cast %x4 : vector<{type}> to vector<{stacked}>")
    return mosaic.kernel([type], stacked, "\n".join(lines))


def stretched_powers():
    lines = [f"%x{at + 1} = arith.mulf %x{at}, %x0 : vector<128xf32>" for at in range(4)]
    lines.append("%c = vector.shape_cast %x4 : vector<128xf32> to vector<128x1xf32>")
    lines.append("%y = vector.broadcast %c : vector<128x1xf32> to vector<128x256xf32>")
    return mosaic.kernel(["128xf32"], "128x256xf32", "\n".join(lines))


def doubled(type):
    return mosaic.kernel([type], type, f"%y = arith.addf %x0, %x0 : vector<{type}>")


def cropped(rounds, between):
    """Each round turns the axes and drops a row."""

    def crop(x):
        for _ in range(rounds):
            x = between(x.transpose(1, 2, 0)[1:])
        return np.exp(x)

    return eqsat.trace(crop, "tensor<8x9x10xf32>")


def stored(name):
    """A benchmark kernel, as it was written."""
    return (BENCHMARKS / f"tpu/stored/{name}.mlir").read_text().partition("// -----")[0]


def traced(function, *shapes):
    return eqsat.trace(function, *(f"tensor<{shape}xf32>" for shape in shapes))


def regrouping(x, *others):
    for other in others:
        x = np.maximum(x.reshape(other.shape), other)
    return x


def stretched_late(x):
    return np.tile(np.exp(np.tanh(np.abs(np.exp(x)))).T, (2, 3))[1:]


def listed(count):
    scalars, type = [f"%x{at}" for at in range(count)], f"<{count}xf32>"
    line = f"%v = vector.from_elements {', '.join(scalars)} : {type}"
    return function(", ".join(f"{each}: f32" for each in scalars), line, f"%v : {type}")


def interleaved(lanes, count, other):
    types = [f"<{lanes << at}xf32>" for at in range(count + 1)]
    lines = [
        f"%v{at + 1} = vector.interleave %v{at}, %{other}{at} : {types[at]} -> {types[at + 1]}" for at in range(count)
    ]
    arguments = [f"%v0: {types[0]}", *(f"%w{at}: {types[at]}" for at in range(count))]
    return function(", ".join(arguments), *lines, f"%v{count} : {types[-1]}")


def reshaped_late(x):
    for _ in range(6):
        x = np.tanh(np.exp(x))
    return x.reshape(-1)


def joined_and_reshaped(*parts):
    x = parts[0]
    for part in parts[1:]:
        x = np.concatenate([x, part])
    return x.reshape(-1)


def on_tpu(*types):
    """A chain of ops on the first type, which is then cast to the second."""
    lines = [f"%x{at + 1} = math.exp %x{at} : vector<{types[0]}>" for at in range(8)]
    lines.append(f"%y = vector.shape_cast %x8 : vector<{types[0]}> to vector<{types[1]}>")
    return mosaic.kernel(types[:1], types[1], "\n".join(lines))


def in_stablehlo(type, *endings):
    """A chain of ops on a matrix, and each of these ops on its result."""
    lines = [f"%x{at + 1} = stablehlo.exponential %x{at} : tensor<{type}>" for at in range(8)]
    lines += [f"%y{at} = stablehlo.{op} : (tensor<{type}>) -> tensor<{to}>" for at, (op, to) in enumerate(endings)]
    results = ", ".join(f"%y{at}" for at in range(len(endings)))
    return function(f"%x0: tensor<{type}>", *lines, f"{results} : {', '.join(f'tensor<{to}>' for _, to in endings)}")


BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
RandomTosa = runpy.run_path(str(BENCHMARKS / "random_tosa.py"))["Function"]
MOVES = ["view_into_elementwise", "view_out_of_elementwise", "view_out_of_one_operand"]
WORDS = ["store_as_words", "load_as_words"]
SPLITS = ["store_of_words_splits", "load_of_words_splits", "row_stores_merge"]
CASES = [
    Case("a chain of views", ["views_compose", "view_selects_last"], cropped(8, lambda x: x), 90),
    Case("crops between ops", ["view_out_of_elementwise"], cropped(4, np.exp), 400),
    Case("sums", ["constants_gather"], chain("addi", 6), 27),
    Case("differences", ["constants_gather_across_subtraction"], chain("subi", 6), 27),
    Case("flagged sums", ["overflow_flags_drop"], chain("addi", 6, "overflow<nsw>"), 27),
    Case("a sum of floats", ["small_factors_first"], float_sum(12), 24, "fast"),
    Case("inserted lanes", ["insert_at_an_end"], inserts(16), 96),
    Case("wide shuffles of one value", ["shuffle_forgets_unused_operand"], shuffles(64, 4, None), 20),
    Case("wide shuffles of two values", ["shuffle_of_shuffle_and_source"], shuffles(64, 12, "%w"), 48),
    Case("a shuffle of a splat", ["shuffles_compose", "shuffle_of_shuffle_and_source"], shuffled_splat(), 12),
    Case("heads of f32", WORDS + SPLITS, doubled("16x8x128xf32"), 1200),
    Case("splitting heads", [*SPLITS, "store_stacks_matrices"], mosaic.reshape("16x1024xbf16", "16x8x128xbf16"), 150),
    Case("merging heads", SPLITS, mosaic.reshape("16x8x128xbf16", "16x1024xbf16"), 180),
    Case("a plain matrix", ["load_groups_rows", "store_groups_rows"], doubled("64x128xf32"), 10),
    Case("very many heads put first", ["view_splits_lanes"], heads_first(8, 64), 24),
    Case("stacked matrices", ["merge_joins_lanes"], stacked_powers(), 90),
    Case("a stretched column", ["column_broadcast_is_transposed_row"], stretched_powers(), 60),
    Case("very many heads", ["merge_joins_lanes", "store_joins_lanes"], merged_powers(16, 64), 240),
    Case("an odd count of heads", ["merge_joins_lanes"], stored("mixed_kernels/head_of_six_bytes"), 32),
    Case("repeated heads", ["store_joins_lanes"], stored("mixed_kernels/repeat_heads"), 300),
    Case("heads stored in turn", ["row_stores_merge"], stored("mixed_kernels/write_heads"), 540),
    Case("one head", WORDS, stored("kernels/head_select_f32"), 70),
    Case("a mean of heads", SPLITS, stored("mixed_kernels/mean_of_heads"), 120),
    Case("a softmax", ["column_broadcast_is_transposed_row"], stored("kernels/softmax"), 44),
    Case("scaled blocks", ["views_compose"], stored("kernels/block_scaled_dequant"), 30),
    Case("a projection", ["contraction_is_matmul"], stored("mixed_kernels/split_projection"), 400),
    Case("a transposed product", ["contraction_is_matmul"], stored("mixed_kernels/transposed_product"), 37),
    Case("a late repeat", ["view_into_elementwise"], traced(stretched_late, "4x6"), 24),
    Case("listed lanes", ["from_elements_is_concat"], listed(32), 320),
    Case("wide interleavings", ["interleaving_is_shuffle"], interleaved(64, 3, "w"), 5),
    Case("lanes doubled", ["interleaving_is_shuffle"], interleaved(2, 4, "v"), 40),
    Case("reshapes between ops", MOVES, traced(regrouping, "24", "2x12", "3x8", "4x6", "2x3x4", "6x4"), 200),
    Case("a late reshape", MOVES, traced(reshaped_late, "4x6"), 26),
    Case("seven random steps", MOVES, str(RandomTosa("f", 2, 7)), 1100),
    Case("seven others", MOVES, str(RandomTosa("f", 4, 7)), 1600),
    Case("leading axes merged", MOVES, on_tpu("2x4x64x512xf32", "8x64x512xf32"), 24),
    Case(
        "a split for XLA", MOVES, in_stablehlo("8xf32", *[(f"slice %x8 [{at}:{at + 4}]", "4xf32") for at in (0, 4)]), 20
    ),
    Case("a reshaped concat", ["view_into_concat"], traced(joined_and_reshaped, *["4x6"] * 3), 24),
    Case(
        "two linear layers", ["contraction_is_product"], traced(lambda x, w, u: x @ w @ u, "4x32", "32x48", "48x8"), 30
    ),
    Case("heads in a loop", ["view_into_contraction"], stored("mixed_kernels/heads_in_a_loop"), 84),
]
