"""How the API's objects show themselves, without knowing the views, which sit above them all."""

from collections.abc import Callable
from typing import ClassVar, Protocol


class Showable(Protocol):
    def text(self) -> str: ...

    def html(self) -> str: ...


class Shown:
    _view_of: ClassVar[Callable[[object], Showable]]  # the top level of `eqsat` supplies it

    def __repr__(self) -> str:
        return Shown._view_of(self).text()

    def __str__(self) -> str:
        return str(Shown._view_of(self))

    def _repr_html_(self) -> str:
        return Shown._view_of(self).html()
