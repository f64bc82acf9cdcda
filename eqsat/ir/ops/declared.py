"""Ops that a user declares: see `eqsat.dsl.declare`. Each is a kind of its own, made at run time."""

import contextlib
import operator
from collections.abc import Callable, Mapping
from dataclasses import fields
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eqsat.ir import public
from eqsat.ir.elements import ELEMENTS, bits_of, family, from_bits, width
from eqsat.ir.errors import CannotRun, EqsatError, IllTyped, Unspecified, in_users_code, require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.sites import Site
from eqsat.ir.types import MAX_RANK, Type

__all__ = ["DECLARED", "Declaration", "Declared", "Setting"]

DECLARED: dict[str, type["Declared"]] = {}  # the latest of each name in MLIR

_REFUSALS = (AssertionError, IndexError, ValueError)  # as from unpacking a shape of another rank
_DRAWS = 200
_FUSSY_DRAWS = 30  # after these, any result will do
_FLOATS = (0.0, 1.0, 0.5, -1.0, 2.0, -0.0, 0.125, 3.0)


class Setting(NamedTuple):
    """An attribute. A kind holds a bool as 0 or 1, and a float as its bits."""

    element: str  # its MLIR type, or "string"
    is_array: bool = False
    choices: tuple[tuple[str, str], ...] = ()  # of a string or an enum: the word that a kind holds, and its text

    def held(self, value: Any) -> Any:
        """Raises TypeError."""
        if self.is_array:
            return tuple(map(operator.index, value))
        if self.element == "string":
            return next((word for word, text in self.choices if text == value), "")
        return bits_of(value * 1.0, self.element) if self.is_float else operator.index(value)

    def given(self, held: Any) -> Any:
        """As the user's functions get it."""
        if self.choices:
            return dict(self.choices)[held]
        return from_bits(np.int64(held), self.element)[()] if self.is_float else bool(held) if self.is_bool else held

    def fits(self, held: Any) -> bool:
        if self.element == "string":
            return held in dict(self.choices)
        bits = width(self.element)
        low = 0 if self.is_bool or (self.is_float and bits < 64) else -(2 ** (bits - 1))
        return all(low <= each < low + 2**bits for each in (held if self.is_array else [held]))

    @property
    def is_float(self) -> bool:
        return family(self.element) == "float"

    @property
    def is_bool(self) -> bool:
        return self.element == "i1"


class Declaration(NamedTuple):
    meaning: Callable[..., Any]
    result: Callable[..., public.Type | None] | None
    settings: Mapping[str, Setting]
    defaults: Mapping[str, Any]  # as a kind holds them


class Declared(Kind, abstract=True):
    """Pure, and defined on all inputs. Its fields are its attributes, under names that clash with none here."""

    op_name: ClassVar[str]
    declaration: ClassVar[Declaration]

    @property
    def attributes(self) -> dict[str, object]:
        return dict(zip(self.declaration.settings, super().attributes.values(), strict=True))

    def _keywords(self) -> dict[str, Any]:
        return {name: self.declaration.settings[name].given(held) for name, held in self.attributes.items()}

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        require(all(map(_is_plain, operands)), "the operands are scalars, vectors or tensors of known shape")
        settings, result = self.declaration.settings, self.declaration.result
        require(
            all(settings[name].fits(held) for name, held in self.attributes.items()), "an attribute is out of range"
        )
        if result is None:
            require(len(set(operands)) == 1, "the operands' types differ")
            return operands[:1]
        types = list(map(public.shown, operands))
        try:
            found = result(*types, **self._keywords())
        except _REFUSALS:
            found = None
        except Exception as error:
            raise in_users_code(error, f"`result` of {self.op_name} failed on {types}") from error
        if found is None:
            raise IllTyped(f"{self.op_name} does not take these types")
        if not isinstance(found, public.Type) or not all(isinstance(n, int | np.integer) for n in found.shape):
            raise EqsatError(f"`result` of {self.op_name} gave {found!r}; it must give an eqsat.Type or None")
        made = Type(found.container, found.element, tuple([int(n or 0) for n in found.shape]))
        require(_is_plain(made) and made.rank <= MAX_RANK, f"{found} is not a type that eqsat computes with")
        return (made,)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        if any(each.poison.any() for each in operands):
            raise Unspecified(f"{self.op_name} is given poison, of which its declaration says nothing")
        what = f"{self.op_name} on {', '.join(map(str, form.operands))}"
        try:
            found = self.declaration.meaning(*(each.data.copy() for each in operands), **self._keywords())
        except Exception as error:
            cause = in_users_code(error, f"cannot run {what}")
            raise CannotRun(f"{cause}; for types that it does not take, `result` should give None") from error
        if found is None or np.shape(found) != form.result.shape:
            gave = "None" if found is None else f"the shape {np.shape(found)}"
            raise CannotRun(f"{what} gave {gave}, but its result is declared to be {form.result}")
        return [Lanes.of(np.asarray(found).astype(ELEMENTS[form.result.element].dtype))]

    @classmethod
    def propose(cls, site: Site) -> None:
        """Nothing is known of the types that it takes but what `infer` says, so that is asked about many."""
        random, hoped = Random(site.choices.between(0, 2**32)), site.result(("tensor", "vector"))
        names, extents = [field.name for field in fields(cls)], [*hoped.shape, *random.sample((1, 2, 3, 4, 8), 2)]
        settled = [site.fixed(name) for name in names]
        found: tuple[list[Any], list[Type]] | None = None
        for draw in range(_DRAWS):
            if found and draw >= _FUSSY_DRAWS:
                break
            strays = min(draw / 20, 0.7) if draw else random.choice((0, 0.3))  # from the type that is hoped for
            types = [_drawn_type(random, hoped, extents, site.elements, strays)]
            for _ in range(1, cls.arity):
                types.append(_drawn_type(random, types[-1], extents, site.elements, strays))
            values = [
                _drawn_value(random, setting, types[0]) if value is None else value
                for value, setting in zip(settled, cls.declaration.settings.values(), strict=True)
            ]
            with contextlib.suppress(IllTyped):
                [result] = cls(*values).infer(tuple(types))
                found = values, types
                if all(wanted in (None, own) for wanted, own in zip(site.want[:3], result, strict=False)):
                    break
        if found is None:
            raise IllTyped(f"found no types that {cls.op_name} takes")
        for name, value in zip(names, found[0], strict=True):
            site.attribute(name, value)
        hopes = found[1]
        for slot in site.order():  # an operand may turn out otherwise, and those that were to be like it follow
            grown = site.operand(slot, hopes[slot])
            hopes = [grown if each == hopes[slot] else each for each in hopes]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.op_name, *self.attributes.values())


def _restored(op_name: str, *attributes: Any) -> Kind:
    if op_name not in DECLARED:
        raise EqsatError(f"{op_name} is not declared in this process")
    return DECLARED[op_name](*attributes)


def _is_plain(type: Type) -> bool:
    is_value = type.is_shaped or (type.container, type.shape) == ("scalar", ())
    return is_value and type.is_static and type.element in ELEMENTS


def _drawn_type(random: Random, like: Type, extents: list[int], elements: tuple[str, ...], strays: float) -> Type:
    element = random.choice(elements) if random.random() < strays / 2 else like.element
    if like.container == "scalar" or random.random() >= strays:
        return like.with_element(element)
    rank = random.choice((like.rank, like.rank, 1, 2, 3, 4))
    return Type(like.container, element, tuple(random.choices(extents, k=rank)))


def _drawn_value(random: Random, setting: Setting, first: Type) -> Any:
    if setting.is_array:
        count = random.choice((first.rank, first.rank, 1, 2))
        small = tuple(random.choices(range(3), k=count))
        return random.choice((tuple(random.sample(range(count), count)), small, first.shape))
    if setting.element == "string":
        return random.choice(setting.choices)[0]
    if setting.is_float:
        return setting.held(random.choice(_FLOATS))
    return random.choice((0, 1) if setting.is_bool else (0, 1, 2, 3, 0, 1, 4, 7, -1))
