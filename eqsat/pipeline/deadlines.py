"""A time limit, as a moment on the monotonic clock."""

import math
import time

from eqsat.ir import EqsatError


class OutOfTime(EqsatError):
    pass


def after(seconds: float | None) -> float:
    return time.monotonic() + (math.inf if seconds is None else seconds)


def keep(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise OutOfTime("the time limit was reached")
