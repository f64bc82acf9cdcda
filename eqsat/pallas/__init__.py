"""Sends a JAX function's Pallas TPU kernels through eqsat."""

import copy
import functools
import importlib.util
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from eqsat.api.optimizing import Saturation, saturate
from eqsat.api.result import Result
from eqsat.egraph.rules import check_numerics
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.extract.targets import TARGETS, target_named
from eqsat.extract.tpu import Tpu
from eqsat.ir import EqsatError

if TYPE_CHECKING:
    from eqsat.pallas.jax_internals import Kernel

__all__ = ["KernelReport", "Optimized", "optimize"]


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


class Optimized:
    """A function whose kernels go through eqsat. `reports` gains an entry each time that one is lowered."""

    def __init__(
        self, function: Callable[..., Any], target: Target | None, numerics: str, limits: Limits | None, candidates: int
    ) -> None:
        from eqsat.pallas.jax_internals import marker

        functools.update_wrapper(self, function, updated=())
        self.reports: list[KernelReport] = []
        self._function, self._marked = function, marker(self._rewrite)
        self._target, self._numerics, self._limits, self._candidates = target, numerics, limits, candidates

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self._marked():
            return self._function(*arguments, **keywords)

    def _rewrite(self, kernel: "Kernel") -> str | None:
        target = self._target or TARGETS.get(f"tpu-{'v7x' if kernel.chip == '7x' else kernel.chip}")
        try:
            report = self._optimize(kernel, target)
            changed = report.result and report.result.cost_after != report.result.cost_before
            text = report.result.mlir if report.result and changed else None
        except Exception as error:  # whatever goes wrong with us, the user's kernel is still good
            report, text = KernelReport(kernel.name, target.name if target else None, error=str(error)), None
            warnings.warn(f"eqsat: {report}", stacklevel=1)
        self.reports.append(replace(report, result=copy.copy(report.result)))  # a copy leaves the e-graphs behind
        return text

    def _optimize(self, kernel: "Kernel", target: Target | None) -> KernelReport:
        if target is None:
            raise EqsatError(f"there is no target for this device ({kernel.chip or 'not a TPU'}); pass target=")
        if "#tpu.core_type<sc_" in kernel.text:
            raise EqsatError("the targets model TensorCores, and this is a SparseCore kernel")
        saturation = saturate(kernel.text, numerics=self._numerics, limits=self._limits)
        if self._candidates:
            return _smallest_compiled(kernel, saturation, target, self._candidates)
        return KernelReport(kernel.name, target.name, saturation.extract(target))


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


def optimize(
    function: Callable[..., Any],
    *,
    target: str | Target | None = None,
    numerics: str = "standard",
    limits: Limits | None = None,
    candidates: int = 0,
) -> Optimized:
    """`function`, with every Pallas TPU kernel inside it optimized, under `jit`, `grad` and `vmap` alike.

    The target is the chip that JAX compiles for. With `candidates`, libtpu compiles up to that many programs beside
    the original, and the one with the fewest bundles is kept.
    """
    check_numerics(numerics)
    if not importlib.util.find_spec("jax"):
        raise EqsatError("eqsat.pallas needs the extra `jax`: pip install 'eqsat[jax]'")
    if candidates and not importlib.util.find_spec("libtpu"):
        raise EqsatError("compiling candidates needs libtpu: pip install 'jax[tpu]'")
    return Optimized(function, None if target is None else target_named(target), numerics, limits, candidates)
