"""Recordings for `saliency run`, and ways to run it and read its results."""

import csv

import cv2
import pytest
from rclpy.serialization import serialize_message

from saliency_ros.cli import main
from saliency_ros.imaging.files import VideoWriter
from tools.rig import messages
from tools.rig.scenes import THREE, discs, texture

rosbag2 = pytest.importorskip("rosbags.rosbag2", reason="rosbags is not installed")
pytest.importorskip("mcap", reason="mcap is not installed")
av = pytest.importorskip("av", reason="PyAV is not installed")
CLIP = [cv2.resize(discs([(x + 3 * at, y) for x, y in THREE], on=texture(-3 * at)), (320, 240)) for at in range(30)]


def store(name):
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores[name])


def write_bag(path, events, storage="MCAP", compression=None):
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer as bag:
        connections, types = {}, store("ROS2_JAZZY")
        for at, (topic, message) in enumerate(events):
            if topic not in connections:
                kind = "/".join([*type(message).__module__.split(".")[:2], type(message).__name__])
                unknown = {} if kind in types.types else {"msgdef": "#", "rihs01": "RIHS01_" + "0" * 64}
                connections[topic] = bag.add_connection(topic, kind, typestore=types, **unknown)
            bag.write(connections[topic], 10**9 + at * 33_000_000, serialize_message(message))
    return path


def camera(topic="/camera/image"):
    return [(topic, messages.image(frame, stamp=100 + at / 30)) for at, frame in enumerate(CLIP)]


def write_video(path, frames):
    writer = VideoWriter(path, 25)
    for frame in frames:
        writer.write(frame)
    writer.close()
    return path


def rows(out):
    with (out / "foci.csv").open() as table:
        return list(csv.DictReader(table))


def point(row):
    return float(row["x"]), float(row["y"])


@pytest.fixture(name="out")
def out_fixture(tmp_path):
    return tmp_path / "out"


@pytest.fixture(name="run")
def run_fixture(out, capsys):
    def run(source, *options):
        return main(["run", str(source), "--out", str(out), *options]), capsys.readouterr().err

    return run
