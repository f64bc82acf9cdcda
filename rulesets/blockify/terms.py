"""The terms of `ops.lifting`, and what a blockified kernel knows of its lanes."""

from collections.abc import Callable

from eqsat.egraph.expressions import Condition, Expr, Int, IntLike, IntsLike, TextLike, integer, ints, text
from eqsat.egraph.terms import apply, broadcast, constant, iota, link, shape_cast, splat
from eqsat.egraph.values import Value, term
from eqsat.ir import Kind, ops
from eqsat.ir.ops import lifting
from eqsat.rulesets.shapes import repeated


class Items(Value):
    """A step, or a list of steps or of values. It has no type."""


def items(kind: type[Kind], *columns: Expr) -> Items:
    return term(Items, kind, *columns)


def _index(kind: type[Kind], *columns: Expr) -> Value:
    return term(Value, kind, *columns, type_of=lambda: ("scalar", "i32", []))


def lift(x: Value, n: Int) -> Value:
    if isinstance(x, Items):
        return items(lifting.Lift, x, n)
    return term(Value, lifting.Lift, x, n, type_of=lambda: ("tensor", x.element, [n] + x.shape))


def out_of_lane(x: Value, n: Int) -> Value:
    if isinstance(x, Items):
        return items(lifting.OutOfLane, x, n)
    return term(Value, lifting.OutOfLane, x, n, type_of=lambda: (x.container, x.element, x.shape))


def picked(x: Value, n: Int) -> Value:
    return term(Value, lifting.Picked, x, n, type_of=lambda: (x.container, x.element, x.shape))


def into_lane(x: Value, n: Int) -> Value:
    if isinstance(x, Items):
        return items(lifting.IntoLane, x, n)
    return term(Value, lifting.IntoLane, x, n, type_of=lambda: ("tensor", x.element, [n] + x.shape))


MARKERS: list[Callable[[Value, Int], Value]] = [lift, out_of_lane, into_lane]


def uniform(number: Int) -> Value:
    return term(Value, lifting.Uniform, number)


def varying(number: Int) -> Value:
    return term(Value, lifting.Varying, number)


def batch(number: Int, n: Int) -> Value:
    one = varying(number)
    return term(Value, lifting.Batch, number, type_of=lambda: ("tensor", one.element, [n] + one.shape))


def nothing() -> Items:
    return items(lifting.Nothing)


def both(first: Value, second: Value) -> Items:
    return items(lifting.Both, first, second)


def item(x: Value, index: Int) -> Items:
    return items(lifting.Item, x, index)


def once(site: Int) -> Items:
    return items(lifting.Once, site)


def promise(site: Int) -> Items:
    return items(lifting.Promise, site)


def pointwise(site: Int, operands: Value) -> Items:
    return items(lifting.Pointwise, operands, site)


def along(site: Int, axis: Int, operands: Value) -> Items:
    return items(lifting.Along, operands, site, axis)


def masked(site: Int, operands: Value, mask: Value, off: IntLike) -> Items:
    return items(lifting.Masked, operands, mask, site, integer(off))


def uniform_control(site: Int, operands: Value, steps: Value) -> Items:
    return items(lifting.UniformControl, operands, steps, site)


def serial(site: Int, inputs: Value, outputs: Value) -> Items:
    return items(lifting.Serial, inputs, outputs, site)


def lane_loop(site: Int, count: Value, inputs: Value, outputs: Value) -> Items:
    return items(lifting.LaneLoop, count, inputs, outputs, site)


def program_id(axis: IntLike) -> Value:
    return _index(ops.ProgramId, integer(axis))


def grid_extent(axis: int) -> Value:
    return _index(lifting.GridExtent, integer(axis))


def convert_pointer(name: str, x: Value, element: TextLike) -> Value:
    columns = x, link(), text(name), text("{}"), text(element)
    return term(Value, ops.Intrinsic, *columns, type_of=lambda: (x.container, element, x.shape))


def take_along(x: Value, indices: Value, axis: int) -> Value:
    columns = x, indices, integer(axis)
    return term(Value, ops.TakeAlong, *columns, type_of=lambda: (x.container, x.element, indices.shape))


def hint(x: Value, divisibility: IntsLike, contiguity: IntsLike, constancy: IntsLike) -> Value:
    numbers = map(ints, (divisibility, contiguity, constancy))
    return term(Value, ops.Hint, x, *numbers, type_of=lambda: (x.container, x.element, x.shape))


def across(scalar: Value, n: Int) -> Value:
    return splat(scalar, "tensor", [n])


def repetitions(like: Value, n: Int) -> list[tuple[Callable[[Value], Value], Condition]]:
    """The ways to give every lane the same value of this shape, each with the rank that it is for."""
    return [(lambda x: across(x, n), like.rank == 0), (lambda x: broadcast(x, [n] + like.shape), like.rank > 0)]


def expanded(lanes: Value, n: Int, shape: IntsLike) -> Value:
    """One element for each lane, stretched over a tensor of `shape` in each."""
    return broadcast(shape_cast(lanes, [n] + repeated(1, ints(shape).length)), [n] + ints(shape))


def _first_program(n: Int) -> Value:
    return apply("muli", program_id(0), constant("scalar", "i32", [], n))


def _program_count() -> Value:
    return apply("muli", grid_extent(0), apply("muli", grid_extent(1), grid_extent(2)))


def flat_ids(n: Int) -> Value:
    """Each lane's program, as x·Y·Z + y·Z + z."""
    return apply("addi", across(_first_program(n), n), iota("tensor", "i32", [n], 0))


def current_id(n: Int) -> Value:
    """In a loop over lanes, the current lane's program."""
    return apply("addi", _first_program(n), _index(lifting.CurrentLane))


def coordinates(flat: Value, spread: Callable[[Value], Value]) -> tuple[Value, Value, Value]:
    """x, y and z of flat ids. `spread` gives a scalar their type."""
    ys, zs = grid_extent(1), grid_extent(2)
    x = apply("divsi", flat, spread(apply("muli", ys, zs)))
    return x, apply("remsi", apply("divsi", flat, spread(zs)), spread(ys)), apply("remsi", flat, spread(zs))


def is_live(n: Int, shape: IntsLike) -> Value:
    """False in the last group's lanes past the end of the original grid. Lane 0 is always live."""
    return expanded(apply("cmpi_slt", flat_ids(n), across(_program_count(), n), element="i1"), n, shape)


def live_count(n: Int) -> Value:
    return apply("minsi", apply("subi", _program_count(), _first_program(n)), constant("scalar", "i32", [], n))


def is_current(n: Int, shape: IntsLike) -> Value:
    current = across(_index(lifting.CurrentLane), n)
    return expanded(apply("cmpi_eq", iota("tensor", "i32", [n], 0), current, element="i1"), n, shape)
