"""What part each class plays, which tells the schedule where a view is worth following. No truth depends on it."""

from collections.abc import Iterator, Sequence

from eqsat.egraph.expressions import Condition, Int
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.snapshot import Node
from eqsat.egraph.values import Value
from eqsat.ir import Kind, ops
from eqsat.ir.kind import Layout

TABLE = "roles"
SOURCE, VIEW, USED, INPUT = 1, 2, 4, 8  # bits


def role_of(kind: type[Kind]) -> int:
    return VIEW if issubclass(kind, Layout | ops.View) else SOURCE


def loaded_roles(numbering: Numbering) -> Iterator[tuple[int, int]]:
    """Of each vector and tensor of the input."""
    leaders, placed = numbering.leaders, [each for scope in numbering.scopes for each in scope.placed]
    views = {leaders[each.eclass] for each in placed if _is_view(each.node, leaders)}
    used = {leaders[operand] for each in placed if leaders[each.eclass] not in views for operand in each.node.operands}
    used.update(
        leaders[operand]
        for each in placed
        if not numbering.types[each.eclass].is_shaped
        for operand in each.node.operands
    )
    for number, type_ in enumerate(numbering.types):
        if type_.is_shaped and leaders[number] == number:
            yield number, INPUT | (VIEW if number in views else SOURCE) | USED * (number in used)


def _is_view(node: Node, leaders: Sequence[int]) -> bool:
    repeats = isinstance(node.kind, ops.Concat | ops.Interleave) and len({leaders[each] for each in node.operands}) == 1
    return repeats or role_of(type(node.kind)) == VIEW


def _plays(x: Value, role: int) -> Condition:
    return Int("&", Int(TABLE, x), Int(str(role), role="literal")) == role


def is_source(x: Value) -> Condition:
    """Whether something other than a view gives it."""
    return _plays(x, SOURCE)


def is_view(x: Value) -> Condition:
    return _plays(x, VIEW)


def is_used(x: Value) -> Condition:
    """Whether something other than a view takes it."""
    return _plays(x, USED)


def is_input(x: Value) -> Condition:
    """Whether the program as written has it."""
    return _plays(x, INPUT)
