"""Mosaic's pack and unpack, as the arithmetic that other rules see through."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Text
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import apply, cast, constant_like, link, width
from eqsat.egraph.values import Value, term_of
from eqsat.ir import ops
from eqsat.ir.vregs import WORD

words = RuleSet("words", dialects=["tpu"])

_pack, _unpack = term_of(ops.Pack), term_of(ops.Unpack)


@words.rule
def unpack_is_shifts(x: Value, packed: Text, index: Int) -> Iterator[Rewrite]:
    """An integer goes to the top of the word, and comes down with its sign. A bf16 is the top of an f32."""
    top = apply("shli", x, constant_like(x, WORD - (index + 1) * width(packed)))
    integer = apply("shrsi", top, constant_like(x, WORD - width(packed)))
    yield rewrite(_unpack(x, packed, index), to=integer).when(is_integer=packed != "bf16")
    for half, name, bits in ((0, "shli", 16), (1, "andi", 0xFFFF0000)):
        yield rewrite(_unpack(x, "bf16", half), to=cast("bitcast", apply(name, x, constant_like(x, bits)), "f32"))


@words.rule
def unpack_of_pack(low: Value, high: Value) -> Iterator[Rewrite]:
    """Each half of the word holds the low half of one operand."""
    for index, part in enumerate((low, high)):
        yield refine(_unpack(_pack(low, high, link(), "i16"), "i16", index), to=_unpack(part, "i16", 0))
