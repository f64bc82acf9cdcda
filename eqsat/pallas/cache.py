"""Keeps results on disk, so that an identical kernel is optimized once."""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import pickle
import sys
import tempfile
from pathlib import Path

import eqsat.extract
import eqsat.rulesets

MAX_ENTRIES = 1000
_LIBRARIES = ("egglog", "highspy", "jaxlib", "ml_dtypes", "numpy")
_DIGEST_SIZE = hashlib.sha256().digest_size
_ROOTS = (Path(__file__).parents[1], Path(eqsat.extract.__path__[0]), Path(eqsat.rulesets.__path__[0]))
# A clone changes without a new version number. Read as it is imported, since it may change again while we run.
_SOURCES = [hashlib.sha256(path.read_bytes()).digest() for root in _ROOTS for path in sorted(root.rglob("*.py"))]


def folder() -> Path | None:
    setting = os.environ.get("EQSAT_CACHE")
    if setting == "off":
        return None
    return Path(os.path.expanduser(setting or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "eqsat")))


def key_of(*request: object) -> str:
    """The request's parts must show all of themselves in their `repr`."""
    return hashlib.sha256(repr((_optimizer(), request)).encode()).hexdigest()


@functools.cache
def _optimizer() -> tuple[object, ...]:
    return _SOURCES, sys.version, [importlib.metadata.version(name) for name in _LIBRARIES]


def load(key: str) -> object:
    """None if the entry is missing or damaged, or if another user wrote it: reading a pickle runs its code."""
    if home := folder():
        with contextlib.suppress(OSError), (home / f"{key}.kernel").open("rb") as file:
            is_own = os.name != "posix" or os.fstat(file.fileno()).st_uid == os.getuid()
            seal, data = file.read(_DIGEST_SIZE), file.read()
            if is_own and seal == _seal(key, data):
                return pickle.loads(data)
    return None


def store(key: str, value: object) -> None:
    """An entry appears in one step, so racing processes see all of it or none. A failure only loses the entry."""
    if home := folder():
        data = pickle.dumps(value)
        with contextlib.suppress(OSError):
            home.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=home, suffix=".partial", delete_on_close=False) as file:
                file.write(_seal(key, data) + data)
                file.close()
                os.replace(file.name, home / f"{key}.kernel")
            for path in sorted(home.glob("?" * len(key) + ".kernel"), key=os.path.getmtime)[:-MAX_ENTRIES]:
                path.unlink()


def _seal(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
