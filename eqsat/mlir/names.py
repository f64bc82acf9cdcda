"""The names and lines that a program's text gives its values. MLIR's parser keeps neither, only each op's place."""

import itertools
import re
import weakref
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from eqsat.ir import Program, Value
from eqsat.mlir import builds, tosa_text, triton_text
from eqsat.mlir.dialect import Handle
from eqsat.mlir.inlining import _Inliner
from eqsat.mlir.writer import _Writer

_ELIDED = 16  # elements of a constant
_TOKEN = re.compile(rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"|//[^\n]*|(?<![\w@.$%^#!-])loc\s*\(|[()]')
_PLACE = re.compile(r":(\d+):(\d+)\)$")
_NAME = re.compile(rb"%[\w$.-]+")
_GROUP = re.compile(r"(%[\w$.-]+)(?:\s*:\s*(\d+))?")
_GROUP_BACKWARDS = rb"\s*(?:\d+\s*:\s*)?[\w$.-]+%"
# An op's place is the start of its name, or the end.
_RESULTS_BACKWARDS = re.compile(rb"\s*(?:[\w.]+\s*)?=(" + _GROUP_BACKWARDS + rb"(?:\s*," + _GROUP_BACKWARDS + rb")*)")
_WATCHER = "eqsat.watcher"
_TAG = re.compile(r"eqsat_tag(\d+)x")
_TAGGED = r"%eqsat_tag\d+x(?:_\d+)?"
_DEFINITION = re.compile(rf"(?m)^( *)({_TAGGED}(?::\d+)?(?:, {_TAGGED}(?::\d+)?)*) = ")
_USE = re.compile(rf"{_TAGGED}(?:#\d+)?")


class Names(NamedTuple):
    values: dict[Value, str]  # one that the text lacks is %new0, %new1, …, and one of an inlined function %callee.name
    lines: list[int]  # of the source's ops, by their numbers
    call_lines: dict[Value, int]  # of the values that an inlined call gave
    calls: dict[int, int]  # for each inlined op's number, that of its call in the text before inlining


class _Written(NamedTuple):
    """An op of the text, or an argument of a block."""

    function: str
    line: int
    names: list[str]
    number: int  # of the op


class _WatchedInliner(_Inliner):
    """Leaves a watcher in each call's place, whose operands are then what the call gave."""

    def inline(self, call: Handle) -> None:
        self.ir.Operation.create(
            _WATCHER, operands=list(call.results), loc=call.location, ip=self.ir.InsertionPoint(call)
        )
        super().inline(call)

    def within(self, function: Handle) -> list[Handle]:
        return [op for op in super().within(function) if op.name != _WATCHER]


_KNOWN: weakref.WeakKeyDictionary[Program, Names] = weakref.WeakKeyDictionary()


def names_in(program: Program) -> Names:
    if program not in _KNOWN:
        module = _Module(program)
        names = module.printed_names() if program.source is None else module.names
        values = module.writer.values
        _KNOWN[program] = Names(
            {value: names[handle] for value, handle in values.items()},
            module.lines,
            {value: module.call_lines[handle] for value, handle in values.items() if handle in module.call_lines},
            module.calls,
        )
    return _KNOWN[program]


def listing(program: Program, *, renumbered: bool = False) -> str:
    """MLIR for reading: with the text's own names, and without locations or the elements of large constants."""
    return _Module(program).text(renumbered or program.source is None)


def _blanked(text: bytes) -> bytes:
    """With spaces for comments and locations, so that the parser gives each op its place in this very text."""
    kept, depth, start, last = bytearray(text), 0, 0, 0

    def blank(start: int, end: int) -> None:
        kept[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])

    for token in _TOKEN.finditer(text):
        first = text[token.start()]
        if first == ord("/"):
            blank(*token.span())
        elif depth:
            depth += (first == ord("(")) - (first == ord(")"))
            if not depth:
                blank(start, token.end())
        elif first == ord("l") and bytes(kept[last : token.start()].rstrip()[-1:]) not in (b"=", b"[", b",", b"("):
            depth, start = 1, token.start()  # after any of those, it is an attribute or an alias
        last = token.end() - 1
    return bytes(kept)


def _each_name(groups: str) -> list[str]:
    """`%a:2, %b` is %a#0, %a#1 and %b."""
    return [
        f"{name}#{at}" if int(count or 1) > 1 else name
        for name, count in _GROUP.findall(groups)
        for at in range(int(count or 1))
    ]


def _grouped(names: list[str]) -> str:
    runs = [(base, list(run)) for base, run in itertools.groupby(names, lambda name: name.partition("#")[0])]
    return ", ".join(
        f"{base}:{len(run)}" if run == _each_name(f"{base}:{len(run)}") and run[1:] else ", ".join(run)
        for base, run in runs
    )


def _arguments(op: Handle) -> list[Handle]:
    return [argument for region in op.regions for block in region.blocks for argument in block.arguments]


class _Module:
    """The program, written into its source. Each op's location is a tag, which its copies keep when it is inlined."""

    def __init__(self, program: Program) -> None:
        source = program.before_inlining or program.source or ""
        text = _blanked((triton_text.for_jaxlib(source) if "tt" in program.dialects else source).encode())
        dialects = program.dialects
        self.parsed = builds.parse(
            text.decode(), in_jaxlib=bool(dialects & {"tpu", "tt"}), for_hlo="stablehlo" in dialects
        )
        self.ir = self.parsed.ir
        self.names: dict[Handle, str] = {}
        self.lines: list[int] = []
        self.call_lines: dict[Handle, int] = {}
        self.calls: dict[int, int] = {}
        with self.parsed.module.context, self.ir.Location.unknown():
            written = self._read(text)
            if program.before_inlining:
                _WatchedInliner(self.parsed).inline_all()
            self._name(written)
            self.writer = _Writer(self.parsed, program)
            self.writer.block(program.body, self.parsed.module.body)
        self._name_the_rest("new")

    def _with_functions(self) -> Iterator[tuple[Handle, str]]:
        function = ""
        for op in self.parsed.operations():
            function = op.attributes["sym_name"].value if op.name == "func.func" else function
            yield op, function

    def _tag(self, number: int) -> Handle:
        return self.ir.Location.name(f"eqsat_tag{number}x")

    def _read(self, text: bytes) -> list[_Written]:
        starts = [0, *(end.end() for end in re.finditer(rb"\n", text))]
        backwards, claimed = text[::-1], set[int]()
        written: list[_Written] = []

        def place(location: Handle) -> tuple[int, int | None]:
            """An op that the text only implies has the place of another, and no name."""
            found = _PLACE.search(str(location))
            line = int(found[1]) if found else 0
            offset = starts[line - 1] + int(found[2]) - 1 if found and line else None
            if offset is None or offset in claimed:
                return line, None
            claimed.add(offset)
            return line, offset

        for number, (op, function) in enumerate(self._with_functions()):
            line, offset = place(op.location)
            results = None if offset is None else _RESULTS_BACKWARDS.match(backwards, len(text) - offset)
            names = _each_name(results[1][::-1].decode()) if results and op.results else []
            line -= results[0].count(b"\n") if results and names else 0
            op.location = self._tag(len(written))
            written.append(_Written(function, line, names, number))
            for argument in _arguments(op):
                line, offset = place(argument.location)
                name = None if offset is None else _NAME.match(text, offset)
                argument.set_location(self._tag(len(written)))
                written.append(_Written(function, line, [name[0].decode()] if name else [], number))
        return written

    def _name(self, written: list[_Written]) -> None:
        copies, foreign = Counter[tuple[str, int]](), set[Handle]()
        watchers: list[tuple[Handle, _Written]] = []

        def name(values: list[Handle], location: Handle, function: str) -> _Written:
            number = int(_TAG.findall(str(location))[0])
            origin, prefix = written[number], "%"
            if origin.function != function:
                copies[function, number] += 1
                copy = copies[function, number]
                prefix = "%" + re.sub(r"[^\w$.-]|^(?=\d)", "_", origin.function, flags=re.ASCII)
                prefix += f"-{copy}." if copy > 1 else "."
                foreign.update(values)
            self.names.update(zip(values, (prefix + each[1:] for each in origin.names), strict=False))
            return origin

        for op, function in self._with_functions():
            origin = name(list(op.results), op.location, function)
            for argument in _arguments(op):
                name([argument], argument.location, function)
            if op.name == _WATCHER:
                watchers.append((op, origin))
                continue
            if origin.function != function:
                self.calls[len(self.lines)] = watchers[-1][1].number
            self.lines.append(origin.line)
        for op, call in watchers:
            for operand, given in zip(op.operands, call.names, strict=False):
                if operand in foreign and operand not in self.call_lines:
                    self.names[operand], self.call_lines[operand] = given, call.line
            op.erase()
        self._name_the_rest("unnamed")

    def _values(self) -> list[Handle]:
        return [value for op in self.parsed.operations() for value in (*op.results, *_arguments(op))]

    def _name_the_rest(self, stem: str) -> None:
        taken = {name.partition("#")[0] for name in self.names.values()}
        fresh = (name for number in itertools.count() if (name := f"%{stem}{number}") not in taken)
        self.names.update(zip([value for value in self._values() if value not in self.names], fresh, strict=False))

    def printed_names(self) -> dict[Handle, str]:
        state = self.ir.AsmState(self.parsed.module.operation)
        return {value: value.get_name(state) for value in self._values()}

    def text(self, renumbered: bool) -> str:
        """The printer can take a name only as a prefix, and none that is a number, so it prints tags instead."""
        tagged: list[list[str]] = []
        with self.parsed.module.context:
            for op in self.parsed.operations():
                op.location = self._tag(len(tagged))
                tagged.append([self.names[value] for value in op.results])
                for argument in _arguments(op):
                    argument.set_location(self._tag(len(tagged)))
                    tagged.append([self.names[argument]])
            self.writer.hoist_folded_constants()
            self.writer.finish()
        text: str = self.parsed.module.operation.get_asm(
            large_elements_limit=_ELIDED, large_resource_limit=_ELIDED, use_name_loc_as_prefix=not renumbered
        )
        uses: dict[str, str] = {}

        def definition(found: re.Match[str]) -> str:
            names = tagged[int(_TAG.findall(found[2])[0])]
            uses.update(zip(_each_name(found[2]), names, strict=True))
            return f"{found[1]}{_grouped(names)} = "

        text = _DEFINITION.sub(definition, tosa_text.for_tosa(text))
        return _USE.sub(lambda use: uses.get(use[0]) or tagged[int(_TAG.findall(use[0])[0])][0], text).rstrip("\n")
