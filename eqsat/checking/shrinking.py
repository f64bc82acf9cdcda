"""Has Hypothesis shrink a counter-example that the guided search found: first its program, then its inputs."""

import contextlib
import itertools
import math
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

from eqsat.checking import inputs, printing
from eqsat.checking.cases import CounterExample, Trial
from eqsat.checking.instances import Instance, Search
from eqsat.checking.overlaps import Overlapping
from eqsat.interpret import Lanes
from eqsat.ir.choices import Choices
from eqsat.ir.sites import Want

_MAX_CALLS = 600
_STEPS = 6  # from the simplest choice to the one that was made
_MAX_LANES = 64  # of an input whose lanes are made plain one by one

type Levels = tuple[int, ...]
type Place = tuple[int, object, int]  # who chooses, on which line, and for which time


class _Highest(PrimitiveProvider):
    """A backend whose one example has every number at its highest. So Hypothesis takes over a failure that we found."""

    lifetime = "test_case"

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        return max_value or 0

    def _is_never_drawn(self, *arguments: Any, **constraints: Any) -> Any:
        raise NotImplementedError

    draw_boolean = draw_float = draw_string = draw_bytes = _is_never_drawn


AVAILABLE_PROVIDERS["eqsat-highest"] = _Highest
_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    backend="eqsat-highest",
    max_examples=2,  # the first is always the simplest
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class _Fails(Exception):
    pass


class _Enough(BaseException):
    """Hypothesis would take an Exception for another failure."""


def _failures(fault: Callable[[Levels], CounterExample | None], count: int, top: int) -> list[CounterExample]:
    """Those that Hypothesis meets as it lowers `count` levels from `top`, the simplest last."""
    met: list[CounterExample] = []
    calls = itertools.count()

    def holds(numbered: tuple[tuple[int, int], ...]) -> None:
        if next(calls) > _MAX_CALLS:
            raise _Enough
        if found := fault(tuple([level for _, level in numbered])):
            met.append(found)
            raise _Fails

    # Each level is a strategy of its own, or Hypothesis would spend most of its time on swapping them.
    levels = st.tuples(*(st.sampled_from([(at, level) for level in range(top + 1)]) for at in range(count)))
    with ThreadPoolExecutor(1) as pool:  # `given` refuses a thread that is inside a user's own test of Hypothesis
        given = pool.submit(hypothesis.given, levels).result()
    # The choices of a very large instance are more than Hypothesis holds, and then it has no example.
    with contextlib.suppress(_Fails, _Enough, hypothesis.errors.Unsatisfiable):
        _SETTINGS(given(holds))()
    return met


def _complexity(found: CounterExample) -> tuple[object, ...]:
    """First of all, a counter-example should be MLIR that other tools read."""
    body = found._functions[0].blocks[0]
    types = [value.type for value in (*body.arguments, *(result for op in body.ops for result in op.results))]
    return (
        printing.dialects_for(found._functions) is None,
        sum(math.prod(max(extent, 1) for extent in type.shape) + type.rank for type in types),
        sum(type.element not in ("f32", "i32") for type in types),
    )


class _ByPlace(Choices):
    """Knows a choice by the line that asks for it, so that a lower rank does not shift the choices after it."""

    def __init__(self, owner: int, number_at: Callable[[Place], float]) -> None:
        self._owner, self._number_at, self._asked = owner, number_at, Counter[object]()

    def _fraction(self) -> float:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals["__name__"] == Choices.__module__:
            frame = frame.f_back
        line = frame.f_code, frame.f_lasti
        self._asked[line] += 1
        return self._number_at((self._owner, line, self._asked[line]))


def _by_place(instance: Instance, search: Search) -> dict[Place, float]:
    numbers: dict[Place, float] = {}

    def chooser(owner: int) -> Choices:
        taped = (instance.tape[owner, count] for count in itertools.count())
        return _ByPlace(owner, lambda place: numbers.setdefault(place, next(taped)))

    search.grown(chooser, instance.want)
    return numbers


def with_smaller_program(
    found: CounterExample, search: Search, refute: Callable[[Instance], CounterExample | None]
) -> CounterExample:
    first = found._case.instance
    numbers = _by_place(first, search)
    known: dict[object, CounterExample | None] = {first.identity: found}

    def fault(levels: Levels) -> CounterExample | None:
        keeps_want, *rest = levels
        lowered = {place: n * (level / _STEPS) for (place, n), level in zip(numbers.items(), rest, strict=True)}
        want = first.want if keeps_want else Want()
        instance = search.grown(lambda owner: _ByPlace(owner, lambda place: lowered.get(place, 0)), want)
        if instance is None or instance.misses:
            return None
        if instance.identity not in known:
            other = refute(instance)
            known[instance.identity] = other if other and bool(other._inputs) >= bool(found._inputs) else None
        return known[instance.identity]

    return min([*reversed(_failures(fault, 1 + len(numbers), _STEPS)), found], key=_complexity)


def with_plainer_inputs(found: CounterExample, trial: Trial) -> CounterExample:
    """Each lane is made a one, or else loses its poison, or else stays as it is."""
    pairs = zip(found._inputs, found._case.instance.arguments, strict=False)
    own = {id(lanes): (lanes, tree.type.element) for lanes, tree in pairs if not isinstance(lanes, Overlapping)}
    shapes = {key: lanes.data.shape if lanes.data.size <= _MAX_LANES else () for key, (lanes, _) in own.items()}
    if trial.premises or not own:
        return found

    def fault(levels: Levels) -> CounterExample | None:
        plain, remaining = {}, iter(levels)
        for key, (lanes, element) in own.items():
            kept = np.fromiter(remaining, int, math.prod(shapes[key])).reshape(shapes[key])
            one = inputs.draw(np.random.default_rng(0), element, (), "distinct")
            plain[key] = Lanes.of(np.where(kept > 0, lanes.data, one), lanes.poison & (kept > 1))
        return trial.on([plain.get(id(each), each) for each in found._inputs])

    return [found, *_failures(fault, sum(map(math.prod, shapes.values())), 2)][-1]
