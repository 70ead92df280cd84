"""`saliency run` on bags."""

import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped
from rclpy.serialization import serialize_message
from recordings import CLIP, camera, out_fixture, point, rows, run_fixture, store, write_bag  # noqa: F401
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from saliency_ros.offline.bag_messages import known_types
from saliency_ros.runtime import ports
from tools.rig import messages
from tools.rig.scenes import only

IMAGE = "sensor_msgs/msg/Image"
SIX = [("/camera", messages.image(frame[::4, ::4], stamp=100 + at / 30)) for at, frame in enumerate(CLIP[:6])]


def write_mcap(path, records, **options):
    """Takes topics, types, encodings and bytes. Its schemas are empty, as Humble's can be."""
    from mcap.writer import Writer

    with path.open("wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start()
        for at, (topic, kind, encoding, data) in enumerate(records):
            if topic not in channels:
                schema = writer.register_schema(kind, "unknown", b"") if kind else 0
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], at * 33_000_000, data, 0)
        writer.finish()
    return path


def stored(events, encoding="cdr"):
    convert = store("ROS2_JAZZY").cdr_to_ros1 if encoding == "ros1" else lambda data, _: data
    return [(topic, IMAGE, encoding, bytes(convert(serialize_message(each), IMAGE))) for topic, each in events]


def stamps(out):
    return [round((float(row["stamp"]) - 100) * 30) for row in rows(out)]


@pytest.mark.compatibility
def test_every_kind_of_bag_gives_the_same_foci(tmp_path, run, out):
    from rosbags.rosbag1 import Writer

    mcap, sqlite = (write_bag(tmp_path / storage, camera(), storage) for storage in ("MCAP", "SQLITE3"))
    with Writer(tmp_path / "old.bag") as bag:
        kind, types = "sensor_msgs/msg/Image", store("ROS2_JAZZY")
        connection = bag.add_connection("/camera/image", kind, typestore=store("ROS1_NOETIC"))
        for at, (_, message) in enumerate(camera()):
            bag.write(connection, 1 + at * 33_000_000, types.cdr_to_ros1(serialize_message(message), kind))
    tables = []
    for source in (mcap, *mcap.glob("*.mcap"), sqlite, *sqlite.glob("*.db3"), tmp_path / "old.bag"):
        assert run(source, "--overwrite")[0] == 0
        tables.append(rows(out))
    assert len(tables) == 5 and len(tables[0]) == 30 and all(table == tables[0] for table in tables)


def test_a_replay_matches_the_live_node(tmp_path, run, out, probe):
    probe.start()
    foci = probe.listen("saliency/focus", PointStamped)
    probe.until(lambda: probe.focus_on(CLIP[0]))
    probe.call("saliency/reset", Trigger)
    foci.clear()
    events = camera()
    for _, message in events:
        probe.show(message)
    probe.until(lambda: len(foci) == len(events))
    run(write_bag(tmp_path / "bag", events))
    np.testing.assert_allclose([point(row) for row in rows(out)], [(f.point.x, f.point.y) for f in foci], atol=0.006)


def test_recorded_steering_is_replayed(tmp_path, run, out):
    events = camera()
    run(write_bag(tmp_path / "plain", events))
    plain = rows(out)
    run(write_bag(tmp_path / "gain", [("/saliency/feedback_gain", Float64(data=-1.0)), *events]), "--overwrite")
    assert rows(out) != plain
    events.insert(10, ("/saliency/top_down", messages.raw(only((350, 370)), "mono8")))
    events.insert(3, ("/saliency/saliency", messages.raw(only((350, 370)), "mono8")))
    assert run(write_bag(tmp_path / "steered", events), "--overwrite")[0] == 0
    assert rows(out)[:10] == plain[:10] and all(point(row)[1] > 150 for row in rows(out)[10:])


def test_several_cameras_are_listed_and_depth_is_refused(tmp_path, run, out):
    depth = ("/depth", messages.raw(np.ones((48, 64), np.uint16), "16UC1"))
    bag = write_bag(tmp_path / "two", [*camera("/left"), *camera("/right")[:4], depth])
    code, errors = run(bag)
    assert code == 1 and "/left\n  /right" in errors and not out.exists()
    code, errors = run(write_bag(tmp_path / "depth", [depth]))
    assert code == 1 and "depth" in errors and not out.exists()
    assert run(bag, "--topic", "/right")[0] == 0 and len(rows(out)) == 4


@pytest.mark.parametrize("encoding", ["cdr", "ros1"])
@pytest.mark.parametrize("options", [{}, {"use_chunking": False}, {"use_statistics": False}], ids=str)
def test_other_topics_never_matter_in_mcap(tmp_path, run, out, encoding, options):
    others = [("/add/_service_event", "acme/srv/Add_Event", "cdr", b"?"), ("/bare", "", "json", b"{}")]
    bag = write_mcap(tmp_path / "bag.mcap", others + stored(SIX, encoding), **options)
    assert run(bag) == (0, "") and stamps(out) == list(range(6))


def test_other_topics_never_matter_in_sqlite_or_ros1(tmp_path, run, out):
    from rosbags.rosbag1 import Writer

    (file,) = write_bag(tmp_path / "bag", [*SIX, ("/other", Float64())], "SQLITE3").glob("*.db3")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE message_definitions SET encoding = 'unknown' WHERE topic_type LIKE '%Float64'")
    with Writer(tmp_path / "old.bag") as bag:
        bag.write(bag.add_connection("/other", "acme/msg/A", msgdef="acme/Lost part", md5sum="0" * 32), 1, b"?")
        connection = bag.add_connection("/camera", IMAGE, typestore=store("ROS1_NOETIC"))
        for at, (*_, data) in enumerate(stored(SIX, "ros1")):
            bag.write(connection, 2 + at, data)
    for source in (file.parent, tmp_path / "old.bag"):
        assert run(source, "--overwrite") == (0, "") and stamps(out) == list(range(6))


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", ["FILE", "MESSAGE"])
def test_a_compressed_bag_and_the_file_inside_it(tmp_path, run, out, storage, compression):
    bag = write_bag(tmp_path / "bag", SIX, storage, compression).rename(tmp_path / "my #1 bag?")
    (file,) = (each for each in bag.iterdir() if each.suffix != ".yaml")
    for source in (bag, file):
        assert run(source, "--overwrite") == (0, "") and stamps(out) == list(range(6))


@pytest.mark.parametrize(
    "piece, content, listed, fault",
    [
        (2, None, True, "bag_2.mcap is missing"),
        (1, None, False, "bag_1.mcap is missing"),
        (2, b"", False, "bag_2.mcap is empty"),
        (0, b"junk", True, "bag_0.mcap is damaged"),
    ],
)
def test_a_bad_piece_is_named_and_the_rest_is_read(tmp_path, run, out, piece, content, listed, fault):
    (bag := tmp_path / "bag").mkdir()
    files = [write_mcap(bag / f"bag_{at}.mcap", stored(SIX[2 * at : 2 * at + 2])) for at in range(3)]
    names = ", ".join(file.name for file in files)
    (bag / "metadata.yaml").write_text(f"rosbag2_bagfile_information: {{relative_file_paths: [{names}]}}" * listed)
    assert run(bag) == (0, "") and stamps(out) == list(range(6))
    files[piece].unlink() if content is None else files[piece].write_bytes(content)
    code, errors = run(bag, "--overwrite")
    assert code == 1 and fault in errors and stamps(out) == [at for at in range(6) if at // 2 != piece]


@pytest.mark.parametrize("name", ["name", "take_2", "rosbag2"])
@pytest.mark.parametrize("first_index", [0, 9])
def test_a_missing_file_of_a_lyrical_bag_without_metadata_is_named(tmp_path, run, out, name, first_index):
    (bag := tmp_path / "bag").mkdir()
    files = [bag / f"{first_index + index}_{name}_2027_01_08-12_{index:02}_{7 * index:02}.mcap" for index in range(3)]
    for index, file in enumerate(files):
        write_mcap(file, stored(SIX[2 * index : 2 * index + 2]))
    assert run(bag) == (0, "") and stamps(out) == list(range(6))
    files[1].unlink()
    code, errors = run(bag, "--overwrite")
    assert code == 1 and f"{first_index + 1}_{name}_*.mcap is missing" in errors and stamps(out) == [0, 1, 4, 5]


def test_a_bad_message_is_named_and_the_rest_is_read(tmp_path, run, out):
    records = stored(SIX)
    records[2] = (*records[2][:3], b"\0\1\0\0")
    code, errors = run(write_mcap(tmp_path / "bag.mcap", records))
    assert code == 1 and "a message on /camera" in errors and stamps(out) == [0, 1, 3, 4, 5]


def test_sqlite_that_was_cut_off_or_never_closed(tmp_path, run, out):
    (file,) = write_bag(tmp_path / "bag", camera(), "SQLITE3").glob("*.db3")
    (tmp_path / "cut.db3").write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    code, errors = run(tmp_path / "cut.db3")
    assert code == 1 and "cut.db3" in errors and 5 < len(rows(out)) < 30
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages SELECT 99, topic_id, timestamp * 9, data FROM messages LIMIT 1")
        shutil.copytree(file.parent, tmp_path / "killed")
    assert run(tmp_path / "killed", "--overwrite")[0] == 0 and len(rows(out)) == 31


def test_the_type_of_every_input_is_known():
    every = [*ports.inputs(["motion"]).values(), *ports.recorded_calls().values(), ports.CAMERA_INFO]
    assert {port.type for port in every} <= known_types("cdr").types.keys()


@pytest.mark.parametrize("node", ["/saliency", "/left/attention"])
def test_a_new_input_is_replayed_and_is_no_camera(tmp_path, run, monkeypatch, node):
    heard = []
    types = {"box": "vision_msgs/msg/Detection2DArray", "box/point": "geometry_msgs/msg/PointStamped", "like": IMAGE}
    table = {name: ports.Port(kind, lambda _, message: heard.append(message)) for name, kind in types.items()}
    monkeypatch.setattr(ports, "inputs", lambda _: table)
    # CDR by hand: a header; one detection, with a header, one hypothesis and its pose, a box and an id.
    boxes = b"\0\1\0\0" + struct.pack(
        "<iII4x I iII4x I I2s2x d344x 5d I2s", 100, 0, 1, 1, 100, 0, 1, 1, 2, b"a", 0.5, 10, 20, 0, 30, 40, 2, b"7"
    )
    data = [boxes, serialize_message(PointStamped(point=Point(x=3.0))), serialize_message(SIX[0][1])]
    steering = [(f"{node}/{name}", kind, "cdr", each) for (name, kind), each in zip(types.items(), data, strict=True)]
    assert run(write_mcap(tmp_path / "bag.mcap", steering + stored(SIX))) == (0, "")
    (box,), place, example = heard[0].detections, heard[1].point, heard[2]
    assert (box.id, box.bbox.center.position.y, box.bbox.size_x, box.results[0].hypothesis.score) == ("7", 20, 30, 0.5)
    assert (place.x, example.width) == (3, 80)


def test_a_mask_of_other_software_is_no_camera_and_is_replayed_only_if_asked(tmp_path, run, out, caplog):
    bag = write_bag(tmp_path / "bag", [("/detector/mask", messages.raw(np.zeros((48, 64), np.uint8), "mono8")), *SIX])
    assert run(bag)[0] == 0 and "--node /detector" in caplog.text and rows(out)[0]["status"] == "focus"
    assert run(bag, "--node", "detector", "--overwrite")[0] == 0 and rows(out)[0]["status"] == "none"
