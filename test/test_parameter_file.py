"""Parameter files and `-p`, beside what rcl gives a real node."""

import json
import subprocess
import sys

import pytest

from saliency_ros.settings.parameter_file import belongs_to_ros, read_assignment, read_parameters

pytestmark = pytest.mark.compatibility

VALUES = [
    *"-.5 +.5 5. 1e-3 1E3 010 08 0x1F -0 1_000 1:30 0o7 0b1 .inf -.INF inf 2024-01-05 ~ null".split(),  # noqa: SIM905
    *"y n Y N on Off TRUE tRUE '1' \"y\" '' [a,b] [1,2] [y,n]".split(),  # noqa: SIM905
    "!!str 5",
    "a b  # comment",
]
_NODE = """
import json, sys
import rclpy
rclpy.init()
for name, arguments in json.load(sys.stdin):
    space, _, name = name.rpartition("/")
    node = rclpy.create_node(
        name, namespace=space, cli_args=["--ros-args", *arguments], start_parameter_services=False,
        automatically_declare_parameters_from_overrides=True,
    )
    print(json.dumps({name: each.value for name, each in node.get_parameters_by_prefix("").items()}))
    node.destroy_node()
"""


def as_ros_reads(cases):
    """Take pairs of a node's full name and its arguments."""
    done = subprocess.run([sys.executable, "-c", _NODE], input=json.dumps(cases), text=True, stdout=subprocess.PIPE)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    return [{name: value for name, value in each.items() if not belongs_to_ros(name)} for each in found]


def section(node, values):
    return f"{node}:\n  ros__parameters: {{{values}}}\n"


def write(tmp_path, text, name="mine"):
    (tmp_path / f"{name}.yaml").write_text(text)
    return tmp_path / f"{name}.yaml"


def test_values_are_read_as_ros_reads_them(tmp_path):
    lines = "".join(f"    p{at}: {text}\n" for at, text in enumerate(VALUES))
    file = write(tmp_path, f"/**:\n  ros__parameters:\n{lines}")
    assignments = [f"p{at}:={text}" for at, text in enumerate(VALUES)]
    arguments = [word for text in assignments for word in ("-p", text)]
    theirs = as_ros_reads([("/saliency", ["--params-file", str(file)]), ("/saliency", arguments)])
    ours = [read_parameters(file), dict(item for text in assignments for item in read_assignment(text).items())]
    assert json.dumps(ours, sort_keys=True) == json.dumps(theirs, sort_keys=True)  # which tells 1 from 1.0 and true


def test_sections_apply_as_in_ros(tmp_path):
    seed, rate = "seed: 1", "max_rate: 5"
    files = [
        ("/attention", section("/**", "use_sim_time: true") + section("attention", rate)),
        ("/attention", section("/**", seed) + section("attention", rate) + section("camera", "fps: 30")),
        ("/saliency", section("/**", seed) + section("manager", "autostart: false, node_names: [a]")),
        ("/saliency", section("/**", seed) + section("/arm/**", "speed: 2")),
        ("/left/saliency", section("/left/**", seed)),
        ("/left/saliency", section("/left/**", seed) + section("/right/**", rate) + section("left/saliency", seed)),
        ("/left/saliency", section("/left/saliency", seed) + section("/**", "seed: 2") + section("/*", rate)),
        ("/left/saliency", section("/*/saliency", seed) + section("/**/saliency", rate)),
        ("/saliency", "---\n" + section("/**", f"{seed}, {rate}") + "---\n" + section("/**", "seed: 2")),
    ]
    paths = [write(tmp_path, text, at) for at, (_, text) in enumerate(files)]
    cases = [(node, ["--params-file", str(path)]) for (node, _), path in zip(files, paths, strict=True)]
    assert [read_parameters(path) for path in paths] == as_ros_reads(cases)


@pytest.mark.parametrize("first", ["/**", "/right/**", "/right/*"])
def test_sections_for_several_namespaces_need_the_nodes_name(tmp_path, first):
    file = write(tmp_path, section(first, "seed: 1") + section("/left/**", "seed: 2"))
    with pytest.raises(ValueError, match=r"several nodes.*--node"):
        read_parameters(file)
    assert [read_parameters(file, f"/{side}/eye") for side in ("right", "left")] == [{"seed": 1}, {"seed": 2}]


def test_a_robots_shared_parameters_are_passed_over_with_a_word(tmp_path, caplog):
    file = write(tmp_path, section("/**", "robot_name: rover, retina.enabled: y") + section("attention", "max_rate: 5"))
    assert read_parameters(file) == {"retina.enabled": True, "max_rate": 5}
    assert "robot_name" in caplog.text and "/attention is taken" in caplog.text


@pytest.mark.parametrize("values, reason", [("seed: &a 1, max_rate: *a", "alias"), ("seed: ", "seed needs a value")])
def test_what_ros_refuses_is_refused(tmp_path, values, reason):
    with pytest.raises(ValueError, match=f"line 2.*{reason}"):
        read_parameters(write(tmp_path, section("/**", values)))
