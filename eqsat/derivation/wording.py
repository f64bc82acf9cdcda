"""Proofs as chains of terms that people can read."""

from collections.abc import Mapping
from typing import NamedTuple

from eqsat.derivation.chains import Chains, Conversion
from eqsat.derivation.notation import call, op_name, short_type
from eqsat.derivation.proofs import Rewriting
from eqsat.derivation.replay import Term
from eqsat.derivation.shortening import Shortener
from eqsat.egraph import schema
from eqsat.egraph.rules import RuleSet
from eqsat.egraph.snapshot import Placed
from eqsat.ir import STATE, Kind, Op, Value, ops
from eqsat.ir.kind import Layout
from eqsat.ir.types import Shape
from eqsat.ir.views.layouts import map_of, single_ops
from eqsat.ir.views.maps import IndexMap

_MAX_OPS = 32  # in one term's text
_MAX_WHOLE = 240  # characters; where a value's whole term is longer, a step shows only the part that it rewrites
_MAX_REPEATS = 4  # names of one value
_FAMILIAR = (ops.ShapeCast, ops.Transpose, ops.Slice, ops.Broadcast, ops.Tile, ops.Reverse)


class Step(NamedTuple):
    """One use of a rule. The terms are the value's whole term, or only the rewritten part if that is large."""

    rule: str
    before: str
    after: str
    changed: str  # the part of `after` that the rule made
    is_backward: bool = False  # the rule's equality, read from right to left
    assumption: str = ""
    times: int = 1  # more only where a chain shows several steps as one


class Chain(NamedTuple):
    """The steps that rewrite one op of the input."""

    value: str
    steps: list[Step]
    is_complete: bool
    is_fusion: bool  # whether it only does what the back end would do by itself
    is_respelling: bool = False  # whether it ends in the same view, or turns a repeated constant into a constant
    ops: frozenset[Op] = frozenset()  # those of the input that it rewrites or looks into

    @property
    def is_notable(self) -> bool:
        return not (self.is_fusion or self.is_respelling)

    @property
    def shown(self) -> list[Step]:
        """Without the steps between an op and the view that it is, or the views that one rule makes on its way."""
        shown: list[Step] = []
        for step in (each for each in self.steps if each.before != each.after):
            last = shown[-1] if shown else step
            before = step.before.replace(last.after, last.before)
            is_same = (last.rule, last.is_backward) == (step.rule, step.is_backward)
            goes_on = shown and is_same and last.changed.startswith("view(")
            if goes_on and before != step.before and len(before) <= _MAX_WHOLE:
                shown[-1] = step._replace(before=before, times=last.times + 1)
            else:
                shown.append(step)
        return shown


def worded(chains: Chains, names: Mapping[Value, str], rules: RuleSet) -> list[Chain]:
    """In program order."""
    wording = _Wording(chains, names, rules)
    ordered = sorted(chains.conversions.values(), key=lambda each: each.sites[0].position if each.sites else -1)
    return [chain for chain in map(wording.chain, ordered) if chain.steps or not chain.is_complete]


class _Wording:
    def __init__(self, chains: Chains, names: Mapping[Value, str], rules: RuleSet) -> None:
        self.chains, self.names, self.rules, self.types = chains, names, rules, chains.traced.types
        self.named = {identity: names[value] for identity, value in chains.values.items() if value in names}
        self.shortener = Shortener(chains.replay, chains.sites)
        self.spellings: dict[tuple[IndexMap, Shape], Kind] = {}  # of the present chain's views

    def chain(self, conversion: Conversion) -> Chain:
        proof, others = conversion.proof, self.chains.left_to_others(conversion)
        rewritings, entered = proof.steps(), proof.entered()
        opened = _spelled(rewritings) | entered
        moves = self.shortener.moves(proof, opened)
        rewritings = rewritings if moves is None else [move.step for move in moves]
        opened |= _spelled(rewritings)
        self._find_spellings(rewritings)
        wholes = [proof.before, *(move.whole for move in moves or ())]
        steps = self._whole_steps(rewritings, wholes, opened, entered, others or set()) if moves else None
        if steps is None:
            parts = ([self._text(term, each.spelled) for term in (each.before, each.after)] for each in rewritings)
            steps = [_step(each, before, after, after) for each, (before, after) in zip(rewritings, parts, strict=True)]
        is_complete = others is not None
        sites = (each for term in opened | {proof.before.identity} for each in self.chains.sites.get(term, ()))
        return Chain(
            _title(conversion.sites, self.names),
            steps,
            is_complete,
            is_complete and all(self.rules[step.rule].is_fusion for step in steps),
            is_complete and self._is_respelling(proof.before, wholes[-1]) and bool(moves),
            frozenset(each.op for each in sites),
        )

    def _whole_steps(
        self,
        steps: list[Rewriting],
        wholes: list[Term],
        opened: frozenset[int],
        entered: set[int],
        rest: set[int],
    ) -> list[Step] | None:
        """The `rest` go on in their own chains, so each goes by its name again once this one is done with it."""
        texts, changes = [], []
        for at, whole in enumerate(wholes):
            needed = _spelled(steps[at:]) | entered if steps[at:] else frozenset()
            shown = opened - (rest - needed)
            texts.append(self._text(whole, shown))
            changes += [self._text(steps[at - 1].after, shown)] if at else []
            if len(texts[-1]) > _MAX_WHOLE:
                return None
        return list(map(_step, steps, texts, texts[1:], changes))

    def _view(self, term: Term) -> tuple[IndexMap, Shape] | None:
        kind = term.node.kind
        if not isinstance(kind, Layout | ops.View) or len(term.children) != 1:
            return None
        source = self.types[term.children[0].eclass].shape
        index_map = kind.map if isinstance(kind, ops.View) else map_of(kind, source)
        return (index_map, source) if index_map else None

    def _is_respelling(self, before: Term, after: Term) -> bool:
        if not (view := self._view(before)):
            return False
        [operand] = before.children
        if isinstance(after.node.kind, ops.Constant):
            return self.types[operand.eclass].size == 1 and all(
                isinstance(each.node.kind, ops.Constant) for each in operand.children or [operand]
            )
        return view == self._view(after) and operand.identity == after.children[0].identity

    def _find_spellings(self, steps: list[Rewriting]) -> None:
        """A view is shown as the op that it came from or becomes, so that the step between the two needs no line."""
        self.spellings = {}
        for term in (term for step in steps for term in (step.before, step.after)):
            if not isinstance(term.node.kind, ops.View) and (view := self._view(term)):
                self.spellings.setdefault(view, term.node.kind)

    def _kind(self, term: Term) -> Kind:
        kind = term.node.kind
        if not isinstance(kind, ops.View) or not (view := self._view(term)):
            return kind
        familiar = (each for each in single_ops(*view).values() if isinstance(each, _FAMILIAR))
        return self.spellings.get(view) or next(familiar, kind)

    def _text(self, root: Term, spelled: frozenset[int]) -> str:
        """The input's values go by their names, except where a rule looks into them."""
        budget = _MAX_OPS

        def shown(term: Term) -> str:
            nonlocal budget
            node, is_spelled = term.node, term.identity in spelled
            if isinstance(node.kind, schema.Refined):
                return shown(term.children[-1])
            if (not is_spelled or isinstance(node.kind, schema.Argument)) and term.identity in self.named:
                return self.named[term.identity]
            if not is_spelled and self.types[term.eclass] == STATE:
                return "memory"
            budget -= 1
            if isinstance(node.kind, schema.Argument) or budget < 0:
                return "memory" if self.types[term.eclass] == STATE else "…"
            operands, kind = list(map(shown, term.children)), self._kind(term)
            if isinstance(kind, ops.View) and kind.map.is_identity(self.types[node.operands[0]].shape):
                return operands[0]
            state = "memory" if node.state is None else operands.pop(0)
            text = call(kind, operands, [self.types[each] for each in node.operands])
            return text if state == "memory" else f"{{{state}; {text}}}"

        return shown(root)


def _spelled(steps: list[Rewriting]) -> frozenset[int]:
    return frozenset().union(*(step.spelled for step in steps))


def _step(rewriting: Rewriting, before: str, after: str, changed: str) -> Step:
    firing = rewriting.equation.firing
    return Step(firing.rule, before, after, changed, rewriting.is_backward, firing.rewrite.assumption)


def _title(sites: list[Placed], names: Mapping[Value, str]) -> str:
    if not sites:
        return "an argument"
    op = sites[0].op
    if not op.results:
        return f"the {op_name(op.kind)} of {' to '.join(names.get(value, 'a new value') for value in op.operands[:2])}"
    listed = []
    for repeats in zip(*(each.op.results for each in sites), strict=False):
        known = [names[value] for value in repeats if value in names] or ["a new value"]
        known[_MAX_REPEATS:] = [f"{len(known) - _MAX_REPEATS} more"] * (len(known) > _MAX_REPEATS)
        listed.append(f"{' = '.join(known)} : {short_type(repeats[0].type)}")
    return ", ".join(listed)
