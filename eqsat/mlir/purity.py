"""What we know about ops that we do not model. An op that is not named here may read and write all memory."""

import re

from eqsat.ir import Type

# These touch no memory, as long as no operand is a buffer.
_PURE_ON_VALUES = re.compile(
    r"(arith|math|index|complex|tensor)\.\w+|linalg\.(?!yield|index)\w+|affine\.(apply|min|max)|ub\.poison"
    r"|tosa\.(?!variable|custom|yield|cond_if|while_loop|assert)\w+"
    r"|vector\.(bitcast|broadcast|constant_mask|contract|create_mask|deinterleave|extract|extract_strided_slice|fma"
    r"|from_elements|insert|insert_strided_slice|interleave|multi_reduction|outerproduct|reduction|scan|shape_cast"
    r"|shuffle|splat|step|to_elements|transpose|vscale|transfer_read|transfer_write|gather|scalable\.\w+)"
    r"|tpu\.(bitcast|concatenate|dynamic_gather|dynamic_rotate|rotate|iota|matmul|pack_elementwise|reciprocal|repeat"
    r"|unpack_elementwise|transpose|reshape|truncf|extf|fptosi|sitofp|reduce_index)"
    r"|chlo\.\w+|stablehlo\.(abs|add|and|atan2|batch_norm_\w+|bitcast_convert|broadcast\w*|cbrt|ceil|cholesky|clamp"
    r"|compare|complex|concatenate|constant|convert|convolution|cosine|count_leading_zeros|divide|dot\w*|dynamic_\w+"
    r"|einsum|exp\w+|fft|floor|fma|gather|get_dimension_size|get_tuple_element|imag|iota|is_finite|log\w*|map"
    r"|maximum|minimum|multiply|negate|not|or|pad|popcnt|power|real\w*|reduce|reduce_precision|reduce_window"
    r"|remainder|reshape|reverse|round_\w+|rsqrt|scatter|select\w*|shift_\w+|sign|sine|slice|sort|sqrt|subtract"
    r"|tanh?|torch_index_select|transpose|triangular_solve|tuple|uniform_\w+|xor)"
)
_PURE_ON_BUFFERS = re.compile(
    r"memref\.(cast|collapse_shape|dim|expand_shape|rank|reinterpret_cast|subview)"
    r"|tpu\.memref_(bitcast|reshape|slice|squeeze)"
)
_TERMINATORS = re.compile(r"\w+\.(yield|\w*\.?return)")

# Their regions may use any value around them.
_OPEN = re.compile(r"scf\.\w+|affine\.(for|if|parallel)|tpu\.region")
# The body is part of the op's meaning, or must keep its exact form.
_FROZEN = re.compile(
    r"stablehlo\.(?!while$|case$|if$)\w+|"
    r"linalg\.(?!generic$)\w+|vector\.mask|tt\.(?!reduce$|scan$)\w+|scf\.(reduce|forall\.in_parallel)"
)


def is_pure(name: str, operands: tuple[Type, ...]) -> bool:
    if _PURE_ON_BUFFERS.fullmatch(name):
        return True
    takes_buffer = any(type.container == "memref" or type.element.startswith("memref<") for type in operands)
    return bool(_PURE_ON_VALUES.fullmatch(name)) and not takes_buffer and not is_terminator(name)


def is_terminator(name: str) -> bool:
    return bool(_TERMINATORS.fullmatch(name))


def is_open(name: str) -> bool:
    return bool(_OPEN.fullmatch(name))


def is_frozen(name: str) -> bool:
    return name != "tt.func" and bool(_FROZEN.fullmatch(name))
