"""The result that a view is of."""

from eqsat.ir import EqsatError
from eqsat.optimizer import Saturation
from eqsat.result import Result


def saturation_of(result: Result) -> Saturation:
    if not isinstance(result, Result):
        raise EqsatError(
            f"this view takes a Result, from optimize() or a saturation's extract(), not a {type(result).__name__}"
        )
    return result._saturation
