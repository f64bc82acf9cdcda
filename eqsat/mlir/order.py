"""Uses that no order of ops puts after their definition, as MLIR allows in graph regions and unreachable blocks.

A Program leaves such an operand out. Its user and its maker are both effects, so neither is dropped or replaced.
"""

import contextlib
from collections.abc import Iterator

from eqsat.mlir.dialect import Handle


class Order:
    """Follows a reader through the text."""

    def __init__(self, blocks: dict[Handle, list[Handle]]) -> None:
        self._blocks = blocks
        self._open: list[Handle] = []
        self._defined: set[Handle] = set()
        self._pinned: set[Handle] = set()
        self._is_reached: dict[Handle, bool] = {}

    @contextlib.contextmanager
    def within(self, block: Handle) -> Iterator[None]:
        self._defined.update(block.arguments)
        self._open.append(block)
        yield
        self._open.pop()

    def late(self, operands: list[Handle]) -> list[int]:
        """The slots of those that are not sure to be made before this use."""
        if self._defined.issuperset(operands):
            return []
        slots = [slot for slot, each in enumerate(operands) if each not in self._defined and self._is_late(each)]
        self._pinned.update(operands[slot] for slot in slots)
        return slots

    def define(self, results: list[Handle]) -> bool:
        """Whether one of them was used too early."""
        self._defined.update(results)
        return bool(self._pinned) and not self._pinned.isdisjoint(results)

    def _is_late(self, value: Handle) -> bool:
        """Otherwise it comes from a block that is later in the text, but runs first."""
        owner = value.owner
        home = owner.operation.block if hasattr(owner, "operation") else owner
        return home in self._open or not all(map(self._reaches, self._open))

    def _reaches(self, block: Handle) -> bool:
        if block not in self._is_reached:
            blocks = list(block.region.blocks)
            self._is_reached |= dict.fromkeys(blocks, False)
            waiting = blocks[:1]
            while waiting:
                if not self._is_reached[each := waiting.pop()]:
                    self._is_reached[each] = True
                    waiting += [target for op in self._blocks.get(each, [])[-1:] for target in op.successors]
        return self._is_reached[block]
