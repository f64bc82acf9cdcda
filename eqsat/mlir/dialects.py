"""The dialects that we read and write, and which of them a program may use."""

import functools
from collections.abc import Callable, Iterable

from eqsat.ir import Form, Program, ops
from eqsat.mlir import conformance
from eqsat.mlir.arith import ARITH, MATH, UB
from eqsat.mlir.declared import spell_declared
from eqsat.mlir.dialect import Reader, Recipe
from eqsat.mlir.lanewise import spell_lanewise
from eqsat.mlir.linalg import LINALG
from eqsat.mlir.scales import keeps_scales
from eqsat.mlir.stablehlo import CHLO, STABLEHLO
from eqsat.mlir.structure import STRUCTURE
from eqsat.mlir.tensor import TENSOR
from eqsat.mlir.tosa import TOSA
from eqsat.mlir.tpu import TPU
from eqsat.mlir.triton import TRITON, triton_takes
from eqsat.mlir.vector import MEMREF, VECTOR

# Where two dialects can spell an op, the earlier one does.
DIALECTS = {
    "tpu": TPU,
    "tt": TRITON,
    "tosa": TOSA,
    "stablehlo": STABLEHLO,
    "chlo": CHLO,
    "arith": ARITH,
    "vector": VECTOR,
    "math": MATH,
    "tensor": TENSOR,
    "linalg": LINALG,
    "memref": MEMREF,
    "ub": UB,
    "func": STRUCTURE,
}
READERS: dict[str, Reader] = {name: reader for dialect in DIALECTS.values() for name, reader in dialect.readers.items()}

# A tool that reads the first dialect reads the others too, because its own folds make their ops.
_BRINGS = {"vector": {"arith", "ub"}, "math": {"arith"}, "tensor": {"arith"}, "memref": {"arith"}}
_BRINGS["linalg"] = {"tensor", "arith"}
_MOSAIC = frozenset({"tpu", "vector", "arith", "math", "memref", "func"})
_TRITON = frozenset({"tt", "arith", "math", "scf", "func"})


def usable_dialects(used: Iterable[str]) -> frozenset[str]:
    names = frozenset(used) | {"func"}
    if "tpu" in names:
        return names | _MOSAIC
    if "tt" in names:
        return _TRITON
    if names & {"stablehlo", "chlo"} and not names & {"tosa", "vector"}:  # of arith, XLA takes only the constants
        return frozenset({"stablehlo", "func"}) | (names & {"chlo"})
    return names.union(*(_BRINGS.get(name, ()) for name in names))


def _spelled_by(dialect: str, form: Form) -> Recipe | None:
    if isinstance(form.kind, ops.Lanewise):
        return spell_lanewise(form, form.kind) if form.kind.op_name.startswith(f"{dialect}.") else None
    return DIALECTS[dialect].spell(form)


def spelling(form: Form, dialects: frozenset[str], features: frozenset[str] | None = None) -> Recipe | None:
    """How `dialects` write an op, if they can. With `features`, TOSA may need no others."""
    if isinstance(form.kind, ops.Declared):
        return spell_declared(form, form.kind)
    if ("tt" in dialects and not triton_takes(form)) or not keeps_scales(form):
        return None
    for name in DIALECTS:
        if name in dialects and (recipe := _spelled_by(name, form)):
            if name != "tosa" or features is None:
                return recipe
            if all(conformance.needed_by(*op) <= features for op in conformance.ops_of(recipe, form)):
                return recipe
            dialects &= features  # only a dialect that the input itself computes with may stand in
    return None


def features_of(program: Program) -> frozenset[str]:
    if program.features is not None or "tosa" not in program.dialects:
        return program.features or frozenset()
    forms = {op.form for op in program.body.walk()}
    made = [op for form in forms if (recipe := _spelled_by("tosa", form)) for op in conformance.ops_of(recipe, form)]
    return frozenset[str]().union(*(conformance.shown_by(*op) for op in made))


def speller(program: Program) -> Callable[[Form], bool]:
    """Tells whether an op may be added to the program, and remembers."""
    dialects, features = program.dialects, features_of(program)
    return functools.cache(lambda form: spelling(form, dialects, features) is not None)
