"""The two decorators through which all compiled code goes."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from aocstore.kernels.compiling import background, code_cache
from aocstore.kernels.compiling.toolchain import extending, numba, types

# Without Numba's runtime a kernel cannot allocate, but it is spared all reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {"forceinline": True, **_OPTIONS}
_NARROW = types.int8, types.int16, types.int32


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, on first use and once for each machine.

    It runs without the GIL, fills its caller's arrays and returns only numbers. It may use the
    compiled functions and constants of its own folder and of this one; an edit in either makes it
    compile again. Its attribute `signatures` lists the argument types that it is loaded for.
    """
    sources = code_cache.Sources(function)
    signatures: list[tuple[Any, ...]] = []
    versions: list[Any] = []

    def version_for(argument_types: tuple[Any, ...]) -> Any:
        # A version compiled for a narrow integer would truncate a larger one in a later call.
        signature = tuple(types.int64 if kind in _NARROW else kind for kind in argument_types)
        if signature not in signatures:
            versions.append(code_cache.load(function, signature, sources, nogil=True, **_OPTIONS))
            signatures.append(signature)
        return versions[signatures.index(signature)]

    @wraps(function)
    def call(*arguments: Any) -> Any:
        for version in versions:
            try:
                return version(*arguments)
            except TypeError:  # It was compiled for other types.
                continue
        return background.run(lambda: version_for(tuple(map(numba.typeof, arguments))))(*arguments)

    def call_from_kernel(*arguments: Any) -> Any:
        version = version_for(arguments)
        return lambda *arguments: version(*arguments)

    extending.overload(call, jit_options=_INLINED, strict=False)(call_from_kernel)
    vars(call)["signatures"] = signatures
    return cast(Function, call)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a helper that only kernels call. Its code is compiled into each of them."""
    extending.register_jitable(**_INLINED)(function)
    return function
