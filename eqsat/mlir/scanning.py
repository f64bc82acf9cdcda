"""What has to be known of a text before MLIR parses it: its style, its limits, and what the parser would lose."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from eqsat.ir import EqsatError

MAX_OPS = 1_000_000
MAX_NESTING = 100  # of brackets; MLIR's own parser recurses, and overflows its stack on deep enough input

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_BLOB = r'"0x[0-9A-Fa-f]{64}'
_GAP = r"(?:\s|//[^\n]*)*+"
# Strings and comments are matched whole, so that nothing inside them is taken for syntax.
_SYNTAX = re.compile(
    rf'(?=["/tlsc{{}}\[\]()])(?:(?P<blob>{_BLOB})|(?P<string>{_STRING})|//[^\n]*'
    r"|(?P<jax>(?<![\w%@.$^-])(?:tpu|tt)\.\w)|(?P<hlo>(?<![\w%@.$^-])(?:stablehlo|chlo|sdy)\.\w)"
    r"|(?P<location>\bloc(?=\())|(?P<open>[{\[(])|(?P<close>[}\])]))"
)
_DIALECT = re.compile(
    rf'{_BLOB}[0-9A-Fa-f]*+"|"(\w+)\.[\w.]+"(?=\s*\(\s*[%)])|{_STRING}|//[^\n]*|(?<![\w%@.$^-])([a-z_]++)\.[a-z]'
)
_DEFINITION = re.compile(r"%[\w.$:-]+ = ")
_OPERANDS = re.compile(rf"{_GAP}\((?:[\s\w%#,.$-]|//[^\n]*)*+\)")
_PROPERTIES = re.compile(rf"{_GAP}(?:\[(?:[^\]/]|//[^\n]*)*+\]{_GAP})?<{_GAP}")
_ALIAS = re.compile(r"#[\w$-]+")
_KEY = re.compile(rf"{_GAP}([\w.$]+|{_STRING})")
_PUNCTUATION = re.compile(rf"(?P<blob>{_BLOB})|{_STRING}|//[^\n]*|->|[<>{{}}\[\](),]")
_BEFORE_A_NAME = re.compile(r'(@|\bsym_name"?\s*=\s*)$')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_UPPER_BYTE = re.compile(r"(\\\\)|\\[89A-Fa-f][0-9A-Fa-f]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Style(NamedTuple):
    """How a text is written, and so how its output is."""

    needs_jaxlib: bool
    generic: bool
    has_locations: bool
    has_hlo: bool = False


class Scan(NamedTuple):
    style: Style
    properties: dict[tuple[str, str], int]  # by op name and key: where the generic form first gives that property
    has_raw_bytes: bool  # whether some string is not UTF-8


def place(text: str, offset: int) -> str:
    return f"{text.count('\n', 0, offset) + 1}:{offset - text.rfind('\n', 0, offset)}"


def scan(text: str, filename: str) -> Scan:
    def refusal(offset: int, cause: str) -> EqsatError:
        return EqsatError(f"{filename}:{place(text, offset)}: {cause}")

    def name_at(offset: int, literal: str) -> str:
        name = _unquoted(literal)
        if name is None:  # MLIR takes it, but its bindings abort the process
            raise refusal(offset, f"the name {literal[:80]} is not UTF-8")
        return name

    if not text.isascii() and (surrogate := _SURROGATE.search(text)):
        raise refusal(surrogate.start(), "not UTF-8 text")
    definitions = _DEFINITION.finditer(text) if text.count(" = ") > MAX_OPS else ()
    if excess := next(itertools.islice(definitions, MAX_OPS, None), None):
        raise refusal(excess.start(), f"more than {MAX_OPS:,} ops with results")
    needs_jaxlib = generic = has_hlo = has_locations = has_raw_bytes = False
    properties: dict[tuple[str, str], int] = {}
    brackets: list[str] = []
    position = 0
    while token := _SYNTAX.search(text, position):
        group, position = token.lastgroup, token.end()
        if group == "blob":
            position = _end_of_blob(text, position)
        elif group == "close":
            del brackets[-1:]
        elif group == "open":
            brackets.append(token[0])
            if len(brackets) > MAX_NESTING:
                raise refusal(token.start(), f"nested more than {MAX_NESTING} deep")
        elif group == "string":
            if brackets[-1:] in ([], ["{"]) and (operands := _OPERANDS.match(text, position)):
                name = name_at(token.start(), token[0])
                generic |= name in ("func.func", "tt.func", "builtin.module")
                needs_jaxlib |= name.startswith(("tpu.", "tt."))
                has_hlo |= name.startswith(("stablehlo.", "chlo.", "sdy."))
                if start := _PROPERTIES.match(text, operands.end()):
                    for key in _keys(text, start.end()):
                        properties.setdefault((name, name_at(key.start(1), key[1])), key.start(1))
            elif "\\" in token[0] and _unquoted(token[0]) is None:
                has_raw_bytes = True
                if _is_a_name(text[max(token.start() - 200, 0) : token.start()], brackets):
                    name_at(token.start(), token[0])
        else:
            needs_jaxlib |= group == "jax"
            has_hlo |= group == "hlo"
            has_locations |= group == "location"
    return Scan(Style(needs_jaxlib, generic, has_locations, has_hlo), properties, has_raw_bytes)


def dialects_in(text: str) -> set[str]:
    """All that stand before the dot of an op's, a type's or an attribute's name."""
    return {name for names in _DIALECT.findall(text) for name in names if name}


def without_raw_bytes(text: str) -> str:
    """The text with question marks for the upper bytes of each string that is not UTF-8. No place in it changes."""

    def cleaned(token: re.Match[str]) -> str:
        is_raw = token.lastgroup == "string" and _unquoted(token[0]) is None
        return _UPPER_BYTE.sub(lambda byte: byte[1] or r"\3F", token[0]) if is_raw else token[0]

    return re.sub(rf"(?P<string>{_STRING})|//[^\n]*", cleaned, text)


def _end_of_blob(text: str, position: int) -> int:
    """Weights can be hundreds of megabytes, which `find` skips far faster than a pattern does."""
    return text.find('"', position) + 1 or len(text)


def _unquoted(literal: str) -> str | None:
    """None if it is not UTF-8."""

    def byte(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes.fromhex(code.decode()) if code[1:] else {b"n": b"\n", b"t": b"\t"}.get(code, code)

    try:
        return _ESCAPE.sub(byte, literal[1:-1].encode()).decode() if literal.startswith('"') else literal
    except UnicodeDecodeError:
        return None


def _is_a_name(before: str, brackets: list[str]) -> bool:
    """Whether the string that follows names a symbol or an attribute. Any other may hold any bytes."""
    before = re.sub(r"(?m)(^|\s)//.*", "", before)
    return bool(_BEFORE_A_NAME.search(before)) or (brackets[-1:] == ["{"] and before.rstrip()[-1:] in "{,")


def _keys(text: str, position: int) -> Iterator[re.Match[str]]:
    """Those of the dictionary that is written here, or that an alias here stands for."""
    while alias := _ALIAS.match(text, position):
        definition = re.compile(rf"(?m)^[^/\n]*?{re.escape(alias[0])}{_GAP}={_GAP}").search(text, 0, position)
        if not definition:
            return
        position = definition.end()
    if not text.startswith("{", position):
        return
    brackets: list[str] = []
    while token := _PUNCTUATION.search(text, position):
        mark, position = token[0], token.end()
        if token.lastgroup == "blob":
            position = _end_of_blob(text, position)
        elif mark in ("{", "[", "(") or (mark == "<" and not text.startswith("=", position)):
            brackets.append(mark)
        elif mark in ("}", "]", ")") or (mark == ">" and brackets[-1] == "<"):
            brackets.pop()
        if not brackets:
            return
        if len(brackets) == 1 and mark in ("{", ",") and (key := _KEY.match(text, position)):
            yield key
