"""Inputs that bite."""

import functools
import math
from collections.abc import Callable, Sequence

import ml_dtypes
import numpy as np

from eqsat.checking.overlaps import overlaid, strided
from eqsat.egraph.premises import Premise
from eqsat.ir import Shape, Type, Value, ops
from eqsat.ir.addresses import stated_strides
from eqsat.ir.elements import ELEMENTS, Array, bits_of, family, from_bits, numbers_of, special_bits, to_bits, width
from eqsat.ir.errors import CannotRun
from eqsat.ir.lanes import Lanes
from eqsat.ir.memories import memory_of

# "distinct" tells every lane apart, "tame" is for programs that the others leave undefined.
MOODS = ("distinct", "biting", "poison", "nonzero", "tame")
TOKEN = "i32"  # stands for an element that we do not know, such as a semaphore
_POOL_SIZE = 2**14
_FRACTION_BITS = (1, 2, 3, 7, 10, 23, 52)  # of the floats


@functools.cache
def near_ties(element: str) -> Array:
    """Just off halfway between two values of a narrower float, where rounding twice differs from rounding once."""
    is_float = family(element) == "float"
    fraction = int(ml_dtypes.finfo(ELEMENTS[element].dtype).nmant) if is_float else width(element) - 2
    one = bits_of(1, element) if is_float else 1 << max(fraction, 0)
    halves = [1 << fraction - narrower - 1 for narrower in _FRACTION_BITS if narrower + 1 < fraction]
    return from_bits(np.array([one + each for half in halves for each in (half + 1, 3 * half - 1)], np.int64), element)


def _from_numbers(numbers: Array, element: str) -> Array:
    if family(element) == "float":
        with np.errstate(all="ignore"):
            return np.asarray(numbers, np.float64).astype(ELEMENTS[element].dtype)
    return from_bits(np.asarray(numbers, np.int64), element)


def all_values(element: str) -> Array:
    return from_bits(np.arange(2 ** width(element)), element)


def draw(generator: np.random.Generator, element: str, shape: Shape, mood: str, start: int = 0) -> Array:
    """Distinct values are counted from `start`, as far as the element type has room."""
    size = math.prod(shape)
    if mood == "distinct":
        counted = np.arange(start, start + size).reshape(shape)
        if family(element) == "float" and width(element) < 32:
            # Consecutive whole numbers soon round to each other.
            return from_bits((counted + bits_of(1, element)) % max(special_bits(element)[-4], 1), element)
        return _from_numbers(counted + 1, element)
    if mood == "tame":
        numbers = generator.normal(0, 2, shape) if family(element) == "float" else generator.integers(1, 4, shape)
        return _from_numbers(numbers, element)
    pool = _pool(element, mood == "nonzero")
    return np.asarray(pool[generator.integers(pool.size, size=shape)])


@functools.cache
def _pool(element: str, nonzero: bool) -> Array:
    """Most inputs are tiny, and picking from this is many times faster than drawing anew."""
    biting = _biting(np.random.default_rng(0), element, (_POOL_SIZE,), nonzero)
    return np.concatenate([biting, np.tile(near_ties(element), _POOL_SIZE // 256)])


def _biting(generator: np.random.Generator, element: str, shape: Shape, nonzero: bool) -> Array:
    special = np.array(special_bits(element), np.int64)
    anything = generator.integers(-(2**63), 2**63, shape)
    small = to_bits(_from_numbers(generator.normal(0, 4, shape), element), element).astype(np.int64)
    which = generator.random(shape)
    bits = np.where(which < 0.6, special[generator.integers(len(special), size=shape)], small)
    data = from_bits(np.where(which < 0.8, bits, anything), element)
    if family(element) == "float" and width(element) > 8:  # a NaN's payload is not promised to survive
        return np.where(np.isnan(numbers_of(data)), _from_numbers(np.array(math.nan), element), data)
    if nonzero and family(element) == "integer":
        return np.where(np.isin(numbers_of(data), (0, -1)), from_bits(np.array(3), element), data)
    return data


def _allowed(generator: np.random.Generator, data: Array, element: str, premises: Sequence[Premise]) -> Array:
    """Replaces the values that a premise rules out."""

    def allows(values: Array) -> Array:
        masks = [np.broadcast_to(premise.allows(numbers_of(values), element), values.shape) for premise in premises]
        return np.asarray(np.logical_and.reduce(masks))

    if width(element) <= 8:
        pool = all_values(element)
    else:
        pool = np.concatenate([draw(generator, element, (256,), mood) for mood in ("biting", "tame", "distinct")])
    pool = pool[allows(pool)]
    if not pool.size:
        raise CannotRun(f"found no {element} such that {'; '.join(premises)}")
    return np.where(allows(data), data, pool[generator.integers(pool.size, size=data.shape)])


def draw_arguments(
    generator: np.random.Generator,
    types: Sequence[Type],
    mood: str,
    premises: Sequence[Premise] = (),
    extents: Sequence[int] = (1, 2, 3),
    reach: int = 251,
    is_mosaic: bool = False,
    groups: Sequence[int] = (),
    lanes_of: Callable[[Type, int], Lanes] | None = None,
) -> list[Lanes]:
    """One input for each type. Unknown extents come from `extents`. Buffers of one group may be the same, or overlap.

    For pointers, it is the `reach` or more elements that they point into. `lanes_of`, given a static type
    and the number of elements so far, makes the contents in the place of the mood.
    """
    types = [_pointed_into(type, reach) if ops.pointee(type.element) else type for type in types]
    memories = [memory_of(Value(type, group)) for type, group in zip(types, groups or [0] * len(types), strict=True)]
    unknown = sorted({extent for type in types for extent in type.shape if extent < 0})
    actual = {name: int(generator.choice(extents)) for name in unknown}
    drawn: list[Lanes] = []
    start = 0
    for position, type in enumerate(types):
        alike = (at for at in range(position) if types[at] == type and memories[at] == memories[position])
        twins = [drawn[at] for at in alike] if type.container == "memref" else []
        type = type if type.element in ELEMENTS else type.with_element(TOKEN)
        if twins and mood not in ("distinct", "tame") and generator.random() < 0.5:
            drawn.append(twins[generator.integers(len(twins))])
            continue
        shape = tuple([actual.get(extent, extent) for extent in type.shape])
        chosen = lanes_of(type.with_shape(shape), start) if lanes_of else None
        if chosen:
            data = chosen.data
        elif may_be_an_address(type) and (mood in ("distinct", "nonzero", "tame") or generator.random() < 0.5):
            data = from_bits(generator.integers(0, {"tame": 1, "distinct": 2}.get(mood, 4), shape), type.element)
        else:
            data = draw(generator, type.element, shape, mood, start)
        start += data.size
        data = _allowed(generator, data, type.element, premises) if premises else data
        poison = chosen.poison if chosen else generator.random(shape) < 0.2 if mood == "poison" else False
        lanes = Lanes.of(data, poison)
        drawn.append(strided(generator, lanes, type.layout) if stated_strides(type.layout) and not is_mosaic else lanes)
    buffers = {id(x): (x, type.element) for type, x in zip(types, drawn, strict=True) if type.container == "memref"}
    if len(buffers) < 2 or mood in ("distinct", "tame") or generator.random() < 0.4:
        return drawn
    # Bytes that meet a premise as one type would not as another.
    laid: dict[int, Lanes] = {}
    homes = dict(zip(map(id, drawn), memories, strict=True))
    for memory in dict.fromkeys(homes[key] for key in buffers):
        own = [each for key, each in buffers.items() if homes[key] == memory and each[1] in ELEMENTS]
        laid |= overlaid(generator, own, across_types=not premises)
    return [laid.get(id(each), each) for each in drawn]


def may_be_an_address(type: Type) -> bool:
    """Or a shift: a lone integer is mostly of use only when it is small."""
    return type.shape in ((), (1,)) and type.container != "vector" and type.element in ("index", "i32", "i8")


def _pointed_into(pointers: Type, reach: int) -> Type:
    return Type("memref", ops.pointee(pointers.element), (reach + 2 * pointers.size,))
