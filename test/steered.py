"""Scenes and a model with its own clock, for the tests of steering."""

from functools import cache

import cv2
import numpy as np
from skimage import data

from saliency_ros import Attention
from saliency_ros.demo.head import paste
from saliency_ros.demo.world import portraits
from tools.rig.scenes import settings, texture, wall

PORTRAITS = portraits()
FIVE = [(100, 110), (320, 100), (540, 120), (200, 350), (450, 360)]


class Run(Attention):
    """Stamps its frames at a steady rate, from a time that is not 0."""

    def __init__(self, rate=30, changes=None, file="default"):
        super().__init__(settings(changes, file))
        self.rate, self.stamp = rate, 100.0

    def see(self, frame, count=1):
        """Show a frame `count` times, and return the last result."""
        return self.watch([frame] * count)[-1]

    def watch(self, frames):
        results = []
        for frame in frames:
            self.stamp += 1 / self.rate
            results.append(self.step(frame, self.stamp))
        return results


@cache
def backdrop(kind):
    if kind == "photo":
        return cv2.resize(data.rocket()[..., ::-1], (640, 480))
    return {"plain": wall, "textured": texture}[kind]()


def scene(places, on="textured", side=100):
    """Portraits at their places, the later ones in front. `on` is a picture or a kind of backdrop."""
    picture = (backdrop(on) if isinstance(on, str) else on).copy()
    for portrait, place in zip(PORTRAITS, places, strict=False):
        if place is not None:
            paste(picture, portrait if side == 100 else cv2.resize(portrait, (side, side)), place)
    return picture


def box_at(place, side=100):
    return place[0] - side / 2, place[1] - side / 2, side, side


def crop(picture, place, side=100):
    x, y, width, height = map(round, box_at(place, side))
    return picture[y : y + height, x : x + width]


def boxes_on(result, place, reach=35):
    """The regions whose middles are at a place."""
    return [
        each
        for each in result.regions
        if np.hypot(each.x + each.width / 2 - place[0], each.y + each.height / 2 - place[1]) < reach
    ]
