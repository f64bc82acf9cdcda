"""XLA's CPU back end as a target. Its cost is an estimate of nanoseconds on one core."""

import functools
from collections import Counter

from eqsat.extract.target import Price, Target, Usage
from eqsat.extract.xla.constants import NANOSECONDS
from eqsat.extract.xla.loops import Steps
from eqsat.extract.xla.lowering import alone, lowered
from eqsat.ir import Block, Form, Op
from eqsat.ir.trips import runs

_LEAST_GAIN = 0.03  # of the whole program: less than this cannot be told from noise

_alone = functools.lru_cache(maxsize=2**14)(alone)


class XlaCpu(Target):
    name = "xla-cpu"
    margin = 0.1
    cleans_up = True
    sees_neighbours = True

    def usage(self, form: Form) -> Usage:
        return _timed(_alone(form))

    def price(self, usage: Usage) -> Price:
        return Price(sum(usage.values()))

    def margin_for(self, unit: Block) -> float:
        return _LEAST_GAIN

    def block_usage(self, block: Block) -> Usage:
        total = Counter[str]()
        for steps in lowered(block).steps.values():
            total.update(_timed(steps))
        return total

    def op_usages(self, unit: Block) -> list[tuple[Op, Usage]]:
        surveys = [(block, count, lowered(block).steps) for block, count in runs(unit).items()]
        return [(op, _timed(steps.get(op, {}), count)) for block, count, steps in surveys for op in block.ops]


def _timed(steps: Steps, times: float = 1) -> Usage:
    return {step: NANOSECONDS[step] * count * times for step, count in steps.items()}
