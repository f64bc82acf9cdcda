"""Generated micro-programs: one product, copy, reduction or convolution each, alone or behind layout ops."""

import math
import random

import jax
import jax.numpy as jnp
from jax import lax

EXTENTS = (2, 3, 4, 6, 8, 12, 16, 32, 48, 64, 96, 100, 128, 200, 256, 384, 500, 512, 768, 1024, 1536, 2048, 3000, 4096)
WIDE = tuple(n for n in EXTENTS if n >= 48)
MAX_ELEMENTS = 2**23
MAX_PRODUCTS = 2**29


def shape_of(draw, rank):
    """Sizes are spread evenly on a logarithmic scale."""
    wanted = 2 ** draw.uniform(15, math.log2(MAX_ELEMENTS))
    while True:
        shape = tuple(draw.choices(EXTENTS, k=rank))
        if wanted / 2 <= math.prod(shape) <= wanted:
            return shape


def shuffled(draw, items):
    return tuple(draw.sample(list(items), len(items)))


def sizes_of_product(draw):
    while True:
        batch, depth = draw.choice((1, 1, 1, 2, 4, 8, 12, 16)), draw.choice(WIDE)
        few = draw.choice((1, 1, draw.choice((2, 3, 4, 8, 16)), draw.choice(WIDE), draw.choice(WIDE)))
        rows, columns = shuffled(draw, (few, draw.choice(WIDE)))
        largest = batch * max(rows * depth, depth * columns, rows * columns)
        if largest >= 2**16 and largest <= MAX_ELEMENTS and batch * rows * depth * columns <= MAX_PRODUCTS:
            return {"b": batch, "m": rows, "n": columns, "k": depth}


def dot(lhs, rhs):
    """Each letter names an axis: b is the batch, and k and l are summed."""
    summed, batch = ([tuple(side.index(c) for c in names if c in side) for side in (lhs, rhs)] for names in ("kl", "b"))
    return lambda x, y: lax.dot_general(x, y, (summed, batch))


def product(draw):
    """Of matrices as they are stored."""
    sizes = sizes_of_product(draw)
    names = ["b" * (sizes["b"] > 1) + "".join(shuffled(draw, own)) for own in ("mk", "kn")]
    return dot(*names), *[tuple(map(sizes.get, own)) for own in names]


def shuffled_product(draw):
    """Its operands have their axes in any order, and may be transposed first."""
    sizes = sizes_of_product(draw)
    extra = draw.choice(("", "", "l", "o"))
    if extra and sizes[split := {"l": "k", "o": "n"}[extra]] % 4 == 0:
        sizes |= {split: sizes[split] // 4, extra: 4}
    stored = [
        shuffled(draw, [c for c in own if c in sizes and (c != "b" or sizes[c] > 1)]) for own in ("bmkl", "bklno")
    ]
    passed = [draw.choice((own, shuffled(draw, own))) for own in stored]

    def function(*operands):
        orders = (tuple(map(old.index, new)) for old, new in zip(stored, passed, strict=True))
        return dot(*passed)(*map(lax.transpose, operands, orders))

    return function, *[tuple(map(sizes.get, own)) for own in stored]


def transpose(draw):
    shape = shape_of(draw, draw.randint(2, 4))
    order, last = shuffled(draw, range(len(shape))), draw.choice((lambda x: x, lambda x: x * 3 + 1))
    return lambda x: last(lax.transpose(x, order)), shape


def transpose_of_rows(draw):
    """The last axis stays, so it copies runs."""
    shape, order = shape_of(draw, 4), draw.choice(((0, 2, 1, 3), (1, 0, 2, 3), (2, 0, 1, 3), (1, 2, 0, 3)))
    return lambda x: lax.transpose(x, order), shape


def repeat(draw):
    *shape, times = shape_of(draw, draw.randint(3, 4))
    at = draw.randint(0, len(shape))
    whole, axes = (*shape[:at], times, *shape[at:]), [axis + (axis >= at) for axis in range(len(shape))]
    order = draw.choice((range(len(whole)), shuffled(draw, range(len(whole)))))
    return lambda x: lax.transpose(lax.broadcast_in_dim(x, whole, axes), order), tuple(shape)


def cut(draw):
    shape = shape_of(draw, 3)
    axis = draw.randrange(3)
    return lambda x: lax.slice_in_dim(x, shape[axis] // 2, shape[axis], axis=axis), shape


def join(draw):
    shape, count, axis = shape_of(draw, 3), draw.randint(2, 3), draw.randrange(3)
    first = draw.choice((lambda x: x, lax.neg))
    return lambda x, *rest: lax.concatenate([first(x), *rest], axis), *[shape] * count


def update(draw):
    shape = shape_of(draw, 3)

    def function(whole, part, at):
        return lax.dynamic_update_slice_in_dim(whole, part, at.astype("int32"), 1)

    return function, shape, (shape[0], 1, shape[2]), ()


def arithmetic(draw):
    shape = shape_of(draw, 2)
    steps = draw.choices((lax.add, lax.mul, lax.max, lax.sub), k=draw.randint(1, 8))
    first = draw.choice((lax.neg, lax.neg, lax.exp, lax.tanh, lax.erf))

    def function(x, y):
        x = first(x)
        for step in steps:
            x = step(x, y)
        return x

    return function, shape, shape


def reduce(draw):
    shape, axis, how = shape_of(draw, 3), draw.choice((0, 1, 2, 2)), draw.choice((jnp.sum, jnp.max))
    return lambda x: how(x, axis), shape


def gather(draw):
    rows, columns = shape_of(draw, 2)
    return lambda x, at: x.at[at.astype("int32")].get(mode="promise_in_bounds"), (rows, columns), (rows,)


def convolution(draw):
    side, span = draw.choice((14, 28, 56)), draw.choice((1, 3))
    inputs, outputs = draw.choices((32, 64, 128), k=2)
    groups = draw.choice((1, 1, inputs))
    sizes = {"N": 1, "H": side, "W": side, "C": inputs}
    kernel_sizes = {"H": span, "W": span, "I": inputs // groups, "O": outputs if groups == 1 else inputs}
    image, kernel = draw.choice(("NHWC", "NCHW")), draw.choice(("HWIO", "OIHW"))

    def function(x, w):
        return lax.conv_general_dilated(x, w, (1, 1), "SAME", None, None, (image, kernel, image), groups)

    return function, tuple(map(sizes.get, image)), tuple(map(kernel_sizes.get, kernel))


FAMILIES = (
    *[product] * 7,
    *[shuffled_product] * 3,
    *[transpose] * 3,
    transpose_of_rows,
    *(repeat, cut, join, update, arithmetic, reduce, gather, convolution),
)


def generated(seed):
    """The name of its family, and the program as JAX lowers it."""
    family = FAMILIES[seed % len(FAMILIES)]
    function, *shapes = family(random.Random(seed))
    return family.__name__, jax.jit(function).lower(*[jax.ShapeDtypeStruct(shape, "float32") for shape in shapes])
