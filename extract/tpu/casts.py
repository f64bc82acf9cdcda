"""Changes of element width. A narrow type packs several rows into a sublane, so they change the layout too."""

from eqsat.extract.tpu.demand import fitted
from eqsat.extract.tpu.held import Held, all_of_it, once, sized
from eqsat.extract.tpu.layouts import Layout, native, span
from eqsat.extract.tpu.relayouts import relaid, retiled
from eqsat.extract.tpu.tiles import VREG, WORD, ceiling
from eqsat.ir import Shape


def _tiled(layout: Layout, width: int, tile: int) -> Layout:
    return Layout(tile, layout.row and layout.row % tile, layout.lane and layout.lane % span(width, tile))


@once
def widened(x: Held, width: int = WORD) -> Held:
    if x.width >= width:
        return x
    if x.moved and width == WORD:  # the compiler unpacks from where the rows first were
        return x.moved(widened)
    layout = _tiled(x.layout, width, min(x.layout.tile, native(width).tile))
    return x.then("widen", width=width, layout=layout).each(sized("widen", x.width))


@once
def unpacked(x: Held) -> Held:
    """As words, for an op that rounds as it packs them again."""
    if x.maker == "narrow":
        source = x
        while source.width < WORD and source.sources and source.sources[0].shape == x.shape:
            source = source.sources[0]
        if source.width == WORD:
            return source
    return x.moved(unpacked) if x.moved else widened(x)


def _rotate_in_pairs(x: Held, depth: int = 5) -> None:
    """Words that are rotated only to be rounded to bf16 go through the XLU two at a time."""
    if depth and x.maker in ("concat", "shift", "rotate", "roll", ""):
        x.steps = [("rotate_rounded" if step == "rotate" else step, count) for step, count in x.steps]
        for source in dict.fromkeys(x.sources):
            _rotate_in_pairs(source, depth - 1)


@once
def narrowed(x: Held, width: int, to_native: bool = False, rounds: bool = True) -> Held:
    """The result keeps tiles of 8 rows, as memory has them, unless its reader wants full ones.

    Rounding to bf16 is one instruction on every chip, and cutting a word to its low half is not.
    """
    if x.width <= width:
        return x
    if x.maker == "widen" and x.sources[0].width == width:
        return x.sources[0]
    if rounds and (x.width, width) == (WORD, 16):
        _rotate_in_pairs(x)
    name = "narrow" if rounds or width < 16 else "cut"
    if x.layout.tile == 1 and x.shape[-1] > VREG.lanes:
        return x.then("", width=width).each(sized("narrow_row", width))
    x = x if x.is_uniform else retiled(x, native(x.width).tile)
    if x.maker == "retile":  # the compiler does not know that the row now fills its vreg
        x = x.then("", layout=x.layout._replace(row=x.layout.row or 0))
    is_native = to_native or (width < 16 and x.shape[-2] >= VREG.sublanes)
    layout = _tiled(x.layout, width, native(width).tile if is_native else VREG.sublanes)
    result = x.then(name, width=width, layout=layout)
    return result.taking((sized(f"{name}_in", width), x.vregs), (sized(f"{name}_out", width), result.vregs))


@once
def repacked(x: Held, width: int) -> Held:
    """A bitcast between rows and the words that hold them. The bits stay where they are."""
    if x.layout.tile * x.width % width:
        x = retiled(x, native(x.width).tile)
    x = relaid(x, x.layout._replace(row=0))
    shape = (*x.shape[:-2], ceiling(x.shape[-2] * x.width, width), x.shape[-1])
    layout = Layout(x.layout.tile * x.width // width, 0, x.layout.lane)
    return x.then(x.origin, shape, width=width, layout=layout, reads=lambda wanted, _: fitted(wanted, x.shape))


@once
def halved(words: Held, shape: Shape) -> Held:
    """A shift or a mask for each half."""
    return words.then("alu", shape, reads=all_of_it).each("alu")


@once
def regrouped(x: Held, shape: Shape, width: int, to_native: bool) -> Held:
    """A bitcast between words and their parts, where each part is a matrix of its own: shifts around a cast."""
    words = widened(x).then("alu", shape, reads=all_of_it)
    if width == WORD:
        return words.taking(("alu", 2 * (WORD // x.width - 1) * words.vregs))
    return narrowed(words.each("alu"), width, to_native)
