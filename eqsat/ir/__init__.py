"""Types, ops and programs."""

from eqsat.ir import ops
from eqsat.ir.errors import EqsatError, IllTyped
from eqsat.ir.kind import KINDS, Form, Kind
from eqsat.ir.program import Block, Op, Origin, Program, Value, check_types, new_op
from eqsat.ir.types import INDEX, STATE, TUPLE, Shape, Type

__all__ = [
    "INDEX",
    "KINDS",
    "STATE",
    "TUPLE",
    "Block",
    "EqsatError",
    "Form",
    "IllTyped",
    "Kind",
    "Op",
    "Origin",
    "Program",
    "Shape",
    "Type",
    "Value",
    "check_types",
    "new_op",
    "ops",
]
