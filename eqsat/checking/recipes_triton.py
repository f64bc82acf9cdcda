"""Recipes for Triton's own kinds."""

from eqsat.checking.growing import Site, Want, recipe
from eqsat.ir import ops


@recipe(ops.AddPointer)
def _add_pointer(site: Site) -> None:
    pointer = f"!tt.ptr<{site.choices.pick(('f32', 'f16', 'i8', 'i64'))}>"
    elements = pointer, site.choices.pick(("i32", "i32", "i64", "i8"))
    result = site.result(("tensor", "tensor", "scalar"))
    want = Want(result.container, None, result.shape)
    for slot in site.order():
        want = Want.like(site.operand(slot, want._replace(element=elements[slot])))
