"""The `eqsat` command. It imports next to nothing until it is ready for Ctrl-C."""

import os
import signal
from collections.abc import Sequence
from types import FrameType

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        if argv is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # the process is ours
            signal.signal(signal.SIGINT, _interrupt)
        from eqsat.cli import commands

        return commands.run(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if signal.getsignal(signal.SIGINT) is _interrupt:
            signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))


def _interrupt(number: int, frame: FrameType | None) -> None:
    """A native module that meets the exception as it loads may abort, or swallow it. No output is half done then."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(_INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt
