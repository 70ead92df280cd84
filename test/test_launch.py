"""The launch file, under `ros2 launch`. These need a full ROS, with the package built."""

import re
import signal
from importlib.util import find_spec

import pytest
import yaml
from sensor_msgs.msg import CompressedImage

from saliency_ros.settings.shipped import config_folder
from tools.rig import messages
from tools.rig.scenes import settings, wall

pytestmark = pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed")
SMALL = wall(size=(64, 48))
CAMERA_ARGUMENTS = ("depth_module.exposure.1", "depth_module.gain", "pointcloud.enable", "enable_motion")


@pytest.fixture
def launch(probe):
    def launch(*arguments):
        command = ("ros2", "launch", "--noninteractive", "saliency_ros", "saliency.launch.py")
        return probe.run([*command, f"namespace:={probe.namespace}", *arguments])

    yield launch
    for process in probe.processes:  # on SIGTERM, launch would leave the node behind
        assert process.stop(signal.SIGINT) == 0


def test_its_own_arguments(probe, launch):
    launch("image:=cam/raw", f"params_file:={config_folder() / 'head.yaml'}", "use_sim_time:=true")
    probe.show(SMALL, "cam/raw")
    assert probe.get("use_sim_time") is True and probe.get("feedback.gain") == settings(file="head").feedback.gain
    assert "ignored" not in probe.log


@pytest.mark.parametrize("sections", [["/**"], ["/**", "{}/saliency"], ["{}/saliency", "/**"]])
def test_the_file_wins_unless_the_argument_is_given(probe, launch, tmp_path, sections):
    values = {"use_sim_time": True, "image_transport": "compressed", "max_rate": 5.0}
    content = {name.format(probe.namespace): {"ros__parameters": dict(values)} for name in sections}
    (tmp_path / "my.yaml").write_text(yaml.dump(content, sort_keys=False))
    launch(f"params_file:={tmp_path / 'my.yaml'}", "max_rate:=10")
    assert {name: probe.get(name) for name in values} == values | {"max_rate": 10}


def test_bad_arguments_are_reported(probe, launch):
    launch("image_transprot:=compressed", "feedbak.gain:=1", "channels:=[]", "map:=of_a_parent_file.yaml")
    probe.show(SMALL)
    assert "nearest is 'image_transport'" in probe.log and "nearest is 'feedback.gain'" in probe.log
    assert "ignored: channels" in probe.log and probe.log.count("Parameter ignored") == 3


@pytest.mark.parametrize("mistake", ["image:=cam/raw", "image:=cam/raw/compressed", "image:=elsewhere"])
def test_its_advice_works_as_typed(probe, launch, mistake):
    probe.publisher("cam/raw/compressed", CompressedImage)
    first = launch(mistake)
    advice = re.findall(r"\S+:=\S+", probe.status(lambda status: ":=" in status.message).message)
    first.stop(signal.SIGINT)
    launch(mistake, *advice)
    assert probe.show(messages.compressed(SMALL), "cam/raw/compressed").width == 320


def test_another_launch_files_arguments_are_not_forwarded(probe, tmp_path):
    declarations = "".join(f'<arg name="{name}" default="1"/>' for name in CAMERA_ARGUMENTS)
    include = '<include file="$(find-pkg-share saliency_ros)/launch/saliency.launch.py"/>'
    (parent := tmp_path / "robot.launch.xml").write_text(f"<launch>{declarations}{include}</launch>")
    arguments = (f"namespace:={probe.namespace}", "max_rate:=100", "feedback.gain.1:={a: [}", "retina.enabled:=true")
    process = probe.run(["ros2", "launch", "--noninteractive", parent, *arguments])
    try:
        probe.show(SMALL)
        assert (probe.get("max_rate"), probe.get("retina.reach")) == (100, 0.25)
        assert probe.log.count("Parameter ignored") == 1 and "no parameter 'feedback.gain.1'" in probe.log
    finally:
        assert process.stop(signal.SIGINT) == 0
