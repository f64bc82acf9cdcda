"""The rules, one family to a file. A file that makes a RuleSet is found without being listed anywhere."""

import functools
import importlib
import pkgutil
from dataclasses import replace

from eqsat.egraph.rules import Rule, RuleSet
from eqsat.rulesets.retired import RETIRED


@functools.cache
def default_rules() -> RuleSet:
    """Every built-in rule."""
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    families = [each for module in modules for each in vars(module).values() if isinstance(each, RuleSet)]
    return RuleSet.of((_with_former_names(rule) for family in families for rule in family), "default")


def _with_former_names(rule: Rule) -> Rule:
    names = f"{RETIRED.get(rule.name, '')} {RETIRED.get(rule.family, '')}".split()
    return replace(rule, former_names=frozenset(names)) if names else rule
