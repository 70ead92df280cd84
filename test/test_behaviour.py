"""What the default settings do on scenes with known answers."""

import numpy as np
import pytest

from saliency_ros import Attention
from saliency_ros.evaluation.scanpaths import fixation_seconds, scanpath
from tools.rig import scenes
from tools.rig.scenes import ODD, THREE, discs, near, noisy, peak_of, share_on, wall, watch

PSYCHOVISUAL = {"front_end": "psychovisual", "channels": ["spatial", "motion"], "fusion.method": "coherent"}
INTEGRAL = {"channels": ["spatial", "motion"]}


@pytest.mark.parametrize("gain", [-1, 0, 1])
@pytest.mark.parametrize("place", [(320, 240), (60, 420)])
def test_a_lone_object_keeps_the_focus(place, gain):
    assert share_on(watch(noisy(discs([place]), 2), 150, {"feedback.gain": gain}), place) >= 0.9


@pytest.mark.parametrize("level, sigma", [(0, 0), (255, 0), (128, 0), (128, 2), (12, 2)])
@pytest.mark.parametrize("size", [(640, 480), (160, 120)])
@pytest.mark.parametrize("file", ["default", "le_meur"])
def test_a_blank_wall_gives_nothing(level, sigma, size, file):
    for result in watch(noisy(wall(level, size), sigma), 12, attention=Attention(scenes.settings(file=file))):
        assert result.focus is None and result.regions == []
        assert all(np.isfinite(values).all() for values in result.maps.values())


def test_shading_on_a_wall_is_no_target():
    shaded = (wall(100) + np.linspace(0, 50, 640)[:, None]).astype(np.uint8)
    assert not any(result.focus for result in watch(noisy(shaded, 2), 12))


@pytest.mark.parametrize("level", [108, 148])
def test_a_faint_spot_in_noise_is_found(level):
    spot = discs([(400, 150)], [(level,) * 3], radius=15)
    assert share_on(watch(noisy(spot, 2), 40), (400, 150)) >= 0.9


def shares_of_three(gain, seed=0):
    results = watch(discs(THREE), 450, {"feedback.gain": gain, "seed": seed})
    return np.array([share_on(results, place) for place in THREE])


@pytest.mark.parametrize("seed", [0, 1])
def test_gain_decides_how_three_objects_share_the_focus(seed):
    explore, neutral, hold = (shares_of_three(gain, seed) for gain in (-1, 0, 1))
    assert neutral.min() > 0.03 and neutral.sum() > 0.95
    assert hold.max() > 0.95
    assert explore.std() < neutral.std()


def test_fixations_last_as_long_at_any_frame_rate():
    picture = discs(THREE, radius=13, on=wall(size=(640, 480)))
    seconds = [
        fixation_seconds(scanpath(scenes.settings(), [picture] * 20 * rate, rate), (640, 480), rate)
        for rate in (10, 30, 60)
    ]
    assert max(seconds) < 1.4 * min(seconds)


@pytest.mark.parametrize("changes", [{}, INTEGRAL, PSYCHOVISUAL], ids=["default", "integral", "psychovisual"])
@pytest.mark.parametrize("kind", ["colour", "orientation", "motion"])
def test_pop_out(kind, changes):
    shifts = range(-14, 1, 2) if kind == "motion" else [0]
    result = watch((scenes.search_array(kind, shift) for shift in shifts), changes=changes)[-1]
    assert near(peak_of(result.saliency), ODD)


def test_a_seed_repeats_exactly_and_another_differs():
    first, again, other = ([each.focus for each in watch(discs(THREE), 120, {"seed": seed})] for seed in (3, 3, 4))
    assert first == again != other


def test_reset_gives_a_fresh_start():
    attention = Attention()
    first = [each.focus for each in watch(discs(THREE), 60, attention=attention)]
    attention.reset()
    assert [each.focus for each in watch(discs(THREE), 60, attention=attention)] == first


def test_a_result_outlives_later_steps_and_its_frame():
    attention, picture = Attention(), discs(THREE)
    result = attention.step(picture, 0)
    before = {name: values.copy() for name, values in result.maps.items()}
    picture[:] = 0
    watch(scenes.photo(), 5, attention=attention, start=1)
    for name, values in result.maps.items():
        assert values.dtype == np.float32 and values.shape == (30, 40) and 0 <= values.min() <= values.max() <= 1
        np.testing.assert_array_equal(values, before[name])


def test_channels_keep_one_scale_between_frames():
    faint, strong = (watch(discs([(320, 240)], [(level,) * 3]), 1)[0] for level in (148, 250))
    assert 0 < 2 * faint.channels["intensity"].max() < strong.channels["intensity"].max()
    assert faint.focus.score < strong.focus.score


@pytest.mark.parametrize("size", [(16, 16), (33, 17), (641, 479), (240, 640), (2000, 100), (3840, 2160)])
def test_any_size_even_in_mid_run(size):
    attention = Attention()
    watch(discs(THREE), 3, attention=attention)
    place, radius = (0.7 * size[0], 0.4 * size[1]), max(min(size) // 14, 1)
    result = watch(discs([place], radius=radius, on=wall(size=size)), 3, attention=attention, start=1)[-1]
    assert near(result.focus, place, 2 * radius + 2)


@pytest.mark.parametrize(
    "frame, reason",
    [
        (np.zeros((8, 100), np.uint8), "minimum of 16x16"),
        (np.zeros((99, 99), np.float32), "uint8"),
        (np.zeros((99, 99, 2), np.uint8), "BGR"),
        (None, "NoneType"),
    ],
)
def test_a_bad_frame_is_refused_and_changes_nothing(frame, reason):
    plain, troubled = Attention(), Attention()
    for at in range(20):
        with pytest.raises(ValueError, match=reason):
            troubled.step(frame, 0)
        assert troubled.step(discs(THREE), at / 30).focus == plain.step(discs(THREE), at / 30).focus


def test_a_jump_back_in_time_resets_memory():
    attention = Attention()
    first, second = (watch(discs(THREE), 30, attention=attention, start=5) for _ in range(2))
    assert [each.restarted for each in second] == [True] + [False] * 29
    assert [each.focus for each in first] == [each.focus for each in second]


@pytest.mark.parametrize("stamps", [[0] * 300, [7] * 300, [*range(0, 300_000, 1000)]], ids=["zero", "stuck", "paused"])
def test_odd_stamps_never_stall_the_focus(stamps):
    attention, picture = Attention(), discs(THREE)
    results = [attention.step(picture, stamp) for stamp in stamps]
    assert all(share_on(results, place) > 0 for place in THREE)


def test_the_papers_focus_follows_the_image_without_centre_bias():
    attention = Attention(scenes.settings({"dynamics.center_bias": 0}, "perreira"))
    results = watch(discs([(120, 380)]), 300, attention=attention)
    assert share_on(results, (120, 380), 70) > 0.4


def test_the_papers_system_lives_and_holds_under_full_feedback():
    paths = (
        scanpath(scenes.settings({"feedback.gain": gain}, "perreira"), [discs(THREE)] * 300, 30) for gain in (0, 1)
    )
    neutral, hold = (fixation_seconds(path, (640, 480), 30) for path in paths)
    assert hold > 1.5 * neutral


def test_winner_takes_all_moves_on_at_its_period():
    results = watch(discs(THREE), 90, {"dynamics.selector": "winner_takes_all"})
    assert all(share_on(results, place) > 0.1 for place in THREE)
    path = np.array([each.focus[:2] for each in results])
    assert fixation_seconds(path, (640, 480), 30) == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("front_end, channel", [("integral", "intensity"), ("psychovisual", "achromatic")])
def test_the_retina_sees_detail_only_near_the_focus(front_end, channel):
    places = [(80, 80), (560, 400)]
    picture = discs(places, [(255,) * 3] * 2, radius=8)
    attention = Attention(scenes.settings({"front_end": front_end, "retina.reach": 0.25}))
    for place, far in (places, places[::-1]):
        attention.reset()
        attention.update({"retina.reach": 0})
        attention.set_top_down(scenes.only(place))
        attention.step(picture, 0)
        attention.update({"retina.reach": 0.25})
        values = attention.step(picture, 0.1).channels[channel]
        assert scenes.value_at(values, place) > 2 * scenes.value_at(values, far)
