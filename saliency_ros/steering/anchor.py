"""An object's place in the scene, with its look, by which its track is brought back when it has strayed."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.boxes import Box, area, around, centre, share_in, shared

_SAMPLES = 20  # along each side of the look
_SPAN = 1.25  # the look's side over the box's, so that the outline is in it
_PLAIN = 2.0  # grey levels; a look with less spread could be anywhere
_IN_VIEW = 0.7  # share of the box; beyond the frame there are only streaks of its border


class Anchor:
    """Pictures are uint8 BGR at working size. `box` is for the owner to move with the scene."""

    def __init__(self, picture: Array, box: Box) -> None:
        self._looks: list[Array] = []
        self.learn(picture, box)

    def learn(self, picture: Array, box: Box) -> None:
        """Move to a box, and take its look. The first look is kept too, in case the object is covered now."""
        self.box, look = box, _sample(picture, box, (0, 0))
        if share_in(box, (0, 0, picture.shape[1], len(picture))) > _IN_VIEW and cv2.meanStdDev(look)[1].max() > _PLAIN:
            self._looks[1:] = [look]

    def find(self, picture: Array, near: Box, reach: float, least_correlation: float) -> Box | None:
        """Where the look is, within `reach` pixels of the middle of `near`. The box keeps its size."""
        (x, y), width, height = centre(near), self.box[2] - self.box[0], self.box[3] - self.box[1]
        if not (self._looks and area(shared(near, (0, 0, picture.shape[1], len(picture))))):
            return None
        across, down = _steps(self.box)
        margin = min(int(reach / across) + 1, 2 * _SAMPLES), min(int(reach / down) + 1, 2 * _SAMPLES)
        window = _sample(picture, around(x, y, width, height), margin)
        for look in self._looks:
            _, best, _, (column, row) = cv2.minMaxLoc(cv2.matchTemplate(window, look, cv2.TM_CCOEFF_NORMED))
            if best >= least_correlation:
                return around(x + (column - margin[0]) * across, y + (row - margin[1]) * down, width, height)
        return None


def _steps(box: Box) -> tuple[float, float]:
    """Pixels from one sample to the next, across and down."""
    return max(_SPAN * (box[2] - box[0]) / _SAMPLES, 0.5), max(_SPAN * (box[3] - box[1]) / _SAMPLES, 0.5)


def _sample(picture: Array, box: Box, margin: tuple[int, int]) -> Array:
    """The look of a box, with `margin` more samples on each side. Each is a mean of four, against aliasing."""
    (x, y), (across, down) = centre(box), _steps(box)
    columns, rows = (_SAMPLES + 2 * each for each in margin)
    left, top = x - (columns - 0.5) * across / 2 - 0.5, y - (rows - 0.5) * down / 2 - 0.5
    warp, flags = np.array([[across / 2, 0, left], [0, down / 2, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(picture, warp, (2 * columns, 2 * rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (columns, rows), interpolation=cv2.INTER_AREA)
