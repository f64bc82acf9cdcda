"""Loads a numbered unit into egglog. Rows go through files, which is fifty times faster than commands."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from eqsat.egraph import schema
from eqsat.egraph.codec import Codec, literal
from eqsat.egraph.numbering import Numbering
from eqsat.ir import Kind, Shape, ops

type Cell = int | str | Shape


def load(numbering: Numbering, codec: Codec) -> None:
    rows: defaultdict[tuple[str, tuple[str, ...]], list[list[Cell]]] = defaultdict(list)
    next_number = len(numbering.types)

    def add(kind: Kind, number: int, values: Iterable[int]) -> None:
        sorts = ("Value", *schema.column_sorts(type(kind)))
        rows[schema.table(type(kind)), sorts].append([number, *values, *codec.columns(kind)])

    def listed(items: tuple[int, ...]) -> int:
        nonlocal next_number
        add(schema.End(), next_number, ())
        for item in reversed(items):
            next_number += 1
            add(schema.Link(), next_number, (item, next_number - 1))
        next_number += 1
        return next_number - 1

    for number, (kind, operands, state) in numbering.nodes:
        rest = [listed(operands[kind.arity :])] if kind.variadic else []
        add(kind, number, [*([] if state is None else [state]), *operands[: kind.arity], *rest])
        if isinstance(kind, ops.Constant | ops.Dense | ops.Poison):
            rows["known", ("Value",)].append([number])
    rows["contiguous", ("Value",)] = [[number] for number in sorted(numbering.contiguous)]
    rows["typed", ("Value", "String", "String", "Ints", "i64")] = [
        [number, *codec.type_columns(type)] for number, type in enumerate(numbering.types)
    ]
    _run(codec, {key: table for key, table in rows.items() if table})


def _run(codec: Codec, rows: dict[tuple[str, tuple[str, ...]], list[list[Cell]]]) -> None:
    vectors: dict[Shape, int] = {}

    def cell(value: Cell) -> str:
        return str(vectors.setdefault(value, len(vectors)) if isinstance(value, tuple) else value)

    commands = ["(ruleset load) (function vector (i64) Ints :no-merge)"]
    with tempfile.TemporaryDirectory(prefix="eqsat-") as folder:
        for (name, sorts), table in rows.items():
            path = Path(folder, name)
            path.write_text("".join(["\t".join(map(cell, row)) + "\n" for row in table]))
            quoted = path.as_posix().replace("\\", "\\\\").replace('"', '\\"')
            commands.append(f'{_loader(name, sorts)} (input {name}-rows "{quoted}")')
        sets = " ".join(f"(set (vector {number}) {literal(vector)})" for vector, number in vectors.items())
        commands.append(f"(ruleset vectors) (rule () ({sets}) :ruleset vectors) (run vectors 1) (run load 1)")
        codec.run("\n".join(commands))


def _loader(name: str, sorts: tuple[str, ...]) -> str:
    """A table of plain rows, and the rule that turns each into a node or a fact."""
    cells = [f"c{column}" for column in range(len(sorts))]
    lookups = [f"(= {cell}-ints (vector {cell}))" for cell, sort in zip(cells, sorts, strict=True) if sort == "Ints"]
    forms = {"Value": "(Numbered {})", "Ints": "{}-ints"}
    first, *rest = [forms.get(sort, "{}").format(cell) for cell, sort in zip(cells, sorts, strict=True)]
    action = f"(union {first} ({name} {' '.join(rest)}))" if name[0].isupper() else f"({name} {first} {' '.join(rest)})"
    return (
        f"(relation {name}-rows ({' '.join('String' if sort == 'String' else 'i64' for sort in sorts)}))"
        f"(rule (({name}-rows {' '.join(cells)}) {' '.join(lookups)}) ({action}) :ruleset load)"
    )
