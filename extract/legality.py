"""What a user's target forbids. Unlike `Target.accepts`, that holds for the input's own ops too."""

from eqsat.extract.target import Target
from eqsat.ir import Block, EqsatError, Form, Op, Program, public
from eqsat.ir.errors import in_users_code
from eqsat.mlir.listing import Listed, Listing, places_in_text

_NAMED = 3  # of the further ops that an error gives the lines of


class Illegal(EqsatError):
    """An illegal op could not be rewritten away."""


class Legality:
    def __init__(self, target: Target, listing: Listing) -> None:
        self._target, self._listing = target, listing
        self._verdicts: dict[public.Op, bool] = {}

    def allows_new(self, form: Form) -> bool:
        return not self._illegal(self._listing.of_form(form))

    def allows(self, op: Op) -> bool:
        return not self._illegal(self._listing.of_op(op))

    def allows_all(self, block: Block) -> bool:
        return all(map(self.allows, block.walk()))

    def require(self, body: Block, given: Program, stop_reason: str) -> None:
        """Raises for the ops that could not be rewritten away. `given` is the program before calls were inlined."""
        left = [(op, illegal[0]) for op in body.walk() if (illegal := self._illegal(self._listing.of_op(op)))]
        if not left:
            return
        known = places_in_text(given, is_inlined=given is not self._listing.program)
        first, *others = [given.filename if op.location is None else known[op.location] for op, _ in left]
        message = f"{first}: {left[0][1]} is illegal on {self._target.name}, and no rule rewrote it away"
        if stop_reason != "saturated":
            message += f" before the {stop_reason.replace('-', ' ')}"
        if others:
            lines = [each.removeprefix(given.filename).split(":")[1] for each in others if each != given.filename]
            where = f", at line{'s' * (len(lines) > 1)} {', '.join(lines[:_NAMED])}" + ", ..." * (len(lines) > _NAMED)
            message += f"; {len(others)} more illegal op{'s are' if others[1:] else ' is'} left{where * bool(lines)}"
        raise Illegal(message)

    def _illegal(self, listed: Listed) -> list[public.Op]:
        for op in listed:
            if op not in self._verdicts:
                self._verdicts[op] = self._ask(op)
        return [op for op in listed if not self._verdicts[op]]

    def _ask(self, op: public.Op) -> bool:
        assert self._target.legal
        what = f"`legal` of {self._target.name}"
        try:
            verdict = self._target.legal(op)
        except Exception as error:
            raise in_users_code(error, f"{what} failed on {op}") from error
        if verdict is None:
            raise EqsatError(f"{what} gave None for {op}; it must give True or False")
        return bool(verdict)
