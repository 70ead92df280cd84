"""The topics of a real node, in its own process, over DDS."""

import os

import cv2
import numpy as np
import pytest
from cv_bridge import CvBridge
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from tools.rig import messages
from tools.rig.probe import LATCHED, figures
from tools.rig.scenes import THREE, discs, near, only, peak_of, wall
from tools.rig.soak import soak

PLACE = (450, 130)
LONE, SCENE = discs([PLACE]), discs(THREE)
SMALL = cv2.resize(LONE, (160, 120))
pixels = CvBridge().imgmsg_to_cv2


def one_frame_on_all(probe, heard, picture):
    """Show frames until every list ends with the same frame's message, and return that frame's header."""
    headers = []
    probe.until(
        lambda: headers and all(each and each[-1].header == headers[-1] for each in heard.values()),
        lambda: headers.append(probe.show(picture).header),
    )
    return headers[-1]


@pytest.mark.compatibility
def test_every_output_carries_its_frames_header(probe):
    probe.publisher("camera_info", CameraInfo, LATCHED).publish(messages.camera_info())  # sent once, before the start
    probe.start(parameters={"gaze.distance": 2})
    maps = ["saliency", "interest", "visited", "conspicuity/color", "conspicuity/learned"]
    heard = {name: probe.listen(f"saliency/{name}") for name in (*maps, "conspicuity/motion", "overlay", "fovea/image")}
    others = {"focus": PointStamped, "gaze": PointStamped, "fovea/camera_info": CameraInfo}
    for name, kind in (others | {"overlay/compressed": CompressedImage}).items():
        heard[name] = probe.listen(f"saliency/{name}", kind)
    assert one_frame_on_all(probe, heard, LONE).frame_id == "optical"
    last = {name: each[-1] for name, each in heard.items()}

    focus, gaze, roi = last["focus"].point, last["gaze"].point, last["fovea/camera_info"].roi
    assert near((focus.x, focus.y), PLACE, 20) and focus.z == 0
    for name in maps:
        assert (last[name].encoding, last[name].width, last[name].height) == ("mono8", 320, 240)
        assert near(peak_of(pixels(last[name])), PLACE)
    assert (320 + 500 * gaze.x / gaze.z, 240 + 500 * gaze.y / gaze.z) == pytest.approx((focus.x, focus.y))
    assert np.linalg.norm([gaze.x, gaze.y, gaze.z]) == pytest.approx(2)
    np.testing.assert_array_equal(pixels(last["fovea/image"]), LONE[roi.y_offset :, roi.x_offset :][:224, :224])
    assert list(last["fovea/camera_info"].k) == list(messages.camera_info().k)
    assert pixels(last["overlay"]).shape == LONE.shape
    assert last["overlay/compressed"].format == "bgr8; jpeg compressed bgr8"

    assert probe.set({"maps.encoding": "32FC1", "maps.size": "source"}).successful
    values = pixels(probe.show(LONE))
    assert values.shape == (480, 640) and values.dtype == np.float32
    status = probe.status(lambda status: status.message == "Running", lambda: probe.show(LONE))
    assert status.level == DiagnosticStatus.OK and float(figures(status)["Step time (ms)"]) > 0


def test_regions(probe):
    vision_msgs = pytest.importorskip("vision_msgs.msg", reason="vision_msgs is not installed")
    probe.start()
    heard = {"regions": probe.listen("saliency/regions", vision_msgs.Detection2DArray)}
    one_frame_on_all(probe, heard, SCENE)
    detections = heard["regions"][-1].detections
    centres = [(each.bbox.center.position.x, each.bbox.center.position.y) for each in detections]
    assert all(any(near(centre, place) for centre in centres) for place in THREE)
    assert len({each.id for each in detections}) == 3 and all(each.results[0].hypothesis.score for each in detections)
    one_frame_on_all(probe, heard, wall())
    assert not heard["regions"][-1].detections


def test_steering_topics_and_reset(probe):
    probe.start(parameters={"top_down.timeout": 1000})
    for place in THREE:
        probe.send("saliency/top_down", messages.raw(only(place)[::8, ::8], "mono8"))
        probe.until(lambda place=place: all(near(probe.focus_on(SCENE), place) for _ in range(12)))
    probe.send("saliency/top_down", messages.raw(np.full((4, 4), np.nan, np.float32), "32FC1"))
    probe.until(lambda: "NaN" in probe.log)
    probe.send("saliency/top_down", messages.raw(np.zeros((4, 4), np.float32), "32FC1"))
    probe.until(lambda: probe.focus_on(SCENE) is None)
    assert probe.call("saliency/reset", Trigger).success
    assert probe.focus_on(SCENE)

    probe.send("saliency/top_down/color", probe.show(SCENE))  # its own maps are accepted
    probe.send("saliency/mask", messages.raw(only(THREE[1]), "mono8"))
    probe.until(lambda: all(near(probe.focus_on(SCENE), THREE[1]) for _ in range(12)))
    probe.send("saliency/feedback_gain", Float64(data=-0.5))
    probe.until(lambda: probe.get("feedback.gain") == -0.5)
    assert probe.log.count("refused") == 1
    probe.send("saliency/feedback_gain", Float64(data=3.0))
    probe.until(lambda: "feedback_gain refused" in probe.log)
    assert probe.get("feedback.gain") == -0.5


def test_cameras_come_late_restart_and_change_qos(probe):
    probe.start("-r", "image:=camera/image_raw")
    status = probe.status(lambda status: "nothing publishes" in status.message)
    assert f"{probe.namespace}/camera/image_raw" in status.message and status.message in probe.log
    for qos in (qos_profile_sensor_data, 10, qos_profile_sensor_data):
        probe.publisher("camera/image_raw", qos=qos)
        probe.listen("saliency/saliency").clear()
        assert probe.show(SMALL, "camera/image_raw").width == 320
        probe.unpublish("camera/image_raw")
    probe.until(lambda: probe.node.count_subscribers("camera/camera_info"))


def test_another_nodes_maps_are_not_offered_as_cameras(probe):
    probe.start("-r", "__node:=left")
    probe.show(SMALL, "image", "left/saliency")
    probe.publisher("right_camera")
    probe.start("-r", "image:=misspelt")
    advice = probe.status(lambda status: "misspelt" in status.message and "right_camera" in status.message).message
    assert "/left/" not in advice


def test_compressed_input(probe):
    probe.start("-r", "image:=camera/image_raw")
    probe.publisher("camera/image_raw/compressed", CompressedImage)
    probe.status(lambda status: "image_transport:=compressed" in status.message and "only" in status.message)
    assert probe.set({"image_transport": "compressed"}).successful
    probe.until(lambda: near(probe.focus_on(messages.compressed(LONE), topic="camera/image_raw/compressed"), PLACE))


def test_bad_frames_are_counted_and_time_may_jump_back(probe):
    probe.start()
    before = pixels(probe.show(SMALL))
    broken = messages.image(SMALL)
    broken.height = 500
    for _ in range(5):
        probe.send("image", broken)
        probe.spin(0.05)
        np.testing.assert_array_equal(pixels(probe.show(SMALL)), before)
    probe.status(lambda status: figures(status)["Frames dropped"] == "5")
    assert 1 <= probe.log.count("needs 240000 bytes, but has 57600") < 5
    probe.stamp = 10
    for _ in range(4):
        probe.show(SMALL)
    assert probe.log.count("jumped back") == 1


def test_the_newest_frame_wins_and_losses_are_reported(probe):
    probe.start(parameters={"front_end": "psychovisual", "working_width": 640})
    probe.show(SMALL)
    heard, burst = probe.listen("saliency/saliency"), [messages.image(SMALL, stamp=200 + at / 30) for at in range(100)]
    for message in burst:
        probe.send("image", message)
    probe.until(lambda: heard[-1].header == burst[-1].header)
    assert len(heard) < 50

    def info_alone():
        probe.send("camera_info", messages.camera_info())

    advice = "net.core.rmem_max" if "cyclonedds" in os.environ["RMW_IMPLEMENTATION"] else "fastdds_large_images.xml"
    probe.status(lambda status: advice in status.message, info_alone)


def test_without_calibration_pixels_flow_and_gaze_says_why_once(probe):
    probe.start()
    gazes = probe.listen("saliency/gaze", PointStamped)
    probe.send("camera_info", CameraInfo())
    for _ in range(2):
        probe.status(lambda status: "not calibrated" in status.message, lambda: probe.show(LONE))
    assert near(probe.focus_on(LONE), PLACE) and not gazes
    assert probe.log.count("not calibrated") == 1


def test_two_cameras_keep_apart(probe):
    for side in ("left", "right"):
        probe.start("-r", f"__node:={side}", "-r", f"image:={side}_image", "--params-file", "config/head.yaml")
    for side, place in zip(("left", "right"), THREE, strict=False):
        assert near(peak_of(pixels(probe.show(discs([place]), f"{side}_image", f"{side}/saliency"))), place)


def test_memory_stays_flat_in_a_short_soak(probe):
    megabytes = soak(probe, 1500)
    half = len(megabytes) // 2
    assert np.median(megabytes[half:]) < max(megabytes[:half]) + 5, megabytes


def test_a_reset_clears_the_overlays_focus_trail(probe):
    overlays = probe.listen("saliency/overlay")

    def get_overlay():
        return pixels(probe.show(SCENE, answer="saliency/overlay")).copy()

    probe.start_steered(SCENE)
    probe.until(lambda: overlays, lambda: probe.show(SCENE))
    assert probe.call("saliency/reset", Trigger).success
    first = get_overlay()
    for position in THREE:
        probe.command("saliency/hold/point", messages.point(position))
        assert near(probe.focus_on(SCENE), position)
    assert probe.call("saliency/reset", Trigger).success
    np.testing.assert_array_equal(get_overlay(), first)
