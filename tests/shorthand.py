"""A short way to write test programs. TOSA's own syntax spends most of its text on types that are already known.

A TOSA line is `%y = tosa.op %x, [1, 2], 0.5:1xf32 {attributes} -> 2x3xf32`. A list is a shape operand, and
`value:type` is a constant tensor. Any other line is MLIR as it is, and the last one names the results.
"""

import re

from programs import op_names

import eqsat
from eqsat.ir import check_types

_TOSA = re.compile(r"(.+?) = (tosa\.\w+) (.*?)\s*(\{.*\})? -> (.+)")
_OPERAND = re.compile(r"(?:\[.*?\]|[-\w.]+):\S+?(?=,|$)|\[.*?\]|%\w+")


def tosa(arguments, *lines):
    types = {name: f"tensor<{type}>" for name, type in re.findall(r"(%\w+): (\S+?)(?=,|$)", arguments)}
    signature, body = ", ".join(f"{name}: {type}" for name, type in types.items()), []

    def operand(text):
        name = text if text.startswith("%") else f"%c{len(body)}"
        if ":" in text:
            values, _, type = text.partition(":")
            types[name] = f"tensor<{type}>"
            body.append(f'{name} = "tosa.const"() <{{values = dense<{values}> : {types[name]}}}> : () -> {types[name]}')
        elif text.startswith("["):
            count = text.count(",") + 1
            types[name] = f"!tosa.shape<{count}>"
            body.append(
                f"{name} = tosa.const_shape {{values = dense<{text}> : tensor<{count}xindex>}} : () -> {types[name]}"
            )
        return name

    for line in lines[:-1]:
        if found := _TOSA.fullmatch(line):
            results, op, operands, attributes, shapes = found.groups()
            names = list(map(operand, _OPERAND.findall(operands)))
            made = [f"tensor<{each}>" for each in shapes.split(", ")]
            types.update(zip(results.split(", "), made, strict=True))
            taken = ", ".join(types[name] for name in names)
            line = f"{results} = {op} {', '.join(names)} {attributes or ''} : ({taken}) -> ({', '.join(made)})"
        else:
            types[line.split()[0]] = line.split()[-1]
        body.append(line)
    return function(signature, *body, f"{lines[-1]} : {', '.join(types[name] for name in lines[-1].split(', '))}")


def function(signature, *lines):
    """In any of its text, `<2xf32>` after a space is a vector."""
    text = "\n".join(
        [f"func.func @f({signature}) -> ({lines[-1].partition(' : ')[2]}) {{", *lines[:-1], f"return {lines[-1]}", "}"]
    )
    return re.sub(r"(?<=[ (])<(?=(\d|\[\d|[fi]\d))", "vector<", text)


def assert_becomes(source, expected, numerics="standard", runs=True):
    """`expected` names the ops that are left, in any order and without their dialects."""
    result = eqsat.optimize(source, numerics=numerics)
    check_types(result.program.body)
    assert sorted(name.partition(".")[2] for name in op_names(result.mlir)) == sorted(expected.split()), result.mlir
    if runs:
        report = result.check()
        assert report, str(report)
    return result
