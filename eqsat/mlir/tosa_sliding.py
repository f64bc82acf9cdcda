"""TOSA's convolutions and pools."""

from functools import partial

from eqsat.ir import Form, Kind, Shape, ops
from eqsat.ir.elements import family
from eqsat.mlir.dialect import Reader, Reading, SourceOp, array, expect

IGNORE_NAN = "#tosa.nan_mode<IGNORE>"
_MAX_PAD = 8192  # of level 8K


def _window(op: SourceOp) -> tuple[Shape, Shape, Shape]:
    return op.ints("pad")[::2], op.ints("pad")[1::2], op.ints("stride")


def _zero_points(op: SourceOp) -> tuple[int, int]:
    first, second = op.constants[-2:]
    expect(isinstance(first, ops.Constant) and isinstance(second, ops.Constant))
    assert isinstance(first, ops.Constant) and isinstance(second, ops.Constant)
    return first.bits, second.bits


def _read_filter(kind: type[ops.Filter], op: SourceOp) -> Reading:
    accuracy = op.text("acc_type"), int(op.text("local_bound") == "true")
    return Reading(kind(*_window(op), op.ints("dilation"), *_zero_points(op), *accuracy), (0, 1, 2))


def _read_max_pool(op: SourceOp) -> Kind:
    ignores_nan = op.text("nan_mode") == IGNORE_NAN
    if op.ints("kernel") == op.ints("stride") == (1, 1) and not any(op.ints("pad")) and not ignores_nan:
        return ops.Identity()
    operation = "maxsi" if family(op.result.element) != "float" else "maxnumf" if ignores_nan else "maximumf"
    return ops.MaxPool(*_window(op), op.ints("kernel"), operation)


def _read_average_pool(op: SourceOp) -> Reading:
    return Reading(ops.AveragePool(*_window(op), op.ints("kernel"), *_zero_points(op), op.text("acc_type")), (0,))


SLIDING_READERS: dict[str, Reader] = {
    "conv2d": partial(_read_filter, ops.Conv),
    "conv3d": partial(_read_filter, ops.Conv),
    "depthwise_conv2d": partial(_read_filter, ops.DepthwiseConv),
    "max_pool2d": _read_max_pool,
    "avg_pool2d": _read_average_pool,
}


def sliding_op(form: Form, kind: ops.Sliding) -> tuple[str, list[tuple[str, int]], dict[str, str]] | None:
    """The op's name, the element and bits of each zero point, and its attributes."""
    rank, source = len(kind.strides), form.operands[0].element
    if max(kind.before + kind.after) > _MAX_PAD or rank not in ((2, 3) if isinstance(kind, ops.Conv) else (2,)):
        return None
    shared = {"pad": array(sum(zip(kind.before, kind.after, strict=True), ())), "stride": array(kind.strides)}
    match kind:
        case ops.Filter():
            name = f"conv{rank}d" if isinstance(kind, ops.Conv) else "depthwise_conv2d"
            own = {"dilation": array(kind.dilations), "acc_type": kind.accumulator}
            own |= {"local_bound": "true"} if kind.local_bound else {}
            return name, [(source, kind.input_zero), (form.operands[1].element, kind.weight_zero)], shared | own
        case ops.MaxPool():
            own = {"nan_mode": IGNORE_NAN} if kind.operation == "maxnumf" else {}
            return "max_pool2d", [], shared | own | {"kernel": array(kind.kernel)}
        case ops.AveragePool():
            own = {"kernel": array(kind.kernel), "acc_type": kind.accumulator}
            return "avg_pool2d", [(source, kind.input_zero), (source, kind.output_zero)], shared | own
    return None
