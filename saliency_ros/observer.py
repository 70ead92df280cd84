"""The first stage: from a working frame to an `Observation`."""

from __future__ import annotations

from saliency_ros.arrays import Array
from saliency_ros.background.cells import DIFFERS
from saliency_ros.background.memory import Background
from saliency_ros.imaging.edges import near_an_edge
from saliency_ros.imaging.frame import Frame
from saliency_ros.imaging.hiding import hidden
from saliency_ros.imaging.noise import measure_noise
from saliency_ros.motion.flow import FlowMeter
from saliency_ros.motion.parallax import ParallaxMeter
from saliency_ros.network.own import OwnNetwork
from saliency_ros.network.predictor import Predictor
from saliency_ros.objects.boxes import Box
from saliency_ros.observation import Observation
from saliency_ros.runtime.clock import Clock
from saliency_ros.settings import Settings

_USUAL_FOCAL_LENGTH = 0.75  # of the longer side: 67° across


class Observer:
    def __init__(self, settings: Settings, own_network: OwnNetwork | None) -> None:
        self.clock = Clock()
        self._flow, self._parallax = FlowMeter(), ParallaxMeter()
        self._background = Background() if "novelty" in settings.channel_names else None
        self._predictor = Predictor(own_network) if "learned" in settings.channel_names else None

    def observe(
        self,
        frame: Frame,
        stamp: float,
        mask: Array | None,
        focal: float | None,
        objects: tuple[Box, ...],
        settings: Settings,
    ) -> Observation:
        """`focal` is the focal length in source pixels, if known. `objects` are the last frame's."""
        elapsed, has_depth = self.clock.advance(stamp), settings.motion.camera == "parallax"
        if mask is not None:
            frame = frame.replace_pixels(hidden(frame.bgr, mask))
        focal = focal * frame.size[0] / frame.source_size[0] if focal else _USUAL_FOCAL_LENGTH * max(frame.size)
        noise = measure_noise(frame, mask)
        edges = near_an_edge(frame, noise)
        flow = self._flow.measure(frame, noise, mask, has_depth)
        parallax = self._parallax.measure(flow if has_depth else None, objects, focal, elapsed)
        change = None
        if self._background:
            change = self._background.compare(frame, None if parallax else flow, noise, elapsed, settings.novelty.fade)
        still = bool(flow and flow.at_rest and change and change.evidence.item(change.evidence.argmax()) < DIFFERS)
        interval = settings.learned.interval
        prediction = self._predictor.step(frame.bgr, flow, elapsed, interval, still) if self._predictor else None
        return Observation(
            frame,
            settings,
            stamp,
            self.clock.now,
            elapsed,
            noise,
            edges,
            focal,
            mask,
            flow,
            parallax,
            change,
            prediction,
        )

    def work_ahead(self) -> None:
        if self._predictor:
            self._predictor.work_ahead()
