"""StableHLO's matrix products and convolutions."""

import re

import numpy as np

from eqsat.ir import Form, Kind, Shape, ops
from eqsat.mlir.dialect import Reader, Recipe, SourceOp, array, expect, one_op

_DOT_AXES = ("lhs_batching", "rhs_batching", "lhs_contracting", "rhs_contracting")
_ROLES = ("bf", "oi", "bf")  # of the axes that are not spatial: the image's, the kernel's and the result's


def _read_settings(op: SourceOp) -> str:
    """Only those that treat both operands alike."""
    precisions = set(re.findall(r"precision (\w+)>", op.text("precision_config"))) or {ops.DEFAULT_SETTINGS}
    algorithm = op.text("algorithm")
    lhs, rhs = (re.findall(rf"{side}_(\w+ = \w+)", algorithm) for side in ("lhs", "rhs"))
    expect(len(precisions) == 1 and lhs == rhs)
    return f"{precisions.pop()} {algorithm}".strip()


def _spell_settings(settings: str) -> dict[str, str]:
    precision, _, algorithm = settings.partition(" ")
    both = f"[#stablehlo<precision {precision}>, #stablehlo<precision {precision}>]"
    return {"precision_config": both} | ({"algorithm": algorithm} if algorithm else {})


def _read_dot_general(op: SourceOp) -> Kind:
    listed = dict(re.findall(r"(\w+)_dimensions = \[([^\]]*)\]", op.text("dot_dimension_numbers")))
    lhs_batch, rhs_batch, lhs, rhs = (tuple(map(int, re.findall(r"\d+", listed.get(key, "")))) for key in _DOT_AXES)
    return ops.DotGeneral(lhs_batch, rhs_batch, lhs, rhs, op.result.element, _read_settings(op))


def _read_dot(op: SourceOp) -> Kind:
    return ops.DotGeneral((), (), (op.operands[0].rank - 1,), (0,), op.result.element, _read_settings(op))


def spell_dot_general(kind: ops.DotGeneral, form: Form) -> Recipe:
    axes = zip(_DOT_AXES, (kind.lhs_batch, kind.rhs_batch, kind.lhs_contracting, kind.rhs_contracting), strict=True)
    numbers = f"#stablehlo.dot<{', '.join(f'{key}_dimensions = {list(each)}' for key, each in axes if each)}>"
    return one_op("stablehlo.dot_general", form, dot_dimension_numbers=numbers, **_spell_settings(kind.settings))


def _labels(roles: str, rank: int) -> list[str]:
    return [*roles, *map(str, range(rank - 2))]


def _read_convolution(op: SourceOp) -> Kind:
    rank = op.result.rank
    listed = [each.split(", ") for each in re.findall(r"\[([\w, ]+)\]", op.text("dimension_numbers"))]
    expect([sorted(each) for each in listed] == [sorted(_labels(roles, rank)) for roles in _ROLES])
    image, kernel, result = (
        tuple(map(each.index, _labels(roles, rank))) for each, roles in zip(listed, _ROLES, strict=True)
    )

    def ones_unless(name: str) -> Shape:
        return op.ints(name) or (1,) * (rank - 2)

    amounts = tuple(np.array(op.attributes["padding"]).reshape(-1).tolist()) if op.text("padding") and rank > 2 else ()
    amounts = amounts or (0, 0) * (rank - 2)
    reversal = tuple(int(word == "true") for word in re.findall("true|false", op.text("window_reversal")))
    return ops.Convolution(
        image,
        kernel,
        result,
        ones_unless("window_strides"),
        amounts[::2],
        amounts[1::2],
        ones_unless("lhs_dilation"),
        ones_unless("rhs_dilation"),
        reversal or (0,) * (rank - 2),
        op.number("feature_group_count"),
        op.number("batch_group_count"),
        op.result.element,
        _read_settings(op),
    )


def spell_convolution(kind: ops.Convolution, form: Form) -> Recipe:
    rank = form.result.rank
    image, kernel, result = (
        ", ".join(_labels(roles, rank)[axes.index(axis)] for axis in range(rank))
        for axes, roles in zip((kind.image_axes, kind.kernel_axes, kind.result_axes), _ROLES, strict=True)
    )
    window = {
        "window_strides": array(kind.steps),
        "padding": f"dense<{list(map(list, zip(kind.before, kind.after, strict=True)))}> : tensor<{rank - 2}x2xi64>",
        "lhs_dilation": array(kind.image_dilation),
        "rhs_dilation": array(kind.kernel_dilation),
        "window_reversal": f"array<i1: {', '.join('true' if each else 'false' for each in kind.reversal)}>",
    }
    return one_op(
        "stablehlo.convolution",
        form,
        dimension_numbers=f"#stablehlo.conv<[{image}]x[{kernel}]->[{result}]>",
        feature_group_count=f"{kind.feature_groups} : i64",
        batch_group_count=f"{kind.batch_groups} : i64",
        **(window if rank > 2 else {}),
        **_spell_settings(kind.settings),
    )


READERS: dict[str, Reader] = {
    "stablehlo.dot_general": _read_dot_general,
    "stablehlo.dot": _read_dot,
    "stablehlo.convolution": _read_convolution,
}
