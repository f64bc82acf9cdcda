"""The targets, by name."""

from eqsat.extract.generic import Generic
from eqsat.extract.target import Target
from eqsat.extract.tpu import CHIPS, Tpu
from eqsat.extract.xla import XlaCpu
from eqsat.ir import EqsatError

TARGETS: dict[str, Target] = {target.name: target for target in (Generic(), *map(Tpu, CHIPS), XlaCpu())}


def target_named(target: str | Target) -> Target:
    if isinstance(target, Target):
        return target
    if target not in TARGETS:
        raise EqsatError(f"unknown target {target!r}; choose from {', '.join(TARGETS)}")
    return TARGETS[target]
