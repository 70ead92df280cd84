"""What every stage is told about the present frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from saliency_ros.arrays import Array
    from saliency_ros.background.memory import Change
    from saliency_ros.imaging.frame import Frame
    from saliency_ros.motion.flow import Flow
    from saliency_ros.motion.parallax import Parallax
    from saliency_ros.network.predictor import Prediction
    from saliency_ros.objects.boxes import Box
    from saliency_ros.settings import Settings


class Observation(NamedTuple):
    """No stage changes it, or any array in it."""

    frame: Frame  # with its masked pixels painted over
    settings: Settings
    stamp: float
    now: float  # seconds on the model's clock, which never runs back
    elapsed: float  # since the last frame
    noise: float  # σ of a working pixel, in grey levels
    edges: Array  # on the grid: 0 where the picture is blank, and 1 near an edge
    focal_length: float  # in working pixels; a guess, unless the camera is calibrated
    mask: Array | None  # on the grid: 1 where attention may go
    flow: Flow | None  # None on the first frame of a scene
    parallax: Parallax | None  # None unless the camera travels through a scene with depth
    change: Change | None  # None where the scene is not known, or `novelty` is not in use
    prediction: Prediction | None  # on the frames where a run of the network ends
    objects: tuple[Box, ...] = ()  # those that the network outlines, as far as they are known before the channels
    focus: tuple[float, float] | None = None  # the last frame's, as (row, column)

    @property
    def scene_flow(self) -> Array | None:
        """How the still scene has moved, as a field of `Flow`."""
        return self.flow and (self.flow.total if self.parallax else self.flow.dominant)

    @property
    def memory_flow(self) -> Array | None:
        """What memory moves along, by `dynamics.memory`."""
        kind = self.settings.dynamics.memory
        return None if kind == "camera" else self.scene_flow if kind == "scene" else self.flow and self.flow.total
