"""The schedule itself, with the rules that take a turn of their own."""

from eqsat.egraph.scheduling import Schedule

schedule = Schedule(
    first=["layout_is_view", "views_compose"],
    always=["view_is_one_op", "view_is_extract", "view_is_slice_away", "view_is_lanes", "view_is_one_hlo_op"],
    retiring=["splat_in_any_layout", "neighbouring_views_join", "leading_views_join"],
    last=[
        "view_selects_last",
        "view_unfolds",
        "view_unfolds_with_tiles",
        "view_unfolds_with_extracts",
        "contraction_is_product_as_stored",
        "contraction_is_plain_dot_general",
        "contraction_is_dot_general_around_larger",
    ],
)
only = schedule.only
