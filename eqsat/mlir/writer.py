"""Program to MLIR text. The source is parsed again and edited in place, so what was not rewritten is untouched."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from eqsat.ir import Block, EqsatError, Op, Program, Type, Value, ops
from eqsat.ir.collector import collector_paused
from eqsat.mlir import builds, tosa_text, triton_hints
from eqsat.mlir.dialect import Body, Handle, filler_of
from eqsat.mlir.dialects import spelling


@collector_paused()
def write(program: Program) -> str:
    parsed = builds.reparse(program.source or "", program.dialects)
    with parsed.module.context, parsed.ir.Location.unknown():
        writer = _Writer(parsed, program)
        writer.block(program.body, parsed.module.body)
        writer.hoist_folded_constants()
        writer.finish()
        try:
            parsed.module.operation.verify()
        except parsed.ir.MLIRError as error:
            raise EqsatError(f"internal error: the output is invalid: {error.error_diagnostics[0].message}") from None
        return parsed.text()


class _Writer:
    def __init__(self, parsed: builds.Parsed, program: Program) -> None:
        self.ir, self.dialects, self.features = parsed.ir, program.dialects, program.features
        self.originals = parsed.operations()
        self.blocks = builds.by_block(self.originals)
        self.values: dict[Value, Handle] = {}
        self.unused: list[Handle] = []
        self.folded: list[tuple[Handle, Handle]] = []  # reused ops, with the constants that became their attributes
        self.has_moved = False
        self.attributes: dict[str, Handle] = {}
        self.types: dict[Type | str, Handle] = {}

    def type(self, type: Type | str) -> Handle:
        if type not in self.types:
            self.types[type] = self.ir.Type.parse(tosa_text.hidden_type(str(type)))
        return self.types[type]

    def attribute(self, text: str) -> Handle:
        if text not in self.attributes:
            self.attributes[text] = self.ir.Attribute.parse(text)
        return self.attributes[text]

    def block(self, block: Block, handle: Handle) -> None:
        self.values.update(zip(block.arguments, handle.arguments, strict=False))
        staying = sorted(op.origin.number for op in block.ops if op.origin)
        kept = {self.originals[number] for number in staying}
        self.unused += [op for op in self.blocks.get(handle, ()) if op not in kept]
        builder = _Builder(self, handle)
        placed: set[int] = set()
        cursor = 0  # into `staying`: ops go before the first original that has not had its turn
        for op in block.ops:
            while cursor < len(staying) and staying[cursor] in placed:
                cursor += 1
            builder.before = self.originals[staying[cursor]] if cursor < len(staying) else None
            if op.origin:
                placed.add(op.origin.number)
                made = self.reuse(op, op.origin.slots, self.originals[op.origin.number], builder.before)
            else:
                made = self.create(op, builder)
            for region, region_handle in zip(op.regions, made.regions if op.regions else (), strict=True):
                self.region(region, region_handle, is_new=op.origin is None)

    def region(self, blocks: tuple[Block, ...], handle: Handle, is_new: bool) -> None:
        if is_new:
            for block in blocks:
                handle.blocks.append(*(self.type(argument.type) for argument in block.arguments))
        pairs = list(zip(blocks, handle.blocks, strict=True))
        for block, block_handle in _definitions_first(pairs):
            self.block(block, block_handle)

    def reuse(self, op: Op, slots: tuple[int, ...], handle: Handle, before: Handle) -> Handle:
        operands = handle.operands
        if "tt" in self.dialects and triton_hints.stand_apart(op.kind, len(op.results)):
            triton_hints.remove_hints(handle)
        if handle != before:
            handle.move_before(before)
            self.has_moved = True
        if (len(slots) < len(operands) or isinstance(op.kind, ops.PadWith)) and not isinstance(op.kind, ops.Effect):
            self.folded += [(handle, operands[slot]) for slot in range(len(operands)) if slot not in slots]
        for slot, value in zip(slots, op.operands, strict=True):
            if slot < len(operands):
                operands[slot] = self.values[value]
            elif filler := filler_of(handle):
                filler.operands[0] = self.values[value]
        self.values.update(zip(op.results, handle.results, strict=True))
        return handle

    def create(self, op: Op, builder: "_Builder") -> Handle:
        recipe = spelling(op.form, self.dialects, self.features)
        if recipe is None:
            types = ", ".join(str(operand.type) for operand in op.operands)
            raise EqsatError(f"none of {', '.join(sorted(self.dialects))} can spell {op.kind} of ({types})")
        replaced = None if op.replaces is None else self.originals[op.replaces]
        builder.location, builder.regions = replaced.location if replaced else None, len(op.regions)
        builder.last = None  # a recipe may need no op at all
        results = recipe(builder, [self.values[operand] for operand in op.operands])
        self.values.update(zip(op.results, results, strict=True))
        made = builder.last
        if replaced and made and replaced.name == made.name:
            for name, attribute in replaced.attributes.items():
                is_carried = "." in name and name not in triton_hints.HINTS
                if is_carried and [r.type for r in replaced.results] == [r.type for r in made.results]:
                    made.attributes[name] = attribute
        if isinstance(op.kind, ops.Function):
            body = op.blocks[0]
            inputs, outputs = ([self.type(v.type) for v in side] for side in (body.arguments, body.ops[-1].operands))
            made.attributes["function_type"] = self.ir.TypeAttr.get(self.ir.FunctionType.get(inputs, outputs))
            made.attributes["sym_name"] = self.ir.StringAttr.get(op.kind.symbol)
        return made

    def hoist_folded_constants(self) -> None:
        """The program does not know these uses, so its order may have put one ahead of its constant."""
        for user, operand in self.folded if self.has_moved else ():
            constant = operand.owner.operation
            while user.parent != constant.parent:
                user = user.parent
            if user.block == constant.block and user.is_before_in_block(constant):
                constant.move_before(user)

    def finish(self) -> None:
        """Erases what the program dropped, except the constants that a reused op still takes."""
        remaining = self.unused
        while True:
            before, remaining = remaining, []
            for op in reversed(before):
                if any(next(iter(result.uses), None) for result in op.results):
                    remaining.append(op)
                else:
                    op.erase()
            if len(remaining) == len(before):
                return
            remaining.reverse()


def _definitions_first(pairs: list[tuple[Block, Handle]]) -> list[tuple[Block, Handle]]:
    """A region's blocks, each after those that define its values."""
    if len(pairs) < 2:
        return pairs
    home = {
        value: index
        for index, (block, _) in enumerate(pairs)
        for value in (*block.arguments, *(result for op in block.ops for result in op.results))
    }
    needs = {
        index: {home[value] for op in block.walk() for value in op.operands if value in home} - {index}
        for index, (block, _) in enumerate(pairs)
    }
    return [pairs[index] for index in TopologicalSorter(needs).static_order()]


class _Builder:
    def __init__(self, writer: _Writer, block: Handle) -> None:
        self.writer, self.block = writer, block
        self.before: Handle = None
        self.location: Handle = None
        self.last: Handle = None
        self.regions = 0
        self.constants: dict[tuple[object, ...], Handle] = {}

    def create(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], /, **attributes: str
    ) -> list[Handle]:
        writer = self.writer
        self.last = writer.ir.Operation.create(
            name,
            results=list(map(writer.type, results)),
            operands=list(operands),
            attributes={key: writer.attribute(text) for key, text in attributes.items()},
            regions=self.regions,
            loc=self.location,
            ip=writer.ir.InsertionPoint(self.block if self.before is None else self.before),
        ).operation
        return list(self.last.results)

    def create_with_body(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], body: Body, /, **attributes: str
    ) -> list[Handle]:
        self.regions = 1
        made = self.create(name, operands, results, **attributes)
        self.regions = 0
        inner = _Builder(self.writer, self.last.regions[0].blocks.append(*map(self.writer.type, body.arguments)))
        inner.location = self.location
        body.fill(inner, list(inner.block.arguments))
        return made

    def annotate(self, op: Handle, /, **attributes: str) -> None:
        for name, text in attributes.items():
            op.attributes[name] = self.writer.attribute(text)

    def constant(self, name: str, result: Type | str, /, **attributes: str) -> Handle:
        key = (name, result, *attributes.values())
        if key not in self.constants:
            [self.constants[key]] = self.create(name, [], [result], **attributes)
        return self.constants[key]
