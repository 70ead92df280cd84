"""Pictures for people: the heat map, the focus, its recent path, the boxes and the activity."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels import SOMETHING
from saliency_ros.imaging.frame import Frame, shrink
from saliency_ros.result import Region, Result

_LONGER_SIDE = 640
_PATH_LENGTH = 30
_WHITE, _BLACK, _GREEN = (255, 255, 255), (0, 0, 0), (80, 255, 80)
_STATE_COLOURS = {"held": (255, 130, 255), "found": (60, 255, 255), "moving": (40, 160, 255), "new": (255, 220, 80)}
_FOUND = 0.5  # the match from which an object is the one that is searched for
_FONT, _FONT_SCALE, _LABEL_HEIGHT = cv2.FONT_HERSHEY_SIMPLEX, 0.4, 14
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(256, 3)
_HEAT -= _HEAT // 4


def overlay_size(source_size: tuple[int, int]) -> tuple[int, int]:
    """Even sides, as video codecs need."""
    scale = min(_LONGER_SIDE / max(source_size), 1)
    width, height = (max(round(side * scale / 2), 1) * 2 for side in source_size)
    return width, height


def backdrop(frame: Frame) -> Array:
    picture = shrink(frame.full(), overlay_size(frame.source_size))
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)


def with_heat(picture: Array, heat: Array) -> Array:
    colours = _HEAT[cv2.convertScaleAbs(heat, alpha=255)]
    # Three quarters of the picture, as of the palette. This costs a fraction of a weighted sum.
    return cv2.add(picture - picture // 4, cv2.resize(colours, picture.shape[1::-1]))


def draw_path(picture: Array, shares: Sequence[tuple[float, float]]) -> None:
    """Draw a scanpath, given as shares of the width and height, with a ring at its end."""
    if shares:
        points = (np.array(shares) * picture.shape[1::-1]).astype(np.int32)
        cv2.polylines(picture, [points], False, _WHITE, 1, cv2.LINE_AA)
        for colour, thickness in ((_BLACK, 4), (_WHITE, 2)):
            cv2.circle(picture, points[-1].tolist(), 12, colour, thickness, cv2.LINE_AA)


def focus_share(result: Result) -> tuple[float, float] | None:
    width, height = result.frame.source_size
    return result.focus and ((result.focus.x + 0.5) / width, (result.focus.y + 0.5) / height)


class Overlay:
    def __init__(self) -> None:
        self._path: deque[tuple[float, float]] = deque(maxlen=_PATH_LENGTH)

    def add(self, result: Result) -> None:
        """Call this for every frame, drawn or not."""
        share = focus_share(result)
        if share is None or result.is_scene_start:
            self._path.clear()
        if share:
            self._path.append(share)

    def draw(self, result: Result, picture: Array | None = None) -> Array:
        """`picture` is the frame's `backdrop`, if the caller has it already."""
        picture = with_heat(backdrop(result.frame) if picture is None else picture, result.saliency)
        across, down = (
            side / source for side, source in zip(picture.shape[1::-1], result.frame.source_size, strict=True)
        )
        for region in reversed(result.regions):  # the best on top
            x, y = round(region.x * across), round(region.y * down)
            states = region_states(region, result)
            colour = _STATE_COLOURS[states[0]] if states else _GREEN
            cv2.rectangle(picture, (x, y, round(region.width * across), round(region.height * down)), colour, 2)
            _label(picture, " ".join([f"#{region.id} {region.score:.2f}", *states]), x - 1, y, colour)
        draw_path(picture, self._path)
        hold = "" if result.hold == "none" else f"  hold: {result.hold}"
        colour = _STATE_COLOURS["moving"] if result.activity >= SOMETHING else _WHITE
        _label(picture, f"activity {result.activity:.2f}{hold}", 0, len(picture), colour)
        return picture


def region_states(region: Region, result: Result) -> list[str]:
    """Which of held, found, moving and new it is. A mover is new wherever it goes, so it is only called moving."""
    focus, moving = result.focus, region.motion >= SOMETHING
    # The focus's box comes first, unless regions.max_area left it out.
    focused = (
        focus is not None
        and region is result.regions[0]
        and -1 <= focus.x - region.x <= region.width
        and -1 <= focus.y - region.y <= region.height
    )
    states = {
        "held": focused and result.hold in ("holding", "hidden"),
        "found": region.match >= _FOUND,
        "moving": moving,
        "new": region.novelty >= SOMETHING and not moving,
    }
    return [name for name, applies in states.items() if applies]


def _label(picture: Array, text: str, left: int, bottom: int, colour: tuple[int, int, int]) -> None:
    """Black on a patch of colour, which can be read on any scene. It slides to stay in the picture."""
    width = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] + 4
    left, top = max(min(left, picture.shape[1] - width), 0), max(bottom - _LABEL_HEIGHT, 0)
    cv2.rectangle(picture, (left, top, width, _LABEL_HEIGHT), colour, cv2.FILLED)
    cv2.putText(picture, text, (left + 2, top + _LABEL_HEIGHT - 4), _FONT, _FONT_SCALE, _BLACK)
