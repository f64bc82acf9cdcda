"""The manual's launch example, with stand-ins for Triton and PyTorch. benchmarks/triton/launching.py uses Triton."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import eqsat

ROOT = Path(__file__).parents[2]


def test_the_example_launches_what_it_blockified(tmp_path, monkeypatch):
    [example] = re.findall(r"^```py\n(.*?)^```$", (ROOT / "docs/triton.md").read_text(), re.MULTILINE | re.DOTALL)
    ttir = (ROOT / "tests/lifting/kernels/vector_add.ttir").read_text()
    triton = mock.MagicMock(cdiv=lambda count, block: -(-count // block))

    def warmup(*arguments, BLOCK, num_warps, grid):
        signature = dict(enumerate(["*fp32"] * 3 + ["i32", "constexpr"]))
        asm = {"ttir": ttir.replace("16", str(BLOCK))}
        return mock.Mock(asm=asm, src=mock.Mock(signature=signature), metadata=mock.Mock(num_warps=num_warps))

    def launcher(grid):
        return lambda *arguments: eqsat.evaluate(Path(triton.compile.call_args.args[0]), *arguments, grid=grid)

    triton.jit.return_value.warmup = warmup
    triton.compile.return_value.__getitem__.side_effect = launcher
    random = np.random.default_rng(0)
    torch = SimpleNamespace(
        rand=lambda count, device: random.random(count, np.float32), empty_like=np.zeros_like, equal=np.array_equal
    )
    for name, module in {"triton": triton, "triton.language": triton.language, "torch": torch}.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    np.testing.assert_array_equal(names["sums"], names["xs"] + names["ys"])
    assert triton.compile.call_args.kwargs["options"]["num_warps"] == 8
