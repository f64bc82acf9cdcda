"""Programs: ops in blocks, as plain immutable data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eqsat.ir import ops
from eqsat.ir.errors import IllTyped
from eqsat.ir.kind import Form, Kind
from eqsat.ir.types import Type
from eqsat.showing import Shown


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    type: Type
    group: int = 0  # of a function's buffer: only those of one group may overlap


class Origin(NamedTuple):
    """The op of the source text that an Op is. Writing reuses it, so its attributes and location survive."""

    number: int  # in a pre-order walk of the source
    slots: tuple[int, ...]  # which of its operands the Op's are; the rest became attributes, or are defined too late


@dataclass(frozen=True, slots=True, eq=False)
class Op:
    kind: Kind
    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    regions: tuple[tuple["Block", ...], ...] = ()
    origin: Origin | None = None
    replaces: int | None = None  # for a new op, the number of the source op whose location it takes

    @property
    def form(self) -> Form:
        operands = tuple([value.type for value in self.operands])
        return Form(self.kind, operands, tuple([value.type for value in self.results]))

    @property
    def blocks(self) -> list["Block"]:
        return [block for region in self.regions for block in region]

    @property
    def location(self) -> int | None:
        return self.origin.number if self.origin else self.replaces


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    arguments: tuple[Value, ...]
    ops: tuple[Op, ...]

    @property
    def name(self) -> str:
        """Of a unit, for reports: its function's."""
        return next((op.kind.symbol for op in self.ops if isinstance(op.kind, ops.Function)), "<top level>")

    def walk(self) -> Iterator[Op]:
        for op in self.ops:
            yield op
            for region in op.regions:
                for block in region:
                    yield from block.walk()


@dataclass(frozen=True, eq=False, repr=False)
class Program(Shown):
    """A module. `dialects` are those that may spell a new op."""

    body: Block
    dialects: frozenset[str]
    source: str | None = field(default=None, repr=False)  # the text that origins point into
    # What the source shows its TOSA back end to have (mlir/conformance.py). None: what the ops themselves need.
    features: frozenset[str] | None = None
    filename: str = "<input>"  # of the source, for messages
    before_inlining: str | None = field(default=None, repr=False)  # the user's text, if `source` was made from it

    @property
    def functions(self) -> dict[str, Op]:
        """The functions that have a body, by name."""
        return {op.kind.symbol: op for op in self.body.walk() if isinstance(op.kind, ops.Function) and op.blocks}

    def units(self) -> list[Block]:
        """The pieces that share no value, each optimized by itself: as a rule, one block for each function."""
        found: list[Block] = []

        def note(unit: Block) -> Block:
            found.append(unit)
            return unit

        _map_units(self.body, note)
        return found

    def with_units(self, units: list[Block]) -> "Program":
        remaining = iter(units)
        return replace(self, body=_map_units(self.body, lambda _: next(remaining)))


def _map_units(block: Block, change: Callable[[Block], Block]) -> Block:
    if any(op.results for op in block.ops):
        return change(block)
    changed: list[Op] = []
    for op in block.ops:
        if isinstance(op.kind, ops.Module):
            changed.append(replace(op, regions=(tuple(_map_units(inner, change) for inner in op.blocks),)))
        else:
            changed.extend(change(Block((), (op,))).ops if op.blocks else [op])
    return Block(block.arguments, tuple(changed))


def new_op(kind: Kind, *operands: Value) -> Op:
    """An op with fresh results of the inferred types."""
    return Op(kind, operands, tuple(map(Value, kind.infer(tuple(operand.type for operand in operands)))))


def check_types(block: Block) -> None:
    """Raises IllTyped unless each modelled op has the result types that it infers."""
    for op in block.walk():
        if not isinstance(op.kind, ops.Structure):
            kind, operands, results = op.form
            if list(map(str, kind.infer(operands))) != list(map(str, results)):
                raise IllTyped(f"{kind} of {', '.join(map(str, operands))} is not {', '.join(map(str, results))}")
