"""A firing as two trees of nodes over variables."""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from eqsat.egraph import schema
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.snapshot import Firing, Node
from eqsat.egraph.values import Value, Values

_MADE_ROOT = -1  # the key of a root that the rule does not spell out: a refinement, or a fold's constant


class Pattern(NamedTuple):
    key: int
    children: tuple["Pattern", ...] = ()  # the state, if any, then the operands
    is_list: bool = False  # a variable that stands for all the remaining operands

    def paired[T](self, children: tuple[T, ...]) -> Iterator[tuple["Pattern", tuple[T, ...]]]:
        """Each of its children, with the ones of these that it stands for."""
        for at, child in enumerate(self.children):
            yield child, children[at:] if child.is_list else children[at : at + 1]


class Equation(NamedTuple):
    """What one firing states. A pattern whose key has no node is a variable."""

    firing: Firing
    lhs: Pattern
    rhs: Pattern
    given: tuple[Pattern, ...]
    nodes: dict[int, tuple[int, Node]]  # with their classes


def children_of(node: Node) -> tuple[int, ...]:
    return node.operands if node.state is None else (node.state, *node.operands)


def equation_of(firing: Firing, constants: Mapping[int, Node]) -> Equation | None:
    """None for a request to fold that came to nothing. `constants` has each class's constant."""
    lhs, rhs, given, keys = patterns_of(firing.rewrite)
    nodes = dict(zip(keys, firing.matched + firing.made, strict=True))
    if rhs is not None:
        return Equation(firing, lhs, rhs, given, nodes)
    root, node = nodes[lhs.key]
    classes = dict(zip(range(_MADE_ROOT, -len(node.operands) - 2, -1), (root, *node.operands), strict=True))
    if not all(eclass in constants for eclass in classes.values()):
        return None
    result, *operands = map(Pattern, classes)
    nodes = {lhs.key: (root, node)} | {key: (eclass, constants[eclass]) for key, eclass in classes.items()}
    return Equation(firing, Pattern(lhs.key, tuple(operands)), result, (), nodes)


@functools.lru_cache(maxsize=4096)
def patterns_of(rewrite: Rewrite) -> tuple[Pattern, Pattern | None, tuple[Pattern, ...], list[int]]:
    """Both sides, the given terms, and the keys of their nodes in the order that a firing lists them."""
    terms: dict[int, Pattern] = {}

    def flattened(value: Value) -> tuple[Pattern, ...]:
        if value.kind is None:
            return (Pattern(value.key, is_list=isinstance(value, Values)),)
        children = tuple(each for column in value.arguments if isinstance(column, Value) for each in flattened(column))
        if value.kind in (schema.Link, schema.End):
            return children
        return (terms.setdefault(value.key, Pattern(value.key, children)),)

    [lhs] = flattened(rewrite.lhs)
    given = tuple(each for term in rewrite.given for each in flattened(term))
    rhs = None if rewrite.rhs is None else flattened(rewrite.rhs)[0]
    if rhs is not None and rewrite.one_way:
        rhs = terms[_MADE_ROOT] = Pattern(_MADE_ROOT, (lhs, rhs))
    return lhs, rhs, given, list(terms)
