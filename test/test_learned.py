from pathlib import Path

import cv2
import numpy as np
import pytest

from saliency_ros import Attention
from saliency_ros.network.shipped import WEIGHTS
from tools.rig.scenes import FACE, near, noisy, peak_of, photo, settings, texture, watch

pytestmark = pytest.mark.compatibility

HERE = Path(__file__).parent


def cluttered():
    picture = photo().copy()
    blocks = np.random.default_rng(0).integers(0, 256, (40, 20, 3), np.uint8)
    picture[:, :240] = cv2.resize(blocks, (240, 480), interpolation=cv2.INTER_NEAREST)
    return picture


@pytest.mark.parametrize(
    "frame, face",
    [
        (cluttered(), FACE),
        (cv2.cvtColor(cluttered(), cv2.COLOR_BGR2GRAY), FACE),
        (next(noisy(cluttered() // 7, 3)), FACE),
        (cluttered()[:, 290:570], (FACE[0] - 290, FACE[1])),
        (cluttered()[80:330], (FACE[0], FACE[1] - 80)),
    ],
    ids=["colour", "grey", "dim and noisy", "portrait", "wide"],
)
def test_a_face_beats_clutter(frame, face):
    assert near(peak_of(watch(frame, 1)[0].saliency, frame.shape[1::-1]), face, 55)


def test_the_weights_are_small():
    assert 0 < sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 5e6


def test_a_users_network_is_used():
    """redness.onnx is one 8x8 convolution that takes blue from red."""
    picture = photo().copy()
    picture[380:440, 80:140] = (0, 0, 255)
    learned = watch(picture, 1, {"learned.file": str(HERE / "redness.onnx")})[0].channels["learned"]
    assert near(peak_of(learned), (110, 410))


@pytest.mark.parametrize(
    "content", [None, b"", b"not a network", (WEIGHTS / "1_down8.onnx").read_bytes()[:5000]], ids=range(4)
)
def test_a_bad_network_file_is_named(tmp_path, content):
    path = tmp_path / "mine.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ValueError, match=r"learned\.file.*mine\.onnx"):
        Attention(settings({"learned.file": str(path)}))


@pytest.mark.parametrize("rate, interval", [(30, 12), (30, 1), (5, 12)])
def test_the_network_looks_again_while_the_camera_turns(rate, interval):
    """The face comes into view without moving by itself, so only a later run can find it."""
    scene = np.hstack([texture(), texture(seed=1)])
    scene[110:366, 700:956] = photo()[90:346, 300:556]
    turns = np.minimum(20 * np.arange(24 + rate), 480)
    last = watch((scene[:, x : x + 640] for x in turns), changes={"learned.interval": interval}, rate=rate)[-1]
    assert near(peak_of(last.channels["learned"]), (FACE[0] - 80, FACE[1] + 20), 55) and last.regions


def test_the_channel_has_a_fixed_scale():
    bare, face = (watch(picture, 1)[0].channels["learned"].max() for picture in (texture(), photo()))
    assert bare < 0.2 and face > 0.6


def test_working_ahead_changes_no_result():
    plain, eager = Attention(), Attention()
    for at, stamp in enumerate(np.cumsum(np.random.default_rng(0).choice([0.02, 0.033, 0.1], 40))):
        one, other = (each.step(np.roll(photo(), 5 * at, 1), stamp) for each in (plain, eager))
        eager.work_ahead()
        assert (one.focus, one.regions) == (other.focus, other.regions)
        np.testing.assert_array_equal(one.saliency, other.saliency)
