"""Recipes for loads, stores and sliced views."""

import math

from eqsat.checking.growing import Site, Want, recipe
from eqsat.checking.recipes import box_within, larger
from eqsat.ir import INDEX, Shape, Type, ops


@recipe(ops.ViewSlice)
def _view_slice(site: Site) -> None:
    result = site.result(("memref",), least_rank=1)
    whole = site.operand(0, result.with_shape(larger(site.choices, result.shape)))
    site.rest(lambda earlier: Type("scalar", "i32"), whole.rank)
    site.attribute("sizes", box_within(site, whole.shape, result.shape)[1])


def _buffer_for(site: Site) -> Want:
    """Often of rank 3 or more with an even number of rows, as packed accesses need."""
    choices, want = site.choices, site.want
    element = want.element or choices.pick(("f32", "bf16", "i8", "i32", "i16", "f8E5M2", "i4", "i64"))
    if want.shape and not choices.chance(0.5):
        return Want("memref", element, larger(choices, want.shape))
    shape = [choices.between(1, 4) for _ in range(choices.pick((1, 2, 3, 3, 3, 4, 4)))]
    shape[-2:] = [choices.pick((2, 4, 1, 3, 4, 8, 8, 5)), choices.between(1, 3)][-len(shape) :]
    return Want("memref", element, site.grower.widened(tuple(shape), choices))


def _window(site: Site, buffer: Type) -> Shape:
    choices, hoped = site.choices, site.want.shape
    count = len(site.rest(lambda _: INDEX, choices.pick((0, 0, 1, 1, 2))))
    # The last axis is mostly taken whole, and so has no index.
    dynamic = sorted(choices.shuffled(range(buffer.rank)), key=lambda n: n == buffer.rank - 1 and choices.chance(0.5))
    dynamic = dynamic[:count]
    scales = site.attribute(
        "scales", tuple([choices.pick((1, 1, 2)) * (axis in dynamic) for axis in range(buffer.rank)])
    )
    sizes = tuple(
        [
            min(choices.pick((n, 1, 2, n, 4, 3, n, n - n % 2 or 1) if n < 64 else (n, n // 2, n // 4)), n)
            for n in buffer.shape
        ]
    )
    sizes = tuple([max(size // 2, 1) if scale else size for size, scale in zip(sizes, scales, strict=True)])
    if hoped and len(hoped) == buffer.rank and all(0 < a <= b for a, b in zip(hoped, buffer.shape, strict=True)):
        sizes = hoped
    sizes = tuple(site.attribute("sizes", sizes))
    room = [(n - 1) // max(size - 1, 1) for size, n in zip(sizes, buffer.shape, strict=True)]
    strides = site.attribute("strides", tuple([max(min(choices.pick((1, 1, 1, 2, 3)), most), 1) for most in room]))
    spare = [n - 1 - (size - 1) * stride for n, size, stride in zip(buffer.shape, sizes, strides, strict=True)]
    offsets = [choices.between(0, n // (1 + scale)) for n, scale in zip(spare, scales, strict=True)]
    aligned = [offset - offset % size for offset, size in zip(offsets, sizes, strict=True)]
    offsets = choices.pick((aligned, offsets))
    if site.kind in (ops.MaskedLoad, ops.MaskedStore) and choices.chance(0.15):  # lanes that are off may lie outside
        offsets[-1] = choices.pick((spare[-1] + 1, -1))
    site.attribute("offsets", tuple(offsets))
    return sizes


def _accessed_shape(site: Site, sizes: Shape) -> Shape:
    if site.want.shape is not None and math.prod(site.want.shape) == math.prod(sizes):
        return site.want.shape
    merged = [(*sizes[:-count], math.prod(sizes[-count:])) for count in (2, 2, 3)]
    rows = math.prod(sizes[:-1])
    height = rows // site.choices.divisor(rows)
    same_lanes = site.choices.pick(((rows, *sizes[-1:]), (rows // height, height, *sizes[-1:])))
    return site.choices.pick((sizes, sizes, site.choices.reshaped(sizes), *merged, same_lanes, same_lanes))


@recipe(ops.Access)
def _access(site: Site) -> None:
    is_write = site.kind.memory == "write"
    buffer = site.operand(int(is_write), _buffer_for(site))
    sizes = _window(site, buffer.with_shape(tuple([n if n >= 0 else 4 for n in buffer.shape])))
    is_scalar = math.prod(sizes) == 1 and site.want.container != "vector" and site.choices.chance(0.5)
    value = (
        Type("scalar", buffer.element) if is_scalar else Type("vector", buffer.element, _accessed_shape(site, sizes))
    )
    if site.kind is ops.Load:
        is_scalar = site.attribute("container", value.container) == "scalar"
        site.attribute("shape", () if is_scalar else value.shape)
    elif site.kind is ops.Store:
        site.operand(0, value)
    elif site.kind.arity == 3:
        value = site.operand(0 if is_write else 2, Type("vector", buffer.element, sizes))
        site.operand(2 if is_write else 1, value.with_element("i1"))
