"""One decode step of a small transformer, with grouped-query attention and a key-value cache, through eqsat."""

import statistics
import time

import jax
import jax.numpy as jnp
import numpy as np

import eqsat

LAYERS, WIDTH, HIDDEN, VOCABULARY = 2, 512, 1024, 2048
HEADS, GROUPS, HEAD_WIDTH, CACHED = 8, 2, 64, 4096


def normalized(x):
    return x * jax.lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-6)


def attention(weights, cache, x, position):
    q, k, v = (jnp.einsum("btd,dhe->bthe", x, weights[name]) for name in "qkv")
    cache = [jax.lax.dynamic_update_slice_in_dim(old, new, position, 1) for old, new in zip(cache, (k, v), strict=True)]
    keys, values = (jnp.repeat(each, HEADS // GROUPS, axis=2) for each in cache)
    scores = jnp.einsum("bthe,bshe->bhts", q, keys) / HEAD_WIDTH**0.5
    shares = jax.nn.softmax(jnp.where(jnp.arange(CACHED) <= position, scores, -jnp.inf))
    return jnp.einsum("bthe,hed->btd", jnp.einsum("bhts,bshe->bthe", shares, values), weights["out"]), cache


def decode_step(embedding, layers, caches, token, position):
    x, updated = embedding[token], []
    for weights, cache in zip(layers, caches, strict=True):
        attended, cache = attention(weights, cache, normalized(x), position)
        x += attended
        x += jax.nn.silu(normalized(x) @ weights["up"]) @ weights["down"]
        updated.append(cache)
    return normalized(x) @ embedding.T, updated


def some_arguments():
    random = np.random.default_rng(0)

    def numbers(*shape):
        return jnp.asarray(random.normal(0, 0.05, shape), "float32")

    shapes = dict.fromkeys("kv", (WIDTH, GROUPS, HEAD_WIDTH)) | {"q": (WIDTH, HEADS, HEAD_WIDTH)}
    shapes |= {"out": (HEADS, HEAD_WIDTH, WIDTH), "up": (WIDTH, HIDDEN), "down": (HIDDEN, WIDTH)}
    layers = [{name: numbers(*shape) for name, shape in shapes.items()} for _ in range(LAYERS)]
    caches = [[numbers(1, CACHED, GROUPS, HEAD_WIDTH) for _ in "kv"] for _ in range(LAYERS)]
    return numbers(VOCABULARY, WIDTH), layers, caches, jnp.array([[7]]), jnp.array(3000)


def milliseconds(function, arguments):
    start = time.perf_counter()
    jax.block_until_ready(function(*arguments))
    return 1e3 * (time.perf_counter() - start)


def race():
    plain, fast = jax.jit(decode_step), eqsat.jax.optimize(decode_step)
    arguments = some_arguments()
    np.testing.assert_allclose(fast(*arguments)[0], plain(*arguments)[0], atol=1e-3)
    rounds = [(milliseconds(plain, arguments), milliseconds(fast, arguments)) for _ in range(21)]
    before, after = map(statistics.median, zip(*rounds, strict=True))
    print(*fast.reports, sep="\n")
    print(f"jax.jit: {before:.1f} ms; eqsat.jax.optimize: {after:.1f} ms; {before / after:.1f}×, with the same logits")


if __name__ == "__main__":
    race()
