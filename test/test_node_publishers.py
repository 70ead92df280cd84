"""A real node among awkward publishers: latched, short-lived, doubled or dead."""

import subprocess
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Float64

from saliency_ros.runtime.ports import COMMANDS
from tools.rig import messages
from tools.rig.probe import LATCHED
from tools.rig.scenes import THREE, discs, near, only, wall

SCENE, SMALL = discs(THREE), wall(size=(64, 48))
GAIN = "saliency/feedback_gain"
WITH_MORE_PORTS = """
from saliency_ros.runtime import ports
shipped = ports.inputs
ports.inputs = lambda channels: shipped(channels) | {
    "order": ports.Port(
        "geometry_msgs/msg/PointStamped", lambda _, m: print(f"<{m.point.x:.0f}>", flush=True), ports.COMMANDS
    ),
    "exotic": ports.Port("absent_msgs/msg/Thing", print),
}
from saliency_ros.ros.main import main
main()
"""


@pytest.mark.parametrize("idle", [10, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_a_latched_mask_applies_beside_an_idle_publisher(probe, idle):
    probe.node.create_publisher(Image, "saliency/mask", idle)
    probe.publisher("saliency/mask", qos=LATCHED).publish(messages.raw(only(THREE[1]), "mono8"))
    probe.start()
    probe.until(lambda: sum(probe.show(discs(THREE[:1])).data) == 0)
    assert near(probe.focus_on(SCENE), THREE[1])


@pytest.mark.parametrize("passing", [10, qos_profile_sensor_data, LATCHED], ids=["reliable", "best effort", "latched"])
def test_the_newest_gain_stays_when_its_publisher_leaves(probe, passing):
    probe.node.create_publisher(Float64, GAIN, LATCHED).publish(Float64(data=-1.0))
    probe.start()
    probe.until(lambda: probe.get("feedback.gain") == -1)
    probe.publisher(GAIN, Float64, passing)
    probe.until(lambda: probe.get("feedback.gain") == 1, lambda: probe.send(GAIN, Float64(data=1.0)))
    probe.unpublish(GAIN)
    probe.spin(1)
    assert probe.get("feedback.gain") == 1
    assert probe.change_state("DEACTIVATE") and probe.change_state("ACTIVATE")
    probe.spin(1)
    assert probe.get("feedback.gain") == 1


@pytest.mark.compatibility
def test_a_new_port_is_one_row_and_its_commands_come_once_each_and_in_order(probe):
    def order(number):
        message = PointStamped()
        message.point.x = float(number)
        return message

    latched = probe.node.create_publisher(PointStamped, "saliency/order", LATCHED)
    latched.publish(order(0))
    probe.start(command=(sys.executable, "-c", WITH_MORE_PORTS))
    probe.until(lambda: "<0>" in probe.log)
    latched.publish(order(1))  # both of the node's subscriptions bring this one
    probe.until(lambda: "<1>" in probe.log)
    volatile = probe.publisher("saliency/order", PointStamped, COMMANDS)
    probe.until(volatile.get_subscription_count)
    with probe.keeping_busy():
        for number in range(2, 50):
            volatile.publish(order(number))
    probe.until(lambda: "<49>" in probe.log)
    assert [line for line in probe.log.splitlines() if line.startswith("<")] == [f"<{at}>" for at in range(50)]
    assert all(probe.change_state(name) for name in ("DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE"))
    assert probe.log.count("~/exotic is off, since absent_msgs is not installed") == 1


@pytest.mark.parametrize(
    ("publishers", "apart", "frame_id"),
    [(2, 0.01, "optical"), (2, -0.1, "optical"), (2, 5000, "optical"), (1, 5000, "optical"), (1, 0.01, "other")],
)
def test_two_cameras_on_one_topic_give_one_warning(probe, publishers, apart, frame_id):
    first = probe.publisher("image")
    second = probe.node.create_publisher(Image, "image", 10) if publishers == 2 else first
    probe.start()
    probe.status(lambda status: status.level == DiagnosticStatus.OK, lambda: probe.show(SMALL))
    start = len(probe.log)

    def both():
        for _ in range(3):
            probe.show(SMALL)
            message = messages.image(SMALL, stamp=probe.stamp + apart)
            message.header.frame_id = frame_id
            second.publish(message)
            probe.spin(0.03)

    status = probe.status(lambda status: "more than one camera" in status.message, both)
    assert ("2 publishers" in status.message) == (publishers == 2)
    for _ in range(2):
        assert probe.status(retry=both).level == DiagnosticStatus.WARN
    log = probe.log[start:]
    assert log.count("[WARN]") == 1 and status.message in log and log.count("jumped back") <= 1, log
    probe.status(lambda status: status.level == DiagnosticStatus.OK, lambda: probe.show(SMALL))


def test_a_looping_bag_is_one_camera(probe):
    probe.start()
    for _ in range(5):
        probe.stamp = 100
        for _ in range(15):
            probe.show(SMALL)
    assert probe.log.count("jumped back") == 4
    assert "camera" not in probe.status(retry=lambda: probe.show(SMALL)).message


def test_a_dead_camera_is_an_error_until_it_is_back(probe):
    probe.start()
    probe.show(SMALL)
    probe.unpublish("image")
    assert "No frames" in probe.status(lambda status: status.level == DiagnosticStatus.ERROR).message
    probe.status(lambda status: status.level == DiagnosticStatus.OK, lambda: probe.show(SMALL))


def test_checked_fields_do_not_make_python_look_at_each_byte(monkeypatch):
    program = """
import cProfile, pstats, numpy
from std_msgs.msg import Header
from saliency_ros.ros.messages import image_message
picture = numpy.random.default_rng(0).integers(0, 256, (480, 640, 3), numpy.uint8)
with cProfile.Profile() as profile:
    message = image_message(picture, Header())
assert (bytes(message.data), message.height, message.step) == (picture.tobytes(), 480, 1920)
assert pstats.Stats(profile).total_calls < picture.size / 50
"""
    monkeypatch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_an_idle_publisher_is_no_second_camera(probe):
    probe.node.create_publisher(Image, "image", 10)
    probe.start()
    for _ in range(20):
        probe.show(SMALL)
    assert probe.status(retry=lambda: probe.show(SMALL)).level == DiagnosticStatus.OK
    assert "more than one camera" not in probe.log
