"""Ignoring objects."""

import math

import cv2
import pytest
from steered import FIVE, Run, backdrop, box_at, boxes_on, scene

from tools.rig.scenes import THREE, discs, near, texture, wall

STILL = scene(FIVE)
ALL_BOXES = {"regions.count": 16}
DISCS = discs(FIVE, [(40, 40, 220), (60, 200, 60), (230, 90, 40), (250, 250, 250), (20, 20, 20)])


def is_ignored(result, place, reach=50):
    return not near(result.focus, place, reach) and not boxes_on(result, place)


@pytest.mark.parametrize("form", ["region", "point"])
@pytest.mark.parametrize(
    "picture, rate", [(DISCS, 30), (scene(FIVE, "plain"), 10), (STILL, 30)], ids=["discs", "plain", "textured"]
)
def test_five_objects_each_ignored_after_its_look_are_seen_in_five_looks(picture, rate, form):
    run, looks = Run(rate), []
    for _ in FIVE:
        result = run.see(picture, rate // 3)
        looks += [place for place in FIVE if near(result.focus, place, 55)]
        run.ignore(result.regions[0] if form == "region" else result.focus[:2])
    assert sorted(looks) == sorted(FIVE)
    assert all(is_ignored(result, place) for result in run.watch([picture] * rate) for place in FIVE)


@pytest.mark.parametrize("on, rate", [("plain", 10), ("textured", 30), ("photo", 10)])
def test_an_ignore_follows_a_mover(on, rate):
    run = Run(rate, ALL_BOXES)
    for at in range(3 * rate):
        place = (90 + 150 * at / rate, 300 + 40 * math.sin(2 * at / rate))
        result = run.see(scene([place, (320, 90)], on))
        if at == 2:
            run.ignore(box_at(place))
        assert at <= 2 or is_ignored(result, place)


@pytest.mark.parametrize("target", [box_at((320, 240)), (320, 240)], ids=["box", "point"])
@pytest.mark.parametrize("on, rate", [("plain", 30), ("textured", 10)])
def test_a_passer_by_does_not_carry_an_ignore_off(on, rate, target):
    run = Run(rate, ALL_BOXES)
    run.see(scene([(320, 240), (80, 250)], on), 2)
    run.ignore(target)
    results = run.watch(scene([(320, 240), (80 + 160 * at / rate, 250)], on) for at in range(3 * rate + 1))
    results += run.watch([scene([(320, 240), (560, 250)], on)] * rate)
    assert all(is_ignored(result, (320, 240)) for result in results[-rate:])
    assert boxes_on(results[-1], (560, 250))


def test_an_ignore_covers_all_of_what_was_only_coming_into_view():
    run = Run(10, ALL_BOXES)
    for x in range(-30, 400, 12):
        result = run.see(scene([None, None, (x, 300), (420, 90)], side=150))
        if x == -6:
            run.ignore((0, 225, 69, 150))
        assert x < 150 or is_ignored(result, (x, 300), 70)


@pytest.mark.parametrize("gap", [10, 30])
def test_a_close_neighbour_still_gets_the_focus_and_a_box(gap):
    places = [(250, 240), (310 + gap, 240)]
    run, picture = Run(10), scene(places, "plain", 60)
    run.see(picture)
    run.ignore(box_at(places[0], 60))
    for result in run.watch([picture] * 15):
        assert (
            is_ignored(result, places[0], 32) and near(result.focus, places[1], 32) and boxes_on(result, places[1], 20)
        )


def test_each_ignore_expires_in_its_own_time():
    run, picture = Run(10, {"ignore.timeout": 2, **ALL_BOXES}), scene(FIVE[:2])
    run.see(picture)
    run.ignore(FIVE[0])
    run.see(picture, 10)
    run.ignore(FIVE[1])
    for at, result in enumerate(run.watch([picture] * 22)):
        assert at in (9, 19) or [is_ignored(result, place) for place in FIVE[:2]] == [at < 9, at < 19]


def test_an_ignore_lasts_thirty_seconds_unless_it_is_renewed():
    run, picture = Run(1, ALL_BOXES), scene(FIVE[:2])
    run.see(picture)
    run.ignore_each(FIVE[:2])
    run.see(picture, 10)
    run.ignore(FIVE[1])
    assert is_ignored(run.see(picture, 19), FIVE[0])
    result = run.see(picture, 2)
    assert not is_ignored(result, FIVE[0]) and is_ignored(result, FIVE[1])


def test_none_forgets_them_all_and_ids_stay():
    run = Run(changes=ALL_BOXES)
    regions = run.see(STILL).regions
    run.ignore_each(regions)
    assert not run.see(STILL, 3).regions
    run.ignore(None)
    assert {each.id for each in run.see(STILL).regions} == {each.id for each in regions}


def test_the_later_of_hold_and_ignore_wins():
    run = Run()
    run.see(STILL)
    run.hold(FIVE[0])
    run.see(STILL)
    run.ignore(FIVE[0])
    result = run.see(STILL)
    assert result.hold == "released" and is_ignored(result, FIVE[0])
    run.hold(FIVE[0])
    assert near(run.see(STILL).focus, FIVE[0])


def test_a_held_object_keeps_the_focus_in_front_of_an_ignored_one():
    run = Run(10)
    run.see(scene([(320, 240), (100, 240)]))
    run.ignore(box_at((320, 240)))
    run.hold(box_at((100, 240)))
    for x in range(100, 540, 15):
        assert near(run.see(scene([(320, 240), (x, 240)])).focus, (x, 240), 30)


@pytest.mark.parametrize("form", ["box", "point"])
@pytest.mark.parametrize("rate, pan, walk", [(30, 0, -280), (10, 0, -200), (30, 300, -300)])
def test_a_late_ignore_applies_to_the_frame_of_its_stamp(form, rate, pan, walk):
    def place(at):
        return 520 + walk * at / rate, 240

    frames = [scene([place(at), (400 - pan * at / rate, 90)], texture(pan * at / rate), 80) for at in range(rate + 3)]
    run, late = Run(rate), 3 + rate // 2
    run.watch(frames[:3])
    stamp = run.stamp
    run.watch(frames[3:late])
    run.ignore(box_at(place(2), 80) if form == "box" else place(2), stamp=stamp)
    for at, result in enumerate(run.watch(frames[late:]), late):
        assert is_ignored(result, place(at), 40) and result.focus


def test_an_ignore_outlasts_a_hand_over_the_lens_but_spares_a_new_scene():
    run = Run(10, ALL_BOXES)
    run.see(scene(THREE))
    run.ignore(box_at(THREE[0]))
    run.see(wall(10), 5)
    assert all(is_ignored(result, THREE[0]) for result in run.watch([scene(THREE)] * 10))
    assert boxes_on(run.see(scene([None, None, THREE[0]], backdrop("photo"))), THREE[0])


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (500, 480)])
def test_an_ignore_outlasts_a_change_of_frame_size(size):
    run, place = Run(10, ALL_BOXES), (FIVE[4][0] * size[0] / 640, FIVE[4][1] * size[1] / 480)
    run.see(STILL)
    run.ignore(box_at(FIVE[4]))
    results = run.watch([cv2.resize(STILL, size, interpolation=cv2.INTER_AREA)] * 10)
    assert all(is_ignored(result, place, 25) and result.regions for result in results)


def test_a_jump_back_in_time_ends_every_ignore():
    run = Run(changes=ALL_BOXES)
    run.see(STILL)
    run.ignore(FIVE[0])
    run.stamp -= 10
    assert boxes_on(run.see(STILL), FIVE[0])
