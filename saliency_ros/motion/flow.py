"""From two frames to the motion between them."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.filters import BOX, smooth, soften, spread
from saliency_ros.imaging.frame import Frame, everywhere
from saliency_ros.imaging.pooling import pool
from saliency_ros.motion.block_sums import BLOCK
from saliency_ros.motion.blocks import join_motion, match_blocks, split_motion
from saliency_ros.motion.camera import fit_camera
from saliency_ros.motion.light import relight
from saliency_ros.motion.overlays import Overlays
from saliency_ros.runtime.jit import kernel

_LEVELS = 4
_JERK = 3.0  # pixels by which the camera's shift differs from the last
_UNMATCHED = 0.6  # share of the blocks, past which a frame may be a cut
_ALIKE = 0.5  # correlation of the coarse pictures, past which it is not
_CHANGED, _NEW_SCENE = 10, 0.25  # grey levels; and the share of the picture that a cut changes by so many
_SETTLED = 3  # frames; until then, as in a folder of photos, any share will do
_AT_REST, _SHAKING = 0.1, 0.5  # pixels
_LATELY = 0.15  # share of one frame in the mean


class Flow(NamedTuple):
    """Fields are (2, rows, columns), and give the offset in cells to where each cell was in the last frame."""

    camera: Array  # 2x4, see `blocks.py`
    dominant: Array  # the camera's motion at each cell
    relative: Array  # what the cell has beyond that: its own motion, and parallax
    total: Array
    blocks: Array  # (rows, columns, 7), see `blocks.py`
    usable: Array  # 0 on and beside the mask and what is fixed to the camera, where nothing is measured
    near_movers: Array  # the share of the cells within two that have relative motion
    reach: float  # the most pixels by which the camera has moved any place, along either side
    drift: float  # the same, of its mean motion lately: shake comes back, and a pan or a journey does not

    @property
    def at_rest(self) -> bool:
        return self.reach < _AT_REST

    def homography(self) -> Array:
        """The 3x3 matrix that takes a working pixel (x, y, 1) to where the scene there was in the last frame."""
        return _homography(self.camera, self.total.shape[1:])


def _homography(camera: Array, grid: tuple[int, ...]) -> Array:
    (down, yy, yx, bend_y), (right, xy, xx, bend_x) = camera.tolist()
    y, x = (BLOCK * grid[0] - 1) / 2, (BLOCK * grid[1] - 1) / 2
    centred = np.array([[1 + xx, xy, right], [yx, 1 + yy, down], [-bend_x, -bend_y, 1]])
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ centred @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])


class FlowMeter:
    def __init__(self) -> None:
        self._before: list[Array] = []
        self._last: Flow | None = None
        self._frames = 0  # since the scene began

    def measure(self, frame: Frame, noise: float, mask: Array | None, perspective: bool) -> Flow | None:
        """Return None for the first frame, after a change of shape, and at a cut.

        `noise` is σ of a working pixel, and `mask` is 0 in the cells that have no say.
        """
        # Gradients of aliased detail would overstate small shifts.
        now = [soften(frame.grey), frame.half_grey]
        while len(now) < _LEVELS and min(now[-1].shape) >= 2 * (BLOCK + 2):
            now.append(pool(now[-1], 2))
        before, self._before = self._before, now
        flow = None
        if before and before[0].shape == now[0].shape:
            allowed = everywhere(frame.grid) if mask is None else 1 - spread(1 - mask, 1)
            flow = self._between(now, before, noise / 2, allowed, perspective)  # the blur halves the noise
        if flow is None:
            self._camera: Array = np.zeros((2, 4))
            self._mean = np.zeros((2, *frame.grid), np.float32)
            self._overlays = Overlays(frame.grid)
        self._last, self._frames = flow, self._frames + 1 if flow else 0
        return flow

    def _between(self, now: list[Array], before: list[Array], noise: float, allowed: Array, bend: bool) -> Flow | None:
        voting = self._without_movers(self._overlays.outside(allowed))
        for _ in range(2):  # around a poor guess, blocks of a repeating pattern find wrong matches
            guess, relit = self._camera, relight(before, now, self._camera[:, 0])
            blocks = match_blocks(now, relit, guess, noise)
            self._camera, unmatched = fit_camera(blocks, voting, guess, bend)
            if math.dist(self._camera[:, 0], guess[:, 0]) < _JERK:
                break
        if unmatched > _UNMATCHED and self._is_cut(now, before):
            return None
        dominant, relative, total = np.empty((3, 2, *allowed.shape), np.float32)
        split_motion(now[0], relit[0], blocks, self._camera, noise, dominant, relative)
        self._overlays.update(now[-1], blocks, dominant)
        usable = self._overlays.outside(allowed)
        join_motion(blocks, usable, dominant, relative, total)
        share, moving = 1.0 if self._last is None else _LATELY, np.empty_like(usable)
        reach, drift, self._movers = _sum_up(dominant, relative, share, self._mean, moving)
        near_movers = smooth(moving, BOX) if self._movers else moving
        return Flow(self._camera, dominant, relative, total, blocks, usable, near_movers, reach, drift)

    def _is_cut(self, now: list[Array], before: list[Array]) -> bool:
        """A thing put before a plain wall is all the texture that there is, but it is a small part of a known scene."""
        changed = int(np.count_nonzero(cv2.absdiff(now[-1], before[-1]) > _CHANGED)) / now[-1].size
        return changed > _NEW_SCENE * (self._frames > _SETTLED) and _likeness(now, before, self._camera) < _ALIKE

    def _without_movers(self, usable: Array) -> Array:
        """A car on plain asphalt has most of the texture, and would take a resting camera along with it."""
        if self._last is None or self._last.drift > _SHAKING or not 0 < self._movers < usable.size / 2:
            return usable
        return usable * (self._last.near_movers == 0)


@kernel("Tuple((f8, f8, i8))(f4[:, :, ::1], f4[:, :, ::1], f4, f4[:, :, ::1], f4[:, ::1])")
def _sum_up(dominant: Array, relative: Array, share: float, mean: Array, moving: Array) -> tuple[float, float, int]:
    """Move `mean` to `dominant`, and mark what is `moving`. Return the reach, the drift, and the count of those."""
    reach = drift = np.float32(0)
    count = 0
    for y in range(moving.shape[0]):
        for x in range(moving.shape[1]):
            least = np.float32(2 * _AT_REST / BLOCK) + abs(dominant[0, y, x]) + abs(dominant[1, y, x])
            moves = abs(relative[0, y, x]) + abs(relative[1, y, x]) > least
            moving[y, x], count = moves, count + moves
    for axis in range(2):
        for y in (0, moving.shape[0] // 2, moving.shape[0] - 1):  # the field is smooth, so its extremes are here
            for x in (0, moving.shape[1] // 2, moving.shape[1] - 1):
                mean[axis, y, x] += share * (dominant[axis, y, x] - mean[axis, y, x])
                reach, drift = max(reach, abs(dominant[axis, y, x])), max(drift, abs(mean[axis, y, x]))
    return BLOCK * float(reach), BLOCK * float(drift), count


def _likeness(now: list[Array], before: list[Array], camera: Array) -> float:
    """Noise, blur and a depth camera's dots spoil single blocks, but leave the coarse structure as it was."""
    level = min(2, len(now) - 1)
    scale = np.diag([2.0**level, 2.0**level, 1])
    warp = np.linalg.inv(scale) @ _homography(camera, np.floor_divide(now[0].shape, BLOCK).tolist()) @ scale
    size, flags = now[level].shape[::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpPerspective(before[level], warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    one, other = (
        (cv2.GaussianBlur(each, (0, 0), 1.5) - cv2.GaussianBlur(each, (0, 0), 6)).ravel()
        for each in (now[level].astype(np.float32), moved.astype(np.float32))
    )
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
