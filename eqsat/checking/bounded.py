"""Values of which the analysis knows something, for the variables whose bounds a rule reads."""

from eqsat.checking.trees import Tree
from eqsat.ir import Type, ops
from eqsat.ir.choices import Choices
from eqsat.ir.elements import bits_of, family, width

_NUMBERS = (0, 1, -1, 2, 3, -2, 7, 8, -8, 127, 128, -128, -129, 255, 256)


def bounded(type: Type, choices: Choices) -> Tree:
    """An argument that has been clamped or masked. Raises IllTyped."""
    if family(type.element) == "float":
        steps = choices.pick((("maximumf", "minimumf"), ("maxnumf", "minnumf"), ("minimumf",), ("maxnumf",)))
    else:
        steps = choices.pick((("maxsi", "minsi"), ("andi",), ("ori",), ("andi", "ori"), ("minsi",), ("maxsi",)))
    shape = tuple(extent if extent >= 0 else 1 for extent in type.shape)
    tree = Tree(None, (type,))
    for name, number in zip(steps, sorted(choices.pick(_NUMBERS) for _ in steps), strict=True):
        bits = bits_of(number, type.element) if width(type.element) else 0
        limit = Tree.of(ops.Constant(type.container, type.element, shape, bits), ())
        tree = Tree.of(ops.Binary(name, type.element), (tree, limit))
    return tree
