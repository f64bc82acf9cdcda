"""Effects stay one chain, and each load sees the memory that it saw."""

import pytest
from programs import assert_same_behaviour, op_names, optimized

import eqsat


def kernel(*lines, results=()):
    def spelled(line):
        is_access = line.startswith("vector.store") or "vector.load" in line
        return line + (" : memref<8xi32>, vector<4xi32>" if is_access else "")

    types = ", ".join(["vector<4xi32>"] * len(results))
    body = "\n".join(map(spelled, lines))
    return f"""
    func.func @f(%a: memref<8xi32>, %b: memref<8xi32>, %x: vector<4xi32>, %y: vector<4xi32>, %i: index) -> ({types}) {{
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      {body}
      return {", ".join(results)} {":" * bool(results)} {types}
    }}"""


def test_an_overwritten_store_is_dropped():
    assert op_names(optimized(kernel("vector.store %x, %a[%c0]", "vector.store %y, %a[%c0]"))) == ["vector.store"]


def test_a_stored_value_is_forwarded_past_a_disjoint_store():
    source = kernel("vector.store %x, %a[%c0]", "vector.store %y, %a[%c4]", "%v = vector.load %a[%c0]", results=["%v"])
    assert op_names(optimized(source)) == ["vector.store", "vector.store"]


@pytest.mark.parametrize("place", ["%a[%c2]", "%a[%i]", "%b[%c0]"])
def test_a_load_between_two_stores_keeps_the_first(place):
    source = kernel("vector.store %x, %a[%c0]", f"%v = vector.load {place}", "vector.store %y, %a[%c0]", results=["%v"])
    output = optimized(source)
    assert op_names(output) == ["vector.store", "vector.load", "vector.store"]
    assert_same_behaviour(source, output, alias=[(0, 1)])


def test_a_gain_elsewhere_is_still_taken_when_a_dead_store_must_stay():
    source = kernel(
        "vector.store %x, %a[%c0]",
        "%v = vector.load %b[%c0]",
        "vector.store %y, %a[%c0]",
        "%w = vector.shuffle %v, %x [0, 1, 2, 3] : vector<4xi32>, vector<4xi32>",
        results=["%w"],
    )
    assert op_names(optimized(source)) == ["vector.store", "vector.load", "vector.store"]


def test_two_buffers_may_be_one():
    source = kernel("vector.store %x, %a[%c0]", "vector.store %y, %b[%c0]", "%v = vector.load %a[%c0]", results=["%v"])
    assert_same_behaviour(source, optimized(source), alias=[(0, 1)])


def test_a_narrowed_load_stays_before_the_store_that_ends_its_state():
    source = kernel(
        "%v = vector.load %a[%c0]",
        "vector.store %x, %a[%c0]",
        "%p = vector.extract_strided_slice %v {offsets = [1], sizes = [1], strides = [1]}"
        " : vector<4xi32> to vector<1xi32>",
        "%w = vector.broadcast %p : vector<1xi32> to vector<4xi32>",
        results=["%w"],
    )
    names = op_names(optimized(source))
    assert "vector.extract_strided_slice" not in names
    assert "load" in names[0]


def test_saving_and_restoring_does_not_lose_the_load_in_between():
    source = kernel(
        "%saved = vector.load %a[%c0]",
        "vector.store %x, %a[%c0]",
        "%v = vector.load %b[%c2]",
        "vector.store %saved, %a[%c0]",
        results=["%v"],
    )
    assert_same_behaviour(source, optimized(source), alias=[(0, 1)])


def test_an_unknown_op_is_a_barrier():
    source = kernel(
        "vector.store %x, %a[%c0]",
        '"dma.wait"() : () -> ()',
        "%v = vector.load %a[%c0]",
        '"dma.start"() : () -> ()',
        "vector.store %v, %a[%c0]",
    )
    names = ["vector.store", "dma.wait", "vector.load", "dma.start", "vector.store"]
    assert op_names(eqsat.optimize(source).mlir) == names


def test_a_masked_tail_may_reach_past_the_end():
    store = "vector.maskedstore %a[%c6], {}, %x : memref<8xi32>, vector<4xi1>, vector<4xi32>"
    head = [
        "%c6 = arith.addi %c2, %c4 : index",
        "%two = arith.constant dense<[true, true, false, false]> : vector<4xi1>",
    ]
    assert op_names(optimized(kernel(*head, store.format("%two")))) == ["vector.maskedstore"]
    undefined = kernel(
        "%c6 = arith.constant 6 : index", "%all = arith.constant dense<true> : vector<4xi1>", store.format("%all")
    )
    assert op_names(eqsat.optimize(undefined).mlir) == ["vector.maskedstore"]
