"""What is new in a scene, and whether anything is happening."""

from itertools import chain, islice

import cv2
import numpy as np
import pytest

from tools.rig.scenes import near, noisy, peak_of, peaks, room, share_on, texture, value_at, view, watch

ACTIVE = 0.1
PLACE = (520, 400)


def with_bag(picture, place=PLACE, colour=(60, 45, 40)):
    return cv2.rectangle(picture, (place[0] - 28, place[1] - 28, 56, 56), colour, -1)


def then(before, after, seconds, rate=30):
    """Two seconds of one picture, and then another. Return the results for the second."""
    frames = chain(islice(noisy(before, 2), 2 * rate), noisy(after, 2, 1))
    return watch(frames, (2 + seconds) * rate, rate=rate)[2 * rate :]


def activity(results):
    return np.array([result.activity for result in results])


@pytest.mark.parametrize("scene", [view, texture])
def test_a_thing_put_down_gets_the_focus_and_stays_active(scene):
    results = then(scene(), with_bag(scene()), 11)
    assert share_on(results[:15], PLACE, 45) > 0
    assert activity(results)[3:].min() >= ACTIVE
    box = max(results[30].regions, key=lambda region: region.novelty)
    assert box.novelty > ACTIVE > box.motion and box[:4] == pytest.approx((492, 372, 56, 56), abs=10)


def test_a_thing_taken_away_is_new_too():
    results = then(with_bag(view()), view(), 3)
    assert activity(results)[3:].min() >= ACTIVE and near(peak_of(results[-1].channels["novelty"]), PLACE, 45)


def test_a_change_of_hue_alone_is_new():
    grey = np.full((480, 640, 3), 128, np.uint8)
    assert value_at(then(grey, with_bag(grey.copy(), colour=(90, 90, 217)), 1)[-1].channels["novelty"], PLACE) > ACTIVE


@pytest.mark.parametrize("fade, rate", [(30, 5), (4, 30)])
def test_novelty_fades_over_the_time_that_is_set(fade, rate):
    frames = [view()] * 2 * rate + [with_bag(view())] * (fade + 2) * rate
    levels = peaks(watch(frames, changes={"novelty.fade": fade}, rate=rate), "novelty")[2 * rate :]
    assert levels[rate] > levels[int(0.8 * fade * rate)] > ACTIVE > levels[int((fade + 0.5) * rate) :].max()


@pytest.mark.parametrize("speed", [0.5, 3, 8])
def test_a_tiny_mover_in_a_large_frame_gets_the_focus(speed):
    scene = cv2.resize(room(), (1920, 1080))
    places = [(round(500 + speed * at), 1000) for at in range(90)]
    results = watch(cv2.rectangle(scene.copy(), (x - 5, y - 5, 10, 10), (20, 20, 20), -1) for x, y in places)
    assert np.mean([near(each.focus, place, 40) for each, place in zip(results[30:], places[30:], strict=True)]) >= 0.8


def lamp(picture):
    ys, xs = np.mgrid[:480, :640]
    return np.minimum(
        picture * (1 + 0.5 * np.exp(-((xs - 200) ** 2 + (ys - 200) ** 2) / 180**2))[..., None], 255
    ).astype(np.uint8)


@pytest.mark.parametrize(
    "relit",
    [
        lambda p: p // 2,
        lambda p: cv2.convertScaleAbs(p, alpha=1.35),
        lamp,
        lambda p: (p * (0.8, 0.95, 1)).astype(np.uint8),
    ],
    ids=["dimmed", "brightened", "lamp", "warmer"],
)
def test_a_change_of_light_is_not_new(relit):
    assert activity(then(view(), relit(view()), 2)).max() < ACTIVE


def swaying(at):
    ys, xs = np.mgrid[:480, :640].astype(np.float32)
    sway = 5 * np.clip((300 - xs) / 60, 0, 1) * np.sin(at / 4 + ys / 50 + xs / 70)
    return cv2.remap(view(), xs + sway, ys + sway / 3, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def test_what_sways_is_not_active_but_a_thing_beside_it_is():
    levels = activity(watch(with_bag(swaying(at)) if at >= 120 else swaying(at) for at in range(140)))
    assert levels[30:120].max() < ACTIVE <= levels[123:].min()


@pytest.mark.parametrize("pan, shake", [(0, 2.5), (0.5, 0), (1.5, 1)], ids=["shake", "slow pan", "both"])
def test_novelty_survives_a_restless_camera(pan, shake):
    offsets = np.random.default_rng(0).normal(0, shake, (150, 2)) + np.outer(np.arange(150), (pan, 0))
    later = with_bag(room().copy(), (150 + PLACE[0], 190 + PLACE[1]))
    results = watch(view(*offset, later if at >= 60 else None) for at, offset in enumerate(offsets))
    assert activity(results)[:60].max() < ACTIVE <= activity(results)[63:].min()
    assert near(peak_of(results[-1].channels["novelty"]), PLACE - offsets[-1], 45)


def test_it_is_silent_where_it_does_not_know_the_scene():
    turn = np.clip(np.arange(-30, 50), 0, 20) * 20
    assert peaks(watch(view(x) for x in turn), "novelty").max() < ACTIVE


def test_a_traveller_is_active_without_the_novelty_channel():
    frames = (with_bag(texture(9 * at), (100 + 5 * at, 240)) for at in range(30))
    assert activity(watch(frames, changes={"channels": ["spatial", "motion"]}))[15:].min() >= ACTIVE
