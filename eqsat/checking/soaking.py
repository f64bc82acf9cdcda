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
from eqsat.checking.egraphs import Evaluation, premises_of
from eqsat.checking.programs import Generator
from eqsat.checking.running import SILENT, NanBlindRunner, Runner, Setting, lost_a_stand_in
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.saturation import Limits
from eqsat.extract.targets import target_named
from eqsat.interpret import Lanes, Undefined
from eqsat.ir import Block, Kind, Op, Value, ops
from eqsat.ir.choices import Choices
from eqsat.mlir.dialects import READERS
from eqsat.pipeline.optimizer import saturate


class Sample(NamedTuple):
    """A program, and an input on which it is defined."""

    seed: int
    function: Op
    drawn: list[Lanes]


class Fault(NamedTuple):
    seeds: tuple[int, ...]
    reason: str
    mlir: str


class Pass(NamedTuple):
    """One saturation of a batch, and the targets that it is extracted for."""

    targets: Sequence[str]
    numerics: str = "exact"
    iterations: int = 6


class Soak:
    def __init__(self, flavour: str, rules: RuleSet) -> None:
        self.flavour, self.rules = flavour, rules
        self.setting = Setting(is_mosaic=flavour == "tpu")
        self.counts: Counter[str] = Counter()
        self.fired: set[str] = set()

    @functools.cached_property
    def generator(self) -> Generator:
        return Generator(self.flavour, self.rules)

    def sample(self, seed: int) -> Sample:
        choices, generator = Choices(Random(f"{self.flavour} {seed}")), np.random.default_rng(seed)
        has_poison = self.flavour not in ("tpu", "stablehlo")
        while True:
            function = self.generator.function("main", choices)
            body = function.blocks[0]
            first = choices.pick(("distinct", "biting", "poison" if has_poison else "biting"))
            for mood in (first, "nonzero", "tame") if body.ops[1:] else ():
                types = [each.type for each in body.arguments]
                drawn = inputs.draw_arguments(generator, types, mood, is_mosaic=self.setting.is_mosaic)
                runner = Runner(self.setting)
                try:
                    runner.outputs(function, drawn)
                except Undefined:
                    continue
                if has_poison or not any(
                    each.poison.any() for each in runner.values.values() if isinstance(each, Lanes)
                ):
                    return Sample(seed, function, drawn)

    def faults(self, seeds: Sequence[int], *passes: Pass) -> list[Fault]:
        """The programs share one function, since an e-graph costs more than a small program. A fault is bisected."""
        try:
            samples = list(map(self.sample, seeds))
        except Exception:  # in the interpreter, as a rule
            return [Fault(tuple(seeds), traceback.format_exc(), "")]
        self.counts.update(
            programs=len(samples), ops=sum(len(list(each.function.blocks[0].walk())) for each in samples)
        )
        return [self._bisected(samples, each, fault) for each in passes if (fault := self._fault(samples, each))]

    def _bisected(self, samples: Sequence[Sample], how: Pass, fault: Fault) -> Fault:
        counts = self.counts.copy()
        while len(samples) > 1:
            halves = samples[: len(samples) // 2], samples[len(samples) // 2 :]
            # Only to a fault of the same sort: half of a Mosaic batch may have nothing that shows its dialect.
            faults = ((half, found) for half in halves if (found := self._fault(half, how)))
            smaller = next((each for each in faults if each[1].reason.split()[0] == fault.reason.split()[0]), None)
            if smaller is None:
                break
            samples, fault = smaller
        self.counts = counts
        return fault

    def _fault(self, samples: Sequence[Sample], how: Pass) -> Fault | None:
        bodies = [each.function.blocks[0] for each in samples]
        returned = Op(ops.Return(), tuple(value for body in bodies for value in body.ops[-1].operands), ())
        body = Block(
            tuple(argument for body in bodies for argument in body.arguments),
            (*(op for body in bodies for op in body.ops[:-1]), returned),
        )
        function, text = Op(ops.Function("main"), (), (), ((body,),)), ""
        try:
            text = self.generator.text(function)
            reason = self._reason(text, function, samples, how)
        except Exception:
            reason = traceback.format_exc()
        return Fault(tuple(each.seed for each in samples), reason, text) if reason else None

    def _reason(self, text: str, made: Op, samples: Sequence[Sample], how: Pass) -> str:
        drawn = [lanes for each in samples for lanes in each.drawn]
        saturation = saturate(mlir.read(text), self.rules, how.numerics, Limits(iterations=how.iterations))
        [saturated], function = saturation.units, saturation.program.functions["main"]
        self.fired.update(rule for iteration in saturated.iterations for rule in iteration.work)
        evaluation = Evaluation(saturated.snapshot, self.rules, function, drawn, self.setting)
        self.counts["nodes compared"] += evaluation.compared
        self.counts[f"programs saturated at {how.numerics}, for up to {how.iterations} iterations"] += len(samples)
        if evaluation.mismatches and samples[1:]:  # finding the rule takes minutes, so it waits for the bisection
            return f"two members of a class differ: {evaluation.mismatches[0]}"
        if evaluation.mismatches:
            traced = saturation.retrace(saturated).snapshot
            found = Evaluation(traced, self.rules, function, drawn, self.setting).first_false_firing()
            blame = f"; {found[0].rule} is at fault: {found[1]}" if found else ""
            return f"two members of a class differ: {evaluation.mismatches[0]}{blame}"
        expected, known = evaluation.outputs, _modelled_results(function)
        if known is not None:
            self.counts["programs compared after writing and reading"] += len(samples)
            pairs = enumerate(zip(Runner(self.setting).outputs(made, drawn), expected, strict=True))
            for old, new in (pair for at, pair in pairs if at >= len(known) or known[at]):
                if reason := comparison.first_difference([old], [new], Standard()):
                    return f"after writing and reading, {reason}"
        for target in how.targets:
            result = saturation.extract(target_named(target))
            if result.cost_after > result.cost_before:
                return f"for {target}, the cost rose from {result.cost_before} to {result.cost_after}"
            output = mlir.read(mlir.write(result.program)).functions["main"]
            if lost_a_stand_in(result.program.body, Block((), (output,))):
                output = result.program.functions["main"]
                self.counts["programs compared before writing"] += len(samples)
            if any(premises_of(self.rules[each.rule]) for each in result.assumptions):  # these inputs do not meet them
                self.counts[f"programs only verified for {target}, under assumptions"] += len(samples)
                continue
            self.counts[f"programs verified and compared for {target}"] += len(samples)
            outputs = Runner(self.setting).outputs(output, drawn)
            if comparison.first_difference(expected, outputs, Standard(one_way=True)):
                promised = NanBlindRunner(self.setting).outputs(function, drawn)
                if reason := comparison.first_difference(promised, outputs, Standard(one_way=True)):
                    return f"for {target}, {reason}"
        return ""


def _modelled_results(function: Op) -> list[bool] | None:
    """Whether each result is free of ops that the reader left opaque. None if such an op may reach memory."""
    unknown: set[Value] = set()
    for op in function.blocks[0].ops[:-1]:
        inner = list(Block((), (op,)).walk())
        if any(_is_opaque(each.kind) or not unknown.isdisjoint(each.operands) for each in inner):
            if any(isinstance(each.kind, ops.Write | ops.PointerWrite | ops.Effect) for each in inner):
                return None
            unknown.update(op.results)
    return [value not in unknown for value in function.blocks[0].ops[-1].operands]


def _is_opaque(kind: Kind) -> bool:
    if isinstance(kind, ops.Lanewise):
        return kind.op_name in READERS  # its own reader did not take it
    return isinstance(kind, ops.Opaque | ops.Effect) and kind.op_name not in SILENT
