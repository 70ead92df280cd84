"""Settings as ROS parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from saliency_ros.settings import SPECS, Settings, checked
from saliency_ros.settings.migration import migrate
from saliency_ros.settings.parameter_file import belongs_to_ros
from saliency_ros.settings.schema import Spec, walk

_QOS = "qos_overrides."


def starting_settings(node: Node) -> Settings:
    """Read the node's overrides. A bad one is reported, and its default stays."""
    # rclpy's public way to these is to declare them all, which an empty list does not survive.
    overrides = {name: each.value for name, each in node._parameter_overrides.items()}
    values: dict[str, Any] = {}
    refusals = []
    for name, value in overrides.items():
        try:
            values |= _checked_alone(name, [] if value is None else value)
        except ValueError as error:
            refusals.append(str(error))
    values, notes = migrate(values)
    settings, clashes = _largest_fit(values)
    for note in notes:
        node.get_logger().warning(note)
    for refusal in (*refusals, *clashes):
        node.get_logger().error(f"Parameter ignored: {refusal}")
    return settings


def _checked_alone(name: str, value: Any) -> dict[str, Any]:
    """The value as given, if it is ours. Retired names migrate later, since several may merge into one."""
    ours = _ours({name: value})
    for new_name, new_value in migrate(ours)[0].items():
        checked(new_name, new_value)
    return ours


def _ours(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out what ROS sees to itself, and refuse what would have no effect."""
    for name in values:
        if name.startswith(_QOS):
            raise ValueError(f"{name} is not supported: inputs follow their publishers' QoS, or image_reliability")
    return {name: value for name, value in values.items() if not belongs_to_ros(name)}


def _largest_fit(values: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """Take the values that go with the others, and give the reason for each of the rest.

    They are tried alone, and then in pairs, since a width may be valid only with its height.
    """
    settings, reasons = Settings(), {}
    left = [name for name in SPECS if name in values]
    for size in (1, 2, 1):
        for names in combinations(left, size):
            try:
                settings = settings.updated({name: values[name] for name in names})
                left = [name for name in left if name not in names]
            except ValueError as error:
                reasons[names[0]] = str(error)
    return settings, [f"{name}, since {reasons[name]}" for name in left]


class Parameters:
    """Declares every setting. `apply` takes later changes, and raises ValueError to refuse them."""

    def __init__(self, node: Node, settings: Settings, apply: Callable[[dict[str, Any]], None]) -> None:
        self._node, self._apply, self._shown = node, apply, settings
        for name, spec, value in walk(settings):
            node.declare_parameter(name, _as_ros(value), _describe(spec), True)
        node.add_on_set_parameters_callback(self._on_set)

    def show(self, settings: Settings) -> None:
        """Bring the parameters in line with settings that changed through a topic."""
        if settings is self._shown:
            return
        self._shown = settings
        values = {name: _as_ros(value) for name, _, value in walk(settings)}
        stale = [name for name, value in values.items() if self._node.get_parameter(name).value != value]
        if stale:
            self._node.set_parameters_atomically([Parameter(name, value=values[name]) for name in stale])

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._apply(_ours({each.name: each.value for each in parameters}))
        except ValueError as error:
            self._node.get_logger().warning(f"Parameter refused: {error}", throttle_duration_sec=1)
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _as_ros(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _describe(spec: Spec) -> ParameterDescriptor:
    # Dynamic typing lets 1 stand for 1.0. The settings check types themselves.
    descriptor = ParameterDescriptor(
        description=spec.description, additional_constraints=spec.allowed, read_only=not spec.live, dynamic_typing=True
    )
    if spec.limits and isinstance(spec.default, int):
        descriptor.integer_range = [IntegerRange(from_value=spec.limits[0], to_value=spec.limits[1], step=1)]
    elif spec.limits:
        low, high = map(float, spec.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
