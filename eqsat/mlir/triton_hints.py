"""`tl.multiple_of` and its like. Triton puts them on the op that makes a value; in a Program they follow that op."""

import itertools
import re
from collections.abc import Mapping

from eqsat.ir import Kind, Shape, ops
from eqsat.mlir.dialect import Builder, Handle, Recipe

HINTS = ("tt.divisibility", "tt.contiguity", "tt.constancy")  # in the order of `ops.Hint`'s fields
_CAN_BE_COPIED = re.compile(r"(arith|math)\.\w+|tt\.(addptr|splat|broadcast|expand_dims|reshape|trans|\w+_to_\w+)")


def stand_apart(kind: Kind, results: int) -> bool:
    """Whether an op's hints become a `Hint` after it. Any other op keeps its own."""
    return results == 1 and not isinstance(kind, ops.Effect)


def read_hint(attributes: Mapping[str, Handle], rank: int) -> ops.Hint | None:
    def each_axis(name: str) -> Shape:
        numbers = re.findall(r"\d+", str(attributes.get(name, "")).partition(" : ")[0])
        return tuple(map(int, itertools.islice(itertools.cycle(numbers), max(rank, 1))))

    return None if attributes.keys().isdisjoint(HINTS) else ops.Hint(*map(each_axis, HINTS))


def remove_hints(op: Handle) -> None:
    for name in HINTS:
        if name in op.attributes:
            del op.attributes[name]


def spell_hint(hint: ops.Hint) -> Recipe:
    numbers = zip(HINTS, (hint.divisibility, hint.contiguity, hint.constancy), strict=True)
    texts = {name: f"dense<{list(each)}> : tensor<{len(each)}xi32>" for name, each in numbers if each}

    def recipe(builder: Builder, operands: list[Handle]) -> list[Handle]:
        """A promise made in one branch must not reach another through an op that both use, so that op is copied."""
        maker = getattr(operands[0].owner, "operation", None)  # a block's argument has none, and takes no hint
        if maker is None or len(maker.results) > 1:
            return operands
        attributes = {name: str(each) for name, each in maker.attributes.items()}
        if maker.block == builder.block and attributes.keys().isdisjoint(HINTS):
            builder.annotate(maker, **texts)
        elif _CAN_BE_COPIED.fullmatch(maker.name):
            others = {name: text for name, text in attributes.items() if name not in HINTS}
            return builder.create(maker.name, maker.operands, [str(operands[0].type)], **others, **texts)
        return operands

    return recipe
