import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from saliency_ros import Attention, Settings
from saliency_ros.settings.launch_arguments import is_misspelt_parameter
from saliency_ros.settings.parameter_file import read_parameters
from saliency_ros.settings.schema import walk
from saliency_ros.settings.shipped import config_folder
from tools import reference

CLEAN = "/**:\n  ros__parameters:\n    feedback:\n      gain: 1.0\n"
HOLD = Settings().updated({"feedback.gain": 1})


def load(tmp_path, text):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return Settings.from_yaml(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("1.0", "1"),
        CLEAN.replace("1.0", "1e0  # hold"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("/**", "/head/saliency"),
        CLEAN.replace("/**", "renamed"),
        "head:\n  saliency:\n    ros__parameters: {feedback.gain: 1, use_sim_time: true}\n",
        CLEAN.replace("/**", "saliency") + "camera:\n  ros__parameters:\n    fps: 30\n",
    ],
)
def test_parameter_files_as_people_write_them(tmp_path, text):
    assert load(tmp_path, text) == HOLD


@pytest.mark.parametrize(
    "text, reason",
    [
        (CLEAN.replace("1.0", "2"), "feedback.gain is 2, but must be a number from -1 to 1"),
        (CLEAN.replace("1.0", ".nan"), "feedback.gain is nan"),
        (CLEAN.replace("1.0", "true"), "feedback.gain is True"),
        (CLEAN.replace("gain", "gian"), "nearest is 'feedback.gain'"),
        (CLEAN + "      gain: 0.5\n", "line 5 sets feedback.gain to 0.5"),
        (CLEAN.replace("  ros__", "\tros__"), "not valid YAML"),
        ("feedback:\n  gain: 1\n", "ros__parameters"),
        ("# lost in an export\n", "sets no parameters"),
        (CLEAN + "    channels: [achromatic]\n", "front_end integral offers"),
        (CLEAN.replace("/**", "/left/saliency") + CLEAN.replace("/**", "/right/saliency"), "several nodes"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, reason):
    with pytest.raises(ValueError, match=rf"(?s)mine\.yaml.*{reason}"):
        load(tmp_path, text)


def test_default_yaml_holds_the_defaults():
    assert Settings.from_yaml(config_folder() / "default.yaml") == Settings()


@pytest.mark.parametrize("name", ["le_meur", "perreira"])
def test_the_papers_files_use_nothing_learned(name):
    settings = Settings.from_yaml(config_folder() / f"{name}.yaml")
    assert "learned" not in settings.channel_names and settings.fusion.method != "fitted"
    assert settings.fusion.smoothing == settings.motion.smoothing == 0


def test_generated_files_are_current():
    for path, text in reference.files().items():
        assert path.read_text(encoding="utf-8") == text, "run `make reference`"


@pytest.mark.parametrize(
    "program, absent",
    [
        ("from saliency_ros import Attention; Attention()", "rclpy"),
        ("import saliency_ros.offline.replay, saliency_ros.offline.sources", "rclpy"),
        ("from saliency_ros.cli import _parser; _parser().format_help()", "numba"),
    ],
)
def test_what_is_never_imported(program, absent, compiled):
    subprocess.run([sys.executable, "-c", f"{program}; import sys; assert {absent!r} not in sys.modules"], check=True)


def test_a_file_of_version_1_loads_whole_and_says_what_changed(caplog):
    """version_1.yaml has all its parameters, as `ros2 param dump` lays them out."""
    path = Path(__file__).with_name("version_1.yaml")
    stored, loaded = read_parameters(path), {name: value for name, _, value in walk(Settings.from_yaml(path))}
    assert len(stored) == 75 >= len(loaded)
    assert (loaded["dynamics.selector"], loaded["retina.reach"]) == ("prey_per_channel", 0.4)
    for name, value in stored.items():
        if name not in loaded:
            assert name in caplog.text
        elif name != "dynamics.selector":
            assert loaded[name] == (tuple(value) if name == "channels" else value)


@pytest.mark.parametrize(
    "old, new",
    [
        ({"retina.enabled": True}, {"retina.reach": 0.25}),
        ({"retina.enabled": False, "retina.radius": 0.5}, {}),
        ({"retina.radius": 0.5}, {}),
        ({"dynamics.food": "channels"}, {"dynamics.selector": "prey_per_channel"}),
        (
            {"dynamics.food": "channels", "dynamics.selector": "winner_takes_all"},
            {"dynamics.selector": "winner_takes_all"},
        ),
    ],
)
def test_merged_parameters_keep_their_meaning_in_a_file_and_are_refused_live(tmp_path, old, new):
    (path := tmp_path / "stored.yaml").write_text(yaml.dump({"/**": {"ros__parameters": old}}))
    assert Settings.from_yaml(path) == Settings().updated(new)
    with pytest.raises(ValueError, match=f"there is no parameter '{next(iter(old))}'"):
        Attention().update(old)


@pytest.mark.parametrize("name", ["feedbak.gain", "image_transprot", "max-rate", "MAX_RATE", "feedback.gain.1"])
def test_a_misspelt_launch_argument_is_recognized(name):
    assert is_misspelt_parameter(name)


@pytest.mark.parametrize("name", ["depth_module.exposure.1", "depth_module.gain", "enable_motion", "image", "max_rate"])
def test_another_launch_argument_is_not_taken_for_a_misspelling(name):
    assert not is_misspelt_parameter(name)
