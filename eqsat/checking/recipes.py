"""How to choose each kind's operands and attributes so that it is likely to be well typed, and of the wanted type.

A recipe only proposes: the kind's own inference has the last word, and a kind without a recipe gets guesses.
"""

import functools
import math
from random import Random

from eqsat.checking import inputs
from eqsat.checking.choices import Choices
from eqsat.checking.growing import COMMON_ELEMENTS, Pattern, Site, Want, recipe
from eqsat.egraph import schema
from eqsat.ir import INDEX, Shape, Type, ops
from eqsat.ir.elements import ELEMENTS, bits_of, family, width
from eqsat.ir.errors import require
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS, REDUCTIONS, accepts, name_of

_PARAMETRIC = ("clamp", "mul_shift")  # they are nothing without their modifiers


def _put(shape: Shape, axis: int, extent: int) -> Shape:
    return tuple([extent if at == axis % len(shape) else each for at, each in enumerate(shape)])


def _some_ones(choices: Choices, shape: Shape, probability: float = 0.5) -> Shape:
    return tuple([1 if choices.chance(probability) else extent for extent in shape])


def _axis(site: Site, rank: int) -> int:
    axis: int = site.attribute("axis", site.choices.between(0, rank - 1))
    return axis


@recipe(ops.Source)
def _source(site: Site) -> None:
    wanted = site.result(("vector", "tensor", "scalar"), least_rank=site.kind is ops.Iota)
    container = site.attribute("container", wanted.container)
    counter = site.choices.pick(("i32", "index", "i8", "i1"))
    element = site.attribute("element", counter if site.kind is ops.Iota and not site.want.element else wanted.element)
    shape = site.attribute("shape", () if container == "scalar" else wanted.shape)
    if site.kind is ops.Constant and element in ELEMENTS:
        bits = site.attribute("bits", site.choices.pick(inputs.special_bits(element)))
        require(width(element) == 64 or 0 <= bits < 2 ** width(element), "a program's constants are zero-extended")
    elif site.kind is ops.Iota:
        _axis(site, len(shape))


@functools.cache
def signatures(
    arity: int,
    operation: str | None,
    source: str | None,
    result: str | None,
    elements: tuple[str, ...] = COMMON_ELEMENTS,
) -> list[tuple[str, str, str]]:
    """Each operation of this arity with the element that it takes and the one that it gives. None means any."""
    names = [operation] if operation else [name for name, each in OPERATIONS.items() if each.arity == arity]
    return [
        (name, taken, given)
        for name in names
        for taken in ([source] if source else elements)
        for given in ([result] if result else dict.fromkeys((taken, *elements)))
        if not taken == given == ops.SCALE  # it has neither a sign nor a zero, and is only ever converted
        and accepts(name, ("i1", taken, taken) if name_of(name) == "select" else (taken,) * arity, given)
    ]


def with_modifiers(choices: Choices, name: str, element: str) -> str:
    if name == "clamp":
        low, high = sorted(choices.pick((0.0, 1, -1, 3, -2, 6)) for _ in range(2))
        low, high = (low, high) if width(element) > 3 else (0, 0)
        if width(element) >= (16 if family(element) == "float" else 8) and choices.chance(0.3):
            top = math.inf if family(element) == "float" else 2 ** (width(element) - 1)
            low, high = choices.pick((-top, -top, low)), choices.pick((top - 1, top - 1, high))
        mode = " ignore_nan" if family(element) == "float" and choices.chance(0.4) else ""
        return f"clamp {bits_of(low, element)} {bits_of(high, element)}{mode}"
    if name == "mul_shift":
        return f"mul_shift {choices.between(1, 5)}"
    flags = _flags_of(name)
    return f"{name} {choices.pick(flags)}" if flags and choices.chance(0.25) else name


def _flags_of(name: str) -> tuple[str, ...]:
    """Those that make poison."""
    if name in POISON_FLAGS:
        return POISON_FLAGS[name]
    known = OPERATIONS.get(name)
    return ("nnan", "ninf") if known and known.takes == "float" and known.gives in ("same", "i1") else ()


@functools.cache
def _favoured(pattern: Pattern) -> set[str]:
    """The operations that a rule names, and those that one of its facts singles out."""
    plainest = Choices(Random(0), {}, {}, 0)
    spelled = {name: with_modifiers(plainest, name, "i32") if name in _PARAMETRIC else name for name in OPERATIONS}
    spellings = [*spelled.values(), *(f"{name} {flags[0]}" for name, flags in POISON_FLAGS.items())]
    chosen = ({name_of(text) for text in spellings if fact(text) is not None} for fact in pattern.facts)
    return set(map(name_of, pattern.texts)).union(*(each for each in chosen if len(each) < len(OPERATIONS) / 2))


def _signature(site: Site, operation: str | None, source: str | None, result: str | None) -> tuple[str, str, str]:
    options = signatures(site.kind.arity, operation, source, result, site.grower.elements)
    options = options or signatures(site.kind.arity, operation, source, None)
    names = list(dict.fromkeys(name for name, _, _ in options))
    named = [name for name in names if name in _favoured(site.grower.pattern)]
    trapping = [name for name in names if OPERATIONS[name_of(name)].may_trap]
    name = site.choices.pick(site.choices.pick((named, names, named, names, names, trapping)) or names)
    return site.choices.pick([option for option in options if option[0] == name])


@recipe(ops.Elementwise)
def _elementwise(site: Site) -> None:
    choices, fixed, result = site.choices, site.fixed("operation"), site.fixed("element") or site.want.element
    if fixed is None and (listed := site.listed_by_guard("operation")):
        fixed = site.attribute("operation", choices.pick(listed))
    name, taken, given = _signature(site, fixed, None, result)
    want, is_select, planned = site.want._replace(element=taken), name_of(name) == "select", taken
    if fixed is None and choices.chance(0.5):  # a guard may say which constant goes with the operation
        fixed = site.attribute("operation", with_modifiers(choices, name, taken))
    for position, slot in enumerate(site.order()):
        asked = want._replace(element="i1") if is_select and slot == 0 else want
        if position and want.container == "tensor" and want.shape and choices.chance(0.3):
            asked = asked._replace(shape=tuple(choices.pick((1, n if n > 1 else 3)) for n in want.shape))
        got = site.operand(slot, asked)
        taken = taken if is_select and slot == 0 else got.element
        want = Want(got.container, taken, want.shape if position else got.shape)
    if taken != planned or site.fixed("operation") != fixed:
        name, _, given = _signature(site, site.fixed("operation"), taken, result)
    site.attribute("operation", fixed or with_modifiers(choices, name, taken))
    site.attribute("element", given)


@recipe(ops.ShiftedProduct)
def _shifted_product(site: Site) -> None:
    first, second = (slot for slot in site.order() if slot < 2)
    element = site.choices.pick(("i32", "f32", "i8", "i16"))
    got = site.operand(first, site.want._replace(container="tensor", element=element))
    site.operand(second, got.with_shape(_some_ones(site.choices, got.shape, 0.2)))
    site.operand(2, Type("tensor", "i8", (1,)))
    site.attribute("element", got.element if family(got.element) == "float" else "i32")


@recipe(ops.Choose)
def _choose(site: Site) -> None:
    site.operand(0, Type("scalar", "i1"))
    first, second = (slot for slot in site.order() if slot)
    site.operand(second, site.operand(first, site.result()))


@recipe(ops.Splat)
def _splat(site: Site) -> None:
    result = site.result()
    site.operand(0, Want("scalar", site.want.element, ()))
    site.attribute("container", result.container)
    site.attribute("shape", result.shape)


def _source_for(site: Site, result: Type, shape: Shape) -> Type:
    """Grows the first operand in this shape, leaving its element open unless the user of the result cares."""
    return site.operand(0, Want(result.container, site.want.element, shape))


@recipe(ops.Broadcast)
def _broadcast(site: Site) -> None:
    choices, result = site.choices, site.result()
    shape = site.fixed("shape") or result.shape
    small = _some_ones(choices, shape, choices.pick((0.5, 0.5, 0)))[choices.pick((0, 0, 0, 1, 1, 2, len(shape))) :]
    earlier = [each for each in site.grower.argument_shapes() if len(each) <= len(shape)]
    source = _source_for(site, result, earlier[-1] if earlier and not choices.chance(0.3) else small)
    lead = shape[: max(len(shape) - source.rank, 0)]
    tail = ((1,) * source.rank + shape)[len(shape) :]
    site.attribute(
        "shape", lead + tuple([new if old == 1 else old for old, new in zip(source.shape, tail, strict=True)])
    )


@recipe(ops.Tile)
def _tile(site: Site) -> None:
    choices, result = site.choices, site.result()
    multiples = site.fixed("multiples") or tuple([choices.divisor(extent) for extent in result.shape])
    planned = tuple([extent // max(times, 1) for extent, times in zip(result.shape, multiples, strict=False)])
    source = _source_for(site, result, planned)
    if source.shape != planned:
        multiples = tuple([choices.between(1, 3) if extent >= 0 else 1 for extent in source.shape])
    site.attribute("multiples", multiples)


@recipe(ops.ShapeCast, ops.ViewReshape)
def _shape_cast(site: Site) -> None:
    result = site.result(("memref",) if site.kind is ops.ViewReshape else ("vector", "tensor"))
    shape = site.fixed("shape") or result.shape
    earlier = [each for each in site.grower.argument_shapes() if math.prod(each) == math.prod(shape)]
    other = earlier[-1] if earlier and site.choices.chance(0.5) else site.choices.reshaped(shape)
    source = _source_for(site, result, other)
    site.attribute("shape", shape if source.shape == other else site.choices.reshaped(source.shape))


@recipe(ops.Transpose)
def _transpose(site: Site) -> None:
    result = site.result()
    permutation = site.fixed("permutation") or site.choices.shuffled(range(result.rank))
    shape = (result.shape + (2, 3, 1, 2, 2))[: len(permutation)]
    source = _source_for(site, result, tuple([shape[permutation.index(axis)] for axis in range(len(shape))]))
    site.attribute(
        "permutation", permutation if source.rank == len(shape) else site.choices.shuffled(range(source.rank))
    )


def box_within(site: Site, whole: Shape, sizes: Shape) -> tuple[Shape, Shape]:
    """Starts and sizes within `whole`; the sizes are these if they fit."""
    choices = site.choices
    if len(sizes) != len(whole) or any(size > n or (n < 0 and size != n) for size, n in zip(sizes, whole, strict=True)):
        sizes = tuple([n if n <= 0 or choices.chance(0.4) else choices.between(1, n) for n in whole])
    return tuple([choices.between(0, n - size) for size, n in zip(sizes, whole, strict=True)]), sizes


def larger(choices: Choices, shape: Shape) -> Shape:
    return tuple(
        [
            extent + choices.pick((0, 0, 1, 2, extent, extent * (1 + (extent > 8)))) if extent >= 0 else extent
            for extent in shape
        ]
    )


@recipe(ops.Slice)
def _slice(site: Site) -> None:
    result = site.result()
    sizes = site.fixed("sizes") or result.shape
    earlier = [each for each in site.grower.argument_shapes() if len(each) == len(sizes)]
    source = _source_for(
        site, result, earlier[-1] if earlier and not site.choices.chance(0.3) else larger(site.choices, sizes)
    )
    starts, sizes = box_within(site, source.shape, sizes)
    site.attribute("starts", starts)
    site.attribute("sizes", sizes)


@recipe(ops.InsertSlice)
def _insert_slice(site: Site) -> None:
    whole = site.operand(1, site.result())
    _, sizes = box_within(site, whole.shape, (-9,))
    part = site.operand(0, whole.with_shape(sizes[1:] if sizes[1:] and site.choices.chance(0.15) else sizes))
    site.attribute("starts", box_within(site, whole.shape, (1,) * (whole.rank - part.rank) + part.shape)[0])


@recipe(ops.Concatenation)
def _concatenation(site: Site) -> None:
    choices, result = site.choices, site.result(least_rank=1)
    axis = _axis(site, result.rank)
    total = result.shape[axis]

    def part(earlier: list[Type]) -> Want:
        if not earlier:
            return Want(result.container, site.want.element, _put(result.shape, axis, choices.between(1, total - 1)))
        left = total - sum(each.shape[axis] for each in earlier)
        extent = left if left > 0 else choices.between(1, 2)
        return Want.like(earlier[0].with_shape(_put(earlier[0].shape, axis, extent)))

    if site.kind.variadic:
        site.rest(part, choices.between(0, 3))
    else:
        first, second = site.order()
        site.operand(second, part([site.operand(first, part([]))]))


@recipe(ops.Roll)
def _roll(site: Site) -> None:
    result = site.result(least_rank=1)
    source = _source_for(site, result, result.shape)
    site.attribute("shift", site.choices.between(0, source.shape[_axis(site, source.rank)] - 1))


@recipe(ops.Shuffle)
def _shuffle(site: Site) -> None:
    choices, result = site.choices, site.result(("vector",), least_rank=1)
    count, row = result.shape[0], result.shape[1:]
    first, second = site.order()
    shape = () if not row and choices.chance(0.15) else (choices.pick((count, 1, 2, 3, 4)), *row)
    one = site.operand(first, Want("vector", site.want.element, shape))
    other = site.operand(second, one.with_shape(one.shape and (choices.pick((one.shape[0], count, 2)), *one.shape[1:])))
    sizes = [(each.shape or (1,))[0] for each in ((one, other) if first == 0 else (other, one))]
    low, high = choices.pick(((0, sum(sizes)), (0, sizes[0]), (sizes[0], sum(sizes))))
    mask = range(low, high) if choices.chance(0.25) else [choices.between(low, high - 1) for _ in range(count)]
    poison = choices.pick((0, 0, 0.3))
    site.attribute("mask", tuple([ops.POISON_LANE if choices.chance(poison) else lane for lane in mask]))


def _position(site: Site, whole: Type, depth: int) -> Shape:
    choices = site.choices
    count = len(site.rest(lambda _: INDEX, choices.between(0, depth))) if site.kind.variadic else 0
    position = [ops.POISON_LANE if choices.chance(0.08) else choices.between(0, n - 1) for n in whole.shape]
    position = position[: max(depth, count)]
    for axis in choices.shuffled(range(len(position)))[:count]:
        position[axis] = ops.DYNAMIC
    chosen: Shape = site.attribute("position", tuple(position))
    return chosen


@recipe(ops.Extract)
def _extract(site: Site) -> None:
    choices, result = site.choices, site.result(("scalar", "vector"))
    fixed = site.fixed("position")
    depth = choices.pick((1, 1, 2, 2, 3, 0)) if fixed is None else len(fixed)
    shape = tuple([choices.between(1, 4) for _ in range(depth)]) + result.shape
    is_tensor = not site.kind.variadic and (result.container == "tensor" or choices.chance(0.2))
    container = "tensor" if is_tensor else "vector"
    whole = site.operand(0, Want(container, site.want.element, shape))
    _position(site, whole, whole.rank - result.rank if whole.rank >= result.rank else min(depth, whole.rank))


@recipe(ops.Insert)
def _insert(site: Site) -> None:
    whole = site.operand(1, site.result(("vector",) if site.kind.variadic else ("vector", "vector", "tensor")))
    rest = whole.shape[len(_position(site, whole, whole.rank - site.choices.between(0, whole.rank))) :]
    site.operand(0, whole.with_shape(rest) if rest else Type("scalar", whole.element))


@recipe(ops.Reduction)
def _reduction(site: Site) -> None:
    choices, keeps = site.choices, site.kind in (ops.Reduce, ops.ReduceFrom)
    result = site.result(("tensor", "vector") if keeps else ("vector", "scalar", "tensor"), least_rank=keeps)
    shape, axes = list(result.shape), list[int]()
    for _ in range(choices.pick((1, 1, 1, 2))):
        ones = [axis for axis, extent in enumerate(result.shape) if extent == 1 or site.want.shape is None]
        ones = list(range(result.rank)) if choices.chance(0.3) else ones
        axis = choices.pick(ones or [0]) if keeps else choices.between(axes[-1] + 1 if axes else 0, len(shape))
        shape[axis : axis + keeps] = [
            0 if result.container == "tensor" and choices.chance(0.1) else choices.between(1, 4)
        ]
        axes.append(axis)
    operation = site.fixed("operation")
    element = site.want.element or (operation and choices.pick(signatures(2, operation, None, None))[1])
    source = site.operand(0, Want("vector" if result.container == "scalar" else result.container, element, (*shape,)))
    axes = site.attribute("axes", tuple(sorted({axis for axis in axes if axis < source.rank})))
    fitting = [name for name in REDUCTIONS if signatures(2, name, source.element, source.element)]
    name = choices.pick(["addf"] if "addf" in fitting and choices.chance(0.3) else fitting)
    site.attribute("operation", with_modifiers(choices, name, source.element) if name.endswith("f") else name)
    if site.kind is ops.ReduceFrom:
        site.attribute("start", choices.pick(inputs.special_bits(source.element)))
    if site.kind is ops.ReduceInto:
        kept = tuple([extent for axis, extent in enumerate(source.shape) if axis not in axes])
        site.operand(1, source.with_shape(kept) if kept else Type("scalar", source.element))


@recipe(ops.Dot, ops.Matmul)
def _matrix_product(site: Site) -> None:
    choices, is_dot = site.choices, site.kind is ops.Dot
    result = site.result(("tensor",) if is_dot else ("vector",), least_rank=3 if is_dot else 2)
    element = site.want.element or choices.pick(("f32", "i32", "bf16"))
    narrow = choices.pick((element, "bf16" if family(element) == "float" else "i8"))
    flags = [0 if is_dot else site.attribute(f"{side}_transposed", choices.between(0, 1)) for side in ("lhs", "rhs")]

    def swapped(shape: Shape, flag: int) -> Shape:
        return shape[:-2] + shape[-2:][::-1] if flag else shape

    shape = swapped((*result.shape[:-1], choices.between(1, 4)), flags[0])
    lhs = site.operand(0, Type(result.container, narrow, shape))
    *batch, rows, depth = swapped(lhs.shape, flags[0])
    rhs = site.operand(1, lhs.with_shape(swapped((*batch, depth, result.shape[-1]), flags[1])))
    if is_dot:
        site.attribute("element", element)
    else:
        site.operand(2, Type(lhs.container, element, (*batch, rows, swapped(rhs.shape, flags[1])[-1])))
        site.attribute("precision", choices.pick(("default", "default", "fp32")))


def _blocks(site: Site) -> Shape:
    if site.want.shape is None and site.choices.chance(0.1):
        return ops.BLOCK, ops.BLOCK  # either axis could be the last
    shape = site.want.shape or (*site.result(("tensor",)).shape[:2], 0)
    return (
        shape if shape[-1] and shape[-1] % ops.BLOCK == 0 else _put(shape, -1, ops.BLOCK * site.choices.between(1, 2))
    )


def _among(site: Site, elements: tuple[str, ...]) -> str:
    return site.want.element if site.want.element in elements else site.choices.pick(elements)


@recipe(ops.ToBlockScaled)
def _to_block_scaled(site: Site) -> None:
    site.operand(0, Type("tensor", site.choices.pick(ops.WIDE_ELEMENTS), _blocks(site)))
    site.attribute("element", _among(site, ops.NARROW_ELEMENTS))


@recipe(ops.FromBlockScaled)
def _from_block_scaled(site: Site) -> None:
    data = site.operand(0, Type("tensor", site.choices.pick(ops.NARROW_ELEMENTS), _blocks(site)))
    site.operand(1, Type("tensor", ops.SCALE, _put(data.shape, -1, data.shape[-1] // ops.BLOCK)))
    site.attribute("element", _among(site, ops.WIDE_ELEMENTS))


@recipe(schema.Result)
def _result(site: Site) -> None:
    site.operand(0, Want() if site.fixed("index") else site.want)
    site.attribute("index", site.choices.between(0, 1))


@recipe(ops.Bitcast, ops.ViewBitcast)
def _bitcast(site: Site) -> None:
    choices, is_view = site.choices, site.kind is ops.ViewBitcast
    result = site.result(("memref",) if is_view else ("vector",), least_rank=1 + is_view)
    elements = ("i32", "i16", "i8", "bf16", "f32", "i4")
    element, old = site.attribute("element", _among(site, elements)), choices.pick(elements)
    axis = result.rank - 2 if is_view else site.attribute("axis", max(result.rank - choices.between(1, 2), 0))
    extent = -(-result.shape[axis] * width(element) // width(old))
    extent = extent if extent * width(old) % width(element) == 0 else width(element) // width(old)
    site.operand(0, Type(result.container, old, _put(result.shape, axis, extent)))


@recipe(ops.SplitLanes)
def _split_lanes(site: Site) -> None:
    result = site.result(("vector",), least_rank=3)
    *leading, count, rows, lanes = result.shape
    source = _source_for(site, result, (*leading, rows, count * lanes))
    site.attribute("count", count if source.shape[-1] == count * lanes else site.choices.divisor(source.shape[-1]))


@recipe(ops.JoinLanes)
def _join_lanes(site: Site) -> None:
    result = site.result(("vector",), least_rank=2)
    *leading, rows, lanes = result.shape
    count = site.choices.divisor(lanes)
    _source_for(site, result, (*leading, count, rows, lanes // count))
