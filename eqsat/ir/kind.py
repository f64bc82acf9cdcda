"""What every kind of op has in common."""

import re
from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, dataclass_transform

from eqsat.ir.types import Type

KINDS: dict[str, type["Kind"]] = {}


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Kind:
    """An op apart from its operands. A subclass lists the op's attributes as fields, and infers its result type.

    The e-graph's term for it is derived from the class: a column for each operand and each field.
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
