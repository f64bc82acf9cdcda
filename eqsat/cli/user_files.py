"""The user's Python files, with their rules, ops and targets. Each process runs them itself, so none is pickled."""

import argparse
import contextlib
import functools
import os
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eqsat.egraph.rules import Rule, RuleSet
from eqsat.egraph.slips import check_names
from eqsat.extract.target import Target
from eqsat.extract.targets import TARGETS, target_named
from eqsat.ir import EqsatError, ops
from eqsat.rulesets import default_rules


class Defined(NamedTuple):
    rules: list[Rule]
    targets: list[Target]
    declares: bool


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        metavar="FILE.py",
        help="adds the rules, ops and targets that it defines",
    )


@functools.cache
def load(path: str) -> Defined:
    before = [kind.declaration for kind in ops.DECLARED.values()]
    try:
        with contextlib.redirect_stdout(sys.stderr):
            defined = runpy.run_path(path).values()
    except OSError as error:
        raise EqsatError(f"{error.filename or path}: {error.strerror}") from None
    except SyntaxError as error:
        raise EqsatError(f"{error.filename}:{error.lineno}:{error.offset}: {error.msg}") from None
    except Exception as error:
        raise _in_file(error, path) from None
    found = [rule for each in defined if isinstance(each, RuleSet) for rule in each]
    found += [each for each in defined if isinstance(each, Rule)]
    rules = [rule for rule in dict.fromkeys(found) if rule.function.__module__.split(".")[0] != "eqsat"]
    for rule in rules:
        try:
            with contextlib.redirect_stdout(sys.stderr):
                rule.rewrites  # noqa: B018 (runs the rule's function)
        except Exception as error:
            raise _in_file(error, path) from None
    targets = [each for each in defined if isinstance(each, Target) and each.name not in TARGETS]
    return Defined(rules, targets, before != [kind.declaration for kind in ops.DECLARED.values()])


def chosen(options: argparse.Namespace) -> tuple[Target, RuleSet | None]:
    """The target that `--target` names, and the rules to run if they are not just ours."""
    targets, rules = dict(TARGETS), list[Rule]()
    for path in {os.path.realpath(path): path for path in options.rules}.values():
        defined = load(path)
        if not any(defined):
            raise EqsatError(f"{path}: defines no rule, op or target; each target and RuleSet needs a global name")
        for target in defined.targets:
            if targets.setdefault(target.name, target) is not target:
                raise EqsatError(f"{path}: two targets are named {target.name}")
        rules += defined.rules
    return target_named(options.target, targets), default_rules() | RuleSet.of(rules) if rules else None


def check(options: argparse.Namespace) -> None:
    """Raises once for what would otherwise fail each input."""
    check_names(chosen(options)[1] or (), warns=False)


@contextlib.contextmanager
def blamed(paths: Sequence[str]) -> Iterator[None]:
    """A fact or a premise is the user's code too, and runs later. What that prints must not get into the MLIR."""
    try:
        with contextlib.redirect_stdout(sys.stderr) if paths else contextlib.nullcontext():
            yield
    except Exception as error:
        if path := next((path for path in paths if _lines_in(error, path)), None):
            raise _in_file(error, path) from None
        raise


def _lines_in(error: Exception, path: str) -> list[str]:
    return [f":{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]


def _in_file(error: Exception, path: str) -> EqsatError:
    cause = error if isinstance(error, EqsatError) else f"{type(error).__name__}: {error}"
    return EqsatError(f"{path}{''.join(_lines_in(error, path)[-1:])}: {cause}")
