"""Released names of rules and families that are gone, under the rule or family that does their work."""

# By successor, the names that it stands for, with spaces between.
RETIRED: dict[str, str] = {
    "only_one_value": "remainder_by_one",
    "layout_is_view": """
        slice_away_is_slice transpose_of_unit_axes tile_is_broadcast broadcast_to_same_size extract_of_everything
    """,
    "view_is_operand": """
        identity_is_operand shape_cast_to_same_shape transpose_by_identity tile_once slice_of_everything
        reverse_of_unit_axis
    """,
    "views_compose": """
        shape_casts_compose shape_casts_cancel transposes_compose transposes_compose_across_unit_axes tiles_compose
        broadcasts_compose slices_compose reverses_cancel split_and_join_cancel broadcast_absorbs_leading_ones
        shape_cast_into_broadcast transpose_into_broadcast transpose_into_tile transpose_into_slice
        transpose_into_batch_reshape transpose_across_reverse transpose_across_groups reverse_into_broadcast
        slice_into_broadcast slice_into_reverse slice_into_shape_cast slice_into_tile slice_into_transpose
        heads_are_lanes one_head_of_split
    """,
    "view_repeats_last": "broadcast_adds_axes_first tile_splits_off_broadcast",
    "view_is_slice_away": "slice_drops_unit_axes",
    "view_is_extract": "slice_is_extract",
    "view_splits_lanes": "transpose_splits_lanes transpose_into_load",
    "extract_of_view": "extract_of_broadcast extract_of_shape_cast extract_of_slice extract_of_transpose",
    "view_into_elementwise": """
        transpose_into_elementwise shape_cast_into_elementwise slice_into_elementwise broadcast_into_unary
        reverse_across_elementwise
    """,
    "view_out_of_elementwise": """
        shape_cast_out_of_elementwise shape_cast_out_beside_splat slice_out_of_binary tile_out_of_elementwise
        broadcast_out_of_elementwise broadcast_out_beside_splat
    """,
    "view_out_of_one_operand": "transpose_out_of_elementwise shape_cast_out_of_one_operand",
    "view_across_add_pointer": "broadcast_out_of_add_pointer layout_into_add_pointer transpose_out_of_add_pointer",
    "neighbouring_views_join": "adjacent_slices_join concat_of_copies",
    "view_into_concat": "slice_of_one_part slice_across_seam transpose_across_concat",
    "view_across_pad": "transpose_across_pad",
    "view_across_reduce": "transpose_across_reduce slice_into_reduce",
    "view_across_reduce_from": "transpose_into_reduction slice_into_reduction unit_row_drops_early",
    "view_across_dequantize": "layout_across_dequantize",
    "view_across_quantize": "layout_into_quantize layout_out_of_quantize",
    "view_into_contraction": "transpose_across_product slice_into_product repeated_batches_share_a_product",
    "contraction_is_matmul": "transpose_across_matmul matmul_transposes_its_rows",
}
