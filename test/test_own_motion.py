"""The motion channel shows what moves by itself, whatever the camera and the light do."""

import cv2
import numpy as np
import pytest
from skimage import data

from saliency_ros import Attention
from tools.rig.scenes import corridor, near, noisy, peak_of, peaks, share_on, texture, view, watch, with_patch

LIT = 0.1
JOURNEYS = {"forward": (0.04, 0), "sideways": (0, 0.02), "both": (0.03, -0.012), "backward": (-0.04, 0)}


def follows(results, path, reach=55):
    """The share of frames, after the first few, in which the motion channel is lit and peaks on the path."""
    maps = [result.channels["motion"] for result in results]
    return np.mean([maps[at].max() >= LIT and near(peak_of(maps[at]), path(at), reach) for at in range(5, len(maps))])


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize("step", JOURNEYS.values(), ids=JOURNEYS)
def test_near_scenery_is_not_a_mover(step, rate):
    results = watch((corridor(step[0] * at, step[1] * at) for at in range(25)), rate=rate)
    assert peaks(results).max() < LIT and max(result.activity for result in results) < LIT


def test_the_affine_model_does_take_it_for_one():
    assert peaks(watch((corridor(0, 0.02 * at) for at in range(12)), changes={"motion.camera": "affine"}))[-1] > LIT


@pytest.mark.parametrize("step", JOURNEYS.values(), ids=JOURNEYS)
def test_a_travelling_camera_still_sees_a_mover(step):
    def path(at):
        return 470, 130 + 6 * at

    frames = (with_patch(corridor(step[0] * at, step[1] * at), *path(at)) for at in range(20))
    assert follows(watch(frames), path) > 0.85


@pytest.mark.parametrize("x", [170, 470])
@pytest.mark.parametrize("bare_road", [False, True])
def test_what_keeps_pace_on_a_drive_is_lit(x, bare_road):
    """It stays put in a wide frame, as a caption would, and could be far scenery but for the road under it."""
    car = cv2.resize(data.coffee()[:, 100:500, ::-1], (80, 80))

    def frame(at):
        picture = corridor(0.08 * at)
        if bare_road:
            picture[280:380, x - 110 : x + 110] = 128
        picture[250:330, x - 40 : x + 40] = car
        return picture[120:360]

    assert follows(watch(map(frame, range(20)), rate=10), lambda _: (x, 340), 70) > 0.85  # y as if of 480 rows


def fisheye(picture, _):
    return picture * cv2.circle(np.zeros((480, 640, 1), np.uint8), (320, 240), 235, 1, -1)


def side_bars(picture, _):
    picture[:, :85] = picture[:, -85:] = 0
    return picture


def caption(picture, at):
    return cv2.putText(picture, f"CAM 2  12:07:{at // 3:02d}", (20, 40), 0, 0.9, (255, 255, 255), 2)


def label(picture, at):
    picture[430:470, 380:630] = 0
    return cv2.putText(picture, f"2024-03-01 {at // 10:02d}", (390, 460), 0, 0.8, (255, 255, 255), 2)


@pytest.mark.parametrize("pan", [(3, 0), (9, 2), (0, -4)])
@pytest.mark.parametrize("fixed", [fisheye, side_bars, caption, label])
def test_what_is_fixed_to_the_camera_is_not_lit(fixed, pan):
    def foci_on_it(results):
        part = cv2.dilate(np.any(fixed(view() | 1, 0) != view() | 1, axis=2).view(np.uint8), np.ones((17, 17)))
        return np.mean([bool(each.focus and part[int(each.focus.y), int(each.focus.x)]) for each in results])

    turning, resting = (watch(fixed(view(k * pan[0] * at, k * pan[1] * at), at) for at in range(40)) for k in (1, 0))
    assert peaks(turning).max() < LIT
    assert foci_on_it(turning) <= foci_on_it(resting) + 0.1


def test_masked_pixels_have_no_say():
    mask = np.ones((480, 640), np.uint8)
    mask[288:] = 0
    runs = []
    for body in (lambda _: texture(seed=5), lambda at: view(-9 * at) // (1 + at % 2)):
        attention = Attention()
        attention.set_mask(mask)
        runs.append(watch((np.vstack([view(5 * at)[:288], body(at)[288:]]) for at in range(25)), attention=attention))
    assert peaks(runs[0]).max() < LIT
    for one, other in zip(*runs, strict=True):
        assert (one.focus, one.regions, one.activity) == (other.focus, other.regions, other.activity)
        np.testing.assert_array_equal(one.saliency, other.saliency)


def across(at):
    return 150 + 6 * at, 330


def with_mover(picture, at):
    x, y = across(at)
    picture[y - 40 : y + 40, x - 40 : x + 40] = view(200, 40)[200:280, 200:280]
    return picture


def low_light(picture, at):
    return next(noisy(picture // 4, 14, at))


def bands(picture, at, period=170):
    return np.minimum(
        picture * (1 + 0.15 * np.sin(np.arange(480) * 2 * np.pi / period + 2.1 * at))[:, None, None], 255
    ).astype(np.uint8)


def fine_bands(picture, at):
    return bands(picture, 0.4 * at, 80)


def dots(picture, at):
    spots = cv2.dilate((np.random.default_rng(0).random((480, 640)) < 0.012).view(np.uint8), np.ones((2, 2)))
    return cv2.add(picture, np.dstack([spots * 90] * 3)) if at % 2 else picture


def wobble(picture, at):
    ys, xs = np.mgrid[:480, :640].astype(np.float32)
    return cv2.remap(picture, xs + np.sin(ys / 35 + 1.3 * at), ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("trouble", [low_light, bands, fine_bands, dots, wobble])
def test_a_troubled_camera_shows_a_mover_and_nothing_else(trouble):
    still = watch(trouble(view(), at) for at in range(40))
    assert peaks(still).max() < LIT and max(result.activity for result in still) < LIT
    assert follows(watch(trouble(with_mover(view(), at), at) for at in range(30)), across) > 0.85


def test_a_large_mover_on_plain_ground_does_not_take_the_camera_along():
    ground = cv2.GaussianBlur(texture(), (0, 0), 4)
    results = watch(with_patch(ground, 140 + 9 * at, 240, 260) if at > 2 else ground for at in range(35))
    assert peaks(results)[8:].min() > LIT
    assert share_on(results[-1:], (446, 240), 150) == 1
