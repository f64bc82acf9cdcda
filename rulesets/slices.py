"""Inserted slices, and what sees through them."""

from collections.abc import Iterator

from eqsat.egraph.expressions import Ints, count_up
from eqsat.egraph.rules import Rewrite, RuleSet, rewrite
from eqsat.egraph.terms import concat, insert_slice, shape_cast, slice_
from eqsat.egraph.values import Value
from eqsat.egraph.view_terms import View
from eqsat.ir import ops
from eqsat.rulesets.shapes import (
    beyond,
    is_within,
    padded,
    repeated,
    shared_sizes,
)
from eqsat.rulesets.views import as_one_op

slices = RuleSet("slices")
tensors = RuleSet("slices", dialects=["tensor"])


@tensors.rule
def view_is_slice_away(x: Value, v: View) -> Iterator[Rewrite]:
    """A tensor's slice can drop its own axes of extent 1."""
    return as_one_op(x, v, [ops.SliceAway])


@slices.rule
def slice_of_inserted(part: Value, whole: Value, at: Ints, starts: Ints, sizes: Ints) -> Iterator[Rewrite]:
    """A box sees the inserted part, what lay there before, or some of each."""
    lhs, extent = slice_(insert_slice(part, whole, at), starts, sizes), padded(part.shape, at.length)
    shared = shared_sizes(starts, sizes, at, extent)
    new, old = slice_(shape_cast(part, extent), beyond(starts, at), shared), slice_(whole, starts, sizes)
    yield rewrite(lhs, to=old).when(apart=shared.product == 0)
    yield rewrite(lhs, to=new).when(within=shared == sizes, not_empty=shared.product > 0)
    yield rewrite(lhs, to=insert_slice(new, old, beyond(at, starts))).when(overlaps=shared.product > 0)


@slices.rule
def insert_of_everything(part: Value, whole: Value, at: Ints) -> Rewrite:
    """A part as large as the whole replaces it."""
    return rewrite(insert_slice(part, whole, at), to=shape_cast(part, whole.shape)).when(
        is_whole=padded(part.shape, at.length) == whole.shape
    )


@slices.rule
def insert_of_own_slice(x: Value, starts: Ints, sizes: Ints) -> Rewrite:
    """Putting a box back where it was changes nothing."""
    return rewrite(insert_slice(slice_(x, starts, sizes), x, starts), to=x)


@slices.rule
def insert_overwritten(
    new: Value, at: Ints, old: Value, old_at: Ints, between: Value, between_at: Ints, whole: Value
) -> Iterator[Rewrite]:
    """A part that a later one covers is never seen."""
    covers = is_within(old_at, padded(old.shape, at.length), at, padded(new.shape, at.length))
    first = insert_slice(old, whole, old_at)
    yield rewrite(insert_slice(new, first, at), to=insert_slice(new, whole, at)).when(covers=covers)
    lhs = insert_slice(new, insert_slice(between, first, between_at), at)
    yield rewrite(lhs, to=insert_slice(new, insert_slice(between, whole, between_at), at)).when(covers=covers)


@slices.rule
def insert_at_an_end(part: Value, whole: Value, at: Ints) -> Iterator[Rewrite]:
    """A part that fills one end of a tensor is joined to the rest. So parts that fill all of it are one concat."""
    cut = count_up(at.length).filter(lambda i: part.shape[i] != whole.shape[i])
    axis, origin = cut[0], repeated(0, at.length)
    rest = whole.shape.replace(axis, whole.shape[axis] - part.shape[axis])
    lhs = insert_slice(part, whole, at)
    slab = {"same_rank": part.rank == at.length, "one_cut": cut.length == 1}
    yield rewrite(lhs, to=concat(slice_(whole, origin, rest), part, axis)).when(**slab, is_last=at[axis] == rest[axis])
    tail = slice_(whole, origin.replace(axis, part.shape[axis]), rest)
    yield rewrite(lhs, to=concat(part, tail, axis)).when(**slab, is_first=at[axis] == 0)
