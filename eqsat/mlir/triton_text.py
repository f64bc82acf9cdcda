"""What released Triton spells, but jaxlib's build of it cannot parse."""

import re

# jaxlib has only the reshape that keeps the order, which is one of those that the flag allows.
_REORDERING = re.compile(r"^([^\n\"/]*\btt\.reshape %\S+) allow_reorder\b", re.MULTILINE)
# tl.debug_barrier is in Triton's GPU dialect, which jaxlib lacks, so it crosses in the generic form.
_CUSTOM = re.compile(r"^([ \t]*)ttg\.barrier ((?:\w+ ?[|,] ?)*\w+)", re.MULTILINE)
_GENERIC = re.compile(r'"ttg\.barrier"\(\) \{eqsat\.spaces = "([\w |,]+)"\} : \(\) -> \(\)')
# jaxlib has no tt.cat, which may give its elements in any order. This one is that of `tl.cat` without `can_reorder`.
_CAT = re.compile(
    r'^([^\n"/]*?)%([\w.$-]+) = "?tt\.cat"?[ (]*(%[\w.$#-]+), *(%[\w.$#-]+)\)? *(\{[^\n]*\} *)?: *\(?'
    r"tensor<(\d+)x([^\n]+?)>(?:, *tensor<[^\n]+>\))? *->",
    re.MULTILINE,
)


def _without_cat(found: re.Match[str]) -> str:
    """On one line, so that errors keep their places."""
    before, name, first, second, attributes, size, element = found.groups("")
    half, pairs, halves = (f"tensor<{shape}x{element}>" for shape in (size, f"{size}x2", f"2x{size}"))
    return (
        f"{before}%cat.pairs.{name} = tt.join {first}, {second} : {half} -> {pairs} "
        f"%cat.halves.{name} = tt.trans %cat.pairs.{name} {{order = array<i32: 1, 0>}} : {pairs} -> {halves} "
        f"%{name} = tt.reshape %cat.halves.{name} {attributes}: {halves} ->"
    )


def for_jaxlib(text: str) -> str:
    if "allow_reorder" in text:
        text = _REORDERING.sub(r"\1", text)
    if "tt.cat" in text:
        text = _CAT.sub(_without_cat, text)
    if "ttg.barrier" in text:
        text = _CUSTOM.sub(r'\1"ttg.barrier"() {eqsat.spaces = "\2"} : () -> ()', text)
    return text


def for_triton(text: str) -> str:
    return _GENERIC.sub(r"ttg.barrier \1", text)
