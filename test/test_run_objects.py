"""Objects and activity in the results of `saliency run`, and the messages that bear on them."""

import csv
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from rclpy.serialization import serialize_message
from recordings import camera, out_fixture, point, rows, run_fixture, store, write_bag, write_video  # noqa: F401
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import Trigger

from saliency_ros import Attention, Region, Settings
from saliency_ros.imaging.encodings import FrameReader, read_crop
from saliency_ros.runtime.overlay import Overlay, region_states
from saliency_ros.runtime.session import Session
from tools.rig import messages
from tools.rig.probe import LATCHED
from tools.rig.scenes import THREE, discs, near, texture


def test_regions_and_activity_are_written(tmp_path, run, out):
    clip = [texture()] * 15 + [discs([(100 + 6 * at, 200)], on=texture()) for at in range(15)]
    assert run(write_video(tmp_path / "clip.mp4", clip))[0] == 0
    activity = [float(row["activity"]) for row in rows(out)]
    assert max(activity[:15]) < 0.1 <= min(activity[20:])
    with (out / "regions.csv").open() as table:
        assert next(table) == "frame,id,x,y,width,height,score,motion,novelty,match\n"
        _, _, x, y, width, height, score, motion, _, match = next(
            map(float, row) for row in csv.reader(table) if row[0] == "29"
        )
    assert near((x + width / 2, y + height / 2), (184, 200), 15) and score > 0 and motion >= 0.1 and match == 0


def test_the_overlay_tells_each_state_apart():
    attention = Attention()
    attention.step(discs(THREE), 0)
    attention.hold(THREE[1])
    result = attention.step(discs(THREE), 1 / 30)
    assert [region_states(each, result) for each in result.regions] == [["held"], [], []]
    colours = set()
    for scores, states in (
        ((0, 0, 0), []),
        ((0.2, 0.2, 0), ["moving"]),
        ((0, 0.2, 0), ["new"]),
        ((0, 0, 1), ["found"]),
    ):
        region = Region(20, 300, 60, 60, 0.5, 9, *scores)
        alone = replace(result, regions=[region])
        assert region_states(region, alone) == states
        colours.add(tuple(Overlay().draw(alone)[330, 20]))
    assert len(colours) == 4
    assert (Overlay().draw(result) != Overlay().draw(replace(result, activity=0.5))).any()


@pytest.mark.parametrize("side", [4, 700])
@pytest.mark.parametrize("encoding", messages.ENCODINGS)
def test_an_example_comes_whole_in_any_encoding(encoding, side):
    picture = np.full((side, side, 3), (40, 90, 220), np.uint8)
    crop = read_crop(messages.image(picture, encoding, padding=3), None)
    expected = picture if crop.ndim == 3 else messages.samples(picture, "mono8")
    np.testing.assert_allclose(crop.astype(int), expected, atol=3)


def test_a_16_bit_example_is_mapped_as_the_camera_is():
    thermal = 8000 + messages.samples(discs(THREE, on=texture()), "mono8").astype(np.uint16)
    frame = messages.raw(thermal, "mono16")
    crop = read_crop(messages.raw(thermal[120:180, 470:530], "mono16"), FrameReader(320).read(frame).window)
    np.testing.assert_array_equal(crop, FrameReader(320).read(frame).full()[120:180, 470:530])


def test_a_turned_box_is_enclosed(monkeypatch):
    session, held = Session(Settings()), []
    monkeypatch.setattr(session.attention, "hold", lambda target, _: held.append(target))
    centre = SimpleNamespace(position=SimpleNamespace(x=100, y=50), theta=np.pi / 2)
    detection = SimpleNamespace(bbox=SimpleNamespace(center=centre, size_x=40, size_y=10))
    session.hold(SimpleNamespace(header=messages.header(0), detections=[detection]))
    assert held == [pytest.approx((95, 30, 10, 40))]


@pytest.mark.parametrize("kind", ["raw", "compressed", "ros1"])
def test_the_cameras_own_calibration_reaches_the_model(tmp_path, run, monkeypatch, kind):
    from rosbags.rosbag1 import Writer

    given = []
    monkeypatch.setattr(Attention, "set_focal_length", lambda _, pixels: given.append(pixels))
    frames = camera()[:3]
    if kind == "compressed":
        frames = [("/camera/image/compressed", messages.compressed(texture()[:240, :320]))] * 3
    binned = messages.camera_info(focal=700, binning_x=2, binning_y=2)
    events = [("/camera/camera_info", binned), ("/other/camera_info", messages.camera_info((320, 240))), *frames]
    if kind == "ros1":
        with Writer(bag := tmp_path / "old.bag") as writer:
            connections = {}
            for at, (topic, message) in enumerate(events):
                name = f"sensor_msgs/msg/{type(message).__name__}"
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, name, typestore=store("ROS1_NOETIC"))
                writer.write(
                    connections[topic], 1 + at, store("ROS2_JAZZY").cdr_to_ros1(serialize_message(message), name)
                )
    else:
        bag = write_bag(tmp_path / "bag", events)
    assert run(bag) == (0, "") and given[-1] == 350


def test_a_steered_replay_matches_the_live_node(probe, tmp_path, run, out):
    def scene(at):
        return discs([(x + 3 * at, y) for x, y in THREE], on=texture(-3 * at))

    script = {
        3: ("saliency/ignore/point", messages.point((139, 140))),
        10: ("saliency/hold/point", messages.point((320, 370), messages.header(200 + 1 / 30))),
        20: ("saliency/search", messages.image(scene(0)[120:180, 470:530], "yuyv")),
        25: ("saliency/ignore/point", messages.point((395, 370))),
        45: ("saliency/hold/point", messages.point((9999, 0))),
    }
    with suppress(ImportError):
        script[50] = ("saliency/hold", messages.detections([(445, 345, 50, 50)]))
        script[55] = ("saliency/ignore", messages.detections([(460, 345, 50, 50)]))
    calls = []
    if hasattr(Trigger, "Event"):  # from Jazzy on
        calls = probe.listen("saliency/release/_service_event", Trigger.Event)
    events = [("camera_info", messages.camera_info(focal=300))]
    probe.publisher("camera_info", CameraInfo, LATCHED).publish(events[0][1])
    probe.start_steered(scene(0))
    probe.stamp, live = 200, []
    for at in range(65):
        if at in script:
            probe.command(*script[at])
            events.append(script[at])
        if at == 35 and hasattr(Trigger, "Event"):
            probe.call("saliency/release", Trigger)
            probe.until(lambda: len(calls) == 2)
            events += [("saliency/release/_service_event", each) for each in calls]
        events.append(("image", messages.image(scene(at))))
        live.append(probe.focus_on(events[-1][1]) or (np.nan, np.nan))
    for storage in ("MCAP", "SQLITE3"):
        bag = write_bag(tmp_path / storage, [(f"/{topic}", message) for topic, message in events], storage)
        code, errors = run(bag, "--overwrite")
        assert code == 0 and errors.count("Refused") == 1 and "/saliency/hold/point" in errors
        np.testing.assert_allclose([point(row) if row["x"] else (np.nan,) * 2 for row in rows(out)], live, atol=0.006)
