"""Every layout op is a view, and views compose. So equal chains meet in one class, however they were spelled."""

from collections.abc import Iterable, Iterator

from eqsat.egraph.computed import Interned, computed
from eqsat.egraph.expressions import Condition
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import broadcast, identity, interleave
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View, any_op, applied, exists, field, view
from eqsat.ir import KINDS, Kind, Shape, ops
from eqsat.ir.kind import Layout
from eqsat.ir.views import IndexMap, crossings, layouts, plans
from eqsat.ir.views.numbers import numbers_of

views = RuleSet("layout")

_COMMON = (ops.ShapeCast, ops.Transpose, ops.Slice, ops.Reverse, ops.Broadcast)
MAY_DO_NOTHING = (ops.ShapeCast, ops.Broadcast, ops.Slice, ops.Transpose)  # as other rules make them
_widened = computed(Interned)(crossings.widened)
_map_of = computed(View)(layouts.map_of)
_narrowed, _spread = map(computed(View), (crossings.narrowed, crossings.spread))


def _layout_ops(x: Value, kinds: Iterable[type[Kind]]) -> Iterator[tuple[Value, View]]:
    for kind in kinds:
        if issubclass(kind, Layout) and not kind.variadic:
            lhs, op = any_op(kind, x)
            yield lhs, _map_of(op, x.shape)


@views.rule
def layout_is_view(x: Value) -> Iterator[Rewrite]:
    """The op says which element of its operand each of its own is."""
    for lhs, map in _layout_ops(x, list(KINDS.values())):
        yield rewrite(lhs, to=view(x, map)).even_if_dynamic()
    yield rewrite(interleave(x, x), to=view(x, _each_twice(x.shape)))


@computed(View)
def _each_twice(shape: Shape) -> IndexMap:
    *rows, lanes = IndexMap.whole(shape).axes or [()]
    return IndexMap.of([*rows, [*lanes, (2, 0)]])


@views.rule
def view_is_operand(x: Value, v: View) -> Iterator[Rewrite]:
    """Each element stays where it is."""
    yield rewrite(identity(x), to=x)
    for lhs, map in [(view(x, v), v), *_layout_ops(x, MAY_DO_NOTHING)]:
        yield rewrite(lhs, to=x).when(moves_nothing=map.is_identity(x.shape)).even_if_dynamic()


@views.rule
def views_compose(x: Value, inner: View, outer: View) -> Iterator[Rewrite]:
    """A view of a view is a view, wherever their digits divide."""
    lhs = view(view(x, inner), outer)
    yield rewrite(lhs, to=view(x, outer @ inner)).even_if_dynamic()
    yield rewrite(lhs, to=x).when(they_cancel=(outer @ inner).is_identity(x.shape)).even_if_dynamic()


@computed(Interned)
def _single_op(map: IndexMap, source: Shape, name: str) -> Kind | None:
    return layouts.single_ops(map, source).get(name)


def as_one_op(x: Value, v: View, kinds: Iterable[type[Kind]]) -> Iterator[Rewrite]:
    for kind in kinds:
        op = _single_op(v, x.shape, kind.name)
        yield rewrite(view(x, v), to=applied(kind, op, x)).when(is_this_op=exists(op)).even_if_dynamic()


@views.rule
def view_is_one_op(x: Value, v: View) -> Iterator[Rewrite]:
    """An op with the same index map."""
    return as_one_op(x, v, [*_COMMON, ops.Tile])


@computed(Interned)
def _selection(map: IndexMap, source: Shape) -> plans.Move | None:
    located = map.flat.along(numbers_of(source))
    move = located and next(plans.selections(located, source), None)
    return move and move._replace(rest=move.rest.reshaped(map.shape))


def _starting_with(kind: type[Kind], move: Interned, x: Value) -> Value:
    return view(applied(kind, field(Interned, move, "op"), x), field(View, move, "rest"))


@views.rule
def view_selects_first(x: Value, v: View) -> Rewrite:
    """It sees only the box around the elements that it takes."""
    move = _selection(v, x.shape)
    return rewrite(view(x, v), to=_starting_with(ops.Slice, move, x)).when(leaves_some=exists(move)).even_if_dynamic()


@views.rule
def view_selects_last(x: Value, v: View) -> Rewrite:
    """It is a slice of all the source in the same order, which other parts can share."""
    wide = _widened(v, x.shape)
    box = applied(ops.Slice, field(Interned, wide, "op"), view(x, field(View, wide, "view")))
    return rewrite(view(x, v), to=view(box, View.whole(v.shape))).when(leaves_some=exists(wide))


@views.rule
def view_repeats_last(x: Value, v: View) -> Iterator[Rewrite]:
    """An axis that only repeats is one of extent 1, stretched. Any other digit that repeats can be given an axis."""
    small, spread = _narrowed(v), _spread(v)
    stretched = rewrite(view(x, v), to=broadcast(view(x, small), v.shape))
    yield stretched.when(stretches=_stretches(small.shape, v.shape)).even_if_dynamic()
    regrouped = rewrite(view(x, v), to=view(view(x, spread), View.whole(v.shape)))
    yield regrouped.when(splits_an_axis=exists(spread)).even_if_dynamic()


@computed(Condition)
def _stretches(small: Shape, shape: Shape) -> bool:
    return small != shape and all(old == new or new > 0 for old, new in zip(small, shape, strict=True))


@computed(Interned)
def _first_move(map: IndexMap, source: Shape, words: str, name: str) -> plans.Move | None:
    plan = plans.best_plan(map, source, frozenset(words.split()))
    return plan.first if plan and plan.length > 1 and plan.first and plan.first.op.name == name else None


def unfolded(x: Value, v: View, kinds: Iterable[type[Kind]]) -> Iterator[Rewrite]:
    """The first op of the shortest chain of these kinds, and then the view that is left to do."""
    words = " ".join(kind.name for kind in kinds)
    for kind in kinds:
        move = _first_move(v, x.shape, words, kind.name)
        yield rewrite(view(x, v), to=_starting_with(kind, move, x)).when(starts_so=exists(move)).even_if_dynamic()


@views.rule
def view_unfolds(x: Value, v: View) -> Iterator[Rewrite]:
    """A view is a chain of ops that select, reorder and repeat, with reshapes between. This takes off the first."""
    return unfolded(x, v, _COMMON)


tiling = RuleSet("layout", dialects=["tosa"])


@tiling.rule
def view_unfolds_with_tiles(x: Value, v: View) -> Iterator[Rewrite]:
    """A tile repeats an axis without a reshape before it."""
    return unfolded(x, v, (*_COMMON, ops.Tile))
