"""What a rewrite's kinds ask of a proof on indices."""

from collections.abc import Iterable

from eqsat.egraph import schema
from eqsat.egraph.values import Value
from eqsat.ir import ops
from eqsat.ir.bounds import IEEE
from eqsat.proving import reals
from eqsat.proving.assumptions import finite_variables, is_real
from eqsat.proving.meanings import HINTS
from eqsat.proving.paths import Path
from eqsat.proving.sides import Sides, operands_of
from eqsat.proving.tensors import MAX_RANK, Setting, Typing


def _is_real_product(sides: Sides) -> bool:
    """Any other kind would take a real number for bits."""
    kinds = {term.kind for term in sides.terms}
    return is_real(sides) and ops.Dot in kinds and kinds <= {ops.Dot, ops.Binary, ops.Splat, ops.Broadcast}


def setting_of(sides: Sides) -> Setting:
    def has(*kinds: type) -> bool:
        return any(term.kind and issubclass(term.kind, kinds) for term in sides.terms)

    elements: tuple[str, ...] = ()
    if has(ops.Sliding):
        elements = ("i8", "i16", "i32", "f16", "bf16", "f32")
    elif _is_real_product(sides):
        elements = (*IEEE, reals.COARSE)
    elif has(ops.ViewBitcast) and has(ops.Constant):
        elements = ("i8", "i16", "bf16", "f8E4M3FN", "f8E5M2")
    elif has(ops.Bitcast, ops.ViewBitcast):
        elements = ("i8", "bf16", "i32")
    elif has(ops.Constant) and has(ops.Iota, ops.DynamicBox):
        elements = ("i8", "i16", "i32", "i64")
    rank = 4 if has(ops.Sliding) else 2 if has(ops.Boxed, ops.PadWith, ops.Expand) else MAX_RANK
    has_poison = not (sides.is_mosaic and has(ops.Bitcast, ops.ViewBitcast))  # only those spread it to other lanes
    return Setting(
        rank, elements, has(ops.Tensorial), finite_variables(sides), has_poison, 10 if has(ops.ToElements) else 1
    )


def typing_of(sides: Sides, path: Path, is_static: bool) -> Typing:
    return (reals.RealTyping if _is_real_product(sides) else Typing)(path, is_static, setting_of(sides))


def fixed_ranks(terms: Iterable[Value]) -> dict[int, int]:
    """By key, the values and lists that are well typed at only one rank."""
    ranks: dict[int, int] = {}

    def fix(value: Value, rank: int) -> None:
        ranks[value.key] = rank
        for each in operands_of(value) if value.kind is schema.Link else ():
            fix(each, rank)

    for term in terms:
        for place, rank in HINTS[term.kind].ranks.items() if term.kind in HINTS else ():
            fix(operands_of(term)[place], rank)
    return ranks
