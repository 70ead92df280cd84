"""Which sighting belongs to which track."""

from __future__ import annotations

import math

from saliency_ros.imaging.frame import CELL
from saliency_ros.objects.boxes import Box, area, around, centre, iou, share_in, shared
from saliency_ros.objects.track import Sighting, Track

_LEAST_FIT = 0.25
_FILLS = 0.5  # the fit from which a blob and a box are of one thing
_WITHIN = 0.6  # share of a box that lies in a larger one, from which both may be of one thing
_SAME_SIZE = 0.3  # IoU from which they are, however they move
_BRISK = 45.0  # pixels a second, from which a track can be what makes a fast blob
_SPECK = 0.1  # a blob over less of a box than this is not that object changing
_SURE = 0.5  # objectness from which the small changes in a box are its own
_REACH = 1.4  # times its sides: where an object's shadow and limbs may be
_EXPLAINED = 0.55  # share of a blob that objects must cover
_TINY = 3.0  # pixels added around both boxes, since tiny ones may not touch from frame to frame


def pair_up(
    tracks: list[Track], sightings: list[Sighting], view: Box, are_blobs: bool
) -> tuple[dict[Track, Sighting], list[Sighting]]:
    """Give tracks their best sightings, the best fits first. Also return the sightings that are left."""
    fits = []
    for track in tracks if sightings else ():
        own = shared(track.box, view)
        # Of a blob, or of what is coming into view, only a part may be known.
        in_part = are_blobs or track.blob > track.objectness or is_cut_off(own, view)
        fit = _partial_fit if in_part else iou
        # Of two tracks on one object, the one that users know must win.
        standing = 0.4 + track.confidence + track.held + (track.ignored_until > 0)
        for at, (box, *_) in enumerate(sightings):
            if (quality := fit(_nudged(own, box, track.slack) if track.slack else own, box)) > _LEAST_FIT:
                fits.append((-quality * standing, track.id, at, track))
    pairs, free = {}, dict(enumerate(sightings))
    for _, _, at, track in sorted(fits):
        if track not in pairs and at in free:
            pairs[track] = free.pop(at)
    return pairs, list(free.values())


def is_cut_off(box: Box, view: Box) -> bool:
    """Whether a box reaches the frame's border."""
    return min(box[0], box[1], view[2] - box[2], view[3] - box[3]) < CELL


def explain(blobs: list[Sighting], objects: list[Track]) -> tuple[dict[Track, Sighting], list[Sighting]]:
    """Return the blobs that each fill one object, by that object, and those that are no part of any."""
    owners = [[track for track in objects if _spans(blob, track)] for blob in blobs]
    changing = {track for each in owners for track in each}
    filled: dict[Track, Sighting] = {}
    for blob, each in zip(blobs, owners, strict=True):
        whole = max(each, key=lambda track: area(track.box), default=None)
        if whole is None or whole.held or _partial_fit(whole.box, blob.box) <= _FILLS:
            continue
        if all(part is whole or share_in(part.box, whole.box) > _WITHIN for part in each):
            filled.setdefault(whole, blob)
    loose = [blob for blob in blobs if sum(_part_of(track, blob, track in changing) for track in objects) < _EXPLAINED]
    return filled, loose


def _spans(blob: Sighting, track: Track) -> bool:
    """Whether much of a track is in a blob, and not only because something fast passes before it."""
    keeps_up = not blob.is_fast or math.hypot(*track.velocity) > _BRISK or track.held
    return (keeps_up and share_in(track.box, blob.box) > _SPECK) or iou(blob.box, track.box) > _SAME_SIZE


def _part_of(track: Track, blob: Sighting, changes: bool) -> float:
    """A waving hand is part of its owner. A bag put on a parked car is not, nor a speck that crosses a doubtful box."""
    if changes:
        left, top, right, bottom = track.box
        return share_in(blob.box, around(*centre(track.box), _REACH * (right - left), _REACH * (bottom - top)))
    return share_in(blob.box, track.box) if track.objectness > _SURE and not (blob.is_new or blob.is_fast) else 0.0


def _partial_fit(own: Box, box: Box) -> float:
    """Blobs swell, shrink and split, so one box within the other fits too."""
    own, box = ((left - _TINY, top - _TINY, right + _TINY, bottom + _TINY) for left, top, right, bottom in (own, box))
    both = area(shared(own, box))
    return both and (both / min(area(own), area(box)) + 2 * iou(own, box)) / 3


def _nudged(own: Box, towards: Box, slack: float) -> Box:
    (x, y), (to_x, to_y) = centre(own), centre(towards)
    share = min(slack / (math.hypot(to_x - x, to_y - y) + 1e-9), 0.8)
    right, down = share * (to_x - x), share * (to_y - y)
    return own[0] + right, own[1] + down, own[2] + right, own[3] + down
