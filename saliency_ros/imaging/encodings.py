"""Arrays and image messages become a working frame here, for the library, the node and bags alike."""

from __future__ import annotations

from functools import partial
from typing import Any

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging import compressed
from saliency_ros.imaging.frame import Frame, check_size, pooling_factor, shrink, working_size
from saliency_ros.imaging.layouts import LAYOUTS, Layout, camera_layout, is_depth, view_rows
from saliency_ros.imaging.pooling import pool
from saliency_ros.imaging.tone import ToneWindow, apply_window, without_stuck_pixels

_COMMON_TOPS = (255, 1023, 4095, 16383, 65535)  # of 8 to 16 bits
_MAP_LAYOUTS = {name: LAYOUTS[name] for name in ("mono8", "8uc1", "mono16")} | {
    "32fc1": Layout("packed", 1, "f4", None),
    "64fc1": Layout("packed", 1, "f8", None),
}


class FrameReader:
    """Views a picture in place, shrinks it, and only then converts it. Raises ValueError for a bad one."""

    def __init__(self, working_width: int) -> None:
        self._working_width = working_width
        self._tone = ToneWindow()

    def read(self, picture: Any) -> Frame:
        """Take an array, or any object with the fields of a sensor_msgs Image or CompressedImage."""
        if isinstance(picture, np.ndarray):
            layout = _array_layout(picture)
            size = (picture.shape[1], picture.shape[0])
            check_size(*size)
            return self._frame(_rows(picture), layout, size)
        if hasattr(picture, "encoding"):
            layout = camera_layout(picture.encoding)
            check_size(picture.width, picture.height)
            return self._frame(view_rows(picture, layout), layout, (picture.width, picture.height))
        if hasattr(picture, "format") and hasattr(picture, "data"):
            return self._read_compressed(bytes(picture.data), picture.format)
        raise ValueError(f"a frame must be a NumPy array or an image message, not {type(picture).__name__}")

    def _read_compressed(self, data: bytes, format_: str) -> Frame:
        original, separator, packing = (part.strip() for part in format_.lower().partition(";"))
        # After "compressed" comes the encoding that the image was converted to. Without one, the source's holds.
        stored = packing.partition("compressed")[2].strip() or (original if separator else "")
        if is_depth(format_):
            raise ValueError(f"format {format_!r} is a depth image; give a colour or grey one")
        compressed.refuse_video(data, format_)
        size = compressed.stored_size(data)
        check_size(*size)
        mosaic = original.startswith("bayer") and original in LAYOUTS and not stored.startswith("mono")
        factor = 1 if mosaic else compressed.reduction(data, size, working_size(*size, self._working_width))
        image = compressed.decompress(data, factor)
        layout = _array_layout(image)
        if mosaic and image.ndim == 2:
            layout = LAYOUTS[original]
        elif stored.startswith("rgb") and image.ndim == 3:
            layout = LAYOUTS["rgb8"]
        return self._frame(_rows(image), layout, size, data if factor > 1 else None)

    def _frame(self, rows: Array, layout: Layout, size: tuple[int, int], jpeg: bytes | None = None) -> Frame:
        """`jpeg` is the source, if `rows` were decoded from it at a reduced size."""
        target = working_size(*size, self._working_width)
        reduced = _reduce(rows, layout, target)
        window = self._tone.fit(reduced, layout.planes(rows)[0]) if rows.dtype == np.uint16 else None
        if window and layout.kind == "packed":
            reduced = _rows(without_stuck_pixels(layout.planes(reduced)[0], *window))
        small = shrink(_convert_to_bgr(reduced, layout, window), target)
        if small.ndim == 2:
            small = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)
        elif np.may_share_memory(small, rows):
            small = small.copy()
        return Frame(small, size, partial(_convert_to_bgr, jpeg or rows, layout, window), window)


def _convert_to_bgr(source: Array | bytes, layout: Layout, window: tuple[float, float] | None) -> Array:
    """Return rows of samples, or a compressed image, as uint8 BGR or grey."""
    rows = _rows(compressed.decompress(source)) if isinstance(source, bytes) else source
    return layout.picture(apply_window(rows, *window) if window else rows)


def _reduce(rows: Array, layout: Layout, target: tuple[int, int]) -> Array:
    """Shrink the samples while they are still encoded. Mosaics blur as they shrink, so they stop at twice the size."""
    spare = min(rows.shape[1] / layout.channels / target[0], len(rows) / target[1])
    factor = pooling_factor(spare if layout.kind == "packed" else spare / 2)
    return layout.join([pool(plane, factor) for plane in layout.planes(rows)]) if factor > 1 else rows


def _array_layout(image: Array) -> Layout:
    name = {(): "mono", (1,): "mono", (3,): "bgr", (4,): "bgra"}.get(image.shape[2:])
    if image.ndim < 2 or name is None or image.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"a frame must be uint8 or uint16, and BGR, BGRA or grey, not {image.dtype} {image.shape}")
    return LAYOUTS[f"{name}{8 * image.itemsize}"]


def _rows(image: Array) -> Array:
    return image.reshape(len(image), -1)


def read_crop(message: Any, window: tuple[float, float] | None) -> Array:
    """A small sensor_msgs/Image in any camera encoding, as uint8 BGR or grey at full resolution.

    A crop is too small to tell what its 16 bits mean, so it is mapped through the camera's `window`, if there is one.
    """
    layout = camera_layout(message.encoding)
    check_size(message.width, message.height, min_side=4)
    rows = view_rows(message, layout)
    if rows.dtype == np.uint16:
        rows = apply_window(rows, *window or (0, next(top for top in _COMMON_TOPS if rows.max() <= top)))
    return layout.picture(rows)


def read_map(message: Any) -> Array:
    """View a top-down map or a mask in a sensor_msgs/Image."""
    layout = _MAP_LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise ValueError(f"a map must be mono8 or 32FC1, not {message.encoding!r}")
    check_size(message.width, message.height, min_side=1)
    return view_rows(message, layout)
