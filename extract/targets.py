"""The targets, by name."""

from collections.abc import Mapping

from eqsat.extract.generic import Generic
from eqsat.extract.target import Target
from eqsat.extract.tpu import CHIPS, Tpu
from eqsat.extract.xla import XlaCpu
from eqsat.ir import EqsatError

TARGETS: dict[str, Target] = {target.name: target for target in (Generic(), *map(Tpu, CHIPS), XlaCpu())}


def target_named(target: str | Target, known: Mapping[str, Target] = TARGETS) -> Target:
    if isinstance(target, Target):
        return target
    if not isinstance(target, str) or target not in known:
        raise EqsatError(f"unknown target {target!r}; choose from {', '.join(known)}")
    return known[target]
