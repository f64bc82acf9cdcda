"""What has no batched form runs in a loop over the live lanes.

Triton cannot index a tensor, so a lane is picked by comparing with an iota, selecting and reducing.
"""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, fact
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import Value, apply, broadcast, cast, constant_like, reduce_away, width
from eqsat.ir import ops
from eqsat.ir.elements import family
from eqsat.rulesets.blockify.terms import (
    Items,
    across,
    batch,
    convert_pointer,
    into_lane,
    is_current,
    lane_loop,
    lift,
    live_count,
    out_of_lane,
    serial,
    varying,
)

lanes = RuleSet("lanes")


@fact
def is_integer(element: str) -> int:
    return family(element) == "integer"


@fact
def is_pointer(element: str) -> int:
    return bool(ops.pointee(element))


@lanes.rule
def lift_by_lane_loop(site: Int, inputs: Items, outputs: Items, n: Int) -> Rewrite:
    """Anything can be done for one program after another."""
    loop = lane_loop(site, live_count(n), out_of_lane(inputs, n), into_lane(outputs, n))
    return rewrite(lift(serial(site, inputs, outputs), n), to=loop)


def _picked(integers: Value, like: Value, n: Int) -> Value:
    return reduce_away(apply("select", is_current(n, like.shape), integers, constant_like(integers, 0)), "ori", [0])


@lanes.rule
def integer_out_of_lane(x: Value, n: Int) -> Rewrite:
    """With the other lanes set to 0, an OR over all lanes is the current one."""
    return rewrite(out_of_lane(x, n), to=_picked(lift(x, n), x, n)).when(is_integer=is_integer(x.element) == 1)


@lanes.rule
def float_out_of_lane(x: Value, n: Int) -> Iterator[Rewrite]:
    """By its bits: a sum would lose the sign of a zero."""
    for bits in (8, 16, 32, 64):
        picked = _picked(cast("bitcast", lift(x, n), f"i{bits}"), x, n)
        yield rewrite(out_of_lane(x, n), to=cast("bitcast", picked, x.element)).when(
            is_float=is_integer(x.element) == 0, same_width=width(x.element) == bits
        )


@lanes.rule
def pointer_out_of_lane(x: Value, n: Int) -> Rewrite:
    """By its address."""
    picked = _picked(convert_pointer("tt.ptr_to_int", lift(x, n), "i64"), x, n)
    return rewrite(out_of_lane(x, n), to=convert_pointer("tt.int_to_ptr", picked, x.element)).when(
        is_pointer=is_pointer(x.element) == 1
    )


@lanes.rule
def result_into_lane(number: Int, n: Int) -> Iterator[Rewrite]:
    """The current lane takes the result, and the others keep what they have."""
    x = varying(number)
    for repeated, fits in ((across(x, n), x.rank == 0), (broadcast(x, [n] + x.shape), x.rank > 0)):
        updated = apply("select", is_current(n, x.shape), repeated, batch(number, n))
        yield rewrite(into_lane(x, n), to=updated).when(fits_its_rank=fits)
