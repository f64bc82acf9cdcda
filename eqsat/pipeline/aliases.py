"""Gives a program its author's word on which buffers may be one memory."""

import re
from collections.abc import Iterable
from dataclasses import replace

from eqsat.ir import Block, EqsatError, Op, Program, Value, ops
from eqsat.pipeline.pieces import with_renamed

type Aliases = Iterable[Iterable[int]]


def with_aliases(program: Program, may_alias: Aliases, filename: str) -> Program:
    """Buffer arguments are distinct, but for those whose positions are in one group."""
    groups = _joined(may_alias)

    def declared(op: Op) -> Op:
        if not isinstance(op.kind, ops.Function) or not op.blocks or _is_referred_to(op.kind.symbol, program):
            return op
        body, *rest = op.blocks
        buffers = {at: each for at, each in enumerate(body.arguments) if each.type.container == "memref"}
        if buffers and (strays := groups.keys() - buffers.keys()):
            raise EqsatError(
                f"{filename}: argument {min(strays)} of @{op.kind.symbol} is said to alias, but is not a buffer;"
                f" its buffers are {', '.join(map(str, buffers))}"
            )
        renamed = {each: Value(each.type, groups.get(at, at)) for at, each in buffers.items()}
        entry = replace(body, arguments=tuple([renamed.get(each, each) for each in body.arguments]))
        return with_renamed(replace(op, regions=((entry, *rest),)), renamed)

    return program.with_units([Block(unit.arguments, tuple(map(declared, unit.ops))) for unit in program.units()])


def _joined(may_alias: Aliases) -> dict[int, int]:
    """The least position that each is linked to. Groups that share a buffer become one."""
    try:
        sets = [set(group) for group in may_alias]
        if not all(type(at) is int for group in sets for at in group):
            raise TypeError
    except TypeError:
        raise EqsatError(f"may_alias takes groups of positions, such as [(0, 2)] or [], not {may_alias!r}") from None
    groups: dict[int, int] = {}
    for group in filter(None, sets):
        linked = {groups[at] for at in group if at in groups}
        group |= {at for at, least in groups.items() if least in linked}
        groups |= dict.fromkeys(group, min(group))
    return groups


def _is_referred_to(symbol: str, program: Program) -> bool:
    """The word is about calls from outside. The module's own may pass one buffer twice."""
    if re.search(r'[^ -~]|["\\]', symbol):
        return True  # it has many spellings
    mention = rf'(\b(?:func|module|private|public|nested)\s+)?@"?{re.escape(symbol)}(?![\w.$])'
    uses = re.finditer(mention, program.source or "")
    return any(not use[1] for use in uses)
