"""Buffers and Triton's pointers. To index one is to load, and to assign to an index is to store."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eqsat.ir import EqsatError, IllTyped, Shape, ops
from eqsat.ir.elements import family
from eqsat.ir.sites import with_extent
from eqsat.mlir.dialect import array
from eqsat.tracing import arithmetic, layout
from eqsat.tracing.indexing import Pick, picks_of
from eqsat.tracing.tape import Taped, element_named, lifted, refusing


class Memory(Taped, np.lib.mixins.NDArrayOperatorsMixin):
    def __array_ufunc__(self, *_: Any, **__: Any) -> Any:
        raise EqsatError(f"{self!r} is memory: index it to load a value, as in x[...]")

    __array_function__ = __array__ = __bool__ = __array_ufunc__

    def _stored(self, value: Any, element: str) -> Taped:
        if not isinstance(value, Taped):
            return self._tape.constant(value, element, is_scalar=True)
        if lifted(value)[0]._type.element != element:
            raise IllTyped(f"{value._type} cannot be stored in {self._type}: cast with astype first")
        return value


class Buffer(Memory):
    """A memref."""

    def __iter__(self) -> Iterator[Taped]:
        return (self[at] for at in range(len(self)))

    @refusing("reshape")
    def reshape(self, *shape: Any) -> Taped:
        """The same memory at another shape."""
        return self._tape.emit(ops.ViewReshape(layout.dummy(self.shape).reshape(*shape).shape), self)

    @refusing("bitcast")
    def bitcast(self, dtype: Any) -> Taped:
        """The same memory as other elements. As in Pallas, neighbouring rows pack into a wider element."""
        return self._tape.emit(ops.ViewBitcast(element_named(dtype)), self)

    @refusing("load")
    def __getitem__(self, index: Any) -> Taped:
        picks, shape = picks_of(index, self.shape)
        window, indices = self._window(picks)
        if not shape and self._holds_scalars:
            return self._tape.emit(ops.Load(*window, "scalar", ()), self, *indices)
        value = self._tape.emit(ops.Load(*window, "vector", window[-1]), self, *indices)
        for axis, (span, _) in enumerate(picks):
            value = layout.part(value, axis, range(value.shape[axis])[:: span.step // window[2][axis] or -1])
        return layout.reshaped(value, shape)

    @refusing("store")
    def __setitem__(self, index: Any, given: Any) -> None:
        tape, (picks, shape) = self._tape, picks_of(index, self.shape)
        window, indices = self._window(picks)
        value, sizes = self._stored(given, self._type.element), tuple([len(span) for span, _ in picks])
        if value.ndim > len(shape) and value.size == np.prod(value.shape[value.ndim - len(shape) :]):
            value = layout.reshape(value, value.shape[value.ndim - len(shape) :])
        if value._type.is_shaped or shape or not self._holds_scalars:
            value = layout.reshaped(layout.broadcast_to(value, shape), sizes)
            value = layout.flip(value, [axis for axis, (span, _) in enumerate(picks) if span.step < 0])
        if window[-1] == sizes:
            tape.emit_all(ops.Store(*window), value, self, *indices)
            return
        mask = np.zeros(window[-1], bool)
        mask[tuple([slice(None, None, abs(span.step)) for span, _ in picks])] = True
        for axis, (span, _) in enumerate(picks):
            spread = layout.repeat(value, abs(span.step), axis) if len(span) > 1 else value
            value = layout.box(spread, (0,) * value.ndim, with_extent(value.shape, axis, window[-1][axis]))
        tape.emit_all(ops.MaskedStore(*window), value, self, tape.constant(mask, "i1"), *indices)

    @property
    def _holds_scalars(self) -> bool:
        return not self._tape.is_mosaic or "<smem>" in self._type.layout

    def _window(self, picks: list[Pick]) -> tuple[tuple[Shape, Shape, Shape, Shape], list[Taped]]:
        """Only Mosaic has strided accesses. Elsewhere the window is the box around the positions."""
        axes, indices = [], []
        for span, base in picks:
            low, high = sorted((span[0], span[-1]))
            stride = abs(span.step) if self._tape.is_mosaic and len(span) > 1 else 1
            axes.append((int(base is not None), low, stride, (high - low) // stride + 1))
            if base is not None:
                if base._type.container != "scalar" or family(base._type.element) != "integer":
                    raise IllTyped(f"a traced index is one integer, such as an index or an i32, not {base._type}")
                indices.append(arithmetic.astype(base, "index"))
        scales, offsets, strides, sizes = (tuple([axis[column] for axis in axes]) for column in range(4))
        return (scales, offsets, strides, sizes), indices


class Pointer(Memory):
    """Indexed by offsets, or by offsets and a mask. A lane that is off loads zero, and stores nothing."""

    def _operands(self, index: Any, *more: Taped) -> list[Taped]:
        """The pointers, then `more`, then any mask, at one shape."""
        tape, (offsets, *mask) = self._tape, index if isinstance(index, tuple) else (index,)
        if mask[1:] or isinstance(offsets, slice) or offsets is ...:
            raise EqsatError("a pointer is indexed by offsets, or by offsets and a mask")
        offsets = offsets if isinstance(offsets, Taped) else tape.constant(offsets, "i32")
        mask = [each if isinstance(each, Taped) else tape.constant(each, "i1") for each in mask]
        pointers, offsets, *rest = arithmetic.stretched(self, offsets, *more, *mask)
        return [tape.emit(ops.AddPointer(), pointers, offsets), *rest]

    @refusing("load")
    def __getitem__(self, index: Any) -> Taped:
        tape, operands = self._tape, self._operands(index)
        if operands[1:]:
            type = operands[0]._type
            operands.append(tape.emit(ops.Constant(type.container, ops.pointee(type.element), type.shape, 0)))
        present = array([int(slot < len(operands)) for slot in range(3)], "i32")
        spelled = ops.Verbatim("tt.load", (("operandSegmentSizes", present),))
        return tape.emit_all(ops.PointerLoad(""), *operands, spelled=spelled)[0]

    @refusing("store")
    def __setitem__(self, index: Any, given: Any) -> None:
        operands = self._operands(index, self._stored(given, ops.pointee(self._type.element)))
        self._tape.emit_all(ops.PointerStore(""), *operands, spelled=ops.Verbatim("tt.store", ()))
