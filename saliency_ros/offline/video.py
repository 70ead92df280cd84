"""A video file as a recording: upright, and with each frame's own time, as a player shows it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.imaging.frame import check_size
from saliency_ros.imaging.video import get_frame_rate, open_stream
from saliency_ros.offline.events import DamageError, Picture, Recording

_SLACK = 2.5  # frames by which a whole file's stated length may be off


def open_video(path: Path, rate: float | None) -> Recording:
    """Stamps are seconds from the first frame, or count frames at `rate` Hz if that is given."""
    with ExitStack() as stack:
        stream = stack.enter_context(open_stream(path))
        check_size(stream.codec_context.width, stream.codec_context.height, min_side=0)
        own_rate = get_frame_rate(stream)
        frames = round(_stated_length(stream) * own_rate)
        return Recording(_pictures(stream, own_rate, rate, stack.pop_all()), frames, rate or own_rate)


def _pictures(stream: Any, own_rate: float, rate: float | None, stack: ExitStack) -> Iterator[Picture]:
    with stack:
        stamp, origin = -1 / own_rate, None
        for count, frame in enumerate(_decoded(stream, _SLACK / own_rate)):
            # AVI stores no times of showing, and FFmpeg's guesses at them are out of order.
            ticks = frame.dts if stream.container.format.name == "avi" else frame.pts
            if ticks is not None and origin is None:
                origin = ticks
            own = None if ticks is None else float((ticks - origin) * stream.time_base)
            stamp = own if own is not None and own > stamp else stamp + 1 / own_rate
            yield Picture(count / rate if rate else stamp, _upright(frame))


def _decoded(stream: Any, slack: float) -> Iterator[Any]:
    """Go on past bad packets, and raise DamageError at the end."""
    stated, reached, damaged, started = _stated_length(stream), 0.0, 0, False
    try:
        # The stated length is that of the longest track, which may be the sound.
        for packet in stream.container.demux():
            if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                reached = max(reached, float((ticks + (packet.duration or 0)) * packet.time_base))
            if packet.stream.index == stream.index:
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    damaged += started  # a stream may be joined between two key frames
                    continue
                damaged += packet.is_corrupt
                started |= bool(frames)
                yield from frames
    except av.FFmpegError as error:
        raise DamageError(f"the video cannot be read past {reached:.2f} s: {error.strerror}") from error
    if reached < stated - slack:
        raise DamageError(f"the video ends after {reached:.2f} of the {stated:.2f} s that it claims")
    if damaged:
        raise DamageError(f"the video is damaged or cut off, in {damaged} of its frames")


def _stated_length(stream: Any) -> float:
    """Seconds, or 0 for formats that state no length, where FFmpeg only estimates one."""
    names = stream.container.format.name.split(",")
    if "avi" in names:
        return float(stream.frames * stream.time_base)
    return float(stream.container.duration or 0) / av.time_base if {"mp4", "matroska", "flv"} & set(names) else 0.0


def _upright(frame: Any) -> Array:
    """BGR, or 16-bit grey as from a thermal camera, turned and mirrored by the display matrix."""
    deep_grey = frame.format.name.startswith("gray") and frame.format.components[0].bits > 8
    image = frame.to_ndarray(format="gray16le" if deep_grey else "bgr24")
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return image
    (across, x_to_y, _), (y_to_x, down, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
    if abs(x_to_y) > abs(across):
        image, across, down = image.swapaxes(0, 1), y_to_x, x_to_y
    return np.ascontiguousarray(image[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1])
