"""The saturation loop."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from eqsat.egraph.graph import Folder, Graph, Work
from eqsat.egraph.numbering import Numbering
from eqsat.egraph.rules import Rewrite, Rule
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir import Block, EqsatError, ops
from eqsat.ir.collector import collector_paused

STOP_REASONS = ("saturated", "iteration-limit", "node-limit", "time-limit")  # from best to worst
_MIN_NODES = 4000
_NODES_PER_OP = 10
_BASE_MATCHES = 500
_INERT = (ops.Function, ops.Return, ops.Constant)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Budgets for saturation. `iterations` and `nodes` hold for each function, `seconds` for the whole program.

    By default the nodes grow with the function's size, and time is unlimited, so that results are reproducible.
    Limits are checked between iterations, so the last one may overshoot. With `ops`, only that many of the
    program's ops are searched, in whole functions or pieces, and the rest stay as they are.
    """

    iterations: int = 40
    nodes: int | None = None
    seconds: float | None = None
    ops: int | None = None

    def __post_init__(self) -> None:
        for name in ("iterations", "nodes", "seconds", "ops"):
            if not (getattr(self, name) or 0) >= 0:
                raise EqsatError(f"the limit on {name} must be zero or more, not {getattr(self, name)}")


class Iteration(NamedTuple):
    nodes: int  # afterwards
    work: Work


class Saturated(NamedTuple):
    unit: Block
    fused: Snapshot | None  # after the fusions, if any matched
    snapshot: Snapshot
    stop_reason: str
    iterations: list[Iteration]

    @property
    def as_written(self) -> Snapshot:
        """Before any rule but the fusions."""
        return self.fused or (Numbering(self.unit).snapshot() if self.iterations else self.snapshot)


def untouched(unit: Block, stop_reason: str = "saturated") -> Saturated:
    """The e-graph on which no rule has run, without the time that starting egglog takes."""
    return Saturated(unit, None, Numbering(unit).snapshot(), stop_reason, [])


@collector_paused()
def saturate_unit(
    unit: Block,
    rewrites: Iterable[tuple[Rule, Rewrite]],
    folder: Folder,
    limits: Limits,
    deadline: float = float("inf"),
    trace: bool = False,
    watch: Callable[[Graph], None] = lambda graph: None,
    numbering: Numbering | None = None,
) -> Saturated:
    """`watch` sees the e-graph before the first iteration and after each. `numbering` is the unit's, if known."""
    if not trace and all(isinstance(op.kind, _INERT) for op in unit.walk()):
        return untouched(unit)
    rewrites = list(rewrites)
    graph = Graph(numbering or unit, trace)
    size = sum(1 for _ in unit.walk())
    working = sum(bool(op.operands) for op in unit.walk())
    graph.add("fusions", (each for each in rewrites if each[0].is_fusion), match_limit=2**31)
    graph.add("rules", (each for each in rewrites if each[1].turn != "last"), match_limit=_BASE_MATCHES + 2 * size)
    graph.add("last", (each for each in rewrites if each[1].turn == "last"), 2**31, after="rules")
    fused = graph.snapshot() if _run_out(graph, "fusions", folder) else None
    max_nodes = max(_MIN_NODES, _NODES_PER_OP * working) if limits.nodes is None else limits.nodes

    def is_spent() -> bool:
        return graph.size() >= max_nodes or (deadline < math.inf and time.monotonic() >= deadline)

    iterations: list[Iteration] = []

    def would_burst() -> bool:
        """The iteration that passes a large default budget would take longer than all before it."""
        before, now = ([0, 0] + [each.nodes for each in iterations])[-2:]
        return limits.nodes is None and before > 0 and now >= _MIN_NODES and now * now >= max_nodes * before

    def reason_to_stop() -> str:
        if is_spent() or would_burst():
            return "time-limit" if time.monotonic() >= deadline else "node-limit"
        return "iteration-limit" if len(iterations) >= limits.iterations else ""

    watch(graph)
    stop_reason = reason_to_stop()
    while not stop_reason:
        is_done, work = graph.step("rules", folder, is_spent)
        iterations.append(Iteration(graph.size(), work))
        if stop_reason := "saturated" if is_done else reason_to_stop():
            if not is_done:
                work = graph.settle("rules", folder) | work
            if spelled := _run_out(graph, "last", folder):
                work |= spelled | _run_out(graph, "fusions", folder) | work
            iterations[-1] = Iteration(graph.size(), work)
        watch(graph)
    snapshot = graph.snapshot(fused) if fused else graph.snapshot_unfused()
    return Saturated(unit, fused, snapshot, stop_reason, iterations)


def _run_out(graph: Graph, ruleset: str, folder: Folder) -> Work:
    """Runs rules that come to an end by themselves, outside the count of iterations."""
    is_done, total = False, dict[str, tuple[int, float]]()
    while not is_done:
        is_done, work = graph.step(ruleset, folder, counts=False)
        for name, (matches, seconds) in work.items():
            before = total.get(name, (0, 0.0))
            total[name] = before[0] + matches, before[1] + seconds
    return total
