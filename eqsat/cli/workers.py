"""The processes of `-j`, none of which outlives the command.

Each has a pipe of its own, because in a `ProcessPoolExecutor` the death of one fails every job.
"""

import argparse
import contextlib
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Any

from eqsat.api.batch import attempt
from eqsat.ir import EqsatError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


class Died(EqsatError):
    """Stands for the outcome of a job whose process ended."""


def count(text: str) -> int:
    """The value of `-j`."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"takes a number from 1 up, not {text}")
    return int(text)


def run_all[Job, Outcome](
    work: Callable[[Job], Outcome], jobs: Sequence[Job | EqsatError], processes: int
) -> Generator[Outcome | EqsatError]:
    """Each job's outcome, in order. Closing the generator ends the workers."""
    if processes == 1:
        yield from (attempt(work, job) for job in jobs)
        return
    from multiprocessing.connection import wait

    waiting, idle = deque(enumerate(jobs)), list[_Worker]()
    busy: dict[object, tuple[_Worker, int]] = {}  # by pipe, with the job's place
    done: dict[int, Outcome | EqsatError] = {}
    with contextlib.ExitStack() as started:
        for place in range(len(jobs)):
            while True:
                while waiting and len(busy) < processes:
                    worker = idle.pop() if idle else _Worker(work, started)
                    taken, job = waiting.popleft()
                    busy[worker.pipe] = worker, taken
                    worker.send(job)
                if place in done:
                    break
                for pipe in wait([worker.pipe for worker, _ in busy.values()]):
                    worker, taken = busy.pop(pipe)
                    done[taken] = worker.receive()
                    idle += [worker] * worker.process.is_alive()
            yield done.pop(place)


class _Worker:
    def __init__(self, work: Callable[[Any], object], started: contextlib.ExitStack) -> None:
        from multiprocessing import Pipe, Process

        self.pipe, far_end = Pipe()
        self.process = Process(target=_serve, args=(work, far_end))
        # Ctrl-C reaches the workers too, but the command ends them. They inherit this mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self.process.start()
            started.callback(self.end)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            far_end.close()

    def send(self, job: object) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` will tell
            self.pipe.send(job)

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            self.pipe.close()
            status = self.process.exitcode or 0
            how = (
                f"was ended by signal {-status} ({signal.strsignal(-status)})"
                if status < 0
                else f"exited with {status}"
            )
            return Died(f"its worker {how}")

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(work: Callable[[Any], object], pipe: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):  # the command is gone
        while True:
            pipe.send(attempt(work, pipe.recv()))


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
