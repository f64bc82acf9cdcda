"""Random Triton kernels that are free of races, as text. Each program writes only its own slots, but for atomics.

The buffers fit the grid exactly, and many values are made to trap or be poison past its end, so a dead lane that does
anything at all is noticed.
"""

import itertools
import math
import random
from typing import NamedTuple

import numpy as np

SLOT = 256  # elements; the largest tensor
SLOTS = 12  # of each program
SHAPES = [(), (), (), (1,), (4,), (4,), (2, 4), (4, 2), (4, 1), (8,), (2, 2, 2)]
TABLE = 16


class Val(NamedTuple):
    name: str
    element: str
    shape: tuple

    @property
    def type(self):
        return type_of(self.element, self.shape)


def type_of(element, shape):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>" if shape else element


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(value.type for value in values)


def buffers(grid):
    """The kernel's arguments: a table, the programs' integer and float slots, counters, tickets, and a number."""
    count = math.prod(grid)
    table = np.arange(TABLE, dtype=np.int32) * 7 % 11 + 1
    slots = np.arange(count * SLOTS * SLOT, dtype=np.int32) % 5
    return [table, slots, slots.astype(np.float32), np.zeros(TABLE + 2, np.int32), np.zeros(count, np.int32), 3]


class Writer:
    """Writes ops, and remembers the values that are in scope."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.pool = [], []
        self.numbers = itertools.count()

    def fresh(self, element, shape=()):
        return Val(f"%v{next(self.numbers)}", element, shape)

    def define(self, like, text):
        made = [self.fresh(each.element, each.shape) for each in like]
        self.lines.append(f"{names(made)} = {text}" if made else text)
        return made

    def op(self, name, operands, element, shape, attributes=""):
        signature = f"({types(operands)}) -> {type_of(element, shape)}"
        return self.define([Val("", element, shape)], f'"{name}"({names(operands)}) {{{attributes}}} : {signature}')[0]

    def same(self, name, *operands):
        return self.op(name, operands, operands[-1].element, operands[-1].shape)

    def constant(self, number, shape=(), element="i32"):
        literal = f"dense<{number}>" if shape else number
        return self.op("arith.constant", [], element, shape, f"value = {literal} : {type_of(element, shape)}")

    def integer(self, name, x, y):
        return self.same(f"arith.{name}", x, self.constant(y, x.shape) if isinstance(y, int) else y)

    def below(self, x, y):
        return self.op("arith.cmpi", [x, y], "i1", x.shape, "predicate = 2 : i64")

    def spread(self, scalar, shape):
        return self.op("tt.splat", [scalar], scalar.element, shape) if shape else scalar

    def positions(self, shape, start=0):
        if not shape:
            return self.constant(start)
        size = math.prod(shape)
        flat = self.op("tt.make_range", [], "i32", (size,), f"start = {start} : i32, end = {start + size} : i32")
        return self.op("tt.reshape", [flat], "i32", shape) if len(shape) > 1 else flat

    def pointers(self, buffer, offsets):
        return self.op("tt.addptr", [self.spread(buffer, offsets.shape), offsets], buffer.element, offsets.shape)

    def load(self, pointers, *rest, volatile=False):
        segments = ", ".join(str(int(len(rest) >= count)) for count in range(3))
        attributes = f"operandSegmentSizes = array<i32: {segments}>, isVolatile = {str(volatile).lower()}"
        return self.op("tt.load", [pointers, *rest], pointers.element[8:-1], pointers.shape, attributes)

    def store(self, pointers, *rest):
        self.lines.append(f"tt.store {names([pointers, *rest])} : {pointers.type}")

    def atomic(self, operation, pointers, *rest):
        operands = [pointers, *rest]
        text = f"tt.atomic_rmw {operation}, acq_rel, gpu, {names(operands)} : ({types(operands)}) -> {rest[0].type}"
        return self.define(rest[:1], text)[0]


class RandomKernel(Writer):
    def __init__(self, seed, steps=10):
        super().__init__(seed)
        self.table, self.counters, self.tickets = (Val(f"%{n}", "!tt.ptr<i32>", ()) for n in ("t", "c", "k"))
        self.slots = {element: Val(f"%{element}s", f"!tt.ptr<{element}>", ()) for element in ("i32", "f32")}
        self.number = Val("%n", "i32", ())
        self.ids, self.extents = (
            [self.op(f"tt.get_{what}", [], "i32", (), f"axis = {axis} : i32") for axis in range(3)]
            for what in ("program_id", "num_programs")
        )
        self.flat = self.ids[0]
        for id, extent in zip(self.ids[1:], self.extents[1:], strict=True):
            self.flat = self.integer("addi", self.integer("muli", self.flat, extent), id)
        self.pool += [*self.ids, self.flat, self.number, self.extents[0]]
        self.depth = 0
        first = len(self.pool)
        self.steps(steps)
        one = self.constant(1)
        ticket = self.atomic("add", self.pointers(self.counters, self.constant(TABLE)), one)
        self.atomic("add", self.pointers(self.tickets, ticket), one)
        if self.random.random() < 0.08:
            self.lines.append(f"cf.cond_br {self.value('i1', ()).name}, ^leave, ^stay\n^leave:\ntt.return\n^stay:")
        for index, value in enumerate(self.pool[first:]):
            self.record(value, index)
        arguments = [self.table, *self.slots.values(), self.counters, self.tickets, self.number]
        signature = ", ".join(f"{each.name}: {each.type}" for each in arguments)
        self.text = "\n".join([f"tt.func public @kernel({signature}) {{", *self.lines, "tt.return", "}", CALLEE])

    def record(self, value, index):
        """Adds the value to one of the program's slots, so that nothing is overwritten unseen."""
        if value.element == "i1":
            value = self.op("arith.extui", [value], "i32", value.shape)
        if value.element == "f32":
            value = self.op("tt.bitcast", [value], "i32", value.shape)
        if value.element != "i32":
            value = self.load(value)
        own = self.own("i32", value.shape, index % SLOTS)
        self.store(own, self.integer("addi", self.load(own), value))

    def own(self, element, shape, slot=None):
        slot = self.random.randrange(SLOTS) if slot is None else slot
        start = self.spread(self.integer("muli", self.flat, SLOTS * SLOT), shape)
        return self.pointers(self.slots[element], self.integer("addi", start, self.positions(shape, slot * SLOT)))

    def shape(self, least_rank=0):
        return self.random.choice([shape for shape in SHAPES if len(shape) >= least_rank])

    def value(self, element=None, shape=None):
        element = element or self.random.choice(["i32", "i32", "f32", "i1", "!tt.ptr<i32>"])
        shape = self.shape() if shape is None else shape
        fitting = [each for each in self.pool if (each.element, each.shape) == (element, shape)]
        if fitting and self.random.random() < 0.8:
            return self.random.choice(fitting)
        if element == "i1":
            return self.below(self.small(shape), self.small(shape))
        if element == "f32":  # whole numbers, whose sums are exact in any order, and -0.0
            return self.same(
                "arith.mulf", self.op("arith.sitofp", [self.small(shape)], element, shape), self.minus(shape)
            )
        if element != "i32":
            return self.pointers(self.table, self.small(shape))
        if not shape or self.random.random() < 0.15:
            return self.constant(self.random.randint(-3, 9), shape)
        return self.integer("addi", self.spread(self.value("i32", ()), shape), self.positions(shape))

    def minus(self, shape):
        return self.constant("-1.0", shape, "f32")

    def small(self, shape=()):
        return self.integer("andi", self.value("i32", shape), 3)

    def decider(self):
        """A small number that is the same in every program, or need not be."""
        return self.number if self.random.random() < 0.6 else self.small()

    def mask(self, shape):
        return [self.value("i1", shape)] if self.random.random() < 0.6 else []

    def steps(self, count):
        makers = [getattr(self, name) for name in dir(self) if name.startswith("make_")]
        nesting = [self.for_loop, self.branch, self.while_loop] * 2 if self.depth < 2 else []
        for _ in range(count):
            self.pool += self.random.choice(makers + nesting)()

    def make_arithmetic(self):
        element, shape = self.random.choice(["i32", "f32"]), self.shape()
        choices = ["addi", "subi", "muli", "xori", "maxsi"] if element == "i32" else ["subf", "maximumf"]
        return [self.same(f"arith.{self.random.choice(choices)}", *(self.value(element, shape) for _ in range(2)))]

    def make_unary(self):
        return [self.same("math.absf", self.value("f32")), self.same("tt.mulhiui", *[self.value("i32")] * 2)]

    def make_select(self):
        x = self.value()
        condition = self.value("i1", self.random.choice([(), x.shape]))
        return [self.same("arith.select", condition, x, self.value(x.element, x.shape))]

    def make_division(self):
        shape = self.shape()
        x = self.integer("subi", self.value("i32", shape), self.spread(self.flat, shape))
        divisors = [
            self.spread(self.integer("subi", self.extents[0], self.ids[0]), shape),
            self.load(self.pointers(self.table, self.small(shape))),
            self.constant(3, shape),
            self.spread(self.integer("subi", self.constant(self.random.choice([2, 8])), self.number), shape),
        ]
        return [self.integer(self.random.choice(["divsi", "remsi", "divui"]), x, each) for each in divisors]

    def make_poison_past_the_end(self):
        amount = self.integer("muli", self.integer("divui", self.ids[0], self.extents[0]), 40)
        shifted = self.integer("shli", self.small(), amount)
        return [self.load(self.table, self.below(shifted, self.number), self.number)]

    def make_layout(self):
        x = self.value(shape=self.shape(1))
        rank, size = len(x.shape), math.prod(x.shape)
        axis, order = self.random.randint(0, rank), self.random.sample(range(rank), rank)
        before, after = x.shape[:axis], x.shape[axis:]
        expanded = self.op("tt.expand_dims", [x], x.element, (*before, 1, *after), f"axis = {axis} : i32")
        permuted = tuple(x.shape[each] for each in order)
        return [
            self.op("tt.broadcast", [expanded], x.element, (*before, 2, *after)),
            self.op("tt.trans", [x], x.element, permuted, f"order = array<i32: {str(order)[1:-1]}>"),
            self.op("tt.reshape", [x], x.element, (size,)),
            self.op("tt.unsplat", [self.value(x.element, (1,))], x.element, ()),
        ]

    def make_pairs(self):
        x = self.value("i32", self.shape(1))
        joined = self.op("tt.join", [x, self.value("i32", x.shape)], "i32", (*x.shape, 2))
        return [joined, *self.define([x, x], f"tt.split {joined.name} : {joined.type} -> {x.type}")]

    def make_gather(self):
        xs = [self.value("f32", shape) for shape in ((2, 4), (4,))]
        return [
            self.op("tt.gather", [x, self.small(x.shape)], "f32", x.shape, f"axis = {len(x.shape) - 1} : i32")
            for x in xs
        ]

    def make_promises(self):
        x = self.value("i32")
        hint = f"tt.divisibility = dense<4> : tensor<{max(len(x.shape), 1)}xi32>"
        self.lines.append(f"llvm.intr.assume {self.below(self.ids[0], self.extents[0]).name} : i1")
        return [self.op("arith.muli", [x, self.constant(4, x.shape)], "i32", x.shape, hint)]

    def make_combination(self):
        shape, kind = self.shape(1), self.random.choice(["reduce", "reduce", "scan"])
        axis = self.random.randrange(len(shape))
        xs = [self.value("i32", shape) for _ in range(self.random.choice([1, 1, 2]))]
        left, right = ([self.fresh("i32") for _ in xs] for _ in range(2))
        kept = shape if kind == "scan" else shape[:axis] + shape[axis + 1 :]
        results = self.define(
            [x._replace(shape=kept) for x in xs],
            f'"tt.{kind}"({names(xs)}) ({{ ^bb0({", ".join(f"{each.name}: i32" for each in left + right)}):',
        )
        totals = [self.integer(self.random.choice(["addi", "maxsi"]), *pair) for pair in zip(left, right, strict=True)]
        if self.random.random() < 0.2:
            totals[0] = self.integer("addi", totals[0], self.random.choice([self.number, self.flat]))
        reverse = f", reverse = {self.random.choice(['true', 'false'])}" if kind == "scan" else ""
        self.lines.append(f"tt.{kind}.return {names(totals)} : {types(totals)}")
        self.lines.append(f"}}) {{axis = {axis} : i32{reverse}}} : ({types(xs)}) -> ({types(results)})")
        return results

    def make_plain_reduction(self):
        x = self.value("f32", self.shape(1))
        axis = self.random.randrange(len(x.shape))
        left, right, kept = self.fresh("f32"), self.fresh("f32"), x._replace(shape=x.shape[:axis] + x.shape[axis + 1 :])
        results = self.define([kept], f'"tt.reduce"({x.name}) ({{ ^bb0({left.name}: f32, {right.name}: f32):')
        self.lines.append(f"tt.reduce.return {self.same('arith.maximumf', left, right).name} : f32")
        self.lines.append(f"}}) {{axis = {axis} : i32}} : ({x.type}) -> {kept.type}")
        return results

    def make_dot(self):
        shape = self.random.choice([(16, 16), (16, 16), (1, 16, 16)])
        shared = self.op("arith.sitofp", [self.integer("remsi", self.positions(shape), 3)], "f32", shape)
        x, y, total = (self.value("f32", shape) for _ in range(3))
        return [self.same("tt.dot", x, self.random.choice([y, shared]), total)]

    def make_load(self):
        shape = self.shape()
        pointers = self.own("f32", shape) if self.random.random() < 0.5 else self.value("!tt.ptr<i32>", shape)
        rest = self.mask(shape)
        rest += [self.value(pointers.element[8:-1], shape)] if rest else []
        return [self.load(pointers, *rest, volatile=self.random.random() < 0.15)]

    def make_store(self):
        x = self.value(self.random.choice(["i32", "f32"]))
        self.store(self.own(x.element, x.shape), x, *self.mask(x.shape))
        return []

    def make_shared_atomic(self):
        x = self.value("i32")
        self.atomic("add", self.pointers(self.counters, self.small(x.shape)), x, *self.mask(x.shape))
        return []

    def make_own_atomic(self):
        x = self.value("i32")
        pointers = self.own("i32", x.shape)
        if self.random.random() < 0.5:
            return [self.atomic(self.random.choice(["max", "xor", "exch"]), pointers, x)]
        if x.shape:  # pointers that a lane cannot compute again
            addresses = self.op("tt.ptr_to_int", [pointers], "i64", x.shape)
            pointers = self.op("tt.int_to_ptr", [addresses], pointers.element, x.shape)
        return [
            self.op(
                "tt.atomic_cas", [pointers, self.small(x.shape), x], "i32", x.shape, "sem = 4 : i32, scope = 1 : i32"
            )
        ]

    def make_assertion(self):
        inside = self.spread(self.below(self.ids[0], self.extents[0]), self.shape())
        self.lines.append(f'tt.assert {inside.name}, "inside the grid" : {inside.type}')
        return []

    def make_call(self):
        return [self.op("tt.call", [self.value("i32", ())], "i32", (), "callee = @mix")]

    def body(self, arguments, like):
        """Some steps in a block of their own. Gives the values to pass on."""
        outside = len(self.pool)
        self.pool += arguments
        self.depth += 1
        self.steps(self.random.randint(1, 3))
        self.depth -= 1
        passed = [self.value(each.element, each.shape) for each in like]
        del self.pool[outside:]
        return passed

    def close(self, passed, then="}"):
        self.lines += [f"scf.yield {names(passed)} : {types(passed)}" if passed else "scf.yield", then]

    def carried(self):
        return [self.value() for _ in range(self.random.randint(0, 3))]

    def for_loop(self):
        bounds, initial = (self.constant(0), self.decider(), self.constant(1)), self.carried()
        counter, inner = self.fresh("i32"), [self.fresh(each.element, each.shape) for each in initial]
        pairs = ", ".join(f"{new.name} = {old.name}" for new, old in zip(inner, initial, strict=True))
        carries = f"iter_args({pairs}) -> ({types(initial)})" if initial else ""
        head = "scf.for {} = {} to {} step {}".format(*(each.name for each in (counter, *bounds)))
        results = self.define(initial, f"{head} {carries} : i32 {{")
        self.close(self.body([counter, *inner], initial))
        return results

    def branch(self):
        condition, like = self.below(self.constant(self.random.choice([1, 1, 3])), self.decider()), self.carried()
        results = self.define(like, f"scf.if {condition.name} -> ({types(like)}) {{")
        if like or self.random.random() < 0.5:
            self.close(self.body([], like), "} else {")
        self.close(self.body([], like))
        return results

    def while_loop(self):
        initial = [self.decider(), *self.carried()]
        before, after = ([self.fresh(each.element, each.shape) for each in initial] for _ in range(2))
        pairs = ", ".join(f"{new.name} = {old.name}" for new, old in zip(before, initial, strict=True))
        results = self.define(initial, f"scf.while ({pairs}) : ({types(initial)}) -> ({types(initial)}) {{")
        goes_on = self.below(self.constant(0), before[0])
        self.lines.append(f"scf.condition({goes_on.name}) {names(before)} : {types(before)}")
        self.lines.append(f"}} do {{ ^bb0({', '.join(f'{each.name}: {each.type}' for each in after)}):")
        self.close([self.integer("subi", after[0], 1), *self.body(after, initial[1:])])
        return results


CALLEE = """
tt.func private @mix(%x: i32) -> i32 attributes {noinline = true} {
  %id = tt.get_program_id y : i32
  %count = tt.get_num_programs x : i32
  %scaled = arith.muli %id, %count : i32
  %mixed = arith.addi %scaled, %x : i32
  tt.return %mixed : i32
}
"""
