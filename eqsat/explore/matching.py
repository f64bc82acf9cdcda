"""Matches as much of a rule's left side as it can, to say where the rest fails."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import fields

from eqsat.derivation.notation import call, op_name, short_type
from eqsat.derivation.patterns import Pattern, children_of, patterns_of
from eqsat.egraph import schema
from eqsat.egraph.expressions import Expr
from eqsat.egraph.rules import Rewrite
from eqsat.egraph.snapshot import Node
from eqsat.egraph.values import Value
from eqsat.explore.failures import Class, Match, text_of
from eqsat.explore.naming import node_text
from eqsat.explore.view import counted
from eqsat.ir import Type

type Nodes = dict[int, tuple[int, Node]]  # what each term of a pattern matched, by its key

_MAX_TRIED = 200  # partial matches from one root
_RETIRED = "The ops fit, but another rule has replaced one of them for good."


def wanted(term: Value) -> str:
    """The op that a term asks for."""
    assert term.kind
    columns = term.arguments[schema.value_columns(term.kind) :]
    operation = dict(zip([field.name for field in fields(term.kind)], columns, strict=True)).get("operation")
    return operation.head.strip('"') if operation is not None and operation.role == "literal" else term.kind.name


def _with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeio' else 'a'} {name}"


class Matcher:
    def __init__(self, rewrite: Rewrite, members: list[list[Node]], names: dict[int, str], types: list[Type]) -> None:
        self.rewrite, self.members, self.names, self.types = rewrite, members, names, types
        self.lhs, _, self.given, self.keys = patterns_of(rewrite)
        self.values: dict[int, Value] = {}
        stack = [rewrite.lhs, *rewrite.given]
        for value in stack:
            self.values[value.key] = value
            stack += [column for column in value.arguments if isinstance(column, Value)]
        self.terms = {key for key in self.keys if key in self.values}

    def nearest(self) -> tuple[Nodes, str] | None:
        starts = ((eclass, node) for eclass, nodes in enumerate(self.members) for node in nodes)
        tries = (
            itertools.islice(self._descend(self.lhs, eclass, node, [], {}, {}, {}), _MAX_TRIED)
            for eclass, node in starts
            if self._fits(self.lhs, node)
        )
        return max(itertools.chain.from_iterable(tries), key=lambda each: len(each[0]), default=None)

    def _fits(self, pattern: Pattern, node: Node) -> bool:
        term = self.values[pattern.key]
        if type(node.kind) is not term.kind or wanted(term) not in (term.kind.name, op_name(node.kind)):
            return False
        listed = sum(child.is_list for child in pattern.children)
        spare = len(children_of(node)) - len(pattern.children) + listed
        return spare == 0 or (spare > 0 and listed > 0)

    def _attributes(self, key: int, node: Node) -> Iterator[tuple[str, Expr, object]]:
        columns = self.values[key].arguments[schema.value_columns(type(node.kind)) :]
        return zip(node.kind.attributes, columns, node.kind.attributes.values(), strict=True)

    def _descend(
        self,
        pattern: Pattern,
        eclass: int,
        node: Node,
        agenda: list[tuple[Pattern, tuple[int, ...]]],
        nodes: Nodes,
        bound: dict[int, object],
        seen: dict[int, tuple[int, ...]],
    ) -> Iterator[tuple[Nodes, str]]:
        nodes, bound, seen = nodes | {pattern.key: (eclass, node)}, dict(bound), dict(seen)
        for name, column, value in self._attributes(pattern.key, node):
            if column.role == "literal" and column.head.strip('"') != str(value):
                yield nodes, f"The {op_name(node.kind)} has {name} {text_of(value)}, and the rule needs {column!r}."
                return
            if column.role == "variable" and bound.setdefault(column.key, value) != value:
                yield (
                    nodes,
                    f"The rule uses {column!r} twice: it is {text_of(bound[column.key])}, then {text_of(value)}.",
                )
                return
        agenda = [*pattern.paired(children_of(node)), *agenda]
        while agenda:
            (child, classes), *agenda = agenda
            term = self.values[child.key]
            if seen.setdefault(child.key, classes) != classes:
                one, other = (", ".join(self.names[at] for at in each) for each in (seen[child.key], classes))
                yield nodes, f"The rule uses {term!r} twice, and {one} is not known to equal {other}."
                return
            if child.key in self.terms and child.key not in nodes:
                fitting = [each for each in self.members[classes[0]] if self._fits(child, each)]
                for each in fitting:
                    yield from self._descend(child, classes[0], each, agenda, nodes, bound, seen)
                if not fitting:
                    forms = [node_text(each, self.names, self.types) for each in self.members[classes[0]]]
                    known = " or ".join(forms[:3]) + f" or {counted(len(forms) - 3, 'other form')}" * (len(forms) > 3)
                    name = self.names[classes[0]]
                    yield (
                        nodes,
                        f"The rule needs {name} to be {_with_article(wanted(term))}, and it is {known or 'given'}.",
                    )
                return
        yield nodes, self._last_difference(nodes)

    def _last_difference(self, nodes: Nodes) -> str:
        """Where all the ops fit."""
        match = self.at(nodes)
        for key, (_, node) in nodes.items():
            for name, column, value in self._attributes(key, node):
                needed = match.value(column) if column.role == "call" else None
                if needed is not None and needed != value:
                    what = (
                        f"{column!r}, which is {text_of(needed)}" if repr(column) != text_of(needed) else repr(column)
                    )
                    return f"The {op_name(node.kind)} has {name} {text_of(value)}, and the rule needs {what}."
                if undefined := match.undefined([column]):
                    return f"The rule computes the {name} of the {op_name(node.kind)}, and {undefined}."
        for eclass, node in nodes.values():
            if eclass in node.operands:
                return f"The {op_name(node.kind)} of {self.names[eclass]} does nothing, so no rule sees it any more."
        others = " and ".join(map(repr, self.rewrite.given))
        return f"The ops fit, but there is no {others} beside them." if others else _RETIRED

    def at(self, nodes: Nodes) -> Match:
        """With what each variable and each matched term stands for."""
        bound: dict[int, object] = {}
        classes = functools.cache(lambda eclass: Class(self.names[eclass], self.types[eclass]))
        patterns = [self.lhs, *self.given]
        for pattern in (each for each in patterns if each.key in nodes):
            eclass, node = nodes[pattern.key]
            bound[pattern.key] = classes(eclass)
            attributes = self._attributes(pattern.key, node)
            bound.update({column.key: value for _, column, value in attributes if column.role == "variable"})
            for child, operands in pattern.paired(children_of(node)):
                patterns.append(child)
                if not child.is_list:
                    bound[child.key] = classes(operands[0])
        return Match(bound)

    def described(self, nodes: Nodes) -> tuple[str, dict[str, str]]:
        """The matched term, and what each variable stands for."""
        variables: dict[str, str] = {}

        def shown(pattern: Pattern, classes: tuple[int, ...]) -> list[str]:
            if pattern.key not in nodes:
                if pattern.key not in self.terms:
                    typed = (f"{self.names[each]} : {short_type(self.types[each])}" for each in classes)
                    variables.setdefault(repr(self.values[pattern.key]), ", ".join(typed) or "none")
                return [self.names[each] for each in classes]
            _, node = nodes[pattern.key]
            texts = [text for pair in pattern.paired(children_of(node)) for text in shown(*pair)]
            for _, column, value in self._attributes(pattern.key, node):
                if column.role == "variable":
                    variables.setdefault(repr(column), text_of(value))
            is_after_effect = node.state is not None and pattern.children[0].key in nodes
            text = call(node.kind, texts[node.state is not None :], [self.types[at] for at in node.operands])
            return [f"{{{texts[0]}; {text}}}" if is_after_effect else text]

        return f"{self.names[nodes[self.lhs.key][0]]} = {shown(self.lhs, ())[0]}", variables
