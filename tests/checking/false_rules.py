"""Rules that look right and are not. The first five are faults of real compiler patches."""

from eqsat.dsl import (
    Ints,
    Operation,
    RuleSet,
    State,
    Text,
    Value,
    Window,
    apply,
    constant_like,
    count_up,
    elementwise,
    extract,
    from_block_scaled,
    pair,
    rewrite,
    shape_cast,
    shuffle,
    splat,
    store,
    tile,
    to_block_scaled,
    view_reshape,
    where,
)

false = RuleSet("false")


@false.rule
def round_trip_is_exact(data: Value, scales: Value, wide: Text, narrow: Text):
    lhs = to_block_scaled(from_block_scaled(data, scales, wide), narrow)
    return rewrite(lhs, to=pair(data, scales)).when(same_format=data.element == narrow)


@false.rule
def minus_one_is_the_last_lane(a: Value, b: Value, mask: Ints, position: Ints):
    lane = where(mask[position[0]] < 0, a.shape[0] + b.shape[0] - 1, mask[position[0]])
    lhs = extract(shuffle(a, b, mask), position)
    return rewrite(lhs, to=extract(b, position.replace(0, lane - a.shape[0]))).when(
        in_second=lane >= a.shape[0], is_a_position=position.all(lambda index: index >= 0)
    )


@false.rule
def tile_folds_beside_unknown_extent(op: Operation, x: Value, y: Value, multiples: Ints):
    tiled = tile(x, multiples)
    axes = count_up(x.rank)
    return (
        rewrite(elementwise(op, tiled, y), to=elementwise(op, x, y))
        .when(
            is_tensor=x.container == "tensor",
            is_broadcast=axes.all(lambda i: (multiples[i] == 1) | (x.shape[i] == 1)),
            other_is_not_one=axes.all(lambda i: (multiples[i] == 1) | (y.shape[i] != 1)),
        )
        .even_if_dynamic()
    )


@false.rule
def strided_store_keeps_its_base_index(state: State, x: Value, buffer: Value, window: Window):
    """Row r of tokens t, t + 1, … of a [T, R, L] buffer, as every Rth row of [T * R, L]. It starts at t * R + r."""
    tokens, rows, lanes = (buffer.shape[axis] for axis in range(3))
    sizes = window.sizes.take(1) + [window.sizes[2]]
    strided = Window(
        window.indices,
        window.scales.drop(1),
        window.offsets.drop(1).replace(0, window.offsets[0] + window.offsets[1]),
        window.strides.drop(1).replace(0, window.strides[0] * rows),
        sizes,
    )
    rhs = store(state, shape_cast(x, sizes), view_reshape(buffer, [tokens * rows, lanes]), strided)
    return rewrite(store(state, x, buffer, window), to=rhs).when(
        contiguous=buffer.is_contiguous,
        is_vector=x.container == "vector",
        has_tokens=buffer.rank == 3,
        one_row=window.sizes[1] == 1,
        static=window.scales.all(lambda scale: scale == 0),
    )


@false.rule
def tail_mask_with_or(ids: Value, count: Value, shape: Ints):
    """A lane is live if its id is below the count and not negative. With `or`, every lane is."""
    in_range = apply("cmpi_slt", ids, splat(count, "tensor", shape), element="i1")
    counted = apply("cmpi_sge", ids, constant_like(ids, 0), element="i1")
    return rewrite(in_range, to=apply("ori", in_range, counted)).when(is_an_id=ids.element == "i32")


@false.rule
def add_positive_zero(x: Value):
    return rewrite(apply("addf", x, constant_like(x, 0)), to=x)
