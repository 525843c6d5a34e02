"""The decorators through which all compiled code goes, and the cache behind them."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache, NullCache

from aocstore.kernels import interpreter
from aocstore.kernels.allowance import allowance
from aocstore.kernels.compiler import Compiler, define_inlined

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, code cannot allocate, but it counts no references and compiles sooner.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use and once for each machine.

    It runs without the GIL, fills its caller's arrays and returns only numbers. It may use the
    compiled functions and constants of its own folder and of this one; an edit in either makes it
    compile again.
    """
    folders = (Path(file).parent for file in (__file__, function.__code__.co_filename))
    dispatcher: Any = njit(nogil=True, pipeline_class=Compiler, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function, b"".join(map(_digest, folders)))
    compile_for = dispatcher._compile_for_args

    def prepare(*arguments: Any) -> Any:
        # Numba asks this for something to call, as long as it has no machine code.
        if allowance.is_open and dispatcher._cache.is_empty():
            with suppress(interpreter.TooLongError):
                result = interpreter.run(function, arguments)
                return lambda *_: result
        return compile_for(*arguments)

    dispatcher._compile_for_args = prepare
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a function that only kernels call. Its code becomes part of each of them."""
    define_inlined(function, _OPTIONS)
    return function


class _Cache(NullCache):
    """Numba's disk cache, made optional and aware of callees in other files."""

    def __init__(self, function: Callable[..., Any], callees: bytes) -> None:
        self._disk: Any
        try:
            self._disk = cast(Any, FunctionCache)(function)
        except RuntimeError:  # no folder is writable
            self._disk = NullCache()
        else:
            index = self._disk._cache_file
            index._source_stamp = (index._source_stamp, callees)

    def is_empty(self) -> bool:
        with suppress(OSError):
            return isinstance(self._disk, NullCache) or not self._disk._cache_file._load_index()
        return True

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = None
        if not isinstance(self._disk, NullCache):
            # The public method first loads all that Numba needs to compile, which takes 0.13 s.
            with suppress(OSError):
                compiled = self._disk._load_overload(sig, target_context)
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(OSError):  # a full disk only costs the next process a compilation
            self._disk.save_overload(sig, cres)


@cache
def _digest(folder: Path) -> bytes:
    sources = sorted(folder.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).digest()


@cache
def _announce_compilation() -> None:
    logging.getLogger("aocstore.kernels").info(
        "Compiling the kernels, once for this machine; this takes a few seconds"
    )
