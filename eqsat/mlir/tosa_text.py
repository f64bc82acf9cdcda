"""What today's TOSA spells, but our build of MLIR cannot parse.

The type `!tosa.block_scaled` and the ops on it cross as those of a dialect that MLIR does not know, and so keeps as
they are. Its name is `TOSA`, which is as long as the real one, so that errors keep their places.
"""

import re

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_TEXT = rf"{_STRING}|//[^\n]*"  # matched whole, so that nothing inside it is taken for syntax
_HIDDEN = "!TOSA.block_scaled"
_DIALECT = re.compile(r"\bTOSA\.")
_TYPE = re.compile(
    rf"{_TEXT}|(?P<dense>dense<(?=tensor<[\dx]*!tosa\.block_scaled<))"
    r"|!tosa\.block_scaled< *(?P<shape>\w+) *: *(?P<scale>\w+) *: *(?P<value>\w+|!tosa\.mxint8) *(?=[,>])"
)
_ALIAS = re.compile(r"^[ \t]*(![\w$-]+)[ \t]*=(.*)", re.MULTILINE)
_OP = re.compile(
    r'"tosa\.(?P<generic>\w+)"(?=\s*\()'
    rf"|{_TEXT}|(?<![\w%@.$^!#-])tosa\.(?P<custom>\w+)\s+(?P<operands>%[\w.$#-]+(?:\s*,\s*%[\w.$#-]+)*)(?=\s*[{{:])"
)
_UNSIGNED = re.compile(
    r'(?P<cast>"tosa\.cast"\s*\([^()]*\)\s*|\btosa\.cast\s+%[\w.$#-]+\s+)'
    rf"(?:<\{{input_unsigned = |input_unsigned\()(?P<flag>true|false)(?:\}}>|\))(?P<more>\s*\{{)?|{_TEXT}"
)
_PUNCTUATION = re.compile(rf"{_TEXT}|[(){{}}:]")
_SIGNATURE = re.compile(r"\s*\([^()]*\)\s*->\s*(?:\([^()]*\)|[^\n/]*)")
_DISGUISED = re.compile(rf'(?P<op>"TOSA\.\w+"(?=\())|{_STRING}|(?P<name>!TOSA\.block_scaled|#TOSA\.dense)')


def _hidden_type(found: re.Match[str]) -> str:
    if found["shape"]:
        return f"{_HIDDEN}<{found['shape']}:{found['scale']}:{found['value']}"
    return "#TOSA.dense<" if found["dense"] else found[0]


def _as_attribute(found: re.Match[str]) -> str:
    """Our cast lacks the property. As an attribute it survives, and if true it keeps the op from being modelled."""
    return (
        f"{found['cast']}{{input_unsigned = {found['flag']}{', ' if found['more'] else '}'}"
        if found["cast"]
        else found[0]
    )


def _signature(text: str, position: int) -> str:
    """Of the op whose name ends here."""
    depth = 0
    for token in _PUNCTUATION.finditer(text, position):
        depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))
        if depth < 0 or (depth == 0 and token[0] == ":"):
            found = _SIGNATURE.match(text, token.end())
            return found[0] if found else ""
    return ""


def for_iree(text: str) -> str:
    """The text itself if it has nothing that is newer than our build."""
    readable = _UNSIGNED.sub(_as_attribute, text) if "input_unsigned" in text else text
    if "!tosa.block_scaled" not in text:
        return readable
    readable, names = _TYPE.sub(_hidden_type, readable), {_HIDDEN}

    def has_the_type(spelling: str) -> bool:
        return not names.isdisjoint(re.findall(r"![\w$.-]+", spelling))

    def hidden_op(found: re.Match[str]) -> str:
        if not (found["generic"] or found["custom"]) or not has_the_type(_signature(readable, found.end())):
            return found[0]
        return f'"TOSA.{found["generic"]}"' if found["generic"] else f'"TOSA.{found["custom"]}"({found["operands"]})'

    for name, definition in _ALIAS.findall(readable):
        names |= {name} if has_the_type(definition) else set()
    return _OP.sub(hidden_op, readable)


def real_name(name: str) -> str:
    """Of an op or a type as our build has it, or in one of its messages."""
    return _DIALECT.sub("tosa.", name) if "TOSA." in name else name


def hidden_type(type: str) -> str:
    return type.replace("!tosa.block_scaled", _HIDDEN)


def for_tosa(printed: str) -> str:
    def shown(found: re.Match[str]) -> str:
        return real_name(found[0].replace("#TOSA.dense", "dense")) if found.lastgroup else found[0]

    return _DISGUISED.sub(shown, printed) if _HIDDEN in printed else printed
