"""What has no batched form runs in a loop over the live lanes.

Triton cannot index a tensor, so a lane is picked by comparing with an iota, selecting and reducing. That is slow, and
Triton knows nothing of the result, such as its alignment. So a lane computes its own addresses and masks.
"""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text, fact
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import (
    apply,
    broadcast,
    cast,
    choose,
    constant,
    constant_like,
    elementwise,
    extract,
    matmul,
    reduce_away,
    shape_cast,
    splat,
    transpose,
    width,
)
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.ir import ops
from eqsat.ir.elements import family
from eqsat.rulesets.blockify.terms import (
    Items,
    batch,
    convert_pointer,
    coordinates,
    current_id,
    hint,
    into_lane,
    is_current,
    lane_loop,
    lift,
    live_count,
    out_of_lane,
    picked,
    program_id,
    repetitions,
    serial,
    take_along,
    uniform,
    varying,
)
from eqsat.rulesets.pointers import add_pointer

lanes = RuleSet("lanes")


@fact
def is_integer(element: str) -> int:
    return family(element) == "integer"


@fact
def is_float(element: str) -> int:
    return family(element) == "float"


@fact
def is_pointer(element: str) -> int:
    return bool(ops.pointee(element))


@lanes.rule
def lift_by_lane_loop(site: Int, inputs: Items, outputs: Items, n: Int) -> Rewrite:
    """Anything can be done for one program after another."""
    loop = lane_loop(site, live_count(n), out_of_lane(inputs, n), into_lane(outputs, n))
    return rewrite(lift(serial(site, inputs, outputs), n), to=loop)


@lanes.rule
def program_id_out_of_lane(n: Int) -> Iterator[Rewrite]:
    """x, y and z come back from the lane's flat id."""
    for axis, id in enumerate(coordinates(current_id(n), lambda extent: extent)):
        yield rewrite(out_of_lane(program_id(axis), n), to=id)


@lanes.rule
def uniform_out_of_lane(
    number: Int, container: Text, element: Text, shape: Ints, bits: Int, n: Int
) -> Iterator[Rewrite]:
    """It is the same in every lane."""
    for x in (uniform(number), constant(container, element, shape, bits)):
        yield rewrite(out_of_lane(x, n), to=x)


@lanes.rule
def elementwise_out_of_lane(op: Operation, xs: Operands, n: Int) -> Iterator[Rewrite]:
    """The lane is live, so its program did the op already, and did not trap. Floats make no address, and are picked."""
    x = elementwise(op, *xs)
    again = elementwise(op, *(out_of_lane(each, n) for each in xs))
    yield rewrite(out_of_lane(x, n), to=again).when(is_address=is_float(op.element) == 0)
    yield rewrite(out_of_lane(x, n), to=picked(x, n)).when(is_float=is_float(op.element) == 1)


@lanes.rule
def movement_out_of_lane(x: Value, y: Value, z: Value, p: Ints, q: Ints, r: Ints, n: Int) -> Iterator[Rewrite]:
    """The lane moves, chooses and makes promises about its own values."""
    own, other, third = (out_of_lane(each, n) for each in (x, y, z))
    for op in (shape_cast, broadcast, transpose, extract):
        yield rewrite(out_of_lane(op(x, p), n), to=op(own, p))
    yield rewrite(out_of_lane(splat(x, "tensor", p), n), to=splat(own, "tensor", p))
    yield rewrite(out_of_lane(add_pointer(x, y), n), to=add_pointer(own, other))
    yield rewrite(out_of_lane(choose(x, y, z), n), to=choose(own, other, third))
    yield rewrite(out_of_lane(hint(x, p, q, r), n), to=hint(own, p, q, r))


@lanes.rule
def result_out_of_lane(number: Int, x: Value, y: Value, z: Value, name: Text, axes: Ints, n: Int) -> Iterator[Rewrite]:
    """What a step gave cannot be computed again, and a sum might be rounded otherwise."""
    for result in (varying(number), reduce_away(x, name, axes), matmul(x, y, z, 0, 0, name), take_along(x, y, 0)):
        yield rewrite(out_of_lane(result, n), to=picked(result, n))


def _of_current_lane(integers: Value, like: Value, n: Int) -> Value:
    return reduce_away(apply("select", is_current(n, like.shape), integers, constant_like(integers, 0)), "ori", [0])


@lanes.rule
def integer_out_of_lane(x: Value, n: Int) -> Rewrite:
    """With the other lanes set to 0, an OR over all lanes is the current one."""
    return rewrite(picked(x, n), to=_of_current_lane(lift(x, n), x, n)).when(is_integer=is_integer(x.element) == 1)


@lanes.rule
def float_out_of_lane(x: Value, n: Int) -> Iterator[Rewrite]:
    """By its bits: a sum would lose the sign of a zero."""
    for bits in (8, 16, 32, 64):
        chosen = _of_current_lane(cast("bitcast", lift(x, n), f"i{bits}"), x, n)
        yield rewrite(picked(x, n), to=cast("bitcast", chosen, x.element)).when(
            is_float=is_float(x.element) == 1, same_width=width(x.element) == bits
        )


@lanes.rule
def pointer_out_of_lane(x: Value, n: Int) -> Rewrite:
    """By its address."""
    chosen = _of_current_lane(convert_pointer("tt.ptr_to_int", lift(x, n), "i64"), x, n)
    return rewrite(picked(x, n), to=convert_pointer("tt.int_to_ptr", chosen, x.element)).when(
        is_pointer=is_pointer(x.element) == 1
    )


@lanes.rule
def result_into_lane(number: Int, n: Int) -> Iterator[Rewrite]:
    """The current lane takes the result, and the others keep what they have."""
    x = varying(number)
    for repeated, fits in repetitions(x, n):
        updated = apply("select", is_current(n, x.shape), repeated(x), batch(number, n))
        yield rewrite(into_lane(x, n), to=updated).when(fits_its_rank=fits)
