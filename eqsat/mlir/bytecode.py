"""MLIR bytecode, which is printed as text and then read like any other."""

import contextlib
import io
import re

from eqsat.ir import EqsatError
from eqsat.mlir import builds, triton_text
from eqsat.mlir.dialect import Handle

MAGIC = b"ML\xefR"

_PRODUCER = re.compile(rb"(?s)ML\xefR.MLIR(\d+)\.")
_PORTABLE = re.compile(rb"(?s)ML\xefR.StableHLO_v")  # in VHLO, as jax.export writes it
_DIALECT_NAMES = re.compile(rb"builtin\0((?:\w+\0)*?)module\0")  # they lead the table of strings
# Bytecode always has locations. Those that only point into the text that it was made from are not the user's.
_OWN_LOCATION = re.compile(r'(?m)^#loc\d* = loc\((?!unknown\)|"(?:-|<stdin>|[^"]*\.(?:mlir|ttir))":\d+:\d+\))')


def as_text(data: bytes, filename: str) -> str:
    names = _DIALECT_NAMES.search(data)
    dialects = set(names[1].decode().split("\0") if names else ())
    is_portable = bool(_PORTABLE.match(data))
    has_hlo = is_portable or bool(dialects & {"stablehlo", "chlo", "sdy"})
    in_jaxlib = bool(dialects & {"tpu", "tt"}) or (has_hlo and builds.jaxlib_reads(dialects))
    ir, context = builds.new_context(in_jaxlib, filename, has_hlo)
    sample = io.BytesIO()
    ir.Module.parse("", context).operation.write_bytecode(sample)
    theirs, ours = _PRODUCER.match(data), _PRODUCER.match(sample.getvalue())
    if theirs and ours and int(theirs[1]) > int(ours[1]):
        # Bytecode does not name an op's properties, so one that our build lacks would go unnoticed.
        raise EqsatError(
            f"{filename}: bytecode of MLIR {int(theirs[1])} is newer than our MLIR {int(ours[1])};"
            " print the file with --mlir-print-op-generic"
        )
    causes: list[str] = []

    def note(diagnostic: Handle) -> bool:
        with contextlib.suppress(RuntimeError):  # it quotes bytes that are not UTF-8
            causes.append(f": {diagnostic.message}")
        return True

    context.emit_error_diagnostics = True  # left to the bindings, such a message aborts the process
    try:
        with context.attach_diagnostic_handler(note):
            module = _portable(data, context) if is_portable and in_jaxlib else ir.Module.parse(data, context)
    except (ir.MLIRError, ValueError):
        raise EqsatError(f"{filename}: cannot read this MLIR bytecode{''.join(causes[:1])}") from None
    text: str = module.operation.get_asm(enable_debug_info=True, assume_verified=True)
    if not _OWN_LOCATION.search(text):
        text = module.operation.get_asm(assume_verified=True)
    return triton_text.for_triton(text) if in_jaxlib else text


def _portable(data: bytes, context: Handle) -> Handle:
    from jaxlib.mlir._mlir_libs import _stablehlo

    return _stablehlo.deserialize_portable_artifact(context, data)
