"""The two MLIR builds: jaxlib's reads Mosaic, Triton and StableHLO, IREE's reads everything else."""

import contextlib
import importlib.metadata
import importlib.util
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from eqsat.ir import EqsatError
from eqsat.mlir import tosa_text, triton_text
from eqsat.mlir.scanning import Style, dialects_in, place, scan, without_raw_bytes

_TRAILING_LOCATION = re.compile(r"^(?!#)(.*) loc\(.*\)\s*?$", re.MULTILINE)
_NEWER_SPELLING = re.compile(r"\btosa\.\w+\b[^\n{]*\s\w+(\(dense|<\w+>|\(\[|\(\d)|strided_slice[^\n{]*\soffsets = ")
_ONLY_IN_IREE = ("tosa", "linalg", "affine", "util", "flow", "hal", "check", "ml_program", "iree_linalg_ext")
_RENAMED = {"operand_segment_sizes": "operandSegmentSizes", "result_segment_sizes": "resultSegmentSizes"}


class Parsed(NamedTuple):
    ir: Any  # the build's `ir` module
    module: Any
    style: Style
    veiled: frozenset[str]  # names of ops with properties that the build keeps, but does not show as attributes

    def operations(self) -> list[Any]:
        """Every op in the module, in pre-order. Iterating a block instead would import each dialect's wrappers."""
        return walk(self.ir, self.module.operation, self.ir.WalkOrder.PRE_ORDER)[1:]

    def text(self) -> str:
        printed: str = self.module.operation.get_asm(
            print_generic_op_form=self.style.generic, enable_debug_info=self.style.has_locations, assume_verified=True
        )
        printed = triton_text.for_triton(printed) if self.style.needs_jaxlib else tosa_text.for_tosa(printed)
        is_tidy = printed.endswith("\n") and not printed.endswith("\n\n")  # saves two copies of any weights
        return printed if is_tidy else printed.rstrip("\n") + "\n"


_KEPT: list[tuple[str, Parsed]] = []


def walk(ir: Any, operation: Any, order: Any) -> list[Any]:
    """The callback runs no Python code, in which MLIR would turn Ctrl-C into an error of its own."""
    found: defaultdict[Any, Any] = defaultdict(itertools.repeat(ir.WalkResult.ADVANCE).__next__)
    operation.walk(found.__getitem__, order)
    return list(found)


def by_block(operations: list[Any]) -> dict[Any, list[Any]]:
    blocks: dict[Any, list[Any]] = {}
    for op in operations:
        blocks.setdefault(op.block, []).append(op)
    return blocks


def keep(text: str, parsed: Parsed) -> None:
    """Saves the next `reparse` of this very text its work. Only the latest is kept, since each holds a context."""
    _KEPT[:] = [(text, parsed)]


def reparse(text: str, dialects: frozenset[str]) -> Parsed:
    """A module that no one else holds, in a build that can write these dialects."""
    in_jaxlib = bool(dialects & {"tpu", "tt"})
    with contextlib.suppress(IndexError):
        kept, parsed = _KEPT.pop()
        if kept is text and parsed.style.needs_jaxlib >= in_jaxlib:
            return parsed
    return parse(text, in_jaxlib=in_jaxlib, for_hlo="stablehlo" in dialects)


def parse(text: str, filename: str = "<input>", in_jaxlib: bool = False, for_hlo: bool = False) -> Parsed:
    given, text = text, tosa_text.for_iree(text)
    style, properties, has_raw_bytes = scan(text, filename)
    for_hlo |= style.has_hlo
    in_jaxlib |= style.needs_jaxlib or (for_hlo and jaxlib_reads(dialects_in(text)))
    if in_jaxlib and not has_triton() and "tt" in dialects_in(text):
        raise EqsatError(
            f"{filename}: Triton IR needs jaxlib 0.12.1, the last that reads it: pip install 'eqsat[triton]'"
        )
    ir, context = new_context(in_jaxlib, filename, for_hlo)
    readable = triton_text.for_jaxlib(text) if style.needs_jaxlib else text
    # An error that quotes bytes which are not UTF-8 aborts the process, so errors are sought in a text without them.
    quotable = without_raw_bytes(readable) if has_raw_bytes else readable
    try:
        module = ir.Module.parse(quotable, context)
        module = ir.Module.parse(readable, context) if has_raw_bytes else module
        # An MLIR that has today's TOSA reads only the generic form of ours.
        printing = style._replace(generic=style.generic or text != given)
        return Parsed(ir, module, printing, _veiled(ir, context, properties, text, filename))
    except ir.MLIRError as error:
        fault = error.error_diagnostics[0]
    if style.has_locations:  # they would place the fault in some other tool's source, and not in this text
        try:
            ir.Module.parse(_TRAILING_LOCATION.sub(r"\1", quotable), context)
        except ir.MLIRError as error:
            fault = next((each for each in error.error_diagnostics if each.message == fault.message), fault)
    raise EqsatError(_complaint(fault, given, filename, style))


def with_own_locations(text: str, dialects: frozenset[str]) -> Parsed:
    """Each op has its place in this text as its location, and not the one that the text gives it."""
    try:
        return reparse(_TRAILING_LOCATION.sub(r"\1", text), dialects)
    except EqsatError:  # a line ended in the location of something other than an op
        return reparse(text, dialects)


def places(parsed: Parsed, filename: str) -> list[str]:
    """Each op's `file:line:column`, in pre-order."""
    found = (re.search(r'"-"(:\d+:\d+)', str(op.location)) for op in parsed.operations())
    return [filename + (each[1] if each else "") for each in found]


def _veiled(ir: Any, context: Any, properties: dict[tuple[str, str], int], text: str, filename: str) -> frozenset[str]:
    """Raises for a property that the parser has dropped, as it does without a word for any that it does not know."""
    veiled = set()
    for (name, key), offset in properties.items():
        if not context.is_registered_operation(name):
            veiled.add(name)
            continue
        with context, ir.Location.unknown():
            probe = ir.Operation.create(name, attributes={_RENAMED.get(key, key): ir.UnitAttr.get()}, ip=False)
            printed = probe.operation.get_asm(print_generic_op_form=True, assume_verified=True).rstrip()
        if printed.endswith("} : () -> ()"):  # it stayed a plain attribute
            if not re.search(rf"[{{ ]{re.escape(key)} = ", printed):
                raise EqsatError(
                    f"{filename}:{place(text, offset)}: our MLIR does not know the property `{key}` of '{name}',"
                    " and would drop it"
                )
            veiled.add(name)
    return frozenset(veiled)


def jaxlib_reads(dialects: Iterable[str]) -> bool:
    """Whether StableHLO among these dialects goes to jaxlib. IREE has it too, in an older version."""
    return set(dialects).isdisjoint(_ONLY_IN_IREE) and importlib.util.find_spec("jaxlib") is not None


def new_context(in_jaxlib: bool, filename: str, has_hlo: bool = False) -> tuple[Any, Any]:
    """A build's `ir` module, and a context of it."""
    ir, context = _jaxlib(filename) if in_jaxlib else _iree()
    if in_jaxlib and has_hlo:
        _add_hlo(context)
    context.allow_unregistered_dialects = True
    context.enable_multithreading(False)
    return ir, context


def _iree() -> tuple[Any, Any]:
    from iree.compiler import ir

    return ir, ir.Context()


def _jaxlib(filename: str) -> tuple[Any, Any]:
    try:
        from jaxlib.mlir import ir
        from jaxlib.mlir._mlir_libs import _jax_mlir_ext
        from jaxlib.mosaic.python import tpu
    except ImportError as error:
        raise EqsatError(f"{filename}: Mosaic and Triton need the extra `jax`: pip install 'eqsat[jax]'") from error
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context = ir.Context()
    context.append_dialect_registry(registry)
    for name in ("arith", "func", "math", "memref", "scf", "vector"):  # for new ops; the parser loads what it meets
        context.get_dialect_descriptor(name)
    tpu.register_dialect(context)
    if has_triton():
        from jaxlib.triton import dialect as triton

        triton.register_dialect(context)
    return ir, context


def has_triton() -> bool:
    """Whether jaxlib has Triton's dialect."""
    return bool(importlib.util.find_spec("jaxlib") and importlib.util.find_spec("jaxlib.triton"))


def _add_hlo(context: Any) -> None:
    # It and its extension import each other. In the other order it stays half empty, and JAX then fails to shard.
    importlib.import_module("jaxlib.mlir.dialects.sdy")
    from jaxlib.mlir._mlir_libs import _chlo, _mlirHlo, _sdy, _stablehlo

    for dialect in (_stablehlo, _chlo, _sdy):
        dialect.register_dialect(context)
    _mlirHlo.register_mhlo_dialect(context)
    context.get_dialect_descriptor("chlo")


def _complaint(fault: Any, text: str, filename: str, style: Style) -> str:
    at = re.search(r'"([^"]*)":(\d+):(\d+)', str(fault.location))
    if not at:
        return f"{filename}: {fault.message}"
    if at[1] != "-":
        return f"{filename}: {fault.message} (the op's location is {at[1]}:{at[2]}:{at[3]})"
    message = f"{filename}:{at[2]}:{at[3]}: {tosa_text.real_name(fault.message)}"
    line = text.split("\n", int(at[2]))[int(at[2]) - 1]
    if not (style.needs_jaxlib or style.generic) and _NEWER_SPELLING.search(line[:1000].rsplit(" : ", 1)[0]):
        message += "; this is a newer MLIR's spelling, so print the file with --mlir-print-op-generic"
    if (
        style.needs_jaxlib
        and "tpu." in line
        and (version := importlib.metadata.version("jaxlib")).split(".")[:2] != ["0", "12"]
    ):
        message += f"; jaxlib {version} reads Mosaic only as its own release prints it"
    return message
