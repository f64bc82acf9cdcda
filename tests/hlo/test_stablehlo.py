"""StableHLO as JAX and torch-mlir print it: what is read, what is kept, and that XLA gives the same results."""

import io

import numpy as np
import pytest
from xla import jax, run_in_xla

import eqsat
from eqsat.ir import ops
from eqsat.mlir import builds

jnp, lax = jax.numpy, jax.lax
X = np.arange(24, dtype=np.float32).reshape(4, 6) / 4 - 2
IMAGE, KERNEL = X.reshape(1, 2, 3, 4), X.reshape(2, 2, 2, 3)


def lowered(function, *arguments):
    return jax.jit(function, keep_unused=True).lower(*arguments).as_text()


def optimized(text, *arguments):
    """The output, once XLA and `check` have each found that it gives what the input does."""
    result = eqsat.optimize(text)
    for found, expected in zip(run_in_xla(result.mlir, arguments), run_in_xla(text, arguments), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    report = result.check(seconds=0.5)
    assert report, str(report)
    return result.mlir


def through(function, *arguments):
    return optimized(lowered(function, *arguments), *arguments)


def main(*lines, signature="(%x: tensor<4x6xf32>) -> tensor<4x6xf32>"):
    return f"func.func @main{signature} {{\n{'\n'.join(lines)}\n}}"


def kinds(text):
    return [op.kind for op in eqsat.parse(text).functions["main"].blocks[0].ops[:-1]]


TWICE = lambda x: (-x.T).T  # noqa: E731
MODELLED = {
    "layout": lambda x: (jnp.flip(x)[::2, 1::3], jnp.tile(x, (2, 1)), jnp.stack([x, x, x]), jnp.roll(x, 2, 1)),
    "pad": lambda x: (jnp.pad(x, 1), lax.pad(x, 7.0, [(-1, 2, 0), (1, -2, 2)])),
    "integers": lambda x: (x.astype(int) // 0, x.astype(int) << 33, (x * 1e30).astype(int), x.astype("uint8") % 3),
    "choices": lambda x: (jnp.where(x > 0, x, 1), lax.select(x[0, 0] < 0, x, -x), lax.clamp(-1.0, x, 1.0)),
    "reductions": lambda x: (x.sum(0), x.max(), (x > 0).all(1), x.astype(int).prod((0, 1)), jnp.square(x).min(1)),
    "products": lambda x: (x @ x.T, jnp.einsum("ab,ac->acb", x, x, precision="highest"), jnp.convolve(x[0], x[1])),
    "boxes": lambda x: (
        lax.dynamic_slice(x, (x[3, 5].astype(int), 1), (2, 3)),
        lax.dynamic_update_slice(x, x[:1], (9, 0)),
    ),
    "loops": lambda x: lax.scan(lambda total, row: (total + row, total), x[0], x),
    "branches": lambda x: [lax.switch(x[0, 0].astype(int) * n, [jnp.abs, jnp.negative], x) for n in (0, -1, -5, 1)],
}


@pytest.mark.parametrize("name", MODELLED)
def test_the_interpreter_gives_what_xla_does(name):
    text = lowered(MODELLED[name], X)
    for found, expected in zip(eqsat.evaluate(text, X), run_in_xla(text, [X]), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    optimized(text, X)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: jax.jit(jax.jit(lambda x: -x.T))(x).T,
        lambda x: lax.fori_loop(0, 3, lambda _, x: TWICE(x), x),
        lambda x: lax.cond(x[0, 0] > 0, TWICE, lambda x: TWICE(x + x), x),
        lambda x: jax.checkpoint(TWICE)(x),
        lambda x: lax.conv_general_dilated(
            x.reshape(1, 2, 3, 4).transpose(0, 3, 1, 2), KERNEL.reshape(3, 4, 2, 1), (1, 1), "SAME"
        ).transpose(0, 2, 3, 1),
        lambda x: lax.dynamic_slice(x.T, (x[3, 5].astype(int), 0), (2, 3)).T,
        lambda x: lax.dynamic_update_slice(x.T, -x[:, :2].T, (x[3, 5].astype(int), 0)).T,
        lambda x: lax.pad(x.T, 1.0, [(-1, 2, 1), (0, 1, 0)]).T,
        lambda x: x.reshape(2, 3, 4).T.sum(1).T,
    ],
    ids=["call", "while", "case", "checkpoint", "convolution", "slice", "update", "pad", "reduce"],
)
def test_transposes_cancel_through(function):
    assert "stablehlo.transpose" not in through(function, X)


def test_a_pad_goes_into_a_convolution_only_if_it_is_of_zeros():
    def padded(value):
        amounts = [(0, 0), (0, 0), (1, 2), (0, 1)]
        return lambda x, kernel: lax.conv(jnp.pad(x, amounts, constant_values=value), kernel, (1, 2), "SAME")

    assert "stablehlo.pad" not in through(padded(0), IMAGE, KERNEL)
    assert "stablehlo.pad" in through(padded(1), IMAGE, KERNEL)


def test_calls_stay_where_nothing_is_gained():
    text = lowered(lambda x: jax.jit(lambda x: jnp.exp(x))(x), X)
    assert "call @" in text and eqsat.optimize(text).mlir == text


def test_a_large_function_with_several_callers_is_optimized_by_itself():
    @jax.jit
    def layer(x):
        for _ in range(30):
            x = jnp.abs(TWICE(x)) - x
        return x

    text = through(lambda x: layer(layer(x)), X)
    assert text.count("call @layer") == 2 and "transpose" not in text


def test_a_function_that_another_op_names_stays():
    text = """
    func.func private @twice(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
      %0 = stablehlo.negate %x : tensor<4x6xf32>
      %1 = stablehlo.negate %0 : tensor<4x6xf32>
      return %1 : tensor<4x6xf32>
    }""" + main(
        "%0 = call @twice(%x) : (tensor<4x6xf32>) -> tensor<4x6xf32>",
        '%1 = stablehlo.composite "my.op" %0 {decomposition = @twice} : (tensor<4x6xf32>) -> tensor<4x6xf32>',
        "return %1 : tensor<4x6xf32>",
    )
    output = optimized(text, X)
    assert "func.func private @twice" in output and "call @" not in output


@pytest.mark.parametrize(
    "op",
    [
        'stablehlo.negate %0 {mhlo.sharding = "{replicated}"} : tensor<4x6xf32>',
        'stablehlo.negate %0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"a"}, {}]>]>} : tensor<4x6xf32>',
        'sdy.sharding_constraint %0 <@mesh, [{"a"}, {}]> : tensor<4x6xf32>',
        "stablehlo.custom_call @mine(%0) {has_side_effect = true} : (tensor<4x6xf32>) -> tensor<4x6xf32>",
        "stablehlo.optimization_barrier %0 : tensor<4x6xf32>",
    ],
    ids=["mhlo", "sdy", "constraint", "custom-call", "barrier"],
)
def test_what_the_user_asked_for_is_kept_in_its_layout(op):
    text = 'sdy.mesh @mesh = <["a"=2]>\n' + main(
        "%0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<6x4xf32>) -> tensor<4x6xf32>",
        f"%1 = {op}",
        "%2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>",
        "%3 = stablehlo.negate %2 : tensor<6x4xf32>",
        "%4 = stablehlo.negate %3 : tensor<6x4xf32>",
        "return %4 : tensor<6x4xf32>",
        signature="(%x: tensor<6x4xf32> {tf.aliasing_output = 0 : i32}) -> tensor<6x4xf32>",
    )
    output = eqsat.optimize(text).mlir
    assert op in output and "tf.aliasing_output" in output and "negate %2" not in output
    assert output.count("stablehlo.transpose") == 2


DOT = "stablehlo.dot_general %x, %x, batching_dims = [0, 1] x [0, 1], contracting_dims = [] x [], {} : {}"
ALGORITHM = (
    "algorithm = <lhs_precision_type = {}, rhs_precision_type = {}, accumulation_type = f32, lhs_component_count = 1,"
    " rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>"
)
BINARY = "(tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>"
ACCURACY = (
    "stablehlo.exponential %x {{result_accuracy = #stablehlo.result_accuracy<"
    "mode = #stablehlo.result_accuracy_mode<{}>>}} : tensor<4x6xf32>"
)


@pytest.mark.parametrize(
    ("op", "is_modelled"),
    [
        (DOT.format("precision = [HIGH, HIGH]", BINARY), True),
        (DOT.format("precision = [HIGH, DEFAULT]", BINARY), False),
        (DOT.format(ALGORITHM.format("bf16", "bf16"), BINARY), True),
        (DOT.format(ALGORITHM.format("f8E4M3FN", "f8E5M2"), BINARY), False),
        (ACCURACY.format("DEFAULT"), True),
        (ACCURACY.format("HIGHEST"), False),
        (f"chlo.broadcast_add %x, %x : {BINARY}", True),
    ],
)
def test_only_what_is_fully_understood_is_modelled(op, is_modelled):
    [kind] = kinds(main(f"%0 = {op}", "return %0 : tensor<4x6xf32>"))
    assert isinstance(kind, ops.Opaque) != is_modelled


def test_a_total_order_tells_the_zeros_apart():
    text = main(
        "%0 = stablehlo.negate %x : tensor<2xf32>",
        "%1 = stablehlo.compare LT, %0, %x, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>",
        "%2 = stablehlo.compare LT, %0, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>",
        "return %1, %2 : tensor<2xi1>, tensor<2xi1>",
        signature="(%x: tensor<2xf32>) -> (tensor<2xi1>, tensor<2xi1>)",
    )
    x = np.array([0, 1], np.float32)
    assert np.array(eqsat.evaluate(text, x)).tolist() == [[True, True], [False, True]]
    optimized(text, x)


def test_torch_mlir_s_spelling():
    text = main(
        "%n = arith.constant dense<4> : tensor<1xi64>",
        "%shape = stablehlo.constant dense<[4, 6]> : tensor<2xi64>",
        "%w = stablehlo.constant dense_resource<weights> : tensor<1x1xf32>",
        "%0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi64>) -> tensor<4xf32>",
        "%1 = stablehlo.dynamic_broadcast_in_dim %0, %shape, dims = [0]",
        "  : (tensor<4xf32>, tensor<2xi64>) -> tensor<4x6xf32>",
        "%2 = stablehlo.broadcast_in_dim %w, dims = [0, 1] : (tensor<1x1xf32>) -> tensor<6x6xf32>",
        "%3 = stablehlo.dot %x, %2 : (tensor<4x6xf32>, tensor<6x6xf32>) -> tensor<4x6xf32>",
        "%4 = stablehlo.add %1, %3 : tensor<4x6xf32>",
        "%5 = stablehlo.convert %4 : tensor<4x6xf32>",
        "return %5 : tensor<4x6xf32>",
    )
    text += '\n{-# dialect_resources: { builtin: { weights: "0x0400000000004040" } } #-}'
    assert sum(isinstance(kind, ops.Opaque) for kind in kinds(text)) == 1
    output = eqsat.optimize(text).mlir
    assert "stablehlo.convert" not in output and '"0x0400000000004040"' in output
    optimized(text.replace("dense_resource<weights>", "dense<3.0>"), X)  # XLA itself takes no resource


def as_bytecode(text):
    stream = io.BytesIO()
    builds.parse(text).module.operation.write_bytecode(stream)
    return stream.getvalue()


def as_generic(text):
    return builds.parse(text).module.operation.get_asm(print_generic_op_form=True)


def as_portable(_):
    return jax.export.export(jax.jit(TWICE))(X).mlir_module_serialized


@pytest.mark.parametrize("save", [as_bytecode, as_generic, as_portable, lambda text: text.replace("\n", "\r\n")])
def test_however_it_is_saved(save):
    output = eqsat.optimize(save(lowered(TWICE, X))).mlir
    assert "stablehlo.transpose" not in output
    np.testing.assert_array_equal(run_in_xla(output, [X])[0], -X)


@pytest.mark.parametrize("save", [as_bytecode, as_portable])
def test_damaged_bytecode_is_refused(save):
    with pytest.raises(eqsat.EqsatError, match="cannot read this MLIR bytecode"):
        eqsat.parse(save(lowered(TWICE, X))[:-20])


def test_stablehlo_beside_a_dialect_that_jaxlib_lacks():
    text = main(
        "%0 = stablehlo.negate %x : tensor<4x6xf32>",
        "%1 = stablehlo.negate %0 : tensor<4x6xf32>",
        "%2 = tosa.abs %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>",
        "return %2 : tensor<4x6xf32>",
    )
    assert "negate" not in eqsat.optimize(text).mlir


def test_comments_and_locations_name_no_dialect():
    text = main(
        "// %0 = tosa.abs %x",
        '%0 = stablehlo.fma %x, %x, %x : tensor<4x6xf32> loc("linalg.norm"("util.py":1:1))',
        "return %0 : tensor<4x6xf32>",
    )
    assert kinds(text) == [ops.Ternary("fma", "f32")]


PRODUCTS = {
    "transposed weights": lambda x: x @ (x + 1).T,
    "transposed result": lambda x: (x @ x.reshape(6, 4)).T,
    "repeated heads": lambda x: jnp.einsum("hd,hdn->hn", x, jnp.repeat(x.reshape(2, 6, 2), 2, 0)),
    "merged batches": lambda x: x.reshape(2, 2, 3, 2).transpose(1, 0, 3, 2).reshape(4, 2, 3) @ x.reshape(4, 3, 2),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_product_takes_in_its_views(name):
    text = lowered(PRODUCTS[name], X)
    result = eqsat.optimize(text)
    assert result.cost_after < result.cost_before
    optimized(text, X)
