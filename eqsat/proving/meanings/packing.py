"""Block-scaled casts, and bits regrouped into other elements."""

from collections.abc import Callable

from eqsat.ir import ops
from eqsat.ir.elements import width
from eqsat.proving.logic import Term, Unsupported, all_of, any_of, either, is_known, picked, same
from eqsat.proving.logic import unknown_function as unknown
from eqsat.proving.meanings.table import means
from eqsat.proving.tensors import POISON, Index, Tensor, Typing, inside, over, with_axis


@means(ops.FromBlockScaled)
def _from_block_scaled(t: Typing, data: Tensor, scales: Tensor, element: Term) -> Tensor:
    t.need(data.rank == scales.rank > 0, same((data.container, scales.container), ("tensor", "tensor")))
    t.need(data.shape[-1] >= 0, same(scales.element, ops.SCALE))
    t.need(same(data.shape, (*scales.shape[:-1], scales.shape[-1] * ops.BLOCK)))
    t.acceptances.append(unknown("dequantizes", data.element, scales.element, element) == 1)

    def at(i: Index) -> Term:
        return unknown("scaled", data.element, element, data.at(i), scales.at((*i[:-1], over(i[-1], ops.BLOCK))))

    return Tensor("tensor", element, data.shape, at)


@means(ops.ToBlockScaled)
def _to_block_scaled(t: Typing, x: Tensor, element: Term) -> Callable[[Term], Tensor]:
    t.need(x.rank > 0, same(x.container, "tensor"))
    t.need(x.shape[-1] >= 0, same(x.shape[-1] % ops.BLOCK, 0))
    t.acceptances.append(unknown("dequantizes", element, ops.SCALE, x.element) == 1)

    def summary(i: Index) -> Term:
        """Of a block: its largest magnitude, and whether a lane is poison or not finite."""
        return t.fold(("block", x.element), (ops.BLOCK,), lambda k: x.at((*i[:-1], i[-1] * ops.BLOCK + k[0])), True)

    def data(i: Index) -> Term:
        return unknown("quantized", x.element, element, x.at(i), summary((*i[:-1], over(i[-1], ops.BLOCK))))

    blocks = (*x.shape[:-1], over(x.shape[-1], ops.BLOCK))
    scales = Tensor("tensor", ops.SCALE, blocks, lambda i: unknown("scale", x.element, element, summary(i)))
    return lambda place: (Tensor("tensor", element, x.shape, data), scales)[t.axis(place, 2)]


@means(ops.Quantize)
def _quantize(t: Typing, x: Tensor, element: Term) -> Tensor:
    data, scales = map(_to_block_scaled(t, x, unknown("element of the data", element)), (0, 1))

    def at(i: Index) -> Term:
        return unknown("joined", element, data.at(i), scales.at((*i[:-1], over(i[-1], ops.BLOCK))))

    return Tensor("tensor", element, x.shape, at)


@means(ops.Dequantize)
def _dequantize(t: Typing, x: Tensor, element: Term) -> Tensor:
    t.need(x.rank > 0)
    data = Tensor(x.container, unknown("element of the data", x.element), x.shape, lambda i: unknown("data", x.at(i)))
    blocks = (*x.shape[:-1], over(x.shape[-1], ops.BLOCK))
    scales = Tensor("tensor", ops.SCALE, blocks, lambda i: unknown("byte", x.at((*i[:-1], i[-1] * ops.BLOCK))))
    return _from_block_scaled(t, data, scales, element)


@means(ops.Bitcast)
def _bitcast(t: Typing, x: Tensor, element: Term, axis: Term) -> Tensor:
    t.need(same(x.container, "vector"))
    return regrouped(t, x, element, axis)


def regrouped(t: Typing, x: Tensor, element: Term, axis: Term) -> Tensor:
    """The same bits along an axis as other elements, low bits first. The setting must name the elements."""
    along, names = t.axis(axis, x.rank), (t.known(x.element), t.known(element))
    old, new = map(width, names)
    if max(old, new) % min(old, new):
        raise Unsupported("it regroups bits across the edges of elements")
    t.static(x.shape)
    t.need("index" not in names, same(x.shape[along] * old % new, 0) if new > old else True)

    unit = min(old, new, 8)

    def digits(lane: Term, count: int) -> list[Term]:
        """The solver does far better with these than with division."""
        found = [
            lane // 2 ** (unit * at) % 2**unit if is_known(lane) else unknown("digit", unit, lane, at)
            for at in range(count)
        ]
        t.definitions.append(
            any_of([same(lane, POISON), all_of([same(lane, number(found)), inside(tuple(found), (2**unit,) * count)])])
        )
        return found

    def number(digits: list[Term]) -> Term:
        return sum(digit * 2 ** (unit * at) for at, digit in enumerate(digits))

    def at(i: Index) -> Term:
        first = over(i[along], old // new) if new < old else i[along] * (new // old)
        lanes = [x.at(with_axis(i, along, first + step)) for step in range(max(new // old, 1))]
        row = [digit for lane in lanes for digit in digits(lane, old // unit)]
        count = new // unit
        own = [picked(row[place::count], i[along] % (len(row) // count)) for place in range(count)]
        is_poison = any_of(same(lane, POISON) for lane in lanes)
        result = either(is_poison, POISON, number(own))
        t.definitions.append(any_of([is_poison, same(tuple(digits(result, count)), tuple(own))]))
        return result

    extent = over(x.shape[along], new // old) if new > old else x.shape[along] * (old // new)
    return Tensor(x.container, element, with_axis(x.shape, along, extent), at)
