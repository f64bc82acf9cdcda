"""The terms in which a Triton kernel is blockified. No Program holds them.

A kernel is one term: a tree of steps, in program order. A `site` numbers the source op that a step stands for, and a
`number` a source value.
"""

from eqsat.ir.kind import Kind


class Lifting(Kind, abstract=True):
    pass


class Marker(Lifting, abstract=True):
    """Rules push it down to the leaves. It cannot be extracted, and is never equal to its operand."""

    lanes: int


class Lift(Marker):
    """The operand for `lanes` consecutive programs, along a new leading axis."""


class OutOfLane(Marker):
    """In a loop over lanes, the operand for the current lane's program."""


class Picked(Marker):
    """The same, taken from the operand's batch."""


class IntoLane(Marker):
    """In a loop over lanes, the operand's batch with the current lane filled in."""


class Leaf(Lifting, abstract=True):
    arity = 0


class Named(Leaf, abstract=True):
    number: int


class Uniform(Named):
    """A value that is the same in every program."""


class Varying(Named):
    """One program's value, which a step or a block defines."""


class Batch(Named):
    """That value for all lanes."""


class GridExtent(Leaf):
    """Of the original launch."""

    axis: int


class CurrentLane(Leaf):
    """The counter of a loop over lanes."""


class Nothing(Leaf):
    """An empty list."""


class Both(Lifting):
    """Two lists, one after the other."""

    arity = 2


class Item(Lifting):
    """A value in a list. As an operand it has its slot for an index; as a step, which computes it, its site."""

    index: int


class Step(Lifting, abstract=True):
    site: int


class Once(Step):
    """The op as it stands, once for all programs."""

    arity = 0


class Promise(Step):
    """A `tl.assume` about a value that varies."""

    arity = 0


class Pointwise(Step):
    """The op on other operands. It does not mix the elements along a leading axis."""


class Along(Step):
    """The op on other operands, along this axis."""

    axis: int


class Masked(Step):
    """Operands: the op's own, and its mask. An element whose mask is `off` does nothing."""

    off: int

    arity = 2


class UniformControl(Step):
    """A for, if or while that takes the same way in every program. Operands: its varying operands, and its steps."""

    arity = 2


class Serial(Step):
    """Ops with no batched form. Operands: the varying values that they take, and those that they give."""

    arity = 2


class LaneLoop(Step):
    """Operands: how many lanes are live, the values that the ops take in a lane, and the batches after it."""

    arity = 3
