import subprocess
import sys

SCRIPT = """
import eqsat
eqsat.parse("func.func @f(%x: tensor<f32>) { %y = stablehlo.abs %x : tensor<f32> return }")
from jaxlib.mlir.dialects.sdy import TensorShardingPerValueAttr
"""


def test_reading_stablehlo_before_jax_is_imported_leaves_jax_whole():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
