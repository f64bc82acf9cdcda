"""Random Pallas kernels: short chains of layout ops, casts and arithmetic, on aligned and unaligned shapes."""

import math
import random

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl
from suite import bf16, dot, f32, i8, i32, kernel

COMMON = (f32, f32, f32, bf16, bf16, bf16, i8, i32)
EVERY = (f32, f32, bf16, bf16, i8, i32, jnp.int16, jnp.float8_e4m3fn, jnp.float8_e5m2, jnp.int4)
MAX_ELEMENTS = 2**18


def _shape(rng, aligned):
    tokens = rng.choice((16, 32, 64, 96, 128, 256) if aligned else (1, 3, 8, 12, 20, 40, 64, 100))
    heads = rng.choice((2, 4, 8, 8, 16, 6) if aligned else (1, 2, 3, 4, 5, 8, 12, 24))
    lanes = rng.choice((128, 128, 128, 128, 256) if aligned else (128, 128, 128, 32, 64, 96, 192, 256))
    shape = rng.choice([(tokens, heads * lanes), (tokens, heads, lanes), (heads, tokens, lanes), (tokens, lanes)])
    return shape if math.prod(shape) <= MAX_ELEMENTS // 2 else _shape(rng, aligned)


def _split(rng, x, _):
    lanes = rng.choice([128, 128, 128, 64, 256])
    return x.reshape(*x.shape[:-1], -1, lanes) if x.shape[-1] % lanes == 0 and x.ndim == 2 else x


def _merge(rng, x, _):
    return x if x.ndim < 3 else x.reshape(x.shape[0], -1) if rng.random() < 0.75 else x.reshape(-1, x.shape[-1])


def _transpose(rng, x, _):
    return x.T if x.ndim == 2 else x.transpose(rng.choice([(1, 0, 2), (1, 0, 2), (1, 0, 2), (0, 2, 1)]))


def _select(rng, x, _):
    return x[:, rng.randrange(x.shape[1]), :] if x.ndim == 3 else x


def _slice(rng, x, _):
    axis = rng.randrange(x.ndim)
    size = max(x.shape[axis] // rng.choice([2, 2, 4]), 1)
    start = rng.choice([0, x.shape[axis] - size, (x.shape[axis] - size) // 2])
    return jax.lax.slice_in_dim(x, start, start + size, axis=axis)


def _rotate(rng, x, _):
    axis = rng.choice([-1, -1, -2])
    cut = x.shape[axis] // rng.choice([2, 4])
    if not cut:
        return x
    first, second = jnp.split(x, [cut], axis)
    return jnp.concatenate([-second if x.dtype in (f32, bf16) and rng.random() < 0.5 else second, first], axis)


def _join(rng, x, operand):
    other = rng.choice([lambda: x, lambda: operand(x.shape, x.dtype)])()
    if x.ndim == 2 and rng.random() < 0.5:
        return jnp.stack([x, other], 1)
    return jnp.concatenate([x, other], rng.randrange(x.ndim))


def _floats(x):
    return x if x.dtype in (f32, bf16) else x.astype(f32)


def _unary(rng, x, _):
    x = _floats(x)
    functions = [lambda x: x * 0.5, lambda x: jnp.maximum(x, 0), lambda x: jnp.where(x > 1, x, x * 2)]
    return rng.choice(functions + [jnp.exp, jnp.tanh] * (x.dtype == f32))(x)


def _binary(rng, x, operand):
    x = x if x.dtype == i32 else _floats(x)
    shape = tuple(1 if rng.random() < 0.3 else extent for extent in x.shape)
    other = operand(shape[::-1], x.dtype).T if x.ndim == 2 and rng.random() < 0.2 else operand(shape, x.dtype)
    return rng.choice([jnp.add, jnp.multiply])(x, other)


def _reduce(rng, x, _):
    x = x.astype(f32)
    reduction, axis = rng.choice([jnp.sum, jnp.max]), rng.choice([-1, -1, -2])
    if x.ndim == 3 and axis == -2 and rng.random() < 0.5:
        return reduction(x, axis)
    return x - reduction(x, axis, keepdims=True)


def _project(rng, x, operand):
    if x.ndim != 2:
        return x
    x, columns = _floats(x), rng.choice([128, 256])
    weights = operand((columns, x.shape[1]), x.dtype).T if rng.random() < 0.4 else None
    return dot(x, operand((x.shape[1], columns), x.dtype) if weights is None else weights)


_STEPS = [_split, _merge, _transpose, _select, _unary, _binary] * 2 + [_slice, _rotate, _join, _reduce, _project]


def _chain(seed, dtypes, x, operand):
    rng = random.Random(f"steps {seed}")
    steps = rng.randint(2, 5)
    while steps:
        if rng.random() < 0.15:
            dtype = rng.choice(dtypes)
            y = x.astype(dtype if f32 in (x.dtype, dtype) or x.dtype == dtype else f32)
        else:
            y = rng.choice(_STEPS)(rng, x, operand)
        steps -= y is not x
        x = y
    return x


def random_kernel(seed, aligned=True, dtypes=COMMON, loops=False):
    """With `loops`, the chain may run in a loop, on a part of each buffer that the loop's index picks."""
    rng = random.Random(seed)
    inputs = [(_shape(rng, aligned), rng.choice(dtypes))]

    def declare(shape, dtype):
        inputs.append((shape, dtype))
        return jnp.zeros(shape, dtype)

    result = jax.eval_shape(lambda x: _chain(seed, dtypes, x, declare), jax.ShapeDtypeStruct(*inputs[0]))
    buffers = [*inputs, (result.shape, result.dtype)]
    if max(math.prod(shape) for shape, _ in buffers) > MAX_ELEMENTS:
        return random_kernel(f"{seed}+", aligned, dtypes, loops)

    def once(refs, part):
        rest = iter(refs[1:])
        value = _chain(seed, dtypes, refs[0][part(0)], lambda *_: next(rest)[...])
        refs[-1][part(-1)] = value

    if not loops or rng.random() < 0.7:
        return kernel(inputs, buffers[-1:], lambda *refs: once(refs, lambda _: ...))
    rows = {at: buffers[at][0][0] for at in (0, -1)}
    for at, count in rows.items():
        buffers[at] = ((2 * count, *buffers[at][0][1:]), buffers[at][1])

    def looped(*refs):
        pl.loop(0, 2)(lambda step: once(refs, lambda at: pl.ds(pl.multiple_of(step * rows[at], rows[at]), rows[at])))

    return kernel(buffers[:-1], buffers[-1:], looped)
