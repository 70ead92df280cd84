"""Every parameter, defined once. ROS descriptors, checks, YAML loading and the tables in the docs derive from these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from saliency_ros.settings.migration import migrate_and_log
from saliency_ros.settings.model import ModelSettings, Psychovisual
from saliency_ros.settings.node import Fovea, Maps, NodeSettings
from saliency_ros.settings.parameter_file import read_parameters
from saliency_ros.settings.schema import unknown_name, walk

__all__ = ["SPECS", "Fovea", "Maps", "Psychovisual", "Settings", "checked"]


@dataclass(frozen=True)
class Settings(NodeSettings, ModelSettings):
    """The model's parameters and the node's, as one parameter file holds them."""

    def __post_init__(self) -> None:
        for name, spec, value in walk(self):
            spec.check(name, value)
        self.check_together()

    def updated(self, changes: Mapping[str, Any]) -> Settings:
        """Return a copy with `changes`, given by dotted name. Raises ValueError if any is refused."""
        members: dict[str, Any] = {}
        for name, value in changes.items():
            value = checked(name, value)
            group, _, member = name.rpartition(".")
            if group:
                members[group] = replace(members.get(group, getattr(self, group)), **{member: value})
            else:
                members[name] = value
        return replace(self, **members)

    @classmethod
    def from_yaml(cls, path: str | Path) -> Settings:
        """Read a ROS 2 parameter file of this or any earlier release."""
        try:
            return cls().updated(migrate_and_log(read_parameters(Path(path))))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error


SPECS = {name: spec for name, spec, _ in walk(Settings())}


def checked(name: str, value: Any) -> Any:
    """Return one parameter's value in its own type, or raise ValueError."""
    if name not in SPECS:
        raise unknown_name(name, SPECS)
    return SPECS[name].check(name, value)
