"""Sends a JAX function through eqsat on its way to XLA."""

import copy
import functools
import types
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eqsat import pallas
from eqsat.api import optimizing
from eqsat.api.result import Result
from eqsat.egraph.rules import check_numerics
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.extract.targets import target_named
from eqsat.extract.tpu import Tpu
from eqsat.pallas.versions import require_jax

if TYPE_CHECKING:
    from eqsat.jax.jax_internals import Lowered

__all__ = ["Optimized", "Report", "optimize"]

# By the platforms that JAX lowers for: only those whose costs were measured.
_TARGETS: dict[tuple[str, ...], str] = {("cpu",): "xla-cpu"}


@dataclass(frozen=True)
class Report:
    """What became of the function, once. Without a `result`, the original was kept, and `error` says why."""

    name: str
    target: str | None
    result: Result | None = None
    error: str | None = None

    def __str__(self) -> str:
        if self.result is None:
            return f"{self.name}: kept as written: {self.error}"
        before, after = self.result.cost_before, self.result.cost_after
        return f"{self.name} on {self.target}: predicted cost {before:,.0f} -> {after:,.0f}"


class _Static:
    """All of a call but its arrays. Calls with equal ones share a trace."""

    def __init__(self, structure: Any, leaves: dict[int, Any]) -> None:
        self.structure, self.leaves = structure, leaves
        # Python takes 1 for 1.0 and for True, and 0.0 for -0.0.
        exact = [repr(leaf) if isinstance(leaf, float | complex | np.generic) else leaf for leaf in leaves.values()]
        self._key = structure, *zip(leaves, map(type, leaves.values()), exact, strict=True)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Static) and self._key == other._key

    def with_arrays(self, arrays: tuple[Any, ...]) -> Any:
        rest = iter(arrays)
        count = self.structure.num_leaves
        return self.structure.unflatten([self.leaves[at] if at in self.leaves else next(rest) for at in range(count)])


class Optimized:
    """A function that goes through eqsat. `reports` gains an entry each time that it is lowered, or cannot be."""

    def __init__(
        self, function: Callable[..., Any], target: Target | None, numerics: str, limits: Limits | None
    ) -> None:
        import jax

        from eqsat.jax.jax_internals import Rewriter, marker

        functools.update_wrapper(self, function, updated=())
        self.reports: list[Report] = []
        self._function, self._name = function, getattr(function, "__name__", type(function).__name__)
        self._target, self._numerics, self._limits = target, numerics, limits
        chip = target if isinstance(target, Tpu) else None
        self._kernels = pallas.optimize(function, target=chip, numerics=numerics, limits=limits)
        self.kernel_reports = self._kernels.reports
        self._marked = marker(Rewriter(self._rewrite, self._failed))
        self._jitted = jax.jit(self._traced, static_argnums=0)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        import jax

        try:
            leaves, structure = jax.tree.flatten((arguments, keywords))
            others = {at: leaf for at, leaf in enumerate(leaves) if not isinstance(leaf, jax.Array | np.ndarray)}
            arrays = [leaf for at, leaf in enumerate(leaves) if at not in others]
            return self._jitted(_Static(structure, others), *arrays)
        except Exception as error:
            failure = error
        results = self._function(*arguments, **keywords)  # if this raises too, the fault is not ours to report
        self._failed(failure)
        return results

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def _traced(self, static: _Static, *arrays: Any) -> Any:
        def on_arrays(*arrays: Any) -> Any:
            arguments, keywords = static.with_arrays(arrays)
            return self._kernels(*arguments, **keywords)

        return self._marked(on_arrays, *arrays)

    def _rewrite(self, lowered: "Lowered") -> str | None:
        target = self._target or _TARGETS.get(lowered.platforms)
        if target is None:
            cause = f"there is no measured target for {', '.join(lowered.platforms)}; pass target="
            self.reports.append(Report(self._name, None, error=cause))
            return None
        result = optimizing.optimize(lowered.text, target, self._numerics, limits=self._limits)
        kept = copy.copy(result)  # a copy leaves the e-graphs behind
        self.reports.append(Report(self._name, target_named(target).name, kept))
        return result.mlir if result._is_changed else None

    def _failed(self, error: Exception) -> None:
        report = Report(self._name, None, error=str(error).strip().partition("\n")[0] or type(error).__name__)
        if report not in self.reports[-1:]:
            self.reports.append(report)
        warnings.warn(f"eqsat: {report}", stacklevel=3)


def optimize(
    function: Callable[..., Any],
    *,
    target: str | Target | None = None,
    numerics: str = "standard",
    limits: Limits | None = None,
) -> Optimized:
    """`function`, compiled as by `jax.jit` after eqsat has optimized it and its Pallas TPU kernels.

    Arrays among its arguments are traced, and any other leaf is static. On the CPU, the target is `xla-cpu`.
    """
    check_numerics(numerics)
    require_jax("eqsat.jax")
    return Optimized(function, None if target is None else target_named(target), numerics, limits)
