"""A case of a rewrite that has views or contractions."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.primitives import Computation, Table
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View
from eqsat.ir import KINDS, Kind, ops
from eqsat.ir.kind import Layout
from eqsat.proving.indexed import Case, Suspect
from eqsat.proving.logic import Solver, Term, Unconfirmed, Unsupported, all_of, either, implies, negated, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings import MEANINGS
from eqsat.proving.numbers import Arithmetic
from eqsat.proving.paths import Path
from eqsat.proving.sides import Sides, operands_of
from eqsat.proving.tensors import Tensor, inside
from eqsat.proving.views import contracts
from eqsat.proving.views.calls import Index, Map, Unranked
from eqsat.proving.views.symbolic import Symbolic, Unsaid

_ROUNDS = 4  # of telling facts at the indices that earlier facts have read
_ANY_RANK = "it looks into a shape whose rank Python chooses"
_READERS: dict[str, Callable[..., Any]] = {  # functions that only hand on a part of their argument
    "builtins.getattr": getattr,
    "eqsat.egraph.view_terms._shape": lambda map: map.shape,
    "eqsat.egraph.view_terms.exists": lambda _: True,
    contracts.DOT_GENERAL: lambda product, element, settings: SimpleNamespace(
        **vars(product.op) | {"element": element, "settings": settings}
    ),
}


def _is_unranked(term: Any) -> bool:
    return isinstance(term.shape if isinstance(term, Map | Tensor) else term, Unranked)


def _expressions(sides: Sides) -> list[Expr]:
    return list(subexpressions([*sides.matched.values(), sides.rhs, *sides.guards]))


def has_maps(sides: Sides) -> bool:
    return any(isinstance(each, View) for each in _expressions(sides))


@functools.lru_cache(maxsize=4)
def _handed_to_python(sides: Sides) -> set[type[Kind]]:
    functions = (each.source.function for each in _expressions(sides) if isinstance(each.source, Computation))
    return {each for each in functions if isinstance(each, type) and issubclass(each, Kind)}


@functools.lru_cache(maxsize=4)
def _only_viewed(sides: Sides) -> set[int]:
    """The variables of which only the elements in row-major order are seen, so that one rank stands for all."""
    found = {key for key, term in sides.matched.items() if term.kind is None} - {sides.rhs.key}
    for user in _expressions(sides):
        kind = user.kind if isinstance(user, Value) else None
        viewed = 2 if kind and issubclass(kind, ops.View | ops.Contraction) else 0
        found -= {each.key for each in user.arguments[viewed:] if user.head not in ("container-of", "element-of")}
    return found


class _Arithmetic(Arithmetic):
    case: "ViewCase"

    def _call(self, name: str, *arguments: Any) -> Term:
        if any(_is_unranked(each) or isinstance(each, Unsaid | Map) for each in arguments):
            raise Unsupported(_ANY_RANK)
        return super()._call(name, *arguments)

    def _looked_up(self, source: Table | Computation, arguments: list[Term]) -> Term:
        if isinstance(source, Table):
            return super()._looked_up(source, arguments)
        function, name = source.function, contracts.name_of(source.function)
        if name in _READERS:
            return _READERS[name](*arguments)
        if function in KINDS.values():
            return _op(function, arguments)  # type: ignore[arg-type]
        contract = contracts.CONTRACTS.get(name)
        if any(map(_is_unranked, arguments)) and not (contract and contract.state is contracts.maps.inverse):
            raise Unsupported(_ANY_RANK)
        if contract:
            self.case.typing.limits |= {contract.note} - {""}
            self.case.contracts[contract.state.__name__] = contract.elements
            return contract.state(self.case.calls, *map(self.path.pinned, arguments))
        if any(isinstance(each, Map | Unsaid | SimpleNamespace) for each in arguments):
            raise Unsupported(f"it calls {function.__name__.lstrip('_')}, which has no contract")
        return super()._looked_up(source, arguments)


def _op(kind: type[Kind], attributes: list[Term]) -> Any:
    return SimpleNamespace(kind=kind, **dict(zip(schema.attribute_sorts(kind), attributes, strict=True)))


class ViewCase(Case):
    KINDS = (ops.View, ops.Contraction, ops.Lanewise, Layout, ops.Product)

    def __init__(self, sides: Sides, path: Path, rank: int, is_static: bool, solver: Solver) -> None:
        super().__init__(sides, path, rank, is_static, solver)
        self.calls = Symbolic(path, self._length, self._require)
        self.compute = compute = _Arithmetic(path, self._leaf, self.compute.constant)
        compute.case, compute.named = self, self.typing.named
        self.maps: dict[int, Map] = {}  # by the key of a variable
        self.ranks = dict.fromkeys(_only_viewed(sides), 1) | self.ranks

    def _require(self, condition: Term) -> None:
        if self.solver.is_possible(*self.path.assumed, negated(condition)):
            raise Unconfirmed("it may call a function with arguments that its contract does not cover")

    def _map(self, variable: Expr, rank: int) -> None:
        self.maps[variable.key] = self.calls.map(self.calls.numbers(rank))

    def _leaf(self, expr: Expr) -> Term:
        if isinstance(expr, View):
            if expr.key not in self.maps:
                self._map(expr, self._length())
            return self.maps[expr.key]
        return super()._leaf(expr)

    def _meaning(self, term: Value) -> Any:
        kind = term.kind
        if kind is None:
            wholes = (operands_of(x)[-1] for x in self.sides.terms if x.kind and issubclass(x.kind, ops.Lanewise))
            return [] if term.key in {each.key for each in wholes} else super()._meaning(term)
        values = operands_of(term)
        columns = dict(zip(schema.attribute_sorts(kind), term.arguments[len(values) :], strict=True))
        operands = [self.meaning(each) for each in values[: kind.arity if issubclass(kind, ops.Lanewise) else None]]
        if kind is ops.View:
            return self._view(operands[0], self.compute(columns["map"]))
        if issubclass(kind, ops.Contraction):
            if free := [
                x for x in columns.values() if isinstance(x, View) and x.role == "variable" and x.key not in self.maps
            ]:
                rank = self._length() + 1
                for each in free:
                    self._map(each, rank)
            left, right, element, settings = map(self.compute, columns.values())
            self.typing.need(bool(left.shape))
            return self._contraction(operands, left.shape[:-1], (left, right), element, settings)
        if issubclass(kind, Layout | ops.Product) and (found := self._chosen(term, kind, operands, columns)):
            return found
        if any(map(_is_unranked, operands)):
            raise Unsupported(_ANY_RANK)
        if issubclass(kind, ops.Lanewise):
            return self._lanewise(operands, values[-1].key, *map(self.compute, columns.values()))
        if kind not in MEANINGS:
            raise Unsupported(f"the prover has no meaning for {kind.name}")
        return super()._meaning(term)

    def _chosen(self, term: Value, kind: type[Kind], operands: list[Tensor], columns: dict[str, Expr]) -> Tensor | None:
        """An op that Python is handed, or chooses, means what a contract says of it."""
        is_handed = term.key in self.sides.matched and kind in _handed_to_python(self.sides)
        if term.key in self.sides.matched and not is_handed:
            return None
        for column in columns.values() if is_handed else ():
            if column.role == "variable" and column.sort != "String":
                self.compute.bind(column, Unsaid())
        op, shapes = _op(kind, list(map(self.compute, columns.values()))), [x.shape for x in operands[:2]]
        if not is_handed and not self.calls.knows(op, *shapes):
            if any(isinstance(each, Unsaid) for each in vars(op).values()):
                raise Unconfirmed("it applies an op to other operands than Python chose it for")
            return None
        if issubclass(kind, Layout):
            found = self._view(operands[0], self.calls.layout(op, *shapes))
        else:
            element = op.element if hasattr(op, "element") else operands[2].element
            found = self._contraction(
                operands, *self.calls.product(op, *shapes), element, contracts.products.settings_of(op)
            )
        if is_handed:
            self.calls.unvouched.add(self.calls.key(op, *shapes))
        return found

    def _view(self, x: Tensor, map: Map) -> Tensor:
        self.typing.shaped(x)
        self.typing.need(map.reach <= self.calls.size(x.shape), *(extent > 0 for extent in x.shape))
        self.calls.note_source(map, x.shape)
        return Tensor(x.container, x.element, map.shape, lambda i: x.at(self.calls.position(map.at(i), x.shape)))

    def _contraction(
        self, operands: list[Tensor], shape: Index, maps: tuple[Map, Map], element: Term, settings: Term
    ) -> Tensor:
        t, (lhs, rhs) = self.typing, map(self._view, operands, maps)
        if _is_unranked(lhs) or _is_unranked(rhs):
            raise Unsupported(_ANY_RANK)
        t.need(same((lhs.container, lhs.shape), (rhs.container, rhs.shape)))
        t.acceptances += [same(t.family(x.element), t.family(element)) for x in (lhs, rhs)]
        for total in operands[2:]:
            t.need(same((total.container, total.element), (lhs.container, element)))
            t.need(_is_unranked(total) == _is_unranked(shape), same(total.shape, shape, plainly=_is_unranked(shape)))

        def at(index: Index) -> Term:
            def product(step: Index) -> Term:
                a, b = (unknown("factor", x.element, x.at(index + step)) for x in (lhs, rhs))
                return unknown("times", either(a < b, a, b), either(a < b, b, a))

            products = t.fold(("products", element, settings), lhs.shape[-1:], product)
            return unknown("accumulate", products, *(total.at(index) for total in operands[2:]))

        return Tensor(lhs.container, element, shape, at)

    def _lanewise(self, xs: list[Tensor], whole: int, name: Term, settings: Term, element: Term, kept: Term) -> Tensor:
        t, first = self.typing, xs[0]
        t.shaped(first)
        t.need(kept >= 0, kept <= min(first.rank, 1), *(same(x[:3:2], first[:3:2]) for x in xs))
        t.need(implies(same(kept, 1), unknown("channels", whole, *first.shape[-1:]) == 1))

        def at(i: Index) -> Term:
            channel = either(same(kept, 1), i[-1], 0) if i else 0
            lanes = (each for x in xs for each in (x.element, x.at(i)))
            return unknown("lanewise", name, settings, element, whole, channel, *lanes)

        return Tensor(first.container, element, first.shape, at)

    def match(self, with_lanes: bool) -> list[Term]:
        faults = super().match(with_lanes)
        if _is_unranked(self.meanings.get(self.sides.rhs.key)):
            raise Unsupported(_ANY_RANK)
        if self.calls.unvouched:
            raise Unsupported("it hands Python an op that no contract speaks of")
        return faults

    def _differs(self, old: Tensor, new: Tensor) -> Term:
        """A map that only a guard speaks of is read where the sides are."""
        for map in self.calls.reads:
            if len(map.shape) == old.rank:
                map.at(self._numbers("index", old.rank))
        return super()._differs(old, new)

    def _traps(self, term: Value, index: Index) -> Term:
        if term.kind is ops.Binary:
            return super()._traps(term, index)
        x = self.meaning(term)
        return all_of([inside(index, x.shape), unknown("is undefined", x.at(index)) == 1])

    def _new_traps(self) -> list[Term]:
        """A new op that traps at some place would show an old one trapping where one of the maps leads from there."""
        found = []
        before, after = (
            [each for each in terms.values() if each.kind and issubclass(each.kind, ops.Binary | ops.Lanewise)]
            for terms in (self.sides.run_before, self.sides.run_after)
        )
        for term in after:
            place = self._numbers("trap", self.meaning(term).rank)
            offsets = [map.at(place) for map in self.calls.reads if len(map.shape) == len(place)]
            olds = ((old, self.calls.position(at, self.meaning(old).shape)) for old in before for at in offsets)
            found.append(self._defining(all_of([self._traps(term, place), *(negated(self._traps(*x)) for x in olds)])))
        return found

    def suspect(self, fault: Term) -> Suspect | None:
        """The solver's maps are no index maps, so it gives no example."""
        if fault is False:
            return None
        for _ in range(_ROUNDS):
            is_all = not self.calls.tell()
            if not self.solver.model(*self.path.assumed, fault):
                return None
            if is_all:
                break
        raise Unconfirmed("it does not follow from the contracts of its index maps")
