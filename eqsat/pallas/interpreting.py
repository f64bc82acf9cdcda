"""Checks a function's optimized kernels against Pallas's interpreter, on the caller's arrays.

Pallas runs the function twice. The second time, it still walks each grid and cuts the blocks, but each step of a
kernel is the optimized Mosaic in our interpreter.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import ml_dtypes
import numpy as np

from eqsat import interpret
from eqsat.api.result import Result
from eqsat.checking.results import CheckReport
from eqsat.interpret.machine import check_runnable
from eqsat.ir import EqsatError, Op, Type
from eqsat.ir.elements import ELEMENTS, Array
from eqsat.pallas.jax_internals import Body, Kernel, interpreted
from eqsat.pipeline.sources import parse

_ULPS = 64  # of an f32 output's largest value, for sums in another order; narrower types get two of their own
_F32_EPSILON = 2.0**-23


def check(
    function: Callable[..., Any], arrays: Sequence[Any], chip: str, optimize: Callable[[Kernel], Result]
) -> CheckReport:
    expected = interpreted(function, arrays, chip, None)
    ours = _Kernels(lambda kernel: optimize(kernel).mlir)
    found = interpreted(function, arrays, chip, ours.body_for)
    report = CheckReport(not_run=[f"{name}: not checked: {cause}" for name, cause in ours.unrunnable.items()])
    names = ", ".join(ours.names)
    if not names:
        return report if report.not_run else CheckReport(not_run=["not checked: it calls no pallas_call"])
    if fault := next(iter(ours.faults), None) or _difference(expected, found):
        plain = _Kernels(lambda kernel: kernel.text)
        unoptimized = interpreted(function, arrays, chip, plain.body_for)
        if plain.faults or not (ours.faults or _difference(unoptimized, found)):
            cause = next(iter(plain.faults), fault)
            report.not_run.append(
                f"{names}: not checked: as written too, our interpreter departs from Pallas's: {cause}"
            )
        else:
            report.mismatches.append(f"{names}: {fault}")
        return report
    pairs = zip(jax.tree.leaves(expected), jax.tree.leaves(found), strict=True)
    how = "in every bit" if all(_bytes(a) == _bytes(b) for a, b in pairs) else "up to rounding"
    report.agreed.append(f"{names}: the same results as Pallas's interpreter, {how}")
    return report


class _Kernels:
    """The bodies of one run, and what went wrong in them."""

    def __init__(self, text_of: Callable[[Kernel], str]) -> None:
        self._text_of = text_of
        self.names: dict[str, None] = {}
        self.unrunnable: dict[str, str] = {}
        self.faults: list[str] = []

    def body_for(self, kernel: Kernel) -> Body | None:
        try:
            functions = parse(self._text_of(kernel)).functions
            entry = next(iter(functions.values()))
            check_runnable(entry, functions)
            if any(each.type.element not in ELEMENTS for each in entry.blocks[0].arguments):
                raise EqsatError("it takes semaphores or keys")
        except EqsatError as error:
            self.unrunnable[kernel.name] = str(error)
            return None
        self.names[kernel.name] = None
        return lambda ids, blocks: self._step(entry, ids, list(map(np.asarray, blocks)))

    def _step(self, entry: Op, ids: Sequence[Any], blocks: list[Array]) -> list[Array]:
        types = [each.type for each in entry.blocks[0].arguments]
        try:
            buffers = [_as_buffer(block, type) for block, type in zip(blocks, types[len(ids) :], strict=True)]
            interpret.call(entry, [*map(np.int32, ids), *buffers], is_mosaic=True)
        except (EqsatError, ValueError) as error:
            self.faults.append(str(error))
            return blocks
        return [_retyped(new, old.dtype).reshape(old.shape) for new, old in zip(buffers, blocks, strict=True)]


def _as_buffer(block: Array, type: Type) -> Array:
    return np.array(_retyped(block, ELEMENTS[type.element].dtype)).reshape(type.shape)


def _retyped(array: Array, dtype: Any) -> Array:
    """Mosaic holds booleans in words, and its integers have no sign."""
    return array.astype(dtype) if np.bool_ in (array.dtype, dtype) else array.view(dtype)


def _bytes(array: Any) -> bytes:
    return np.asarray(array).tobytes()


def _difference(expected: Any, found: Any) -> str:
    for number, pair in enumerate(zip(jax.tree.leaves(expected), jax.tree.leaves(found), strict=True)):
        theirs, ours = map(np.asarray, pair)
        if jax.numpy.issubdtype(theirs.dtype, np.floating):
            share = max(2 * float(ml_dtypes.finfo(theirs.dtype).eps), _ULPS * _F32_EPSILON)
            theirs, ours = theirs.astype(np.float64), ours.astype(np.float64)
            largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
            same = np.isclose(ours, theirs, rtol=share, atol=_ULPS * _F32_EPSILON * largest, equal_nan=True)
        else:
            same = ours == theirs
        if not same.all():
            at = tuple(map(int, np.argwhere(~same)[0]))
            return f"output {number} is {ours[at]} at {list(at)}, where Pallas's interpreter gives {theirs[at]}"
    return ""
