"""A rule's arithmetic on symbols. It follows the very text that egglog is given for each primitive.

Overflow drops a match in egglog, and not here, so a proof covers more matches than there are.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import z3

from eqsat.egraph import arithmetic
from eqsat.egraph.expressions import Expr, subexpressions
from eqsat.egraph.primitives import Computation, Definition, Table
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS
from eqsat.proving import logic, symbols
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, is_known, negated, same
from eqsat.proving.meanings import TWINS
from eqsat.proving.paths import Dropped, Path

MAX_COUNT = 4  # of a range whose length is a symbol
TRAPPING = [
    f"{name} {flags}".strip()
    for name, each in OPERATIONS.items()
    if each.may_trap
    for flags in ("", *POISON_FLAGS.get(name, ()))
]
_PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift}
_BODIES: dict[str, arithmetic.Tree] = {}


class _Filtered(NamedTuple):
    """A vector of which it is open which elements it kept."""

    kept: list[Term]
    elements: list[Term]


def _learn(definition: Definition) -> None:
    if definition.name not in _BODIES:
        _BODIES[definition.name] = arithmetic.parse(definition.text)[-1][-1]
        for used in definition.uses:
            _learn(used)


def truth(number: Term) -> Term:
    return number if z3.is_bool(number) else same(number, 1)


def _is_condition(term: Term) -> bool:
    return isinstance(term, bool | z3.BoolRef)


def _is_concrete(term: Term) -> bool:
    return not isinstance(term, _Filtered) and (all(map(is_known, term)) if isinstance(term, tuple) else is_known(term))


class Arithmetic:
    """`leaf` gives the variables and what a rule reads of a value. `constant` makes a number of the right sort."""

    def __init__(self, path: Path, leaf: Callable[[Expr], Term], constant: Callable[[int], Term]) -> None:
        self.path, self._leaf, self.constant = path, leaf, constant
        self.is_cut_short = False  # whether the path is one on which a range is longer than MAX_COUNT
        self.named: Callable[[Term], Term] = lambda term: term  # may make a case of each element type
        self._counts: dict[object, tuple[Term, list[Term]]] = {}  # of what is kept, to say `all` plainly
        self._values: dict[int, Term] = {}
        self._needs: list[list[Term]] = []  # for each element being mapped: when its arithmetic is defined

    def __call__(self, expr: Expr) -> Term:
        return self._whole(self._value(expr))

    def let(self, expr: Expr, value: Term) -> None:
        """Stands in for an expression that reads what is known of a value."""
        if any(each.head == arithmetic.BOUNDS for each in subexpressions([expr])):
            self._values[expr.key] = value

    def bind(self, expr: Expr, value: Term) -> None:
        self._values.setdefault(expr.key, value)

    def _value(self, expr: Expr) -> Term:
        if expr.key not in self._values:
            self._values[expr.key] = self._evaluate(expr)
        return self._values[expr.key]

    def _evaluate(self, expr: Expr) -> Term:
        if expr.role == "literal":
            return arithmetic.literal(expr.head)
        if expr.role == "variable" or any(each.sort == "Value" for each in expr.arguments):
            return self._leaf(expr)
        arguments = [self._value(each) for each in expr.arguments]
        if isinstance(expr.source, Table | Computation):
            return self._looked_up(expr.source, list(map(self._whole, arguments)))
        if expr.source and "(to-string " in expr.source.text and not any(map(z3.is_bv, arguments)):
            return logic.unknown_function(expr.head, *map(self._number, arguments))  # a name with numbers in it
        if expr.source:
            _learn(expr.source)
        return self._call(expr.head, *arguments)

    def _looked_up(self, source: Table | Computation, arguments: list[Term]) -> Term:
        arguments = [self.named(each) if z3.is_int(each) else each for each in arguments]
        if all(map(_is_concrete, arguments)):
            found = (source.lookup if isinstance(source, Table) else source.function)(*arguments)
            self._need(found is not None)
            return found
        if twin := TWINS.get(source.lookup if isinstance(source, Table) else source.function):
            is_defined, found = twin(*arguments)
            self._need(is_defined)
            return found
        if isinstance(source, Computation):
            return self._run(source, arguments)
        # Of a fact about an open name, only what it says of the operations that trap is known.
        [name] = arguments
        value = logic.unknown_function(source.name, name)
        for operation in TRAPPING:
            found = source.lookup(operation)
            self._need(logic.implies(same(name, operation), found is not None and value == int(found)))
        return value

    def _run(self, source: Computation, arguments: list[Term]) -> Term:
        if self._needs or any(map(z3.is_bv, arguments)):
            raise Unsupported("it calls Python, which the solver cannot see into")
        try:
            return symbols.called(self.path, source.function, arguments)
        except symbols.CountsTooFar:
            self.is_cut_short = True
            raise Dropped from None

    def _need(self, condition: Term) -> None:
        if condition is False:
            raise Dropped
        (self._needs[-1] if self._needs else self.path.assumed).append(condition)

    def _whole(self, term: Term) -> Term:
        if isinstance(term, _Filtered):
            return tuple(each for kept, each in zip(*term, strict=True) if self.path.decide(kept))
        return term

    def _number(self, term: Term) -> Term:
        return z3.If(term, self.constant(1), self.constant(0)) if z3.is_bool(term) else term

    def _choose(self, condition: Term, chosen: Term, other: Term) -> Term:
        if is_known(condition) or (_is_condition(chosen) and _is_condition(other)):
            return either(condition, chosen, other)
        chosen, other = (logic.code(self._number(each)) for each in (chosen, other))
        return either(condition, *(self.constant(int(each)) if is_known(each) else each for each in (chosen, other)))

    def _tree(self, tree: arithmetic.Tree, arguments: tuple[Term, ...]) -> Term:
        if isinstance(tree, str):
            return arguments[int(tree[1:])] if tree.startswith("_") else arithmetic.literal(tree)
        return self._call(str(tree[0]), *[self._tree(each, arguments) for each in tree[1:]])

    def _call(self, name: str, *arguments: Any) -> Term:
        match name, arguments:
            case "vec-length", [_Filtered(kept, _)]:
                count = sum(map(self._number, kept))
                self._counts[logic.key_of(count)] = count, kept
                return count
            case "below", [0, count] if not is_known(count) and (found := self._counts.get(logic.key_of(count))):
                return any_of(found[1])
            case "same", [count, int(number)] if (
                not is_known(count)
                and (found := self._counts.get(logic.key_of(count)))
                and number in (0, len(found[1]))
            ):
                return all_of(found[1] if number else map(negated, found[1]))
            case "whole", [_Filtered(kept, elements), _]:
                self._need(all_of(kept))
                return tuple(elements)
            case "whole", [mapped, source]:
                self._need(len(mapped) == len(self._whole(source)))
                return mapped
            case "unstable-fn", [function, *captured]:
                return functools.partial(self._call, function, *captured)
            case "unstable-vec-map", [function, source]:
                return self._mapped(function, self._whole(source))
            case (("both" | "either"), _) if all(map(_is_condition, arguments)):
                return (all_of if name == "both" else any_of)(arguments)
            case "is_false", [condition] if _is_condition(condition):
                return negated(condition)
            case "where", [condition, chosen, other] if _is_condition(condition):
                return self._choose(condition, chosen, other)
            case "/", [dividend, divisor] if _is_condition(divisor):
                self._need(divisor)
                return dividend
            case (("same" | "same_ints" | "same_text"), _):
                return same(*[self._number(self._whole(each)) for each in arguments])
            case "below", [one, other]:
                return self._number(one) < self._number(other)
            case "one_of", [text, choices]:
                return any_of(same(text, choice) for choice in choices.strip("|").split("|"))
        if name in _BODIES:
            return self._tree(_BODIES[name], arguments)
        return self._built_in(name, [self._number(self._whole(each)) for each in arguments])

    def _mapped(self, function: Callable[[Term], Term], source: tuple[Term, ...]) -> Term:
        kept, elements = [], []
        for element in source:
            self._needs.append([])
            try:
                elements.append(self._number(function(element)))
                kept.append(all_of(self._needs[-1]))
            except Dropped:
                if self.is_cut_short:
                    raise
            finally:
                self._needs.pop()
        return tuple(elements) if all(each is True for each in kept) else _Filtered(kept, elements)

    def _built_in(self, name: str, arguments: list[Any]) -> Term:
        if name not in arithmetic.FUNCTIONS:
            raise Unsupported("it builds the name of an operation from numbers")
        is_structural = name in ("vec-of", "vec-length", "vec-append")
        if is_structural or all(map(is_known, arguments)):
            try:
                return arithmetic.FUNCTIONS[name](*arguments)
            except arithmetic.UNDEFINED:
                raise Dropped from None
            except arithmetic.TooLong:
                raise Unsupported("it counts too far") from None
        match name, arguments:
            case "vec-get", [source, at]:
                self._need(bool(source) and all_of([at >= 0, at < len(source)]))
                found = source[-1]
                for place, each in enumerate(source[:-1]):
                    found = self._choose(at == place, each, found)
                return found
            case "vec-set", [source, at, element]:
                return tuple(self._choose(same(at, place), element, each) for place, each in enumerate(source))
            case "vec-range", [count]:
                pinned = self.path.pin(count, MAX_COUNT + 1)
                if pinned is None and self.path.decide(count > 0):
                    self.is_cut_short = True
                    raise Dropped
                return tuple(range(pinned or 0))
            case (("min" | "max"), [one, other]):
                return self._choose(one < other if name == "min" else one > other, one, other)
            case (("/" | "%"), [dividend, divisor]):
                self._need(negated(same(divisor, 0)))
                quotient = dividend / divisor
                if not z3.is_bv(quotient):  # Z3's integers round a negative dividend away from zero
                    quotient = either(dividend >= 0, quotient, -(-dividend / divisor))
                return quotient if name == "/" else dividend - divisor * quotient
            case _, [one, other] if name in _PLAIN and not isinstance(one, str) and not isinstance(other, str):
                result = _PLAIN[name](one, other)
                if name == "*" and z3.is_int(one) and z3.is_int(other):  # the solver is slow to see this by itself
                    self.path.assume((result == 0) == z3.Or(one == 0, other == 0))
                    self.path.products.append((one, other))
                return result
            case _, [one, other] if name in _BITWISE:
                if z3.is_bv(one) or z3.is_bv(other):
                    return _BITWISE[name](one, other)
                return logic.unknown_function(name, one, other)
        raise Unsupported(f"its arithmetic uses {name} on a symbol")
