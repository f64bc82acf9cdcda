"""What a rewrite's kinds ask of a proof on indices."""

from collections.abc import Iterable

from eqsat.egraph import schema
from eqsat.egraph.terms import Value
from eqsat.ir import ops
from eqsat.proving.meanings import HINTS
from eqsat.proving.sides import Sides, operands_of
from eqsat.proving.tensors import MAX_RANK, Setting


def setting_of(sides: Sides) -> Setting:
    def has(*kinds: type) -> bool:
        return any(term.kind and issubclass(term.kind, kinds) for term in sides.terms)

    return Setting(MAX_RANK, at_run_time=has(ops.Tensorial), assumption=sides.premise)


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
