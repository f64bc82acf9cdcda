"""What a TOSA op asks of a back end, so that a new op asks for nothing that the input did not.

A need is a profile, an extension, "1.1" or "level none", as the specification has them. What it does not have at all
is a need of its own, such as "tosa.clamp i32", which only an input with that very op shows to be met.
"""

import functools
from collections.abc import Iterable, Sequence
from itertools import product

from eqsat.ir import Form, Type
from eqsat.ir.elements import MXINT8, width
from eqsat.mlir.dialect import Body, Handle, Recipe

type Needs = frozenset[str]

# Level 8K.
_MAX_RANK = 6
_MAX_BYTES = 2**31 - 1
_MAX_LIST = 64

_FLOATS = "f16 bf16 f32"
_FP8 = "f8E4M3FN f8E5M2"
_MX = "f4E2M1FN f6E2M3FN f6E3M2FN"
_INTEGERS = "i8 i16 i32 i64"
_MOVES = "concat pad reshape reverse slice tile transpose"

# What an element needs in any op. An extension comes with the profile that it extends.
_OF_ELEMENT = {
    **dict.fromkeys(("i1", "i8", "i16", "i32"), ""),
    "i4": "pro_int int4",
    "i48": "pro_int int16",
    "i64": "int64 1.1",
    "f16": "pro_fp",
    "f32": "pro_fp",
    "bf16": "pro_fp bf16",
    "f8E4M3FN": "pro_fp fp8e4m3",
    "f8E5M2": "pro_fp fp8e5m2",
    **dict.fromkeys((*_MX.split(), "f8E8M0FNU", MXINT8), "pro_fp mxfp 1.1"),
}
# Ops, the elements that they take, and what they need beyond what those do. A later row overrides an earlier one.
_ON_ONE_ELEMENT = [
    ("const identity", f"i1 i4 i48 {_INTEGERS} {_FLOATS} {_FP8}", ""),
    ("const", f"{_MX} f8E8M0FNU {MXINT8}", ""),
    (_MOVES, f"i1 i64 {_FLOATS} {_FP8}", ""),
    (f"{_MOVES} select negate reduce_max reduce_min", "i8 i16 i32", "pro_int"),
    ("select logical_and logical_not logical_or logical_xor reduce_all reduce_any", "i1", ""),
    ("select negate reduce_max reduce_min add sub", f"i64 {_FLOATS}", ""),
    ("abs maximum minimum equal greater greater_equal reduce_sum", f"i64 {_FLOATS}", ""),
    ("abs maximum minimum equal greater greater_equal reduce_sum clz", "i32", "pro_int"),
    ("add sub intdiv", "i32", ""),
    ("arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor", "i8 i16 i32", "pro_int"),
    ("arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor clz intdiv", "i64", ""),
    ("logical_left_shift logical_right_shift", _INTEGERS, ""),
    ("ceil clamp cos erf exp floor log pow reciprocal reduce_product rsqrt sigmoid sin tanh", _FLOATS, ""),
    ("clamp", "i8", "pro_int"),
    ("clamp concat", "i16", "pro_int int16"),
]
# The same for the ops whose result has an element of its own.
_BETWEEN_ELEMENTS = [
    *[("cast", each, "i1 i8 i16 i32".replace(f"{each} ", "", 1), "pro_int") for each in ("i1", "i8", "i16")],
    ("cast", "i32", "i1 i8 i16", "pro_int"),
    ("cast", "i32", "i64", ""),
    ("cast", "i64", "i32", ""),
    ("cast", f"i8 i16 i32 {_FP8}", _FLOATS, ""),
    ("cast", _FLOATS, f"i8 i16 i32 {_FP8}", ""),
    ("cast", "f16 bf16", "f32", ""),
    ("cast", "f32", "f16 bf16", ""),
    ("mul", "i8 i16", "i32", "pro_int"),
    *[("mul", each, each, "") for each in ("i32", "i64", *_FLOATS.split())],
    ("matmul", "i8", "i32", "pro_int"),
    ("matmul", "i16", "i48", ""),
    ("matmul", _FLOATS, "f32", ""),
    ("matmul", f"f16 {_FP8}", "f16", ""),
    ("matmul", _FP8, "f32", "1.1"),
]


def _of_elements(elements: Iterable[str], more: str = "") -> Needs:
    return frozenset(" ".join([more, *(_OF_ELEMENT.get(element, "") for element in elements)]).split())


def _table() -> dict[tuple[str, ...], Needs]:
    table: dict[tuple[str, ...], Needs] = {}
    for *columns, more in (*_ON_ONE_ELEMENT, *_BETWEEN_ELEMENTS):
        for name, *elements in product(*map(str.split, columns)):
            table[f"tosa.{name}", *elements] = _of_elements(elements, more)
    for wide, narrow in product(("bf16", "f32"), (*_FP8.split(), *_MX.split(), MXINT8)):
        needs = _of_elements([wide, "f8E8M0FNU"])  # fp8 needs no extension of its own here
        table["tosa.cast_from_block_scaled", narrow, wide] = table["tosa.cast_to_block_scaled", wide, narrow] = needs
    table["tosa.cast_to_block_scaled", "bf16", "f4E2M1FN"] -= {"bf16"}
    return table


TYPE_TABLE = _table()
_ARITY = {name: len(elements) for name, *elements in TYPE_TABLE}
_CARRIERS = frozenset(f"tosa.{name}" for name in ("const", *_MOVES.split()))
# We make these only at the elements that the input has them at. They show which profile it is for.
_WITNESSES = frozenset(
    f"tosa.{name}"
    for name in ("argmax", "avg_pool2d", "conv2d", "conv3d", "depthwise_conv2d", "gather", "max_pool2d")
    + ("rescale", "resize", "scatter", "table", "transpose_conv2d")
)


def _signature(name: str, operands: Sequence[Type], results: Sequence[Type]) -> tuple[str, ...]:
    if _ARITY[name] == 2:
        return name, operands[0].element, results[0].element
    return name, (results[0] if name in ("tosa.const", "tosa.select") else operands[0]).element


def _of_level(operands: Sequence[Type], results: Sequence[Type]) -> set[str]:
    needs = {"level none"} if len(operands) > _MAX_LIST else set()
    for type in (*operands, *results):
        if type.container == "unranked":
            needs.add("unranked")
        elif type.container == "tensor":
            size = type.size * max(width(type.element) // 8, 6 if type.element == "i48" else 1)
            if type.rank > _MAX_RANK or (type.is_static and size > _MAX_BYTES):
                needs.add("level none")
            if not type.is_static:
                needs.add("unknown extents")
    return needs


def needed_by(name: str, operands: Sequence[Type], results: Sequence[Type]) -> Needs:
    """What a new op needs."""
    if name not in _ARITY:
        return frozenset(_of_level(operands, results) if name in _WITNESSES else ())
    signature = _signature(name, operands, results)
    needs = TYPE_TABLE.get(signature)
    if needs is None:
        # A back end that computes on an element that TOSA lacks, such as f64, can also hold it and move it.
        is_foreign = name in _CARRIERS and signature[1] not in _OF_ELEMENT
        needs = frozenset({signature[1] if is_foreign else " ".join(signature)})
    return needs | _of_level(operands, results)


@functools.lru_cache(maxsize=4096)
def shown_by(name: str, operands: tuple[Type, ...], results: tuple[Type, ...]) -> Needs:
    """What any back end that takes this op of the input has."""
    if name not in _ARITY and name not in _WITNESSES:
        return frozenset()
    needs = needed_by(name, operands, results)
    if name in _ARITY and _signature(name, operands, results) in TYPE_TABLE:
        return needs
    elements = {type.element for type in operands + results if type.container in ("tensor", "unranked")}
    if name in _WITNESSES:  # with an i64 index, int64 alone is enough
        needs |= TYPE_TABLE.get(("tosa.reshape", "i64" if "i64" in elements else operands[0].element), frozenset())
    else:
        needs = needs.union(*(TYPE_TABLE.get(("tosa.reshape", element), ()) for element in elements))
    return needs | (elements - _OF_ELEMENT.keys())


class _Rehearsal:
    """A builder that writes nothing. A value is its type."""

    block: Handle = None

    def __init__(self) -> None:
        self.ops: list[tuple[str, tuple[Type, ...], tuple[Type, ...]]] = []

    def create(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], /, **attributes: str
    ) -> list[Handle]:
        types = [Type("opaque", each) if isinstance(each, str) else each for each in results]
        self.ops.append((name, tuple(operands), tuple(types)))
        return types

    def create_with_body(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], body: Body, /, **attributes: str
    ) -> list[Handle]:
        return self.create(name, operands, results)

    def constant(self, name: str, result: Type | str, /, **attributes: str) -> Handle:
        return self.create(name, [], [result])[0]

    def annotate(self, op: Handle, /, **attributes: str) -> None:
        """Attributes are not rehearsed."""


def ops_of(recipe: Recipe, form: Form) -> list[tuple[str, tuple[Type, ...], tuple[Type, ...]]]:
    """The name and types of each op that the recipe makes, its constants and zero points among them."""
    rehearsal = _Rehearsal()
    recipe(rehearsal, list(form.operands))
    return rehearsal.ops
