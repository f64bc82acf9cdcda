"""Rewrites proved on tensors as functions of their indices: for each rank up to a bound, and for all extents."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import z3

from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr, ints, text
from eqsat.egraph.primitives import Computation
from eqsat.egraph.values import Value, Values
from eqsat.ir import Kind, ops
from eqsat.proving import logic
from eqsat.proving.logic import (
    Model,
    OutOfSteps,
    Solver,
    Term,
    Undecided,
    Unsupported,
    all_of,
    any_of,
    either,
    negated,
    same,
)
from eqsat.proving.meanings import HINTS, MEANINGS
from eqsat.proving.numbers import TRAPPING, Arithmetic, truth
from eqsat.proving.paths import Dropped, Path, explore
from eqsat.proving.settings import fixed_ranks, setting_of, typing_of
from eqsat.proving.sides import Sides, operands_of
from eqsat.proving.tensors import Index, Mistyped, Tensor, at_run_time, inside, stretched_at

_LEAST_RANK = 2  # that a proof must reach
_ONE_PER_AXIS = ("starts", "sizes", "before", "after", "multiples")
_SMALL = (3, 8, 64, 4096)  # bounds on the numbers of a counter-example, tried in turn


class _AboutLanes(Unsupported):
    pass


class Suspect(NamedTuple):
    """Where the solver finds that the two sides differ. Its operations and elements may be none that exist."""

    attributes: dict[int, Any]  # by the key of a variable
    types: dict[int, list[tuple[str, str, tuple[int, ...]]]]  # of a value, or of each in a list


class Reach(NamedTuple):
    rank: int
    is_cut_short: bool  # whether it left out cases in which the rule counts past MAX_COUNT
    limits: frozenset[str] = frozenset()  # what else the meanings left out
    contracts: frozenset[tuple[str, int]] = frozenset()
    elements: tuple[str, ...] | None = None  # or any


class Case:
    KINDS: tuple[type[Kind], ...] = ()  # those that it gives a meaning, beside the table's

    def __init__(self, sides: Sides, path: Path, rank: int, is_static: bool, solver: Solver) -> None:
        self.solver = solver
        self.contracts: dict[str, int] = {}  # those assumed, with the size up to which each is checked
        self.sides, self.path, self.limit, self.is_static = sides, path, rank, is_static
        self.typing = typing_of(sides, path, is_static)
        self.at_run_time = self.typing.setting.at_run_time
        self.compute = Arithmetic(path, self._leaf, z3.IntVal)
        self.compute.named = self.typing.named
        self.ranks = fixed_ranks(sides.matched.values())
        self.demands: dict[int, list[Term]] = {}  # by the key of a term
        self.longest = 0
        self.meanings: dict[int, Any] = {}
        self.attributes: dict[int, Term] = {}
        self.symbols: list[Term] = []

    def _length(self) -> int:
        length = self.path.pick(range(self.typing.setting.rank + 1))
        if length > self.limit:
            raise Dropped
        self.longest = max(self.longest, length)
        return length

    def _numbers(self, name: str, count: int) -> Index:
        made = tuple(z3.Int(f"{name}[{at}]") for at in range(count))
        self.symbols += made
        return made

    def _leaf(self, expr: Expr) -> Term:
        if expr.role == "variable":
            if expr.key not in self.attributes:
                if expr.sort == "Ints":
                    self.attributes[expr.key] = self._numbers(expr.head, self._length())
                else:
                    is_name = expr.sort == "String"
                    self.attributes[expr.key] = z3.Int(expr.head) if is_name else self._numbers(expr.head, 1)[0]
            return self.attributes[expr.key]
        if expr.head not in ("container-of", "element-of", "shape-of"):
            raise _AboutLanes("it depends on what is known of a value")
        [value], field = operands_of(expr), ("container-of", "element-of", "shape-of").index(expr.head)
        if value.key in self.sides.matched and not callable(self.meaning(value)):
            if self.at_run_time and not self.sides.rewrite.unknown_extents:  # each type that it looks at is static
                self.path.assume(all_of(extent >= 0 for extent in self.meaning(value).shape))
            return self.meaning(value)[field]
        assert value.type_of
        container, element, shape = value.type_of()
        if isinstance(shape, Expr) and isinstance(shape.source, Computation) and shape.head.startswith("shape-"):
            return self.meaning(value)[field]  # `term_of` asks the kind itself
        return self.compute((text(container), text(element), ints(shape))[field])

    def _variable(self, name: str, rank: int, may_be_unranked: bool = False) -> Tensor:
        container, shape = z3.Int(f"{name}.container"), self._numbers(f"{name}.shape", rank)
        element, hidden = z3.Int(f"{name}.element"), None
        self.typing.elements[element.get_id()] = element
        if self.at_run_time:
            if may_be_unranked and self.path.pick((False, True)):
                container, shape, hidden = "unranked", (), shape
            self.path.assume(all_of(each >= 0 for each in hidden or map(at_run_time, shape)))
        is_tensor = all_of([same(container, "tensor"), *(extent >= 0 for extent in shape if self.is_static)])
        is_vector = all_of([same(container, "vector"), *(extent > 0 for extent in shape)])
        self.path.assume(any_of([is_tensor, is_vector, not rank and same(container, "scalar"), hidden is not None]))
        return Tensor(container, element, shape, lambda i: self.typing.argument(name, element, i), hidden)

    def meaning(self, term: Value) -> Any:
        if term.key not in self.meanings:
            self.meanings[term.key] = self._meaning(term)
        return self.meanings[term.key]

    def _meaning(self, term: Value) -> Any:
        if term.kind is None and isinstance(term, Values):
            count = self._length()
            rank = (
                self.ranks[term.key] if term.key in self.ranks else self._length() if count else 0
            )  # every kind's list is of one rank
            return [self._variable(f"{term.head}.{at}", rank) for at in range(count)]
        if term.kind is None:
            if term.key in self.ranks:
                return self._variable(term.head, self.ranks[term.key])
            return self._variable(term.head, self._length(), may_be_unranked=True)
        operands = list(map(self.meaning, operands_of(term)))
        columns = dict(zip(schema.attribute_sorts(term.kind), term.arguments[len(operands) :], strict=True))
        values: dict[str, Term] = {}
        for name, column in columns.items():
            if column.role == "variable" and column.key not in self.attributes:
                if term.kind not in HINTS:
                    self._narrow(name, column, operands, term.kind is ops.InsertSlice)
                elif (hint := HINTS[term.kind].lists.get(name)) and (lists := hint(operands, values)) is not None:
                    found = self._numbers(column.head, lists) if isinstance(lists, int) else self.path.pick(lists)
                    self.attributes[column.key] = found
            values[name] = self.compute(column)
            if name == "element" and not logic.is_known(values[name]):
                self.typing.elements[values[name].get_id()] = values[name]
        self.demands[term.key] = self.typing.demands = []
        return MEANINGS[term.kind](self.typing, *operands, *values.values())

    def _narrow(self, name: str, variable: Expr, operands: list[Any], is_second: bool) -> None:
        """Saves trying the values that cannot be well typed."""
        if operands and isinstance(operands[is_second], Tensor):
            rank = operands[is_second].rank
            if name in _ONE_PER_AXIS:
                self.attributes[variable.key] = self._numbers(variable.head, rank)
            elif name == "permutation":
                self.attributes[variable.key] = self.path.pick(list(itertools.permutations(range(rank))))
            elif name == "axis":
                self.attributes[variable.key] = self.path.pick(range(rank))

    def _taken(self) -> tuple[list[Term], list[Term]]:
        taken = self.typing.needs, self.typing.acceptances
        self.typing.needs, self.typing.acceptances = [], []
        return taken

    def match(self, with_lanes: bool) -> list[Term]:
        """Assumes all that a match gives, and returns the ways in which the rewrite can be wrong. Raises Dropped."""
        sides = self.sides
        try:
            for term in sides.matched.values():
                self.meaning(term)
        except Mistyped:
            raise Dropped from None
        self.path.assume(all_of(itertools.chain(*self._taken())))
        self.typing.is_matching = False
        for guard in sides.guards:
            try:
                self.path.assume(truth(self.compute(guard)))
            except _AboutLanes:
                continue
        stated = {}
        for term in sides.made.values():
            for at, column in enumerate(term.arguments):
                if term.kind is ops.Constant and at == 3 and not with_lanes:
                    self.compute.let(column, 0)
                elif not isinstance(column, Value):
                    self.compute(column)
            if term.type_of and (term.key != sides.rhs.key or sides.rewrite.one_way):
                stated[term.key] = tuple(map(self.compute, (term.container, term.element, term.shape)))
        return self._faults(stated, with_lanes)

    def _faults(self, stated: dict[int, tuple[Term, ...]], with_lanes: bool) -> list[Term]:
        sides = self.sides
        old, new = self.meaning(sides.lhs), self.meaning(sides.rhs)
        if sides.rhs.kind is schema.Pair and callable(old):
            place = self.path.pick(range(2))
            old, new = old(place), new(place)
        if not isinstance(old, Tensor) or not isinstance(new, Tensor):
            raise Unsupported("it replaces several results at once")
        needs, acceptances = self._taken()
        types = [(old[:3], new), *((type, self.meanings[key]) for key, type in stated.items())]
        demands = [each for key in sides.run_after for each in self.demands.get(key, ())]
        for (container, element, shape), found in types:
            if isinstance(found, Tensor) and self.at_run_time:  # two unknown extents need only be equal then
                needs.append(same((container, _declared(shape)), (found.container, _declared(found.shape))))
                demands.append(same(tuple(map(at_run_time, shape)), tuple(map(at_run_time, found.shape))))
                acceptances.append(same(element, found.element))
            elif isinstance(found, Tensor):
                needs.append(same((container, shape), (found.container, found.shape)))
                acceptances.append(same(element, found.element))
        mistyped = negated(all_of(needs + acceptances * with_lanes))
        if mistyped is True or not with_lanes or not (self.is_static or self.at_run_time):
            return [mistyped]
        is_defined = all_of(each for key in sides.run_before for each in self.demands.get(key, ()))
        agree = all_of([*demands, not self.at_run_time or same(old.extents, new.extents)])
        faults = [negated(agree) is not False and self._defining(negated(agree), keeps=True)]
        if len(old.extents) == len(new.extents):
            faults += [self._differs(old, new), *self._new_traps()]
        return [mistyped, *(all_of([is_defined, each]) for each in faults)]

    def _defining(self, formula: Term, keeps: bool = False) -> Term:
        definitions = self.typing.definitions
        self.typing.definitions = definitions if keeps else []
        return all_of([*definitions, formula])

    def _differs(self, old: Tensor, new: Tensor) -> Term:
        index = self._numbers("index", len(old.extents))
        before, after = old.at(index), new.at(index)
        is_free = self.sides.rewrite.one_way and self.typing.is_poison(before)
        return self._defining(
            all_of(
                [
                    inside(index, old.extents if self.at_run_time else old.shape),
                    negated(any_of([is_free, same(before, after)])),
                ]
            )
        )

    def _traps(self, term: Value, index: Index) -> Term:
        operation, (x, y) = self.compute(term.arguments[-2]), map(self.meaning, operands_of(term))
        may_trap = any_of(same(operation, each) for each in TRAPPING)
        lanes = stretched_at(x, index), stretched_at(y, index)
        traps = logic.unknown_function("traps", operation, x.element, *lanes) == 1
        return all_of([may_trap, inside(index, self.meaning(term).shape), traps])

    def _likely(self, place: Index) -> Iterator[Index]:
        """Where the left side may do what the right does at this place. The solver is slow to guess it."""
        yield place
        for term in self.sides.run_before.values():
            if term.kind is ops.Extract:
                yield self.compute(term.arguments[-1]) + place
            elif term.kind is ops.Concat and (first := self.meaning(operands_of(term)[0])).rank == len(place):
                axis = self.compute(term.arguments[-1])
                yield tuple(at + either(same(axis, n), first.shape[n], 0) for n, at in enumerate(place))

    def _new_traps(self) -> list[Term]:
        found = []
        for term in (each for each in self.sides.run_after.values() if each.kind is ops.Binary):
            place = self._numbers("trap", self.meaning(term).rank)
            parts = [self._defining(self._traps(term, place))]
            for old in (each for each in self.sides.run_before.values() if each.kind is ops.Binary):
                index = tuple(z3.Int(f"any[{at}]") for at in range(self.meaning(old).rank))
                for likely in self._likely(place):
                    parts.append(self._defining(negated(self._traps(old, ((0,) * len(index) + likely)[len(likely) :]))))
                symbols = self.typing.symbols
                is_safe = self._defining(negated(self._traps(old, index)))
                if self.typing.symbols > symbols:  # a fresh symbol stands for one index, and not for all
                    continue
                parts.append(z3.ForAll(index, is_safe) if index and not logic.is_known(is_safe) else is_safe)
            found.append(all_of(parts))
        return found

    def suspect(self, fault: Term) -> Suspect | None:
        model = self.solver.model(*self.path.assumed, fault)
        if model is None:
            return None
        for bound in _SMALL:
            try:
                small = (all_of([each >= -bound, each <= bound]) for each in self.symbols)
                if smaller := self.solver.model(*self.path.assumed, fault, *small):
                    model = smaller
                    break
            except Undecided:
                continue
        return self._suspect_in(model)

    def _suspect_in(self, model: Model) -> Suspect:
        variables = (key for key, term in self.sides.matched.items() if term.kind is None)
        types = {key: self._types_in(model, self.meanings[key]) for key in variables}
        return Suspect({key: model[each] for key, each in self.attributes.items()}, types)

    def _types_in(self, model: Model, meaning: Any) -> list[tuple[str, str, tuple[int, ...]]]:
        listed = meaning if isinstance(meaning, list) else [meaning]
        return [
            (logic.name_in(model[logic.code(x.container)]), logic.name_in(model[x.element]), model[x.shape])
            for x in listed
        ]


def _declared(shape: Index) -> Index:
    return tuple(either(extent < 0, ops.UNKNOWN, extent) for extent in shape)


def prove_indexed(
    sort: type[Case], sides: Sides, refute: Callable[[Suspect], None], with_lanes: bool, is_static: bool
) -> Reach | None:
    """None if nothing matches. Without lanes, or with unknown extents, it proves only the shapes."""
    most, limits, contracts = setting_of(sides).rank, set[str](), dict[str, int]()
    elements = None
    solver, rank, least_met, is_cut_short = Solver(setting_of(sides).patience), most, most + 1, False

    def run(path: Path) -> tuple[Case, list[Term] | None]:
        case = sort(sides, path, rank, is_static, solver)
        try:
            return case, case.match(with_lanes)
        except Undecided:
            raise OutOfSteps from None
        except Mistyped:  # the right side is
            return case, [True]
        except Dropped:
            if case.compute.is_cut_short:
                return case, None
            raise

    for case, faults in explore(run):
        if case.longest > rank:
            continue
        try:
            if faults is None:
                is_cut_short = is_cut_short or bool(solver.model(*case.path.assumed))
                continue
            limits |= case.typing.limits
            contracts |= case.contracts
            elements = case.typing.setting.elements if case.typing.has_picked_an_element else elements
            for fault in faults:
                if suspect := case.suspect(fault):
                    refute(suspect)
            if case.longest < least_met and solver.model(*case.path.assumed):
                least_met = case.longest
        except Undecided:
            rank = case.longest - 1
            if rank < _LEAST_RANK:
                raise OutOfSteps from None
    if least_met > rank and rank < most:
        raise OutOfSteps
    return (
        Reach(rank, is_cut_short, frozenset(limits), frozenset(contracts.items()), elements)
        if least_met <= rank
        else None
    )
