"""Targets that users describe. This `Target` is the public one."""

import copy
import math
from collections import Counter
from collections.abc import Callable
from numbers import Real
from typing import Self

from eqsat.extract import target
from eqsat.extract.generic import Generic
from eqsat.extract.target import Price, Usage
from eqsat.extract.targets import TARGETS
from eqsat.extract.tpu import Tpu
from eqsat.extract.tpu.tiles import Geometry
from eqsat.ir import Block, EqsatError, Form, Op, public
from eqsat.ir.errors import in_users_code
from eqsat.ir.trips import runs
from eqsat.mlir.listing import Listed, Listing

_UNIT = "cost"
_GENERIC = Generic()


class Target(target.Target):
    """Your own hardware. `cost` gives what an `eqsat.Op` costs, and `legal` whether the output may have it.

    Without `cost`, ops are priced as on `generic`. See docs/targets.md.
    """

    tells_ops_apart = True

    def __init__(
        self,
        name: str,
        *,
        cost: Callable[[public.Op], float] | None = None,
        legal: Callable[[public.Op], bool] | None = None,
    ) -> None:
        _check(name, cost=cost, legal=legal)
        self.name, self.legal, self._cost_of = name, legal, cost
        self._prices: _Prices | None = None

    def __init_subclass__(cls) -> None:
        raise EqsatError("a target is made, and not derived: write Target(name, cost=..., legal=...)")

    @staticmethod
    def tpu(
        name: str,
        *,
        like: str = "tpu-v5e",
        lanes: int = 128,
        sublanes: int = 8,
        packing: int = 8,
        legal: Callable[[public.Op], bool] | None = None,
    ) -> target.Target:
        """The chip `like`, with vregs of `sublanes` by `lanes` words that each hold at most `packing` elements."""
        _check(name, legal=legal)
        chips = {each.name: each.chip for each in TARGETS.values() if isinstance(each, Tpu)}
        if like not in chips:
            raise EqsatError(f"target {name}: `like` is one of {', '.join(chips)}, not {like!r}")
        ranges = (("lanes", lanes, 8, 1024), ("sublanes", sublanes, 2, 64), ("packing", packing, 1, 8))
        for what, number, least, most in ranges:
            if type(number) is not int or number.bit_count() != 1 or not least <= number <= most:
                raise EqsatError(f"target {name}: `{what}` is a power of two from {least} to {most}, not {number!r}")
        return Tpu(chips[like]._replace(geometry=Geometry(lanes, sublanes, packing), label=name, legal=legal))

    def seeing(self, listing: Listing) -> Self:
        seeing = copy.copy(self)
        seeing._prices = _Prices(self.name, self._cost_of, listing) if self._cost_of else None
        return seeing

    def usage(self, form: Form) -> Usage:
        return {_UNIT: self._prices.of_form(form)} if self._prices else _GENERIC.usage(form)

    def price(self, usage: Usage) -> Price:
        return Price(usage.get(_UNIT, 0)) if self._cost_of else _GENERIC.price(usage)

    def usage_of(self, op: Op) -> Usage:
        return {_UNIT: self._prices.of_op(op)} if self._prices else _GENERIC.usage(op.form)

    def block_usage(self, block: Block) -> Usage:
        total = Counter[str]()
        for op in block.ops:
            total.update(self.usage_of(op))
        return total

    def op_usages(self, unit: Block) -> list[tuple[Op, Usage]]:
        return [
            (op, {name: amount * count for name, amount in self.usage_of(op).items()})
            for block, count in runs(unit).items()
            for op in block.ops
        ]

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_prices": None}


def _check(name: object, **functions: object) -> None:
    if not isinstance(name, str) or not name:
        raise EqsatError(f"a target's first argument is its name, not {name!r}")
    if name in TARGETS:
        raise EqsatError(f"{name} is a built-in target; give yours another name")
    for what, function in functions.items():
        if function is not None and not callable(function):
            raise EqsatError(f"target {name}: `{what}` is a function of an op, not {function!r}")


class _Prices:
    def __init__(self, name: str, cost: Callable[[public.Op], float], listing: Listing) -> None:
        self._what, self._cost, self._listing = f"`cost` of {name}", cost, listing
        self._known: dict[public.Op, float] = {}

    def of_op(self, op: Op) -> float:
        return self._total(self._listing.of_op(op))

    def of_form(self, form: Form) -> float:
        return self._total(self._listing.of_form(form))

    def _total(self, listed: Listed) -> float:
        for op in listed:
            if op not in self._known:
                self._known[op] = self._ask(op)
        return sum(self._known[op] for op in listed)

    def _ask(self, op: public.Op) -> float:
        try:
            cost: object = self._cost(op)
        except Exception as error:
            raise in_users_code(error, f"{self._what} failed on {op}") from error
        if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
            raise EqsatError(
                f"{self._what} gave {cost!r} for {op}; it must give a finite number from 0 up, and `legal` forbids ops"
            )
        return float(cost)
