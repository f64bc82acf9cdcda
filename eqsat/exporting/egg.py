"""A saturation as an egglog program: every command that egglog was given, with what Python answered among them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from graphlib import TopologicalSorter

from eqsat.egraph import schema
from eqsat.egraph.graph import Graph
from eqsat.egraph.saturation import Saturated, saturate_unit
from eqsat.egraph.snapshot import Node, Snapshot
from eqsat.extract.extraction import Chosen
from eqsat.interpret.folding import fold
from eqsat.ir import Kind
from eqsat.pipeline.optimizer import EGraphs
from eqsat.pipeline.outcome import Round

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*|[()]')
_RULE_NUMBER = re.compile(r':name "(?:ask-)?(\d+)"\)$')
_INPUT = re.compile(r"\(input (\S+) ")
_MAX_COMMENT = 300  # characters


def _comment(text: str) -> str:
    """On one line of ASCII, so that no name of the user's can end it."""
    return f"; {json.dumps(text[:_MAX_COMMENT])[1:-1]}"


def _commands(text: str) -> Iterator[str]:
    depth = start = 0
    for token in _TOKEN.finditer(text):
        start = token.start() if depth == 0 else start
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == ")":
            yield text[start : token.end()]


def _made_again(egraphs: EGraphs, saturated: Saturated) -> Graph:
    """Only a snapshot of the e-graph was kept."""
    graphs: list[Graph] = []
    if saturated.iterations or saturated.fused:
        limits = replace(egraphs.limits, iterations=len(saturated.iterations), seconds=None)
        saturate_unit(saturated.unit, egraphs.rewrites, fold, limits, watch=graphs.append)
    return graphs[0] if graphs else Graph(saturated.unit)


def _transcript(graph: Graph) -> Iterator[str]:
    codec, rules = graph.codec, graph.declared_rules
    for command in (command for text in codec.transcript for command in _commands(text)):
        if read := _INPUT.match(command):
            for cells in codec.inputs[read[1]]():
                yield f"({read[1]} {' '.join(cells)})"
            continue
        if number := _RULE_NUMBER.search(command):
            yield _comment(rules[int(number[1])].name)
        yield command


class _Result:
    """The extracted terms, each named by a `let`. All are in the e-graph already, so these add no node."""

    def __init__(self, graph: Graph, snapshot: Snapshot) -> None:
        self.graph, self.snapshot = graph, snapshot
        leaders = graph.numbering.leaders
        self.inputs = {eclass: leaders[number] for number, eclass in enumerate(snapshot.classes)}
        self.grounds: dict[int, Node] = {}

    def term(self, kind: Kind, state: list[str], operands: list[str]) -> str:
        codec, listed = self.graph.codec, self.graph.codec.term(schema.End())
        for operand in reversed(operands[kind.arity :]):
            listed = codec.term(schema.Link(), operand, listed)
        return codec.term(kind, *state, *operands[: kind.arity], *[listed] * kind.variadic)

    def any_term(self, eclass: int) -> str:
        if eclass in self.inputs:
            return f"(Numbered {self.inputs[eclass]})"
        while eclass not in self.grounds:
            known = self.inputs.keys() | self.grounds.keys()
            for each, nodes in enumerate(self.snapshot.nodes):
                for node in nodes if each not in known else ():
                    if known.issuperset(node.operands) and (node.state is None or node.state in known):
                        self.grounds.setdefault(each, node)
        kind, operands, state = self.grounds[eclass]
        return self.term(kind, [] if state is None else [self.any_term(state)], list(map(self.any_term, operands)))

    def checks(self, chosen: dict[int, Chosen]) -> Iterator[str]:
        numbering = self.graph.numbering
        written = {placed.position: placed.node for scope in numbering.scopes for placed in scope.placed}
        needs = {
            vertex: option.operands if state is None else (state, *option.operands)
            for vertex, (_, option, state) in chosen.items()
        }
        terms: dict[int, str] = {}
        for vertex in TopologicalSorter(needs).static_order():
            eclass, (node, operands, placed), state = chosen[vertex]
            if isinstance(node.kind, schema.Argument) or (placed and not placed.is_tabled):
                terms[vertex] = self.any_term(eclass)
                own = written[placed.position] if placed else Node(node.kind, ())
                for number, new in zip([own.state] * (state is not None) + [*own.operands], needs[vertex], strict=True):
                    if (old := f"(Numbered {numbering.leaders[number or 0]})") != terms[new]:
                        yield f"(check (= {old} {terms[new]}))"
                continue
            taken = [terms[operand] for operand in operands]
            taken = [self.any_term(eclass), *taken] if isinstance(node.kind, schema.Refined) else taken
            terms[vertex] = f"$result{len(terms)}"
            yield f"(let {terms[vertex]} {self.term(node.kind, [] if state is None else [terms[state]], taken)})"


def as_egg(egraphs: EGraphs, round: Round) -> str:
    saturated, chosen = round.saturated, round.extracted.chosen
    graph = _made_again(egraphs, saturated)
    lines = [
        _comment(f"The e-graph of @{saturated.unit.name}. (Numbered n) is the input's value or state of memory n."),
        *_transcript(graph),
        _comment("The result's terms, each equal to the input's." if chosen else "The result is the input."),
        *_Result(graph, saturated.snapshot).checks(chosen),
        _comment("What stands behind the number n of an index map or of a constant's data, or behind a string #n:"),
        *(_comment(f"{number} = {thing}") for number, thing in enumerate(graph.codec.objects)),
    ]
    return "\n".join(lines) + "\n"
