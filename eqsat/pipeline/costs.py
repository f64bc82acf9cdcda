"""Where a program's cost comes from."""

from collections.abc import Iterable
from dataclasses import dataclass

from eqsat import mlir
from eqsat.egraph.saturation import Limits, saturate_unit
from eqsat.extract.extraction import as_compiled
from eqsat.extract.target import Target
from eqsat.interpret.folding import fold
from eqsat.ir import Block, Op, Program
from eqsat.mlir.listing import Listing
from eqsat.rulesets import default_rules

_COSTLIEST = 10


@dataclass(frozen=True)
class OpCost:
    function: str
    op: str
    cost: float  # if it ran alone
    units: dict[str, float]


@dataclass(frozen=True)
class Breakdown:
    target: str
    cost: float
    units: dict[str, float]
    costliest: list[OpCost]

    def __str__(self) -> str:
        lines = [f"cost on {self.target}: {self.cost:,.1f}", "", "use of each unit:"]
        lines += [f"{amount:>16,.0f}  {unit}" for unit, amount in self.units.items()]
        lines += ["", "costliest ops:"]
        lines += [f"{each.cost:>16,.1f}  @{each.function}: {each.op}" for each in self.costliest]
        return "\n".join(lines)


def compiled_units(program: Program, target: Target) -> list[Block]:
    """Each unit as the target's compiler sees it."""
    if not target.cleans_up or target.sees_neighbours:
        return program.units()
    fusions = [
        (rule, rewrite)
        for rule in default_rules()
        if rule.is_fusion and rule.dialects & program.dialects
        for rewrite in rule.rewrites
    ]
    can_spell, limits = mlir.speller(program), Limits(iterations=0)
    return [as_compiled(saturate_unit(unit, fusions, fold, limits), target, can_spell) for unit in program.units()]


def breakdown(program: Program, target: Target) -> Breakdown:
    target = target.seeing(Listing(program))
    return breakdown_of(compiled_units(program, target), target)


def breakdown_of(units: Iterable[Block], target: Target) -> Breakdown:
    total, used, each_op = 0.0, dict[str, float](), []
    for unit in units:
        total += target.cost(unit)
        for op, usage in target.op_usages(unit):
            used |= {name: used.get(name, 0) + amount for name, amount in usage.items()}
            price = target.price(usage)
            each_op.append((price.serial + max(price.loads, default=0), unit.name, op, usage))
    costliest = sorted((each for each in each_op if each[0]), key=lambda each: -each[0])[:_COSTLIEST]
    listed = [OpCost(function, describe(op), cost, dict(usage)) for cost, function, op, usage in costliest]
    return Breakdown(target.name, total, used, listed)


def describe(op: Op) -> str:
    name = getattr(op.kind, "operation", None) or getattr(op.kind, "op_name", op.kind.name)
    return f"{name} {', '.join(str(value.type) for value in op.results or op.operands[:1])}"
