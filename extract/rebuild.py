"""Turns a selection back into blocks of ops, in the input's order wherever that is possible."""

from typing import NamedTuple

from eqsat.egraph import schema
from eqsat.extract.problem import Selection, prerequisites
from eqsat.extract.scoping import Scoped
from eqsat.ir import Block, Op, Value


class Refinement(NamedTuple):
    rule: str
    location: int | None  # of the source op that it replaced


def rebuild(
    scoped: Scoped, selection: Selection, vertices: dict[Op, int] | None = None
) -> tuple[Block, list[Refinement]]:
    """`vertices` is filled with the vertex that each op stands for."""
    vertices = {} if vertices is None else vertices
    scopes = scoped.snapshot.scopes
    bodies: list[list[Op]] = [[] for _ in scopes]
    values: dict[int, tuple[Value, ...]] = {}
    refinements = []
    for vertex, location in _schedule(scoped, selection):
        eclass, scope = scoped.vertices[vertex]
        node, operands, placed = scoped.options[selection[vertex].tag]
        match node.kind:
            case schema.Argument(index):
                values[vertex] = scopes[scope].block.arguments[index : index + 1]
            case schema.Result(index):
                values[vertex] = (values[operands[0]][index],)
            case schema.Pair():
                values[vertex] = values[operands[0]] + values[operands[1]]
            case schema.Refined(rule):
                values[vertex] = values[operands[0]]
                refinements.append(Refinement(rule, location))
            case kind:
                inputs = tuple([values[operand][0] for operand in operands])
                if placed and not placed.op.regions and inputs == placed.op.operands:
                    op = placed.op
                elif placed:
                    blocks = (Block(scopes[body].block.arguments, tuple(bodies[body])) for body in placed.bodies)
                    regions = tuple(tuple(next(blocks) for _ in region) for region in placed.op.regions)
                    op = Op(kind, inputs, placed.op.results, regions, placed.op.origin, placed.op.replaces)
                else:
                    op = Op(kind, inputs, tuple(map(Value, scoped.form(eclass, node).results)), replaces=location)
                bodies[scope].append(op)
                values[vertex], vertices[op] = op.results, vertex
    return Block(scopes[0].block.arguments, tuple(bodies[0])), refinements


def _schedule(scoped: Scoped, selection: Selection) -> list[tuple[int, int | None]]:
    """Each vertex after what it needs, with its location. One that the input lacks comes just before its first user."""
    before = prerequisites(selection)
    anchors = {vertex: scoped.first[key] for vertex in selection if (key := scoped.vertices[vertex]) in scoped.first}
    starts = sorted(anchors, key=lambda vertex: (anchors[vertex].position, vertex))
    locations = _locations(scoped, selection, {vertex: anchors[vertex].op.location for vertex in starts})
    order: list[tuple[int, int | None]] = []
    seen: set[int] = set()
    for start in [*starts, *scoped.problem.roots]:
        stack: list[tuple[int, int | None, bool]] = [(start, None, False)]
        while stack:
            vertex, location, is_ready = stack.pop()
            if is_ready:
                order.append((vertex, location))
            elif vertex not in seen:
                seen.add(vertex)
                location = locations.get(vertex, location)
                stack.append((vertex, location, True))
                stack += [(each, location, False) for each in reversed(before[vertex])]
    return order


def _locations(scoped: Scoped, selection: Selection, own: dict[int, int | None]) -> dict[int, int | None]:
    """A new op is a part of the first of the input's ops that it helps to compute, wherever it has to be placed."""
    locations = dict(own)
    for start, location in own.items():
        waiting = [start]
        for vertex in waiting:
            choice = selection[vertex]
            for part in (*scoped.options[choice.tag][1], choice.ends):
                if part is not None and part in selection and part not in locations:
                    locations[part] = location
                    waiting.append(part)
    return locations
