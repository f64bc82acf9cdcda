"""A case of a rewrite that has loads, stores or views of buffers."""

import contextlib
import functools
from collections import Counter
from typing import Any

import z3

from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.primitives import Computation, Table
from eqsat.egraph.values import State, Value
from eqsat.ir import ops
from eqsat.ir.memories import VIEWS
from eqsat.proving.indexed import Case, Suspect
from eqsat.proving.logic import (
    POLYNOMIALS,
    Model,
    Solver,
    Term,
    Unconfirmed,
    Undecided,
    Unsupported,
    all_of,
    any_of,
    implies,
    is_known,
    key_of,
    name_in,
    negated,
    same,
)
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.memory.accesses import Access, Buffer, Cells, Indices, Memory, Root
from eqsat.proving.memory.division import QUOTIENT, Division
from eqsat.proving.memory.radix import Radix
from eqsat.proving.memory.words import WordTyping, split_halves
from eqsat.proving.numbers import Arithmetic
from eqsat.proving.paths import Dropped, Path
from eqsat.proving.sides import Sides, operands_of
from eqsat.proving.tensors import POISON, Index, Tensor, at_run_time, inside

_ROLES = {  # of the operands, after the state
    ops.Load: ("buffer", "indices"),
    ops.MaskedLoad: ("buffer", "mask", "value", "indices"),
    ops.Store: ("value", "buffer", "indices"),
    ops.MaskedStore: ("value", "buffer", "mask", "indices"),
    ops.ViewReshape: ("buffer",),
    ops.ViewBitcast: ("buffer",),
}
_SMALL = (4, 64, 4096)  # bounds on the numbers of a counter-example, tried in turn
_WINDOW = ("scales", "offsets", "strides", "sizes")


def has_buffers(sides: Sides) -> bool:
    return any(term.kind in _ROLES for term in sides.terms)


def _parts(term: Value) -> dict[str, Value]:
    names = _ROLES.get(term.kind, ())  # type: ignore[arg-type]
    return dict(zip(reversed(names), reversed(operands_of(term)), strict=False))


def _shaping(access: Value) -> list[Expr]:
    """The columns that have the shape of its value."""
    return [each for role, each in _parts(access).items() if role in ("value", "mask")] or [access.arguments[-1]]


@functools.lru_cache(maxsize=4)
def _of_any_shape(sides: Sides) -> set[int]:
    """The variables of which only the elements in row-major order are seen, so that one axis stands for any."""
    accesses = {term.key: term for term in sides.terms if "indices" in _parts(term)}
    own = {key: [each.key for each in _shaping(term)] for key, term in accesses.items()}
    used = Counter(
        x.key for user in subexpressions([*sides.matched.values(), sides.rhs, *sides.guards]) for x in user.arguments
    )
    seen = used - Counter(key for keys in own.values() for key in keys) + Counter([sides.rhs.key])
    ends = {sides.lhs.key, sides.rhs.key} if own.get(sides.lhs.key) == own.get(sides.rhs.key) else set()

    def is_plain(access: Value) -> bool:
        is_unseen = isinstance(access, State) or (access.key in ends and not used[access.key])
        return is_unseen and all(each.role == "variable" and not seen[each.key] for each in _shaping(access))

    others = [key for key, term in accesses.items() if not is_plain(term)]
    others += [key for key, term in accesses.items() if others and "mask" in _parts(term)]  # a mask ties two shapes
    return {key for keys in own.values() for key in keys} - {key for other in others for key in own[other]}


class _Arithmetic(Arithmetic):
    def _call(self, name: str, *arguments: Any) -> Term:
        return arguments[0] if name == "memory-number" else super()._call(name, *arguments)

    def _built_in(self, name: str, arguments: list[Any]) -> Term:
        """With symbols of their own, an exact division becomes an equation that the solver can solve."""
        if name not in ("/", "%") or all(map(is_known, arguments)):
            return super()._built_in(name, arguments)
        number, divisor = arguments
        self._need(negated(same(divisor, 0)))
        if (key := key_of((number, divisor))) not in self.divisions:
            quotient, rest = (z3.Int(f"{part}{len(self.divisions)}") for part in (QUOTIENT, "rest "))
            self.divisions[key] = arguments, quotient, rest
            is_small = any_of([same(divisor, 0), abs(rest) < abs(divisor)])
            self.path.assumed += [number == quotient * divisor + rest, is_small]
            self.path.assumed += [implies(number >= 0, rest >= 0), implies(number <= 0, rest <= 0)]
            self.path.assumed.append(implies(all_of([number >= 0, divisor > 0]), quotient >= 0))
        return self.divisions[key][1 + (name == "%")]

    @functools.cached_property
    def divisions(self) -> dict[object, tuple[list[Term], Term, Term]]:
        return {}

    def _looked_up(self, source: Table | Computation, arguments: list[Term]) -> Term:
        if isinstance(source, Table) and source.lookup.__module__ == "eqsat.rulesets.addresses":
            return unknown(source.name, *arguments)
        return super()._looked_up(source, arguments)


class MemoryCase(Case):
    KINDS = (*_ROLES, ops.SplitHalves)

    def __init__(self, sides: Sides, path: Path, rank: int, is_static: bool, solver: Solver) -> None:
        super().__init__(sides, path, rank, is_static, solver)
        self.typing = WordTyping(path, is_static, self.typing.setting)
        self.compute = _Arithmetic(path, self._leaf, self.compute.constant)
        self.compute.named = self.typing.named
        self.ranks = dict.fromkeys(_of_any_shape(sides), 1) | self.ranks
        self.roles = {each.key: role for term in sides.terms for role, each in _parts(term).items()}
        self.radix = Radix(Division(solver, True, path.assume))
        self.typing.moved = self.radix.moved
        self.is_mosaic = sides.is_mosaic or any(term.kind in VIEWS for term in sides.terms)  # only it has such views
        self.typing.limits |= {"in Mosaic"} if self.is_mosaic else set()
        self.memory = Memory(self.typing, self.radix, self.is_mosaic)
        self.accesses: dict[int, Access] = {}
        if len({term.key for term in sides.matched.values() if isinstance(term, State) and not term.kind}) > 1:
            raise Unsupported("it has accesses that may lie in different blocks")

    def _define(self, fact: Term) -> None:
        self.typing.definitions.append(fact)

    def _leaf(self, expr: Expr) -> Term:
        if expr.head in ("contiguous", "memory-of"):
            buffer = self.meaning(*operands_of(expr))
            if not isinstance(buffer, Buffer):
                raise Unsupported("it asks about the memory of what may be no buffer")
            return buffer.root.is_contiguous if expr.head == "contiguous" else buffer.root.memory
        return super()._leaf(expr)

    def _meaning(self, term: Value) -> Any:
        if term.key not in self.sides.matched:
            self.typing.divided = self.radix.divided = Division(
                self.solver, all_of(self.path.assumed), self.path.assume
            )
        if term.kind is None and isinstance(term, State):
            return functools.partial(self._at_first, term.head)
        if term.kind is None and self.roles.get(term.key) == "indices":
            return Indices(z3.Int(f"{term.head}.length"), functools.partial(unknown, term.head))
        if term.kind is None and self.roles.get(term.key) == "buffer":
            return self._buffer(term.head)
        if term.kind is ops.SplitHalves:
            return split_halves(self.typing, self.meaning(*operands_of(term)))
        if term.kind not in _ROLES:
            if any(self.roles.get(each.key) in ("buffer", "indices") for each in (term, *operands_of(term))):
                raise Unsupported("it looks into a buffer's indices, or passes a buffer to another op")
            return super()._meaning(term)
        assert term.kind
        columns = dict(zip(schema.attribute_sorts(term.kind), term.arguments[len(operands_of(term)) :], strict=True))
        if term.kind in (ops.ViewReshape, ops.ViewBitcast):
            view = self.memory.view_reshape if term.kind is ops.ViewReshape else self.memory.view_bitcast
            buffer, [attribute] = self.meaning(*operands_of(term)), map(self.compute, columns.values())
            if term.kind is ops.ViewBitcast and not is_known(attribute):
                self.typing.elements[attribute.get_id()] = attribute
            return view(buffer, attribute)
        return self._access(term, columns)

    def _access(self, term: Value, columns: dict[str, Expr]) -> Any:
        parts = _parts(term)
        state, buffer, indices = map(self.meaning, (operands_of(term)[0], parts["buffer"], parts["indices"]))
        for column in map(columns.__getitem__, _WINDOW):
            if column.role == "variable" and column.key not in self.attributes:
                self.attributes[column.key] = self._numbers(column.head, len(buffer.shape))
        if term.kind is ops.Load:
            if columns["shape"].key in self.ranks and columns["shape"].key not in self.attributes:
                self.attributes[columns["shape"].key] = self._numbers(columns["shape"].head, self.path.pick((0, 1)))
            value = Tensor(
                self.compute(columns["container"]), buffer.element, self.compute(columns["shape"]), lambda _: 0
            )
        else:
            value = self.meaning(parts["value"])
        if "mask" in parts:
            self.ranks.setdefault(parts["mask"].key, value.rank)
        mask = self.meaning(parts["mask"]) if "mask" in parts else None
        window = [self.compute(columns[name]) for name in _WINDOW]
        self.accesses[term.key] = access = self.memory.access(buffer, indices, window, value, mask)
        if term.key in self.sides.matched and not mask:  # one beside the left side has its state, and so its block
            buffer.root.when_by_index.append(self.memory.is_inside(access))
        return (self.memory.store if isinstance(term, State) else self.memory.load)(state, access, value)

    def _buffer(self, name: str) -> Buffer:
        container, element = z3.Ints([f"{name}.container", f"{name}.element"])
        root = Root(name, container, element, self._numbers(f"{name}.shape", self._length()))
        self.typing.elements[element.get_id()] = element
        self.path.assume(all_of(negated(same(container, each)) for each in ("scalar", "vector", "tensor")))
        extents = map(at_run_time, root.shape) if self.sides.rewrite.unknown_extents else root.shape
        self.path.assume(all_of(extent >= 0 for extent in extents))
        return Buffer(container, element, root.shape, root)

    def _at_first(self, state: str, root: Root) -> Cells:
        return lambda place: self.typing.argument(f"{state} {root.name}", root.element, place)

    def _faults(self, stated: dict[int, tuple[Term, ...]], with_lanes: bool) -> list[Term]:
        sides, memory = self.sides, self.memory
        old, new = self.meaning(sides.lhs), self.meaning(sides.rhs)
        if isinstance(sides.lhs, State) != isinstance(sides.rhs, State):
            return [True]
        for x in (each for each in map(self.meaning, sides.matched.values()) if isinstance(each, Tensor)):
            self.path.assume(implies(same(x.container, "vector"), all_of(extent > 0 for extent in x.shape)))
        needs, acceptances = self._taken()
        types = [(type, self.meanings[key]) for key, type in stated.items()]
        types += [] if isinstance(sides.lhs, State) else [(old[:3], new)]
        is_typed = all_of([*needs, *acceptances, *(same(type, found[:3]) for type, found in types)])
        if is_typed is False:
            return [True]
        roots = [each.root for each in self.meanings.values() if isinstance(each, Buffer) and not each.seen]
        for root in roots if self.is_mosaic else ():
            memory.strides(root)
        self.radix.divided = Division(self.solver, all_of([*self.path.assumed, is_typed]), self._define)
        if self.solver.is_sure(all_of(self.path.assumed), False):
            raise Dropped
        for each in self.accesses.values() if self.typing.setting.elements else ():
            self.radix.divided.meet(*each.sizes, *each.buffer.shape)
        olds = [self.accesses[key] for key in sides.matched if key in self.accesses]
        news = [self.accesses[key] for key in sides.made if key in self.accesses]
        faults = [self._defining(memory.may_be_undefined(each, olds)) for each in news]
        if isinstance(sides.lhs, State):
            faults.append(self._changes(self.path.pick(roots), old, new))
        elif isinstance(old, Buffer):
            cells = (
                each.seen(self._at_first("", each.root)) if each.seen else self._at_first("", each.root)
                for each in (old, new)
            )
            faults.append(self._differs(*(Tensor(*old[:3], each) for each in cells)))
        else:
            faults += [self._differs(old, new), *self._new_traps()]
        return [negated(is_typed), *(all_of([is_typed, each]) for each in faults)]

    def suspect(self, fault: Term) -> Suspect | None:
        """Only an example needs the true products. It is sought where its indices cannot lead out of bounds."""
        is_open = False
        try:
            if not self.solver.model(*self.path.assumed, fault, logic=POLYNOMIALS):
                return None
        except Undecided:
            is_open = True
        lists = [each for each in self.meanings.values() if isinstance(each, Indices)]
        numbers = [*self.symbols, *self.memory.all_strides]
        for bound in _SMALL[: 1 if is_open else None]:
            small = [*(same(each.length, 0) for each in lists), *(abs(each) <= bound for each in numbers)]
            with contextlib.suppress(Undecided):
                if model := self.solver.model(*self.path.assumed, fault, *self.memory.exactly, *small):
                    return self._suspect_in(model)
        if is_open:
            raise Undecided
        raise Unconfirmed("the solver finds a difference that the interpreter does not confirm")

    def _types_in(self, model: Model, meaning: Any) -> list[tuple[str, str, tuple[int, ...]]]:
        if isinstance(meaning, Buffer):
            return [
                (
                    "memref" + self.memory.layout_in(model, meaning.root),
                    name_in(model[meaning.element]),
                    model[meaning.shape],
                )
            ]
        return super()._types_in(model, meaning) if isinstance(meaning, Tensor | list) else []

    def _changes(self, root: Root, old: Any, new: Any) -> Term:
        is_by_index = self.memory.strides(root) is None
        place: Index = self._numbers("place", len(root.shape) if is_by_index else 1)
        before, after = old(root)(place), new(root)(place)
        is_free = self.sides.rewrite.one_way and same(before, POISON)
        is_there = not is_by_index or inside(place, tuple(map(at_run_time, root.shape)))
        return self._defining(all_of([is_there, negated(any_of([is_free, same(before, after)]))]))
