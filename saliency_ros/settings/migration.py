"""Brings the parameters of an earlier release to today's, so that stored files keep loading."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from saliency_ros.settings.schema import Spec

_RETIRED = {
    "sensor_noise": "the noise is measured in each frame",
    "dynamics.motion_bias": "weights.motion sets how much movers count",
    "regions.extent": "a box spans its object; regions.padding adds a margin",
    "regions.budget": "regions.max_area caps the boxes' area, and strictly",
}
# The parameters that were merged, with the values that they took.
_MERGED = {
    "dynamics.food": Spec("saliency", "", choices=("saliency", "channels")),
    "retina.enabled": Spec(False, ""),
    "retina.radius": Spec(0.25, "", (0.02, 1)),
}
RETIRED_NAMES = (*_RETIRED, *_MERGED)


def migrate_and_log(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `migrate`'s values, and log each change as a warning."""
    migrated, notes = migrate(values)
    for note in notes:
        logging.getLogger(__name__).warning(note)
    return migrated


def migrate(values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Take values by dotted name. Return them under today's names, and a sentence for each change.

    Raises ValueError for a value that the earlier release refused too.
    """
    new = {name: value for name, value in values.items() if name not in RETIRED_NAMES}
    notes = [f"{name} is retired, and was left out: {why}" for name, why in _RETIRED.items() if name in values]
    old = {name: spec.check(name, values[name]) for name, spec in _MERGED.items() if name in values}
    if "dynamics.food" in old:
        if new.get("dynamics.selector", "prey_predator") == "prey_predator":
            new["dynamics.selector"] = "prey_per_channel" if old["dynamics.food"] == "channels" else "prey_predator"
        notes.append(f"dynamics.food is now part of dynamics.selector, which became {new['dynamics.selector']}")
    if "retina.enabled" in old:
        reach = old.get("retina.radius", _MERGED["retina.radius"].default) * old["retina.enabled"]
        new["retina.reach"] = reach or new.get("retina.reach", 0.0)
        notes.append(f"retina.enabled and retina.radius are now retina.reach, which became {new['retina.reach']}")
    elif "retina.radius" in old:
        notes.append("retina.radius was left out, as it did nothing without retina.enabled; set retina.reach")
    return new, notes
