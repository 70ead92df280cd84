"""What real cameras do to stamps and pictures, under the default settings."""

import cv2
import numpy as np
import pytest

from saliency_ros import Attention
from saliency_ros.imaging.encodings import FrameReader
from saliency_ros.imaging.noise import measure_noise
from tools.rig.scenes import THREE, discs, noisy, only, photo, share_on, texture, value_at, view, wall, watch


@pytest.mark.parametrize("jitter", [0.001, 0.02, 0.1])
def test_jitter_in_the_stamps_keeps_the_memory(jitter):
    attention = Attention()
    attention.set_top_down(only(THREE[1]))
    stamps = 100 + np.arange(45) / 30 + np.random.default_rng(0).uniform(-jitter, jitter, 45)
    stamps[20] = stamps[19] - jitter
    results = [attention.step(discs(THREE), stamp) for stamp in stamps]
    assert not any(result.restarted for result in results) and share_on(results, THREE[1]) == 1


@pytest.mark.parametrize("back, resets", [(0.24, False), (0.26, True)])
def test_only_a_jump_back_of_over_a_quarter_of_a_second_resets(back, resets):
    attention = Attention()
    attention.step(discs(THREE), 100)
    assert attention.step(discs(THREE), 100 - back).restarted == resets


def vignetted(colour, loss, size=(640, 480)):
    ys, xs = np.mgrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    return (np.array(colour) * (1 - loss * (xs**2 + ys**2) / 2)[..., None]).astype(np.uint8)


@pytest.mark.parametrize(
    "picture, sigma",
    [
        (vignetted((128, 128, 128), 0.4), 2),
        (vignetted((170, 210, 240), 0.4), 0),
        (vignetted((230, 230, 230), 0.6, (1280, 720)), 3),
        (wall(20), 14),
        (wall(35, (320, 240)), 14),
        (wall(60), 25),
    ],
)
def test_vignetting_and_noise_give_no_focus_and_no_box(picture, sigma):
    for result in watch(noisy(picture, sigma), 40):
        assert result.focus is None and result.regions == [] and result.activity < 0.1


@pytest.mark.parametrize("sigma", [4, 14, 30])
def test_the_noise_is_measured(sigma):
    frame = FrameReader(320).read(next(noisy(discs(THREE), sigma)))
    assert measure_noise(frame, None) == pytest.approx(sigma / 2, rel=0.2)  # a working pixel is the mean of four


@pytest.mark.parametrize("side", [16, 50, 130, 220, 300])
def test_bold_beats_faint_at_any_size(side):
    picture = wall()
    cv2.rectangle(picture, (220 - side // 2, 240 - side // 2, side, side), (0, 0, 255), -1)
    cv2.rectangle(picture, (520, 100, 40, 40), (118, 118, 118), -1)
    results = watch(picture, 30)
    assert results[0].saliency[:, :25].max() > 2 * results[0].saliency[:, 30:].max()
    assert share_on(results, (220, 240), 0.75 * side + 10) > 0.5
    assert results[-1].regions[0][:4] == pytest.approx((220 - side / 2, 240 - side / 2, side, side), abs=6 + side / 8)


@pytest.mark.parametrize("shown", [1, 30], ids=["a folder of photos", "a cut"])
def test_an_unrelated_picture_is_as_a_first_frame(shown):
    pictures = [view(), photo(), discs(THREE, on=texture()), view(400, 150), wall(40), cv2.flip(view(), -1)]
    results = watch(picture for picture in pictures for _ in range(shown))
    for picture, result in zip(pictures, results[::shown], strict=True):
        fresh = Attention().step(picture, 0)
        assert result.focus == fresh.focus
        assert [region[:5] for region in result.regions] == [region[:5] for region in fresh.regions]
        np.testing.assert_array_equal(result.visited, fresh.visited)


def test_what_vanishes_from_a_plain_wall_loses_its_box_at_once():
    results = watch([discs(THREE)] * 20 + [discs(THREE[:1])])
    assert len(results[-2].regions) == 3 and len(results[-1].regions) == 1
    assert value_at(results[-1].interest, THREE[0]) == 1
