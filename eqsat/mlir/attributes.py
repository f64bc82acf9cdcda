"""Attributes as plain Python values."""

import re
from typing import Any

from eqsat.ir.elements import family, from_bits
from eqsat.mlir.dialect import Handle

_TYPED = re.compile(r"([-+.\w]+) : (\w+)")
_LIST = re.compile(r"array<\w+(?:: (.*))?>|\[([^\[\]\"<>]*)\]")
_ENUM = re.compile(r"#[\w.]+<(?:\w+ )?(\w+)>")
_PROPERTIES = re.compile(r"\) <(\{.*\})> : \(")


def value_of(text: str) -> Any:
    """A number, a bool, a tuple of those, a string or an enum's case. Any other attribute stays as its text."""
    if text in ("true", "false", "unit"):
        return text != "false"
    if listed := _LIST.fullmatch(text):
        return tuple([value_of(each.strip()) for each in (listed[1] or listed[2] or "").split(",") if each])
    if enum := _ENUM.fullmatch(text):
        return enum[1]
    if text.startswith('"') and text.endswith('"'):
        return text[1:-1]
    number, element = typed.groups() if (typed := _TYPED.fullmatch(text)) else (text, "")
    try:
        if number.startswith("0x") and family(element) == "float":
            return float(from_bits(int(number, 16), element))
        return float(number) if "." in number else int(number, 0)
    except ValueError:
        return text


def with_properties(ir: Any, op: Handle) -> dict[str, Handle]:
    """All attributes of an op that MLIR does not know. The bindings show its `<{...}>` only in print."""
    attributes = dict(op.attributes.items())
    if op.regions:
        return attributes
    bare = op.clone(ip=False).operation  # to print the op itself would number all the values of its function
    for name in attributes:
        del bare.attributes[name]
    found = _PROPERTIES.search(bare.get_asm(print_generic_op_form=True, use_local_scope=True, assume_verified=True))
    bare.erase()
    return attributes | {each.name: each.attr for each in (ir.DictAttr.parse(found[1], op.context) if found else ())}
