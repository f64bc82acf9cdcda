"""The result that a view is of, and the checks of its other arguments."""

import difflib
from collections.abc import Iterable
from numbers import Integral

from eqsat.api.optimizing import Saturation
from eqsat.api.result import Result
from eqsat.ir import EqsatError, Program
from eqsat.pipeline.optimizer import EGraphs


def egraphs_of(result: Result) -> EGraphs:
    if isinstance(result, Result):
        return result._egraphs
    if isinstance(result, Saturation):
        hint = "pass its extract()"
    elif isinstance(result, Program | str | bytes) or hasattr(result, "__fspath__"):
        hint = "pass eqsat.optimize() of it"
    elif hasattr(result, "result") or hasattr(result, "reports"):
        hint = "pass the `result` of a report"
    else:
        hint = "optimize() gives one"
    raise EqsatError(f"this view takes a Result, not {described(result)}: {hint}")


def described(thing: object) -> str:
    name = type(thing).__name__
    return "None" if thing is None else f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def check_counts(least: int = 1, **counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or int(count) < least:
            raise EqsatError(f"`{name}` must be a whole number of at least {least}, not {count!r}")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in (listed := list(choices)):
        raise EqsatError(f"`{name}` cannot be {value!r}; choose from {', '.join(listed)}")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(wrong, dict.fromkeys(known))
    return f"; did you mean {' or '.join(close)}?" if close else ""
