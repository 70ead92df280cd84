"""Training pictures: crops, mosaics and collages of the labelled photos, and drawn scenes, as real cameras see them."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.network.shipped import MAX_GAIN
from tools.training.box_teacher import SURE
from tools.training.plain_scenes import plain_scene
from tools.training.student import STRIDE

_SIZES = ((256, 192), (256, 192), (320, 160), (192, 256), (384, 288))
_BATCH_PIXELS = 24 * 256 * 192
_PLAIN_SHARE, _EMPTY_SHARE = 0.09, 0.12
_PLAIN_SCENES = 4000
_GREY = np.array([[0.114, 0.587, 0.299]] * 3)
_DOUBT = SURE / 2


class Labelled(NamedTuple):
    image: Array
    gaze: Array  # a density of any size, whose mean over all photos is 1
    boxes: Array  # (n, 5): left, top, right, bottom in pixels, and confidence
    mask: Array | None = None


class Views:
    def __init__(self, photos: list[Labelled], seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._photos = photos
        # The small photos of one object each are plentiful, but a robot's view is more like the others.
        odds = np.array([1 + 2 * (photo.mask is None) + 0.3 * min(len(photo.boxes), 8) for photo in photos])
        self._chances = np.cumsum(odds / odds.sum())[:-1]
        self._scenes = [photo for photo in photos if photo.mask is None]
        self._cutouts = [photo for photo in photos if photo.mask is not None and _stands_free(photo)]
        self._drawn = [Labelled(*plain_scene(rng)) for _ in range(_PLAIN_SCENES)]
        self._noise = rng.standard_normal((768, 768, 3), np.float32)

    def batch(self, rng: np.random.Generator) -> tuple[Array, Array, list[Array]]:
        """Return RGB in 0..1 as (count, height, width, 3), gaze with a value for each cell, and each view's boxes."""
        width, height = size = _SIZES[rng.integers(len(_SIZES))]
        views = [self._view(size, rng) for _ in range(_BATCH_PIXELS // (width * height))]
        pictures = np.stack([self._degrade(view.image, rng) for view in views])
        return pictures, np.stack([view.gaze for view in views]), [view.boxes for view in views]

    def _view(self, size: tuple[int, int], rng: np.random.Generator) -> Labelled:
        kind = rng.random()
        if kind < _PLAIN_SHARE:
            view = _cut(self._drawn[rng.integers(len(self._drawn))], size, rng)
        elif kind < _PLAIN_SHARE + _EMPTY_SHARE:
            view = self._background(size, rng)
        else:
            image = np.empty((size[1], size[0], 3), np.uint8)
            gaze, boxes = np.empty((size[1] // STRIDE, size[0] // STRIDE), np.float32), []
            split_x, split_y = [(0, 0), (1, 0), (0, 1), (1, 1)][rng.choice(4, p=[0.55, 0.2, 0.05, 0.2])]
            for top, bottom in _spans(size[1], split_y, rng):
                for left, right in _spans(size[0], split_x, rng):
                    photo = self._photos[np.searchsorted(self._chances, rng.random())]
                    tile = _cut(photo, (right - left, bottom - top), rng)
                    image[top:bottom, left:right] = tile.image
                    gaze[top // STRIDE : bottom // STRIDE, left // STRIDE : right // STRIDE] = tile.gaze
                    boxes.append(tile.boxes + np.array([left, top, left, top, 0]))
            view = Labelled(image, gaze, np.concatenate(boxes))
        for _ in range(rng.integers(1, 5) * (rng.random() < 0.28)):
            view = _paste(view, self._cutouts[rng.integers(len(self._cutouts))], rng)
        return view

    def _background(self, size: tuple[int, int], rng: np.random.Generator) -> Labelled:
        """Photographers put something in the middle of every picture, but a robot often faces bare road or sky."""
        while True:
            view = _cut(self._scenes[rng.integers(len(self._scenes))], size, rng, rng.uniform(0, 1))
            if _area(view.boxes).sum() < 0.03 * size[0] * size[1]:
                return view

    def _degrade(self, bgr: Array, rng: np.random.Generator) -> Array:
        """Vary colour, light, sharpness and noise, then brighten as the product does."""

        def sometimes(share: float, low: float, high: float, otherwise: float) -> float:
            return rng.uniform(low, high) if rng.random() < share else otherwise

        saturation = sometimes(0.8, 0.6, 1.3, 0)
        tint = np.eye(3) * rng.uniform(0.9, 1.1, 3) + rng.normal(0, 0.04, (3, 3))
        rgb = cv2.transform(bgr, (_GREY + saturation * (tint - _GREY))[::-1].astype(np.float32))
        if softness := sometimes(0.3, -0.6, 0.8, 0):
            rgb = cv2.addWeighted(rgb, 1 - softness, cv2.GaussianBlur(rgb, (3, 3), 0), softness, 0)
        haze, light = sometimes(0.2, -0.3, 0.5, 0), sometimes(0.2, 0.1, 1, 1)
        tones = np.clip((np.arange(256) / 255) ** np.exp(rng.uniform(-0.4, 0.4)) * (1 - haze) + haze / 2, 0, 1) * light
        noise = sometimes(0.3, 0, 1, 0) ** 2 * 0.05
        gain = 1 / max(tones[rgb.max()] + 3 * noise, 1 / MAX_GAIN)
        picture = cv2.LUT(rgb, (tones * gain).astype(np.float32))
        if noise:
            top, left = rng.integers(384, size=2)
            grain = self._noise[top : top + len(rgb), left : left + rgb.shape[1], : 3 if saturation else 1]
            picture = np.maximum(picture + np.float32(noise * gain) * grain, 0)
        return picture


def _stands_free(photo: Labelled) -> bool:
    """Whether its mask is one object, which the photo's border does not cut."""
    count = cv2.connectedComponents((photo.mask > 127).astype(np.uint8))[0]
    rim = max(photo.mask[[0, -1]].max(), photo.mask[:, [0, -1]].max())
    return count == 2 and rim == 0 and (photo.boxes[:, 4] == 1).sum() == 1


def _spans(side: int, split: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    middle = int(side / STRIDE * rng.uniform(0.3, 0.7)) * STRIDE
    return [(0, middle), (middle, side)] if split else [(0, side)]


def _cut(photo: Labelled, size: tuple[int, int], rng: np.random.Generator, closer: float = 0.0) -> Labelled:
    """Cut the same random window, a little turned and perhaps mirrored, from a photo and its labels."""
    sides = np.array(photo.image.shape[1::-1])
    window = size * np.exp(rng.uniform(-0.1, 0.1, 2))
    closer += rng.uniform(0, np.log(max(1.4 * min(sides / window), 1.15))) * (rng.random() < 0.5)
    window *= min(sides / window) / np.exp(closer)
    centre = sides / 2 + rng.uniform(-0.5, 0.5, 2) * (sides - window)
    turn = rng.normal(0, 0.06) if rng.random() < 0.3 else 0.0
    linear = np.array([[1, -turn], [turn, 1]]) * window * (rng.choice([-1, 1]), 1)  # from shares of the view

    def warp(source: Array, out: tuple[int, int]) -> Array:
        scale = source.shape[1::-1] / sides
        scaled = scale[:, None] * linear / out
        matrix = np.column_stack([scaled, centre * scale - 0.5 - scaled @ (np.array(out) - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, matrix, out, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    image = cv2.pyrDown(photo.image) if window[0] > 2.2 * size[0] else photo.image
    middles = (((photo.boxes[:, :2] + photo.boxes[:, 2:4]) / 2 - centre) @ np.linalg.inv(linear).T + 0.5) * size
    halves = (photo.boxes[:, 2:4] - photo.boxes[:, :2]) / 2 * size / window
    corners = np.clip(np.hstack([middles - halves, middles + halves]), 0, size * 2)
    seen = _area(corners) / np.maximum(4 * halves.prod(axis=1), 1e-6)
    # A window that lies mostly within an object shows only a surface.
    whole = seen > np.where(_area(corners) > 0.5 * size[0] * size[1], 0.6, 0.25)
    boxes = np.column_stack([corners, np.where(whole, photo.boxes[:, 4], _DOUBT)])[seen > 0.02]
    return Labelled(warp(image, size), warp(photo.gaze, (size[0] // STRIDE, size[1] // STRIDE)), boxes)


def _paste(view: Labelled, cutout: Labelled, rng: np.random.Generator) -> Labelled:
    """Put an object into another scene, which teaches small objects and those that overlap."""
    x, y, width, height = cv2.boundingRect((cutout.mask > 127).astype(np.uint8))
    scale = np.exp(rng.uniform(np.log(12), np.log(110))) / max(width, height)
    size = (max(round(width * scale), 4), max(round(height * scale), 4))
    piece, alpha = (
        cv2.resize(each[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
        for each in (cutout.image, cutout.mask / np.float32(255))
    )
    left, top = rng.integers(np.subtract(view.image.shape[1::-1], size))
    box = np.array([left, top, left + size[0], top + size[1], 1])
    under = view.image[top : box[3], left : box[2]]
    under[:] = cv2.blendLinear(piece, under, alpha, 1 - alpha)

    cover = np.zeros((2, *view.image.shape[:2]), np.float32)
    looks = cv2.resize(cutout.gaze, cutout.mask.shape[::-1])[y : y + height, x : x + width]
    cover[:, top : box[3], left : box[2]] = alpha, alpha * cv2.resize(looks, size)
    hidden, added = (cv2.resize(each, view.gaze.shape[::-1], interpolation=cv2.INTER_AREA) for each in cover)
    boxes = view.boxes.copy()
    shared = np.hstack([np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:4], box[2:4])])
    boxes[_area(shared) > 0.6 * _area(boxes), 4] = _DOUBT
    return Labelled(view.image, view.gaze * (1 - hidden) + cv2.GaussianBlur(added, (3, 3), 0), np.vstack([boxes, box]))


def _area(boxes: Array) -> Array:
    return np.maximum(boxes[:, 2:4] - boxes[:, :2], 0).prod(axis=1)
