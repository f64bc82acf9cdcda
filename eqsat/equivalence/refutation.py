"""Looks for an input on which two programs differ."""

import math
import re
from typing import NamedTuple

import numpy as np

from eqsat import interpret, mlir
from eqsat.checking import comparison, inputs
from eqsat.checking.comparison import Standard
from eqsat.checking.overlaps import Overlapping
from eqsat.checking.results import MAX_ELEMENTS
from eqsat.checking.running import SILENT, NanBlindRunner, Output, Runner, Setting
from eqsat.equivalence.sides import Side
from eqsat.interpret import CannotRun, Lanes, Undefined
from eqsat.ir import EqsatError, Op, Program, ops
from eqsat.ir.block_scaled import joined, parted
from eqsat.ir.elements import BLOCK_SCALED, ELEMENTS, Array
from eqsat.ir.errors import Unspecified
from eqsat.ir.grids import program_ids
from eqsat.pipeline import deadlines
from eqsat.pipeline.deadlines import OutOfTime

_MOODS = ("tame", "distinct", "biting", "nonzero")  # without poison, which no caller passes
_SECONDS = 20
_LANES_WANTED = 4000  # a few lanes need many inputs to meet every special value
_LANES_PER_VALUE = 20  # what an op costs besides its lanes
_EXTENTS = (1, 2, 3)  # of unknown axes
_REACH = 4093  # elements behind each pointer
_TRITON_GRID = (3, 2, 2)


class _Entry(NamedTuple):
    function: Op
    program: Program

    def outputs(self, drawn: list[Lanes], setting: Setting, made: type[Runner] = Runner) -> list[Output] | Undefined:
        runner = made(setting._replace(functions=self.program.functions, is_mosaic="tpu" in self.program.dialects))
        try:
            found: list[Output] | Undefined = runner.outputs(self.function, drawn)
        except Unspecified:
            raise
        except Undefined as error:
            found = error
        if unknown := sorted(runner.stood_in - SILENT):  # a stand-in shows nothing of the real op
            raise CannotRun(f"cannot run {', '.join(unknown)}")
        return found

    def launched(self, drawn: list[Lanes]) -> list[Output]:
        """A whole launch of a Triton kernel, in memory that does not wrap around as a Runner's does."""
        arrays = _arrays(drawn)
        interpret.call(self.function, arrays, _TRITON_GRID, self.program.functions)
        return [Output(f"%arg{at} afterwards", Lanes.of(each)) for at, each in enumerate(arrays)]


def _with_its_constants(program: Program) -> Program:
    """Large ones were left unread."""
    names = (op.kind.op_name for op in program.body.walk() if isinstance(op.kind, ops.Opaque))
    if any(name.endswith((".const", ".constant")) for name in names):
        return mlir.read(mlir.write(program), max_constant=math.inf)
    return program


def _entries(one: Side, other: Side) -> list[tuple[str, str]]:
    """The names of the functions that can be called from outside, in pairs."""
    first, second = (
        [name for name, function in x.program.functions.items() if not x.is_private(function)] or [*x.program.functions]
        for x in (one, other)
    )
    pairs = [(first[0], second[0])] if len(first) == len(second) == 1 else [(x, x) for x in first if x in second]
    if not pairs and (first or second):
        raise EqsatError(f"the programs have no function in common: {first}, {second}")
    for names in pairs:
        functions = (side.program.functions[name] for side, name in zip((one, other), names, strict=True))
        a, b = (", ".join(str(value.type) for value in each.blocks[0].arguments) for each in functions)
        if a != b:
            raise EqsatError(f"the programs take different arguments: @{names[0]}({a}) and @{names[1]}({b})")
    return pairs


def _size(function: Op) -> int:
    values = [*function.blocks[0].arguments, *(each for op in function.blocks[0].walk() for each in op.results)]
    lanes = (math.prod(n if n >= 0 else max(_EXTENTS) for n in value.type.shape) for value in values)
    return sum(lanes) + _LANES_PER_VALUE * (len(values) + 1)


def _draw(generator: np.random.Generator, function: Op, mood: str, groups: list[int], is_mosaic: bool) -> list[Lanes]:
    arguments, grid = function.blocks[0].arguments, program_ids(function)
    types = [argument.type for argument in arguments]
    if unknown := [type for type in types if (ops.pointee(type.element) or type.element) not in ELEMENTS]:
        raise CannotRun(f"cannot run on {unknown[0]}")
    drawn = inputs.draw_arguments(generator, types, mood, (), _EXTENTS, _REACH, is_mosaic, groups)
    for at, (argument, type) in enumerate(zip(arguments, types, strict=True)):
        if argument in grid:
            drawn[at] = Lanes.of(np.array(generator.integers(grid[argument]), np.int32))
        elif mood == "nonzero" and type.container == "scalar" and type.element in ELEMENTS:
            drawn[at] = Lanes.of(inputs.draw(generator, type.element, (), "biting"))  # not small, as an address is
        elif type.element in BLOCK_SCALED:  # one scale for each block
            drawn[at] = joined(*parted(drawn[at], type.element), type.element)
    return drawn


def _arrays(drawn: list[Lanes]) -> list[Array]:
    """Buffers that overlap are views of one array."""
    memories: dict[int, Array] = {}

    def array(lanes: Lanes) -> Array:
        if isinstance(lanes, Overlapping):
            return lanes.part_of(memories.setdefault(id(lanes.memory), np.array(lanes.memory.data)))
        return np.array(lanes.data)

    arrays = {id(each): array(each) for each in drawn}
    return [arrays[id(each)] for each in drawn]


def _difference(one: _Entry, other: _Entry, drawn: list[Lanes], setting: Setting) -> str:
    """Raises Undefined if this input shows nothing."""
    if "tt" in one.program.dialects:
        one.outputs(drawn, setting), other.outputs(drawn, setting)  # in time, or not at all
        reason = comparison.first_difference(one.launched(drawn), other.launched(drawn), Standard())
        return reason and f"on the grid {_TRITON_GRID}, {reason}"
    first, second = (each.outputs(drawn, setting) for each in (one, other))
    if isinstance(first, Undefined):
        if isinstance(second, Undefined):
            raise first
        return f"only the first program is undefined: {first}"
    if isinstance(second, Undefined):
        return f"only the second program is undefined: {second}"
    reason = comparison.first_difference(first, second, Standard())
    for entry, found in ((one, second), (other, first)) if reason else ():  # unless only the bits of a NaN differ
        promised = entry.outputs(drawn, setting, NanBlindRunner)
        if not isinstance(promised, Undefined) and comparison.first_difference(promised, found, Standard(one_way=True)):
            return reason
    return ""


def refute(one: Side, other: Side, seconds: float | None) -> tuple[list[Array] | None, str]:
    """A counter-example and what it shows, or else what was tried."""
    pairs, deadline = _entries(one, other), deadlines.after(_SECONDS if seconds is None else seconds)
    programs = [_with_its_constants(side.program) for side in (one, other)]
    generator, agreed, obstacle = np.random.default_rng(0), 0, "there is no function to run"
    for names in pairs:
        first, second = (_Entry(x.functions[name], x) for x, name in zip(programs, names, strict=True))
        declared = [
            [x.group for x in side.program.functions[name].blocks[0].arguments]
            for side, name in zip((one, other), names, strict=True)
        ]
        groups = declared[0] if declared[0] == declared[1] else list(range(len(declared[0])))
        size = max(_size(first.function), _size(second.function))
        if size > MAX_ELEMENTS:
            obstacle = "they are too large for the interpreter"
            continue
        for mood in _MOODS * (2 if "tt" in one.program.dialects else max(_LANES_WANTED // size, 2)):
            try:
                drawn = _draw(generator, first.function, mood, groups, "tpu" in one.program.dialects)
                reason = _difference(first, second, drawn, Setting(deadline=deadline))
            except Undefined as error:
                obstacle = str(error)
                continue
            except (CannotRun, OutOfTime) as error:
                obstacle = str(error)
                break
            if reason:
                reason = re.sub(r" before and (.*) after$", r" in the first program and \1 in the second", reason)
                return _arrays(drawn), f"in @{names[0]}, " * (len(pairs) > 1) + reason
            agreed += 1
    return None, f"they agree on {agreed} input{'s' * (agreed > 1)}" if agreed else f"they were not run: {obstacle}"
