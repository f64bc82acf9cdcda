"""One index in two shapes of one size. The solver is slow to find how they line up, so that is worked out here."""

import math

from eqsat.proving.logic import Term, all_of, implies, key_of, same
from eqsat.proving.memory.division import Division
from eqsat.proving.tensors import Index, flat, inside


class Radix:
    """A result is right for an index inside its shape. What is told holds for any."""

    def __init__(self, divided: Division) -> None:
        self.divided = divided
        self._digits: dict[object, list[tuple[Term, Index, Index]]] = {}  # each way in which a number has been written
        self._offsets: dict[object, Term] = {}  # and the number that each stands for

    def moved(self, index: Index, shape: Index, new: Index) -> Index:
        """The two shapes must be given to have one size."""
        found = self._lined_up(index, shape, new, may_guess=True)
        assert found is not None
        if key_of(shape) != key_of(new):
            self.divided.tell(implies(inside(index, shape), inside(found, new)))
        return found

    def _cut(self, shape: Index, new: Index) -> tuple[int, int] | None:
        """Where both shapes can be cut so that their ends are of one size."""
        places = [(one, other) for one in range(len(shape)) for other in range(len(new)) if one or other]
        if len(shape) > 1 < len(new) and same(shape[0], new[0]) is True:
            return 1, 1
        for one, other in sorted(places, key=sum, reverse=True):
            if self.divided.are_equal(math.prod(shape[one:]), math.prod(new[other:])):
                return one, other
        return None

    def _lined_up(self, index: Index, shape: Index, new: Index, may_guess: bool) -> Index | None:
        if not shape or not new:
            return (0,) * len(new)
        if len(shape) == len(new) == 1:
            return index
        if cut := self._cut(shape, new):
            one, other = cut
            sizes = [
                same(math.prod(a), math.prod(b)) for a, b in ((shape[:one], new[:other]), (shape[one:], new[other:]))
            ]
            self.divided.tell(implies(all_of(n > 0 for n in shape), all_of(sizes)))
            start = self._lined_up(index[:one], shape[:one], new[:other], may_guess)
            end = self._lined_up(index[one:], shape[one:], new[other:], may_guess)
            return None if start is None or end is None else start + end
        if not may_guess and len(shape) > 1 < len(new):
            return None
        offset = self._offsets.get(key_of((index, shape)), flat(index, shape))
        written = self._digits.setdefault(key_of(offset), [])
        if len(shape) > 1:
            self.divided.tell(implies(inside(index, shape), inside((offset,), (math.prod(shape),))))
            written.append((offset, index, shape))
        if len(new) == 1:
            return (offset,)
        for _, digits, extents in list(written) if may_guess else ():
            is_alike = extents is not shape and self.divided.are_equal(math.prod(extents), math.prod(new))
            if is_alike and (found := self._lined_up(digits, extents, new, may_guess=False)):
                return found
        found, rest = (), offset
        for extent in reversed(new[1:]):
            rest, digit = self.divided(rest, extent)
            found = (digit, *found)
        found = (rest, *found)
        written.append((offset, found, new))
        self._offsets[key_of((found, new))] = offset
        return found
