"""Detects frames of several cameras on one topic, from what the middleware reports of each frame."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

_MIN_SWITCHES, _SWITCH_WINDOW_S = 3, 10.0  # this many source changes in this time are not one camera's restart
_CLEAR_TIMEOUT_S = 2.5  # without a source change, after which one camera is left
_MIN_LOOP_FRAMES = 5  # stamps that jump back sooner than this are not those of a looping bag


class FrameOrigin(NamedTuple):
    frame_id: str
    stamp: float
    sequence_number: int | None  # per publisher; None on Humble, and with CycloneDDS
    publisher_gid: Any  # None before Kilted


class SourceMonitor:
    """Only frames are evidence, so an idle publisher never counts as a camera."""

    def __init__(self, count_publishers: Callable[[], int]) -> None:
        self._count_publishers = count_publishers
        self._previous: FrameOrigin | None = None
        self._switch_times: deque[float] = deque(maxlen=_MIN_SWITCHES)
        self._frames_since_jump = _MIN_LOOP_FRAMES

    @property
    def is_mixed(self) -> bool:
        """Whether the recent frames come from more than one camera."""
        now, times = time.monotonic(), self._switch_times
        return len(times) == _MIN_SWITCHES and now - times[0] < _SWITCH_WINDOW_S and now - times[-1] < _CLEAR_TIMEOUT_S

    def add_frame(self, origin: FrameOrigin) -> None:
        if self._previous and self._is_switch(self._previous, origin):
            self._switch_times.append(time.monotonic())
        self._previous = origin
        self._frames_since_jump += 1

    def add_stamp_jump(self) -> bool:
        """Record that the latest frame's stamp jumped back. Return whether one source appears to have restarted."""
        alternates = self._frames_since_jump < _MIN_LOOP_FRAMES
        self._frames_since_jump = 0
        if alternates:
            self._switch_times.append(time.monotonic())
        return not (alternates or self.is_mixed)

    def _is_switch(self, previous: FrameOrigin, current: FrameOrigin) -> bool:
        if current.frame_id != previous.frame_id:
            return True
        if current.publisher_gid and previous.publisher_gid:
            return bool(current.publisher_gid != previous.publisher_gid)
        if current.sequence_number and previous.sequence_number:
            is_out_of_order = current.sequence_number <= previous.sequence_number
        else:
            is_out_of_order = current.stamp < previous.stamp
        return is_out_of_order and self._count_publishers() > 1
