"""Optimize MLIR. Only MLIR goes to standard output; reports and errors go to standard error."""

import argparse
import functools
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

import eqsat
from eqsat.api.batch import attempt
from eqsat.cli import files, streams, user_files, workers
from eqsat.cli.aliases import add_may_alias
from eqsat.cli.notes import unmodelled
from eqsat.egraph.rules import NUMERICS
from eqsat.extract.targets import TARGETS
from eqsat.ir import EqsatError


class Job(NamedTuple):
    filename: str
    lines_before: int
    text: str

    @property
    def place(self) -> str:
        return self.filename + f":{self.lines_before + 1}" * bool(self.lines_before)


class Outcome(NamedTuple):
    mlir: str
    reports: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", default=["-"], metavar="FILE", help="the inputs; - or none for standard input")
    add("-o", dest="output", default="-", metavar="OUT", help="the output file, or for several inputs a folder")
    add("--target", default="generic", metavar="NAME", help=", ".join(TARGETS))
    add("--numerics", default="standard", choices=NUMERICS)
    user_files.add_rules(parser)
    add_may_alias(parser)
    add("--split-input-file", action="store_true", help="treat the pieces between `// -----` lines apart")
    add("--blockify", type=_lanes, metavar="N", help="run N programs of a Triton launch as one, or `auto`")
    add("--explain", action="store_true", help="report the costs and the rules used")
    add("--check", action="store_true", help="run the input and the output, and fail if they differ")
    add("--time-limit", type=float, metavar="S", help="seconds for each program, with its --check and --explain")
    add("--node-limit", type=int, metavar="N", help="e-graph nodes for each function")
    add("-j", dest="workers", type=workers.count, default=1, metavar="N", help="optimize N programs at a time")


def _lanes(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() else text


def run(options: argparse.Namespace) -> int:
    user_files.check(options)
    limits = eqsat.Limits(nodes=options.node_limit, seconds=options.time_limit)
    destinations = _destinations(options.files, options.output)
    jobs = [_jobs(name, options.split_input_file) for name in options.files]
    failed = False
    printed: list[str] = []
    flat = [job for each in jobs for job in each]
    with closing(workers.run_all(functools.partial(_optimize, options, limits), flat, options.workers)) as running:
        outcomes = _reported(running, flat)
        for destination, own in zip(destinations, jobs, strict=True):
            texts = [next(outcomes) for _ in own]
            failed |= None in texts
            if destination == "-":
                printed += [text or "" for text in texts]
            elif None not in texts:
                try:
                    files.write_output(destination, files.SEPARATOR.join(filter(None, texts)))
                except EqsatError as error:
                    streams.report(f"eqsat: error: {error}")
                    failed = True
    if any(printed):
        streams.write(files.SEPARATOR.join(printed))
    return int(failed)


def _destinations(inputs: list[str], output: str) -> list[str]:
    if output == "-" or len(inputs) == 1:
        return [output] * len(inputs)
    names = [Path(each).name for each in inputs]
    if not Path(output).is_dir() or len(set(names) - {"-"}) < len(names):
        raise EqsatError(f"{output}: with several inputs, -o names an existing folder, and their file names differ")
    return [str(Path(output, name)) for name in names]


def _jobs(name: str, split: bool) -> list[Job | EqsatError]:
    read = attempt(files.read_input, name)
    if isinstance(read, EqsatError):
        return [read]
    text, filename = read
    return [Job(filename, *chunk) for chunk in (files.chunks(text) if split else [(0, text)])]


def _optimize(options: argparse.Namespace, limits: eqsat.Limits, job: Job) -> Outcome:
    with user_files.blamed(options.rules):
        return _outcome(options, limits, job)


def _outcome(options: argparse.Namespace, limits: eqsat.Limits, job: Job) -> Outcome:
    target, rules = user_files.chosen(options)
    started = time.monotonic()

    def time_left() -> float | None:
        return None if limits.seconds is None else max(started + limits.seconds - time.monotonic(), 0)

    program = eqsat.parse("\n" * job.lines_before + job.text, filename=job.filename, may_alias=options.may_alias)
    if options.blockify is None:
        result = eqsat.optimize(program, target, options.numerics, rules=rules, limits=limits)
    else:
        result = eqsat.blockify(program, options.blockify, target, options.numerics, rules=rules, limits=limits)
    notes = unmodelled(program) + [str(each) for each in (result.launch, *result.assumptions) if each]
    if result.launch and result.launch.lanes > 1:
        notes.append("compile it with the original's num_warps and num_stages, which Triton IR does not hold")
        notes += [f"warning: {each}" for each in result.launch.warnings]
    if result.stop_reason == "time-limit":
        notes.append("cut short by the time limit: the result is right, but may not be the best")
    if options.check:
        report = result.check(time_limit=time_left())
        if not report:
            raise EqsatError(f"{job.filename}: check failed: {report}")
        notes += [f"check: {line}" for line in str(report).splitlines()]
    reports = [f"{job.filename}: note: {note}" for note in notes]
    if options.explain:
        costs = f"cost {result.cost_before:,.0f} -> {result.cost_after:,.0f} on {options.target}"
        reports += [f"{job.filename}: {costs} ({result.stop_reason})", result.explain(time_limit=time_left())]
    return Outcome(result.mlir, reports)


def _reported(outcomes: Iterator[Outcome | EqsatError], jobs: list[Job | EqsatError]) -> Iterator[str | None]:
    """Each program's text, or None if it failed, once its reports are printed."""
    without_bar: Callable[[], AbstractContextManager[object]] = nullcontext
    if len(jobs) > 1:
        from tqdm import tqdm

        outcomes = tqdm(outcomes, total=len(jobs), unit="program", leave=False, disable=None)
        without_bar = functools.partial(tqdm.external_write_mode, file=sys.stderr)
    for job, outcome in zip(jobs, outcomes, strict=True):
        for line in [_error(job, outcome)] if isinstance(outcome, EqsatError) else outcome.reports:
            with without_bar():
                streams.report(line)
        yield None if isinstance(outcome, EqsatError) else outcome.mlir


def _error(job: Job | EqsatError, error: EqsatError) -> str:
    if isinstance(job, EqsatError) or str(error).startswith(f"{job.filename}:"):
        return f"eqsat: error: {error}"
    return f"eqsat: error: {job.place}: {error}"
