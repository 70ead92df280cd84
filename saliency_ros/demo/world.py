"""A room to look at. Directions are (pan, tilt) in degrees, positive to the right and down."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from skimage import data

from saliency_ros.arrays import Array

Direction = tuple[float, float]
PIXELS_PER_DEGREE = 10
SPAN = (240, 120)


@dataclass(frozen=True)
class Thing:
    """A round picture, and where it is at each time."""

    picture: Array
    place: Callable[[float], Direction]


@dataclass(frozen=True)
class World:
    wall: Array  # SPAN, at PIXELS_PER_DEGREE
    things: list[Thing]


def portraits() -> list[Array]:
    """Five subjects from scikit-image's photographs, each 100 pixels square."""
    astronaut, cat, coffee = data.astronaut(), data.chelsea(), data.coffee()
    cameraman, motorcycle = np.dstack([data.camera()] * 3), data.stereo_motorcycle()[0]
    crops = (
        astronaut[20:220, 125:325],
        cat[10:290, 100:380],
        coffee[20:380, 110:470],
        cameraman[50:250, 140:340],
        motorcycle[60:480, 200:620],
    )
    return [cv2.resize(crop[..., ::-1], (100, 100), interpolation=cv2.INTER_AREA) for crop in crops]


def brick_wall() -> Array:
    """Faint bricks above gravel: enough texture to measure the camera's motion on, and little to look at."""
    width, height = (side * PIXELS_PER_DEGREE for side in SPAN)
    floor = height * 5 // 8
    parts = []
    for texture, rows, colour in (
        (data.brick().T, floor, (150, 165, 180)),
        (data.gravel(), height - floor, (105, 120, 115)),
    ):
        tiled = np.pad(texture - texture.mean(), ((0, height), (0, width)), "symmetric")[:rows, :width]
        parts.append(0.3 * tiled[..., None] + colour)
    return np.vstack(parts).astype(np.uint8)


def standing(picture: Array, pan: float, tilt: float) -> Thing:
    return Thing(picture, lambda _: (pan, tilt))


def pacing(picture: Array, reach: float, period: float, tilt: float) -> Thing:
    """Walks to and fro, with a bob, so that it never stands quite still."""
    return Thing(
        picture, lambda t: (reach * math.sin(math.tau * t / period), tilt + 2 * math.cos(4 * math.pi * t / period))
    )


def room() -> World:
    person, cat, coffee, cameraman, motorcycle = portraits()
    still = [standing(coffee, -20, 3), standing(cameraman, 24, -12), standing(motorcycle, 44, 6)]
    return World(brick_wall(), [*still, pacing(person, 30, 11, -6), pacing(cat, -22, 7, 14)])
