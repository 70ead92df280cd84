"""The models that both papers compare with. Each maps a frame and the one before it to a saliency map."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.evaluation.metrics import centre_prior, scoring_shape

Baseline = Callable[[Array, Array], Array]
_CENTRED_SPREAD = 50 / 352  # σ_c, as a share of the paper's frame width


def uniform(frame: Array, _: Array) -> Array:
    return np.ones(scoring_shape(frame.shape[1::-1]))


def centred(frame: Array, _: Array) -> Array:
    """Le Meur's eq. 10."""
    return _cone(scoring_shape(frame.shape[1::-1]))


@lru_cache(maxsize=8)
def _cone(shape: tuple[int, int]) -> Array:
    rows, columns = (np.arange(side) + (1 - side) / 2 for side in shape)
    return np.exp(-np.hypot(rows[:, None], columns) / (_CENTRED_SPREAD * shape[1]))


def gaussian(frame: Array, _: Array) -> Array:
    """The other paper's centre model."""
    return centre_prior(scoring_shape(frame.shape[1::-1]))


def flicker(frame: Array, before: Array) -> Array:
    """Le Meur's eq. 11."""
    return cv2.absdiff(*(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (frame, before)))


STILL_BASELINES: dict[str, Baseline] = {"uniform": uniform, "centred": centred, "gaussian": gaussian}
VIDEO_BASELINES = STILL_BASELINES | {"flicker": flicker}
