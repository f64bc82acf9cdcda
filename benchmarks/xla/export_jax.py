"""Exports models of Flax and KerasHub as StableHLO. Every weight is an argument of @main.

pip install jax==0.12.1 flax keras==3.15.1 keras-hub==0.32.0
python export_jax.py FOLDER
"""

import os
import sys
from pathlib import Path

os.environ.update(JAX_PLATFORMS="cpu", KERAS_BACKEND="jax")

import jax
import jax.numpy as jnp
import keras
import keras_hub
from flax import linen


class Decoder(linen.Module):
    """Flax's own attention layers, with their caches."""

    @linen.compact
    def __call__(self, x):
        for _ in range(3):
            x += linen.MultiHeadDotProductAttention(num_heads=12, decode=True)(linen.LayerNorm()(x))
            x += linen.Dense(x.shape[-1])(linen.gelu(linen.Dense(4 * x.shape[-1])(linen.LayerNorm()(x))))
        return x


def flax_decode():
    """One token for each of 4 sequences, with caches of 1,024."""
    variables = jax.eval_shape(Decoder().init, jax.random.key(0), jnp.zeros((4, 1024, 768)))
    return lambda variables, x: Decoder().apply(variables, x, mutable=["cache"]), variables, jnp.zeros((4, 1, 768))


def of_keras(model, run, *inputs):
    def function(weights, *inputs):
        with keras.StatelessScope(list(zip(model.weights, weights, strict=True))):
            return run(*inputs)

    return function, [weight.value for weight in model.weights], *inputs


def t5():
    """An encoder and a decoder with relative positions; 256 and 64 tokens."""
    model = keras_hub.models.T5Backbone(4096, num_layers=2, num_heads=8, hidden_dim=512, intermediate_dim=1024)
    inputs = {name: jnp.ones((1, 256 if "encoder" in name else 64), "int32") for name in model.input}
    return of_keras(model, model, inputs)


def mistral_grad():
    """Value and gradient over 128 tokens, 8 heads over 2."""
    model = keras_hub.models.MistralBackbone(
        4096, num_layers=2, num_query_heads=8, num_key_value_heads=2, hidden_dim=512, intermediate_dim=1792
    )
    inputs = {name: jnp.ones((1, 128), "int32") for name in model.input}
    loss, *arguments = of_keras(model, lambda inputs: jnp.mean(jnp.sin(model(inputs))), inputs)
    return jax.value_and_grad(loss), *arguments


if __name__ == "__main__":
    for make in (flax_decode, t5, mistral_grad):
        function, *arguments = make()
        Path(sys.argv[1], f"{make.__name__}.mlir").write_text(jax.jit(function).lower(*arguments).as_text())
