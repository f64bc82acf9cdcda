"""The errors that eqsat raises for what a user can mend."""

import traceback


class EqsatError(Exception):
    """Bad input or an impossible request. The message names the place and the cause."""


class IllTyped(EqsatError):
    """An op does not accept these operand types or attributes."""


class CannotRun(EqsatError):
    """The program has an op whose meaning we do not know."""


class Undefined(EqsatError):
    """The program's behaviour on these inputs is undefined, as for a division by zero."""


class Unspecified(Undefined):
    """Nothing is known of the behaviour on these inputs, so they show nothing about either side of a comparison."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise IllTyped(complaint)


def in_users_code(error: Exception, what: str) -> EqsatError:
    """For what a user's function raised, caught where it was called. Names the line of that function."""
    frames = traceback.extract_tb(error.__traceback__)[1:2]
    place = "".join(f"{frame.filename}:{frame.lineno}: " for frame in frames)
    return EqsatError(f"{place}{what}: {type(error).__name__}: {error}")
