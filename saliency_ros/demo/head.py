"""A pinhole camera on a pan-tilt head."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.demo.world import PIXELS_PER_DEGREE, SPAN, Direction, World

SIZE = (640, 480)
FOCAL = 554.0  # pixels: 60° across
MATRIX = np.array([[FOCAL, 0, (SIZE[0] - 1) / 2], [0, FOCAL, (SIZE[1] - 1) / 2], [0, 0, 1]])
_LIMITS = (70.0, 25.0)
_MAX_SPEED = 120.0  # °/s
_MAX_ACCELERATION = 1000.0  # °/s²
_LAG = 0.15  # s
_COARSE = 4  # pixels between the rays that are traced
_NOISE = 1.5


def _rotation(pose: Direction) -> Array:
    """From the optical frame to the world's."""
    pan, tilt = np.radians(pose)
    return cv2.Rodrigues(np.array([0, pan, 0]))[0] @ cv2.Rodrigues(np.array([-tilt, 0, 0]))[0]


def _directions(rays: Array) -> tuple[Array, Array]:
    x, y, z = np.moveaxis(rays, -1, 0)
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(y, np.hypot(x, z)))


def _capped(vector: Array, length: float) -> Array:
    return vector * length / max(math.hypot(*vector), length)


class Head:
    def __init__(self, world: World) -> None:
        self.world = world
        self.pose: Direction = (0.0, 0.0)
        self.target = self.pose
        self._velocity: Array = np.zeros(2)
        xs, ys = np.meshgrid(*(np.arange(0, side, _COARSE) + (_COARSE - 1) / 2 for side in SIZE))
        self._rays = (np.dstack([xs, ys, np.ones_like(xs)]) @ np.linalg.inv(MATRIX).T).astype(np.float32)
        self._random = np.random.default_rng(0)
        self._noise = self._random.normal(0, _NOISE, (2 * SIZE[1], SIZE[0], 3)).round().astype(np.int8)

    def aim(self, ray: Sequence[float], pose: Direction) -> None:
        """Turn towards a ray in the optical frame, as it was at `pose`. From the present pose, it would overshoot."""
        pan, tilt = np.clip(_directions(_rotation(pose) @ ray), np.negative(_LIMITS), _LIMITS)
        self.target = (float(pan), float(tilt))

    def move(self, elapsed: float) -> None:
        wanted = _capped(np.subtract(self.target, self.pose) / max(_LAG, elapsed), _MAX_SPEED)
        self._velocity += _capped(wanted - self._velocity, _MAX_ACCELERATION * elapsed)
        pan, tilt = self.pose + self._velocity * elapsed
        self.pose = (float(pan), float(tilt))

    def project(self, direction: Direction) -> tuple[float, float] | None:
        """The pixel of a direction, or None if it is behind the camera."""
        x, y, z = MATRIX @ _rotation(self.pose).T @ _rotation(direction)[:, 2]
        return (x / z, y / z) if z > 0.1 else None

    def view(self, time: float) -> Array:
        angles = _directions(self._rays @ _rotation(self.pose).T.astype(np.float32))
        xs, ys = (
            cv2.resize((angle + side / 2) * PIXELS_PER_DEGREE, SIZE) for angle, side in zip(angles, SPAN, strict=True)
        )
        view = cv2.remap(self.world.wall, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        for thing in self.world.things:
            if centre := self.project(thing.place(time)):
                paste(view, thing.picture, centre)
        top = self._random.integers(SIZE[1])
        return cv2.add(view, self._noise[top : top + SIZE[1]], dtype=cv2.CV_8U)


def paste(view: Array, picture: Array, centre: tuple[float, float]) -> None:
    """Draw the disc inside a square picture, to below a pixel."""
    radius = (len(picture) - 1) / 2
    left, top = (max(math.floor(at - radius), 0) for at in centre)
    right, bottom = (min(math.ceil(at + radius) + 1, side) for at, side in zip(centre, view.shape[1::-1], strict=True))
    if left < right and top < bottom:
        shift = np.array([[1, 0, centre[0] - radius - left], [0, 1, centre[1] - radius - top]])
        moved = cv2.warpAffine(picture, shift, (right - left, bottom - top), borderMode=cv2.BORDER_REPLICATE)
        distance = np.hypot(np.arange(left, right) - centre[0], np.arange(top, bottom)[:, None] - centre[1])
        cover = np.clip(radius - distance, 0, 1).astype(np.float32)
        view[top:bottom, left:right] = cv2.blendLinear(moved, view[top:bottom, left:right], cover, 1 - cover)
