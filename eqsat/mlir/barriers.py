"""Triton spells tl.debug_barrier in its GPU dialect, which jaxlib lacks. The op crosses jaxlib in the generic form."""

import re

_CUSTOM = re.compile(r"^([ \t]*)ttg\.barrier ((?:\w+ ?[|,] ?)*\w+)", re.MULTILINE)
_GENERIC = re.compile(r'"ttg\.barrier"\(\) \{eqsat\.spaces = "([\w |,]+)"\} : \(\) -> \(\)')


def for_jaxlib(text: str) -> str:
    return _CUSTOM.sub(r'\1"ttg.barrier"() {eqsat.spaces = "\2"} : () -> ()', text)


def for_triton(text: str) -> str:
    return _GENERIC.sub(r"ttg.barrier \1", text)
