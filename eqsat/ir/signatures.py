"""How to choose a random operation that fits its operands, and that the rule under test cares about."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from random import Random

from eqsat.ir.block_scaled import SCALE
from eqsat.ir.choices import Choices
from eqsat.ir.elements import bits_of, family, width
from eqsat.ir.operations import OPERATIONS, POISON_FLAGS, accepts, name_of
from eqsat.ir.sites import Site

COMMON_ELEMENTS = ("f32", "i32", "i8", "bf16", "f16", "i16", "i1", "f8E5M2", "i64", "f8E4M3FN", "i4", "f64", "index")
_PARAMETRIC = ("clamp", "mul_shift")  # they are nothing without their modifiers


@functools.cache
def signatures(
    arity: int,
    operation: str | None,
    source: str | None,
    result: str | None,
    elements: tuple[str, ...] = COMMON_ELEMENTS,
) -> list[tuple[str, str, str]]:
    """Each operation of this arity with the element that it takes and the one that it gives. None means any."""
    names = [operation] if operation else [name for name, each in OPERATIONS.items() if each.arity == arity]
    return [
        (name, taken, given)
        for name in names
        for taken in ([source] if source else elements)
        for given in ([result] if result else dict.fromkeys((taken, *elements)))
        if not taken == given == SCALE  # it has neither a sign nor a zero, and is only ever converted
        and accepts(name, ("i1", taken, taken) if name_of(name) == "select" else (taken,) * arity, given)
    ]


def with_modifiers(choices: Choices, name: str, element: str) -> str:
    if name == "clamp":
        low, high = sorted(choices.pick((0.0, 1, -1, 3, -2, 6)) for _ in range(2))
        low, high = (low, high) if width(element) > 3 else (0, 0)
        if width(element) >= (16 if family(element) == "float" else 8) and choices.chance(0.3):
            top = math.inf if family(element) == "float" else 2 ** (width(element) - 1)
            low, high = choices.pick((-top, -top, low)), choices.pick((top - 1, top - 1, high))
        mode = " ignore_nan" if family(element) == "float" and choices.chance(0.4) else ""
        return f"clamp {bits_of(low, element)} {bits_of(high, element)}{mode}"
    if name == "mul_shift":
        return f"mul_shift {choices.between(1, 5)}"
    flags = _flags_of(name)
    return f"{name} {choices.pick(flags)}" if flags and choices.chance(0.25) else name


def _flags_of(name: str) -> tuple[str, ...]:
    """Those that make poison."""
    if name in POISON_FLAGS:
        return POISON_FLAGS[name]
    known = OPERATIONS.get(name)
    return ("nnan", "ninf") if known and known.takes == "float" and known.gives in ("same", "i1") else ()


def favoured(texts: Sequence[str], facts: Iterable[Callable[[str], object]]) -> set[str]:
    """The operations that a rule names, and those that one of its facts singles out."""
    plainest = Choices(Random(0), {}, {}, 0)
    spelled = {name: with_modifiers(plainest, name, "i32") if name in _PARAMETRIC else name for name in OPERATIONS}
    spellings = [*spelled.values(), *(f"{name} {flags[0]}" for name, flags in POISON_FLAGS.items())]
    chosen = ({name_of(text) for text in spellings if fact(text) is not None} for fact in facts)
    return set(map(name_of, texts)).union(*(each for each in chosen if len(each) < len(OPERATIONS) / 2))


def pick_signature(
    site: Site, arity: int, operation: str | None, source: str | None, result: str | None
) -> tuple[str, str, str]:
    options = signatures(arity, operation, source, result, site.elements)
    options = options or signatures(arity, operation, source, None)
    names = list(dict.fromkeys(name for name, _, _ in options))
    named = [name for name in names if name in site.favoured]
    trapping = [name for name in names if OPERATIONS[name_of(name)].may_trap]
    name = site.choices.pick(site.choices.pick((named, names, named, names, names, trapping)) or names)
    return site.choices.pick([option for option in options if option[0] == name])
