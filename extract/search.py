"""Local search on a selection. Reference counts give each move's exact gain, which greedy estimates cannot."""

from collections import Counter

from eqsat.extract.greedy import grounded, weights_for
from eqsat.extract.problem import Choice, Problem, Selection, components, is_valid

_PASSES = 6
_REACH = 200  # vertices that one move may touch
_WORK = 60  # steps of one pass, for each choice
_MAX_USERS = 64  # of a vertex that a move tries to do without


def polish(problem: Problem, start: Selection) -> Selection:
    """Tries each vertex's other choices, doing without a shared vertex, and sharing a new one, until nothing gains."""
    best = start
    for _ in range(_PASSES):
        already_paid = dict.fromkeys(best, float("inf"))
        search = _Search(problem, best, grounded(problem, weights_for(problem, best), already_paid))
        if not search.run() or not is_valid(search.selection):
            break
        best = search.selection
    return best


class _GiveUp(Exception):
    """The move would touch too much, close a cycle, or leave the chain of effects."""


class _Search:
    def __init__(self, problem: Problem, selection: Selection, spare: Selection) -> None:
        self.problem, self.selection = problem, dict(selection)
        self.spare = spare  # how to build a vertex that is not selected yet
        self.uses = Counter(child for choice in selection.values() for child in choice.children)
        self.uses.update(problem.roots)
        self.loads = problem.loads(selection)
        self.place: dict[int, float] = {}  # children come first
        self.sort()
        self.log: list[tuple[int, Choice | None]] = []
        self.gain = 0.0
        self.work = _WORK * problem.size
        self.is_sorted = True

    def sort(self) -> None:
        order = components(self.problem.roots, lambda vertex: self.selection[vertex].children)
        self.place = {vertex: place for place, (vertex, *_) in enumerate(order)}

    def run(self) -> bool:
        improved = False
        for vertex in list(self.place):
            for choice in self.problem.choices[vertex]:
                if self.work > 0 and vertex in self.selection and choice is not self.selection[vertex]:
                    improved |= self.attempt([(vertex, choice)])
        users: dict[int, list[int]] = {}
        for vertex, choice in self.selection.items():
            for child in choice.children:
                users.setdefault(child, []).append(vertex)
        for shared, its_users in users.items():
            if self.work > 0 and 1 < len(its_users) <= _MAX_USERS and self.uses[shared] == len(its_users):
                moves = [(user, way) for user in its_users if (way := self.way_around(user, shared))]
                improved |= len(moves) == len(its_users) and self.attempt(moves)
        for moves in self.ways_to_share():
            improved |= self.work > 0 and self.attempt(moves)
        return improved

    def ways_to_share(self) -> list[list[tuple[int, Choice]]]:
        """For each vertex that is not selected but could serve several that are, the choices that would use it."""
        takers: dict[int, dict[int, Choice]] = {}
        for vertex in self.selection:
            for choice in sorted(self.problem.choices[vertex], key=lambda each: each.serial):
                for child in choice.children:
                    if child not in self.selection:
                        takers.setdefault(child, {}).setdefault(vertex, choice)
        return [list(each.items()) for each in takers.values() if 1 < len(each) <= _MAX_USERS]

    def way_around(self, user: int, shared: int) -> Choice | None:
        """The user's choice that adds least without needing `shared`."""

        def added(choice: Choice) -> float:
            total, stack, seen = 0.0, [choice], set[int]()
            while stack:
                each = stack.pop()
                if shared in each.children or user in each.children or len(seen) > _REACH:
                    return float("inf")
                self.work -= 1
                total += each.serial + sum(each.loads)
                new = [child for child in each.children if child not in self.selection and child not in seen]
                seen.update(new)
                stack += [self.spare[child] for child in new]
            return total

        cost, index = min((added(choice), index) for index, choice in enumerate(self.problem.choices[user]))
        return self.problem.choices[user][index] if cost < float("inf") else None

    def attempt(self, moves: list[tuple[int, Choice]]) -> bool:
        self.log, self.gain, self.is_sorted = [], 0.0, True
        try:
            for vertex, choice in moves:
                if vertex in self.selection:
                    self.switch(vertex, choice)
            if self.gain > 1e-9:
                if not self.is_sorted:
                    self.sort()
                    self.work -= len(self.place)
                return True
        except _GiveUp:
            pass
        for vertex, old in reversed(self.log[:]):
            self.assign(vertex, old)
        return False

    def switch(self, vertex: int, choice: Choice) -> None:
        old = self.selection[vertex]
        if choice.ends != old.ends:
            raise _GiveUp
        limit = len(self.log) + _REACH
        new, reused = self.build(choice, limit)
        if any(self.place[each] >= self.place[vertex] for each in reused) or not self.is_sorted:
            self.refuse_cycle(vertex, reused)
            self.is_sorted = False
        floor = max((self.place[each] for each in reused), default=-1)
        for rank, each in enumerate(new):
            self.place[each] = floor + (self.place[vertex] - floor) * (rank + 1) / (len(new) + 1)
        self.assign(vertex, choice)
        unused = list(old.children)
        while unused:
            each = unused.pop()
            if not self.uses[each] and each in self.selection:
                unused += self.selection[each].children
                self.assign(each, None)

    def build(self, choice: Choice, limit: int) -> tuple[list[int], set[int]]:
        """Selects what `choice` lacks. Gives the new vertices, children first, and the selected ones that they use."""
        new: list[int] = []
        reused: set[int] = set()
        stack = [(child, False) for child in choice.children]
        while stack:
            vertex, is_ready = stack.pop()
            if is_ready:
                new.append(vertex)
                self.assign(vertex, self.spare[vertex])
            elif vertex not in self.selection:
                if self.spare[vertex].ends is not None or len(self.log) + len(stack) > limit:
                    raise _GiveUp
                stack += [(vertex, True), *((child, False) for child in self.spare[vertex].children)]
            else:
                reused.add(vertex)
        return new, reused.difference(new)

    def refuse_cycle(self, vertex: int, reused: set[int]) -> None:
        stack, seen = list(reused), set(reused)
        while stack:
            each = stack.pop()
            if each == vertex or len(seen) > _REACH:
                raise _GiveUp
            if not self.is_sorted or self.place[each] >= self.place[vertex]:
                children = set(self.selection[each].children) - seen
                seen |= children
                stack += children

    def assign(self, vertex: int, choice: Choice | None) -> None:
        old = self.selection.pop(vertex, None)
        self.log.append((vertex, old))
        self.work -= 1
        for each, sign in ((old, -1), (choice, 1)):
            if each is not None:
                self.gain -= sign * each.serial
                for child in each.children:
                    self.uses[child] += sign
                if each.loads:
                    block = self.problem.blocks[vertex]
                    before = self.loads.get(block) or [0.0] * len(each.loads)
                    self.loads[block] = [load + sign * extra for load, extra in zip(before, each.loads, strict=True)]
                    self.gain += max(before) - max(self.loads[block])
        if choice is not None:
            self.selection[vertex] = choice
