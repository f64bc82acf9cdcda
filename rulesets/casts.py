"""Chains of casts. A cast can be skipped only where it loses nothing, so none that rounds is ever the first."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Int, Text, fact, text
from eqsat.egraph.rules import Rewrite, RuleSet, refine, rewrite
from eqsat.egraph.terms import bitcast, cast, elementwise, width
from eqsat.egraph.values import Operation, Value
from eqsat.ir import ops

casts = RuleSet("casts")

_EXTENSIONS = ("extsi", "extui")
_ALWAYS_FITS = 32  # bits that an index has on every target


@casts.rule
def extensions_compose(x: Value, inner: Operation, outer: Operation) -> Rewrite:
    """After a zero extension the sign bit is 0, so either kind of extension goes on with zeros."""
    return (
        rewrite(elementwise(outer, elementwise(inner, x)), to=cast(inner.name, x, outer.element))
        .when(
            both_extend=inner.name.is_one_of(*_EXTENSIONS) & outer.name.is_one_of(*_EXTENSIONS),
            fill_alike=(inner.name == "extui") | (outer.name == "extsi"),
        )
        .even_if_dynamic()
    )


@casts.rule
def truncations_compose(x: Value, middle: Text, element: Text) -> Rewrite:
    """The low bits of the low bits."""
    return rewrite(cast("trunci", cast("trunci", x, middle), element), to=cast("trunci", x, element))


@casts.rule
def truncation_of_extension(x: Value, inner: Operation, element: Text) -> Iterator[Rewrite]:
    """Only the last width matters."""
    lhs, extends = cast("trunci", elementwise(inner, x), element), inner.name.is_one_of(*_EXTENSIONS)
    for each in _to_last_width(lhs, x, inner.name, "trunci", element):
        yield each.when(extends=extends)


@casts.rule
def float_cast_of_extension(x: Value, middle: Text, outer: Operation) -> Iterator[Rewrite]:
    """A float keeps its value in a type of 16 bits or more, so the next cast can start from the original."""
    lhs = elementwise(outer, cast("extf", x, middle))
    exact = {"loses_nothing": (width(middle) >= 16) & (x.element != ops.SCALE)}
    for each in _to_last_width(lhs, x, text("extf"), "truncf", outer.element):
        yield each.when(**exact, stays_float=outer.name.is_one_of("extf", "truncf"))
    to_integer = outer.name.is_one_of("fptosi", "fptoui", "round_to_integer")
    yield rewrite(lhs, to=elementwise(outer, x)).when(**exact, to_integer=to_integer).even_if_dynamic()


def _to_last_width(lhs: Value, x: Value, widen: Text, narrow: str, element: Text) -> Iterator[Rewrite]:
    yield rewrite(lhs, to=x).when(same_type=x.element == element).even_if_dynamic()
    yield rewrite(lhs, to=cast(widen, x, element)).when(is_wider=width(element) > width(x.element)).even_if_dynamic()
    yield (
        rewrite(lhs, to=cast(narrow, x, element)).when(is_narrower=width(element) < width(x.element)).even_if_dynamic()
    )


@casts.rule
def conversion_of_extension(x: Value, middle: Text, outer: Operation) -> Iterator[Rewrite]:
    """An extension keeps the number, so a conversion can start from the original, read with the extension's sign."""
    signed, unsigned = (elementwise(outer, cast(name, x, middle)) for name in _EXTENSIONS)
    yield rewrite(signed, to=elementwise(outer, x)).when(is_signed=outer.name.is_one_of("sitofp", "index_cast"))
    yield rewrite(unsigned, to=cast("uitofp", x, outer.element)).when(to_float=outer.name.is_one_of("sitofp", "uitofp"))
    yield rewrite(unsigned, to=cast("index_castui", x, outer.element)).when(
        to_index=outer.name.is_one_of("index_cast", "index_castui")
    )


@fact
def _precision(element: str) -> int | None:
    """An integer of this many bits is exactly a float of this type."""
    return {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}.get(element)


@casts.rule
def float_cast_of_conversion(x: Value, inner: Operation, outer: Operation) -> Rewrite:
    """A conversion that is exact leaves the one rounding to the next cast."""
    return (
        rewrite(elementwise(outer, elementwise(inner, x)), to=cast(inner.name, x, outer.element))
        .when(
            converts=inner.name.is_one_of("sitofp", "uitofp"),
            stays_float=outer.name.is_one_of("extf", "truncf"),
            is_exact=width(x.element) <= _precision(inner.element),
        )
        .even_if_dynamic()
    )


@casts.rule
def extension_keeps_zero(x: Value, inner: Operation) -> Iterator[Rewrite]:
    """An extended integer is zero just when the original is."""
    lhs, extends = cast("nonzero", elementwise(inner, x), "i1"), inner.name.is_one_of(*_EXTENSIONS)
    yield rewrite(lhs, to=x).when(extends=extends, is_bool=x.element == "i1").even_if_dynamic()
    yield (rewrite(lhs, to=cast("nonzero", x, "i1")).when(extends=extends).even_if_dynamic())


@casts.rule
def index_round_trip(x: Value, element: Text) -> Iterator[Rewrite]:
    """An integer comes back from a type that is at least as wide. An index has between 32 and 64 bits."""
    for name in ("index_cast", "index_castui"):
        lhs = cast(name, cast(name, x, element), x.element)
        yield rewrite(lhs, to=x).when(loses_nothing=(width(x.element) <= _ALWAYS_FITS) | (element == "i64"))


@casts.rule
def bitcasts_compose(x: Value, middle: Text, element: Text, axis: Int) -> Iterator[Rewrite]:
    """The bits stay, so only the last type matters. Wider elements in between would have spread poison."""
    yield rewrite(cast("bitcast", cast("bitcast", x, middle), element), to=cast("bitcast", x, element))
    lhs, rhs = bitcast(bitcast(x, middle, axis), element, axis), bitcast(x, element, axis)
    finest = (width(x.element) % width(middle) == 0) | (width(element) % width(middle) == 0)
    yield rewrite(lhs, to=rhs).when(spreads_no_poison=finest)
    yield refine(lhs, to=rhs)


@casts.rule
def bitcast_to_same_type(x: Value, axis: Int) -> Iterator[Rewrite]:
    """Nothing changes."""
    yield rewrite(cast("bitcast", x, x.element), to=x)
    yield rewrite(bitcast(x, x.element, axis), to=x)
