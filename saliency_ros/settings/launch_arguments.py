"""Selects the launch arguments that are meant for the node. Other launch files' arguments share the same scope."""

from __future__ import annotations

import difflib

from saliency_ros.settings import SPECS
from saliency_ros.settings.migration import RETIRED_NAMES

PARAMETER_NAMES = (*SPECS, *RETIRED_NAMES, "use_sim_time")
_MIN_SIMILARITY = 0.85


def is_misspelt_parameter(name: str) -> bool:
    """Return whether `name` is close to a parameter's name, but is not one."""
    matches = difflib.get_close_matches(name.lower(), PARAMETER_NAMES, cutoff=_MIN_SIMILARITY)
    return bool(matches) and name not in PARAMETER_NAMES
