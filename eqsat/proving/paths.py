"""Case analysis: a function is run again for each way in which its choices can fall."""

from collections.abc import Callable, Iterator, Sequence

from eqsat.proving.logic import Term, Unsupported, all_of, is_known, negated, same

_MAX_PATHS = 4000


class Dropped(Exception):
    """The rule does not match on this path."""


class Path:
    def __init__(self, prefix: tuple[int, ...] = ()) -> None:
        self.assumed: list[Term] = []
        self.products: list[tuple[Term, Term]] = []  # the factors that a rule has multiplied
        self.forks: list[tuple[int, ...]] = []
        self._prefix, self._taken = prefix, list[int]()
        self._pinned: dict[
            int, tuple[Term, int | None]
        ] = {}  # holds the term, since Z3 reuses the numbers of dead ones

    def pick[T](self, options: Sequence[T]) -> T:
        if not options:
            raise Dropped
        if len(self._taken) < len(self._prefix):
            self._taken.append(self._prefix[len(self._taken)])
        else:
            self.forks += [(*self._taken, at) for at in reversed(range(1, len(options)))]
            self._taken.append(0)
        return options[self._taken[-1]]

    def assume(self, condition: Term) -> None:
        if condition is False:
            raise Dropped
        self.assumed.append(condition)

    def decide(self, condition: Term) -> bool:
        if is_known(condition):
            return bool(condition)
        if condition.get_id() not in self._pinned:
            holds = self.pick((True, False))
            self.assume(condition if holds else negated(condition))
            self._pinned[condition.get_id()] = condition, holds
        return bool(self._pinned[condition.get_id()][1])

    def pinned(self, term: Term) -> Term:
        """With each number that has been pinned as its value."""
        if type(term) is tuple:
            return tuple(map(self.pinned, term))
        value = None if is_known(term) else self._pinned.get(term.get_id(), (None, None))[1]
        return term if value is None else value

    def pin(self, number: Term, limit: int) -> int | None:
        """Its value if that is from 0 up to the limit, and otherwise None."""
        if not is_known(number):
            value = self._pinned.get(number.get_id(), (None, None))[1]
            if value is None:
                value = self.pick((*range(limit), None))
                self.assume(negated(all_of([number >= 0, number < limit])) if value is None else number == value)
                self._pinned[number.get_id()] = number, value
            self.assume(value is None or same(number, value))
            number = value
        return number if number is not None and 0 <= number < limit else None


def explore[T](run: Callable[[Path], T]) -> Iterator[T]:
    waiting: list[tuple[int, ...]] = [()]
    for _ in range(_MAX_PATHS):
        if not waiting:
            return
        path = Path(waiting.pop())
        try:
            yield run(path)
        except Dropped:
            continue
        finally:
            waiting += path.forks
    raise Unsupported(f"it has over {_MAX_PATHS:,} cases")
