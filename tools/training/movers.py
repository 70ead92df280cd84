"""Made-up clips with a known mover, so that nothing about movers has to be tuned on DAVIS."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.evaluation.metrics import Scorer
from tools.training.photos import Photo

RATE = 25.0
_SIZE = (480, 270)
_FRAMES = 30


def moving_cutout(photos: list[Photo], rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Yield frames and masks: a piece of one photo sways across another, which pans, zooms and has some depth.

    The piece is what people looked at or, as often, a dull part. Behind it, a bystander shuffles.
    """
    scene, subject, other = (photos[at] for at in rng.choice(len(photos), 3, replace=False))
    mover = _Cutout(subject, rng, looked_at=rng.random() < 0.5, size=rng.uniform(0.6, 1.5), speed=1.0)
    bystander = _Cutout(other, rng, looked_at=True, size=rng.uniform(0.3, 0.6), speed=0.2)
    pan, zoom, parallax = rng.normal(0, (3, 0.7)), rng.normal(0, 0.003), rng.uniform(0, 0.5)
    cover = 1.5 * max(np.divide(_SIZE, scene.image.shape[1::-1]))
    for frame in range(_FRAMES):
        time = frame - _FRAMES / 2
        middle = np.divide(scene.image.shape[1::-1], 2)
        view, near = (
            _placed(scene.image, middle, np.divide(_SIZE, 2) + pan * time * depth, 0, cover * (1 + zoom * time))
            for depth in (1, 1 + parallax)
        )
        view[-_SIZE[1] // 5 :] = near[-_SIZE[1] // 5 :]
        bystander.draw(view, time, pan)
        mask = mover.draw(view, time, 0 * pan)
        yield cv2.imdecode(cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR), mask


class _Cutout:
    def __init__(self, photo: Photo, rng: np.random.Generator, looked_at: bool, size: float, speed: float) -> None:
        sides = np.array(photo.image.shape[1::-1])
        priority = Scorer(photo.fixations, tuple(sides)).priority
        best = np.array(divmod(int(priority.argmax()), priority.shape[1]))[::-1] * sides[0] / priority.shape[1]
        self._image, self._size, self._pivot = (
            photo.image,
            size,
            best if looked_at else rng.uniform(0.2, 0.8, 2) * sides,
        )
        self._outline, radii = np.zeros(photo.image.shape[:2], np.uint8), rng.uniform(35, 90, 2)
        # People look at the head, and the body is below it.
        cv2.ellipse(self._outline, ((self._pivot[0], self._pivot[1] + radii[1] / 3), tuple(2 * radii), 0), 255, -1)
        self._start = (0.5 + rng.uniform(-0.2, 0.2, 2) * (2 - speed)) * _SIZE
        self._drift, self._sway = speed * rng.normal(0, (1.5, 0.5)), speed * rng.uniform(0, 5)

    def draw(self, view: Array, time: float, pan: Array) -> Array:
        """Return its mask."""
        pose = (self._pivot, self._start + (self._drift + pan) * time, self._sway * np.sin(time / 2), self._size)
        mask = _placed(self._outline, *pose, border=cv2.BORDER_CONSTANT) > 127
        view[mask] = _placed(self._image, *pose)[mask]
        return mask


def _placed(
    image: Array, pivot: Array, at: Array, degrees: float, scale: float, border: int = cv2.BORDER_REFLECT
) -> Array:
    matrix = cv2.getRotationMatrix2D(tuple(map(float, pivot)), degrees, scale)
    matrix[:, 2] += at - pivot
    return cv2.warpAffine(image, matrix, _SIZE, borderMode=border)
