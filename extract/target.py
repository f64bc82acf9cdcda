"""What a target is: what it accepts, and what each op uses of its units."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple, Self

from eqsat.ir import Block, Form, Op, public
from eqsat.ir.trips import runs
from eqsat.mlir.listing import Listing

type Usage = Mapping[str, float]


class Unpriced(LookupError):
    """A target does not say what an op or a step costs. That is a fault of eqsat, and not of its input."""


class Price(NamedTuple):
    """A block costs the sum of its ops' `serial` parts, plus the total load of its busiest unit."""

    serial: float
    loads: tuple[float, ...] = ()


class Target(ABC):
    name: str
    margin = 0.0  # how much dearer a new op is taken to be than the input's own
    cleans_up = False  # whether its compiler drops dead and repeated ops and applies the fusion rules by itself
    sees_neighbours = False  # whether `op_usages` can differ from the `usage` of each op's form
    tells_ops_apart = False  # whether `usage_of` can
    legal: Callable[[public.Op], bool] | None = None  # a user's word on every op; see legality.py

    @abstractmethod
    def usage(self, form: Form) -> Usage:
        """What one op uses of each unit."""

    @abstractmethod
    def price(self, usage: Usage) -> Price: ...

    def seeing(self, listing: Listing) -> Self:
        """The target for one program, if its prices depend on how that program's dialects write an op."""
        return self

    def usage_of(self, op: Op) -> Usage:
        """Of one of the program's own ops, which may not be written as a new one of its form would be."""
        return self.usage(op.form)

    def least_usage(self, form: Form) -> Usage | None:
        """What the op uses beside the neighbours that suit it best, if that is less."""
        return None

    def accepts(self, form: Form) -> bool:
        """Whether its compiler takes a new op of this form. The input's own ops are taken on trust."""
        return True

    def kinship(self, form: Form) -> Hashable | None:
        """A key that this form shares with those that the compiler takes if it takes this one."""
        return None

    def margin_for(self, unit: Block) -> float:
        """The share of this unit's cost that a rewrite must save."""
        return self.margin

    def is_sure_gain(self, before: Block, after: Block) -> bool:
        """Whether `after`, which moves data in no new way, is worth taking though it does not clear the margin."""
        return False

    def block_usage(self, block: Block) -> Usage:
        """Of the block's own ops, without their bodies."""
        total: Counter[str] = Counter()
        for form, count in Counter(op.form for op in block.ops).items():
            for unit, amount in self.usage(form).items():
                total[unit] += amount * count  # type: ignore[assignment]
        return total

    def cost(self, unit: Block) -> float:
        prices = [(self.price(self.block_usage(block)), count) for block, count in runs(unit).items()]
        return sum((price.serial + max(price.loads, default=0)) * count for price, count in prices)

    def op_usages(self, unit: Block) -> list[tuple[Op, Usage]]:
        """What each op uses over all its runs."""
        return [
            (op, {name: amount * count for name, amount in self.usage(op.form).items()})
            for block, count in runs(unit).items()
            for op in block.ops
        ]

    def __repr__(self) -> str:
        return f"<target {self.name}>"
