"""The releases of JAX that the hooks work with."""

import importlib
import importlib.util
import re

from eqsat.ir import EqsatError

OLDEST, NEWEST = (0, 9), (0, 12)  # the minor releases that were tested


def require_jax(feature: str, oldest: tuple[int, int] = OLDEST) -> None:
    """Loads the feature's use of JAX's private API. A release after `NEWEST` is taken if it still has all of that."""
    if not importlib.util.find_spec("jax"):
        raise EqsatError(f"{feature} needs the extra `jax`: pip install 'eqsat[jax]'")
    version = importlib.import_module("jax").__version__
    known = " to ".join(f"{major}.{minor}" for major, minor in (oldest, NEWEST))
    refusal = EqsatError(f"{feature} works with jax {known}, and not with the jax {version} that is installed")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < oldest:
        raise refusal
    try:
        importlib.import_module(f"{feature}.jax_internals")
    except (ImportError, AttributeError) as error:
        raise refusal from error
