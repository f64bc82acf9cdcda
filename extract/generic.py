"""The target for no machine in particular: it counts elements written, then ops."""

import math

from eqsat.extract.target import Price, Target, Unpriced, Usage
from eqsat.ir import Form, Type, ops
from eqsat.ir.kind import Rearrangement
from eqsat.ir.public import UNKNOWN_EXTENT as UNKNOWN_EXTENT

_OP_WEIGHT = 2**-12  # far below one element, and exact in binary
_NUDGE = 2**-4  # of an op: gives a tie to the plainer one, such as vector.insert or a load without a mask
_WRITES_NOTHING = frozenset({"tensor.empty", "tensor.cast", "tosa.reshape", "vector.shape_cast", "tensor.reshape"})
_CONSTANTS = frozenset({"tosa.const", "tosa.const_shape", "arith.constant", "stablehlo.constant", "ub.poison"})
# Unless `usage` says otherwise, each of these is one op that writes its results.
PRICED = (
    *(Rearrangement, ops.Source, ops.Structure, ops.AssumeMultiple),
    *(ops.Shuffle, ops.Positioned, ops.ToElements, ops.Deinterleave),
    *(ops.Elementwise, ops.ShiftedProduct, ops.Choose, ops.Extended, ops.Reduction, ops.Product),
    *(ops.Lanewise, ops.Sliding, ops.Declared),
    *(ops.ToBlockScaled, ops.FromBlockScaled, ops.Bitcast, ops.Pack, ops.Unpack, ops.SplitHalves),
    *(ops.Quantize, ops.Dequantize),
    *(ops.Tensorial, ops.Access, ops.ViewReshape, ops.ViewBitcast, ops.ViewSlice),
    *(ops.ProgramId, ops.ProgramCount, ops.OffsetRange, ops.Hint, ops.Intrinsic, ops.SplitPair, ops.TakeAlong),
    *(ops.AddPointer, ops.PointerLoad, ops.PointerWrite, ops.CompareAndSwap),
    *(ops.DynamicBox, ops.DynamicIota, ops.TernaryOfScalars, ops.DotGeneral, ops.Convolution),
)


def elements(type: Type) -> int:
    return 0 if type.container == "memref" else math.prod(n if n >= 0 else UNKNOWN_EXTENT for n in type.shape)


class Generic(Target):
    name = "generic"

    def usage(self, form: Form) -> Usage:
        if not isinstance(form.kind, PRICED):
            raise Unpriced(f"the generic target has no price for {form.kind.name}; see extract/generic.py")
        match form.kind:
            case ops.Constant() | ops.Dense() | ops.Poison() | ops.Hint():
                return {}
            case ops.Opaque(name) if name in _CONSTANTS:
                return {}
            case ops.Module() | ops.Function() | ops.Return() | ops.Yield() | ops.Condition():
                return {}
            case ops.ShapeCast() | ops.Identity() | ops.Control():
                return {"ops": 1}
            case ops.Retyping() | ops.Collapse() | ops.Expand() | ops.Empty():
                return {"ops": 1}
            case ops.Opaque(name) if name in _WRITES_NOTHING:
                return {"ops": 1}
            case ops.InsertSlice() if form.result.container == "vector":
                return {"elements": elements(form.result), "ops": 1 + _NUDGE}
            case ops.Access(sizes=sizes):
                value = (form.results + form.operands)[0]
                is_masked = isinstance(form.kind, ops.MaskedLoad | ops.MaskedStore)
                is_fused = (1,) * (len(sizes) - value.rank) + value.shape != sizes
                return {"elements": elements(value), "ops": 1 + is_fused + _NUDGE * is_masked}
            case ops.PointerStore():
                return {"elements": elements(form.operands[0]), "ops": 1}
        return {"elements": sum(map(elements, form.results)), "ops": 1}

    def price(self, usage: Usage) -> Price:
        return Price(usage.get("elements", 0) + _OP_WEIGHT * usage.get("ops", 0))
