"""Sends a JAX function's Pallas TPU kernels through eqsat."""

import copy
import functools
import importlib.util
import types
import warnings
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from eqsat.api.optimizing import Saturation, saturate
from eqsat.api.result import Result
from eqsat.egraph.rules import Rule, RuleSet, check_numerics
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.extract.targets import TARGETS, target_named
from eqsat.extract.tpu import Tpu
from eqsat.ir import EqsatError
from eqsat.pallas import cache
from eqsat.pallas.versions import require_jax
from eqsat.pipeline.sources import parse
from eqsat.rulesets import default_rules

if TYPE_CHECKING:
    from eqsat.checking.results import CheckReport
    from eqsat.explore.view import View
    from eqsat.pallas.jax_internals import Kernel

__all__ = ["KernelReport", "Optimized", "optimize"]

_LIMITS = Limits(ops=8000)


@dataclass(frozen=True)
class KernelReport:
    """What became of one kernel. Without a `result`, the original was kept, and `error` says why."""

    name: str
    target: str | None
    result: Result | None = None
    error: str | None = None
    bundles_before: int | None = None  # static counts, if candidates were compiled
    bundles_after: int | None = None

    def __str__(self) -> str:
        if self.result is None:
            return f"{self.name}: kept as written: {self.error}"
        before, after = self.result.cost_before, self.result.cost_after
        costs = f"{self.name} on {self.target}: predicted cost {before:,.0f} -> {after:,.0f}"
        return costs + (f", {self.bundles_before} -> {self.bundles_after} bundles" if self.bundles_before else "")


@dataclass(frozen=True)
class _Settings:
    target: Target | None
    numerics: str
    rules: tuple[Rule, ...] | None
    limits: Limits
    candidates: int

    def target_for(self, chip: str | None) -> Target | None:
        return self.target or TARGETS.get(f"tpu-{chip}")

    def saturate(self, kernel: "Kernel") -> Saturation:
        if "#tpu.core_type<sc_" in kernel.text:
            raise EqsatError("the targets model TensorCores, and this is a SparseCore kernel")
        program = parse(kernel.text, may_alias=kernel.may_alias)
        return saturate(program, rules=self.rules, numerics=self.numerics, limits=self.limits)

    def result(self, kernel: "Kernel", target: Target) -> Result:
        key = self._key(kernel, target)
        if key and isinstance(found := cache.load(key), Result):
            return found._with_source(kernel.text, self.rules)
        result = self.saturate(kernel).extract(target)
        if key and result.stop_reason != "time-limit":
            cache.store(key, result._with_source(None, None))
        return result

    def _key(self, kernel: "Kernel", target: Target) -> str | None:
        """A user's own rule or target has no name that says all of what it does."""
        if cache.folder() is None or TARGETS.get(target.name) != target or set(self.rules or ()) - set(default_rules()):
            return None
        names = None if self.rules is None else [rule.name for rule in self.rules]
        return cache.key_of(kernel.bare_text, kernel.may_alias, target.name, self.numerics, names, self.limits)


class _Reports(list[KernelReport]):
    """Unlike a plain list, it can be held weakly."""


class _Hook:
    """Shared by all wrappers of one function with the same settings, which therefore share JAX's caches."""

    def __init__(self, function: Callable[..., Any], settings: _Settings) -> None:
        from eqsat.pallas.jax_internals import Mark

        self.function, self.settings = function, settings  # while it is held, no other function has its id
        self.mark = Mark(self._rewrite, self._bypassed)
        self.lists: weakref.WeakValueDictionary[int, _Reports] = weakref.WeakValueDictionary()  # of its wrappers
        self.latest: dict[str, KernelReport] = {}

    def _rewrite(self, kernel: "Kernel") -> str | None:
        target = self.settings.target_for(kernel.chip)
        try:
            report = self._optimize(kernel, target)
            changed = report.result and report.result._is_changed
            text = report.result.mlir if report.result and changed else None
        except Exception as error:  # whatever goes wrong with us, the user's kernel is still good
            report, text = KernelReport(kernel.name, target.name if target else None, error=str(error)), None
            warnings.warn(f"eqsat: {report}", stacklevel=1)
        self._record(replace(report, result=copy.copy(report.result)))  # a copy leaves the e-graphs behind
        return text

    def _optimize(self, kernel: "Kernel", target: Target | None) -> KernelReport:
        if target is None:
            raise _no_target(kernel.chip)
        if self.settings.candidates:
            return _smallest_compiled(kernel, self.settings.saturate(kernel), target, self.settings.candidates)
        return KernelReport(kernel.name, target.name, self.settings.result(kernel, target))

    def _bypassed(self, name: str) -> None:
        cause = "under interpret=True, Pallas makes no Mosaic to optimize; .check(*arrays) runs the optimized kernel"
        self._record(report := KernelReport(name, None, error=cause))
        warnings.warn(f"eqsat: {report}", stacklevel=1)

    def _record(self, report: KernelReport) -> None:
        self.latest[report.name] = report
        for reports in list(self.lists.values()):
            reports.append(report)


_HOOKS: weakref.WeakValueDictionary[tuple[int, _Settings], _Hook] = weakref.WeakValueDictionary()


class Optimized:
    """A function whose kernels go through eqsat. `reports` gains an entry each time that one is lowered."""

    def __init__(self, function: Callable[..., Any], settings: _Settings) -> None:
        functools.update_wrapper(self, function, updated=())
        if isinstance(function, Optimized) and function._hook.settings == settings:
            self._hook: _Hook = function._hook
        else:
            self._hook = _HOOKS.setdefault((id(function), settings), _Hook(function, settings))
        self._function = function
        reports = _Reports()
        self._hook.lists[id(reports)] = reports
        self.reports: list[KernelReport] = reports

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        import jax

        with self._hook.mark.applied():
            results = self._function(*arguments, **keywords)
        if not self.reports and not any(isinstance(each, jax.core.Tracer) for each in jax.tree.leaves(results)):
            self.reports += self._hook.latest.values()  # JAX ran what it had compiled for an earlier wrapper
        return results

    def __get__(self, instance: Any, owner: type | None = None) -> "Optimized":
        if instance is None:
            return self
        bound = object.__new__(Optimized)
        method = types.MethodType(self._function, instance)
        bound.__dict__ = self.__dict__ | {"_function": method, "__wrapped__": method}
        return bound

    def __getattr__(self, name: str) -> Any:
        """Such as `defvjp`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._function, name)

    def trace(self, *arguments: Any, **keywords: Any) -> Any:
        """As of `jax.jit`. A function that is jitted already keeps its static and donated arguments."""
        import jax

        function: Any = self._function
        if isinstance(function, types.MethodType) and hasattr(function.__func__, "trace"):
            function, arguments = function.__func__, (function.__self__, *arguments)
        with self._hook.mark.applied():
            return (function if hasattr(function, "trace") else jax.jit(function)).trace(*arguments, **keywords)

    def lower(self, *arguments: Any, **keywords: Any) -> Any:
        return self.trace(*arguments, **keywords).lower()

    def report(self, *arguments: Any, **keywords: Any) -> "View":
        """What the author could change in each kernel. It runs nothing, so shapes will do in the place of arrays."""
        from eqsat.explore.advice import advice
        from eqsat.explore.view import Line, View
        from eqsat.pallas.jax_internals import kernels_of

        target, parts = self._chip(), []
        kernels = kernels_of(*self._on_arrays(arguments, keywords), target.chip.name)
        for kernel in {(each.name, each.bare_text): each for each in kernels}.values():
            try:
                parts.append(advice(self._hook.settings.result(kernel, target), kernel.name))
            except EqsatError as error:
                parts.append(View(Line(str(KernelReport(kernel.name, target.name, error=str(error))))))
        return View(*parts or [View(Line("It calls no Pallas TPU kernel."))])

    def check(self, *arguments: Any, **keywords: Any) -> "CheckReport":
        """Runs the optimized kernels on the CPU. The report is false if Pallas's interpreter gives other results."""
        from eqsat.pallas.interpreting import check

        target = self._chip()
        optimize = functools.partial(self._hook.settings.result, target=target)
        return check(*self._on_arrays(arguments, keywords), target.chip.name, optimize)

    def _chip(self) -> Tpu:
        from eqsat.pallas.jax_internals import current_chip

        target = self._hook.settings.target_for(current_chip())
        if not isinstance(target, Tpu):
            raise (
                EqsatError(f"this needs a TPU as the target, not {target.name}")
                if target
                else _no_target(current_chip())
            )
        return target

    def _on_arrays(self, *call: Any) -> tuple[Callable[..., Any], list[Any]]:
        """The call as a function of its arrays alone, and those."""
        import jax

        leaves, structure = jax.tree.flatten(call)
        places = [
            at for at, leaf in enumerate(leaves) if isinstance(leaf, jax.Array | np.ndarray | jax.ShapeDtypeStruct)
        ]

        def function(*arrays: Any) -> Any:
            given = dict(zip(places, arrays, strict=True))
            arguments, keywords = structure.unflatten([given.get(at, leaf) for at, leaf in enumerate(leaves)])
            return self._function(*arguments, **keywords)

        return function, [leaves[at] for at in places]


def _no_target(chip: str | None) -> EqsatError:
    return EqsatError(f"there is no target for this device ({chip or 'not a TPU'}); pass target=")


def _smallest_compiled(kernel: "Kernel", saturation: Saturation, target: Target, count: int) -> KernelReport:
    """The target's own choice comes first. Where its model errs, another chip's choice is the likeliest to win."""
    from eqsat.pallas import bundles

    distinct: dict[str, Result] = {}
    for each in [target, *(other for other in TARGETS.values() if isinstance(other, Tpu) and other != target)]:
        if len(distinct) < count and (result := saturation.extract(each)).cost_after < result.cost_before:
            distinct.setdefault(result.mlir, result)
    texts = [kernel.text, *distinct]
    before, *counts = bundles.count([kernel._replace(text=text) for text in texts], target.name.removeprefix("tpu-"))
    report = KernelReport(kernel.name, target.name, None, "no candidate has fewer bundles", before, before)
    for result, after in zip(distinct.values(), counts, strict=True):
        if after and report.bundles_after and after < report.bundles_after:
            report = replace(report, result=result, error=None, bundles_after=after)
    return report


@overload
def optimize(
    function: Callable[..., Any],
    *,
    target: str | Target | None = None,
    numerics: str = "standard",
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
    candidates: int = 0,
) -> Optimized: ...


@overload
def optimize(
    function: None = None,
    *,
    target: str | Target | None = None,
    numerics: str = "standard",
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
    candidates: int = 0,
) -> Callable[[Callable[..., Any]], Optimized]: ...


def optimize(
    function: Callable[..., Any] | None = None,
    *,
    target: str | Target | None = None,
    numerics: str = "standard",
    rules: Iterable[Rule] | None = None,
    limits: Limits | None = None,
    candidates: int = 0,
) -> Optimized | Callable[[Callable[..., Any]], Optimized]:
    """`function`, with every Pallas TPU kernel inside it optimized, under `jit`, `grad` and `vmap` alike.

    Without a function, it gives a decorator. The target is the chip that JAX compiles for. With `candidates`, libtpu
    compiles up to that many programs beside the original, and the one with the fewest bundles is kept.
    """
    check_numerics(numerics)
    require_jax("eqsat.pallas")
    if candidates and not importlib.util.find_spec("libtpu"):
        raise EqsatError("compiling candidates needs libtpu: pip install 'jax[tpu]'")
    if function is not None and not callable(function):
        raise EqsatError(f"optimize takes a function, and its options by keyword, not {function!r}")
    machine = None if target is None else target_named(target)
    chosen = None if rules is None else tuple(RuleSet.of(rules))
    settings = _Settings(machine, numerics, chosen, limits or _LIMITS, candidates)
    return functools.partial(Optimized, settings=settings) if function is None else Optimized(function, settings)
