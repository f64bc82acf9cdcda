"""Make rules fire on random programs and compare their two sides. Prints a counter-example to each false rule."""

import argparse
import runpy
import traceback

from eqsat.egraph.rules import Rule, RuleSet
from eqsat.ir import EqsatError
from eqsat.rulesets import default_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE.py", help="defines the rules; without it, the built-in ones")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="just these rules or families")
    parser.add_argument("--instances", type=int, default=300, metavar="N", help="to try for each rewrite")
    parser.add_argument("--seed", type=int, default=0)


def _rules_in(path: str) -> list[Rule]:
    try:
        defined = runpy.run_path(path).values()
    except OSError as error:
        raise EqsatError(f"{error.filename or path}: {error.strerror}") from None
    except SyntaxError as error:
        raise EqsatError(f"{error.filename}:{error.lineno}:{error.offset}: {error.msg}") from None
    except Exception as error:
        raise _in_users_file(error, path) from None
    found = [rule for each in defined if isinstance(each, RuleSet) for rule in each]
    found += [each for each in defined if isinstance(each, Rule)]
    rules = [rule for rule in dict.fromkeys(found) if rule.function.__module__.split(".")[0] != "eqsat"]
    for rule in rules:
        try:
            rule.rewrites  # noqa: B018 (runs the rule's function)
        except Exception as error:
            raise _in_users_file(error, path) from None
    if not rules:
        raise EqsatError(f"{path}: defines no rule; make a RuleSet, and decorate a function with its `rule`")
    return rules


def _in_users_file(error: Exception, path: str) -> EqsatError:
    lines = [f":{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    cause = error if isinstance(error, EqsatError) else f"{type(error).__name__}: {error}"
    return EqsatError(f"{path}{''.join(lines[-1:])}: {cause}")


def run(options: argparse.Namespace) -> int:
    from eqsat.checking.rules import check_rule

    rules = list(default_rules()) if options.file is None else _rules_in(options.file)
    for name in options.only:
        if not any(name in (rule.name, rule.family) for rule in rules):
            raise EqsatError(f"there is no rule or family named {name!r}")
    rules = [rule for rule in rules if not options.only or {rule.name, rule.family} & set(options.only)]
    column = max(len(rule.name) for rule in rules)
    print(f"{'rule':<{column}}  rewrites  instances  verdict")
    reports = []
    for rule in rules:
        reports.append(report := check_rule(rule, instances=options.instances, seed=options.seed))
        verdict = "holds" if report else "FALSE" if report.counter_example else "NOT SHOWN"
        print(f"{rule.name:<{column}}  {len(rule.rewrites):>8}  {report.instances:>9}  {verdict}", flush=True)
    failed = [report for report in reports if not report]
    for report in failed:
        print(f"\n{report}".rstrip())
    print(
        f"\n{len(rules) - len(failed)} of {len(rules)} rules held, on {sum(r.instances for r in reports):,} instances"
    )
    return int(bool(failed))
