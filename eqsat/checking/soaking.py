"""Puts random programs through everything: writing, reading, saturation, every class, extraction, and writing again."""

import functools
import traceback
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from eqsat import mlir
from eqsat.checking import comparison, inputs
from eqsat.checking.comparison import Standard
from eqsat.checking.egraphs import Evaluation
from eqsat.checking.programs import FLAVOURS, Generator
from eqsat.checking.running import NanBlindRunner, Runner
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.saturation import Limits
from eqsat.interpret import Lanes, Undefined
from eqsat.ir import Block, Op, Program, ops
from eqsat.optimizer import saturate


class Sample(NamedTuple):
    """A program, and an input on which it is defined."""

    seed: int
    function: Op
    drawn: list[Lanes]


class Fault(NamedTuple):
    seeds: tuple[int, ...]
    reason: str
    mlir: str


class Soak:
    def __init__(self, flavour: str, rules: RuleSet, numerics: str = "exact", iterations: int = 6) -> None:
        self.flavour, self.rules, self.numerics = flavour, rules, numerics
        self.limits = Limits(iterations=iterations)
        self.counts: Counter[str] = Counter()
        self.fired: set[str] = set()

    @functools.cached_property
    def generator(self) -> Generator:
        return Generator(self.flavour, self.rules)

    def sample(self, seed: int) -> Sample:
        random, generator = Random(f"{self.flavour} {seed}"), np.random.default_rng(seed)
        has_poison = self.flavour != "tpu"
        while True:
            function = self.generator.function("main", random)
            body = function.blocks[0]
            first = random.choice(("distinct", "biting", "poison" if has_poison else "biting"))
            for mood in (first, "nonzero", "tame") if body.ops[1:] else ():
                drawn = inputs.draw_arguments(generator, [each.type for each in body.arguments], mood)
                runner = Runner()
                try:
                    runner.outputs(function, drawn)
                except Undefined:
                    continue
                if has_poison or not any(
                    each.poison.any() for each in runner.values.values() if isinstance(each, Lanes)
                ):
                    return Sample(seed, function, drawn)

    def faults(self, seeds: Sequence[int], targets: Sequence[str]) -> list[Fault]:
        """The programs share one function, since an e-graph costs more than a small program. A fault is bisected."""
        try:
            samples = list(map(self.sample, seeds))
        except Exception:  # in the interpreter, as a rule
            return [Fault(tuple(seeds), traceback.format_exc(), "")]
        self.counts.update(
            programs=len(samples), ops=sum(len(list(each.function.blocks[0].walk())) for each in samples)
        )
        fault = self._fault(samples, targets)
        counts = self.counts.copy()
        while fault and len(samples) > 1:
            halves = samples[: len(samples) // 2], samples[len(samples) // 2 :]
            smaller = next(((half, found) for half in halves if (found := self._fault(half, targets))), None)
            if smaller is None:
                break
            samples, fault = smaller
        self.counts = counts
        return [fault] if fault else []

    def _fault(self, samples: Sequence[Sample], targets: Sequence[str]) -> Fault | None:
        bodies = [each.function.blocks[0] for each in samples]
        returned = Op(ops.Return(), tuple(value for body in bodies for value in body.ops[-1].operands), ())
        body = Block(
            tuple(argument for body in bodies for argument in body.arguments),
            (*(op for body in bodies for op in body.ops[:-1]), returned),
        )
        function, text = Op(ops.Function("main"), (), (), ((body,),)), ""
        try:
            text = mlir.write(Program(Block((), (function,)), FLAVOURS[self.flavour][0]))
            reason = self._reason(text, function, [lanes for each in samples for lanes in each.drawn], targets)
        except Exception:
            reason = traceback.format_exc()
        return Fault(tuple(each.seed for each in samples), reason, text) if reason else None

    def _reason(self, text: str, made: Op, drawn: list[Lanes], targets: Sequence[str]) -> str:
        saturation = saturate(text, rules=self.rules, numerics=self.numerics, limits=self.limits)
        [saturated], function = saturation._units, saturation.program.functions["main"]
        self.fired.update(rule for iteration in saturated.iterations for rule in iteration.work)
        evaluation = Evaluation(saturated.snapshot, self.rules, function, drawn)
        self.counts.update({"nodes compared": evaluation.compared, f"e-graphs: {saturated.stop_reason}": 1})
        if evaluation.mismatches:
            found = Evaluation(
                saturation._retrace(saturated).snapshot, self.rules, function, drawn
            ).first_false_firing()
            blame = f"; {found[0].rule} is at fault: {found[1]}" if found else ""
            return f"two members of a class differ: {evaluation.mismatches[0]}{blame}"
        expected = evaluation.outputs
        self.counts.update(
            f"e-graphs with an unmodelled {name}" for name in evaluation.machine.stood_in - {"tosa.const_shape"}
        )
        reason = comparison.first_difference(Runner().outputs(made, drawn), expected, Standard())
        if reason and not evaluation.machine.stood_in:
            return f"after writing and reading, {reason}"
        for target in targets:
            result = saturation.extract(target)
            if result.cost_after > result.cost_before:
                return f"for {target}, the cost rose from {result.cost_before} to {result.cost_after}"
            outputs = Runner().outputs(mlir.read(result.mlir).functions["main"], drawn)
            self.counts.update(["extractions under an assumption" if result.assumptions else "extractions compared"])
            if not result.assumptions and comparison.first_difference(expected, outputs, Standard(one_way=True)):
                promised = NanBlindRunner().outputs(function, drawn)
                if reason := comparison.first_difference(promised, outputs, Standard(one_way=True)):
                    return f"for {target}, {reason}"
        return ""
