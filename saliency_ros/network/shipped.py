"""The shipped network, in parts that can run on successive frames."""

from __future__ import annotations

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import pooled_towards
from saliency_ros.network.session import InferenceSession

WEIGHTS = Path(__file__).with_name("weights")
MAX_GAIN = 4.0  # by which a dim frame is brightened
_INPUT_PIXELS = 384 * 288
_INPUT_MULTIPLE = 32


@cache
def load_parts() -> list[InferenceSession]:
    """Return the parts in order. Each takes `prepare_input`'s tensor or the outputs of earlier parts.

    The last returns six maps (1, 6, rows, columns), each cell of which spans 8x8 of the input's pixels. They are the
    log density of gaze, where a typical photo's mean density is 1; the logit of an object's centre; and the logarithms
    of the distances, in cells, to that object's left, top, right and bottom.
    """
    return [InferenceSession(file.read_bytes(), WEIGHTS) for file in sorted(WEIGHTS.glob("*.onnx"))]


def input_size(bgr: Array, pixels: int, multiple: int) -> tuple[int, int]:
    """A width and a height of about so many pixels, in the picture's shape."""
    scale = math.sqrt(pixels / (bgr.shape[0] * bgr.shape[1])) / multiple
    columns, rows = (max(round(side * scale), 2) * multiple for side in bgr.shape[1::-1])
    return columns, rows


def planes(bgr: Array, size: tuple[int, int]) -> Array:
    """What a network is given: RGB in 0..1, as (1, 3, height, width)."""
    rgb, gain = np.empty((1, 3, size[1], size[0]), np.float32), np.float32(1 / max(int(bgr.max()), 255 / MAX_GAIN))
    for colour, plane in zip(cv2.split(bgr)[::-1], rgb[0], strict=True):
        cv2.resize(pooled_towards(colour, size).astype(np.float32), size, plane)  # floats resize faster than bytes
        plane *= gain
    return rgb


def prepare_input(bgr: Array) -> dict[str, Array]:
    """Return the first part's input tensor, by name."""
    return {"rgb": planes(bgr, input_size(bgr, _INPUT_PIXELS, _INPUT_MULTIPLE))}
