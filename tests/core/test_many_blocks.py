"""Work grows in step with the number of blocks. It is counted, not timed."""

import sys

import pytest
from iree.compiler import ir

import eqsat

BODIES = {
    "constants lead to each other": "%a{i} = arith.addi %one{i}, %k{i} : i32",
    "sums lead to each other": "%s{i} = arith.addi %x, %k{i} : i32  %a{i} = arith.addi %s{i}, %one{i} : i32",
}


def chain(body, count):
    block = f"""^b{{i}}(%v{{i}}: i32):
      %k{{i}} = arith.constant {{i}} : i32
      %one{{i}} = arith.constant 1 : i32
      {body}
      %m{{i}} = arith.xori %v{{i}}, %a{{i}} : i32
      cf.br ^b{{j}}(%m{{i}} : i32)"""
    blocks = "\n".join(block.format(i=i, j=i + 1) for i in range(2, count + 2))
    return f"func.func @f(%x: i32) -> i32 {{ cf.br ^b2(%x : i32) {blocks} ^b{count + 2}(%r: i32): return %r : i32 }}"


def choices_for_each_node(text):
    saturation, count = eqsat.saturate(text), 0

    def profiler(frame, event, _):
        nonlocal count
        count += event == "call" and frame.f_code.co_name == "_choice"

    sys.setprofile(profiler)
    try:
        result = saturation.extract()
    finally:
        sys.setprofile(None)
    [unit] = saturation._egraphs.units
    return count / sum(map(len, unit.snapshot.nodes)), result


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_blocks_do_not_weigh_each_others_nodes(body, monkeypatch):
    monkeypatch.setattr("eqsat.extract.scoping._SHARES", 4)  # so that few blocks are many
    (few, _), (many, result) = (choices_for_each_node(chain(body, count)) for count in (20, 80))
    assert 0 < many < 1.5 * few
    assert result.mlir.count("arith.addi") <= 80 * body.count("%s{i} =")
    assert eqsat.evaluate(result.program, 7) == eqsat.evaluate(chain(body, 80), 7)


def test_a_jump_does_not_search_its_region(monkeypatch):
    compared, equal = [], ir.Block.__eq__
    monkeypatch.setattr(ir.Block, "__eq__", lambda *pair: compared.append(1) or equal(*pair))
    eqsat.parse(chain(BODIES["constants lead to each other"], 200))
    assert 0 < len(compared) < 20 * 200
