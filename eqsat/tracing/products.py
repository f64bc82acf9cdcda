"""Matrix products and einsum."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from eqsat.ir import EqsatError, IllTyped, ops
from eqsat.tracing import arithmetic, layout
from eqsat.tracing.tape import Taped, lifted

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
_SUBSCRIPTS = re.compile(rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?")

type Labels = list[Hashable]  # a letter, or for an axis of `...` its negative place from the end


class Labelled(NamedTuple):
    value: Taped
    labels: Labels

    def arranged(self, *groups: Sequence[Hashable]) -> Taped:
        """With one axis for each group."""
        extents = dict(zip(self.labels, self.value.shape, strict=True))
        ordered = layout.transposed(self.value, [self.labels.index(label) for group in groups for label in group])
        return layout.reshaped(ordered, [math.prod(extents[label] for label in group) for group in groups])


def _batched(lhs: Taped, rhs: Taped) -> Taped:
    """The product of two values of rank 3."""
    tape, element = lhs._tape, lhs._type.element
    if lhs._type.container == "tensor":
        return tape.emit(ops.Dot(element), lhs, rhs)
    zeros = tape.emit(ops.Constant("vector", element, (*lhs.shape[:2], rhs.shape[2]), 0))
    kind = ops.Matmul(0, 0, "default") if tape.is_mosaic else ops.Contract((0, 1, 3), (0, 3, 2), (0, 1, 2))
    return tape.emit(kind, lhs, rhs, zeros)


def _of_one_type(*given: Any) -> list[Taped]:
    operands = lifted(*given)
    elements = sorted({each._type.element for each in operands})
    if elements[1:] or elements == ["i1"]:
        raise IllTyped(f"a product takes numbers of one type, not {' and '.join(elements)}: cast with astype first")
    return operands


def matmul(*operands: Any) -> Taped:
    lhs, rhs = _of_one_type(*operands)
    if not (lhs.ndim and rhs.ndim) or lhs.shape[-1] != rhs.shape[-min(rhs.ndim, 2)]:
        raise IllTyped(f"the matrices do not fit together: {lhs.shape}, {rhs.shape}")
    batch = np.broadcast_shapes(lhs.shape[:-2], rhs.shape[:-2])
    shape = (*batch, *lhs.shape[-2:-1], *(rhs.shape[-1:] if rhs.ndim > 1 else ()))
    both = layout.expand_dims(lhs, 0) if lhs.ndim == 1 else lhs, layout.expand_dims(rhs, 1) if rhs.ndim == 1 else rhs
    flat = (layout.reshaped(layout.broadcast_to(x, batch + x.shape[-2:]), (-1, *x.shape[-2:])) for x in both)
    return layout.reshaped(_batched(*flat), shape)


def _labels(term: str, rank: int) -> Labels:
    before, dots, after = term.partition("...")
    spare = rank - len(before + after)
    if spare < 0 or (spare and not dots):
        raise IllTyped(f"einsum's {term!r} does not name the axes of an operand of rank {rank}")
    return [*before, *range(-spare, 0), *after]


def _without_repeats(x: Labelled) -> Labelled:
    """A label that stands twice takes the diagonal."""
    for label, count in Counter(x.labels).items():
        if count > 1:
            own = [axis for axis, each in enumerate(x.labels) if each == label]
            others = [axis for axis in range(x.value.ndim) if axis not in own]
            extent, shape = x.value.shape[own[0]], [x.value.shape[axis] for axis in others]
            flat = layout.reshape(layout.transposed(x.value, others + own), (*shape, extent**count))
            step = sum(extent**power for power in range(count))
            diagonal = layout.part(flat, len(others), range(0, extent**count, step))
            x = Labelled(diagonal, [*(x.labels[axis] for axis in others), label])
    return x


def _keeping(x: Labelled, wanted: Labels) -> Labelled:
    summed = [axis for axis, label in enumerate(x.labels) if label not in wanted]
    return Labelled(arithmetic.reduce("add", x.value, summed), [label for label in x.labels if label in wanted])


def _product(lhs: Labelled, rhs: Labelled, wanted: Labels, extents: dict[Hashable, int]) -> Labelled:
    lhs, rhs = _keeping(lhs, wanted + rhs.labels), _keeping(rhs, wanted + lhs.labels)
    shared = [label for label in lhs.labels if label in rhs.labels]
    batch, summed = [each for each in shared if each in wanted], [each for each in shared if each not in wanted]
    rows, columns = ([label for label in x.labels if label not in shared] for x in (lhs, rhs))
    labels = batch + rows + columns
    if summed:
        flat = _batched(lhs.arranged(batch, rows, summed), rhs.arranged(batch, summed, columns))
        return Labelled(layout.reshaped(flat, [extents[label] for label in labels]), labels)
    factors = (x.arranged(*([label] * (label in x.labels) for label in labels)) for x in (lhs, rhs))
    return Labelled(arithmetic.elementwise("multiply", *factors), labels)


def einsum(subscripts: Any, *arrays: Any, optimize: object = False) -> Taped:
    """Operands are multiplied from left to right."""
    parsed = _SUBSCRIPTS.fullmatch(subscripts.replace(" ", "")) if isinstance(subscripts, str) else None
    if not parsed or parsed[1].count(",") + 1 != len(arrays):
        raise EqsatError(
            f'einsum takes subscripts such as "ij,jk->ik" with a term for each operand, not {subscripts!r}'
        )
    terms = zip(parsed[1].split(","), _of_one_type(*arrays), strict=True)
    operands = [Labelled(x, _labels(term, x.ndim)) for term, x in terms]
    extents: dict[Hashable, int] = {}
    for label, extent in (pair for x in operands for pair in zip(x.labels, x.value.shape, strict=True)):
        if 1 not in (extent, extents.get(label, 1)) and extent != extents[label]:
            name = label if isinstance(label, str) else "..."
            raise IllTyped(f"einsum's {name!r} is both {extents[label]} and {extent} long")
        extents[label] = max(extent, extents.get(label, 1))
    once = "".join(sorted(each for each in parsed[1] if each.isalpha() and parsed[1].count(each) == 1))
    term = f"...{once}" if parsed[2] is None else parsed[2]
    spare = sum(isinstance(label, int) for label in extents)
    result = _labels(term, len(term.replace("...", "")) + spare)
    if len(set(result)) < len(result) or not extents.keys() >= set(result):
        raise IllTyped(f"einsum's result {term!r} must name distinct axes of its operands")
    total, *rest = (
        _without_repeats(Labelled(layout.broadcast_to(x, [extents[label] for label in labels]), labels))
        for x, labels in operands
    )
    while rest:
        factor = rest.pop(0)
        total = _product(total, factor, result + [label for x in rest for label in x.labels], extents)
    return _keeping(total, result).arranged(*([label] for label in result))
