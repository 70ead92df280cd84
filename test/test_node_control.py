"""Parameters, lifecycle, start and exit of a real node."""

import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import psutil
import pytest
import yaml
from lifecycle_msgs.srv import GetState
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rosgraph_msgs.msg import Clock

from saliency_ros import Settings
from saliency_ros.settings import SPECS
from saliency_ros.settings.schema import walk
from saliency_ros.settings.shipped import config_folder
from tools.rig import messages
from tools.rig.probe import figures
from tools.rig.scenes import THREE, discs, near, only, settings, wall

SCENE = discs(THREE)
SMALL = wall(size=(64, 48))


def test_every_setting_is_described(probe):
    probe.start()
    descriptors = probe.call("saliency/describe_parameters", DescribeParameters, names=list(SPECS)).descriptors
    for descriptor, spec in zip(descriptors, SPECS.values(), strict=True):
        ranges = [
            (each.from_value, each.to_value) for each in (*descriptor.floating_point_range, *descriptor.integer_range)
        ]
        assert descriptor.description and descriptor.read_only != spec.live
        assert ranges == ([spec.limits] if spec.limits else [])


@pytest.mark.compatibility
def test_live_parameters(probe, tmp_path):
    probe.start(parameters={"dynamics.noise": 7, "feedbak.gain": 1, "feedback.radius": 1})
    probe.show(SCENE)
    assert "dynamics.noise is 7" in probe.log and "the nearest is 'feedback.gain'" in probe.log
    assert probe.get("feedback.radius") == 1 and probe.set({"feedback.gain": 1}).successful
    for name, value, reason in (
        ("feedback.gain", 5, "is 5, but must be a number from -1 to 1"),
        ("feedback.gain", 5.0, "feedback.gain out of range Min: -1.0, Max: 1.0, value: 5.0"),  # from rclpy
        ("feedback.gain", "x", "is 'x'"),
        ("feedback.gain", True, "is True"),
        ("feedback.gain", float("nan"), "is nan, but must be a number from -1 to 1|Min: -1.0, Max: 1.0, value: nan"),
        ("feedback.gian", 0.0, "nearest is 'feedback.gain'"),
        ("front_end", "psychovisual", "read-only"),
        ("top_down.file", "/no/such.png", "/no/such.png"),
    ):
        outcome = probe.set({name: value})
        assert not outcome.successful and re.search(reason, outcome.reason)
    assert probe.get("feedback.gain") == 1
    for at, place in enumerate(THREE):
        cv2.imwrite(str(tmp_path / f"{at}.png"), only(place))
        assert probe.set({"top_down.file": str(tmp_path / f"{at}.png")}).successful
        probe.until(lambda: probe.focus_on(SCENE))
        assert near(probe.focus_on(SCENE), place)


@pytest.mark.parametrize(
    ("given", "ignored"),
    [
        ({"channels": "[]"}, ["channels"]),
        ({"channels": "[achromatic]", "learned.width": 64}, ["channels", "learned.width"]),
        ({"channels": "[achromatic]", "front_end": "psychovisual", "learned.width": 64, "learned.height": 64}, []),
    ],
)
def test_a_value_that_does_not_fit_the_others_is_named_and_left_out(probe, given, ignored):
    probe.start(parameters=given | {"feedback.gain": 1})
    probe.show(SMALL)
    assert re.findall(r"Parameter ignored: ([\w.]+)", probe.log) == ignored
    for name, value in given.items():
        expected = SPECS[name].default if name in ignored else yaml.safe_load(str(value))
        assert probe.get(name) == (list(expected) if name == "channels" else expected)
    assert probe.get("feedback.gain") == 1


def test_retired_parameters_migrate_at_the_start_and_are_refused_live(probe):
    probe.start(parameters={"retina.enabled": "true", "retina.radius": 0.5, "dynamics.food": "cake"})
    assert probe.get("retina.reach") == 0.5
    assert probe.log.count("are now retina.reach") == 1 and "ignored: dynamics.food is 'cake'" in probe.log
    outcome = probe.set({"retina.enabled": False})
    assert not outcome.successful and "no parameter 'retina.enabled'; the nearest is 'retina.reach'" in outcome.reason
    assert probe.get("retina.reach") == 0.5
    assert "retina.enabled" not in probe.call("saliency/list_parameters", ListParameters).result.names


def test_a_file_of_version_1_loads_and_each_change_is_logged(probe, tmp_path):
    file = tmp_path / "dump.yaml"  # of the node in the probe's namespace
    file.write_text(probe.namespace + Path(__file__).with_name("version_1.yaml").read_text())
    probe.start("--params-file", file)
    for key, _, value in walk(Settings.from_yaml(file)):
        assert probe.get(key) == (list(value) if isinstance(value, tuple) else value)
    assert probe.get("dynamics.selector") == "prey_per_channel" and "ignored" not in probe.log
    for name in ("sensor_noise", "dynamics.motion_bias", "dynamics.food", "regions.extent", "regions.budget", "retina"):
        assert probe.log.count(f"]: {name}") == 1
    assert not probe.set({"sensor_noise": 3.0}).successful


def test_qos_overrides_are_refused(probe):
    name = f"qos_overrides.{probe.namespace}/image.subscription.reliability"
    probe.start(parameters={name: "best_effort"})
    outcome = probe.set({name: "reliable"})
    assert not outcome.successful and "image_reliability" in outcome.reason
    assert f"Parameter ignored: {name}" in probe.log
    assert name not in probe.call("saliency/list_parameters", ListParameters).result.names


def test_simulated_time_is_followed_without_hearing_every_tick(probe):
    probe.start(parameters={"use_sim_time": "true"})
    probe.show(SMALL)
    probe.status()
    clock, listened = probe.publisher("/clock", Clock), 0
    for _ in range(3000):
        clock.publish(Clock(clock=messages.header(77).stamp))
        listened += clock.get_subscription_count()
        time.sleep(0.001)
    assert listened < 600
    probe.until(lambda: probe.listen("/diagnostics")[-1].header.stamp.sec == 77)

    def show_late():
        for _ in range(10):
            probe.stamp = 100 - 1 / 30
            clock.publish(Clock(clock=messages.header(100.5).stamp))
            probe.show(SMALL)
            probe.spin(0.02)

    probe.status(lambda status: figures(status)["Frame age (ms)"] == "500.00", show_late)


@pytest.mark.parametrize("name", sorted(path.stem for path in config_folder().glob("*.yaml")))
def test_ros_and_the_library_read_a_shipped_file_alike(probe, name):
    probe.start("--params-file", config_folder() / f"{name}.yaml")
    for key, _, value in walk(settings(file=name)):
        assert probe.get(key) == (list(value) if isinstance(value, tuple) else value)
    assert "ignored" not in probe.log


def test_a_dump_loads_again(probe, tmp_path):
    first = probe.start()
    assert probe.set({"feedback.gain": 1, "fusion.method": "sum"}).successful
    dump = {name: probe.get(name) for name in probe.call("saliency/list_parameters", ListParameters).result.names}
    (tmp_path / "dump.yaml").write_text(yaml.dump({f"{probe.namespace}/saliency": {"ros__parameters": dump}}))
    first.stop()
    probe.until(lambda: not probe.node.count_publishers("saliency/saliency"))
    probe.start("--params-file", tmp_path / "dump.yaml")
    probe.show(SMALL)
    assert probe.get("fusion.method") == "sum" and "ignored" not in probe.log
    assert Settings.from_yaml(tmp_path / "dump.yaml") == settings({"feedback.gain": 1, "fusion.method": "sum"})


@pytest.mark.compatibility
def test_lifecycle(probe):
    change = probe.change_state
    probe.start(parameters={"autostart": "false"})
    assert probe.call("saliency/get_state", GetState).current_state.label == "unconfigured"
    assert not change("ACTIVATE")
    for _ in range(2):
        assert change("CONFIGURE") and change("ACTIVATE")
        probe.listen("saliency/saliency").clear()
        probe.show(SMALL)
        assert change("DEACTIVATE")
        probe.status(lambda status: status.message == "Not active")
        assert not probe.node.count_subscribers("image")
        assert change("CLEANUP")
        probe.until(lambda: not probe.node.count_publishers("saliency/saliency"))
    assert change("UNCONFIGURED_SHUTDOWN")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("state", ["compiling", "idle", "busy"])
def test_a_signal_ends_it_cleanly(probe, tmp_path, number, state):
    process = probe.start(env={"NUMBA_CACHE_DIR": str(tmp_path)} if state == "compiling" else {})
    if state == "compiling":
        probe.until(lambda: any(tmp_path.rglob("*.nbi")))
    else:
        probe.show(SMALL)
    for at in range(20 * (state == "busy")):
        probe.send("image", messages.image(SCENE, stamp=200 + at))
    assert process.stop(number) == 0


@pytest.mark.parametrize("fault", ["cut short", "unwritable"])
def test_it_starts_whatever_became_of_the_cache(probe, tmp_path, fault):
    import saliency_ros

    package = shutil.copytree(Path(saliency_ros.__file__).parent, tmp_path / "saliency_ros")
    cache_files = sorted(package.rglob(f"*.py{sys.version_info.major}{sys.version_info.minor}*.nb[ic]"))
    if fault == "cut short" and not cache_files:
        pytest.skip("numba's cache is not in the package's directory")
    for index, path in enumerate(cache_files):
        path.write_bytes(path.read_bytes()[: 40 * (index % 3) or None])
    if fault == "unwritable":  # a file in the folder's place stops even root
        for folder in [path.parent for path in package.rglob("__init__.py")]:
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
            (folder / "__pycache__").touch()
    program = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from saliency_ros.ros.main import main; main()"
    environment = {"XDG_CACHE_HOME": "/dev/null/cache", "NUMBA_CACHE_DIR": ""}
    probe.wait_for_compilation(probe.start(command=(sys.executable, "-c", program), env=environment))
    assert probe.show(SMALL).width == 320
    if fault == "cut short":
        assert min(path.stat().st_size for path in package.rglob("imaging/__pycache__/pooling.*.nb[ic]")) > 80


@pytest.mark.parametrize("arguments", [("-p", "learned.file:=/no/such"), ("--params-file", "/no/such")])
def test_a_missing_file_stops_the_start_with_a_message(probe, arguments):
    process = probe.start(*arguments)
    assert process.popen.wait(60) == 1 and "/no/such" in process.log.partition("cannot start")[2]


def test_one_thread_computes(probe):
    process = psutil.Process(probe.start(parameters={"front_end": "psychovisual"}).popen.pid)
    for _ in range(150):
        probe.show(SMALL)
    busiest, second = sorted((thread.user_time for thread in process.threads()), reverse=True)[:2]
    assert second < 0.1 * busiest


@pytest.mark.parametrize("more", [[], ["--head"]])
def test_the_demo_ends_by_itself_with_its_pictures(tmp_path, compiled, more):
    command = [sys.executable, "-m", "saliency_ros.cli", "demo", "--seconds", "1", "--out", tmp_path, *more]
    assert "30 frames sent" in subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout
    assert cv2.imread(str(tmp_path / "overlay.png")).shape == (480, 640, 3)
    assert cv2.VideoCapture(str(tmp_path / "overlay.mp4")).read()[0]
