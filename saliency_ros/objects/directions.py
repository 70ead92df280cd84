"""Objects that are out of view, kept as directions. The camera's turns come from the image's motion alone."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.boxes import Box, around, centre, share_in
from saliency_ros.objects.track import Track
from saliency_ros.observation import Observation

MEMORY = 30.0  # seconds
MAX_REMEMBERED = 80  # room for the held object and all that can be ignored
_BACK_IN_VIEW = 0.3  # share of its box
_DRIFT = 0.08  # the error of a place, for each pixel that the scene has moved
_LEAST_SLACK, _MOST_SLACK = 2.0, 40.0  # pixels, the limits of that error

Ray = tuple[float, float, float]  # a unit vector in the optical frame: right, down and ahead


class _Remembered(NamedTuple):
    direction: Array  # a unit vector in the camera's first frame
    size: tuple[float, float]  # as it would be in the middle of the picture
    since: float
    turned: float  # the camera's path until then


class Directions:
    def __init__(self) -> None:
        self._kept: dict[Track, _Remembered] = {}
        self._pose: Array = np.eye(3)  # from the present optical frame to the first
        self._turned = 0.0  # pixels

    def __contains__(self, track: Track) -> bool:
        return track in self._kept

    def tracks(self) -> list[Track]:
        return list(self._kept)

    def direction(self, track: Track) -> Ray | None:
        """The way to where a track was, from the camera as it is now, if the track is remembered."""
        if track not in self._kept:
            return None
        x, y, z = (self._kept[track].direction @ self._pose).tolist()
        return x, y, z

    def remember(self, track: Track, observation: Observation) -> None:
        """When memory is full, the oldest that no user has asked for makes room."""
        ray, (left, top, right, bottom) = ray_to(track.box, observation), track.box
        size = ((right - left) * ray[2], (bottom - top) * ray[2])
        self._kept[track] = _Remembered(self._pose @ ray, size, observation.now, self._turned)
        if len(self._kept) > MAX_REMEMBERED:
            self.forget(min(self._kept, key=lambda each: each.held or each.ignored_until > observation.now))

    def forget(self, track: Track) -> None:
        del self._kept[track]

    def step(self, observation: Observation) -> list[Track]:
        """Follow the camera's turn. Give up the tracks that are back in view, with their boxes where they should be."""
        now, flow = observation.now, observation.flow
        for track in [track for track, kept in self._kept.items() if kept.since + MEMORY <= now]:
            if track.ignored_until <= now:
                self.forget(track)
        if flow is None or flow.at_rest or not self._kept:
            return []
        turn = _turn(flow.camera, observation)
        self._pose = self._pose @ cv2.Rodrigues(np.array(turn))[0]
        self._turned += math.hypot(*turn) * observation.focal_length
        return self._back_in_view(observation)

    def _back_in_view(self, observation: Observation) -> list[Track]:
        focal, (width, height), back = observation.focal_length, observation.frame.size, []
        rays = np.array([kept.direction for kept in self._kept.values()]) @ self._pose
        for (track, kept), (x, y, z) in zip(list(self._kept.items()), rays.tolist(), strict=True):
            if abs(x) * focal < z * width and abs(y) * focal < z * height:
                box = around(width / 2 + focal * x / z, height / 2 + focal * y / z, kept.size[0] / z, kept.size[1] / z)
                if share_in(box, (0, 0, width, height)) > _BACK_IN_VIEW:
                    track.box, track.unseen = box, 0.0
                    track.slack = min(max(_DRIFT * (self._turned - kept.turned), _LEAST_SLACK), _MOST_SLACK)
                    back.append(track)
                    self.forget(track)
        return back


def ray_to(box: Box, observation: Observation) -> Ray:
    """The way to the middle of a box."""
    (x, y), (width, height), z = centre(box), observation.frame.size, observation.focal_length
    length = math.hypot(x - width / 2, y - height / 2, z)
    return (x - width / 2) / length, (y - height / 2) / length, z / length


def _turn(camera: Array, observation: Observation) -> tuple[float, float, float]:
    """The rotation vector whose flow has the same mean over the frame as the camera's.

    The mean is measured well even where the perspective terms are not, which leaves the shift at the centre too large.
    """
    (down, _, yx, bend_y), (right, xy, _, bend_x) = camera.tolist()
    focal, (across, along) = observation.focal_length, (side**2 / 12 for side in observation.frame.size)
    return (
        -(down + bend_y * along) / (focal + along / focal),
        (right + bend_x * across) / (focal + across / focal),
        (yx - xy) / 2,
    )
