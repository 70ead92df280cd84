"""Image and video files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging import compressed
from saliency_ros.imaging.frame import check_size

DEFAULT_RATE = 30.0
_AS_SHOWN = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
_LIGHT = 0.75  # of white: a lighter drawing would be lost on a white page


def read_image(path: Path, flags: int = _AS_SHOWN) -> Array:
    """Return BGR or grey; by default as a viewer shows it, with a plain page behind what is transparent.

    Raises ValueError, with the path, for a file that is missing, broken or too large.
    """
    try:
        data = path.expanduser().read_bytes()
        if compressed.states_size(data):
            check_size(*compressed.stored_size(data), min_side=1)
        stored = np.frombuffer(data, np.uint8)
        image = cv2.imdecode(stored, flags) if data else None
        if image is None:
            raise ValueError("it is not an image that OpenCV reads")
        if flags == _AS_SHOWN and not compressed.is_opaque(data):
            return _on_a_page(cv2.imdecode(stored, cv2.IMREAD_UNCHANGED), image)
    except (OSError, ValueError, RuntimeError, cv2.error) as error:
        raise ValueError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    return image


def _on_a_page(layers: Array | None, opaque: Array) -> Array:
    """Blend BGRA onto white, or onto black if it is light. Return `opaque` if there is nothing to blend."""
    if layers is None or layers.shape[2:] != (4,) or layers.dtype.kind != "u":
        return opaque
    white = np.iinfo(layers.dtype).max
    colour, alpha = layers[..., :3], layers[..., 3:] / np.float32(white)
    if alpha.min() == 1 or not alpha.any():  # some programs leave an unused alpha at zero
        return opaque
    drawing = colour * alpha
    page = 0 if drawing.mean() > _LIGHT * white * alpha.mean() else white
    return (drawing + page * (1 - alpha)).round().astype(layers.dtype)


def count_pages(path: Path) -> int:
    """1, but for a TIFF of several pages."""
    return max(cv2.imcount(str(path)), 1) if path.suffix.lower() in (".tif", ".tiff") else 1


def read_page(path: Path, page: int) -> Array:
    """As `read_image`, for a page of a TIFF, counted from 0."""
    try:
        pages = cv2.imreadmulti(str(path), start=page, count=1, flags=cv2.IMREAD_UNCHANGED)[1]
        return _on_a_page(pages[0], pages[0])
    except (IndexError, cv2.error) as error:
        raise ValueError(f"cannot read page {page + 1} of {path}") from error


class VideoWriter:
    """Writes MP4 at the size of the first frame. A failed write raises OSError, at the latest in `close`."""

    def __init__(self, path: Path, rate: float) -> None:
        self._path, self._rate = path, rate
        self._writer: cv2.VideoWriter | None = None
        self._size, self._frames = (0, 0), 0

    def write(self, bgr: Array) -> None:
        if self._writer is None:
            self._size = (bgr.shape[1], bgr.shape[0])
            # MPEG-4 refuses a time base finer than 1/65535.
            rate = round(min(max(self._rate, 1), 600), 2)
            self._writer = cv2.VideoWriter(
                str(self._path.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), rate, self._size
            )
            if not self._writer.isOpened():
                raise OSError(f"cannot write the video {self._path}")
        self._writer.write(bgr if bgr.shape[1::-1] == self._size else cv2.resize(bgr, self._size))
        self._frames += 1

    def close(self) -> None:
        if self._writer is None:
            return
        self._writer.release()
        self._writer = None
        # OpenCV reports no failed write. The index is written last, so the file is whole if that finds the last frame.
        written = cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG)
        whole = written.get(cv2.CAP_PROP_FRAME_COUNT) == self._frames
        if not (whole and written.set(cv2.CAP_PROP_POS_FRAMES, self._frames - 1) and written.grab()):
            raise OSError(f"cannot write {self._path} to its end; the disk may be full, or the size of files limited")


def write_image(path: Path, image: Array) -> None:
    """The suffix gives the format."""
    with writing(path):
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Add the file's name to an OSError, since that of a full disk has none."""
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error
