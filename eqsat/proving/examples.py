"""Makes a program of what the solver suspects, lets egglog rewrite it, and runs both sides in the interpreter."""

import itertools
from typing import Any

import numpy as np

from eqsat.checking.cases import CounterExample, Trial
from eqsat.checking.firing import fire
from eqsat.checking.instances import Instance
from eqsat.checking.trees import Tree, arguments_of, function_of
from eqsat.egraph import arithmetic, schema
from eqsat.egraph.analysis import reads_memories
from eqsat.egraph.codec import type_from_columns
from eqsat.egraph.expressions import subexpressions
from eqsat.egraph.rules import Rule
from eqsat.egraph.values import State, Value, Values
from eqsat.interpret import CannotRun, Lanes
from eqsat.ir import IllTyped, Type, ops
from eqsat.ir.elements import ELEMENTS, from_bits
from eqsat.ir.operations import OPERATIONS, name_of
from eqsat.ir.sites import Want
from eqsat.proving import indexed, lanewise
from eqsat.proving.logic import name_in
from eqsat.proving.memory.cases import has_buffers
from eqsat.proving.sides import Sides, operands_of

_NAMINGS = 12  # tried for each set of element types
_MAX_ELEMENTS = 2**22

type Types = dict[int, list[Type]]


def of_lanes(rule: Rule, sides: Sides, suspect: lanewise.Suspect) -> CounterExample | None:
    """Tries the lane in a few types, since the guards on shapes were not heard."""
    variables = [each for each in subexpressions(sides.matched.values()) if each.role == "variable"]
    whole = (term for term in sides.terms if term.kind in (ops.Splat, ops.Choose))
    scalars = {operands_of(term)[0].key for term in whole}
    for container, shape in (("tensor", (1,)), ("vector", (1,)), ("scalar", ())):
        defaults = {"String": container, "Ints": shape, "i64": 0}
        attributes = {each.key: defaults[each.sort] for each in variables if each.sort in defaults}
        types = {
            x.key: [Type("scalar", element) if x.key in scalars else Type(container, element, shape)]
            for x in variables
            if isinstance(x, Value) and (element := suspect.names[x.element.key])
        }
        if found := _confirmed(rule, sides, attributes | suspect.names | suspect.numbers, types, suspect.lanes):
            return found
    return None


def of_indices(rule: Rule, sides: Sides, suspect: indexed.Suspect) -> CounterExample | None:
    """Tries the shapes with a few operations and element types, where the solver's own are made up."""
    variables = {each.key: each for each in subexpressions(sides.matched.values()) if each.role == "variable"}
    attributes = {
        key: name_in(value) if variables[key].sort == "String" else value for key, value in suspect.attributes.items()
    }
    elements = {key: sides.matched[key].element.key for key in suspect.types}
    named = attributes | {elements[key]: types[0][1] for key, types in suspect.types.items() if types}
    fixed = {key: x for key, x in named.items() if isinstance(x, str) and (x in ELEMENTS or name_of(x) in OPERATIONS)}
    packed = [("i4",), ("i1",)] if has_buffers(sides) else []
    for options in (("i32",), ("f32",), ("i32", "i1", "i8"), ("f32", "bf16", "i1"), *packed):
        for names in itertools.islice(sides.namings(options, fixed), _NAMINGS):
            types = {
                key: [type_from_columns(container, names[elements[key]], shape) for container, _, shape in each]
                for key, each in suspect.types.items()
            }
            if found := _confirmed(rule, sides, attributes | names, types, {}):
                return found
    return None


def _confirmed(
    rule: Rule, sides: Sides, attributes: dict[int, Any], types: Types, lanes: dict[int, tuple[int, bool]]
) -> CounterExample | None:
    apart = reads_memories(sides.rewrite)
    lists = {key: [Tree(None, (x,), group=at * apart) for x in each] for at, (key, each) in enumerate(types.items())}
    lists |= {key: [Tree(None, ())] for key in types if isinstance(sides.matched[key], State)}
    bound = attributes | {key: x[0] for key, x in lists.items() if x and not isinstance(sides.matched[key], Values)}
    try:
        for key, term in sides.matched.items():
            operands = [tree for each in operands_of(term) for tree in lists[each.key]]
            if term.kind in (schema.Link, schema.End):
                lists[key] = operands
            elif term.kind:
                columns = [arithmetic.evaluate(each, bound, {}) for each in term.arguments[len(operands_of(term)) :]]
                state = operands.pop(0) if term.kind.memory != "none" else None
                bound[key] = Tree.of(term.kind(*columns), operands, state)
                lists[key] = [bound[key]]
        if any(abs(tree.type.size) > _MAX_ELEMENTS for each in lists.values() for tree in each):
            return None
        root, beside = bound[sides.lhs.key], [bound[term.key] for term in sides.rewrite.given]
        arguments = arguments_of([root, *beside])
        instance = Instance(root, arguments, function_of("before", arguments, root, beside), Want(), {}, 0)
        given = {lists[key][0]: _filled(lists[key][0].type, *lane) for key, lane in lanes.items()}
        for case in fire(rule, sides.rewrite, [instance]):
            trial = Trial(case, sides.rewrite.one_way, sides.premise, is_mosaic=rule.dialects == {"tpu"})
            found = trial.on([given[each] for each in arguments]) if given and not trial.complaint else None
            if found := found or trial.refute(np.random.default_rng(0), repeats=3):
                return found
    except (IllTyped, CannotRun, arithmetic.Unbound, *arithmetic.FAILURES):
        return None
    return None


def _filled(type: Type, bits: int, is_poison: bool) -> Lanes:
    return Lanes.of(from_bits(np.full(type.shape, bits, np.uint64), type.element), is_poison)
