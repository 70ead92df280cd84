"""Blobs of a map, which catch what the network has never seen."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import SOMETHING
from saliency_ros.channels.stack import Stack
from saliency_ros.imaging.frame import CELL
from saliency_ros.objects.boxes import area, cells, shared
from saliency_ros.objects.track import Sighting
from saliency_ros.observation import Observation

_MOST = 8
# A blob's confidence rises in two steps with its sum over its cells: from a speck, and then to a large, brisk mover.
_STEPS = ((0.5, 0.12), (0.45, 25.0))  # each step's height, and the sum at which it is half taken
_EXTENT = 0.3  # share of the best saliency that a still blob spans
_KNOWN_SHARE = 0.2  # of a blob's box
_HALO = 0.75 * CELL
_FAST = 0.6  # motion
_PLAINLY_NEW = 0.25  # novelty; a talking mouth has less, since it always changes
_LEAST_CONTRAST = 0.04


def find(observation: Observation, channels: Stack, saliency: Array) -> list[Sighting]:
    """Return what moves or is new, as boxes with their confidence. With no network, also what has contrast."""
    level = np.maximum(channels.of_role("motion"), channels.of_role("novelty"))
    inside, outline = level >= SOMETHING, None
    if observation.change:  # motion has a halo and a trail, which would join two movers
        inside &= ~observation.change.empty
        outline = observation.change.outline
    blobs = [_outlined(each, outline, channels) for each in _blobs(level, inside)]
    if "learned" not in channels.names:
        contrast = channels.of_role("contrast")
        still = _blobs(contrast, (saliency > _EXTENT * saliency.max()) & (contrast > _LEAST_CONTRAST))
        blobs += [each for each in still if not any(area(shared(each.box, other.box)) for other in blobs)]
    return blobs


def _blobs(level: Array, inside: Array) -> list[Sighting]:
    if not np.count_nonzero(inside):
        return []
    count, labels, stats, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
    masses = np.bincount(labels.ravel(), level.ravel(), count).tolist()
    heaviest = sorted(zip(masses[1:], stats[1:, :4].tolist(), strict=True), reverse=True)[:_MOST]
    return [
        Sighting((CELL * x, CELL * y, CELL * (x + width), CELL * (y + height)), _confidence(mass))
        for mass, (x, y, width, height) in heaviest
    ]


def _confidence(mass: float) -> float:
    return sum(height * mass / (mass + half) for height, half in _STEPS)


def _outlined(blob: Sighting, outline: Array | None, channels: Stack) -> Sighting:
    """Tighten a blob to the pixels that have changed in it, where the scene is known. Motion alone has a halo."""
    left, top, right, bottom = map(int, blob.box)
    span = cells(blob.box)
    own, motion = channels.of_role("novelty")[span], channels.of_role("motion")[span]
    if outline is not None and np.count_nonzero(own >= SOMETHING) > _KNOWN_SHARE * own.size:
        x, y, width, height = cv2.boundingRect(outline[top:bottom, left:right])
        box = (left + x, top + y, left + x + width, top + y + height) if width else blob.box
    else:
        across, down = (min(_HALO, side / 4) for side in (right - left, bottom - top))
        box = (left + across, top + down, right - across, bottom - down)
    return Sighting(box, blob.confidence, own.item(own.argmax()) > _PLAINLY_NEW, motion.item(motion.argmax()) > _FAST)
