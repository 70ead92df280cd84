"""The command line."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from saliency_ros import Attention
from saliency_ros.imaging.files import VideoWriter
from saliency_ros.imaging.frame import shrink
from saliency_ros.imaging.video import Video
from saliency_ros.runtime.overlay import overlay_size
from tools.benchmarks.footage import VGA, clips
from tools.rig.tables import show

# Linux starts a child's peak memory from its parent's, so the child reports its own.
_PROGRAM = """
import atexit, re, sys
from saliency_ros.cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
sys.exit(main())
"""


def _saliency(*arguments):
    """Return CPU seconds and peak megabytes."""
    before = os.times()
    done = subprocess.run([sys.executable, "-c", _PROGRAM, *arguments], check=True, capture_output=True, text=True)
    return sum(os.times()[2:4]) - sum(before[2:4]), int(done.stdout.split()[-1]) / 1e3


def _unavoidable(video, out):
    """CPU seconds to decode, step, and encode at the overlay's size."""
    attention, shrinking, start = Attention(), 0.0, time.process_time()
    with closing(VideoWriter(out, 30)) as writer:
        for at, frame in enumerate(Video(video)):
            attention.step(frame, at / 30)
            shrinking -= time.thread_time()
            small = shrink(frame, overlay_size(frame.shape[1::-1]))
            shrinking += time.thread_time()
            writer.write(small)
    return time.process_time() - start - shrinking


def run(data):
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size, repeats in ((VGA, 1), (VGA, 10), ((1920, 1080), 2)):
            frame_count = 0
            with closing(VideoWriter(folder / "in.mp4", 30)) as writer:
                for clip in clips(data, size, 150):
                    for frame in clip * repeats:
                        writer.write(frame)
                        frame_count += 1
            cost, megabytes = _saliency("run", folder / "in.mp4", "--out", folder / "out", "--overwrite")
            least = _unavoidable(folder / "in.mp4", folder / "plain.mp4")
            rows.append(("{}x{}".format(*size), frame_count, cost, least, cost / least, megabytes))
    show(
        "`saliency run`, with its start-up",
        ["Size", "Frames", "CPU, s", "Decode, step, encode, s", "Ratio", "MB"],
        rows,
    )


def others(data):
    rows = [("--help", *_saliency("--help"))]
    for name, more in (
        ("stills/toronto", []),
        ("stills/toronto", ["--foci"]),
        ("videos/hevc", []),
        ("movers/davis", []),
    ):
        if (data / name).is_dir():
            rows.append((" ".join(["evaluate", name, *more]), *_saliency("evaluate", data / name, *more)))
    show("Other commands", ["saliency", "CPU, s", "MB"], rows)
