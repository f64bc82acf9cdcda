"""The ops that compute: elementwise, reductions and products."""

import math

from eqsat.extract.target import Unpriced
from eqsat.extract.tpu import demand, moves
from eqsat.extract.tpu.casts import narrowed, widened
from eqsat.extract.tpu.chips import Chip
from eqsat.extract.tpu.demand import Demand
from eqsat.extract.tpu.held import Held, once, sized
from eqsat.extract.tpu.layouts import Layout, count, native
from eqsat.extract.tpu.relayouts import in_native, relaid, retiled
from eqsat.extract.tpu.tiles import VREG, WORD, bits, ceiling
from eqsat.ir import Shape, Type, elements
from eqsat.ir.elements import family
from eqsat.ir.hlo_scalars import ON_FLOATS
from eqsat.ir.operations import OPERATIONS

_ONE_INSTRUCTION = (
    "negf absf ceil floor round roundeven trunc reciprocal negi negi_saturating absi not ctlz cttz ctpop "
    "clamp addf mulf subf divf maxnumf minnumf copysign addi andi ori xori subi shli shrsi shrui "
    "shrsi_round mulsi_high mului_high carry mul_shift ceildivsi ceildivui floordivsi fma select nonzero"
)
# The step of each operation but the casts.
_STEP_OF = {
    **dict.fromkeys(_ONE_INSTRUCTION.split(), "alu"),
    **{name: "alu" for name in OPERATIONS if name.startswith("cmp")},
    **{name: "alu" for name, each in OPERATIONS.items() if name.startswith("hlo_") and each.gives != "number"},
    **{name: "log" for name in ON_FLOATS if name != "hlo_sign"},
    **dict.fromkeys(("hlo_multiply", "hlo_divide", "hlo_remainder"), "muli"),
    **{name: name for name in ("exp", "exp2", "tanh", "log", "rsqrt", "sqrt", "sigmoid", "muli")},
    **dict.fromkeys(("log2", "log1p", "expm1", "erf", "powf"), "log"),
    **dict.fromkeys(("sin", "cos", "atan2", "remf"), "sin"),
    **dict.fromkeys(("divsi", "divui", "remsi", "remui"), "muli"),  # the divisor is a constant as a rule
    **dict.fromkeys(("maximumf", "minimumf"), "maximumf"),
    **dict.fromkeys(("maxsi", "minsi", "maxui", "minui"), "maxsi"),
}
_BITWISE = ("andi", "ori", "xori")
_EXACT = ("maximumf", "minimumf", "select")  # nothing is rounded, so the compiler need not pack and unpack the result
_NATIVE_BF16 = ("addf", "subf", "mulf", "maximumf", "minimumf", "negf", "absf", "cmpf", "exp", "tanh")
# The matrix units multiply bf16s. At these precisions an f32 is cut into several, and otherwise rounded to one.
_PIECES = {"fp32": 3, "bf16x3": 2}


def step_of(operation: str) -> str:
    if operation not in _STEP_OF:
        raise Unpriced(f"the TPU model has no step for {operation}; see extract/tpu/arithmetic.py")
    return _STEP_OF[operation]


def _joined(operands: tuple[Held, ...]) -> Layout:
    """The first operand's layout, with what it leaves open taken from the others."""
    varied = [each.layout for each in operands if not each.is_uniform] or [operands[0].layout]
    tile, row, lane = next((each for each in varied if None not in each), varied[0])
    for other in varied:
        row = other.row and other.row % tile if row is None else row
        lane = other.lane and other.lane % VREG.lanes if lane is None else lane
    return Layout(tile, row, lane)


@once
def _applied(first: Held, rest: tuple[Held, ...], name: str) -> Held:
    operands = (first, *rest)
    layout = _joined(operands)
    period = tuple(map(max, *(each.period for each in operands))) if rest else first.period
    sources = tuple([relaid(each, layout) for each in operands])
    return Held(first.shape, first.width, layout, period, "alu", sources).each(step_of(name))


def elementwise(name: str, operands: list[Held], result: Type, chip: Chip, to_native: bool) -> Held:
    """A mask has the width of what was compared. Narrow arithmetic that the chip lacks goes by way of words."""
    width = operands[-1].width
    is_native = name in _BITWISE or (name == "select" and chip.shuffles_sublanes)
    if not is_native and not (chip.native_bf16 and width == 16 and name.startswith(_NATIVE_BF16)):
        width = WORD
    operands = [widened(each, width) if each.width < width else narrowed(each, width) for each in operands]
    if name == "divf":
        operands[1] = _converted(operands[1], sized("reciprocal", bits(result)))
    found = _applied(operands[0], tuple(operands[1:]), name)
    if result.element == "i1" or found.width == bits(result):
        return found
    rounded = narrowed(found, bits(result), to_native)
    if name in _EXACT:
        rounded.only_moves(lambda change: found)
    return rounded


def cast(x: Held, source: Type, result: Type, to_native: bool) -> Held:
    rounds = family(result.element) == "float"
    changes_family = (family(source.element) == "float") != rounds
    x = widened(x, WORD if changes_family else bits(result))
    for type, step in ((source, "from_f8"), (result, "to_f8")):
        if family(type.element) == "float" and bits(type) < 16:
            x = _converted(x, step)
    if "i1" in (source.element, result.element):
        x = _converted(x, "alu")
    elif changes_family:
        x = _converted(x, "to_float" if rounds else "to_integer")
    return narrowed(x, bits(result), to_native and rounds, rounds)


@once
def _converted(x: Held, step: str) -> Held:
    return x.then("alu").each(step)


@once
def pack(first: Held, rest: tuple[Held, ...], packed: str) -> Held:
    """The instructions of a narrowing cast, but each word stays where it is."""
    parts = (first, *rest)
    layout, period = _joined(parts), tuple(map(max, *(each.period for each in parts)))
    result = Held(first.shape, WORD, layout, period, "alu", tuple([relaid(each, layout) for each in parts]))
    name, narrow = "cut" if packed == "i16" else "narrow", max(WORD // len(parts), 8)
    return result.taking(
        (sized(f"{name}_in", narrow), result.vregs * len(parts)), (sized(f"{name}_out", narrow), result.vregs)
    )


@once
def unpack(x: Held, packed: str, index: int) -> Held:
    """The instruction of a widening cast. `index` only tells the parts apart."""
    return x.then("alu").each(sized("widen", max(elements.width(packed), 8)))


@once
def reduction(x: Held, name: str, axes: Shape) -> Held:
    """Leaves extents of 1. Along rows or lanes, every position of a vreg holds the result."""
    x, rank = retiled(widened(x), VREG.sublanes), len(x.shape)
    shape, period = (tuple(1 if axis in axes else n for axis, n in enumerate(each)) for each in (x.shape, x.period))
    has_rows, has_lanes = rank - 2 in axes, rank - 1 in axes
    layout = Layout(VREG.sublanes, None if has_rows else x.layout.row, None if has_lanes else x.layout.lane)
    result = x.then(
        "reduce", shape, layout=layout, period=period, reads=lambda wanted, _: demand.fitted(wanted, x.shape)
    )
    is_padded = (has_rows and x.shape[-2] % VREG.sublanes) or (has_lanes and x.shape[-1] % VREG.lanes)
    return result.taking(
        (step_of(name), max(x.vregs - result.vregs, 0)),
        ("blend", result.vregs if is_padded else 0),
        ("reduce_lanes", result.vregs * has_lanes),
        ("reduce_rows", result.vregs * has_rows),
    )


def product(
    lhs: Held,
    rhs: Held,
    total: Held | None,
    flipped: tuple[int, int],
    shape: Shape,
    chip: Chip,
    precision: str = "default",
) -> Held:
    """The weights are pushed into the matrix units, and the rows of `lhs` stream past them."""
    lhs, rhs = in_native(moves.flip(lhs, chip) if flipped[0] else lhs), in_native(rhs)
    *batch, rows, columns = shape
    matrices, row_tiles = math.prod(batch), ceiling(rows, VREG.sublanes)
    rounds, strips = ceiling(lhs.shape[-1], chip.mxu_width), ceiling(columns, chip.mxu_width)
    added = () if total is None or total.is_uniform else (in_native(total),)

    def reads(wanted: Demand, index: int) -> Demand:
        if wanted is None or index == 2 or len(lhs.shape) != len(shape) or len(rhs.shape) != len(shape):
            return wanted if index == 2 else None
        return demand.only_along(-1 if index and not flipped[1] else -2, wanted[index - 2], (lhs, rhs)[index].shape)

    result = Held(shape, WORD, native(WORD), shape, "product", (lhs, rhs, *added), reads)
    width, weights = WORD if lhs.width == WORD else 16, count(rhs.shape, WORD, native(WORD))
    # With fewer tiles of weights than units, the same weights go into several, which share the rows.
    copies = min(max(chip.slots[-2] // (matrices * rounds * strips), 1), row_tiles) - 1
    left, right = (_PIECES.get(precision, 1) if each.width == WORD else 1 for each in (lhs, rhs))
    passes = sum(a + b < max(left, right) for a in range(left) for b in range(right))  # the others are too small
    return result.taking(
        (sized("weights_transposed" if flipped[1] else "weights", width), weights * right),
        (sized("weights_copied", width), weights * copies * right),
        (sized("stream", width), matrices * row_tiles * rounds * strips * passes),
        ("alu", 2 * ((left - 1) * lhs.vregs + (right - 1) * rhs.vregs)),  # a mask and a subtraction cut off a piece
        ("accumulate", result.vregs * (rounds * passes - 1 + len(added))),
        ("pop", result.vregs * passes),
    )
