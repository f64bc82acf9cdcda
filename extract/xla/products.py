"""The order in which XLA wants a product's operands, and the steps of the product itself."""

import math
from typing import NamedTuple

from eqsat.extract.xla.loops import Steps, element_bytes
from eqsat.ir import Form, Shape, Type, ops

_LANES = 16  # columns that the library computes at once
_SHALLOW, _SMALL_MATRIX = 128, 2**19  # a vector times a matrix goes to the library only past this depth and size
_FEW_ROWS = 8  # up to here it uses each element of the right operand about once


class Factor(NamedTuple):
    """An operand as XLA passes it: transposed, then reshaped to a batch of matrices."""

    permutation: Shape
    batch: Shape
    free: int
    depth: int
    depth_is_last: bool

    @property
    def shape(self) -> Shape:
        return self.batch + ((self.free, self.depth) if self.depth_is_last else (self.depth, self.free))

    @property
    def turned(self) -> "Factor":
        return self._replace(depth_is_last=not self.depth_is_last)


def factors(kind: ops.DotGeneral, lhs: Shape, rhs: Shape) -> tuple[Factor, Factor]:
    """Unless both operands are batches of matrices, they become [batch, rows, depth] × [batch, depth, columns]."""
    sides = (lhs, kind.lhs_batch, kind.lhs_contracting), (rhs, kind.rhs_batch, kind.rhs_contracting)
    stay = all(
        batch == tuple(range(len(batch))) and len(summed) == 1 and len(shape) <= len(batch) + 2
        for shape, batch, summed in sides
    )

    def factor(shape: Shape, batch: Shape, summed: Shape, is_lhs: bool) -> Factor:
        free = tuple(axis for axis in range(len(shape)) if axis not in batch + summed)
        is_last = summed == (len(shape) - 1,) if stay else is_lhs
        count, depth = (math.prod(shape[axis] for axis in axes) for axes in (free, summed))
        kept = tuple(shape[axis] for axis in batch if shape[axis] != 1)
        return Factor(batch + (free + summed if is_last else summed + free), kept, count, depth, is_last)

    return factor(*sides[0], True), factor(*sides[1], False)


def multiplying(lhs: Factor, rhs: Factor, element: Type) -> Steps:
    """Narrow floats are computed as f32. An operand is `turned` if it is not as in [rows, depth] × [depth, columns]."""
    batches, rows, columns = math.prod(lhs.batch), lhs.free, rhs.free
    depth = batches * lhs.depth * max(element_bytes(element) / 4, 1)
    left, right = "" if lhs.depth_is_last else "_turned", "_turned" if rhs.depth_is_last else ""
    if rows == 1:
        is_large = lhs.depth > _SHALLOW and lhs.depth * columns > _SMALL_MATRIX
        return {"batch": batches, f"vector_matrix{'_large' * is_large}{right}": depth * columns}
    if columns == 1:
        return {"batch": batches, f"matrix_vector{left}": depth * rows}
    return {
        "batch": batches,
        "multiply": depth * rows * columns,
        "multiply_padding": depth * rows * (-columns % _LANES),
        f"lhs{left}": depth * rows,
        f"rhs{'_once' * (rows <= _FEW_ROWS)}{right}": depth * columns,
    }


def convolution_orders(kind: ops.Convolution) -> tuple[Shape, Shape, Shape]:
    """The permutations of the image, the kernel and the result that put the features last."""
    image, kernel, result = kind.image_axes, kind.kernel_axes, kind.result_axes
    return (image[0], *image[2:], image[1]), (*kernel[2:], kernel[1], kernel[0]), (result[0], *result[2:], result[1])


def convolving(kind: ops.Convolution, form: Form) -> Steps:
    kernel = form.operands[1]
    products = form.result.size * kernel.size // kernel.shape[kind.kernel_axes[0]]
    return {"convolve" if kind.feature_groups == kind.batch_groups == 1 else "convolve_grouped": products}
