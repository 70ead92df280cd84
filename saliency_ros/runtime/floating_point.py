"""Makes the model independent of the host program's `np.errstate`."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def ignore_float_errors(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Run `function` with NumPy's floating-point errors ignored. The model's decaying maps underflow by design."""

    @wraps(function)
    def wrapper(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        # Before NumPy 2, an errstate that is used as a decorator is not re-entrant.
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)

    return wrapper
