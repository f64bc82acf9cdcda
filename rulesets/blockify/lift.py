"""lift(t, n)[j] is t in program base + j. These rules push it through everything that has a batched form.

They hold for programs that are free of races and independent of order, which Triton already requires.
"""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Ints, Text, fact, ints, where
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import (
    apply,
    broadcast,
    choose,
    constant,
    constant_like,
    elementwise,
    extract,
    iota,
    matmul,
    reduce_away,
    shape_cast,
    splat,
    transpose,
    width,
)
from eqsat.egraph.values import Operands, Operation, Value
from eqsat.ir.operations import OPERATIONS, name_of
from eqsat.rulesets.blockify.terms import (
    MARKERS,
    Items,
    across,
    along,
    batch,
    both,
    coordinates,
    expanded,
    flat_ids,
    hint,
    is_live,
    item,
    lift,
    masked,
    nothing,
    once,
    pointwise,
    program_id,
    promise,
    repetitions,
    take_along,
    uniform,
    uniform_control,
    varying,
)
from eqsat.rulesets.pointers import add_pointer

lifts = RuleSet("lift")


@fact
def divides(operation: str) -> int:
    return name_of(operation) in OPERATIONS and OPERATIONS[name_of(operation)].may_trap


@fact
def is_unsigned_division(operation: str) -> int:
    return name_of(operation) in ("divui", "remui", "ceildivui")


@fact
def is_signed_quotient(operation: str) -> int:
    return name_of(operation) == "divsi"


@lifts.rule
def through_lists(first: Items, second: Items, x: Value, index: Int, n: Int) -> Iterator[Rewrite]:
    """All lanes take one step before any takes the next, which is one of the orders that a launch allows."""
    for marker in MARKERS:
        yield rewrite(marker(both(first, second), n), to=both(marker(first, n), marker(second, n)))
        yield rewrite(marker(item(x, index), n), to=item(marker(x, n), index))
        yield rewrite(marker(nothing(), n), to=nothing())


@lifts.rule
def lift_program_id(n: Int) -> Iterator[Rewrite]:
    """x, y and z come back from the flat id by division and remainder."""
    for axis, ids in enumerate(coordinates(flat_ids(n), lambda extent: across(extent, n))):
        yield rewrite(lift(program_id(axis), n), to=ids)


@lifts.rule
def lift_uniform_step(site: Int, n: Int) -> Rewrite:
    """What every program computes alike is computed once. It cannot newly trap, since some lane is live."""
    return rewrite(lift(once(site), n), to=once(site))


@lifts.rule
def lift_promise(site: Int, n: Int) -> Rewrite:
    """A promise about one program's value says nothing of a dead lane's, and can be done without."""
    return rewrite(lift(promise(site), n), to=nothing())


@lifts.rule
def lift_uniform_value(number: Int, n: Int) -> Iterator[Rewrite]:
    """It is repeated only where batched work uses it."""
    x = uniform(number)
    for repeated, fits in repetitions(x, n):
        yield rewrite(lift(x, n), to=repeated(x)).when(fits_its_rank=fits)


@lifts.rule
def lift_constant(container: Text, element: Text, shape: Ints, bits: Int, n: Int) -> Rewrite:
    """A constant comes in any shape."""
    return rewrite(
        lift(constant(container, element, shape, bits), n), to=constant("tensor", element, [n] + shape, bits)
    )


@lifts.rule
def lift_varying_value(number: Int, n: Int) -> Rewrite:
    """The step or block that defined one program's value defines the batch."""
    return rewrite(lift(varying(number), n), to=batch(number, n))


@lifts.rule
def lift_elementwise(op: Operation, xs: Operands, n: Int) -> Rewrite:
    """Dead lanes compute too, and nothing looks at what they get."""
    lifted = elementwise(op, *(lift(x, n) for x in xs))
    return rewrite(lift(elementwise(op, *xs), n), to=lifted).when(cannot_trap=divides(op.name) == 0)


@lifts.rule
def lift_division(op: Operation, x: Value, y: Value, n: Int) -> Rewrite:
    """A dead lane divides by 1."""
    divisor = apply("select", is_live(n, y.shape), lift(y, n), constant_like(lift(y, n), 1))
    lifted = elementwise(op, lift(x, n), divisor)
    return rewrite(lift(elementwise(op, x, y), n), to=lifted).when(may_trap=divides(op.name) == 1)


@lifts.rule
def lift_division_by_constant(op: Operation, x: Value, container: Text, shape: Ints, bits: Int, n: Int) -> Rewrite:
    """No lane traps on a positive divisor, and it stays one that a compiler can see."""
    y = constant(container, op.element, shape, bits)
    return rewrite(lift(elementwise(op, x, y), n), to=elementwise(op, lift(x, n), lift(y, n))).when(
        may_trap=divides(op.name) == 1, is_positive=(bits > 0) & (bits < 2**31) & (width(op.element) >= 32)
    )


@lifts.rule
def lift_division_by_uniform(
    op: Operation, x: Value, number: Int, container: Text, shape: Ints, bits: Int, n: Int
) -> Iterator[Rewrite]:
    """Some lane is live, so the divisor is not 0. Dividing by its magnitude, a dead lane cannot overflow either."""
    for y in (uniform(number), constant(container, op.element, shape, bits)):
        lhs, is_wide = lift(elementwise(op, x, y), n), width(op.element) > 1
        yield rewrite(lhs, to=elementwise(op, lift(x, n), lift(y, n))).when(
            is_unsigned=is_unsigned_division(op.name) == 1
        )
        # Triton knows what a maximum is a multiple of, but not an `absi`. The least integer stays as it is.
        magnitude = apply("maxsi", y, apply("subi", constant_like(y, 0), y))
        flipped = apply("shrsi", apply("xori", y, magnitude), constant_like(y, width(op.element) - 1))
        sign = apply("ori", flipped, constant_like(y, 1))
        for repeated, fits in repetitions(y, n):
            divided = elementwise(op, lift(x, n), repeated(magnitude))
            yield rewrite(lhs, to=divided).when(is_remainder=op.name == "remsi", is_wide=is_wide, fits_its_rank=fits)
            yield rewrite(lhs, to=apply("muli", divided, repeated(sign))).when(
                is_quotient=is_signed_quotient(op.name) == 1, is_wide=is_wide, fits_its_rank=fits
            )


@lifts.rule
def lift_add_pointer(p: Value, offset: Value, n: Int) -> Rewrite:
    """Each lane moves its own pointers."""
    return rewrite(lift(add_pointer(p, offset), n), to=add_pointer(lift(p, n), lift(offset, n)))


def _with_lanes(first: Int | int, numbers: Ints) -> Ints:
    return (ints([first]) + numbers).take(where(numbers.length > 0, numbers.length + 1, 0))


@lifts.rule
def lift_hint(x: Value, divisibility: Ints, contiguity: Ints, constancy: Ints, n: Int) -> Iterator[Rewrite]:
    """A hint holds in every lane, and no run of neighbouring or equal values crosses lanes.

    A divisibility is that of the elements that start a run. Triton gives a new axis the least over all the others, so
    the lanes' axis has to repeat it.
    """
    lhs = lift(hint(x, divisibility, contiguity, constancy), n)
    yield rewrite(lhs, to=hint(lift(x, n), divisibility, [], [])).when(is_scalar=x.rank == 0)
    common = (divisibility.filter(lambda each: divisibility.all(lambda other: each <= other)) + [1])[0]
    of_lanes = where(contiguity.all(lambda run: run == 1), common, 1)
    numbers = _with_lanes(of_lanes, divisibility), _with_lanes(1, contiguity), _with_lanes(1, constancy)
    yield rewrite(lhs, to=hint(lift(x, n), *numbers)).when(is_tensor=x.rank > 0)


@lifts.rule
def lift_choice(condition: Value, x: Value, y: Value, n: Int) -> Rewrite:
    """Each lane chooses its own whole tensor."""
    chosen = apply("select", expanded(lift(condition, n), n, x.shape), lift(x, n), lift(y, n))
    return rewrite(lift(choose(condition, x, y), n), to=chosen)


@lifts.rule
def lift_splat(x: Value, shape: Ints, n: Int) -> Rewrite:
    """Each lane repeats its own scalar."""
    return rewrite(lift(splat(x, "tensor", shape), n), to=expanded(lift(x, n), n, shape))


@lifts.rule
def lift_unsplat(x: Value, position: Ints, n: Int) -> Rewrite:
    """Each lane has just the one element."""
    return rewrite(lift(extract(x, position), n), to=shape_cast(lift(x, n), [n])).when(is_single=x.shape.product == 1)


@lifts.rule
def lift_reshape(x: Value, shape: Ints, n: Int) -> Iterator[Rewrite]:
    """The lanes stay in front of a reshape or a broadcast."""
    for op in (shape_cast, broadcast):
        yield rewrite(lift(op(x, shape), n), to=op(lift(x, n), [n] + shape))


def _shifted(axes: Ints) -> Ints:
    return axes.map(lambda axis: axis + 1)


@lifts.rule
def lift_transpose(x: Value, p: Ints, n: Int) -> Rewrite:
    """The lanes stay in front."""
    return rewrite(lift(transpose(x, p), n), to=transpose(lift(x, n), [0] + _shifted(p)))


@lifts.rule
def lift_reduction(x: Value, operation: Text, axes: Ints, n: Int) -> Rewrite:
    """The same reduction, one axis later."""
    return rewrite(lift(reduce_away(x, operation, axes), n), to=reduce_away(lift(x, n), operation, _shifted(axes)))


@lifts.rule
def lift_product(x: Value, y: Value, total: Value, precision: Text, n: Int) -> Rewrite:
    """The lanes are the batch of a batched product."""
    batched = matmul(lift(x, n), lift(y, n), lift(total, n), 0, 0, precision)
    return rewrite(lift(matmul(x, y, total, 0, 0, precision), n), to=batched).when(is_matrix=x.rank == 2)


@lifts.rule
def lift_product_with_uniform(x: Value, number: Int, total: Value, precision: Text, n: Int) -> Rewrite:
    """Where the lanes share the right matrix, their rows make one tall left matrix."""

    def stacked(rows: Value) -> Value:
        return shape_cast(lift(rows, n), [n * rows.shape[0], rows.shape[1]])

    tall = matmul(stacked(x), uniform(number), stacked(total), 0, 0, precision)
    lhs = lift(matmul(x, uniform(number), total, 0, 0, precision), n)
    return rewrite(lhs, to=shape_cast(tall, [n] + total.shape)).when(is_matrix=x.rank == 2)


@lifts.rule
def lift_pointwise(site: Int, xs: Items, n: Int) -> Rewrite:
    """join, split, yield and the intrinsics take a leading axis as they are."""
    return rewrite(lift(pointwise(site, xs), n), to=pointwise(site, lift(xs, n)))


@lifts.rule
def lift_along_axis(site: Int, axis: Int, xs: Items, n: Int) -> Rewrite:
    """A scan, a gather or a reduction with any combiner works one axis later."""
    return rewrite(lift(along(site, axis, xs), n), to=along(site, axis + 1, lift(xs, n)))


@lifts.rule
def lift_gather_from_row(x: Value, indices: Value, n: Int) -> Rewrite:
    """The lanes' rows make one long row. A gather along one of two axes costs Triton the square of its length.

    The length is a power of two, so the AND changes no valid index, and keeps a dead lane's within its row.
    """
    length, lifted, lanes = x.shape[0], lift(indices, n), iota("tensor", "i32", [n], 0)
    starts = expanded(apply("muli", lanes, constant_like(lanes, length)), n, indices.shape)
    places = apply("addi", starts, apply("andi", lifted, constant_like(lifted, length - 1)))
    taken = take_along(shape_cast(lift(x, n), [n * length]), shape_cast(places, [n * indices.shape[0]]), 0)
    return rewrite(lift(take_along(x, indices, 0), n), to=shape_cast(taken, lifted.shape)).when(
        is_row=x.rank == 1, is_i32=indices.element == "i32"
    )


@lifts.rule
def lift_masked(site: Int, xs: Items, mask: Value, slot: Int, off: Int, n: Int) -> Rewrite:
    """Only live lanes load, store, update or assert. `select` is the AND that a dead lane's poison cannot pass."""
    narrowed = apply("select", is_live(n, mask.shape), lift(mask, n), constant_like(lift(mask, n), off))
    lhs = lift(masked(site, xs, item(mask, slot), off), n)
    return rewrite(lhs, to=pointwise(site, both(lift(xs, n), item(narrowed, slot))))


@lifts.rule
def lift_unmasked(site: Int, xs: Items, container: Text, shape: Ints, slot: Int, n: Int) -> Rewrite:
    """An access without a mask takes the live lanes as its mask."""
    lhs = lift(masked(site, xs, item(constant(container, "i1", shape, 1), slot), off=0), n)
    return rewrite(lhs, to=pointwise(site, both(lift(xs, n), item(is_live(n, shape), slot))))


@lifts.rule
def lift_uniform_control(site: Int, carried: Items, steps: Items, n: Int) -> Rewrite:
    """All lanes go the same way, so they go together, carrying batches."""
    lifted = uniform_control(site, lift(carried, n), lift(steps, n))
    return rewrite(lift(uniform_control(site, carried, steps), n), to=lifted)
