"""The few operations with which a rule takes a word apart, on the numbers that stand for bits."""

from eqsat.ir.elements import width
from eqsat.ir.vregs import WORD
from eqsat.proving.logic import Term, all_of, any_of, either, implies, is_known, negated, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.packing import regrouped
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, inside, over

_HALF = 2**16


class WordTyping(Typing):
    def apply(self, operation: Term, element: Term, source: Term, *lanes: Term) -> Term:
        other = super().apply(operation, element, source, *lanes)
        if not (self.setting.elements and is_known(operation)):
            return other
        found = self._exactly(operation, self.known(source), self.known(element), other, *lanes)
        return either(any_of(same(lane, POISON) for lane in lanes), other, found)

    def _exactly(self, name: str, old: str, new: str, other: Term, x: Term, y: Term = 0, *_: Term) -> Term:
        if name in ("extf", "truncf"):
            self.limits.add("up to the payload of a NaN")
        match name, old, new:
            case "bitcast", _, _:
                return x
            case "trunci", "i32", "i8" | "i16":
                return _number(self._bytes(x)[: width(new) // 8])
            case "extf", "bf16", "f32":
                return x * _HALF
            case "truncf", "f32", "bf16":
                return either(same(x % _HALF, 0), over(x, _HALF), other)
            case "andi", "i32", _:
                return either(same(y, 2**WORD - _HALF), x - x % _HALF, other)
            case "shli", "i32", _:
                return either(same(y, 16), x % _HALF * _HALF, other)
            case "shrui", "i32", _:
                before, after = self._bytes(x), self._bytes(other)
                for at in range(len(before)):
                    is_shift = all_of([same(y, 8 * at), negated(same(x, POISON))])
                    is_shifted = all_of([other != POISON, same(after, before[at:] + (0,) * at)])
                    self.definitions.append(implies(is_shift, is_shifted))
        return other

    def _bytes(self, word: Term) -> Index:
        """Named as `regrouped` names them, which spares the solver a division."""
        found = tuple(unknown("digit", 8, word, at) for at in range(WORD // 8))
        is_word = all_of([same(word, _number(found)), inside(found, (256,) * len(found))])
        self.definitions.append(any_of([same(word, POISON), is_word]))
        return found


def _number(bytes: Index) -> Term:
    return sum(byte * 256**at for at, byte in enumerate(bytes))


def split_halves(t: Typing, x: Tensor) -> Tensor:
    t.need(x.rank >= 3, same((x.container, x.element), ("vector", "i32")))
    halves = regrouped(t, x, "i16", x.rank - 3)
    return Tensor(
        "vector", "f32", halves.shape, lambda i: either(same(halves.at(i), POISON), POISON, halves.at(i) * _HALF)
    )
