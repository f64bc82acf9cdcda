"""Functions, control flow, and the ops that we do not model. These state their own result types."""

from eqsat.ir.kind import Kind
from eqsat.ir.types import Shape


class Structure(Kind, abstract=True):
    arity = 0
    variadic = True
    memory = "write"

    @property
    def is_open(self) -> bool:
        """Whether its regions may start to use values from around it."""
        return False


class Module(Structure):
    pass


class Function(Structure):
    symbol: str
    grid: Shape = ()  # by position: a parameter with an extent over 0 here is a program id, and lies below it


class Return(Structure):
    pass


class Yield(Structure):
    pass


class Control(Structure, abstract=True):
    @property
    def is_open(self) -> bool:
        return True


class For(Control):
    """Operands: lower bound, upper bound, step, then the carried values."""


class If(Control):
    pass


class While(Control):
    """Its first region ends in a Condition, whose other operands go to the second region or become the results."""


class Condition(Structure):
    pass


class Effect(Structure):
    """An op that we do not model. It may read and write all memory."""

    op_name: str
    sees_around: bool = False

    @property
    def is_open(self) -> bool:
        return self.sees_around


class Opaque(Structure):
    """A pure op that we do not model. Two with the same key and operands are the same."""

    op_name: str
    key: str
    sees_around: bool = False

    memory = "none"

    @property
    def is_open(self) -> bool:
        return self.sees_around


class Call(Structure):
    callee: str


class Jump(Structure):
    """Ends a block by going to another of its region. With two targets, the first operand says whether to the first."""

    targets: tuple[int, ...]


class Verbatim(Structure):
    """A new op that is written exactly so: a copy of one of the source's, perhaps at other types."""

    op_name: str
    settings: tuple[tuple[str, str], ...]  # each attribute's name and text
