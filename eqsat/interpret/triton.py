"""What Triton's ops with a body or a condition mean."""

from collections.abc import Callable, Sequence

import numpy as np

from eqsat.ir import ops
from eqsat.ir.errors import Undefined
from eqsat.ir.lanes import Lanes, moved


def _at(lanes: Lanes, where: object) -> Lanes:
    return moved(lambda x: x[where], lanes)


type Combiner = Callable[[list[Lanes]], Sequence[Lanes]]


def combine(kind: ops.Combining, operands: list[Lanes], combiner: Combiner) -> list[Lanes]:
    """Combines in order along the axis. `combiner` takes whole slices."""
    order = -1 if isinstance(kind, ops.RunningCombine) and kind.reverse else 1
    rows = [moved(lambda x: np.moveaxis(x, kind.axis, 0)[::order], each) for each in operands]
    shape = rows[0].data.shape[1:]
    totals = [[_at(each, 0) for each in rows]]
    for position in range(1, len(rows[0].data)):
        combined = combiner(totals[-1] + [_at(each, position) for each in rows])
        totals.append([moved(lambda x: np.broadcast_to(x, shape), each) for each in combined])
    if isinstance(kind, ops.CombineAll):
        return totals[-1]
    return [moved(lambda *xs: np.stack(xs[::order], kind.axis), *each) for each in zip(*totals, strict=True)]


def one_at_a_time(combiner: Combiner) -> Combiner:
    """For a combiner that branches on its elements."""

    def on_slices(slices: list[Lanes]) -> list[Lanes]:
        shape = slices[0].data.shape
        results = [combiner([_at(each, where) for each in slices]) for where in np.ndindex(shape)]
        return [moved(lambda *xs: np.stack(xs).reshape(shape), *each) for each in zip(*results, strict=True)]

    return on_slices


def check(kind: ops.Assertion | ops.Assumed, condition: Lanes) -> None:
    if condition.poison.any() or not condition.data.all():
        raise Undefined(
            f"assertion {kind.message} fails" if isinstance(kind, ops.Assertion) else "an assumption is false"
        )
