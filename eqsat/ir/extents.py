"""Unknown extents that follow from others. Each has an identity of its own, the same wherever it is derived."""

import functools
import itertools
from fractions import Fraction
from typing import NamedTuple

from eqsat.ir.types import Shape


class Volume(NamedTuple):
    """A number times some unknown extents."""

    factor: Fraction
    unknowns: Shape


_IDENTITIES = itertools.count(-(2**32), -1)  # far from those of a program's own types
_VOLUMES: dict[int, Volume] = {}


def volume(shape: Shape) -> Volume:
    factor, unknowns = Fraction(1), list[int]()
    for extent in shape:
        part = Volume(Fraction(extent), ()) if extent >= 0 else _VOLUMES.get(extent, Volume(Fraction(1), (extent,)))
        factor, unknowns = factor * part.factor, [*unknowns, *part.unknowns]
    return Volume(factor, tuple(sorted(unknowns)))


def remaining_extent(shape: Shape, known: int) -> int:
    """The extent that, times `known`, holds as many elements as `shape`."""
    factor, unknowns = volume(shape)
    if not unknowns:
        return int(factor // known)
    return extent_of(Volume(factor / known, unknowns))


@functools.cache
def extent_of(quotient: Volume) -> int:
    if quotient.factor == len(quotient.unknowns) == 1:
        return quotient.unknowns[0]
    identity = next(_IDENTITIES)
    _VOLUMES[identity] = quotient
    return identity


def larger_extent(one: int, other: int) -> int:
    """What two unknown extents stretch each other to. Either may be 1 at run time, so it is neither."""
    return _larger(frozenset((one, other)))


@functools.cache
def _larger(_: frozenset[int]) -> int:
    return next(_IDENTITIES)
