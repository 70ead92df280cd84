"""`saliency demo`: a camera node and a viewer here, and the real node in a process of its own."""

from __future__ import annotations

import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CompressedImage

from saliency_ros.arrays import Array
from saliency_ros.imaging.files import VideoWriter, write_image
from saliency_ros.imaging.video import Video
from saliency_ros.ros.demo_camera import DemoCamera
from saliency_ros.settings import Settings

_START_TIMEOUT = 600.0  # seconds; the first start compiles, on one core


class _Viewer(Node):
    def __init__(self) -> None:
        super().__init__("viewer")
        self.video: VideoWriter | None = None
        self.picture: Array | None = None
        self.frames = self.foci = 0
        self._focus = "no focus"
        self.create_subscription(CompressedImage, "saliency/overlay/compressed", self._on_overlay, 10)
        self.create_subscription(PointStamped, "saliency/focus", self._on_focus, 10)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, 10)

    def ready(self) -> bool:
        return bool(self.count_publishers("saliency/overlay/compressed"))

    def _on_overlay(self, message: CompressedImage) -> None:
        self.picture = cv2.imdecode(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR)
        if self.video and self.picture is not None:
            self.video.write(self.picture)
            self.frames += 1

    def _on_focus(self, message: PointStamped) -> None:
        self._focus = f"focus ({message.point.x:4.0f}, {message.point.y:4.0f})"
        self.foci += 1

    def _on_report(self, report: DiagnosticArray) -> None:
        status = report.status[0]
        values = {each.key: each.value for each in status.values}
        if self.frames:
            rate, step = values["Processing rate (Hz)"], values["Step time (ms)"]
            print(
                f"frame {self.frames:4}  {self._focus:18}  {rate:>5} Hz  step {step} ms  {status.message}", flush=True
            )
            self._focus = "no focus"


def run_demo(source: str | None, follow_gaze: bool, params: Path, duration: float, out: Path) -> int:
    """`isolate()` must have been called before this module was imported."""
    if source and follow_gaze:
        raise ValueError("--head turns the simulated camera, so it takes no --source")
    Settings.from_yaml(params)  # a bad file fails here, at once
    video = Video(int(source) if source.isdecimal() else Path(source)) if source else None
    out.mkdir(parents=True, exist_ok=True)
    print("Starting the node. The first start compiles it, which takes some seconds.", flush=True)
    # By path, since `python -m` would import modules from the working directory.
    command = [sys.executable, str(Path(__file__).with_name("main.py")), "--ros-args", "--params-file", str(params)]
    with ExitStack() as stack:
        node = stack.enter_context(subprocess.Popen([*command, "-r", "image:=camera/image"]))
        stack.callback(node.terminate)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        viewer = _Viewer()
        camera = DemoCamera(video, follow_gaze, duration, viewer.ready)
        viewer.video = stack.enter_context(closing(VideoWriter(out / "overlay.mp4", camera.rate)))
        executor = SingleThreadedExecutor()
        for each in (viewer, camera):
            executor.add_node(each)
            stack.callback(each.destroy_node)
        deadline = time.monotonic() + _START_TIMEOUT
        while time.monotonic() < deadline and node.poll() is None:
            executor.spin_once()
            if camera.sent and not camera.finished:
                deadline = time.monotonic() + 0.5 + 2 / camera.rate  # for the last outputs
    if viewer.picture is None or not camera.finished:
        raise ValueError(f"the node answered {viewer.frames} of {camera.sent} frames, and then stopped")
    write_image(out / "overlay.png", viewer.picture)
    print(f"{camera.sent} frames sent, {viewer.frames} overlays and {viewer.foci} foci received.")
    print(f"See {out / 'overlay.mp4'} and {out / 'overlay.png'}.")
    return 0
