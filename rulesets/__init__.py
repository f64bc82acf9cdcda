"""The rules, one family to a file. A file that makes a RuleSet is found without being listed anywhere."""

import functools
import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import replace

from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.rules import Rule, RuleSet
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.rulesets.retired import RETIRED

_SPELLINGS = (
    *("layout_is_view", "view_is_operand", "view_is_one_op", "view_is_extract", "view_is_lanes", "view_is_slice_away"),
    *("view_unfolds", "view_unfolds_with_tiles", "view_unfolds_with_extracts"),
    *("product_is_contraction", "contraction_is_product", "view_is_one_hlo_op"),
)


@functools.cache
def default_rules() -> RuleSet:
    """Every built-in rule."""
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    families = [each for module in modules for each in vars(module).values() if isinstance(each, RuleSet)]
    return RuleSet.of((_with_former_names(rule) for family in families for rule in family), "default")


def _with_former_names(rule: Rule) -> Rule:
    names = f"{RETIRED.get(rule.name, '')} {RETIRED.get(rule.family, '')}".split()
    return replace(rule, former_names=frozenset(names)) if names else rule


def with_spellings(rules: Iterable[Rule]) -> RuleSet:
    """A rule about views does nothing alone. It brings those that make views and spell them, unless taken out."""
    chosen, dropped = RuleSet.of(rules), rules.dropped if isinstance(rules, RuleSet) else frozenset()
    chosen.dropped = dropped
    lacking = [default_rules()[name] for name in _SPELLINGS if name not in {*dropped, *(rule.name for rule in chosen)}]
    sides = (rewrite.lhs for rule in chosen for rewrite in rule.rewrites) if lacking else ()
    terms = (each for each in subexpressions(sides) if isinstance(each, Value))
    return chosen | RuleSet.of(lacking) if any(each.kind in (ops.View, ops.Contraction) for each in terms) else chosen
