"""Programs of shapes that hurt an e-graph, and some that are past a stated limit."""

import random

T = "tensor<8x8xi32>"


def function(arguments, result, lines):
    return f"func.func @f({arguments}) -> {result} {{\n" + "\n".join(lines) + "\n}\n"


def binary(name, result, one, other):
    return f"{result} = tosa.{name} {one}, {other} : ({T}, {T}) -> {T}"


def transpose(result, operand):
    return f"{result} = tosa.transpose {operand} {{perms = array<i32: 1, 0>}} : ({T}) -> {T}"


def chain(depth=50_000):
    steps = [
        transpose(f"%v{i + 1}", f"%v{i}")
        if i % 5 == 0
        else binary(("sub", "maximum")[i % 2], f"%v{i + 1}", f"%v{i}", "%k")
        for i in range(depth)
    ]
    return function(f"%v0: {T}, %k: {T}", T, [*steps, f"return %v{depth} : {T}"])


def diamond(depth=80):
    lines = []
    for i in range(depth):
        lines += [transpose(f"%l{i}", f"%v{i}"), binary("sub", f"%r{i}", f"%v{i}", "%k")]
        lines += [binary("maximum", f"%v{i + 1}", f"%l{i}", f"%r{i}")]
    return function(f"%v0: {T}, %k: {T}", T, [*lines, f"return %v{depth} : {T}"])


def sums(count=1000):
    arguments = ", ".join(f"%a{i}: {T}" for i in range(count))
    lines = [binary("add", f"%v{i + 1}", *[f"%v{i}", f"%a{i}"][:: (-1) ** i]) for i in range(count)]
    return function(f"%v0: {T}, {arguments}", T, [*lines, f"return %v{count} : {T}"])


def concat(count=4096):
    whole, names = f"tensor<{8 * count}x8xi32>", [f"%a{i}" for i in range(count)]
    joined = f"%j = tosa.concat {', '.join(names)} {{axis = 0 : i32}} : ({', '.join([T] * count)}) -> {whole}"
    lines = [joined, f"%r = tosa.abs %j : ({whole}) -> {whole}", f"return %r : {whole}"]
    return function(", ".join(f"{name}: {T}" for name in names), whole, lines)


def shuffle(lanes=4096):
    type, draw = f"vector<{lanes}xf32>", random.Random(0)
    lines = [
        f"%v{i + 1} = vector.shuffle %v{i}, %v{i} {draw.sample(range(2 * lanes), lanes)} : {type}, {type}"
        for i in range(4)
    ]
    return function(f"%v0: {type}", type, [*lines, f"return %v4 : {type}"])


def splat():
    type = "tensor<1000000x1000000xf32>"
    lines = [
        f'%c = "tosa.const"() <{{values = dense<2.0> : {type}}}> : () -> {type}',
        f"%t = tosa.transpose %c {{perms = array<i32: 1, 0>}} : ({type}) -> {type}",
        f"%r = tosa.add %t, %c : ({type}, {type}) -> {type}",
    ]
    return function("", type, [*lines, f"return %r : {type}"])


def weights(megabytes=200, count=50):
    size = megabytes * 10**6 // count
    type, draw, lines = f"tensor<{size // 4}xf32>", random.Random(0), []
    for i in range(count):
        lines.append(
            f'%w{i} = "tosa.const"() <{{values = dense<"0x{draw.randbytes(size).hex()}"> : {type}}}> : () -> {type}'
        )
        lines.append(f"%i{i} = tosa.identity %v{i} : ({type}) -> {type}")
        lines.append(f"%v{i + 1} = tosa.add %i{i}, %w{i} : ({type}, {type}) -> {type}")
    return function(f"%v0: {type}", type, [*lines, f"return %v{count} : {type}"])


def deep_nest(depth=100_000):
    return function("%p: i1", "()", ["scf.if %p {"] * depth + ["}"] * depth + ["return"])


def too_many_ops(count=1_100_000):
    return function(
        "%v0: i32", "i32", [*(f"%v{i + 1} = arith.addi %v{i}, %v0 : i32" for i in range(count)), "return %v0 : i32"]
    )


ACCEPTED = [chain, diamond, sums, concat, shuffle, splat, weights]
REFUSED = [deep_nest, too_many_ops]
