"""Top-down maps, the mask and live changes."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from steered import Run, backdrop, scene

from saliency_ros import Attention
from saliency_ros.settings import Maps
from tools.rig.scenes import THREE, discs, near, only, settings, share_on, texture, value_at, wall, watch

SCENE = discs(THREE)


def steered(prior, count=45, channel=None, changes=None, frames=SCENE):
    attention = Attention(settings(changes))
    attention.set_top_down(prior, channel)
    return watch(frames, count, attention=attention)


@pytest.mark.parametrize("place", THREE)
@pytest.mark.parametrize(
    "form",
    [lambda m: m, lambda m: m // 50, lambda m: m / 255, lambda m: m > 0, lambda m: cv2.resize(m, (23, 11))],
    ids=["uint8", "faint", "float", "bool", "small"],
)
def test_a_top_down_map_takes_the_focus(place, form):
    results = steered(form(only(place)), 20)
    assert share_on(results, place) == 1
    assert len(results[-1].regions) == 1


def test_a_top_down_map_can_choose_a_still_object_over_a_mover():
    frames = (discs([(100 + 8 * at, 100), (400, 380)], on=texture()) for at in range(30))
    assert share_on(steered(only((400, 380)), None, frames=frames), (400, 380)) == 1


def test_a_graded_map_shifts_the_visits():
    for place in THREE:
        assert share_on(steered(np.maximum(only(place), 60), 55), place) > 0.8


def peak_at(place, shape):
    """A map whose one peak is five times its floor."""
    if shape == "disc":
        return np.maximum(only(place, 45), 51)
    rows, columns = np.indices((480, 640))
    return 1 + 4 * np.exp(-((columns - place[0]) ** 2 + (rows - place[1]) ** 2) / (2 * 50**2))


@pytest.mark.parametrize("shape", ["disc", "bell"])
@pytest.mark.parametrize(
    "on, rate, rival",
    [("plain", 30, "still"), ("plain", 10, "mover"), ("textured", 30, "mover"), ("photo", 10, "still")],
)
def test_a_peak_draws_the_focus_to_a_faint_thing_beside_a_face(shape, on, rate, rival):
    faint, picture = (400, 250), backdrop(on).copy()
    picture[235:265, 385:415] += 14
    run = Run(rate, {"top_down.timeout": 10})
    frames = [scene([(300, 240 + 80 * np.sin(3 * at / rate) * (rival == "mover"))], picture) for at in range(3 * rate)]
    run.watch(frames[:5])
    run.set_top_down(peak_at(faint, shape))
    assert share_on(run.watch(frames[5:]), faint, 50) >= 0.5


def test_a_peak_on_nothing_leaves_the_focus_to_what_there_is():
    assert share_on(steered(peak_at((500, 350), "disc"), 20, frames=discs(THREE[:1])), THREE[0]) == 1


@pytest.mark.parametrize("on, rate", [("plain", 30), ("textured", 10)])
def test_a_zero_map_for_motion_takes_the_focus_off_a_mover(on, rate):
    path = [(90 + 150 * at / rate, 330) for at in range(3 * rate)]

    def share_on_the_mover(prior):
        run = Run(rate, {"top_down.timeout": 10})
        run.set_top_down(prior, "motion")
        results = run.watch(scene([place, None, (320, 100)], on) for place in path)
        return np.mean(
            [near(result.focus, place, 70) for result, place in zip(results, path, strict=True)][rate // 2 :]
        )

    assert share_on_the_mover(np.ones((2, 2))) > 0.6 and share_on_the_mover(np.zeros((2, 2))) < 0.25


@pytest.mark.parametrize("channel", ["color", "learned"])
def test_a_channels_map_steers_between_equals(channel):
    places = THREE[:2]
    for wanted in places:
        results = steered(only(wanted, 120), 120, channel, {"top_down.timeout": 10}, discs(places, [(40, 40, 220)] * 2))
        assert share_on(results, wanted) > 0.6


def past_a_near_board(at, travel):
    """A board with a portrait on it, a quarter as far away as the wall. Returns the frame, and the portrait's place."""
    zoom, shift = (1 + 0.012 * at, 0) if travel == "forward" else (1, 6 * at)
    board = scene([(470, 240)], texture(seed=1), 70)
    warp = cv2.getRotationMatrix2D((319.5, 239.5), 0, zoom) - [[0, 0, shift], [0, 0, 0]]
    cover = cv2.rectangle(np.zeros((480, 640), np.uint8), (390, 90), (560, 400), 255, -1)
    far = scene([None, (120 - shift / 4, 120)], texture(shift / 4, zoom=1 + (zoom - 1) / 4))
    frame = cv2.copyTo(cv2.warpAffine(board, warp, (640, 480)), cv2.warpAffine(cover, warp, (640, 480)), far)
    return frame, warp @ (470, 240, 1)


@pytest.mark.parametrize("travel", ["forward", "sideways"])
def test_a_map_the_focus_and_a_visit_stay_on_near_scenery(travel):
    frames, places = zip(*(past_a_near_board(at, travel) for at in range(40)), strict=True)
    mapped, visited = Run(), Run(changes={"feedback.forgetting": 1, "feedback.radius": 0.08})
    mapped.set_top_down(only((470, 240), 40))
    assert all(near(result.focus, place) for result, place in zip(mapped.watch(frames), places, strict=True))
    visited.see(frames[0])
    visited.hold((440, 330, 40, 40))  # a bare part of the board
    visited.see(frames[0], 2)
    visited.hold((120, 120))
    below = np.add(places[-1], np.multiply((-10, 110), 1.47 if travel == "forward" else 1))
    assert value_at(visited.watch(frames)[-1].visited, below) > 0.5


def test_saliency_stays_bottom_up():
    np.testing.assert_array_equal(steered(only(THREE[0]), 5)[-1].saliency, watch(SCENE, 5)[-1].saliency)


def test_a_map_for_one_channel_leaves_the_others():
    picture = discs(THREE, [(40, 90, 254), (255,) * 3])  # one differs only in colour, the other only in brightness
    results = steered(np.zeros((4, 4)), 50, "color", {"channels": ["intensity", "color"]}, picture)
    assert share_on(results, THREE[1]) == 1


@pytest.mark.parametrize("file", ["default", "perreira", "le_meur"])
def test_an_all_zero_map_gives_no_focus_until_it_expires(file):
    attention = Attention(settings(file=file))
    attention.set_top_down(np.zeros((10, 10), np.uint8))
    results = watch(SCENE, 40, rate=10, attention=attention)
    assert not any(result.focus or result.regions for result in results[:21])
    assert results[-1].focus


@pytest.mark.parametrize(
    "prior, channel, reason",
    [
        (np.full((4, 4), np.nan), None, "NaN"),
        (-np.ones((4, 4)), None, "0 or more"),
        (np.ones((4, 4, 3)), None, "2-D"),
        (np.ones((4, 4)), "colour", "there are intensity, color"),
    ],
)
def test_a_bad_map_is_refused_and_the_held_one_stays(prior, channel, reason):
    attention = Attention()
    attention.set_top_down(only(THREE[1]))
    with pytest.raises(ValueError, match=reason):
        attention.set_top_down(prior, channel)
    assert share_on(watch(SCENE, 30, attention=attention), THREE[1]) == 1


def test_a_late_map_is_moved_to_where_its_scene_is_now():
    frames = [discs([(500 - 10 * at, 150), (350 - 10 * at, 150)], on=texture(10 * at)) for at in range(25)]
    attention = Attention()
    watch(frames[:15], attention=attention, start=50)
    assert attention.set_top_down(only((500, 150)), stamp=50)
    results = watch(frames[15:], attention=attention, start=50.5)
    assert all(near(result.focus, (350 - 10 * at, 150)) for at, result in enumerate(results))
    assert not attention.set_top_down(only((500, 150)), stamp=40)


def test_what_comes_into_view_is_neutral():
    frames = (discs([(760 - 12 * at, 240)], on=texture(12 * at)) for at in range(25))
    results = steered(np.zeros((3, 4)), None, frames=frames)
    assert results[0].focus is None and near(results[-1].focus, (472, 240))


def test_a_map_from_a_file_never_expires(tmp_path):
    cv2.imwrite(str(tmp_path / "prior.png"), only(THREE[2]))
    attention = Attention()
    attention.update({"top_down.file": str(tmp_path / "prior.png")})
    with pytest.raises(ValueError, match=r"top_down\.file.*gone\.png"):
        attention.update({"top_down.file": str(tmp_path / "gone.png")})
    assert share_on(watch(SCENE, 60, rate=5, attention=attention), THREE[2]) == 1


@pytest.mark.parametrize("from_file", [False, True])
def test_the_mask_zeroes_everything_and_survives_a_reset(tmp_path, from_file):
    mask = wall(255)[..., 0].copy()
    mask[300:] = 0
    cv2.imwrite(str(tmp_path / "body.png"), mask)
    attention = Attention(settings({"mask.file": str(tmp_path / "body.png") if from_file else ""}))
    attention.set_mask(None if from_file else mask)
    attention.reset()
    for result in watch(SCENE, 90, attention=attention):
        assert result.focus.y < 300 and all(box.y + box.height <= 300 for box in result.regions)
    for values in (result.saliency, result.interest, result.visited):
        assert values.any() and not result.render(values, Maps(size="source"))[300:].any()


def test_an_update_is_all_or_nothing_and_keeps_memory():
    attention = Attention()
    last = watch(SCENE, 20, attention=attention)[-1]
    for bad, reason in (({"dynamics.noise": 2}, "0 to 1"), ({"working_width": 160}, "read-only")):
        with pytest.raises(ValueError, match=reason):
            attention.update({"feedback.gain": 1} | bad)
    assert attention.settings.feedback.gain == 0
    attention.update({"feedback.gain": 1, "dynamics.center_bias": 0.25})
    attention.set_top_down(np.zeros((2, 2)))
    assert value_at(attention.step(SCENE, 20 / 30).visited, last.focus) > 0.8


@pytest.mark.parametrize("dwell", [0.5, 1.0])
def test_minimum_dwell(dwell):
    results = watch(SCENE, 240, {"focus.min_dwell": dwell, "feedback.gain": -1})
    jumps = [at for at in range(1, 240) if not near(results[at].focus, results[at - 1].focus[:2])]
    assert len(jumps) > 2 and np.diff(jumps).min() >= 30 * dwell


def test_hysteresis_makes_switches_rarer():
    def switches(margin):
        results = watch(SCENE, 300, {"focus.hysteresis": margin, "focus.min_dwell": 0})
        return sum(not near(late.focus, early.focus[:2]) for early, late in pairwise(results))

    assert switches(3) < switches(0)


@pytest.mark.parametrize(
    ("file", "level", "min_fraction", "max_fraction"),
    [("default", 0.75, 0.25, 0.5), ("perreira", 0.9, 0.1, 0.45), ("perreira", 0.75, 0, 0.1), ("perreira", 0.5, 0, 0)],
)
def test_a_top_down_level_gives_an_equal_object_the_documented_fraction(file, level, min_fraction, max_fraction):
    positions, prior = [(107, 240), (533, 240)], np.float32([[1, level, level]])
    run = Run(changes={"top_down.timeout": 100}, file=file)
    run.set_top_down(prior)
    results = run.watch([discs(positions, [(40, 40, 220)] * 2)] * 600)
    assert min_fraction <= share_on(results, positions[1], 60) <= max_fraction
