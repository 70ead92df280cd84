"""A camera and the node on two hosts: network namespaces of this run's own, joined only to each other."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tools.benchmarks.footage import clips
from tools.rig import messages
from tools.rig.probe import NODE, Probe
from tools.rig.tables import show

_OUTAGES = (3, 25)  # seconds: less and more than DDS waits before it forgets a peer


def _ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


def two_hosts(data):
    camera, robot = (f"saliency-{name}-{os.getpid()}" for name in ("camera", "robot"))
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", camera], capture_output=True).returncode:
        print("\nTwo hosts: skipped, since making network namespaces needs root and iproute2.")
        return
    with ExitStack() as stack:
        stack.callback(_ip, "netns", "delete", camera)
        _ip("netns", "add", robot)
        stack.callback(_ip, "netns", "delete", robot)
        _ip("-n", camera, "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", robot)
        for number, host in enumerate((camera, robot), start=1):
            _ip("-n", host, "address", "add", f"10.99.0.{number}/24", "dev", "wire")
            for link in ("lo", "wire"):
                _ip("-n", host, "link", "set", link, "up")
        _ip("netns", "exec", camera, sys.executable, "-m", "tools.benchmarks.hosts", robot, str(data))


def _camera_host(robot, data):
    # Both ends share /dev/shm, which real hosts do not.
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", FASTDDS_BUILTIN_TRANSPORTS="UDPv4")
    frames = [messages.compressed(frame) for frame in next(clips(data, count=90))]
    probe = Probe(on_loopback=False)
    probe.start(command=("ip", "netns", "exec", robot, *NODE), parameters={"image_transport": "compressed"})
    maps = probe.listen("saliency/saliency")

    def stream(done):
        start, count = time.monotonic(), 0
        maps.clear()
        while not done(time.monotonic() - start) and count < 3000:
            frames[count % 90].header = messages.header(time.time())
            probe.publisher("image/compressed", type(frames[0])).publish(frames[count % 90])
            count += 1
            probe.spin(start + count / 30 - time.monotonic())
        return time.monotonic() - start

    rows = []
    try:
        for outage in (0, *_OUTAGES):
            if outage:
                _ip("link", "set", "wire", "down")
                stream(lambda elapsed, outage=outage: elapsed > outage)
                assert len(maps) < 3, "frames found another way"
                _ip("link", "set", "wire", "up")
            wait = stream(lambda _: maps)
            rows.append(
                (
                    f"down for {outage} s" if outage else "start",
                    wait,
                    1 / stream(lambda elapsed: elapsed > 5) * len(maps),
                )
            )
    finally:
        probe.close()
    show("Two hosts, with JPEG at 30 Hz", ["Link", "Seconds until maps flow", "Hz after that"], rows)


if __name__ == "__main__":
    _camera_host(sys.argv[1], Path(sys.argv[2]))
