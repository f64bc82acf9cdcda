"""The verdict on a rule. Z3 is imported only when one is asked for."""

import inspect
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from eqsat.checking.cases import CounterExample
from eqsat.checking.rules import RewriteCheck
from eqsat.egraph.compiler import compile_rewrite
from eqsat.egraph.rules import Rewrite, Rule, Size
from eqsat.ir import EqsatError

if TYPE_CHECKING:
    from eqsat.proving.rewrites import Scope

_INSTANCES = 300


@dataclass(frozen=True)
class Proof:
    """What `prove_rule` found. It is true if every rewrite of the rule is proved."""

    rule: str
    verdict: Literal["proved", "refuted", "unknown"]
    detail: str  # for what it is proved, how the sides differ, or why it is unknown
    counter_example: CounterExample | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        if self.counter_example:
            return f"{self.rule} is refuted:\n{self.counter_example}"
        return f"{self.rule} is {self.verdict}: {self.detail}"

    __repr__ = __str__  # pytest shows this for a failed `assert prove_rule(rule)`


def prove_rule(rule: Rule) -> Proof:
    """Proves each rewrite of `rule` with Z3, or finds a program on which it is wrong, or says why it can do neither.

    A rewrite whose guards nothing can meet is an error.
    """
    if not isinstance(rule, Rule):
        raise EqsatError(f"prove_rule takes a rule, made with @rules.rule, not {type(rule).__name__}")
    if not rule.rewrites:
        raise EqsatError(f"rule {rule.name} states no rewrite")
    try:
        from eqsat.proving.logic import Unsupported
        from eqsat.proving.rewrites import Refuted, Scope
    except ModuleNotFoundError as error:
        raise EqsatError(f"proofs need {error.name}: pip install 'eqsat[prove]'") from None
    scope, reasons = Scope(), []
    for number, rewrite in enumerate(rule.rewrites, 1):
        compile_rewrite(rewrite, rule.name)  # a malformed rule is an error
        try:
            if found := _scope_of(rule, rewrite):
                scope &= found
            else:
                _require_a_match(rule, rewrite, number)
                reasons.append("it matches only outside the prover's ranks, types and operations")
        except Unsupported as reason:
            reasons.append(str(reason))
        except Refuted as refuted:
            return Proof(rule.name, "refuted", refuted.example.reason, refuted.example)
    if reasons:
        count = len(rule.rewrites)
        part = f" ({count - len(reasons)} of its {count} rewrites are proved)" if len(reasons) < count else ""
        return Proof(rule.name, "unknown", reasons[0] + part)
    is_sized = any(
        each.annotation is Size for each in inspect.signature(rule.function, eval_str=True).parameters.values()
    )
    return Proof(rule.name, "proved", str(scope) + "; for one value of its Size" * is_sized)


def _scope_of(rule: Rule, rewrite: Rewrite) -> "Scope | None":
    from eqsat.proving.logic import OutOfSteps, Unconfirmed
    from eqsat.proving.rewrites import Refuted, prove_persistently, prove_rewrite

    try:
        return prove_rewrite(rule, rewrite)
    except (Unconfirmed, OutOfSteps) as reason:
        # The solver's example has no ops that would give its arguments a range, and may make up its operations.
        if example := RewriteCheck(rule, rewrite, seed=0).refute(_INSTANCES):
            raise Refuted(example) from None
        if isinstance(reason, Unconfirmed):
            raise
    return prove_persistently(rule, rewrite)


def _require_a_match(rule: Rule, rewrite: Rewrite, number: int) -> None:
    check = RewriteCheck(rule, rewrite, seed=0)
    if not check.refute(1) and not check.checked:
        raise EqsatError(f"rule {rule.name}: nothing meets the left side and the guards of rewrite {number}")
