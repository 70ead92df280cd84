"""The whole node process, over DDS."""

import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from geometry_msgs.msg import PointStamped

from saliency_ros.runtime.session import seconds
from tools.benchmarks.footage import clips
from tools.benchmarks.library import milliseconds, ours
from tools.rig import messages
from tools.rig.probe import NODE, figures, probing
from tools.rig.soak import soak
from tools.rig.tables import show

_BARE = (sys.executable, "-m", "tools.benchmarks.bare_node")


def _cpu_seconds(process):
    """To the nanosecond, which psutil's count of ticks is not."""
    tasks = Path(f"/proc/{process.popen.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def _stream(probes, frames):
    """Send each frame to each probe's node at 30 Hz, in turn. Return each one's latencies from image to focus."""
    sent, latencies = {}, [[] for _ in probes]
    for probe, own in zip(probes, latencies, strict=True):
        probe.listen("saliency/visited")
        for _ in range(10):
            probe.show(frames[0])

        def on_focus(focus, own=own):
            if (stamp := seconds(focus.header.stamp)) in sent:
                own.append(time.perf_counter() - sent[stamp])

        probe.node.create_subscription(PointStamped, "saliency/focus", on_focus, 10)
        probe.spin(1)
    before, due = [_cpu_seconds(probe.processes[0]) for probe in probes], time.perf_counter()
    for at, frame in enumerate(frames):
        for probe in probes:
            frame.header = messages.header(200 + at / 30)
            sent[seconds(frame.header.stamp)] = time.perf_counter()
            probe.publisher("image").publish(frame)
            due += 1 / 30 / len(probes)
            probe.spin(due - time.perf_counter())
            for topic in ("saliency/saliency", "saliency/visited"):
                del probe.listen(topic)[:-1]
    cpu = [
        1000 * (_cpu_seconds(probe.processes[0]) - start) / len(frames)
        for probe, start in zip(probes, before, strict=True)
    ]
    return [1000 * np.array(each) for each in latencies], cpu


def _paced_step(footage):
    """A step after each 33 ms of sleep, which leaves the processor's caches cold."""
    return milliseconds(footage, {"step": ours()}, lambda frame, _: time.sleep(1 / 30) or frame.copy())["step"]


def overhead(data):
    footage = list(clips(data, count=200))
    with probing() as real, probing() as bare:
        process = real.start()
        bare.start(command=_BARE)
        latencies, cpu = _stream([real, bare], [messages.image(frame) for clip in footage for frame in clip])
        megabytes, idle = psutil.Process(process.popen.pid).memory_info().rss / 1e6, _cpu_seconds(process)
        time.sleep(5)
        idle = (_cpu_seconds(process) - idle) / 5
    steps = milliseconds(footage, {"step": ours()})["step"], _paced_step(footage)
    rows = [("CPU for each frame, ms", *cpu, cpu[0] - cpu[1])]
    for rank in (50, 99):
        ours_, theirs = (float(np.percentile(each, rank)) for each in latencies)
        rows.append((f"Latency, {rank}th percentile, ms", ours_, theirs, ours_ - theirs))
    show("The node at 640x480 and 30 Hz", ["", "Node", "Bare node", "Difference"], rows)
    for name, step in zip(("in a tight loop", "paced at 30 Hz"), steps, strict=True):
        print(f"\nA step {name} takes {step:.2f} ms, so the node adds {(cpu[0] - cpu[1]) / step:.2f} such steps.")
    print(f"\nMemory: {megabytes:.0f} MB. Idle: {idle:.2%} of a core.")


def four_cameras(data):
    frames = [messages.image(frame) for clip in clips(data, count=100) for frame in clip]
    with ExitStack() as stack:
        probes = [stack.enter_context(probing()) for _ in range(4)]
        for probe in probes:
            probe.start()
        latencies, cpu = _stream(probes, frames)
        done = [int(figures(probe.status())["Frames missing"]) for probe in probes]
    rows = [(at + 1, len(frames), len(latencies[at]), done[at], cpu[at]) for at in range(4)]
    show(
        "Four cameras at 30 Hz", ["Camera", "Frames sent", "Foci received", "Frames missing", "CPU for each, ms"], rows
    )


def start_up(data):
    frame, rows = messages.image(next(clips(data, count=1))[0]), []
    with tempfile.TemporaryDirectory() as cache:
        for name, command in (("cold cache", NODE), *[("warm cache", NODE)] * 5, ("bare node", _BARE)):
            with probing() as probe:
                foci, camera = probe.listen("saliency/focus", PointStamped), probe.publisher("image")
                start = time.perf_counter()
                probe.start(command=command, env={"NUMBA_CACHE_DIR": cache})
                while not foci and time.perf_counter() < start + 120:
                    camera.publish(frame)
                    probe.spin(1 / 30)
                rows.append((name, time.perf_counter() - start))
    show("From start to the first focus", ["", "Seconds"], rows)


def long_soak(_):
    with probing() as probe:
        megabytes = soak(probe, 100_000)
    rows = [
        (f"{10 * at}% to {10 * at + 10}%", float(part.max()))
        for at, part in enumerate(np.split(np.array(megabytes), 10))
    ]
    show("A soak of 100,000 frames, with no crash and no non-finite output", ["Part of the run", "Most MB"], rows)
