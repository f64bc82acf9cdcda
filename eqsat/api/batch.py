"""Optimizes many programs, on any executor."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future

from eqsat.api.optimizing import optimize
from eqsat.api.result import Result
from eqsat.egraph.rules import check_numerics
from eqsat.egraph.saturation import Limits
from eqsat.extract.target import Target
from eqsat.extract.targets import target_named
from eqsat.ir import EqsatError, Program
from eqsat.pipeline.sources import Source, parse, read_text


def optimize_many(
    sources: Iterable[Source],
    target: str | Target = "generic",
    numerics: str = "standard",
    *,
    limits: Limits | None = None,
    executor: Executor | None = None,
) -> list[Result | EqsatError]:
    """A result for each source, in order. One that fails gives its error in that place, and the others go on.

    Files are read here, so that a cluster's workers need not see them.
    """
    check_numerics(numerics)
    work = functools.partial(_optimize_one, target_named(target), numerics, limits)
    jobs = [attempt(_named, each) for each in enumerate(sources)]
    return list(_run_all(work, jobs, executor))


def _named(numbered: tuple[int, Source]) -> tuple[str | bytes | Program, str]:
    number, source = numbered
    return (
        (source, f"<input {number}>")
        if isinstance(source, str | bytes | Program)
        else (read_text(source), os.fspath(source))
    )


def _optimize_one(
    target: Target, numerics: str, limits: Limits | None, job: tuple[str | bytes | Program, str]
) -> Result:
    return optimize(parse(job[0], filename=job[1]), target, numerics, limits=limits)


def attempt[Job, Outcome](work: Callable[[Job], Outcome], job: Job | EqsatError) -> Outcome | EqsatError:
    try:
        return job if isinstance(job, EqsatError) else work(job)
    except EqsatError as error:
        return error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a fault of ours, a panic in egglog or a worker's death must not lose other results
        failure = EqsatError(f"internal error: {type(error).__name__}: {error}")
        failure.__cause__ = error
        return failure


def _run_all[Job, Outcome](
    work: Callable[[Job], Outcome], jobs: list[Job | EqsatError], executor: Executor | None
) -> Iterator[Outcome | EqsatError]:
    if executor is None:
        yield from (attempt(work, job) for job in jobs)
        return
    futures: list[Future[Outcome | EqsatError] | EqsatError] = []
    try:
        futures += (attempt(lambda each: executor.submit(attempt, work, each), job) for job in jobs)
        yield from (attempt(lambda each: each.result(), future) for future in futures)
    except KeyboardInterrupt:  # the executor would otherwise finish every job before it shuts down
        for future in futures:
            if not isinstance(future, EqsatError):
                future.cancel()
        raise
