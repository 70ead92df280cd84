"""From the network's maps to boxes."""

from __future__ import annotations

import math

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.boxes import Box, iou, share_in, shared

_LEAST_LOGIT = -1.9  # a confidence of 0.13
_CANDIDATES, _MOST = 24, 12
_SAME_OBJECT = 0.45  # IoU
_PART = 0.8  # share of a box that lies in a surer one
_PART_KEEPS = 0.6  # of its confidence: a cup before a person is an object, but a face is not
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def decode_boxes(maps: Array, size: tuple[int, int]) -> Array:
    """From the last five maps of the network to (n, 5): boxes in a picture of `size`, and confidence; best first."""
    logits, (rows, columns) = maps[0], maps.shape[1:]
    peaks = (logits >= cv2.dilate(np.maximum(logits, _LEAST_LOGIT), _NEIGHBOURS)).ravel().nonzero()[0]
    candidates = zip(maps.reshape(len(maps), -1).take(peaks, axis=1).T.tolist(), peaks.tolist(), strict=True)
    across, down = size[0] / columns, size[1] / rows
    kept: dict[Box, float] = {}
    for logarithms, at in sorted(candidates, reverse=True)[:_CANDIDATES]:
        odds, left, top, right, bottom = (math.exp(min(each, 10)) for each in logarithms)
        x, y = at % columns + 0.5, at // columns + 0.5
        box = shared(((x - left) * across, (y - top) * down, (x + right) * across, (y + bottom) * down), (0, 0, *size))
        if all(iou(box, other) < _SAME_OBJECT for other in kept):
            is_part = any(share_in(box, other) > _PART for other in kept)
            kept[box] = odds / (1 + odds) * (_PART_KEEPS if is_part else 1)
    best = sorted(kept, key=kept.__getitem__, reverse=True)[:_MOST]
    return np.array([(*box, kept[box]) for box in best], float).reshape(-1, 5)
