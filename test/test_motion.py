import numpy as np
import pytest

from saliency_ros.channels.motion.le_meur import motion_contrast
from saliency_ros.imaging.encodings import FrameReader
from saliency_ros.motion.flow import Flow, FlowMeter
from tools.rig.scenes import discs, near, noisy, peak_of, photo, texture, value_at, wall, watch, with_patch

pytestmark = pytest.mark.compatibility


def flow_between(*pictures):
    meter, reader = FlowMeter(), FrameReader(320)
    return [meter.measure(reader.read(picture), 1.5, None, True) for picture in pictures][-1]


@pytest.mark.parametrize("x, y", [(0.6, 0), (5, -3), (-41, 17)])
def test_the_camera_shift_is_found_to_below_a_pixel(x, y):
    assert flow_between(texture(), texture(x, y)).camera[:, 0] == pytest.approx((y / 2, x / 2), abs=0.1)


def test_zoom_and_roll_are_found_beside_a_large_mover():
    flow = flow_between(with_patch(texture(), 300, 240, 220), with_patch(texture(zoom=1.02, roll=1), 316, 240, 220))
    np.testing.assert_allclose(flow.camera[:, 1:3], [[-0.0198, -0.0171], [0.0171, -0.0198]], atol=0.002)


@pytest.mark.parametrize("step", [{"x": 3}, {"x": 25, "y": 4}, {"roll": 0.7}])
def test_a_turning_camera_does_not_light_up_the_background(step):
    results = watch(texture(**{name: at * each for name, each in step.items()}) for at in range(10))
    assert max(result.channels["motion"].max() for result in results) < 0.05


def test_a_target_that_the_camera_tracks_is_the_mover():
    result = watch(with_patch(texture(6 * at), 400, 200) for at in range(8))[-1]
    assert near(peak_of(result.channels["motion"]), (400, 200), 50)
    assert near(peak_of(result.saliency), (400, 200), 55)


def test_an_object_before_a_plain_wall_moves_itself():
    result = watch(discs([(200 + 6 * at, 200)]) for at in range(8))[-1]
    assert result.channels["motion"].max() > 0.2


def test_speed_does_not_depend_on_the_frame_rate():
    slow, fast = (
        watch((with_patch(texture(), 200 + at * 120 / rate, 200) for at in range(rate)), rate=rate)[-1]
        for rate in (15, 60)
    )
    assert slow.channels["motion"].max() == pytest.approx(fast.channels["motion"].max(), rel=0.2)


def test_the_median_weakens_motion_where_everything_moves():
    relative = np.zeros((2, 9, 9), np.float32)
    relative[0] = 4  # cells: one degree in a frame of the paper
    flow = Flow(np.zeros((2, 4)), 0 * relative, relative, relative, None, None, None, 0, 0)
    assert motion_contrast(flow, 1 / 25, 32, 50)[4, 4] == pytest.approx(0.5 / (1 + 1))


@pytest.mark.parametrize(
    "before, after",
    [
        (photo() // 3, photo()),
        (texture() // 2, texture()),
        (texture(), texture(seed=1)),
        (texture(), photo()),
        (wall(0), photo()),
        (photo(), wall(255)),
    ],
    ids=["light on", "light on texture", "cut", "cut to a photo", "from black", "to white"],
)
def test_no_burst_of_false_motion(before, after):
    frames = [*watch_frames(before), *watch_frames(after)]
    assert max(result.channels["motion"].max() for result in watch(frames)) < 0.1


def watch_frames(picture):
    frames = noisy(picture, 2)
    return [next(frames) for _ in range(3)]


def test_memory_stays_on_the_scene_while_the_camera_turns():
    frames = [discs([(500 - 8 * at, 240)], on=texture(8 * at)) for at in range(40)]
    results = watch(frames, changes={"feedback.gain": 1, "feedback.forgetting": 1})
    assert near(results[-1].focus, (188, 240))
    assert value_at(results[-1].visited, (188, 240)) > 0.8
    assert value_at(results[-1].visited, (500, 240)) < 0.1


def test_a_dwelling_focus_follows_its_mover():
    frames = (discs([(100 + 7 * at, 150), (500, 380)], on=texture()) for at in range(50))
    results = watch(frames, changes={"focus.min_dwell": 5})
    assert all(near(results[at].focus, (100 + 7 * at, 150)) for at in range(1, 50))
