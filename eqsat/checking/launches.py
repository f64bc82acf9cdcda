"""Runs a blockified kernel's whole launch beside the original's."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from eqsat.checking import comparison, inputs
from eqsat.checking.comparison import Standard
from eqsat.checking.results import MAX_ELEMENTS, CheckReport, elements_in
from eqsat.checking.running import Output, Runner, Setting
from eqsat.checking.wrapping import WrappingSpace
from eqsat.interpret import CannotRun, Lanes, Undefined
from eqsat.ir import Op, Program, ops
from eqsat.ir.elements import Array, family, from_bits
from eqsat.lifting.launch import Launch

type Grid = tuple[int, int, int]

# Programs that race need not agree, and one program alone cannot race.
_GRIDS = ((5, 1, 1), (3, 2, 1), (1, 1, 1), (3, 1, 1), (1, 2, 3), (2, 1, 1))
_REACH = 65521
_MOST_TRIES = 24
_ENOUGH = 4  # launches of several programs


class _Watched(WrappingSpace):
    """Notes which bytes each program reads and writes."""

    def __init__(self) -> None:
        super().__init__()
        self.read_by: list[list[Array]] = []
        self.written_by: list[list[Array]] = []

    def read(self, addresses: Array, dtype: np.dtype[np.generic]) -> Lanes:
        self.read_by[-1].append(self.bytes_at(addresses, dtype.itemsize))
        return super().read(addresses, dtype)

    def write(self, addresses: Array, values: Lanes) -> None:
        self.written_by[-1].append(self.bytes_at(addresses, values.data.itemsize))
        super().write(addresses, values)

    @property
    def has_race(self) -> bool:
        """Whether a program writes where another reads or writes, be it atomically."""
        touched = [np.unique(_joined(a + b)) for a, b in zip(self.read_by, self.written_by, strict=True)]
        places, programs = np.unique(_joined(touched), return_counts=True)
        return bool(np.isin(_joined([each for own in self.written_by for each in own]), places[programs > 1]).any())

    @property
    def writers(self) -> int:
        return sum(any(each.size for each in own) for own in self.written_by)


def _joined(arrays: list[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int64), *arrays])


def _launched(kernel: Op, drawn: Sequence[Lanes], grid: Grid, setting: Setting) -> tuple[list[Output], _Watched]:
    runner, types = Runner(setting), [parameter.type for parameter in kernel.blocks[0].arguments]
    runner.addresses = runner.space = space = _Watched()
    runner.grid = grid
    arguments = [runner.argument(id(each), type, each) for type, each in zip(types, drawn, strict=True)]
    for runner.program_id in itertools.product(*map(range, grid)):
        space.read_by.append([])
        space.written_by.append([])
        runner.call(kernel, arguments)
        if runner.stood_in:  # a stand-in for a batch is not a batch of stand-ins
            raise CannotRun(f"cannot run {', '.join(sorted(runner.stood_in))}")
    pointers = [at for at, type in enumerate(types) if ops.pointee(type.element)]
    return [Output(f"%arg{at} afterwards", runner.held(runner.memory, id(drawn[at]))) for at in pointers], space


def _draw(generator: np.random.Generator, kernel: Op, turn: int) -> list[Lanes]:
    """Sizes and strides fit together mostly when each is one number, or else 1."""
    types = [parameter.type for parameter in kernel.blocks[0].arguments]
    drawn = inputs.draw_arguments(generator, types, "tame", reach=_REACH)
    widest = max((n for op in kernel.blocks[0].walk() for each in op.results for n in each.type.shape), default=64)
    size = (5, 37, widest * 5 // 2 + 1)[(turn + turn // len(_GRIDS)) % 3]  # the last ends within a third block
    for at, type in enumerate(types):
        if type.container == "scalar" and family(type.element) == "integer" and type.element != "i1":
            is_one = turn >= len(_GRIDS) and generator.random() < 0.4
            drawn[at] = Lanes.of(from_bits(np.array(1 if is_one else size), type.element))
    return drawn


def check_launches(
    original: Program,
    lifted: Program,
    launch: Launch,
    report: CheckReport,
    seed: int,
    next_deadline: Callable[[], float],
) -> None:
    """Adds a line to `report` for each kernel."""
    for name, old in original.functions.items():
        # A callee gains no arguments, or else the ids as well as the grid.
        if len(lifted.functions[name].blocks[0].arguments) == len(old.blocks[0].arguments) + len(_GRIDS[0]):
            before, after = (Setting(functions=each.functions, deadline=next_deadline()) for each in (original, lifted))
            _check_kernel(name, before, after, launch, report, np.random.default_rng(seed))


def _check_kernel(
    name: str, before: Setting, after: Setting, launch: Launch, report: CheckReport, generator: np.random.Generator
) -> None:
    assert before.functions and after.functions
    old, new = before.functions[name], after.functions[name]
    if (size := elements_in(new)) > MAX_ELEMENTS:
        report.not_run.append(f"@{name}: blockifying was not checked: {size:,} elements are too many")
        return
    agreed, several, obstacle = 0, 0, ""
    for turn, grid in zip(range(_MOST_TRIES), itertools.cycle(_GRIDS)):
        drawn = _draw(generator, old, turn)
        try:
            expected, space = _launched(old, drawn, grid, before)
            if space.has_race or not space.writers:
                obstacle = f"on the inputs tried, {'its programs race' if space.writers else 'it writes nothing'}"
                continue
            if reason := _difference(expected, new, drawn, grid, launch, after):
                report.mismatches.append(f"@{name}: on the grid {grid}, {reason}; blockifying is at fault")
                return
        except Undefined as error:
            obstacle = f"on the inputs tried, {error}"
            continue
        except CannotRun as error:
            obstacle = str(error)
            break
        agreed, several = agreed + 1, several + (space.writers > 1)
        if several == _ENOUGH:
            break
    if agreed:
        counted = f"{agreed} launch{'es' * (agreed > 1)}, {several or 'none'} of them with several programs at work"
        report.agreed.append(f"@{name}: blockified, it leaves the same memory in {counted}")
    else:
        report.not_run.append(f"@{name}: blockifying was not checked: {obstacle}")


def _difference(
    expected: list[Output], kernel: Op, drawn: list[Lanes], grid: Grid, launch: Launch, setting: Setting
) -> str:
    extents = [Lanes.of(np.array(extent, np.int32)) for extent in launch.arguments(grid)]
    try:
        found, _ = _launched(kernel, drawn + extents, launch.grid(grid), setting)
    except Undefined as error:
        return f"only the blockified kernel is undefined: {error}"
    return comparison.first_difference(expected, found, Standard(one_way=True))
