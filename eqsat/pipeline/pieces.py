"""Cuts a large function into pieces, each with an e-graph and a budget of its own, and joins them again.

Time and memory then grow in step with the function, and a piece whose e-graph explodes does not starve the rest.
"""

from dataclasses import replace
from itertools import accumulate, pairwise

from eqsat.ir import Block, Op, Value, ops
from eqsat.ir.grids import program_ids

MAX_WHOLE = 1500  # ops, not counting constants; a larger function is cut
_PIECE = 800


def cut(unit: Block) -> list[Block]:
    """The unit's pieces, each a unit itself; or just the unit."""
    function = unit.ops[0]
    if len(unit.ops) > 1 or not isinstance(function.kind, ops.Function) or len(function.blocks) != 1:
        return [unit]
    body = function.blocks[0]
    sizes = [sum(bool(each.operands) for each in Block((), (op,)).walk()) for op in body.ops[:-1]]
    if sum(sizes) <= MAX_WHOLE:
        return [unit]
    uses = [_free_values(op) for op in body.ops]
    last_use = {value: position for position, values in enumerate(uses) for value in values}
    constants = {op.results[0]: op for op in body.ops if isinstance(op.kind, ops.Source)}
    parameters, extents = set(body.arguments), program_ids(function)
    pieces = []
    for start, end in pairwise(_seams(body, sizes, uses)):
        own = body.ops[start:end]
        defined = {result for op in own for result in op.results}
        taken = [
            value for value in dict.fromkeys(v for values in uses[start:end] for v in values) if value not in defined
        ]
        borrowed = [constants[value] for value in taken if value in constants]  # rules must see what these are
        given = tuple(value for op in own for value in op.results if last_use.get(value, 0) >= end)
        earlier = tuple(value for value in taken if value not in constants and value not in parameters)
        # Rules know more about a function's own buffers than about earlier values, so the two stay apart.
        inner = Op(ops.Module(), (), (), ((Block(earlier, (*borrowed, *own, Op(ops.Yield(), given, ()))),),))
        outer = Block(tuple(value for value in taken if value in parameters), (inner,))
        kind = replace(function.kind, grid=tuple([extents.get(value, 0) for value in outer.arguments]))
        pieces.append(Block((), (Op(kind, (), (), ((outer,),)),)))
    return pieces


def beyond(pieces: list[Block], budget: int | None) -> set[Block]:
    """Those that a budget of ops leaves out. It goes first to the pieces whose ops compute the most elements."""
    if budget is None:
        return set()
    sizes = {
        piece: [sum(abs(value.type.size) for value in op.results) for op in piece.walk() if op.operands]
        for piece in pieces
    }
    left = set()
    for piece in sorted(pieces, key=lambda piece: -sum(sizes[piece]) / max(len(sizes[piece]), 1)):
        if len(sizes[piece]) <= budget:
            budget -= len(sizes[piece])
        else:
            left.add(piece)
    return left


def _free_values(op: Op) -> list[Value]:
    if not op.regions:
        return list(op.operands)
    inside = list(Block((), (op,)).walk())
    defined = {value for each in inside for value in each.results}
    defined.update(value for each in inside for block in each.blocks for value in block.arguments)
    return [value for each in inside for value in each.operands if value not in defined]


def _seams(body: Block, sizes: list[int], uses: list[list[Value]]) -> list[int]:
    """Where pieces start, and the last ends. Each seam is where the fewest computed values cross."""
    last_use = {value: position for position, values in enumerate(uses[:-1]) for value in values}
    changes = [0] * len(body.ops)
    for position, op in enumerate(body.ops):
        for value in op.results if op.operands else ():
            if value in last_use:
                changes[position + 1] += 1
                changes[last_use[value] + 1] -= 1
    crossing, before = list(accumulate(changes)), [0, *accumulate(sizes)]
    seams, options = [0], list[int]()
    for position in range(1, len(sizes)):
        length = before[position] - before[seams[-1]]
        if length >= _PIECE * 3 // 4:
            options.append(position)
        if length >= _PIECE:
            seams.append(min(options, key=crossing.__getitem__))
            options = []
    return [*seams, len(sizes)]


def join(unit: Block, pieces: list[Block], optimized: list[Block]) -> Block:
    """The unit, with each piece replaced by its optimized form."""
    function = unit.ops[0]
    body = function.blocks[0]
    renamed: dict[Value, Value] = {}
    joined: list[Op] = []
    defined: set[Value] = set()
    for piece, result in zip(map(_inner, pieces), map(_inner, optimized), strict=True):
        own = [op for op in result.ops[:-1] if not (op.results and op.results[0] in defined)]
        joined += [with_renamed(op, renamed) for op in own]
        pairs = zip(piece.ops[-1].operands, result.ops[-1].operands, strict=True)
        renamed |= {old: renamed.get(new, new) for old, new in pairs}
        defined.update(piece.ops[-1].operands)
    joined.append(with_renamed(body.ops[-1], renamed))
    return Block((), (replace(function, regions=((Block(body.arguments, tuple(joined)),),)),))


def _inner(piece: Block) -> Block:
    return piece.ops[0].blocks[0].ops[0].blocks[0]


def with_renamed(op: Op, renamed: dict[Value, Value]) -> Op:
    if not op.regions and renamed.keys().isdisjoint(op.operands):
        return op
    regions = tuple(
        tuple(Block(block.arguments, tuple(with_renamed(each, renamed) for each in block.ops)) for block in region)
        for region in op.regions
    )
    return replace(op, operands=tuple([renamed.get(value, value) for value in op.operands]), regions=regions)
