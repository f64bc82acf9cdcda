"""Finds the true equalities between terms of up to three ops, as Ruler does, and counts those that the rules derive.

Terms are built only from the smallest term of each value, so no equality follows from a smaller one by congruence.
Two terms are taken to be equal if the interpreter gives the same bits on every input. An equality is derived if
`optimize` makes both of its sides one value. Each has arguments of its own, so it gets no help from the others.
"""

import argparse
import hashlib
import itertools
import math
import time
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

import eqsat
from eqsat import mlir
from eqsat.checking import inputs
from eqsat.interpret import Lanes
from eqsat.interpret.machine import compute
from eqsat.ir import Block, Form, IllTyped, Op, Program, Type, Value, ops
from eqsat.ir.elements import bits_of
from eqsat.ir.program import new_op

MAX_OPS = 3
MAX_ELEMENTS = 24
INPUTS = 1024
BATCH = 100  # equalities in one e-graph
DIALECTS = frozenset({"func", "tosa", "tensor", "arith", "math"})


class Word(NamedTuple):
    """An op. `kind(shape, batch)` is its kind for an operand of that shape behind the axes `batch`."""

    name: str
    arity: int
    kind: Callable


class Term(NamedTuple):
    text: str
    type: Type
    word: Word | None = None
    operands: tuple = ()
    number: float | None = None  # of a constant


class Domain(NamedTuple):
    element: str
    shapes: list  # of the variables x, y and z
    numbers: tuple  # the constants
    words: list


def lanewise(element, arity, names):
    return [Word(name, arity, lambda s, b, name=name: ops.elementwise(name, element, arity)) for name in names.split()]


def along_axes(name, arity, kind):
    """`kind` takes the operand's whole shape, and the axis."""
    return [Word(f"{name}{at}", arity, lambda s, b, at=at: kind(b + s, len(b) + at)) for at in (0, 1)]


def only(shape, axis, extent, others=None):
    return tuple(extent if at == axis else n if others is None else others for at, n in enumerate(shape))


def half(shape, axis, is_last):
    if shape[axis] < 2:
        raise IllTyped("there is nothing to cut")
    size = shape[axis] // 2
    return ops.Slice(only(shape, axis, is_last * (shape[axis] - size), 0), only(shape, axis, size))


def reductions(names):
    return [
        w for name in names.split() for w in along_axes(name + "_over", 1, lambda s, at, n=name: ops.Reduce(n, (at,)))
    ]


LAYOUT = [
    Word("transpose", 1, lambda s, b: ops.Transpose((*range(len(b)), len(b) + 1, len(b)))),
    Word("as_row", 1, lambda s, b: ops.ShapeCast((*b, 1, math.prod(s)))),
    Word("as_two_rows", 1, lambda s, b: ops.ShapeCast((*b, 2, math.prod(s) // 2))),
    *along_axes("reverse", 1, lambda s, at: ops.Reverse(at)),
    *along_axes("front", 1, lambda s, at: half(s, at, False)),
    *along_axes("back", 1, lambda s, at: half(s, at, True)),
    *along_axes("twice", 1, lambda s, at: ops.Tile(only(s, at, 2, 1))),
    *along_axes("concat", 2, lambda s, at: ops.Concat(at)),
]
SMALL = [(2, 3), (2, 3), (2, 2)]
DOMAINS = {
    "layout": Domain("i32", SMALL, (), LAYOUT),
    "layout and elementwise": Domain(
        "f32", SMALL, (), [*LAYOUT, *lanewise("f32", 1, "exp"), *lanewise("f32", 2, "subf")]
    ),
    "integer reductions": Domain(
        "i32", SMALL, (), [*LAYOUT, *reductions("addi maxsi"), *lanewise("i32", 2, "addi maxsi")]
    ),
    "float reductions": Domain("f32", [(3, 4)] * 2, (), [*LAYOUT, *reductions("addf maximumf")]),
    "integers": Domain(
        "i8",
        [(1, 4)] * 3,
        (0, 1, -1),
        [*lanewise("i8", 1, "not absi"), *lanewise("i8", 2, "addi subi muli andi ori xori maxsi minsi")],
    ),
    "floats": Domain(
        "f32",
        [(1, 4)] * 3,
        (1, -1, 2),
        [*lanewise("f32", 1, "negf absf floor ceil"), *lanewise("f32", 2, "addf subf mulf maximumf minimumf")],
    ),
}


def applied(word, operands):
    """Raises IllTyped."""
    [type] = word.kind(operands[0].type.shape, ()).infer(tuple(each.type for each in operands))
    if type.size > MAX_ELEMENTS:
        raise IllTyped("it is too large")
    return Term(f"{word.name}({', '.join(each.text for each in operands)})", type, word, operands)


def leaves(domain):
    """Each with its values on all inputs: special, small and random ones in turn."""
    generator, element = np.random.default_rng(0), domain.element
    for name, shape in zip("xyz", domain.shapes, strict=False):
        data = inputs.draw(generator, element, (INPUTS, *shape), "biting")
        data[::4] = inputs.draw(generator, element, data[::4].shape, "tame")
        data[1::4] = generator.integers(-3, 4, data[1::4].shape)
        if element == "f32":  # only two zeros together tell many terms apart
            data[1::8] = generator.choice([0.0, -0.0], data[1::8].shape)
        yield Term(name, Type("tensor", element, shape)), data
    for number in domain.numbers:
        yield Term(str(number), Type("tensor", element, shape), number=number), np.full_like(data, number)


def values_of(term, known):
    operands = [Lanes.of(known[each.text]) for each in term.operands]
    types = [each.type.with_shape((INPUTS, *each.type.shape)) for each in (term, *term.operands)]
    kind = term.word.kind(term.operands[0].type.shape, (INPUTS,))
    return compute(Form(kind, tuple(types[1:]), (types[0],)), operands)[0].data


def fingerprint(data):
    alike = np.where(data == data, data, np.nan) if data.dtype.kind == "f" else data  # any NaN stands for any other
    return data.shape, hashlib.sha1(np.ascontiguousarray(alike)).digest()


def equalities(domain):
    """Each is a term, and the first that has its value. Terms of constants alone are left out."""
    by_size, known, firsts = [[]], {}, {}
    for term, data in leaves(domain):
        by_size[0].append(term)
        known[term.text], firsts[fingerprint(data)] = data, term
    for size in range(1, MAX_OPS + 1):
        by_size.append([])
        choices = {
            1: [(each,) for each in by_size[size - 1]],
            2: [pair for left in range(size) for pair in itertools.product(by_size[left], by_size[size - 1 - left])],
        }
        for word in domain.words:
            for operands in choices[word.arity]:
                if all(each.number is not None for each in operands):
                    continue
                try:
                    term = applied(word, operands)
                except IllTyped:
                    continue
                data = values_of(term, known)
                first = firsts.setdefault(fingerprint(data), term)
                if first is not term:
                    yield term, first
                elif size < MAX_OPS:
                    known[term.text] = data
                    by_size[size].append(term)


def as_mlir(pairs):
    arguments, body, made = [], [], {}

    def value(term, pair):
        if (pair, term.text) not in made:
            if term.word:
                kind = term.word.kind(term.operands[0].type.shape, ())
                body.append(new_op(kind, *[value(each, pair) for each in term.operands]))
            elif term.number is not None:
                body.append(new_op(ops.Constant(*term.type[:3], bits_of(term.number, term.type.element))))
            else:
                arguments.append(Value(term.type))
            made[pair, term.text] = arguments[-1] if term.word is None and term.number is None else body[-1].results[0]
        return made[pair, term.text]

    results = tuple(value(term, at) for at, pair in enumerate(pairs) for term in pair)
    block = Block(tuple(arguments), (*body, Op(ops.Return(), results, ())))
    return mlir.write(Program(Block((), (Op(ops.Function("main"), (), (), ((block,),)),)), DIALECTS))


def underived(pairs):
    for batch in itertools.batched(pairs, BATCH):
        result = eqsat.optimize(as_mlir(batch), numerics="exact", limits=eqsat.Limits(nodes=20_000))
        sides = eqsat.parse(result.mlir).functions["main"].blocks[0].ops[-1].operands
        yield from (pair for pair, one, other in zip(batch, sides[::2], sides[1::2], strict=True) if one is not other)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=DOMAINS, default=DOMAINS, metavar="DOMAIN")
    parser.add_argument("--sample", type=int, default=200, help="equalities to try in each domain")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--list", type=int, default=5, metavar="N", help="print the N shortest that are not derived")
    options = parser.parse_args()
    tried = derived = 0
    for name in options.only:
        found = list(equalities(DOMAINS[name]))
        sample = Random(options.seed).sample(found, min(options.sample, len(found)))
        missing = sorted((f"{one.text} = {other.text}" for one, other in underived(sample)), key=len)
        count = len(sample) - len(missing)
        print(f"{name}: {len(found):,} equalities; {count} of {len(sample)} derived ({count / len(sample):.0%})")
        print("".join(f"    {each}\n" for each in missing[: options.list]), end="", flush=True)
        tried, derived = tried + len(sample), derived + count
    print(f"all: {derived:,} of {tried:,} derived ({derived / tried:.0%}), in {time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
