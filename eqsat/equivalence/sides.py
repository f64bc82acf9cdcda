"""One of two programs. Its ops that we do not model are told from the other's by what its text says of them."""

import functools
import hashlib
import re

from eqsat.ir import Op, Program, Value
from eqsat.mlir import builds
from eqsat.mlir.dialect import Handle
from eqsat.mlir.names import names_in

_RESOURCE = re.compile(r'dense_resource<("?[^>"]*"?)>')
_SAYS_NOTHING = ("sym_name", "sym_visibility", "function_type")  # of what a function or a module computes


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _attributes(handle: Handle) -> list[str]:
    return sorted(f"{name} = {value}" for name, value in handle.attributes.items() if name not in _SAYS_NOTHING)


class Side:
    def __init__(self, program: Program) -> None:
        self.program, dialects = program, program.dialects
        in_jaxlib = bool(dialects & {"tpu", "tt"})
        self._parsed = builds.parse(program.source or "", in_jaxlib=in_jaxlib, for_hlo="stablehlo" in dialects)
        self._handles = self._parsed.operations()

    @property
    def names(self) -> dict[Value, str]:
        return names_in(self.program).values

    def attributes(self, op: Op | None = None) -> list[str]:
        """Of a function or a module, or else of the whole program."""
        if op is None:
            return _attributes(self._parsed.module.operation)
        return _attributes(self._handles[op.origin.number]) if op.origin else []

    def is_private(self, function: Op) -> bool:
        attributes = self._handles[function.origin.number].attributes if function.origin else {}
        return "sym_visibility" in attributes and attributes["sym_visibility"].value == "private"

    def is_wired(self, op: Op) -> bool:
        """Whether the Op has every operand of the text's op, which goes on to no other block."""
        handle = self._handles[op.origin.number] if op.origin else None
        return handle is None or (len(handle.operands) == len(op.operands) and not len(handle.successors))

    def fingerprint(self, op: Op) -> str:
        """Stands for all that the text says of an op, weights included, but for its operands and regions."""
        if op.origin is None:
            return _digest(repr(op.kind))
        alone = self._handles[op.origin.number].clone(ip=False).operation  # then its resources are printed with it
        text = alone.get_asm(print_generic_op_form=True, skip_regions=True, assume_verified=True)
        alone.erase()
        if any(f'{name}: "0x' not in text for name in _RESOURCE.findall(text)):  # elided: it is known only as itself
            text += f"{self._source_digest} {op.origin.number}"
        return _digest(text)

    @functools.cached_property
    def _source_digest(self) -> str:
        return _digest(self.program.source or "")
