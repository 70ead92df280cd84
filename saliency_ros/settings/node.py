"""The parameters of the node's inputs and outputs. The model reads none of them."""

from __future__ import annotations

from dataclasses import dataclass, field

from saliency_ros.settings.schema import setting


@dataclass(frozen=True)
class Fovea:
    """The crop at the focus"""

    width: int = setting(224, "Width of the crop, or the frame's if that is less", (1, 8192), unit="px")
    height: int = setting(224, "Height of the crop, or the frame's if that is less", (1, 8192), unit="px")


@dataclass(frozen=True)
class Gaze:
    """The focus as a direction"""

    distance: float = setting(1.0, "Distance of the gaze point from the camera", (0.01, 1000), unit="m")
    rectified: bool = setting(False, "The image is rectified already, so use P and not K and D")


@dataclass(frozen=True)
class Maps:
    """Published and saved maps"""

    encoding: str = setting("mono8", "Encoding of the published maps", choices=("mono8", "32FC1"))
    size: str = setting("working", "Size of the published maps", choices=("working", "source"))


@dataclass(frozen=True)
class NodeSettings:
    """The camera and the life cycle"""

    max_rate: float = setting(0.0, "Most frames to process, by their stamps; 0 is no cap", (0, 1000), unit="Hz")
    autostart: bool = setting(True, "The node configures and activates itself", live=False)
    image_transport: str = setting("raw", "Subscribe to `image` or `image/compressed`", choices=("raw", "compressed"))
    image_reliability: str = setting(
        "auto",
        "QoS of the camera subscription; `auto` is reliable when every publisher is",
        choices=("auto", "reliable", "best_effort"),
    )
    fovea: Fovea = field(default_factory=Fovea)
    gaze: Gaze = field(default_factory=Gaze)
    maps: Maps = field(default_factory=Maps)
