"""The MLIR ops that an op is written as, for a target that is described in MLIR's terms."""

import contextlib
import functools
import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from eqsat.ir import Form, Op, Program, Type, ops, public
from eqsat.mlir import builds, inlining, purity, tosa_text
from eqsat.mlir.attributes import value_of, with_properties
from eqsat.mlir.dialect import Body, Handle
from eqsat.mlir.dialects import features_of, spelling
from eqsat.mlir.reader import read_type

type Listed = tuple[public.Op, ...]

# These compute nothing, so no target is asked about them.
_UNLISTED = re.compile(r"\w+\.(const|const_shape|constant|poison|func|module|condition)|tensor\.empty")


def _is_listed(name: str) -> bool:
    return not _UNLISTED.fullmatch(name) and not purity.is_terminator(name)


def _shown(name: str, operands: Iterable[Type], results: Iterable[Type], attributes: Mapping[str, object]) -> public.Op:
    values = {key: value_of(str(each)) for key, each in attributes.items() if key != "operandSegmentSizes"}
    return public.Op(
        name, tuple(map(public.shown, operands)), tuple(map(public.shown, results)), MappingProxyType(values)
    )


class Listing:
    """An op of the source is listed as it stands there, since the writer reuses it. A new one goes by its spelling."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._spelled: dict[Form, Listed] = {}

    def of_op(self, op: Op) -> Listed:
        return self._source[op.origin.number] if op.origin else self.of_form(op.form)

    def of_form(self, form: Form) -> Listed:
        if form not in self._spelled:
            rehearsal = _Rehearsal()
            is_an_op = not isinstance(form.kind, ops.Hint)
            if is_an_op and (recipe := spelling(form, self.program.dialects, self._features)):
                recipe(rehearsal, list(form.operands))
            self._spelled[form] = tuple(rehearsal.ops)
        return self._spelled[form]

    @functools.cached_property
    def _features(self) -> frozenset[str]:
        return features_of(self.program)

    @functools.cached_property
    def _source(self) -> list[Listed]:
        """By the op's number."""
        text = self.program.source or ""
        parsed = builds.reparse(text, self.program.dialects)
        type_of = functools.cache(lambda handle: read_type(str(handle)))

        def listed(op: Handle) -> public.Op:
            attributes: dict[str, Handle] = {}
            with contextlib.suppress(TypeError):  # the bindings cannot show some, such as complex numbers
                attributes = with_properties(parsed.ir, op) if op.name in parsed.veiled else dict(op.attributes.items())
            operands, results = ([type_of(value.type) for value in each] for each in (op.operands, op.results))
            return _shown(tosa_text.real_name(op.name), operands, results, attributes)

        return [(listed(op),) if _is_listed(op.name) else () for op in parsed.operations()]


class _Rehearsal:
    """A builder that writes nothing. A value is its type."""

    block: Handle = None

    def __init__(self) -> None:
        self.ops: list[public.Op] = []

    def create(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], /, **attributes: str
    ) -> list[Handle]:
        types = [read_type(each) if isinstance(each, str) else each for each in results]
        if _is_listed(name):
            self.ops.append(_shown(name, operands, types, attributes))
        return types

    def create_with_body(
        self, name: str, operands: Iterable[Handle], results: Iterable[Type | str], body: Body, /, **attributes: str
    ) -> list[Handle]:
        return self.create(name, operands, results, **attributes)

    def constant(self, name: str, result: Type | str, /, **attributes: str) -> Handle:
        return read_type(result) if isinstance(result, str) else result

    def annotate(self, op: Handle, /, **attributes: str) -> None:
        """Only a hint is an annotation, and it is not listed."""


def places_in_text(given: Program, is_inlined: bool) -> list[str]:
    """Each op's `file:line:column`, by its number. Where calls were inlined, the numbers are those of the result."""
    parsed = builds.with_own_locations(given.source or "", given.dialects)
    if is_inlined:
        inlining.inline_calls(parsed)
    return builds.places(parsed, given.filename)
