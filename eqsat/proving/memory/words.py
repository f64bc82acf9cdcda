"""The few operations with which a rule takes a word apart, on the numbers that stand for bits."""

from eqsat.ir.elements import width
from eqsat.ir.vregs import WORD
from eqsat.proving.logic import Term, any_of, either, is_known, same
from eqsat.proving.meanings.packing import regrouped
from eqsat.proving.tensors import POISON, Tensor, Typing, over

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
            case "trunci", _, _:
                return x % 2 ** width(new)
            case "extf", "bf16", "f32":
                return x * _HALF
            case "truncf", "f32", "bf16":
                return either(same(x % _HALF, 0), over(x, _HALF), other)
            case "andi", "i32", _:
                return either(same(y, 2**WORD - _HALF), x - x % _HALF, other)
            case "shli", "i32", _:
                return either(same(y, 16), x % _HALF * _HALF, other)
            case "shrui", "i32", _:
                for bits in range(0, WORD, 8):
                    other = either(same(y, bits), over(x, 2**bits), other)
        return other


def split_halves(t: Typing, x: Tensor) -> Tensor:
    t.need(x.rank >= 3, same((x.container, x.element), ("vector", "i32")))
    halves = regrouped(t, x, "i16", x.rank - 3)
    return Tensor(
        "vector", "f32", halves.shape, lambda i: either(same(halves.at(i), POISON), POISON, halves.at(i) * _HALF)
    )
