"""Make rules fire on random programs and compare their two sides. Prints a counter-example to each false rule."""

import argparse
import functools
from contextlib import closing

from eqsat.cli import streams, user_files, workers
from eqsat.egraph.rules import Rule
from eqsat.ir import EqsatError
from eqsat.rulesets import default_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE.py", help="defines the rules; without it, the built-in ones")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="just these rules or families")
    parser.add_argument("--instances", type=int, default=300, metavar="N", help="to try for each rewrite")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--prove", action="store_true", help="prove the rules with Z3 instead")
    parser.add_argument("--store", action="store_true", help=argparse.SUPPRESS)  # the built-in rules' verdicts
    parser.add_argument(
        "-j", dest="workers", type=workers.count, default=1, metavar="N", help="check N rules at a time"
    )


def _rules(file: str | None) -> list[Rule]:
    rules = list(default_rules()) if file is None else user_files.load(file).rules
    if not rules:
        raise EqsatError(f"{file}: defines no rule; make a RuleSet, and decorate a function with its `rule`")
    return rules


def _checked(options: argparse.Namespace, place: int) -> tuple[int, str, str]:
    """The instances, the verdict and the report. A rule does not cross between processes, so it goes by its place."""
    from eqsat.checking.rules import check_rule

    with user_files.blamed([options.file] if options.file else []):
        report = check_rule(_rules(options.file)[place], instances=options.instances, seed=options.seed)
    return report.instances, "holds" if report else "FALSE" if report.counter_example else "NOT SHOWN", str(report)


def _proved(options: argparse.Namespace, place: int) -> tuple[str, str, str]:
    """The verdict, its detail and the report."""
    from eqsat.proving.rules import prove_rule

    with user_files.blamed([options.file] if options.file else []):
        proof = prove_rule(_rules(options.file)[place])
    return proof.verdict, proof.detail, str(proof)


def _prove(options: argparse.Namespace, rules: dict[int, Rule], column: int) -> int:
    """A built-in rule may stay unknown, unless its stored verdict is that it is proved."""
    from eqsat.proving import stored

    found, failed = {}, []
    streams.write(f"{'rule':<{column}}  verdict\n")
    with closing(workers.run_all(functools.partial(_proved, options), list(rules), options.workers)) as rows:
        for rule, row in zip(rules.values(), rows, strict=True):
            if isinstance(row, workers.Died):
                raise EqsatError(f"{rule.name}: {row}")
            if isinstance(row, EqsatError):
                raise row
            verdict, detail, report = row
            streams.write(f"{rule.name:<{column}}  {verdict}: {detail}\n")
            found[rule.name] = stored.Stored(stored.fingerprint(rule), verdict, detail)
            before = stored.verdicts().get(rule.name)
            is_due = not rule.is_built_in or (before and before.verdict == "proved" and not options.store)
            if verdict == "refuted" or (verdict == "unknown" and is_due):
                failed.append(report)
    if options.store and options.file is None:
        stored.store(found, (rule.name for rule in _rules(None)))
    for report in failed:
        streams.write(f"\n{report}".rstrip() + "\n")
    proved = [each.detail for each in found.values() if each.verdict == "proved"]
    given = sum("given the contract" in detail for detail in proved)
    streams.write(
        f"\n{len(proved)} of {len(rules)} rules are proved{f', {given} of them given contracts' * bool(given)}\n"
    )
    return int(bool(failed))


def run(options: argparse.Namespace) -> int:
    rules = dict(enumerate(_rules(options.file)))
    for name in options.only:
        if not any(rule.answers_to(name) for rule in rules.values()):
            raise EqsatError(f"there is no rule or family named {name!r}")
    rules = {at: rule for at, rule in rules.items() if not options.only or any(map(rule.answers_to, options.only))}
    column = max(len(rule.name) for rule in rules.values())
    if options.prove:
        return _prove(options, rules, column)
    total, failed = 0, []
    streams.write(f"{'rule':<{column}}  rewrites  instances  verdict\n")
    with closing(workers.run_all(functools.partial(_checked, options), list(rules), options.workers)) as rows:
        for rule, row in zip(rules.values(), rows, strict=True):
            if isinstance(row, workers.Died):
                row = 0, "NOT SHOWN", f"{rule.name}: {row}"
            if isinstance(row, EqsatError):
                raise row
            instances, verdict, report = row
            streams.write(f"{rule.name:<{column}}  {len(rule.rewrites):>8}  {instances:>9}  {verdict}\n")
            total += instances
            failed += [report] * (verdict != "holds")
    for report in failed:
        streams.write(f"\n{report}".rstrip() + "\n")
    streams.write(f"\n{len(rules) - len(failed)} of {len(rules)} rules held, on {total:,} instances\n")
    return int(bool(failed))
