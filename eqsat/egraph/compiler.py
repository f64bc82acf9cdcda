"""A Rewrite as egglog text. All arithmetic goes in the query, where a failure only drops the match."""

import functools
import re
from collections import Counter
from dataclasses import dataclass

from eqsat.egraph import roles, schema
from eqsat.egraph.expressions import Condition, Expr, Ints, ints, primitive, tabulate, text
from eqsat.egraph.primitives import Computation, Definition, Table
from eqsat.egraph.requests import Request
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.terms import stretched
from eqsat.egraph.values import State, Value
from eqsat.ir import EqsatError, Kind, ops
from eqsat.ir.memories import VIEWS
from eqsat.ir.operations import OPERATIONS, name_of

_TYPE_FIELDS = ("container-of", "element-of", "shape-of")
_RELATIONS = ("known", "contiguous")
_EQUALITIES = ("same", "same_ints", "same_text", "same_value")
_TOKEN = re.compile(r'"[^"]*"|[^\s()]+')
# egglog takes three times as long to declare a call of an overloaded primitive as one of ours.
_PLAIN = {
    symbol: Definition(name, f"(primitive {name} (i64 i64) i64 ({symbol} _0 _1))")
    for symbol, name in {"+": "int-add", "-": "int-sub", "*": "int-mul", "/": "int-div"}.items()
}
_ANY = Ints.variable("shape")
_FROM_END = Definition("from-end", "(primitive from-end (Ints i64) i64 (vec-get _0 (+ (vec-length _0) _1)))")

type Row = tuple[type[Kind], tuple[str, ...]]  # a table, and the variables in its columns and then its output


@dataclass(frozen=True)
class Compiled:
    rewrite: Rewrite
    query: str
    actions: str
    definitions: tuple[Definition, ...]
    tables: tuple[Table, ...]
    texts: tuple[str, ...]  # every literal
    matched: tuple[Row, ...]
    made: tuple[Row, ...]
    is_fold: bool
    request: Request | None  # if it has one, the actions wait for the answer


@functools.lru_cache(maxsize=4096)
def compile_rewrite(rewrite: Rewrite, name: str, is_static: bool = False) -> Compiled:
    """`is_static` promises that no extent in the e-graph is unknown, which makes for less arithmetic."""
    return _Compiler(rewrite, name, is_static).compiled()


class _Compiler:
    def __init__(self, rewrite: Rewrite, name: str, is_static: bool) -> None:
        self.rewrite, self.name = rewrite, name
        self.is_static = is_static or not rewrite.unknown_extents
        self.names: dict[int, str] = {}  # by the key of an expression that has been given a variable
        self.in_pattern: set[int] = set()
        self.atoms: list[str] = []
        self.calls: dict[str, tuple[int, str]] = {}  # by variable: the atom that binds it, and the primitive's call
        self.actions: list[str] = []
        self.definitions: dict[Definition, None] = {}
        self.tables: dict[Table, None] = {}
        self.texts: dict[str, None] = {}
        self.matched: list[Row] = []
        self.made: list[Row] = []
        self.deferred: list[tuple[str, Expr]] = []
        self.sorts: dict[str, str] = {}  # by variable
        self.outputs: dict[str, Expr] = {}  # what Python computes, by variable
        self.roles: dict[str, int] = {}  # by variable
        self.late_guards: list[Expr] = []
        self.late_atoms: list[str] = []
        self._is_late: dict[int, bool] = {}

    def compiled(self) -> Compiled:
        rewrite = self.rewrite
        if rewrite.lhs.kind is None:
            raise EqsatError(f"rule {self.name}: the left side must be a term, not a variable")
        root = self.match(rewrite.lhs)
        for term in rewrite.given:
            self.match(term)
        for variable, expr in self.deferred:
            self.compare(variable, expr)
        for guard in rewrite.guards.values():
            self.require(guard)
        if rewrite.rhs is None:
            self.actions.append(f'(wanted {root} "{rewrite.lhs.kind.name}")')
        elif rewrite.one_way:
            columns = (root, self.build(rewrite.rhs), self.compute(text(self.name)))
            self.actions.append(f"(union {root} ({schema.table(schema.Refined)} {' '.join(columns)}))")
            self.made.append((schema.Refined, (*columns, root)))
        else:
            self.actions.append(f"(union {root} {self.build(rewrite.rhs, is_typed=True)})")
        for term, role in rewrite.roles:
            self.cast(term, role)
        self.actions += [f"(set ({roles.TABLE} {name}) {role})" for name, role in self.roles.items()]
        if rewrite.collapses:
            kind, (*inputs, _) = next(row for row in self.matched if row[1][-1] == root)
            self.actions.append(f"(subsume ({schema.table(kind)} {' '.join(inputs)}))")
        request = self.request() if self.outputs or self.late_guards else None
        needed_later = dict(request.carried) if request else _TOKEN.findall(" ".join(self.actions))
        return Compiled(
            rewrite,
            self.query(set(needed_later)),
            " ".join(self.actions),
            tuple(self.definitions),
            tuple(self.tables),
            tuple(self.texts),
            tuple(self.matched),
            tuple(self.made),
            rewrite.rhs is None,
            request,
        )

    def request(self) -> Request:
        leaves: dict[int, Expr] = {}
        waiting, seen = [*self.late_guards, *self.outputs.values()], set[int]()
        for expr in waiting:
            if expr.key not in seen and expr.role != "literal":
                seen.add(expr.key)
                parts = self.parts(expr)
                waiting += parts or ()
                leaves |= {expr.key: expr} if parts is None else {}
        inputs = tuple([(self.compute(leaf), leaf) for leaf in leaves.values()])
        used = [name for name, _ in inputs] + [name for _, names in self.matched for name in names]
        used += _TOKEN.findall(" ".join(self.actions + self.late_atoms))
        later = self.outputs.keys() | {names[-1] for kind, names in self.made if kind is not schema.Refined}
        carried = tuple([(name, self.sorts[name]) for name in dict.fromkeys(used) if name in self.sorts.keys() - later])
        return Request(carried, inputs, tuple(self.outputs.items()), tuple(self.late_guards), " ".join(self.late_atoms))

    def parts(self, expr: Expr) -> tuple[Expr, ...] | None:
        """What it is computed from, or None if the match itself gives it."""
        if expr.head in _TYPE_FIELDS:
            [value] = expr.arguments
            assert isinstance(value, Value)
            is_stated = value.key not in self.in_pattern and value.type_of is not None
            return (_stated(value, _TYPE_FIELDS.index(expr.head)),) if is_stated else None
        return (
            None if expr.role == "variable" or isinstance(expr, Value) or expr.head == roles.TABLE else expr.arguments
        )

    def is_late(self, expr: Expr) -> bool:
        """Whether it needs Python."""
        if expr.key not in self._is_late:
            is_late = isinstance(expr.source, Computation) or any(map(self.is_late, self.parts(expr) or ()))
            self._is_late[expr.key] = is_late
        return self._is_late[expr.key]

    def query(self, needed_later: set[str]) -> str:
        """A call that is used once stands where it is used, since each variable makes a rule slower to declare."""
        uses = Counter(_TOKEN.findall(" ".join(self.atoms)))
        once = {name: each for name, each in self.calls.items() if uses[name] == 2 and name not in needed_later}

        def nested(text: str) -> str:
            return _TOKEN.sub(lambda token: nested(once[token[0]][1]) if token[0] in once else token[0], text)

        bindings = {place for place, _ in once.values()}
        return " ".join(nested(atom) for place, atom in enumerate(self.atoms) if place not in bindings)

    def fresh(self, expr: Expr) -> str:
        self.names[expr.key] = f"v{len(self.names)}"
        self.sorts[self.names[expr.key]] = expr.sort
        return self.names[expr.key]

    def match(self, pattern: Expr) -> str:
        if pattern.key in self.names or pattern.role == "literal":
            return self.compute(pattern)
        variable = self.fresh(pattern)
        self.in_pattern.add(pattern.key)
        if isinstance(pattern, Value) and pattern.kind:
            columns = tuple(map(self.match_column, pattern.arguments))
            self.atoms.append(f"(= {variable} ({' '.join([schema.table(pattern.kind), *columns])}))")
            self.matched.append((pattern.kind, (*columns, variable)))
        return variable

    def match_column(self, column: Expr) -> str:
        if isinstance(column, Value) or (column.role != "call" and column.key not in self.names):
            return self.match(column)
        # A computed or repeated attribute is compared once every variable is bound.
        self.deferred.append((f"c{len(self.deferred)}", column))
        self.sorts[self.deferred[-1][0]] = column.sort
        return self.deferred[-1][0]

    def require(self, guard: Expr) -> None:
        negated = guard.head == "is_false"
        test = guard.arguments[0] if negated else guard
        if guard.head == "both":
            for part in guard.arguments:
                self.require(part)
        elif self.is_late(guard):
            self.late_guards.append(guard)
        elif guard.head in _EQUALITIES and guard.arguments[0].sort != "Value":
            self.compare(self.compute(guard.arguments[0]), guard.arguments[1])
        elif test.head in (*_EQUALITIES, "below") or guard.head in _RELATIONS:
            symbol = test.head if test.head in _RELATIONS else ("<", ">=")[negated]
            symbol = ("=", "!=")[negated] if test.head in _EQUALITIES else symbol
            self.atoms.append(f"({symbol} {' '.join([self.compute(each) for each in test.arguments])})")
        else:
            self.atoms.append(f"(= 1 {self.compute(guard)})")

    def compare(self, name: str, expr: Expr) -> None:
        """Hides the equality from egglog's planner. Most ops share their attributes, so to join on one is quadratic."""
        other = self.compute(expr)
        if name[0] in "vc" and expr.role != "literal":
            as_is = f"as-is-{expr.sort}"
            self.definitions[Definition(as_is, f"(primitive {as_is} ({expr.sort}) {expr.sort} _0)")] = None
            other = f"({as_is} {other})"
        (self.late_atoms if self.is_late(expr) else self.atoms).append(f"(= {name} {other})")

    def compute(self, expr: Expr) -> str:
        if expr.role == "literal":
            if expr.sort == "String":
                self.texts[expr.head[1:-1]] = None
            return expr.head
        if expr.key in self.names:
            return self.names[expr.key]
        if expr.head in _TYPE_FIELDS:
            assert isinstance(expr.arguments[0], Value)
            return self.type_field(expr.arguments[0], _TYPE_FIELDS.index(expr.head))
        if expr.role == "variable" or isinstance(expr, Value):
            raise EqsatError(f"rule {self.name}: `{expr}` is not on the left side")
        if expr.head in (*_RELATIONS, "same_value"):
            raise EqsatError(f"rule {self.name}: `{expr}` can only be a guard of its own")
        if self.is_late(expr):
            self.outputs[self.fresh(expr)] = expr
            return self.names[expr.key]
        source, arguments = _callee(expr, self.is_static)
        call = f"({' '.join([source.name if source else expr.head, *map(self.compute, arguments)])})"
        variable = self.fresh(expr)
        if isinstance(source, Table):
            self.tables[source] = None
        else:
            self.calls[variable] = len(self.atoms), call
            self.definitions.update({source: None} if source else {})
        self.atoms.append(f"(= {variable} {call})")
        return variable

    def cast(self, value: Value, role: int) -> None:
        if not isinstance(value, State):
            self.roles[self.names[value.key]] = self.roles.get(self.names[value.key], 0) | role

    def type_field(self, value: Value, field: int) -> str:
        if value.key in self.in_pattern:
            columns = [self.fresh(each) for each in (value.container, value.element, value.shape)]
            static = "1" if self.is_static else f"{columns[2]}-static"
            self.atoms.append(f"(typed {self.names[value.key]} {' '.join(columns)} {static})")
            return columns[field]
        if value.type_of is None:
            raise EqsatError(f"rule {self.name}: `{value}` is not on the left side, and has no type")
        return self.compute(_stated(value, field))

    def build(self, term: Value, is_typed: bool = False) -> str:
        if term.key in self.names or term.kind is None:
            return self.compute(term)
        operation = term.arguments[-2] if issubclass(term.kind, ops.Elementwise) else None
        if operation is not None and operation.role == "literal" and name_of(operation.head[1:-1]) not in OPERATIONS:
            raise EqsatError(f"rule {self.name}: there is no operation {operation}")
        columns = tuple(self.build(each) if isinstance(each, Value) else self.compute(each) for each in term.arguments)
        variable = self.fresh(term)
        self.actions.append(f"(let {variable} ({' '.join([schema.table(term.kind), *columns])}))")
        self.made.append((term.kind, (*columns, variable)))
        # To ask for a declared op's type drops the match where it does not take these operands.
        if term.type_of and (not is_typed or issubclass(term.kind, ops.Declared)):
            type = " ".join([self.compute(each) for each in (term.container, term.element, term.shape)])
            static = "1" if self.is_static else self.compute(_is_static(term.shape))
            self.actions.append(f"(typed {variable} {type} {static})")
        self.cast(term, roles.role_of(term.kind))
        if roles.role_of(term.kind) == roles.SOURCE:
            for operand in (each for each in term.arguments if isinstance(each, Value)):
                self.cast(operand, roles.USED)
        if term.kind in (ops.Constant, ops.Poison):
            self.actions.append(f"(known {variable})")
        if term.kind in (ops.ViewReshape, ops.ViewBitcast) and f"(contiguous {columns[0]})" in self.atoms:
            self.actions.append(f"(contiguous {variable})")
        if term.kind in VIEWS:
            self.actions.append(f"(union (memory-of {variable}) (memory-of {columns[0]}))")
        return variable


def _stated(term: Value, field: int) -> Expr:
    assert term.type_of
    container, element, shape = term.type_of()
    return (text(container), text(element), ints(shape))[field]


def _callee(call: Expr, is_static: bool) -> tuple[Definition | Table | None, tuple[Expr, ...]]:
    """What computes a call, unless that is built into egglog, and from which arguments."""
    if call.head == "vec-get":
        source, index = call.arguments
        if index.head == "+" and isinstance(source, Ints) and index.arguments[0].key == source.length.key:
            return _FROM_END, (source, index.arguments[1])
    if is_static and call.source and call.source is stretched(_ANY, _ANY).source:
        source_of_static = _stretched_static(_ANY, _ANY).source
        assert not isinstance(source_of_static, Computation)
        return source_of_static, call.arguments
    if call.source is None:
        return _PLAIN.get(call.head), call.arguments
    callee = call.source
    assert isinstance(callee, Definition | Table)
    return callee, call.arguments


@primitive
def _stretched_static(one: Ints, other: Ints) -> Ints:
    return tabulate(one.length, lambda i: one[i] + (one[i] == 1) * (other[i] - 1))


@primitive
def _is_static(shape: Ints) -> Condition:
    return shape.all(lambda extent: extent >= 0)
