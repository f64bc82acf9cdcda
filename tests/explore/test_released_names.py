"""Each name that a rule or a family had in 0.1.0 works wherever a name is taken."""

import numpy as np
import pytest

import eqsat
from eqsat import explore
from eqsat.cli import check_rules, main
from eqsat.rulesets.retired import RETIRED

_FAMILIES = """
    block_scaled broadcasting casts concats constants edges elementwise fast_math fusions heads identities indices lanes
    layout masks matmuls memory packed pointers positions products reductions regrouping rolls rows selects shuffles
    slices
"""
_RULES = """
    absorbing_operand add_zero adjacent_slices_join bitcast_to_same_type bitcasts_compose block_scaled_round_trip
    broadcast_absorbs_leading_ones broadcast_adds_axes_first broadcast_after_broadcasting_op
    broadcast_into_broadcasting_op broadcast_into_shifted_product broadcast_into_unary broadcast_out_beside_splat
    broadcast_out_of_add_pointer broadcast_out_of_elementwise broadcast_out_of_reduce broadcast_to_same_size
    broadcasts_compose clamp_of_minimum_and_maximum clamp_to_everything clamps_compose
    column_broadcast_is_transposed_row common_offset_first comparison_negated concat_into_dequantize concat_into_stores
    concat_of_copies concat_of_loads concat_of_one_or_two concat_out_of_binary concat_peels_first_part concats_flatten
    constant_factors_gather constant_index constant_is_splat constants_gather constants_gather_across_subtraction
    conversion_of_extension deinterleave_of_splat deinterleave_undoes_interleave dequantize_only_used_blocks
    divide_by_reciprocal dynamic_extracts_compose equal_operands extension_keeps_zero extensions_compose
    extract_anywhere_in_splat extract_at_of_broadcast extract_into_elementwise extract_of_broadcast extract_of_concat
    extract_of_everything extract_of_inserted extract_of_iota extract_of_shape_cast extract_of_shuffle extract_of_slice
    extract_of_splat extract_of_transpose extracts_compose factor_out_of_sum float_cancels_itself
    float_cast_of_extension fold_elementwise fold_layout fold_other_ops fold_reduction from_elements_in_any_shape
    from_elements_is_concat half_of_word_survives_bf16 halves_of_vreg_load_together heads_are_lanes identity_is_operand
    index_round_trip index_that_does_not_matter insert_at_an_end insert_is_insert_slice insert_of_everything
    insert_of_own_extract insert_of_own_slice insert_overwritten insert_slice_is_insert inserted_elements_are_listed
    interleave_undoes_deinterleave interleaving_is_shuffle inverse_functions_cancel layout_across_dequantize
    layout_into_add_pointer layout_into_quantize layout_out_of_quantize listed_element_is_slice load_as_words
    load_groups_rows load_merges_row_axes load_of_stored load_of_words_splits load_past_store load_stacks_matrices
    load_with_uniform_mask matmul_transposes_its_rows merge_joins_lanes multiply_by_zero narrow_row_is_part_of_word
    neutral_operand no_dynamic_index one_head_of_split operand_cancels operands_commute overflow_flags_drop
    pad_by_nothing pad_out_of_unary pads_compose part_of_concat_computes_whole pointer_plus_zero poison_is_splat
    poison_spreads position_is_poison reduce_away_one_element reduce_of_one_element reduction_puts_heads_first
    remainder_by_one repeated_batches_share_a_product reverse_across_elementwise reverse_into_broadcast
    reverse_of_unit_axis reverses_cancel row_load_is_strided row_store_is_strided row_stores_merge same_dynamic_position
    scale_across_product select_by_comparison select_by_constant select_by_negation select_of_booleans
    select_of_one_value select_within_select shape_cast_fuses_into_load shape_cast_fuses_into_reduction
    shape_cast_fuses_into_store shape_cast_into_broadcast shape_cast_into_elementwise shape_cast_out_beside_splat
    shape_cast_out_of_elementwise shape_cast_out_of_one_operand shape_cast_to_same_shape shape_casts_cancel
    shape_casts_compose shifted_product_by_one shuffle_forgets_unused_operand shuffle_of_constants shuffle_of_one_lane
    shuffle_of_one_operand shuffle_of_poison shuffle_of_shuffle_and_source shuffle_of_slice shuffle_of_splats
    shuffle_out_of_binary shuffles_compose signs_cancel slice_across_seam slice_across_vregs slice_away_is_slice
    slice_drops_unit_axes slice_into_broadcast slice_into_elementwise slice_into_load slice_into_pad slice_into_product
    slice_into_reduce slice_into_reduction slice_into_reverse slice_into_shape_cast slice_into_shuffle slice_into_tile
    slice_into_transpose slice_is_extract slice_of_everything slice_of_inserted slice_of_one_part slice_out_of_binary
    slices_compose small_factors_first splat_in_any_layout splat_into_broadcasting_op splat_of_only_element
    splat_out_of_add_pointer splat_out_of_elementwise splats_combine split_and_join_cancel store_as_words
    store_groups_rows store_joins_lanes store_merges_row_axes store_of_loaded store_of_words_splits store_overwritten
    store_stacks_matrices store_with_uniform_mask sum_of_one_float swapped_parts_are_roll swapped_parts_of_two
    tile_is_broadcast tile_once tile_out_of_elementwise tile_splits_off_broadcast tiles_compose to_elements_extracts
    to_elements_of_broadcast transpose_across_concat transpose_across_groups transpose_across_matmul
    transpose_across_pad transpose_across_product transpose_across_reduce transpose_across_reverse transpose_by_identity
    transpose_fuses_into_matmul transpose_fuses_with_merge transpose_fuses_with_split transpose_into_batch_reshape
    transpose_into_broadcast transpose_into_elementwise transpose_into_insert transpose_into_load
    transpose_into_reduction transpose_into_slice transpose_into_tile transpose_of_unit_axes
    transpose_out_of_add_pointer transpose_out_of_elementwise transpose_splits_lanes transposed_elements_are_listed
    transposes_compose transposes_compose_across_unit_axes truncation_of_extension truncations_compose unary_into_concat
    unary_into_shuffle unary_twice unit_row_drops_early view_bitcast_into_reshape view_reshapes_compose
"""
FAMILIES, RULES = _FAMILIES.split(), _RULES.split()


@pytest.fixture(scope="module")
def result():
    return eqsat.optimize(eqsat.trace(lambda x: np.exp(x.T.T), "tensor<4x8xf32>"))


@pytest.fixture(scope="module")
def empty():
    """With nothing to saturate, it is quick to ask about every name."""
    return eqsat.optimize("module {}")


def test_each_can_be_taken_out():
    rules = eqsat.default_rules()
    for name in RULES + FAMILIES:
        gone = set(rules) - set(rules - name)
        assert rules[name] in gone if name in RULES else name in {rule.family for rule in gone}


def test_all_can_be_taken_out_in_turn():
    """Many share a successor, which the first of them takes out."""
    rules = eqsat.default_rules()
    for name in RULES:
        rules -= name
    assert not {eqsat.default_rules()[name] for name in RULES} & set(rules)
    with pytest.raises(eqsat.EqsatError, match="no rule or family"):
        rules - "transposes_decompose"


def test_a_family_can_be_taken_out_after_all_others():
    for name in FAMILIES:
        rules = eqsat.default_rules()
        for other in [*(each for each in FAMILIES if each != name), name]:
            rules -= other
        assert not {rule.family for rule in rules} & {*FAMILIES}


def test_only_released_names_are_retired():
    retired = " ".join(RETIRED.values()).split()
    assert len(retired) == len(set(retired))
    assert set(retired) <= set(RULES + FAMILIES) - {rule.name for rule in eqsat.default_rules()}


def test_why_not_answers_for_each_rule(empty, result):
    retired = [names.split()[0] for names in RETIRED.values()]
    for asked, name in [*((empty, name) for name in RULES), *((result, name) for name in retired)]:
        assert explore.why_not(asked, name).text().startswith(f"{eqsat.default_rules()[name].name} did ")


def test_ablation_leaves_out_each(empty, result):
    assert {each.rule for each in explore.ablation(empty, RULES + FAMILIES)} == {*RULES, *FAMILIES}
    lost = {"transposes_compose": 64, "tiles_compose": 64, "layout": 64, "tile_out_of_elementwise": 0, "shuffles": 0}
    assert {each.rule: round(each.lost) for each in explore.ablation(result, lost)} == lost


def test_check_rules_picks_by_each(monkeypatch, capsys):
    assert main(["check-rules", "--only", "tile_splits_off_broadcast", "--instances", "5"]) == 0
    assert "view_repeats_last" in capsys.readouterr().out
    monkeypatch.setattr(check_rules, "_checked", lambda options, place: (1, "holds", ""))  # test_rules.py checks them
    for name in RULES + FAMILIES:
        assert main(["check-rules", "--only", name]) == 0
        rows = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.endswith("holds")}
        assert rows == {rule.name for rule in set(eqsat.default_rules()) - set(eqsat.default_rules() - name)}
