"""Rules and sets of rules."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from eqsat.egraph.expressions import Condition, Int
from eqsat.egraph.values import Operands, Value
from eqsat.ir import Block, EqsatError, ops
from eqsat.showing import Shown

NUMERICS = ("exact", "standard", "fast")


def check_numerics(level: str) -> None:
    if level not in NUMERICS:
        raise EqsatError(f"unknown numerics level {level!r}; choose from {', '.join(NUMERICS)}")


@dataclass(frozen=True, eq=False)
class Rewrite:
    """Two sides and named guards. Without a right side, it asks for the left to be folded to a constant."""

    lhs: Value
    rhs: Value | None
    guards: dict[str, Condition] = field(default_factory=dict)
    given: tuple[Value, ...] = ()  # other terms that must be in the e-graph
    one_way: bool = False
    numerics: str = "exact"
    assumption: str = ""
    unknown_extents: bool = False
    shows_in: Callable[[Block], bool] | None = None  # whether an output rests on what an equality assumes
    turn: str = "each"  # or "first", "always" or "last"; see Schedule
    roles: tuple[tuple[Value, int], ...] = ()  # that its terms play from then on; see roles.py
    retires: bool = False  # whether no other rule need see the node that it matches

    def __post_init__(self) -> None:
        if not isinstance(self.lhs, Value) or not isinstance(self.rhs, Value | None):
            raise EqsatError("each side of a rule is a term; for a number, write number_like(x, 0)")
        for name, guard in self.guards.items():
            if not isinstance(guard, Int):
                raise EqsatError(f"the guard `{name}` is {guard!r}, and not a condition on the rule's variables")

    @functools.cached_property
    def collapses(self) -> bool:
        """Whether it retires the node that it matches, which just equals its one operand or a constant."""
        if self.retires:
            return not self.one_way
        if self.rhs is None:  # a constant is endlessly many sums, and rules that regroup sums would find them all
            return self.lhs.kind is ops.Binary
        operands = [column.key for column in self.lhs.arguments if isinstance(column, Value)]
        return operands == [self.rhs.key] and not self.one_way

    def when(self, **guards: Condition) -> "Rewrite":
        return replace(self, guards=self.guards | guards)

    def beside(self, *terms: Value) -> "Rewrite":
        return replace(self, given=self.given + terms)

    def trusting_hardware(self, assumption: str, shows_in: Callable[[Block], bool]) -> "Rewrite":
        """A true equality, but one whose right side has an op that hardware may not compute to the bit.

        It needs `standard`. Unlike a refinement it merges the sides, so the output itself tells whether it was used.
        """
        return replace(self, numerics="standard", assumption=assumption, shows_in=shows_in)

    def even_if_dynamic(self) -> "Rewrite":
        """Otherwise a rule matches only where each type that it looks at is static."""
        return replace(self, unknown_extents=True)


def rewrite(lhs: Value, *, to: Value) -> Rewrite:
    """The two sides are equal: the same bits, and poison in the same lanes."""
    return Rewrite(lhs, to)


def refine(lhs: Value, *, to: Value, numerics: str = "exact", assuming: str = "") -> Rewrite:
    """The left may be replaced by the right: poison by a value or, above `exact`, anything under an assumption."""
    if numerics not in NUMERICS or (numerics == "exact") == bool(assuming):
        raise EqsatError("a refinement is `exact`, or is `standard` or `fast` and says what it is `assuming`")
    return Rewrite(lhs, to, one_way=True, numerics=numerics, assumption=assuming)


def fold(lhs: Value) -> Rewrite:
    """Has the interpreter evaluate an op whose operands are all constants."""
    operands = [column for column in lhs.arguments if isinstance(column, Value)]
    return Rewrite(lhs, None, {f"{operand}_is_constant": operand.is_constant for operand in operands})


class Size(int):
    """Annotates a built-in rule's parameter that may be any positive number. The schedule says which are tried."""


_ANY_SIZE = 3  # for which a rule is stated apart from the schedule


@dataclass(frozen=True, eq=False, repr=False)
class Rule(Shown):
    """A function from pattern variables to one Rewrite or several. Its name and docstring are the rule's."""

    function: Callable[..., Rewrite | Iterable[Rewrite]]
    family: str = "user"
    dialects: frozenset[str] = frozenset()  # if any, the rule is only for programs that use one of them
    is_fusion: bool = False  # it only names what a back end fuses, so its result counts as written by the user
    former_names: frozenset[str] = frozenset()  # of the retired rules and families whose work it does

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.startswith("eqsat.rulesets.")

    def answers_to(self, name: str) -> bool:
        return name in (self.name, self.family) or name in self.former_names

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @functools.cached_property
    def rewrites(self) -> tuple[Rewrite, ...]:
        return self.for_size(_ANY_SIZE)

    def for_size(self, size: int) -> tuple[Rewrite, ...]:
        parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        for parameter in parameters:
            if parameter.annotation not in (Operands, Size) and not hasattr(parameter.annotation, "variable"):
                raise EqsatError(f"rule {self.name}: annotate `{parameter.name}` with Value, Int, Ints or the like")
        arities = (1, 2, 3) if any(parameter.annotation is Operands for parameter in parameters) else (0,)
        found: list[Rewrite] = []
        for arity in arities:
            stated = self.function(*(_variable(parameter, arity, size) for parameter in parameters))
            found += stated if isinstance(stated, Iterable) else [stated]
        if not all(isinstance(each, Rewrite) for each in found):
            raise EqsatError(f"rule {self.name}: return or yield rewrite(lhs, to=rhs) or refine(lhs, to=rhs)")
        return tuple(found)

    @property
    def numerics(self) -> str:
        return max((each.numerics for each in self.rewrites), key=NUMERICS.index)

    @property
    def assumption(self) -> str:
        return "; ".join(dict.fromkeys(each.assumption for each in self.rewrites if each.assumption))


def _variable(parameter: inspect.Parameter, arity: int, size: int) -> object:
    if parameter.annotation is Size:
        return Size(size)
    if parameter.annotation is Operands:
        return Operands(Value.variable(f"{parameter.name.removesuffix('s')}{index}") for index in range(arity))
    return parameter.annotation.variable(parameter.name)


class RuleSet(Shown):
    """A family of rules. `a | b` has the rules of both, and `a - "name"` lacks a rule or a family."""

    def __init__(self, name: str = "user", *, dialects: Iterable[str] = (), fusions: bool = False) -> None:
        self.name = name
        self._dialects, self._fusions = frozenset(dialects), fusions
        self._rules: dict[str, Rule] = {}
        self.dropped: frozenset[str] = frozenset()  # the rules that were taken out, by all their names

    def rule(self, function: Callable[..., Rewrite | Iterable[Rewrite]]) -> Rule:
        """A decorator. Defining a name again replaces the rule, as rerunning a notebook cell should."""
        self._rules[function.__name__] = Rule(function, self.name, self._dialects, self._fusions)
        return self._rules[function.__name__]

    @staticmethod
    def of(rules: Iterable[Rule], name: str = "rules") -> "RuleSet":
        made = RuleSet(name)
        for rule in rules:
            if made._rules.setdefault(rule.name, rule) is not rule:
                raise EqsatError(f"two rules are named {rule.name}")
        return made

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules.values())

    def __len__(self) -> int:
        return len(self._rules)

    def __getitem__(self, name: str) -> Rule:
        """A retired name gives its successor."""
        if name not in self._rules:
            name = next((rule.name for rule in self if name in rule.former_names), name)
        return self._rules[name]

    def __or__(self, other: "RuleSet | Rule") -> "RuleSet":
        both = RuleSet.of([*self, *([other] if isinstance(other, Rule) else other)])
        both.dropped = self.dropped
        return both

    def __sub__(self, name: str) -> "RuleSet":
        rest = RuleSet.of(rule for rule in self if not rule.answers_to(name))
        if len(rest) == len(self) and name not in self.dropped:
            raise EqsatError(f"there is no rule or family named {name!r}")
        # Several retired names may share one successor, and each can be taken out in turn.
        rest.dropped = self.dropped.union(*({rule.name, *rule.former_names} for rule in self if rule.answers_to(name)))
        return rest
