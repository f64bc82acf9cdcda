"""Ops of which rules know only that they work lane by lane, which is enough to move layout through them."""

import json
from collections.abc import Callable, Mapping

from eqsat.ir import quantized
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes
from eqsat.ir.sites import Site
from eqsat.ir.types import Type

type _Meaning = Callable[[Form, Mapping[str, str], list[Lanes]], Lanes]

_INTEGERS = {"i8", "i16", "i32", "ui8", "ui16"}
_TABLES = (("i8", "i8", (256,), "i8"), ("i16", "i16", (513,), "i32"))


def _meaning(name: str, form: Form) -> _Meaning | None:
    """At the types that the specification gives one for."""
    types = form.operands + form.results
    if name == "tosa.rescale" and {each.element for each in types} <= _INTEGERS:
        return quantized.rescale
    if name == "tosa.table" and (types[0].element, types[1].element, types[1].shape, types[2].element) in _TABLES:
        return quantized.table
    return None


class Lanewise(Kind, abstract=True):
    """Each result lane depends on that lane of the fixed operands, and on all of the further ones, such as a table."""

    op_name: str
    settings: str  # the text of each attribute, as JSON
    element: str  # of the result
    kept: int  # 1 if a lane also depends on its place along the last axis, as with a scale for each channel

    variadic = True

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        result = operands[0].with_element(self.element)
        require(result.is_shaped and 0 <= self.kept <= min(result.rank, 1), "the operands are vectors or tensors")
        require(all(each.with_element(self.element) == result for each in operands[: self.arity]), "shapes differ")
        channels = ((1,), result.shape[-1:])
        require(not self.kept or all(each.shape in channels for each in operands[self.arity :]), "channels differ")
        return (result,)

    def can_run(self, form: Form) -> bool:
        return _meaning(self.op_name, form) is not None

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        meaning = _meaning(self.op_name, form)
        return [meaning(form, json.loads(self.settings), operands)] if meaning else super().run(form, operands)

    @classmethod
    def propose(cls, site: Site) -> None:
        name = site.attribute("op_name", site.choices.pick(_PROPOSED[cls.arity]))
        element, source = "i8" if name.startswith("tosa") else "f32", site.result(("tensor",))
        for slot in site.order():
            wanted = "i32" if (name, slot) == ("math.fpowi", 1) else element
            source = site.operand(slot, source.with_element(wanted))
            require(source.element == wanted and (source.container == "tensor" or element == "f32"), "no such op")
        is_rescale, whole, settings = name == "tosa.rescale", list[Type](), dict[str, str]()
        kept = site.attribute("kept", int(is_rescale and source.rank > 0 and site.choices.chance(0.6)))
        if is_rescale:
            channels = source.shape[-1:] if kept else (1,)
            whole = [Type("tensor", "i16", channels), Type("tensor", "i8", channels), *[Type("tensor", "i8", (1,))] * 2]
            settings = dict.fromkeys(("input_unsigned", "output_unsigned", "scale32"), "false")
            settings |= {"per_channel": str(bool(kept)).lower(), "rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>"}
        elif name == "tosa.table":
            whole = [Type("tensor", "i8", (256,))]
        else:
            settings = {"fastmath": "#arith.fastmath<none>"}
        require(site.rest(lambda earlier: whole[len(earlier)], len(whole)) == whole, "no such op")
        site.attribute("settings", json.dumps(settings, sort_keys=True))
        site.attribute("element", element)


_PROPOSED = {1: ("tosa.table", "tosa.rescale", "tosa.rescale", "math.atan"), 2: ("math.fpowi",), 3: ("math.clampf",)}


class UnaryLanewise(Lanewise):
    pass


class BinaryLanewise(Lanewise):
    arity = 2


class TernaryLanewise(Lanewise):
    arity = 3


LANEWISE_KINDS = (UnaryLanewise, BinaryLanewise, TernaryLanewise)
