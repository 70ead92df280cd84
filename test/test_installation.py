"""The README's steps for a robot, CI's pins and the shipped DDS profile agree, and are safe."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def get_install_steps(distro):
    """Return the README's first shell block after a distribution's heading."""
    return re.search(rf"^### {distro}\b.*?```bash\n(.*?)```", README, re.MULTILINE | re.DOTALL | re.IGNORECASE)[1]


@pytest.mark.parametrize(("distro", "numpy_major"), [("humble", 1), ("jazzy", 1), ("lyrical", 2)])
def test_ci_has_the_very_versions_that_the_readme_installs(distro, numpy_major):
    lines = re.findall(r"pip install --user (.*)", get_install_steps(distro))
    installed = {word for line in lines for word in line.split() if not word.startswith("-")}
    assert installed <= set((ROOT / f".ci/{distro}.txt").read_text().splitlines())
    assert lines and all(f"numpy=={numpy_major}." in line for line in lines)
    assert f"-r .ci/{distro}.txt" in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("distro", ["humble", "jazzy", "lyrical"])
@pytest.mark.parametrize(("distribution", "is_kept"), [("onnxruntime_gpu", True), ("onnx", False)])
def test_the_readme_keeps_a_build_of_onnxruntime_that_is_present(tmp_path, distro, distribution, is_kept):
    (metadata := tmp_path / f"{distribution}-1.0.dist-info/METADATA").parent.mkdir()
    metadata.write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n")
    (line,) = [line for line in get_install_steps(distro).splitlines() if "onnxruntime==" in line]
    command = line.replace("pip list", f"{sys.executable} -m pip list --path {tmp_path}").replace("pip install", "echo")
    output = subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout
    assert ("onnxruntime==" not in output) == is_kept


def test_package_xml_declares_the_commands_of_the_readme():
    declared = {element.text for element in ElementTree.parse(ROOT / "package.xml").iterfind("exec_depend")}
    assert {"python3-pip", "ros2launch", "ros2run"} <= declared


def test_the_recording_command_is_given_with_and_without_the_topics_option():
    commands = re.findall(r"^ros2 bag record .*", (ROOT / "docs/activity.md").read_text(), re.MULTILINE)
    assert {"--topics" in command for command in commands} == {True, False}


def test_rosdep_installs_nothing_through_pip_which_could_replace_numpy():
    elements = ElementTree.parse(ROOT / "package.xml").getroot()
    by_pip = [element for element in elements if re.fullmatch(r"python3-.+-pip", element.text)]
    assert by_pip
    for element in by_pip:
        assert element.get("condition") == "$ROS_DISTRO != humble"
        for distro in ("jazzy", "lyrical"):
            assert element.text in re.search(r'--skip-keys "(.*)"', get_install_steps(distro))[1].split()


def test_the_dds_profile_leaves_the_network_to_ros():
    """For ROS_LOCALHOST_ONLY, Humble switches off the built-in transports and keeps those of a profile."""
    profile = ElementTree.parse(ROOT / "config/fastdds_large_images.xml")
    assert [each.text for each in profile.iterfind(".//{*}transport_descriptor/{*}type")] == ["SHM"]
    assert profile.findtext(".//{*}useBuiltinTransports") == "true"


@pytest.mark.parametrize("tool", ["benchmarks", "experiments.defaults", "experiments.papers"])
def test_the_makefiles_tools_still_fit_the_package(tool):
    assert f"tools.{tool}" in (ROOT / "Makefile").read_text()
    assert subprocess.run([sys.executable, "-m", f"tools.{tool}", "--help"], cwd=ROOT).returncode == 0


@pytest.mark.compatibility
def test_ros_reads_the_profile_from_the_variable_that_we_name(tmp_path):
    """Only a profile that is read can be complained of."""
    if "fastrtps" not in os.environ["RMW_IMPLEMENTATION"]:
        pytest.skip("Fast DDS is not installed")
    broken = tmp_path / "broken.xml"
    broken.write_text("<dds")
    script = f"""
import os, rclpy
from saliency_ros.ros.middleware import get_profile_setting
os.environ[get_profile_setting()[0]] = {str(broken)!r}
rclpy.init()
rclpy.create_node("reader")
"""
    said = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert str(broken) in said.stdout and "deprecated" not in said.stdout
