"""Kernels are compiled on import, for one signature each, so that no frame waits for the compiler."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reassociation lets sums use vector instructions. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}

if numba.config.DISABLE_JIT:
    # Interpreted, the kernels' uint8 arithmetic would overflow where numba widens it.
    raise ImportError("saliency_ros needs numba's compiler, but NUMBA_DISABLE_JIT is set; unset it for this process")


def kernel(signature: str) -> Callable[[Function], Function]:
    """Compile a function for `signature`, or load it from numba's cache."""

    def compile_kernel(function: Function) -> Function:
        try:
            dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
            try:
                dispatcher.compile(signature)
            except Exception:  # a truncated cache file fails to load in many ways
                dispatcher.recompile()  # empties the cache
                dispatcher.compile(signature)
        except (RuntimeError, OSError):  # no cache directory is writable
            dispatcher = numba.njit(signature, **_OPTIONS)(function)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return compile_kernel


def helper(function: Function) -> Function:
    """Mark a function that only kernels call. Keep it in their file: numba's cache watches no other."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
