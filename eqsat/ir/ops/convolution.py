"""Convolution, with the roles of its axes as data."""

import math

import numpy as np

from eqsat.ir.elements import Array
from eqsat.ir.errors import require
from eqsat.ir.kind import Form, Kind
from eqsat.ir.lanes import Lanes, moved
from eqsat.ir.ops.hlo import DEFAULT_SETTINGS, check_factors, padded
from eqsat.ir.ops.products import Dot
from eqsat.ir.sites import Site, Want, among
from eqsat.ir.types import Shape, Type


class Convolution(Kind):
    """stablehlo.convolution. The fields from `steps` to `reversal` have one number for each spatial axis."""

    image_axes: Shape  # batch, feature, then the spatial ones
    kernel_axes: Shape  # output feature, input feature, then the spatial ones
    result_axes: Shape  # as the image's
    steps: Shape
    before: Shape
    after: Shape
    image_dilation: Shape
    kernel_dilation: Shape
    reversal: Shape
    feature_groups: int
    batch_groups: int
    element: str
    settings: str

    arity = 2

    def infer(self, operands: tuple[Type, ...]) -> tuple[Type, ...]:
        image, kernel = operands
        check_factors(image, kernel, self.element)
        orders = (self.image_axes, self.kernel_axes, self.result_axes)
        is_named = image.rank == kernel.rank >= 2 and all(sorted(axes) == list(range(image.rank)) for axes in orders)
        require(is_named, "each axis has one role")
        window = (self.steps, self.before, self.after, self.image_dilation, self.kernel_dilation, self.reversal)
        require(all(len(numbers) == image.rank - 2 for numbers in window), "each spatial axis has its numbers")
        counts = (self.feature_groups, self.batch_groups, *self.steps, *self.image_dilation, *self.kernel_dilation)
        require(min(*counts, *image.shape, *kernel.shape) > 0 and set(self.reversal) <= {0, 1}, "counts are positive")
        batch, features, *extents = (image.shape[axis] for axis in self.image_axes)
        outputs, inputs, *spans = (kernel.shape[axis] for axis in self.kernel_axes)
        groups = self.feature_groups * self.batch_groups
        divides = features == inputs * self.feature_groups and batch % self.batch_groups == outputs % groups == 0
        require(divides and 1 in (self.feature_groups, self.batch_groups), "the groups do not divide the operands")
        sizes = [batch // self.batch_groups, outputs]
        for extent, span, step, before, after, apart, spread, _ in zip(extents, spans, *window, strict=True):
            sizes.append(((extent - 1) * apart + before + after - (span - 1) * spread) // step + 1)
        require(min(sizes) > 0, "the window fits into the image")
        shape = tuple(sizes[self.result_axes.index(axis)] for axis in range(image.rank))
        return (Type("tensor", self.element, shape),)

    def run(self, form: Form, operands: list[Lanes]) -> list[Lanes]:
        """As one matrix product for each group: of every window, by every kernel."""
        groups = self.feature_groups * self.batch_groups
        batch, outputs, *places = (form.result.shape[axis] for axis in self.result_axes)
        spans = [form.operands[1].shape[axis] for axis in self.kernel_axes[2:]]
        spatial = range(2, form.result.rank)

        def windows(image: Array) -> Array:
            gaps = (0, 0, *(each - 1 for each in self.image_dilation))
            image = image.transpose(self.image_axes)
            image = padded(image, np.zeros((), image.dtype), (0, 0, *self.before), (0, 0, *self.after), gaps)
            for axis in spatial:  # each gains an axis after it, of the places within a window
                at = axis - 2
                within = np.arange(spans[at])[:: -1 if self.reversal[at] else 1] * self.kernel_dilation[at]
                image = image.take(np.arange(places[at])[:, None] * self.steps[at] + within, axis + at)
            grouped = np.stack(np.split(image, groups, 0 if self.batch_groups > 1 else 1))
            order = (0, 1, *(2 * axis - 1 for axis in spatial), 2, *(2 * axis for axis in spatial))
            return grouped.transpose(order).reshape(groups, batch * math.prod(places), -1)

        def kernels(kernel: Array) -> Array:
            return kernel.transpose(self.kernel_axes).reshape(groups, outputs // groups, -1).swapaxes(1, 2)

        def arranged(product: Array) -> Array:
            whole = product.swapaxes(0, 1).reshape(batch, *places, outputs)
            return np.moveaxis(whole, -1, 1).transpose(np.argsort(self.result_axes).tolist())

        [product] = Dot(self.element).run(form, [moved(windows, operands[0]), moved(kernels, operands[1])])
        return [moved(arranged, product)]

    @classmethod
    def propose(cls, site: Site) -> None:
        choices, shape = site.choices, site.result(("tensor",), least_rank=2).shape
        require(len(shape) >= 2, "there is a batch axis and a feature axis")
        element = site.attribute("element", among(site, ("f32", "i32", "bf16")))
        orders = [
            site.attribute(f"{role}_axes", choices.shuffled(range(len(shape))))
            for role in ("image", "kernel", "result")
        ]
        require(all(sorted(axes) == list(range(len(shape))) for axes in orders), "each axis has one role")
        batch, outputs, *places = (shape[axis] for axis in orders[2])

        def window(name: str, *options: int) -> Shape:
            numbers: Shape = site.attribute(name, tuple([choices.pick(options) for _ in places]))
            return numbers

        groups, inputs, by_batch = choices.divisor(outputs), choices.between(1, 2), choices.chance(0.3)
        image = [batch * site.attribute("batch_groups", groups if by_batch else 1)]
        image.append(inputs * site.attribute("feature_groups", 1 if by_batch else groups))
        spans, after = [choices.between(1, 3) for _ in places], []
        numbers = window("steps", 1, 1, 2), window("kernel_dilation", 1, 1, 2), window("image_dilation", 1, 1, 1, 2)
        for count, span, step, spread, apart, before in zip(
            places, spans, *numbers, window("before", 0, 1, 0, -1), strict=True
        ):
            room = (count - 1) * step + (span - 1) * spread - before
            image.append(max(room // max(apart, 1) + choices.between(0, 1), 1))
            after.append(room - (image[-1] - 1) * apart)
        site.attribute("after", tuple(after))
        window("reversal", 0, 0, 1)
        site.attribute("settings", DEFAULT_SETTINGS)
        for slot, extents in enumerate((image, [outputs, inputs, *spans])):
            site.operand(slot, Want("tensor", element, tuple([extents[at] for at in np.argsort(orders[slot])])))
