"""Loads a numbered unit into egglog. Rows go through files, which is fifty times faster than commands."""

import contextlib
import functools
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from eqsat.egraph import roles, schema
from eqsat.egraph.codec import Codec, literal
from eqsat.egraph.numbering import Numbering
from eqsat.ir import KINDS, EqsatError, Kind, Shape, ops

type Cell = int | str | Shape


def load(numbering: Numbering, codec: Codec) -> None:
    rows: defaultdict[tuple[str, tuple[str, ...]], list[list[Cell]]] = defaultdict(list)
    leaders, next_number = numbering.leaders, len(numbering.types)
    columns, type_columns = functools.cache(codec.columns), functools.cache(codec.type_columns)

    def add(kind: Kind, number: int, values: Iterable[int]) -> None:
        rows[_heading(kind.name)].append([number, *values, *columns(kind)])

    def listed(items: tuple[int, ...]) -> int:
        nonlocal next_number
        add(schema.End(), next_number, ())
        for item in reversed(items):
            next_number += 1
            add(schema.Link(), next_number, (item, next_number - 1))
        next_number += 1
        return next_number - 1

    for number, node in numbering.nodes:
        kind, operands, state = node.renumbered(leaders)  # a block may use a value before its leader is known
        rest = [listed(operands[kind.arity :])] if kind.variadic else []
        add(kind, number, [*([] if state is None else [state]), *operands[: kind.arity], *rest])
        if isinstance(kind, ops.Constant | ops.Dense | ops.Poison):
            rows["known", ("Value",)].append([number])
    rows[roles.TABLE, ("Value", "i64")] = list(map(list, roles.loaded_roles(numbering)))
    rows["contiguous", ("Value",)] = [[leaders[number]] for number in sorted(numbering.contiguous)]
    rows["typed", ("Value", "String", "String", "Ints", "i64")] = [
        [number, *type_columns(type)] for number, type in enumerate(numbering.types) if leaders[number] == number
    ]
    _run(codec, {key: table for key, table in rows.items() if table})
    if numbering.has_distinct_buffers:
        known = numbering.memories.items()
        codec.run(" ".join(f"(set (memory-number (memory-of (Numbered {leaders[at]}))) {n})" for at, n in known))


@functools.cache
def _heading(name: str) -> tuple[str, tuple[str, ...]]:
    return schema.table(KINDS[name]), ("Value", *schema.column_sorts(KINDS[name]))


@contextlib.contextmanager
def _scratch_folder() -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory(prefix="eqsat-") as folder:
            yield folder
    except OSError as error:
        raise EqsatError(f"cannot write to the temporary folder (TMPDIR): {error.strerror}") from None


def _run(codec: Codec, rows: dict[tuple[str, tuple[str, ...]], list[list[Cell]]]) -> None:
    vectors: defaultdict[Cell, int] = defaultdict(itertools.count().__next__)
    commands = ["(ruleset load) (function vector (i64) Ints :no-merge)"]
    with _scratch_folder() as folder:
        for (name, sorts), table in rows.items():
            path = Path(folder, name)
            columns = zip(sorts, zip(*table, strict=True), strict=True)
            cells = (map(str, map(vectors.__getitem__, each) if sort == "Ints" else each) for sort, each in columns)
            path.write_bytes("\n".join(map("\t".join, zip(*cells, strict=True))).encode())
            codec.inputs[f"{name}-rows"] = functools.partial(_as_literals, table, vectors)
            quoted = path.as_posix().replace("\\", "\\\\").replace('"', '\\"')
            commands.append(f'{_loader(name, sorts)} (input {name}-rows "{quoted}")')
        sets = " ".join(f"(set (vector {number}) {literal(vector)})" for vector, number in vectors.items())
        commands.append(f"(ruleset vectors) (rule () ({sets}) :ruleset vectors) (run vectors 1) (run load 1)")
        codec.run("\n".join(commands))


def _as_literals(table: list[list[Cell]], vectors: dict[Cell, int]) -> Iterator[list[str]]:
    return ([literal(vectors[cell] if isinstance(cell, tuple) else cell) for cell in row] for row in table)


def _loader(name: str, sorts: tuple[str, ...]) -> str:
    """A table of plain rows, and the rule that turns each into a node or a fact."""
    cells = [f"c{column}" for column in range(len(sorts))]
    lookups = [f"(= {cell}-ints (vector {cell}))" for cell, sort in zip(cells, sorts, strict=True) if sort == "Ints"]
    forms = {"Value": "(Numbered {})", "Ints": "{}-ints"}
    first, *rest = [forms.get(sort, "{}").format(cell) for cell, sort in zip(cells, sorts, strict=True)]
    action = f"(union {first} ({name} {' '.join(rest)}))" if name[0].isupper() else f"({name} {first} {' '.join(rest)})"
    action = f"(set ({name} {first}) {rest[0]})" if name == roles.TABLE else action
    row = f"({name}-rows {' '.join(cells)})"
    return (
        f"(relation {name}-rows ({' '.join('String' if sort == 'String' else 'i64' for sort in sorts)}))"
        f"(rule ({row} {' '.join(lookups)}) ({action} (delete {row})) :ruleset load)"
    )
