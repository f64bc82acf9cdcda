"""Blockifies each kernel of a program, optimizes the result, and chooses the number of lanes."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from eqsat import mlir
from eqsat.egraph.rules import Rule
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.ir import Block, EqsatError, Op, Program, ops
from eqsat.lifting.hardware import Written, harms
from eqsat.lifting.launch import Launch
from eqsat.lifting.loading import Kernel
from eqsat.lifting.pushing import Pushed
from eqsat.lifting.rebuilding import rebuild
from eqsat.mlir.signatures import spelled_ops, with_grid_arguments
from eqsat.pipeline.optimizer import Outcome, optimize
from eqsat.pipeline.sources import Source, parse

MAX_AUTO_LANES = 1024
_WORTHWHILE = 0.05  # the share of the cost per program that more lanes must save


class Blockified(NamedTuple):
    outcome: Outcome
    launch: Launch | None = None
    unlifted: Program | None = None  # what the kernels were made from, if they changed


def blockify(
    source: Source,
    n: int | Literal["auto"],
    target: str | Target = "generic",
    numerics: str = "standard",
    *,
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
) -> Blockified:
    if n != "auto" and not (type(n) is int and 0 < n <= ops.MAX_TRITON_ELEMENTS and n.bit_count() == 1):
        raise EqsatError(f"cannot blockify by {n!r}: Triton's tensors need a power of two up to 2**20; or say auto")
    started, program = time.monotonic(), parse(source)
    if not program.body.ops:  # as before the first `// -----` of a test file
        return Blockified(optimize(program, target, numerics, rules=rules, limits=limits))
    if "tt" not in program.dialects:
        raise EqsatError("only Triton kernels can be blockified, and this program has no tt.func")
    most = Kernels(program, 2).most_lanes if n in (1, "auto") else 0  # what is no kernel is an error at any n
    chosen_rules = None if rules is None else list(rules)

    def optimized(lanes: int) -> Blockified:
        kernels = Kernels(program, lanes) if lanes > 1 else None
        lifted = replace(kernels.lifted(), filename=f"<{program.filename}, blockified>") if kernels else program
        outcome = optimize(lifted, target, numerics, rules=chosen_rules, limits=_remaining(limits, started))
        if kernels is None:
            return Blockified(outcome, Launch(1))
        return Blockified(outcome, Launch(lanes, tuple(kernels.warnings(outcome.program))), program)

    return _cheapest(optimized, most) if n == "auto" else optimized(n)


def _remaining(limits: Limits | None, started: float) -> Limits | None:
    if limits is None or limits.seconds is None:
        return limits
    return replace(limits, seconds=max(started + limits.seconds - time.monotonic(), 0))


def _cheapest(optimized: Callable[[int], Blockified], most: int) -> Blockified:
    """Doubles the lanes while that pays and does no harm. The first doubling need not pay: it brings in the masks."""
    costs: dict[int, float] = {}
    results: dict[int, Blockified] = {}
    for lanes in (2**power for power in range(min(most, MAX_AUTO_LANES).bit_length())):
        results[lanes] = optimized(lanes)
        outcome, launch, _ = results[lanes]
        is_late = outcome.stop_reason == "time-limit"
        if launch and launch.warnings:
            break
        costs[lanes] = outcome.cost_after / lanes
        if is_late or (lanes > 2 and costs[lanes] >= costs[lanes // 2] * (1 - _WORTHWHILE)):
            break
    best = next(results[lanes] for lanes, cost in costs.items() if cost * (1 - _WORTHWHILE) <= min(costs.values()))
    return best._replace(outcome=best.outcome._replace(stop_reason="time-limit")) if is_late else best


class Kernels:
    """A program's kernels, with the signature of a blockified launch, loaded as terms."""

    def __init__(self, program: Program, lanes: int) -> None:
        contract = {"eqsat.lanes": f"{lanes} : i32", "eqsat.launch": f'"{Launch(lanes)}"'}
        self._text, numbers = with_grid_arguments(mlir.write(program), contract)
        self._program, self._lanes = mlir.read(self._text), lanes
        self._spelled, functions = spelled_ops(self._text), self._program.functions
        self.loaded = {
            op: Kernel(op.blocks[0], functions) for op in self._program.body.walk() if op.location in numbers
        }
        if not self.loaded:
            raise EqsatError("there is no kernel to blockify: a public tt.func that no other function calls")

    @property
    def most_lanes(self) -> int:
        return ops.MAX_TRITON_ELEMENTS // max(kernel.largest.size for kernel in self.loaded.values())

    def warnings(self, result: Program) -> Iterator[str]:
        """`result` is what became of the lifted program."""
        spelled = spelled_ops(result.source or "")
        functions = [op for op in self._program.body.walk() if isinstance(op.kind, ops.Function)]
        made = (op for op in result.body.walk() if isinstance(op.kind, ops.Function))
        for before, after in zip(functions, made, strict=True):
            if kernel := self.loaded.get(before):
                found = list(
                    harms(Written(kernel.body, self._spelled), kernel.varying, Written(after.blocks[0], spelled))
                )
                if kernel.has_unbatchable_product:
                    found.append("runs its lanes one after another, since a batched dot cannot use wgmma")
                yield from (f"by {self._lanes}, @{Block((), (before,)).name} {each}" for each in found)

    def lifted(self) -> Program:
        def lifted(op: Op) -> Op:
            if op not in self.loaded:
                return replace(op, regions=tuple(tuple(map(within, region)) for region in op.regions))
            kernel, lanes = self.loaded[op], self._lanes
            if lanes * kernel.largest.size > ops.MAX_TRITON_ELEMENTS:
                raise EqsatError(
                    f"cannot blockify @{Block((), (op,)).name} by {lanes}: that many of its {kernel.largest} "
                    f"exceed the {ops.MAX_TRITON_ELEMENTS:,} elements of a Triton tensor; at most {self.most_lanes} fit"
                )
            return replace(op, regions=((rebuild(kernel, Pushed(kernel.lifted(lanes)), lanes, self._spelled),),))

        def within(block: Block) -> Block:
            return replace(block, ops=tuple(map(lifted, block.ops)))

        # Reading it again gives each new op its place in a source, and each copy its kind.
        return mlir.read(mlir.write(replace(self._program, body=within(self._program.body))))
