"""Buffers that are declared distinct."""

import dataclasses
import subprocess
import sys

import pytest

import eqsat
from eqsat.egraph.rules import Rule

VMEM = "memref<8x128xf32, #tpu.memory_space<vmem>>"
SMEM = "memref<8x128xf32, #tpu.memory_space<smem>>"


def reloading(first="memref<8xf32>", second="memref<8xf32>", at="%i", prelude="", stored="%b"):
    return f"""
    func.func @f(%i: index, %a: {first}, %b: {second}, %c: {first}, %x: f32) -> (f32, f32) {{
      {prelude}
      %0 = memref.load %a[{at}] : {first}
      memref.store %x, {stored}[{at}] : {second}
      %1 = memref.load %a[{at}] : {first}
      return %0, %1 : f32, f32
    }}"""


def loads(text, may_alias):
    result = eqsat.optimize(eqsat.parse(text, may_alias=may_alias))
    assert result.check()
    return result.mlir.count("memref.load")


@pytest.mark.parametrize(
    ("may_alias", "count"), [(None, 2), ([], 1), ([(1, 2)], 2), ([(1, 3)], 1), ([(1, 3), (3, 2)], 2)]
)
def test_a_load_passes_only_a_store_to_a_distinct_buffer(may_alias, count):
    assert loads(reloading(), may_alias) == count


def test_memory_spaces_and_allocations_need_no_declaration():
    assert loads(reloading(SMEM, VMEM, "%i, %i"), None) == 1
    assert loads(reloading(SMEM, SMEM, "%i, %i"), None) == 2
    assert loads(reloading(prelude="%new = memref.alloca() : memref<8xf32>", stored="%new"), None) == 1


@pytest.mark.parametrize(("viewed", "count"), [("%a", 2), ("%c", 1)])
def test_a_view_is_its_buffers_memory(viewed, count):
    other = VMEM.replace("f32", "i32")
    views = f"""%w = tpu.memref_bitcast {viewed} : {VMEM} -> {other}
      %v = tpu.memref_bitcast %w : {other} -> {VMEM}"""
    assert loads(reloading(VMEM, VMEM, "%i, %i", views, "%v"), []) == count


def test_a_buffer_of_unknown_origin_may_be_any():
    chosen = "%p = arith.cmpf olt, %x, %x : f32\n %v = arith.select %p, %b, %a : memref<8xf32>"
    assert loads(reloading(prelude=chosen, stored="%v"), []) == 2


def test_the_modules_own_calls_may_pass_a_buffer_twice():
    caller = """
    func.func @g(%i: index, %a: memref<8xf32>, %x: f32) {
      %0:2 = call @f(%i, %a, %a, %a, %x) : (index, memref<8xf32>, memref<8xf32>, memref<8xf32>, f32) -> (f32, f32)
      return
    }"""
    assert loads(reloading() + caller, []) == 2


def test_the_checkers_overlap_buffers_that_may_alias():
    true = eqsat.default_rules()["load_past_other_buffer"].rewrites[0]
    assert not eqsat.check_rule(false := Rule(lambda: dataclasses.replace(true, guards={})), instances=60)
    assert not eqsat.optimize(eqsat.parse(reloading(), may_alias=[(1, 2)]), rules=[false]).check()
    assert eqsat.optimize(eqsat.parse(reloading(), may_alias=[(1, 3)]), rules=[false]).check()


@pytest.mark.parametrize(
    ("may_alias", "message"), [([(0, 1)], "argument 0 of @f .* its buffers are 1, 2, 3"), ((1, 2), "takes groups")]
)
def test_a_wrong_declaration_is_refused(may_alias, message):
    with pytest.raises(eqsat.EqsatError, match=message):
        eqsat.parse(reloading(), may_alias=may_alias)


def test_the_command_line_declares_them():
    command = [sys.executable, "-m", "eqsat", "opt", "--may-alias", "none", "--check"]
    assert subprocess.check_output(command, input=reloading(), text=True).count("memref.load") == 1
