"""Programs of one op each, for every operation and layout kind that some dialects can spell, with inputs that bite."""

from random import Random
from typing import NamedTuple

import numpy as np

from eqsat import mlir
from eqsat.checking import inputs
from eqsat.checking.comparison import Standard, wrong_lanes
from eqsat.checking.instances import Search
from eqsat.checking.programs import lone_op
from eqsat.checking.running import Runner
from eqsat.checking.trees import Tree, function_of
from eqsat.egraph.premises import Premise
from eqsat.interpret import Lanes, Undefined
from eqsat.ir import Op, Type, ops
from eqsat.ir.elements import family, numbers_of, special_bits
from eqsat.ir.hlo_scalars import ON_FLOATS
from eqsat.ir.operations import OPERATIONS
from eqsat.ir.signatures import COMMON_ELEMENTS, signatures
from eqsat.ir.sites import Want

# No specification fixes their last bits.
APPROXIMATE = {
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log1p",
    "sin",
    "cos",
    "tanh",
    "erf",
    "sigmoid",
    "powf",
    "atan2",
    "rsqrt",
} | set(ON_FLOATS) - {"hlo_sign"}
SUMS = (ops.Dot, ops.DotGeneral, ops.Convolution, ops.Reduction)
NOT_MINUS_ZERO = Premise("no operand is -0", lambda numbers, element: (numbers != 0) | ~np.signbit(numbers))


class Sample(NamedTuple):
    function: Op
    drawn: list[Lanes]
    expected: list[Lanes]
    is_exact: bool

    @property
    def op(self):
        return self.function.blocks[0].ops[0]

    def disagreement(self, arrays):
        """Lanes that we call poison may hold anything."""
        for expected, array in zip(self.expected, arrays, strict=True):
            found = Lanes.of(np.asarray(array).reshape(expected.data.shape))
            if self.is_exact:
                wrong = wrong_lanes(expected, found, Standard(one_way=True))
            else:
                tolerance = 1e-4 if expected.data.itemsize > 2 else 2e-2
                one, other = (numbers_of(each.data) for each in (expected, found))
                wrong = ~np.isclose(one, other, rtol=tolerance, atol=tolerance, equal_nan=True) & ~expected.poison
            if wrong.any():
                at = tuple(np.argwhere(wrong)[0])
                operands = [str(each.data[at]) for each in self.drawn if each.data.shape == wrong.shape]
                types = [str(each) for each in self.op.form.operands]
                return f"{self.op.kind} of {types} {operands}: we give {expected.data[at]}, it gives {found.data[at]}"
        return None


def _sample(root, arguments, generator, is_exact, keeps):
    function = function_of("f", arguments, root)
    for mood in ("biting", "nonzero", "tame") if is_exact else ("tame",):
        drawn = inputs.draw_arguments(generator, [each.type for each in arguments], mood, keeps(root.kind))
        try:
            return [Sample(function, drawn, [each.lanes for each in Runner().outputs(function, drawn)], is_exact)]
        except Undefined:
            continue
    return []


def elementwise(container, dialects, elements, keeps=lambda kind: ()):
    """Every operation at every signature among these elements. `keeps` gives the premises of a kind's inputs."""
    generator, samples = np.random.default_rng(0), []
    for arity in (1, 2, 3):
        for name, taken, given in signatures(arity, None, None, None, (*COMMON_ELEMENTS, "ui8", "ui16", "ui32")):
            if not {taken, given} <= set(elements) or (name, taken) == ("clamp", "i1"):
                continue
            bounds = [special_bits(taken)[at] for at in (0, 6 if family(taken) == "float" else 1)]
            operation = {"clamp": f"clamp {bounds[0]} {bounds[1]}", "mul_shift": "mul_shift 7"}.get(name, name)
            types = [Type(container, "i1" if (name, at) == ("select", 0) else taken, (64,)) for at in range(arity)]
            arguments = [Tree(None, (type,)) for type in types]
            root = Tree.of(ops.elementwise(operation, given, OPERATIONS[name].arity), arguments)
            if mlir.spelling(function_of("f", arguments, root).blocks[0].ops[0].form, dialects):
                samples += _sample(root, arguments, generator, name not in APPROXIMATE, keeps)
    return samples


def others(kinds, dialects, elements, count, keeps=lambda kind: (), takes=lambda op: True):
    """Up to `count` random static instances of each kind."""
    generator, samples = np.random.default_rng(0), []
    for kind in kinds:
        search, found = Search(lone_op(kind), Random(0)), []
        for instance in search.for_each([Want(element=each) for each in elements] * 60, 1):
            op = instance.function.blocks[0].ops[0]
            types = op.form.operands + op.form.results
            fits = all(
                type.is_static and not type.layout and type.element in (*elements, "index", "i1") for type in types
            )
            is_foreign = "vector" in dialects and any(type.container == "tensor" for type in types)
            if fits and takes(op) and not is_foreign and mlir.spelling(op.form, dialects):
                # The order of a sum or a product is the back end's to choose.
                adds_up = isinstance(op.kind, SUMS) and family(op.form.result.element) == "float"
                found += _sample(instance.root, instance.arguments, generator, not adds_up, keeps)
            if len(found) == count:
                break
        assert found, f"no instance of {kind.name}"
        samples += found
    return samples
