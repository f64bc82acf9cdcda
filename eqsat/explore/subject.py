"""The result that a view is of."""

from eqsat.api.result import Result
from eqsat.ir import EqsatError
from eqsat.pipeline.optimizer import EGraphs


def egraphs_of(result: Result) -> EGraphs:
    if not isinstance(result, Result):
        raise EqsatError(
            f"this view takes a Result, from optimize() or a saturation's extract(), not a {type(result).__name__}"
        )
    return result._egraphs
