"""Machine code on disk: one folder, called an entry, for each kernel and signature.

Numba's cache on its own overlooks edits to callees, reuses file names and trusts what it reads.
So here it writes into a draft folder, which gets a checksum and is then renamed. An entry's name
covers all that its code depends on, and an entry that fails its checksum is compiled again.
"""

import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from aocstore.kernels.compiling import background
from aocstore.kernels.compiling.toolchain import binding, event, numba

MOST_ENTRIES = 400
"""How many entries a folder keeps, dropping the least recently used. All kernels need about 50."""

when_unsaved: list[Callable[[], object]] = []
"""Callbacks for when a kernel cannot be saved. Without one, the kernel is simply used unsaved."""

_HERE = Path(__file__).parents[1]
_CHECKSUM = "checksum"
_NUMBAS_LOCATORS = (
    "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,"
    "IPythonCacheLocator,ZipCacheLocator"
)


class Sources:
    """The files that a kernel may depend on, as they were when the first of them was imported."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folders = _HERE, Path(function.__code__.co_filename).parent
        self.digests = list(map(_first_digest, self._folders))

    def are_unchanged(self) -> bool:
        return self.digests == list(map(_source_digest, self._folders))


def load(
    function: Callable[..., Any], signature: tuple[Any, ...], sources: Sources, **options: Any
) -> Any:
    """Return Numba's version of a function for one signature, from the cache if it is there."""

    def jit(folder: Path | None, is_draft: bool = False) -> Any:
        with event.install_listener("numba:run_pass", _Checkpoint()):
            decorate = numba.njit([signature], cache=folder is not None, **options)
            if folder is None:
                return decorate(function)
            return Locator(folder, is_draft).apply(decorate, function)

    key = function.__module__, function.__qualname__, signature, sources.digests, _compiler()
    name = f"{function.__name__}-{_digest([repr(key).encode()])}"
    compiled = None
    # If the sources changed after their import, the name would not describe the code in memory.
    for root in _roots() if sources.are_unchanged() else ():
        entry, draft = root / name, root / f"draft-{uuid4().hex}"
        if _is_sound(entry):
            with suppress(OSError):
                os.utime(entry)
            try:
                return jit(entry)
            except OSError:  # Numba has refused the entry, or another process has removed it.
                shutil.rmtree(entry, ignore_errors=True)
        try:
            draft.mkdir(parents=True)
        except OSError:
            continue
        try:
            _announce_compilation()
            compiled = jit(draft, is_draft=True)
            _publish(draft, entry)
        except OSError:  # The disk is full.
            break
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return compiled
    for callback in when_unsaved:
        callback()
    _announce_compilation()
    return compiled or jit(None)


@cache
def _announce_compilation() -> None:
    """Say why there is a wait, once in each process."""
    logging.getLogger("aocstore.kernels").info(
        "Compiling the kernels, once for this machine; this takes a few seconds"
    )


class Locator:
    """Tells Numba the folder of one kernel. Other functions are left to the usual locators."""

    _pending: ClassVar[dict[Callable[..., Any], Locator]] = {}

    def __init__(self, folder: Path, is_draft: bool) -> None:
        self._folder, self._is_draft = folder, is_draft

    def apply(self, decorate: Callable[..., Any], function: Callable[..., Any]) -> Any:
        """Run one of Numba's decorators with this locator in force."""
        usual = numba.config.CACHE_LOCATOR_CLASSES
        self._pending[function] = self
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator,{usual or _NUMBAS_LOCATORS}"
        try:
            return decorate(function)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = usual

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Locator | None:
        return cls._pending.pop(function, None)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def ensure_cache_path(self) -> None:
        """Numba calls this before it writes, which it may do only in a draft."""
        if not self._is_draft:
            raise PermissionError(f"Numba cannot use {self._folder}")

    def get_source_stamp(self) -> None:
        """Return no stamp, as the folder's name already identifies the source."""

    def get_disambiguator(self) -> str:
        return "0"


class _Checkpoint(event.Listener):  # type: ignore[misc]
    """Lets a compilation stop between two of Numba's passes."""

    def on_start(self, event: object) -> None:
        background.stop_if_abandoned()

    def on_end(self, event: object) -> None:
        pass


def _roots() -> Iterator[Path]:
    """Yield the places for entries, best first. One that is read-only can still be read."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, "aocstore-kernels")
    yield _HERE / "__pycache__" / "aocstore-kernels"

    from platformdirs import user_cache_path

    yield user_cache_path("aocstore-kernels", appauthor=False)


def _publish(draft: Path, entry: Path) -> None:
    """Rename a draft to its entry, unless another process was quicker, and drop old entries."""
    (draft / _CHECKSUM).write_bytes(_checksum(draft))
    if not _is_sound(entry):
        shutil.rmtree(entry, ignore_errors=True)
    try:
        draft.rename(entry)
    except OSError:
        if not _is_sound(entry):
            raise
    with suppress(OSError):  # Another process may be removing the same entries.
        for unused in sorted(entry.parent.iterdir(), key=os.path.getmtime)[:-MOST_ENTRIES]:
            shutil.rmtree(unused, ignore_errors=True)


def _is_sound(entry: Path) -> bool:
    with suppress(OSError):
        return (entry / _CHECKSUM).read_bytes() == _checksum(entry)
    return False


def _checksum(folder: Path) -> bytes:
    files = sorted(file for file in folder.iterdir() if file.name != _CHECKSUM)
    return _digest(map(Path.read_bytes, files)).encode()


def _source_digest(folder: Path) -> str:
    return _digest(map(Path.read_bytes, sorted(folder.glob("*.py"))))


_first_digest = cache(_source_digest)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]


def _compiler() -> tuple[object, ...]:
    """Return what besides the source decides the machine code."""
    config = numba.config
    settings = config.CPU_NAME, config.CPU_FEATURES, config.BOUNDSCHECK, config.OPT
    host = None if config.CPU_NAME else binding.get_host_cpu_name()
    return sys.version_info[:2], numba.__version__, host, settings
