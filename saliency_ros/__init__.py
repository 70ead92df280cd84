"""Visual attention for robots. The model needs no ROS."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from saliency_ros.attention import Attention
    from saliency_ros.result import Focus, Region, Result
    from saliency_ros.settings import Settings

# From 1.29, onnxruntime stores a device id and contacts Microsoft unless this is set before its first import.
# It is the only process-wide setting that the library changes.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["Attention", "Focus", "Region", "Result", "Settings"]
_MODULES = {"Attention": "attention", "Focus": "result", "Region": "result", "Result": "result", "Settings": "settings"}


def __getattr__(name: str) -> Any:
    # Importing the model compiles it, which `saliency --help` and the node's signal handlers must not wait for.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        module = import_module(f"{__name__}.{_MODULES[name]}")
    except AttributeError as error:  # `from saliency_ros import ...` would report it as a missing name
        raise ImportError(f"cannot import saliency_ros.{name}: {error}") from error
    return getattr(module, name)
