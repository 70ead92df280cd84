"""Rates, times and losses, and the reason when the node is silent (REP 107)."""

from __future__ import annotations

import statistics
import time
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from saliency_ros.result import Result
from saliency_ros.ros.camera import Camera
from saliency_ros.ros.sim_time import SampledClock

_OK, _WARN, _ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
PERIOD = 1.0  # seconds
_SILENCE = 2.0  # seconds without frames that earn a warning
_DEAD = 5.0  # and an error, since a slow camera or a short pause is over by then
_CLOCK_LEAD = 0.4  # seconds before a report; takes in one of the node's ticks
_LOG_AGAIN = 30.0
_MISSING_SHARE = 0.1  # of the frames; a camera's uneven stamps account for fewer


@dataclass
class _Window:
    start: float = field(default_factory=time.monotonic)
    stamps: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    ages: list[float] = field(default_factory=list)
    infos: int = 0
    bad_frame: str = ""
    refusal: str = ""

    def missing(self) -> int:
        """Frames that never arrived, judged by gaps in the stamps and by CameraInfo, which is too small to get lost."""
        gaps = sorted(
            gap for early, late in zip(self.stamps, self.stamps[1:], strict=False) if (gap := late - early) > 0
        )
        usual = gaps[len(gaps) // 4] if len(gaps) > 3 else 0
        by_stamps = sum(max(int(gap / usual + 0.25) - 1, 0) for gap in gaps if gap < PERIOD) if usual else 0
        return max(by_stamps, self.infos - len(self.stamps) - 1)


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._clock = SampledClock(node)
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._totals = dict.fromkeys(("processed", "dropped", "skipped", "missing"), 0)
        self._logged = ("", 0.0)
        self._has_focus, self._hold = False, "none"
        self._refusals, self._last_refusal = 0, ""
        self.restart()

    def restart(self) -> None:
        self._window = _Window()
        self._last_frame = time.monotonic()

    def received(self, stamp: float) -> None:
        self._window.stamps.append(stamp)
        self._last_frame = time.monotonic()

    def info_received(self) -> None:
        self._window.infos += 1

    def processed(self, step_seconds: float, stamp: float, result: Result) -> None:
        self._totals["processed"] += 1
        self._window.steps.append(step_seconds)
        self._has_focus, self._hold = result.focus is not None, result.hold
        if stamp and self._clock.is_current:
            self._window.ages.append(self._node.get_clock().now().nanoseconds / 1e9 - stamp)
            self._clock.release()

    def skipped(self) -> None:
        self._totals["skipped"] += 1

    def dropped(self, reason: str) -> None:
        self._totals["dropped"] += 1
        self._window.bad_frame = reason

    def refused(self, reason: str) -> None:
        self._refusals += 1
        self._window.refusal = self._last_refusal = reason

    def report_if_due(self, camera: Camera | None, output_problem: str) -> None:
        """`camera` is None while the node is not active."""
        now, window = time.monotonic(), self._window
        if now - window.start < PERIOD - 0.05:
            if now - window.start > PERIOD - _CLOCK_LEAD:
                self._clock.sample(stay=bool(window.steps))  # for the report's stamp, and for one frame's age
            return
        self._clock.release()
        self._window = _Window()
        self._totals["missing"] += window.missing()
        level, message = self._verdict(window, camera, output_problem) if camera else (_WARN, "Not active")
        values = {
            "Input rate (Hz)": f"{len(window.stamps) / (now - window.start):.1f}",
            "Processing rate (Hz)": f"{len(window.steps) / (now - window.start):.1f}",
            "Step time (ms)": _milliseconds(window.steps),
            "Frame age (ms)": _milliseconds(window.ages),
            **{f"Frames {name}": str(count) for name, count in self._totals.items()},
            "Hold": self._hold,
            "Messages refused": str(self._refusals),
            "Last refusal": self._last_refusal,
        }
        status = DiagnosticStatus(level=level, message=message, hardware_id=camera.topic if camera else "")
        status.name = f"{self._node.resolve_topic_name('~').lstrip('/')}: attention"
        status.values = [KeyValue(key=key, value=value) for key, value in values.items()]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _verdict(self, window: _Window, camera: Camera, output_problem: str) -> tuple[bytes, str]:
        """The level and the message, for the gravest fault."""
        silence = time.monotonic() - self._last_frame
        if silence > _SILENCE:
            level = _ERROR if silence > _DEAD else _WARN
            return level, self._log(f"No frames on {camera.topic}: {camera.why_silent()}")
        if cause := camera.why_mixed():
            return _WARN, self._log(f"Frames on {camera.topic} come from more than one camera: {cause}")
        if window.bad_frame:
            return _WARN if window.steps else _ERROR, window.bad_frame
        if window.refusal:
            return _WARN, window.refusal
        if window.missing() > 1 + _MISSING_SHARE * len(window.stamps):
            busy = sum(window.steps) > 0.5 * PERIOD
            cause = "the camera is faster than the node" if busy else camera.frame_loss_advice
            return _WARN, self._log(f"Frames on {camera.topic} go missing: {cause}")
        if output_problem:
            return _WARN, self._log(output_problem, again=float("inf"))
        if not self._totals["processed"]:
            return _WARN, f"Waiting for the first frame on {camera.topic}"
        if self._hold == "out of view":
            return _OK, "No focus: the held object is out of view"
        return _OK, "Running" if self._has_focus else "No focus: nothing stands out"

    def _log(self, message: str, again: float = _LOG_AGAIN) -> str:
        if message != self._logged[0] or time.monotonic() - self._logged[1] > again:
            self._node.get_logger().warning(message)
            self._logged = (message, time.monotonic())
        return message


def _milliseconds(seconds: list[float]) -> str:
    return f"{1000 * statistics.fmean(seconds):.2f}" if seconds else "unknown"
