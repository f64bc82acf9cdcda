"""Types and programs, as MLIR text."""

import functools
from collections.abc import Callable, Iterable
from random import Random

from hypothesis import reject
from hypothesis import strategies as st

from eqsat import mlir
from eqsat.checking.drawing import made_by
from eqsat.checking.programs import Generator
from eqsat.egraph.rules import Rule, RuleSet
from eqsat.ir import EqsatError, Op, Type
from eqsat.ir.choices import Choices
from eqsat.ir.elements import ELEMENTS
from eqsat.ir.signatures import COMMON_ELEMENTS
from eqsat.rulesets import default_rules
from eqsat.strategies.running import Runnable

# Not Triton: its random programs take tensors of pointers, which no caller could pass.
_DIALECTS = ("tosa", "vector", "tpu", "stablehlo")
_CONTAINERS = ("tensor", "vector", "memref")


class _Mlir(str):
    def __repr__(self) -> str:
        """So that Hypothesis reports it in lines."""
        return f'"""\n{self}"""'


def _require(name: str, value: object, among: Iterable[str]) -> None:
    if value not in tuple(among):
        raise EqsatError(f"unknown {name} {value!r}; choose from {', '.join(among)}")


def types(container: str = "tensor", element: str | None = None) -> st.SearchStrategy[str]:
    """Types such as `tensor<2x3xf32>`, of ranks 0 to 4 and extents 1 to 8."""
    _require("container", container, _CONTAINERS)
    if element is not None:
        _require("element type", element, ELEMENTS)
    elements = st.sampled_from([element] if element else COMMON_ELEMENTS)
    return st.builds(Type, st.just(container), elements, st.lists(st.integers(1, 8), max_size=4).map(tuple)).map(str)


def views(dialect: str) -> st.SearchStrategy[str]:
    """Functions that are a chain of layout ops on one argument: reshapes, transposes, slices, broadcasts and so on."""
    generator = _generator(dialect, None)
    return _texts(generator, generator.chain)


def programs(dialect: str, rules: Iterable[Rule] | None = None) -> st.SearchStrategy[str]:
    """Functions with shared values and control flow, stitched from single ops and the left sides of `rules`."""
    generator = _generator(dialect, rules)
    return _texts(generator, generator.function)


def _generator(dialect: str, rules: Iterable[Rule] | None) -> Generator:
    _require("dialect", dialect, _DIALECTS)
    return _default_generator(dialect) if rules is None else Generator(dialect, RuleSet.of(rules))


@functools.cache
def _default_generator(dialect: str) -> Generator:
    return Generator(dialect, default_rules())


def _texts(generator: Generator, function: Callable[[str, Choices], Op]) -> st.SearchStrategy[str]:
    # A missing build of MLIR is an error here, and not a reason to reject every example. This also loads it.
    mlir.read(generator.text(generator.chain("main", Choices(Random(0)))))

    def make(choices: Choices) -> str:
        made = function("main", choices)
        if not made.blocks[0].ops[1:]:
            reject()
        try:
            text = generator.text(made)
            runnable = Runnable(text)
        except EqsatError:  # MLIR's verifier knows more than the generator does, and the reader less
            reject()
        if runnable.plainest is None:
            reject()
        return _Mlir(text)

    return made_by(make)
