"""The saturation loop."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from eqsat.egraph.graph import Folder, Graph
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir import Block, EqsatError, ops

STOP_REASONS = ("saturated", "iteration-limit", "node-limit", "time-limit")  # from best to worst
_MIN_NODES = 4000
_NODES_PER_OP = 5
_BASE_MATCHES = 500
_INERT = (ops.Function, ops.Return, ops.Constant)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Budgets for saturation. `iterations` and `nodes` hold for each function, `seconds` for the whole program.

    By default the nodes grow with the function's size, and time is unlimited, so that results are reproducible.
    Limits are checked between iterations, so the last one may overshoot.
    """

    iterations: int = 40
    nodes: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name in ("iterations", "nodes", "seconds"):
            if not (getattr(self, name) or 0) >= 0:
                raise EqsatError(f"the limit on {name} must be zero or more, not {getattr(self, name)}")


class Iteration(NamedTuple):
    nodes: int  # afterwards
    work: dict[str, tuple[int, float]]  # matches and seconds, by rule


class Saturated(NamedTuple):
    unit: Block
    as_written: Snapshot  # before any rule but the fusions
    snapshot: Snapshot
    stop_reason: str
    iterations: list[Iteration]


def saturate_unit(
    unit: Block,
    rewrites: Iterable[tuple[Rule, Rewrite]],
    folder: Folder,
    limits: Limits,
    deadline: float = float("inf"),
    trace: bool = False,
    watch: Callable[[Graph], None] = lambda graph: None,
) -> Saturated:
    """`watch` sees the e-graph before the first iteration and after each."""
    if not trace and all(isinstance(op.kind, _INERT) for op in unit.walk()):
        # Each Pallas kernel comes with many such index maps, and starting egglog would be most of their time.
        snapshot = Numbering(unit).snapshot()
        return Saturated(unit, snapshot, snapshot, "saturated", [])
    rewrites = list(rewrites)
    graph = Graph(unit, trace)
    size = sum(1 for _ in unit.walk())
    graph.add("fusions", (each for each in rewrites if each[0].is_fusion), match_limit=2**31)
    graph.add("rules", rewrites, match_limit=_BASE_MATCHES + 2 * size)
    while not graph.step("fusions", folder)[0]:
        pass
    as_written = graph.snapshot()
    max_nodes = max(_MIN_NODES, _NODES_PER_OP * size) if limits.nodes is None else limits.nodes
    nodes = sum(graph.sizes().values())
    iterations: list[Iteration] = []
    stop_reason = ""
    watch(graph)
    while not stop_reason:
        if time.monotonic() >= deadline:
            stop_reason = "time-limit"
        elif nodes >= max_nodes:
            stop_reason = "node-limit"
        elif len(iterations) >= limits.iterations:
            stop_reason = "iteration-limit"
        else:
            is_done, work = graph.step("rules", folder)
            nodes = sum(graph.sizes().values())
            iterations.append(Iteration(nodes, work))
            watch(graph)
            stop_reason = "saturated" if is_done else ""
    return Saturated(
        unit, as_written, graph.snapshot(as_written) if iterations else as_written, stop_reason, iterations
    )
