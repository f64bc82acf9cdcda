"""The placeholder for an array: NumPy's operators, methods and functions, each sent to the ops that say it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np

from eqsat.ir import EqsatError
from eqsat.tracing import arithmetic, indexing, layout, products
from eqsat.tracing.tape import Taped, lifted, refusing

_REDUCTIONS = {"sum": "add", "prod": "multiply", "max": "maximum", "min": "minimum"}
_METHODS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (layout.swapaxes, layout.squeeze, layout.ravel, layout.repeat, layout.take)},
    **{name: partial(arithmetic.reduce, ufunc) for name, ufunc in _REDUCTIONS.items()},
    "astype": arithmetic.astype,
    "mean": arithmetic.mean,
}
_OF_ONE_ARRAY: dict[str, Callable[..., Any]] = {
    **_METHODS,
    **{each.__name__: each for each in (layout.reshape, layout.transpose, layout.moveaxis, layout.expand_dims)},
    **{each.__name__: each for each in (layout.broadcast_to, layout.tile, layout.split)},
    **{each.__name__: each for each in (layout.flip, layout.roll, layout.pad)},
}
_OF_SEVERAL: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (layout.concatenate, layout.stack, arithmetic.where, products.einsum)
}


class Traced(Taped, np.lib.mixins.NDArrayOperatorsMixin):
    """A value of the program being traced."""

    def __bool__(self) -> NoReturn:
        raise EqsatError("a traced value is not known until the program runs: use numpy.where instead of `if`")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise EqsatError(f"{self!r} is not known until the program runs, so it cannot be a number or a NumPy array")

    __index__ = __float__ = __array__

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None, **options: Any) -> Taped:
        name = ufunc.__name__
        if method != "__call__":
            raise EqsatError(f"numpy.{name}.{method} cannot be traced")
        if options or (out and out[0] is not operands[0]):  # `x += y` only gives the name a new value
            raise EqsatError(f"numpy.{name} cannot be traced with {next(iter(options), 'out')}=")
        with refusing(f"numpy.{name}"):
            return products.matmul(*operands) if name == "matmul" else arithmetic.elementwise(name, *operands)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        name = function.__name__
        with refusing(f"numpy.{name}"):
            if name in _OF_SEVERAL:
                return _OF_SEVERAL[name](*arguments, **options)
            if name in _OF_ONE_ARRAY and arguments:
                return _OF_ONE_ARRAY[name](*lifted(arguments[0]), *arguments[1:], **options)
        raise EqsatError(f"numpy.{name} cannot be traced")

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return refusing(name)(partial(_METHODS[name], self))
        raise AttributeError(f"a traced value has no attribute {name!r}")

    @refusing("reshape")
    def reshape(self, *shape: Any) -> Taped:
        return layout.reshape(self, shape)

    @refusing("transpose")
    def transpose(self, *axes: Any) -> Taped:
        return layout.transpose(self, axes if axes and axes[0] is not None else None)

    @property
    def T(self) -> Taped:
        return self.transpose()

    @refusing("index")
    def __getitem__(self, index: Any) -> Taped:
        return indexing.getitem(self, index)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise EqsatError("a traced value cannot be changed: store into a buffer with one index, or use numpy.where")

    def __iter__(self) -> Iterator[Taped]:
        return (self[at] for at in range(len(self)))
