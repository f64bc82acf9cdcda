"""What every kind of op has in common."""

import re
from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, dataclass_transform

from eqsat.ir.elements import Array
from eqsat.ir.errors import CannotRun
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.sites import Site
from eqsat.ir.types import Shape, Type
from eqsat.ir.views.maps import IndexMap

KINDS: dict[str, type["Kind"]] = {}


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Kind:
    """An op apart from its operands. A subclass declares one: its attributes as fields, `infer`, `run` and `propose`.

    The e-graph's table and the rules' term are derived from the class: a column for each operand and each field.
    """

    name: ClassVar[str]
    arity: ClassVar[int] = 1  # of the fixed operands
    variadic: ClassVar[bool] = False  # whether any number of others follow them
    memory: ClassVar[str] = "none"  # "none", "read" or "write"

    def __init_subclass__(cls, abstract: bool = False) -> None:
        dataclass(frozen=True)(cls)
        if not abstract:
            cls.name = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()
            KINDS[cls.name] = cls

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        """The result types. Raises IllTyped."""
        raise NotImplementedError(f"{self.name} states its own result types")

    def run(self, form: "Form", operands: list[Lanes]) -> list[Lanes]:
        """The results of an op that touches no memory. Raises Undefined."""
        raise CannotRun(f"cannot run {getattr(self, 'op_name', self.name)}")

    @classmethod
    def propose(cls, site: Site) -> None:
        """Steers a random instance toward being well typed. Whatever this leaves open is guessed."""

    @property
    def attributes(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


class Form(NamedTuple):
    """A kind at particular types: all that a spelling, a cost or a legality check may depend on."""

    kind: Kind
    operands: tuple[Type, ...]
    results: tuple[Type, ...]

    @property
    def result(self) -> Type:
        return self.results[0]


class Rearrangement(Kind, abstract=True):
    """Each element of its one result is an operand's, so it says where the data go, and poison follows."""

    def move(self, form: Form, *arrays: Array) -> Array:
        raise NotImplementedError

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        return [moved(lambda *arrays: self.move(form, *arrays), *operands)]


class Layout(Rearrangement, abstract=True):
    """It is a view of its one operand, and so meets every rule about views."""

    def as_view(self, source: Shape, result: Shape) -> IndexMap | None:
        raise NotImplementedError
