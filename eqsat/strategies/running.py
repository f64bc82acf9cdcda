"""Inputs for a program, and the comparison of two programs on them."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from eqsat.api.evaluation import chosen_function
from eqsat.checking import comparison
from eqsat.checking.cases import as_arrays, described
from eqsat.checking.choosing import chosen_arguments
from eqsat.checking.comparison import Standard
from eqsat.checking.drawing import made_by
from eqsat.checking.running import NanBlindRunner, Output, Runner, Setting
from eqsat.interpret import Lanes, Undefined
from eqsat.interpret.machine import check_runnable
from eqsat.ir import EqsatError
from eqsat.ir.choices import Choices
from eqsat.ir.elements import Array
from eqsat.ir.errors import Unspecified
from eqsat.pipeline.sources import Source


class Inputs:
    """An array for each argument, as in `eqsat.evaluate(program, *inputs)`. Each iteration gives fresh copies."""

    def __init__(self, drawn: Sequence[Lanes]) -> None:
        self._drawn = drawn

    def __iter__(self) -> Iterator[Array]:
        arrays = as_arrays(self._drawn)
        plain = {id(each): each if np.ma.is_masked(each) else each.data for each in arrays}
        return iter([plain[id(each)] for each in arrays])

    def __repr__(self) -> str:
        return "\n".join(described(self._drawn))


class _Simplest(Choices):
    def __init__(self) -> None:
        pass

    def _fraction(self) -> float:
        return 0


class Runnable:
    """A program's function. Raises CannotRun if it has an op that we do not model."""

    def __init__(self, source: Source, function: str | None = None) -> None:
        program, self.function = chosen_function(source, function)
        check_runnable(self.function, program.functions)
        self.setting = Setting(functions=program.functions, is_mosaic="tpu" in program.dialects)
        self.types = [str(each.type) for each in self.function.blocks[0].arguments]

    def outputs(self, inputs: Inputs, runner: type[Runner] = Runner) -> list[Output]:
        return runner(self.setting).outputs(self.function, inputs._drawn)

    def inputs(self, choices: Choices, poison: bool) -> Inputs | None:
        """None if the function is undefined on them."""
        drawn = Inputs(chosen_arguments(choices, self.function, with_poison=poison, is_mosaic=self.setting.is_mosaic))
        try:
            self.outputs(drawn)
        except Undefined:
            return None
        return drawn

    @functools.cached_property
    def plainest(self) -> Inputs | None:
        return self.inputs(_Simplest(), poison=False)


def inputs(program: Source, *, function: str | None = None, poison: bool = False) -> st.SearchStrategy[Inputs]:
    """Arguments on which the program is defined, with NaN, both zeros, extremes, and buffers that overlap.

    With `poison`, some are masked arrays, whose masked lanes are poison.
    """
    runnable = Runnable(program, function)
    return made_by(lambda choices: runnable.inputs(choices, poison) or runnable.plainest or reject())


def assert_same(before: Source, after: Source, inputs: Inputs, *, function: str | None = None) -> None:
    """Fails unless `after` gives the results of `before`, bit for bit, and leaves its buffers the same.

    Any NaN stands for any other, and poison may become a value.
    """
    __tracebackhide__ = True  # for pytest
    if not isinstance(inputs, Inputs):
        raise EqsatError(f"assert_same takes what strategies.inputs draws, not {type(inputs).__name__}")
    old, new = Runnable(before, function), Runnable(after, function)
    if len(inputs._drawn) != len(old.types):
        raise EqsatError(f"the function takes {len(old.types)} arguments, not {len(inputs._drawn)}")
    if old.types != new.types:
        raise AssertionError(f"the function takes ({', '.join(old.types)}) before and ({', '.join(new.types)}) after")
    new.setting = new.setting._replace(is_mosaic=old.setting.is_mosaic)  # though its last op of `tpu` may be gone
    expected = old.outputs(inputs)
    try:
        found = new.outputs(inputs)
    except Unspecified:
        return
    except Undefined as error:
        raise AssertionError(f"only the program after is undefined: {error}") from None
    reason = comparison.first_difference(expected, found, Standard(one_way=True))
    if reason := reason and comparison.first_difference(
        old.outputs(inputs, NanBlindRunner), found, Standard(one_way=True)
    ):
        raise AssertionError(reason)
