"""Which refs of a `pallas_call` can be one memory."""


def may_alias(
    buffers: list[int], *, inputs: int, outputs: int, scratch: int, aliased: list[int]
) -> list[list[int]] | None:
    """Of the kernel's buffer arguments, which are its inputs, then its outputs, then its scratch.

    A scratch buffer is allocated for the kernel, and so is an output that `input_output_aliases` does not name. Any two
    inputs may be one array, even of other shapes or types, once XLA has merged equal values and made reshapes into
    bitcasts. An aliased output is its input, and so perhaps the others too. Whether a block is copied into a buffer of
    its own or read where it lies is the compiler's choice, so nothing rests on that.
    """
    if len(buffers) != inputs + outputs + scratch:
        return None
    return [buffers[:inputs] + [buffers[inputs + output] for output in aliased]]
