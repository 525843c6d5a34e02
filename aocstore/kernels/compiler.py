"""Numba's compiler, without the work that kernels do not need.

Left alone, Numba optimises every function and makes machine code of it, and does so again in each
caller. Here that happens only to a kernel, together with all that it calls.
"""

from functools import cache
from typing import Any

from numba import extending
from numba.core import codegen, compiler, registry, types
from numba.core.typing import templates

from aocstore.collector import no_collections

# Numba's internals have no annotations.
_codegen: Any = codegen
_compiler: Any = compiler
_extending: Any = extending
_templates: Any = templates
_types: Any = types
_target: Any = registry.cpu_target

# Kernels have no closures, `with` blocks, array expressions or branches on types.
_IDLE_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "dead_branch_prune",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "inline_overloads",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "nopython_rewrites",
}


class _InlinedLibrary(_codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Compiler(_compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.flags.no_compile:
            state.library = _InlinedLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        pipeline = _compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        with no_collections():
            return super().compile_extra(function)


def define_inlined(function: Any, options: dict[str, Any]) -> None:
    """Let kernels call a function, which is translated once for each list of argument types."""

    @cache
    def translated(arguments: tuple[Any, ...]) -> Any:
        flags = _compiler.Flags()
        _target.options.parse_as_flags(flags, {"nopython": True, "forceinline": True, **options})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = _target.typing_context, _target.target_context
        return _compiler.compile_extra(
            *contexts, function, arguments, None, flags, {}, pipeline_class=Compiler
        )

    class Call(_templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return translated(tuple(map(_types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = translated(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)

    _templates.infer_global(function, _types.Function(Call))
    _extending.lower_builtin(function, _types.VarArg(types.Any))(call)
