"""MLIR text to Program: one Op for each op of the text, and one more for Triton's hints on it."""

import itertools
import math
import re
from dataclasses import replace
from typing import Any

from eqsat.ir import Block, EqsatError, Form, IllTyped, Kind, Op, Origin, Program, Type, Value, ops
from eqsat.ir.collector import collector_paused
from eqsat.ir.types import MAX_ELEMENTS, MAX_RANK
from eqsat.mlir import builds, conformance, purity, tosa_text, triton_hints
from eqsat.mlir.attributes import with_properties
from eqsat.mlir.declared import Contradiction, read_declared
from eqsat.mlir.dialect import Handle, Reader, Reading, SourceOp, Unmodelled, filler_of
from eqsat.mlir.dialects import READERS, usable_dialects
from eqsat.mlir.lanewise import LANEWISE, read_lanewise
from eqsat.mlir.order import Order
from eqsat.mlir.scales import keeps_scales

type _Modelled = tuple[Kind, tuple[int, ...], tuple[Type, ...]]

MAX_CONSTANT = 2**16  # elements; larger constants pass through without being looked at

_SHAPED = re.compile(r"(vector|tensor|memref)<((?:[\d?]+x)*)(\w+|![\w.]+(?:<(?:[^<>]|<[^<>]*>)*>)?)(, .*)?>")
_SCALAR = re.compile(r"\w+|!tt\.ptr<\w+(, \d+)?>")


@collector_paused()
def read(text: str, filename: str = "<input>", max_constant: float = MAX_CONSTANT) -> Program:
    text = text.removeprefix("\ufeff")
    parsed = builds.parse(text, filename)
    reader = _Reader(builds.by_block(parsed.operations()), max_constant, parsed.veiled, parsed.style.has_hlo, parsed.ir)
    try:
        body = reader.block(parsed.module.body, frozen=False)
    except Contradiction as error:
        place = builds.places(builds.with_own_locations(text, frozenset()), filename)[
            parsed.operations().index(error.op)
        ]
        raise EqsatError(f"{place}: {error}") from None
    dialects, features = usable_dialects(reader.dialects), frozenset(reader.features)
    del reader  # its handles must be gone before a writer in another thread can have the module
    builds.keep(text, parsed)
    return Program(body, dialects, text, features, filename)


def read_type(text: str) -> Type:
    """A type from its spelling, with -1 for each unknown extent."""
    text = tosa_text.real_name(text)
    if _SCALAR.fullmatch(text):
        return Type("scalar", text)
    found = _SHAPED.fullmatch(text)
    if found and (found[1] == "memref" or not found[4]):
        shape = tuple(-1 if extent == "?" else int(extent) for extent in found[2].split("x")[:-1])
        if len(shape) <= MAX_RANK and math.prod(max(extent, 1) for extent in shape) <= MAX_ELEMENTS:
            return Type(found[1], found[3], shape, found[4] or "")
    if unranked := re.fullmatch(r"tensor<\*x(\w+)>", text):
        return Type("unranked", unranked[1])
    return Type("opaque", text)


class _Reader:
    def __init__(
        self, blocks: dict[Handle, list[Handle]], max_constant: float, veiled: frozenset[str], has_hlo: bool, ir: Any
    ) -> None:
        self.blocks, self.max_constant, self.has_hlo = blocks, max_constant, has_hlo
        self.veiled = {
            name for name in veiled if (real := tosa_text.real_name(name)) in READERS or purity.is_pure(real, ())
        }
        self.ir, self.unveiled = ir, veiled & ops.DECLARED.keys()
        self.dialects: set[str] = set()
        self.features: set[str] = set()
        self.order = Order(blocks)
        self.places: dict[Handle, int] = {}
        self.values: dict[Handle, Value] = {}
        self.sources: dict[Value, Kind] = {}  # the values of ops without operands
        self.readings: dict[tuple[object, ...], _Modelled | None] = {}
        self.types: dict[Handle, Type] = {}
        self.numbers = itertools.count()
        self.unknown_extents = itertools.count(-2, -1)

    def block(self, block: Handle, frozen: bool) -> Block:
        arguments = tuple(map(self.value, block.arguments))
        with self.order.within(block):
            found = [each for op in self.blocks.get(block, ()) for each in self.read_op(op, frozen)]
        return Block(arguments, tuple(found))

    def type(self, handle: Handle) -> Type:
        type = self.types.get(handle)
        if type is None:
            type = self.types[handle] = read_type(str(handle))
            if "#tpu." in type.layout:
                self.dialects.add("tpu")
        return type

    def value(self, handle: Handle) -> Value:
        """Makes the value at first sight: a block may come in the text before the one that defines what it uses."""
        value = self.values.get(handle)
        if value is None:
            type = self.type(handle.type)
            if not type.is_static:
                type = type.with_shape(tuple(n if n >= 0 else next(self.unknown_extents) for n in type.shape))
            value = self.values[handle] = Value(type)
        return value

    def read_op(self, handle: Handle, frozen: bool) -> tuple[Op, ...]:
        name, number = tosa_text.real_name(handle.name), next(self.numbers)
        taken, filler = list(handle.operands), filler_of(handle)
        count = len(taken)
        taken += list(filler.operands) if filler else []
        late = self.order.late(taken)
        operands = tuple(map(self.value, taken))
        results = list(handle.results)
        attributes = self.attributes(handle)
        frozen |= attributes is None
        source = SourceOp(
            name,
            attributes or {},
            tuple([operand.type for operand in operands]),
            tuple([self.type(result.type) for result in results]),
            [self.sources.get(operand) for operand in operands],
            self.max_constant,
            handle,
            self.places,
            filler is not None,
        )
        self.note(source)
        regions: tuple[tuple[Block, ...], ...] = ()
        if own_regions := handle.regions:
            self.places |= {block: place for region in own_regions for place, block in enumerate(region.blocks)}
            regions = tuple(
                tuple(self.block(block, frozen or purity.is_frozen(name)) for block in region.blocks)
                for region in own_regions
            )
        frozen |= self.order.define(results) or bool(late)
        modelled = None if frozen else _modelled(source) if regions or not results else self.modelled(source)
        if modelled:
            kind, slots, types = modelled
            regions = regions if isinstance(kind, ops.Structure) else ()  # any other kind says what its body does
            for result, type in zip(results, types, strict=False):
                if ops.UNKNOWN not in type.shape:
                    self.values.setdefault(result, Value(type))
        else:
            kind = ops.Effect(name) if frozen else self.unmodelled(source, regions, number)
            slots = tuple([slot for slot in range(count) if slot not in late])
        used = tuple([operands[slot] for slot in slots])
        op = Op(kind, used, tuple(map(self.value, results)), regions, Origin(number, slots))
        if attributes and triton_hints.stand_apart(kind, len(results)):
            type = op.results[0].type
            if hint := triton_hints.read_hint(attributes, type.rank):
                plain = (Value(type),)
                return replace(op, results=plain), Op(hint, plain, op.results, replaces=number)
        if not operands and results:
            self.sources[op.results[0]] = kind
        return (op,)

    def note(self, source: SourceOp) -> None:
        dialect = source.name.partition(".")[0]
        self.dialects.add(dialect)
        if dialect == "tosa":
            self.features |= conformance.shown_by(source.name, source.operands, source.results)
        elif dialect in ("arith", "math", "tensor") and any(type.container == "tensor" for type in source.operands):
            self.features.add(dialect)

    def attributes(self, handle: Handle) -> dict[str, Handle] | None:
        """None if the bindings cannot show one of them, as for a constant of complex numbers."""
        try:
            if self.unveiled and handle.name in self.unveiled and not handle.regions:
                return with_properties(self.ir, handle)
            return None if self.veiled and handle.name in self.veiled else dict(handle.attributes.items())
        except TypeError:
            return None

    def modelled(self, source: SourceOp) -> _Modelled | None:
        """Programs repeat the same few ops, and to read an attribute means printing it."""
        key = (source.name, source.operands, source.results, *source.constants, *source.attributes.items())
        try:
            return self.readings[key]
        except KeyError:
            return self.readings.setdefault(key, _modelled(source))

    def unmodelled(self, source: SourceOp, regions: tuple[tuple[Block, ...], ...], number: int) -> Kind:
        name = source.name
        if name == "func.call" and self.has_hlo:
            return ops.Call(source.attributes["callee"].value)
        inner = [op.kind for region in regions for block in region for op in block.walk()]
        if not source.results or not purity.is_pure(name, source.operands) or not all(map(_is_harmless, inner)):
            return ops.Effect(name, purity.is_open(name))
        is_weights = not source.operands and source.attributes and any(type.size > 64 for type in source.results)
        key = None if is_weights else self.signature(source.handle, {})
        return ops.Opaque(name, key or f"#{number}")  # a key of its own means that it is never shared

    def signature(self, handle: Handle, inside: dict[Handle, int]) -> str | None:
        """All that says what an op does, but for its operands. None if its body uses values from around it."""
        attributes = self.attributes(handle)
        if attributes is None:
            return None
        parts = [f"{key} = {value}" for key, value in sorted(attributes.items())]
        parts += [str(self.type(result.type)) for result in handle.results]
        for block in (block for region in handle.regions for block in region.blocks):
            inside |= {argument: len(inside) + index for index, argument in enumerate(block.arguments)}
            parts += ["^", *(str(argument.type) for argument in block.arguments)]
            for op in self.blocks.get(block, ()):
                operands, own = [inside.get(operand) for operand in op.operands], self.signature(op, inside)
                if None in operands or own is None:
                    return None
                inside |= {result: len(inside) + index for index, result in enumerate(op.results)}
                parts.append(f"{op.name}{operands}({own})")
        return ", ".join(parts)


def _is_harmless(kind: Kind) -> bool:
    """Whether an op inside a pure op's body leaves memory alone."""
    if isinstance(kind, ops.Effect):
        name = kind.op_name
        if name.startswith(("stablehlo.", "chlo.")) and purity.is_pure(name, ()):
            return True
        return purity.is_terminator(name) or name.startswith(("arith.", "math.", "linalg.index"))
    return kind.memory == "none"


def _modelled(source: SourceOp) -> _Modelled | None:
    """The op's kind, operand slots and inferred types, if our kind says exactly what the op does."""
    reader = read_declared if source.name in ops.DECLARED else READERS.get(source.name)
    found = _read_by(reader, source) if reader else None
    if found is None and source.name in LANEWISE:
        return _read_by(read_lanewise, replace(source, asked=set()))
    return found


def _read_by(reader: Reader, source: SourceOp) -> _Modelled | None:
    try:
        reading = reader(source)
        kind, slots = reading if isinstance(reading, Reading) else (reading, None)
        slots = tuple(range(len(source.operands))) if slots is None else slots
        if not source.is_fully_read():
            return None
        if isinstance(kind, ops.Structure):
            return kind, slots, ()
        if len(slots) != kind.arity and not kind.variadic:
            return None
        operands = tuple([source.operands[slot] for slot in slots])
        types = kind.infer(operands)
    except (Unmodelled, IllTyped):
        return None
    agrees = types == source.results or list(map(str, types)) == list(map(str, source.results))
    return (kind, slots, types) if agrees and keeps_scales(Form(kind, operands, types)) else None
