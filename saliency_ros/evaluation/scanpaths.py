"""What the foci do: their dynamics, and how much of a picture they explore (the prey/predator paper, section 2.5)."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.attention import Attention
from saliency_ros.settings import Settings

STILL_STEPS, STILL_RATE = 300, 30.0
EXPLORATION_STEPS = (50, 150, 300)
_SACCADE = 0.15  # of the longer side
_BLUR_SIZE = 0.1


def scanpath(settings: Settings, frames: Iterable[Array], rate: float) -> Array:
    """Return x and y for each frame, and NaN where there is no focus."""
    attention = Attention(settings)
    foci = (attention.step(frame, at / rate).focus for at, frame in enumerate(frames))
    return np.array([focus[:2] if focus else (np.nan, np.nan) for focus in foci])


def fixation_seconds(path: Array, size: tuple[int, ...], rate: float) -> float:
    """The mean time from one jump of the focus to the next (section 2.5.4)."""
    foci = path[np.isfinite(path[:, 0])]
    jumps = np.hypot(*np.diff(foci, axis=0).T) > _SACCADE * max(size)
    return len(foci) / rate / (1 + int(jumps.sum())) if len(foci) else np.nan


def distinct_places(path: Array, size: tuple[int, ...]) -> int:
    """How many foci lie a jump or more away from every earlier one that counted."""
    left, places = path[np.isfinite(path[:, 0])], 0
    while len(left):
        left, places = left[np.hypot(*(left - left[0]).T) > _SACCADE * max(size)], places + 1
    return places


def reconstruct(image: Array, path: Array) -> Array:
    """Eq. 11: the picture as the foci have seen it, more blurred the farther from any."""
    levels = int(np.ceil(np.log2(min(image.shape[:2]))))
    unseen = np.ones(image.shape[:2], np.uint8)
    xs, ys = path[np.isfinite(path[:, 0])].round().astype(int).T
    unseen[ys, xs] = 0
    distance = cv2.distanceTransform(unseen, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) if len(xs) else np.inf * unseen
    sizes = np.rint(2 ** np.minimum(distance / (_BLUR_SIZE * max(image.shape[:2])), levels)).astype(int)
    # Large filters are taken in half octaves, so that few are needed.
    sizes = np.where(sizes > 4, np.rint(2 ** (np.rint(2 * np.log2(sizes)) / 2)).astype(int), sizes)
    seen = image.copy()
    for size in np.flatnonzero(np.bincount(sizes.ravel())).tolist():
        cv2.copyTo(cv2.blur(image, (size, size)), (sizes == size).view(np.uint8), seen)
    return seen


def exploration(image: Array, path: Array) -> dict[str, float]:
    """Eqs 12 and 13, the right way up: the compressed size of what was seen, over that of the picture."""
    pictures = {steps: reconstruct(image, path[:steps]) for steps in EXPLORATION_STEPS}
    ratios: dict[str, float] = {}
    for name in ("png", "jpeg"):
        whole = len(cv2.imencode(f".{name}", image)[1])
        ratios |= {
            f"{name}_{steps}": len(cv2.imencode(f".{name}", seen)[1]) / whole for steps, seen in pictures.items()
        }
    return ratios
