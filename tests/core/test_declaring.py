"""Rules wait until they could match. That must save work, and never change the e-graph."""

import pytest
from mosaic import reshape, select_head

import eqsat
from eqsat.egraph import graph, presence

KERNELS = [select_head(8, "bf16"), select_head(4, "f32"), reshape("64x8x128xi8", "64x1024xi8")]


def saturated(text, monkeypatch):
    """The e-graph's size after each iteration, and how many rules were declared."""
    declared, compile_rewrite = [], graph.compile_rewrite
    with monkeypatch.context() as patch:
        patch.setattr(graph, "compile_rewrite", lambda *rule: declared.append(rule) or compile_rewrite(*rule))
        [unit] = eqsat.saturate(text)._egraphs.units
    return [iteration.nodes for iteration in unit.iterations], len(declared)


@pytest.mark.parametrize("text", KERNELS, ids=["bf16", "f32", "i8"])
def test_screening_guards_loses_no_node(text, monkeypatch):
    sizes, declared = saturated(text, monkeypatch)
    monkeypatch.setattr(presence, "screens", lambda rewrite: [])
    all_sizes, all_declared = saturated(text, monkeypatch)
    assert sizes == all_sizes
    assert declared < all_declared


LAYER = """func.func @{name}(%x: tensor<8x16xf32>) -> tensor<8x16xf32> {{
  %w = "tosa.const"() <{{values = dense_resource<{name}> : tensor<8x16xf32>}}> : () -> tensor<8x16xf32>
  %t = tosa.transpose %x {{perms = array<i32: 1, 0>}} : (tensor<8x16xf32>) -> tensor<16x8xf32>
  %u = tosa.transpose %t {{perms = array<i32: 1, 0>}} : (tensor<16x8xf32>) -> tensor<8x16xf32>
  %y = tosa.{operation} %u, %w : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  return %y : tensor<8x16xf32>
}}"""


def test_layers_that_differ_only_in_their_weights_share_one_saturation():
    layers = [LAYER.format(name=name, operation=op) for name, op in (("a", "add"), ("b", "add"), ("c", "sub"))]
    result = eqsat.optimize("\n".join(layers))
    a, b, c = result._egraphs.units
    assert a.iterations is b.iterations is not c.iterations
    assert result.mlir.splitlines()[1:-1] == [
        line for layer in layers for line in eqsat.optimize(layer).mlir.splitlines()[1:-1]
    ]
    assert "transpose" not in result.mlir
    assert "@b" in result.explain()
