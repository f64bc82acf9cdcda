"""Twenty more plain kernels, of other shapes and mixes, with loops and grids. They are model-written."""

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl
from suite import Kernel, bf16, dot, f32, i8, i32, kernel, rms, whole


def gridded(body, inputs, outputs, steps):
    """Each array is cut along its first axis into `steps` blocks."""

    def block(shape, _):
        return pl.BlockSpec((shape[0] // steps, *shape[1:]), lambda step: (step,) + (0,) * (len(shape) - 1))

    def function(*arrays, interpret=False):
        return pl.pallas_call(
            body,
            out_shape=[jax.ShapeDtypeStruct(*output) for output in outputs],
            grid=(steps,),
            in_specs=[block(*each) for each in inputs],
            out_specs=[block(*each) for each in outputs],
            interpret=interpret,
            name="kernel",
        )(*arrays)

    return Kernel(function, inputs)


def qkv_split(qkv, q, k, v):
    fused = qkv[...]
    q[...], k[...], v[...] = fused[:, 0, :], fused[:, 1, :], fused[:, 2, :]


def head_in_loop(x, out):
    @pl.loop(0, 4)
    def _(step):
        rows = pl.ds(pl.multiple_of(step * 64, 64), 64)
        out[rows, :] = x[rows, :, :][:, 5, :].astype(f32) * 3


def values_per_head(p, v, out):
    values = v[...]
    for h in range(2):
        out[:, 128 * h : 128 * (h + 1)] = dot(p[h], values[:, h, :]).astype(bf16)


def head_softmax(x):
    heads = x.reshape(128, 4, 128)
    e = jnp.exp(heads - heads.max(-1, keepdims=True))
    return (e / e.sum(-1, keepdims=True)).reshape(128, 512)


def rope_heads(x, cos, sin):
    heads = x.astype(f32).reshape(64, 4, 128)
    turned = jnp.concatenate([-heads[..., 64:], heads[..., :64]], -1)
    return (heads * cos[:, None, :] + turned * sin[:, None, :]).reshape(64, 512).astype(bf16)


def quantize_heads(x, q):
    q[...] = jnp.clip(x[...].reshape(64, 16, 128) * 16, -127, 127).astype(i32).astype(i8)


def accumulate_transposed(a, b, out):
    out[...] = jnp.zeros_like(out)
    out[...] += dot(a[...].T, b[...])


KERNELS = {
    "qkv_split": kernel([((128, 4, 128), f32)], [((128, 128), f32)] * 3, qkv_split),
    "head_of_sixteen": kernel([((96, 16, 128), bf16)], [((96, 128), f32)], whole(lambda x: x.astype(f32)[:, 10, :])),
    "head_of_six": kernel([((64, 6, 128), f32)], [((64, 128), f32)], whole(lambda x: x[:, 4, :] + x[:, 1, :])),
    "wide_head": kernel([((128, 4, 256), bf16)], [((128, 256), bf16)], whole(lambda x: x[:, 2, :])),
    "head_in_loop": kernel([((256, 8, 128), bf16)], [((256, 128), f32)], head_in_loop),
    "head_in_grid": gridded(whole(lambda x: x[:, 1, :]), [((512, 4, 128), i8)], [((512, 128), i8)], 4),
    "kv_stack": kernel([((128, 128), bf16)] * 2, [((128, 2, 128), bf16)], whole(lambda k, v: jnp.stack([k, v], 1))),
    "token_major": kernel([((4, 128, 128), f32)], [((128, 4, 128), f32)], whole(lambda x: x.transpose(1, 0, 2))),
    "heads_to_lanes": kernel(
        [((8, 64, 128), bf16)], [((64, 1024), bf16)], whole(lambda x: x.transpose(1, 0, 2).reshape(64, 1024))
    ),
    "lanes_to_heads": gridded(
        whole(lambda x: (x.reshape(64, 4, 128).transpose(1, 0, 2) * 0.5).astype(bf16)),
        [((128, 512), f32)],
        [((8, 64, 128), bf16)],
        2,
    ),
    "values_per_head": kernel([((2, 32, 256), bf16), ((256, 2, 128), bf16)], [((32, 256), bf16)], values_per_head),
    "head_softmax": kernel([((128, 512), f32)], [((128, 512), f32)], whole(head_softmax)),
    "key_norm": kernel(
        [((128, 256), bf16)],
        [((128, 2, 128), bf16)],
        whole(lambda x: rms(x.reshape(128, 2, 128).astype(f32)).astype(bf16)),
    ),
    "rope_heads": kernel(
        [((64, 512), bf16), ((64, 128), f32), ((64, 128), f32)], [((64, 512), bf16)], whole(rope_heads)
    ),
    "quantize_heads": kernel([((64, 2048), f32)], [((64, 16, 128), i8)], quantize_heads),
    "head_gate": kernel(
        [((64, 768), f32), ((6, 128), f32)],
        [((64, 768), f32)],
        whole(lambda x, g: (x.reshape(64, 6, 128) * g).reshape(64, 768)),
    ),
    "transposed_gelu_slice": kernel(
        [((256, 384), f32)], [((128, 256), f32)], whole(lambda x: jax.nn.gelu(x.T)[128:256])
    ),
    "accumulate_transposed": kernel(
        [((256, 128), bf16), ((256, 256), bf16)], [((128, 256), f32)], accumulate_transposed
    ),
    "shift_rows": kernel(
        [((128, 256), f32)], [((128, 256), f32)], whole(lambda x: x + jnp.concatenate([x[:, 224:], x[:, :224]], 1))
    ),
    "concat_downcast": kernel(
        [((128, 256), f32), ((256, 128), f32)],
        [((128, 512), bf16)],
        whole(lambda a, b: jnp.concatenate([jnp.exp(a), b.T], 1).astype(bf16)),
    ),
}
