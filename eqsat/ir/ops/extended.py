"""Arithmetic with a second result."""

from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.ops.compute import Binary
from eqsat.ir.scalars import apply
from eqsat.ir.sites import Site
from eqsat.ir.types import Type

LOW_HALVES = {"carry": "addi", "mulsi_high": "muli", "mului_high": "muli"}


class Extended(Kind):
    """A sum or a product, and then what `operation` gives: its carry, or its high half."""

    operation: str

    arity = 2

    def halves(self, element: str) -> tuple[Binary, Binary]:
        high = "i1" if self.operation == "carry" else element
        return Binary(LOW_HALVES[self.operation], element), Binary(self.operation, high)

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(self.operation in LOW_HALVES and operands[0] == operands[1], "the operands differ in type")
        return tuple(half.infer(operands)[0] for half in self.halves(operands[0].element))

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        element = form.operands[0].element
        return [apply(half.operation, operands, element, half.element) for half in self.halves(element)]

    @classmethod
    def propose(cls, site: Site) -> None:
        site.attribute("operation", site.choices.pick(list(LOW_HALVES)))
        element = site.choices.pick(("i8", "i32", "i1", "i64", "i4"))
        site.operand(1, site.operand(0, site.want._replace(element=element)))
