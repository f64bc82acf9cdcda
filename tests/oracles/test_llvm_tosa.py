"""Our type table, and our output, against LLVM's TOSA validator."""

import os
import re
import runpy
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest

from eqsat.ir import Type
from eqsat.ir.elements import MXINT8, family
from eqsat.mlir import builds
from eqsat.mlir.conformance import TYPE_TABLE, needed_by

valid_tosa = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "valid_tosa.py")))
if os.environ.get("EQSAT_REQUIRE_LLVM") and not valid_tosa.OPT:
    pytest.fail("mlir-opt is missing: install Debian's mlir-22-tools", pytrace=False)
pytestmark = pytest.mark.skipif(not valid_tosa.OPT, reason="needs mlir-opt")

ELEMENTS = sorted({element for _, *elements in TYPE_TABLE for element in elements} | {"f64", "ui8"})
BINARY = r"add|sub|m..imum|pow|intdiv|.*_(shift|and|or|xor)|equal|greater.*"
SHAPES = {"reshape": [[1, 32, 32]], "tile": [[1] * 3], "slice": [[0] * 3, [1, 32, 32]], "pad": [[0] * 6]}


def one_op(name, source, result=None):
    """A function of that op and its constants."""
    name, result = name.removeprefix("tosa."), result or source
    x, y, zero = f"tensor<1x32x32x{source}>", f"tensor<1x32x32x{result}>", f"tensor<1x{source}>"
    mask, scales = "tensor<1x32x32xi1>", "tensor<1x32x1xf8E8M0FNU>"
    operands = {"select": [mask, x, x], "cast_from_block_scaled": [x, scales], "const": []}.get(name, [x])
    operands *= 2 if re.fullmatch(f"{BINARY}|mul|matmul|concat", name) else 1
    results = {"cast_to_block_scaled": f"{y}, {scales}", "concat": y.replace("<1x", "<2x")}.get(name, y)
    results = mask if re.fullmatch("equal|greater.*", name) else results
    zeros = {"mul": ["tensor<1xi8>"], "negate": [zero] * 2, "matmul": [zero] * 2, "pad": [zero]}.get(name, [])
    number = "1.0" if source == "f8E8M0FNU" else "0.0" if family(source) == "float" else "0"
    constants = [
        (f"const_shape {{values = dense<{each}> : tensor<{len(each)}xindex>}}", f"!tosa.shape<{len(each)}>")
        for each in SHAPES.get(name, [])
    ] + [(f"const {{values = dense<{0 if name == 'mul' else number}> : {each}}}", each) for each in zeros]
    attributes = {
        "clamp": f"min_val = {number} : {source}, max_val = {number} : {source}",
        "const": f"values = dense<{number}> : {y}",
        "transpose": "perms = array<i32: 0, 2, 1>",
        "arithmetic_right_shift": "round = true",
        "cast_to_block_scaled": "block_size = #tosa.block_size<BLOCK_SIZE_32>",
        "cast_from_block_scaled": "block_size = #tosa.block_size<BLOCK_SIZE_32>",
    }.get(name, "axis = 0 : i32" if re.match("reduce|reverse|concat", name) else "")
    types = operands + [type for _, type in constants]
    arguments = ", ".join(f"%{at}: {type}" for at, type in enumerate(operands))
    lines = [
        f'%{at} = "tosa.{op.replace(" ", '"() ', 1)} : () -> {type}'
        for at, (op, type) in enumerate(constants, len(operands))
    ]
    taken = ", ".join(f"%{at}" for at in range(len(types)))
    op = f'"tosa.{name}"({taken}) {{{attributes}}} : ({", ".join(types)}) -> ({results})'
    return f"func.func @f({arguments}) {{ {' '.join(lines)} {op} return }}"


@pytest.mark.soak
def test_the_type_table_is_the_validators():
    ir, context = builds.new_context(False, "")
    programs = {}
    for name, count in {name: len(elements) for name, *elements in TYPE_TABLE}.items():
        for elements in product(ELEMENTS, repeat=count):
            try:
                ir.Module.parse(text := one_op(name, *elements), context)
                programs[name, *elements] = text
            except ir.MLIRError:
                pass
    assert TYPE_TABLE.keys() - programs.keys() == {("tosa.const", MXINT8)}  # it has no literal
    invalid = valid_tosa.complaints(list(programs.values()))
    valid = [signature for number, signature in enumerate(programs) if number not in invalid]
    assert set(valid) == TYPE_TABLE.keys() & programs.keys()
    for feature in valid_tosa.LACKS:
        rejected = valid_tosa.complaints([programs[each] for each in valid], feature)
        assert {valid[number] for number in rejected} == {each for each in valid if feature in TYPE_TABLE[each]}


def test_the_level_is_the_validators():
    cases = [(1, (1,) * rank, "f32") for rank in (6, 7)] + [(count, (1,), "f32") for count in (64, 65)]
    cases += [(1, (2**bits - less,), each) for bits, each in ((29, "f32"), (31, "i8"), (31, "i1")) for less in (0, 1)]
    programs, ours = [], set()
    for number, (count, shape, element) in enumerate(cases):
        part, whole = Type("tensor", element, shape), Type("tensor", element, (shape[0] * count, *shape[1:]))
        types = f"({', '.join([str(part)] * count)}) -> {whole}"
        op = f"tosa.concat {', '.join(['%x'] * count)} {{axis = 0 : i32}} : {types}"
        programs.append(f"func.func @f(%x: {part}) {{ {op} return }}")
        ours |= {number} if "level none" in needed_by("tosa.concat", [part] * count, [whole]) else set()
    assert valid_tosa.complaints(programs, "level none").keys() == ours == {1, 3, 4, 6, 8}


@pytest.mark.soak
@pytest.mark.parametrize("programs", [valid_tosa.cast_chains, lambda: valid_tosa.random_programs(0, 60)])
def test_valid_tosa_stays_valid(programs):
    valid, changed, faults = valid_tosa.search(list(programs()))
    assert valid > 50
    assert changed > 20
    assert not faults


def test_the_search_finds_an_op_outside_the_table_without_our_guard():
    programs = [path.read_text() for path in (Path(__file__).parents[1] / "faults").glob("tosa_has_no_*.mlir")]
    assert len(valid_tosa.search(programs, guarded=False)[2]) == len(programs) == 4
