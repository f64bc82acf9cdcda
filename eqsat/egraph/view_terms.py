"""The view term, and index maps as rules see them. `eqsat.ir.views` does their arithmetic."""

from collections.abc import Callable, Sequence
from typing import cast

from eqsat.egraph import schema
from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import Condition, Expr, Int, Ints, IntsLike, Text
from eqsat.egraph.values import Value, term, term_of
from eqsat.ir import Kind, ops
from eqsat.ir.types import MAX_RANK, Shape
from eqsat.ir.views import IndexMap


class View(Interned):
    """An index map. Where there is no map to give, a method drops the match."""

    @staticmethod
    def whole(shape: IntsLike) -> "View":
        return _whole(shape)

    def __matmul__(self, inner: "View") -> "View":
        return _after(self, inner)

    def inverse(self, source: Ints) -> "View":
        return _inverse(self, source)

    @property
    def shape(self) -> Ints:
        return _shape(self)

    @property
    def repeats(self) -> Condition:
        return _repeats(self)

    @property
    def reorders(self) -> Condition:
        return _reorders(self)

    def selects(self, source: Ints) -> Condition:
        return _selects(self, source)

    def is_reshape(self, source: Ints) -> Condition:
        return _is_reshape(self, source)

    def is_identity(self, source: Ints) -> Condition:
        return _is_identity(self, source)


_after, _inverse = computed(View, "({0} @ {1})")(IndexMap.after), computed(View)(IndexMap.inverse)
_selects, _is_reshape = map(computed(Condition), (IndexMap.selects, IndexMap.is_reshape))
_is_identity = computed(Condition)(IndexMap.is_identity)


@computed(View)
def _whole(shape: Shape) -> IndexMap | None:
    return None if 0 in shape else IndexMap.whole(shape)


@computed(Ints)
def _shape(view: IndexMap) -> Shape | None:
    return view.shape if len(view.extents) <= MAX_RANK else None


@computed(Condition)
def _repeats(view: IndexMap) -> bool:
    return view.repeats


@computed(Condition)
def _reorders(view: IndexMap) -> bool:
    return view.reorders


@computed(Condition)
def exists(_: object) -> bool:
    """A guard that gives a name to a computation that may fail."""
    return True


def view(x: Value, map: View) -> Value:
    return term(Value, ops.View, x, map, type_of=lambda: (x.container, x.element, map.shape))


def contraction(operands: Sequence[Value], lhs_map: View, rhs_map: View, element: Text, settings: Text) -> Value:
    """A third operand is an accumulator."""
    return _CONTRACTIONS[len(operands)](*operands, lhs_map, rhs_map, element, settings)


_CONTRACTIONS = {2: term_of(ops.Contraction), 3: term_of(ops.ContractionInto)}
_SORTS: dict[str, type[Expr]] = {"i64": Int, "String": Text, "Ints": Ints, "Interned": Interned}


def field[E: Expr](sort: type[E], whole: Interned, name: str) -> E:
    """An attribute of a Python object."""
    return cast(E, _FIELDS[sort](whole, name))


_FIELDS: dict[type[Expr], Callable[..., Expr]] = {
    sort: computed(sort, "{0}[{1}]")(getattr) for sort in (*_SORTS.values(), Condition, View)
}


def any_op(kind: type[Kind], *operands: Value) -> tuple[Value, Interned]:
    """A pattern for this kind with any attributes, and the op that it matches as an object."""
    attributes = [_SORTS[sort].variable(name) for name, sort in schema.attribute_sorts(kind).items()]
    return term_of(kind)(*operands, *attributes), computed(Interned)(kind)(*attributes)


def applied(kind: type[Kind], op: Interned, *operands: Value) -> Value:
    """The term of an op that Python has chosen."""
    attributes = (field(_SORTS[sort], op, name) for name, sort in schema.attribute_sorts(kind).items())
    return term_of(kind)(*operands, *attributes)
