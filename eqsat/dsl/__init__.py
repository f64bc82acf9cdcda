"""Everything that a rule is written with. See docs/writing-rules.md."""

from eqsat.dsl.declaring import declare
from eqsat.egraph import terms
from eqsat.egraph.expressions import (
    Condition,
    Int,
    IntLike,
    Ints,
    IntsLike,
    Text,
    TextLike,
    count_up,
    fact,
    maximum,
    minimum,
    tabulate,
    where,
)
from eqsat.egraph.premises import Premise
from eqsat.egraph.rules import Rewrite, Rule, RuleSet, refine, rewrite
from eqsat.egraph.terms import (
    apply,
    bitcast,
    broadcast,
    cast,
    choose,
    concat,
    data_of,
    dot,
    elementwise,
    extract,
    from_block_scaled,
    gather,
    insert,
    insert_slice,
    iota,
    load,
    masked_load,
    masked_store,
    matmul,
    pad,
    pair,
    poison_like,
    reduce,
    reduce_away,
    reduce_into,
    reverse,
    roll,
    scales_of,
    shape_cast,
    shuffle,
    slice_,
    splat,
    store,
    tile,
    to_block_scaled,
    transpose,
    view_bitcast,
    view_reshape,
    width,
)
from eqsat.egraph.values import Operands, Operation, State, Value, Values, Window
from eqsat.egraph.view_terms import View, view
from eqsat.ir.elements import ELEMENTS, bits_of, family, from_bits


def constant(container: TextLike, element: TextLike, shape: IntsLike, bits: IntLike) -> Value:
    """Programs hold bits zero-extended, so a negative number stands for its low bits: -1 is all ones in any type."""
    if not isinstance(bits, int) or bits >= 0:
        return terms.constant(container, element, shape, bits)

    def low_bits(name: str) -> int | None:
        return None if name not in ELEMENTS else bits if ELEMENTS[name].bits == 64 else bits % 2 ** ELEMENTS[name].bits

    return terms.constant(container, element, shape, fact(low_bits)(element))


def constant_like(x: Value, bits: IntLike) -> Value:
    return constant(x.container, x.element, x.shape, bits)


def number_like(x: Value, number: float) -> Value:
    """The constant of `x`'s type that holds `number` throughout. It matches only where the element can, exactly."""

    def bits_of_number(element: str) -> int | None:
        if family(element) != "float" and (family(element) != "integer" or not float(number).is_integer()):
            return None
        bits = bits_of(number, element)
        return bits if float(from_bits(bits, element)) == number else None

    return constant_like(x, fact(bits_of_number)(x.element))


__all__ = [
    "Condition",
    "Int",
    "Ints",
    "Operands",
    "Operation",
    "Premise",
    "Rewrite",
    "Rule",
    "RuleSet",
    "State",
    "Text",
    "Value",
    "Values",
    "View",
    "Window",
    "apply",
    "bitcast",
    "broadcast",
    "cast",
    "choose",
    "concat",
    "constant",
    "constant_like",
    "count_up",
    "data_of",
    "declare",
    "dot",
    "elementwise",
    "extract",
    "fact",
    "from_block_scaled",
    "gather",
    "insert",
    "insert_slice",
    "iota",
    "load",
    "masked_load",
    "masked_store",
    "matmul",
    "maximum",
    "minimum",
    "number_like",
    "pad",
    "pair",
    "poison_like",
    "reduce",
    "reduce_away",
    "reduce_into",
    "refine",
    "reverse",
    "rewrite",
    "roll",
    "scales_of",
    "shape_cast",
    "shuffle",
    "slice_",
    "splat",
    "store",
    "tabulate",
    "tile",
    "to_block_scaled",
    "transpose",
    "view",
    "view_bitcast",
    "view_reshape",
    "where",
    "width",
]
