"""The model's time, which runs on frame stamps so that a replay is exact."""

from __future__ import annotations

import numbers

STEP_SECONDS = 1 / 30  # one step of the paper's system
_SHORTEST = 1e-4
_JITTER = 0.25  # seconds by which a stamp may fall behind the newest


def check_stamp(stamp: float) -> float:
    if not isinstance(stamp, float | numbers.Real) or not abs(stamp) < 1e300:
        raise ValueError(f"the stamp must be a finite number of seconds, not {stamp!r}")
    return float(stamp)


class Clock:
    """Runs forward even when stamps are zero, repeat or fall a little behind: such a frame counts as one step."""

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp: float | None = None
        self._first = self._latest = 0.0  # the first stamp, and `now` at the newest

    def jumps_back(self, stamp: float) -> bool:
        # A zero stamp is one that the camera did not fill in. Only a run that started at zero returns there.
        return self._stamp is not None and stamp < self._stamp - _JITTER and (stamp != 0 or self._first == 0)

    def advance(self, stamp: float) -> float:
        """Return the time since the last frame."""
        if self._stamp is None:
            self._first = self._stamp = stamp
        elapsed = STEP_SECONDS
        if stamp > self._stamp:
            since_new_stamp = self.now - self._latest
            elapsed = max(stamp - self._stamp - since_new_stamp, STEP_SECONDS if since_new_stamp else _SHORTEST)
            self._stamp, self._latest = stamp, self.now + elapsed
        elif self.now == 0:
            self._latest = elapsed
        self.now += elapsed
        return elapsed


class RateCap:
    """Lets through at most so many frames in each second of stamps."""

    def __init__(self) -> None:
        self._clock = Clock()
        self._credit = 0.0

    def admits(self, stamp: float, max_rate: float) -> bool:
        if self._clock.jumps_back(stamp):
            self._clock = Clock()
        first = self._clock.now == 0
        elapsed = self._clock.advance(stamp)
        if max_rate == 0 or first:
            self._credit = 0.0
            return True
        # What is left over carries on, so that jitter does not lower the rate.
        self._credit = self._credit + elapsed * max_rate
        admitted = self._credit > 0.999
        if admitted:
            self._credit = self._credit - 1 if self._credit < 2 else 0.0
        return admitted
