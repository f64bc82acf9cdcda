"""The five rewrites that eqsat grew from, each on a few lines of Python. The last two need the extra `triton`."""

from dataclasses import replace

import numpy as np

import eqsat
from eqsat.extract.targets import TARGETS
from eqsat.tracing import from_block_scaled, program_id, shuffle, to_block_scaled

VMEM = "#tpu.memory_space<vmem>"


def tile_into_a_broadcasting_op():
    def bias_add(x, bias):
        wide = np.tile(bias, (64, 1))
        return np.maximum(x + wide, wide)

    return eqsat.optimize(eqsat.trace(bias_add, "tensor<64x256xf32>", "tensor<1x256xf32>"))


def extract_from_a_shuffle():
    def pick_a_row(a, b):
        return shuffle(a, b, [5, 0, -1, 3])[0]

    return eqsat.optimize(eqsat.trace(pick_a_row, "vector<4x8xf32>", "vector<2x8xf32>"))


def block_scaled_round_trip():
    def requantize(data, scales):
        return to_block_scaled(from_block_scaled(data, scales, "f32"), "f8E4M3FN")

    return eqsat.optimize(eqsat.trace(requantize, "tensor<8x64xf8E4M3FN>", "tensor<8x2xf8E8M0FNU>"))


def shape_cast_into_strided_stores():
    def split_heads(x, out):
        out[...] = x[...].reshape(16, 4, 128).astype("bf16")

    program = eqsat.trace(split_heads, f"memref<16x512xf32, {VMEM}>", f"memref<16x4x128xbf16, {VMEM}>")
    # Today's TPU compiler makes these stores by itself. This target stands for one that does not.
    return eqsat.optimize(program, replace(TARGETS["tpu-v5e"], fuses_reshapes=False))


def blockify():
    def scale(x, factor):
        x[program_id(0)] *= factor

    return eqsat.blockify(eqsat.trace(scale, "!tt.ptr<f32>", "f32"), 8)


if __name__ == "__main__":
    for rewrite in (
        tile_into_a_broadcasting_op,
        extract_from_a_shuffle,
        block_scaled_round_trip,
        shape_cast_into_strided_stores,
        blockify,
    ):
        result = rewrite()
        print(f"--- {rewrite.__name__}: cost {result.cost_before:,.0f} -> {result.cost_after:,.0f}\n{result.mlir}")
        print(*result.assumptions, result.launch or "")
