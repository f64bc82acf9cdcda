"""Runs both sides of one firing, and says how they differ."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from eqsat.checking import comparison, exhaustion, inputs, printing
from eqsat.checking.comparison import Standard
from eqsat.checking.firing import Case
from eqsat.checking.overlaps import Overlapping
from eqsat.checking.running import Output, Runner, Setting
from eqsat.checking.trees import function_of, is_alike, only_wraps, walk
from eqsat.egraph.premises import Premise
from eqsat.interpret import Lanes, Undefined
from eqsat.ir import IllTyped, Op, ops
from eqsat.ir.addresses import row_major
from eqsat.ir.elements import Array, family, numbers_of
from eqsat.ir.errors import Unspecified
from eqsat.ir.lanes import moved


def as_arrays(drawn: Sequence[Lanes]) -> list[np.ma.MaskedArray]:
    """Copies, which share memory where the inputs do."""
    memories: dict[int, Array] = {}

    def data(lanes: Lanes) -> Array:
        if isinstance(lanes, Overlapping):
            return lanes.part_of(memories.setdefault(id(lanes.memory), np.array(lanes.memory.data)))
        return np.array(lanes.data)

    arrays = {id(each): np.ma.MaskedArray(data(each), np.array(each.poison)) for each in drawn}
    return [arrays[id(each)] for each in drawn]


def described(drawn: Sequence[Lanes]) -> Iterator[str]:
    for at, lanes in enumerate(drawn):
        first = next(index for index, other in enumerate(drawn) if other is lanes)
        value = comparison.shown(lanes)
        if isinstance(lanes, Overlapping):
            value += f", at byte {lanes.start} of a shared memory"
            value += f", at strides {list(lanes.strides)}" if lanes.strides != row_major(lanes.data.shape) else ""
        yield f"%arg{at} = {value if first == at else f'the same memory as %arg{first}'}"


@dataclass(frozen=True)
class CounterExample:
    """A firing on which a rule is wrong. Its text is MLIR, with the inputs and both results as comments."""

    reason: str
    _case: Case = field(repr=False)
    _functions: tuple[Op, ...] = field(repr=False)
    _inputs: Sequence[Lanes] = field(default=(), repr=False)
    _outputs: Sequence[Sequence[Output]] = field(default=(), repr=False)

    @functools.cached_property
    def mlir(self) -> str:
        """The left side as `@before` and, unless it is ill-typed, the right side as `@after`."""
        return printing.as_mlir(self._functions)

    @property
    def inputs(self) -> list[np.ma.MaskedArray]:
        """As `eqsat.evaluate` takes them: a masked lane is poison."""
        return as_arrays(self._inputs)

    def __str__(self) -> str:
        lines = [self.reason, *described(self._inputs)]
        for side, outputs in zip(("before", "after"), self._outputs, strict=False):
            lines += [f"@{side}: {output.name} = {comparison.shown(output.lanes)}" for output in outputs]
        return "".join(f"// {line}\n" for line in lines) + self.mlir


class Trial:
    """The two sides of a case as functions, and the standard that they are held to."""

    def __init__(self, case: Case, one_way: bool, premise: Premise | None, is_mosaic: bool) -> None:
        self.case, self.setting = case, Setting(is_mosaic=is_mosaic)
        self.with_poison = not is_mosaic  # it has none, and packing would spread it over a word
        self.premises = [] if premise is None else [premise]
        self.standard = Standard(one_way, premise is not None and premise.rounds)
        self.runs = 0  # those on which the left side was defined
        self.complaint = case.complaint
        self.functions: tuple[Op, ...] = (case.instance.function,)
        if case.rhs and case.rhs.is_state != case.instance.root.is_state:
            self.complaint = "one side is a value, and the other a state of memory"
        elif case.rhs:
            try:
                self.functions += (function_of("after", case.instance.arguments, case.rhs),)
            except IllTyped as error:
                self.complaint = f"the right side cannot be ordered: {error}"
            if not is_alike(case.rhs.type, case.instance.root.type):
                self.complaint = f"the left side is {case.instance.root.type}, but the right is {case.rhs.type}"
            elif self._reshapes_gaps():
                self.complaint = "the right side reshapes or bitcasts a buffer that has gaps"

    def _reshapes_gaps(self) -> bool:
        assert self.case.rhs
        new = set(walk([self.case.rhs])) - set(walk([self.case.instance.root]))
        return any(
            isinstance(tree.kind, ops.ViewReshape | ops.ViewBitcast) and "strided" in tree.type.layout for tree in new
        )

    @property
    def is_idle(self) -> bool:
        """Whether the right side is just the left, with ops added that do nothing."""
        lhs, rhs = self.case.instance.root, self.case.rhs
        return rhs is not None and only_wraps(rhs, lhs) and len(walk([rhs])) > len(walk([lhs]))

    def drawn(self, generator: np.random.Generator, repeats: int) -> Iterator[list[Lanes]]:
        types = [argument.type for argument in self.case.instance.arguments]
        groups = [argument.group for argument in self.case.instance.arguments]
        static = [n for tree in walk([self.case.instance.root]) for n in tree.type.shape if n > 1]
        moods = ["distinct", *["biting", "poison" if self.with_poison else "biting"] * repeats]
        for mood in moods:
            yield inputs.draw_arguments(
                generator,
                types,
                mood,
                self.premises,
                (1, *(static or [2])),
                is_mosaic=self.setting.is_mosaic,
                groups=groups,
            )
        for mood in ("nonzero", "nonzero", "tame", "tame"):
            if self.runs < len(moods) - 1:
                yield inputs.draw_arguments(
                    generator,
                    types,
                    mood,
                    self.premises,
                    (1, *(static or [2])),
                    is_mosaic=self.setting.is_mosaic,
                    groups=groups,
                )

    def refute(self, generator: np.random.Generator, repeats: int = 1) -> CounterExample | None:
        if len(self.functions) == 2:
            for drawn in self.drawn(generator, repeats):
                if found := self.on(drawn):
                    return found
        return CounterExample(self.complaint, self.case, self.functions) if self.complaint else None

    def on(self, drawn: list[Lanes]) -> CounterExample | None:
        with_memory = self.case.instance.root.is_state
        try:
            before = Runner(self.setting).outputs(self.functions[0], drawn, with_memory)
        except Undefined:
            return None
        self.runs += 1
        try:
            after = Runner(self.setting).outputs(self.functions[1], drawn, with_memory)
        except Unspecified:
            self.runs -= 1
            return None
        except Undefined as error:
            return CounterExample(
                f"only the right side is undefined: {error}", self.case, self.functions, drawn, [before]
            )
        reason = comparison.first_difference(before, after, self.standard, self._scale(drawn))
        return CounterExample(reason, self.case, self.functions, drawn, [before, after]) if reason else None

    def on_all_values(self) -> CounterExample | None:
        """For a case that has an `exhaustion.signature`."""
        values = exhaustion.differing_values(self.functions, self.standard, self.premises, self.with_poison)
        if values is None:
            return None
        shapes = [tuple(max(extent, 1) for extent in tree.type.shape) for tree in self.case.instance.arguments]
        return self.on(
            [moved(functools.partial(np.full, shape), each) for shape, each in zip(shapes, values, strict=True)]
        )

    def _scale(self, drawn: list[Lanes]) -> float:
        """A sum can cancel, and its rounding error is then that of its terms."""
        if not self.standard.rounds:
            return 0
        pairs = zip(self.case.instance.arguments, drawn, strict=True)
        floats = [numbers_of(each.data) for tree, each in pairs if family(tree.type.element) == "float"]
        return max((float(np.abs(each[np.isfinite(each)]).max(initial=0)) for each in floats), default=0)
