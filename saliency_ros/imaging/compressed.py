"""JPEG, PNG and TIFF bytes. The size is read from the header first, so that a huge picture is never unpacked."""

from __future__ import annotations

import re
import struct

import cv2
import numpy as np

from saliency_ros.arrays import Array

_JPEG = b"\xff\xd8"
_PNG = b"\x89PNG\r\n\x1a\n"
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # with a plus, BigTIFF
_TIFF_WIDTH, _TIFF_HEIGHT = 256, 257
_TIFF_INTEGERS = {3: "H", 4: "I", 16: "Q"}
_PNG_WITHOUT_ALPHA = (b"\0", b"\2", b"\3")  # colour types
_VIDEO_CODECS = {
    "H.264": r"[hx]\.?264|\bavc",
    "H.265": r"[hx]\.?265|hevc",
    "VP8": "vp8",
    "VP9": "vp9",
    "AV1": "av1",
    "MPEG": r"\bmpeg",
    "Theora": "theora",
}
_NAL_STARTS = (b"\0\0\0\1", b"\0\0\1")
_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 4096
_REDUCED = {2: cv2.IMREAD_REDUCED_GRAYSCALE_2, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4, 8: cv2.IMREAD_REDUCED_GRAYSCALE_8}


def states_size(data: bytes) -> bool:
    """Whether `stored_size` knows the format."""
    return data.startswith((_JPEG, _PNG, *_TIFF))


def is_opaque(data: bytes) -> bool:
    """Whether the header rules out transparency."""
    plain_png = data.startswith(_PNG) and data[25:26] in _PNG_WITHOUT_ALPHA and b"tRNS" not in data
    return plain_png or data.startswith(_JPEG)


def refuse_video(data: bytes, format_: str) -> None:
    """Raise ValueError for a packet of a video stream, which cannot be decoded without those before it."""
    if states_size(data):
        return
    named = (name for name, pattern in _VIDEO_CODECS.items() if re.search(pattern, format_, re.IGNORECASE))
    if codec := next(named, "H.264 or H.265" if data.startswith(_NAL_STARTS) else None):
        raise ValueError(
            f"format {format_!r} holds {codec} video, and not whole pictures; use the camera's raw or JPEG topic, "
            "or run a decoder node that republishes the stream as sensor_msgs/Image"
        )


def stored_size(data: bytes) -> tuple[int, int]:
    """Return the width and height. Raises ValueError for another format, or a JPEG or PNG that is not whole."""
    if not states_size(data):
        raise ValueError(f"the {len(data)} compressed bytes are neither JPEG nor PNG nor TIFF")
    if data.startswith(_TIFF):
        return _tiff_size(data)
    if data.startswith(_PNG) and len(data) >= 24 and b"IEND" in data:
        return struct.unpack_from(">II", data, 16)
    at = len(_JPEG)
    for _ in range(_MAX_JPEG_SEGMENTS):
        if at + 9 > len(data) or data[at] != 0xFF:
            break
        marker, length, height, width = struct.unpack_from(">xBHxHH", data, at)
        # OpenCV would fill the rest of a JPEG that has no end marker with grey.
        if marker in _JPEG_FRAME_MARKERS and data.rfind(b"\xff\xd9") > at:
            return width, height
        at += 1 if marker == 0xFF else 2 + length
    raise ValueError(f"the compressed image of {len(data)} bytes is broken or cut short")


def _tiff_size(data: bytes) -> tuple[int, int]:
    """That of the first page."""
    order = "<" if data.startswith(b"II") else ">"
    header, counter, entry = ("8xQ", "Q", "HH8x8s") if b"+" in data[:4] else ("4xI", "H", "HH4x4s")
    try:
        (start,) = struct.unpack_from(order + header, data)
        (count,) = struct.unpack_from(order + counter, data, start)
        start += struct.calcsize(order + counter)
        entries = struct.iter_unpack(order + entry, data[start : start + count * struct.calcsize(order + entry)])
        sides = {
            tag: struct.unpack_from(order + _TIFF_INTEGERS[kind], value)[0]
            for tag, kind, value in reversed(list(entries))  # of a repeated tag, the decoder takes the first
            if tag in (_TIFF_WIDTH, _TIFF_HEIGHT)
        }
        return sides[_TIFF_WIDTH], sides[_TIFF_HEIGHT]
    except (struct.error, KeyError, OverflowError) as error:
        raise ValueError(f"the TIFF image of {len(data)} bytes is broken or cut short") from error


def reduction(data: bytes, size: tuple[int, int], wanted: tuple[int, int]) -> int:
    """The factor by which the decoder itself can shrink the picture and still cover `wanted`."""
    spare = min(size[0] / wanted[0], size[1] / wanted[1]) if data.startswith(_JPEG) else 1
    return max((factor for factor in _REDUCED if factor <= spare), default=1)


def decompress(data: bytes, factor: int = 1) -> Array:
    """Return BGR or grey, in 8 or 16 bits."""
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION | _REDUCED.get(factor, 0)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise ValueError(f"the compressed image of {len(data)} bytes is broken")
    return image
