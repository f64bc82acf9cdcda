"""Puts the bodies of StableHLO functions where they are called, so that rules see through the calls.

XLA inlines every call by itself, so this changes nothing that it runs.
"""

import re
from collections import Counter
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from eqsat.ir import Program, ops
from eqsat.mlir import builds
from eqsat.mlir.dialect import Handle
from eqsat.mlir.dialects import READERS
from eqsat.mlir.reader import read

SMALL = 100  # ops; a larger function with several callers, such as a model's layer, is optimized once by itself
_PLAIN = {"sym_name", "function_type", "sym_visibility"}
_SYMBOL = re.compile(r'@([\w.$]+|"[^"]*")')


def with_calls_inlined(program: Program) -> Program:
    """The program itself if it has no call to inline."""
    if "stablehlo" not in program.dialects or not any(isinstance(op.kind, ops.Call) for op in program.body.walk()):
        return program
    if program.source is None or any(op.origin is None for op in program.body.walk()):
        return program  # its text is not what it holds
    parsed = builds.reparse(program.source, program.dialects)
    return (
        replace(read(parsed.text(), program.filename), before_inlining=program.source)
        if inline_calls(parsed)
        else program
    )


def inline_calls(parsed: builds.Parsed) -> bool:
    """In place. Gives whether there were any to inline."""
    with parsed.module.context:
        return _Inliner(parsed).inline_all()


def _callee(call: Handle) -> str:
    return str(call.attributes["callee"].value)


class _Inliner:
    def __init__(self, parsed: builds.Parsed) -> None:
        self.ir, self.parsed = parsed.ir, parsed
        members = (each.operation for each in parsed.module.body.operations)
        self.functions = {op.attributes["sym_name"].value: op for op in members if op.name == "func.func"}

    def within(self, function: Handle) -> list[Handle]:
        return builds.walk(self.ir, function, self.ir.WalkOrder.PRE_ORDER)[1:]

    def calls(self, function: Handle) -> list[Handle]:
        return [op for op in self.within(function) if op.name == "func.call"]

    def inline_all(self) -> bool:
        """Callees first, so that each is as large as it will be when it is judged."""
        callees = {name: list(map(_callee, self.calls(function))) for name, function in self.functions.items()}
        counts = Counter(name for names in callees.values() for name in names)
        try:
            order = list(TopologicalSorter(callees).static_order())
        except CycleError:
            return False
        suitable, inlined = set[str](), set[str]()
        for name in order:
            function = self.functions[name]
            for call in self.calls(function):
                # A call with attributes, such as a sharding, is the user's wish for that very call.
                if _callee(call) in suitable and len(call.attributes) == 1:
                    inlined.add(_callee(call))
                    self.inline(call)
            is_plain = _PLAIN.issuperset(dict(function.attributes.items())) and len(function.regions[0].blocks) == 1
            if is_plain and ((counts[name] == 1 and _is_private(function)) or len(self.within(function)) <= SMALL):
                suitable.add(name)
        for name in inlined - self.named():
            if _is_private(self.functions[name]):
                self.functions[name].erase()
        return bool(inlined)

    def inline(self, call: Handle) -> None:
        copy = self.functions[_callee(call)].clone(ip=False).operation
        block = copy.regions[0].blocks[0]
        for parameter, operand in zip(block.arguments, call.operands, strict=True):
            parameter.replace_all_uses_with(operand)
        *steps, end = [op for op in self.within(copy) if op.block == block]
        for op in steps:
            op.move_before(call)
        for result, value in zip(call.results, end.operands, strict=True):
            result.replace_all_uses_with(value)
        copy.erase()
        call.erase()

    def named(self) -> set[str]:
        """The symbols that some op still refers to: a call, or such as a composite or a custom call."""
        others = (op for op in self.parsed.operations() if op.name not in READERS and not op.name.endswith("constant"))
        found: set[str] = set()
        for op in others:
            if op.name == "func.call":
                found.add(_callee(op))
            else:
                texts = (str(attribute) for _, attribute in op.attributes.items())
                found.update(name.strip('"') for text in texts for name in _SYMBOL.findall(text))
        return found


def _is_private(function: Handle) -> bool:
    return "sym_visibility" in function.attributes and function.attributes["sym_visibility"].value == "private"
