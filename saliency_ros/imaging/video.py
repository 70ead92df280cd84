"""Opens videos and cameras, and determines their frame rates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2

from saliency_ros.arrays import Array
from saliency_ros.imaging.files import DEFAULT_RATE


@contextmanager
def open_stream(path: Path) -> Iterator[Any]:
    """Yield a file's PyAV video stream. Raises ValueError if it has none that can be decoded."""
    import av  # optional on a robot

    name = str(path.absolute())
    try:
        try:
            container = av.open(name)
        except UnicodeDecodeError:  # older PyAV refuses a title that is not UTF-8, and only it has this option
            container = av.open(name, metadata_errors="replace")  # type: ignore[call-overload, unused-ignore]
    except av.FFmpegError as error:
        raise ValueError(f"cannot open {path} as a video: {error.strerror}") from error
    with container:
        stream = container.streams.best("video")
        if stream is None or stream.codec_context is None:
            raise ValueError(f"cannot open {path} as a video: it has no pictures that FFmpeg decodes")
        yield stream


def get_frame_rate(stream: Any) -> float:
    """Return the mean frame rate of a PyAV stream, in Hz."""
    import av

    # FFmpeg's average is a fixed 25 Hz for a raw stream, and for AVI it counts the empty chunks between frames.
    if not stream.container.format.flags & av.format.Flags.no_timestamps.value:
        return float(min(filter(None, (stream.guessed_rate, stream.average_rate)), default=DEFAULT_RATE))
    # Above 105 Hz, FFmpeg's guess falls back to that average, and only the codec's header has the rate.
    header_rate = stream.codec_context.framerate if stream.guessed_rate == stream.average_rate else None
    return float(header_rate or stream.guessed_rate or DEFAULT_RATE)


class Video:
    """The BGR frames of a file, or of a camera by its index."""

    def __init__(self, source: Path | int) -> None:
        self._capture = cv2.VideoCapture(source if isinstance(source, int) else str(source.absolute()))
        self._source = source
        if not self._capture.isOpened():
            description = f"camera {source}" if isinstance(source, int) else f"{source} as a video"
            raise ValueError(f"cannot open {description}")

    @cached_property
    def rate(self) -> float:
        """The frame rate in Hz."""
        if isinstance(self._source, Path):
            with open_stream(self._source) as stream:
                return get_frame_rate(stream)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        return rate if math.isfinite(rate) and rate > 0 else DEFAULT_RATE

    def __iter__(self) -> Iterator[Array]:
        while (frame := self._capture.read()[1]) is not None:
            yield frame
