"""The errors that eqsat raises for what a user can mend."""


class EqsatError(Exception):
    """Bad input or an impossible request. The message names the place and the cause."""


class IllTyped(EqsatError):
    """An op does not accept these operand types or attributes."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise IllTyped(complaint)
