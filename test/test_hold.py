"""Holding an object."""

import math

import cv2
import numpy as np
import pytest
from steered import FIVE, Run, backdrop, box_at, boxes_on, scene

from tools.rig.scenes import THREE, discs, near, only, share_on, texture, wall

STILL = scene(FIVE)


@pytest.mark.parametrize("form", ["region", "id", "point", "box", "array"])
def test_a_hold_takes_the_focus_at_once_and_keeps_it_and_its_id(form):
    run = Run(changes={"focus.min_dwell": 5})
    region = run.see(STILL, 3).regions[-1]
    middle = (region.x + region.width / 2, region.y + region.height / 2)
    forms = {"region": region, "id": region.id, "point": middle, "box": region[:4], "array": np.array(region[:4])}
    run.hold(forms[form])
    for result in run.watch([STILL] * 15):
        assert near(result.focus, middle, 15) and result.hold == "holding" and result.regions[0].id == region.id


@pytest.mark.parametrize("on", ["plain", "textured", "photo"])
@pytest.mark.parametrize("target", [(300, 215, 50, 40), (325, 235)], ids=["box", "point"])
def test_a_place_where_we_had_no_box_can_be_held(on, target):
    run, picture = Run(10), scene(FIVE[:3], on)
    run.see(picture)
    run.hold(target)
    assert share_on(run.watch([picture] * 40), (325, 235), 12) == 1


@pytest.mark.parametrize(
    "on, rate, size", [("plain", 10, (640, 480)), ("photo", 30, (320, 240)), ("textured", 10, (1280, 720))]
)
def test_a_hold_follows_an_object_that_moves_and_doubles_in_size(on, rate, size):
    run, scale, count = Run(rate), np.divide(size, (640, 480)), 3 * rate
    for at in range(count):
        place, side = (120 + 380 * at / count, 260 + 40 * math.sin(6 * at / count)), round(70 + 70 * at / count)
        result = run.see(cv2.resize(scene([place, (330, 80), (90, 410)], on, side), size, interpolation=cv2.INTER_AREA))
        if at == 0:
            run.hold(tuple(np.tile(scale, 2) * box_at(place, side)))
        else:
            assert near(np.divide(result.focus[:2], scale), place, side / 3)
    assert 0.7 < result.regions[0].height / (side * scale[1]) < 1.3


@pytest.mark.parametrize("rate", [10, 30])
def test_a_hold_outlasts_a_moment_behind_a_pillar(rate):
    run, results = Run(rate), []
    for at in range(3 * rate):
        place = (110 + 140 * at / rate, 250)
        picture = scene([place, (330, 70), (90, 410)], side=70)
        picture[150:, 260:380] = 90
        results.append(run.see(picture))
        if at == 0:
            run.hold(box_at(place, 70))
    assert near(results[-1].focus, place, 25) and results[-1].hold == "holding"
    assert {result.hold for result in results[1:]} == {"holding", "hidden"}
    assert len({result.regions[0].id for result in results[1:]}) == 1


@pytest.mark.parametrize("ending", ["lost", "released"])
def test_a_hold_ends_by_loss_or_release_and_the_focus_is_free_again(ending):
    run = Run(10)
    assert run.see(STILL).hold == "none"
    run.hold(box_at(FIVE[0]))
    assert run.see(STILL, 3).hold == "holding"
    if ending == "released":
        run.hold(None)
    results = run.watch([scene([None, *FIVE[1:]]) if ending == "lost" else STILL] * 60)
    assert results[0].hold == {"lost": "hidden", "released": "released"}[ending] and results[-1].hold == ending
    assert any(share_on(results[30:], place, 55) for place in FIVE[1:])


def test_a_second_hold_replaces_the_first():
    run = Run()
    run.see(STILL)
    for place in FIVE:
        run.hold(place)
        assert near(run.see(STILL).focus, place, 50)


@pytest.mark.parametrize("form", ["box", "point"])
@pytest.mark.parametrize("rate, pan, walk", [(30, 0, 280), (10, 0, 200), (30, 300, -300), (10, 200, -50)])
def test_a_late_hold_applies_to_the_frame_of_its_stamp(form, rate, pan, walk):
    def place(at):
        return (150 if walk > 0 else 520) + walk * at / rate, 240

    # By then, another has taken its place.
    frames = [
        scene([place(at), (place(at)[0] - walk / 2, 240) if abs(walk) > 100 else None], texture(pan * at / rate), 80)
        for at in range(rate + 3)
    ]
    run, late = Run(rate), 3 + rate // 2
    run.watch(frames[:3])
    stamp = run.stamp
    run.watch(frames[3:late])
    run.hold(box_at(place(2), 80) if form == "box" else place(2), stamp=stamp)
    for at, result in enumerate(run.watch(frames[late:]), late):
        assert near(result.focus, place(at), 35)


def test_a_late_box_is_in_the_pixels_of_its_own_frame():
    run = Run()
    run.see(STILL)
    stamp, half = run.stamp, cv2.resize(STILL, (320, 240), interpolation=cv2.INTER_AREA)
    run.see(half, 3)
    run.hold(box_at(FIVE[4]), stamp=stamp)
    assert near(run.see(half).focus, np.divide(FIVE[4], 2), 10)


BAD = [
    (999, None, "no object with the id 999"),
    ((700, 100), None, "outside the frame of 640x480"),
    ((640, 0, 50, 50), None, "outside the frame of 640x480"),
    ((-80, -80, 50, 50), None, "outside the frame"),
    ((10, 10, 0, 30), None, "empty"),
    ((10, math.nan), None, "finite"),
    ((10**400, 1), None, "finite"),
    ((1, 2, 3), None, "a target is"),
    ("3", None, "a target is"),
    (True, None, "a target is"),
    ((100, 100), 3.0, "before the oldest frame"),
    ((100, 100), math.inf, "stamp"),
]


@pytest.mark.parametrize("command", ["hold", "ignore"])
def test_a_bad_command_gets_a_clear_message_and_changes_nothing(command):
    run, twin = Run(), Run()
    with pytest.raises(ValueError, match="no frame yet"):
        getattr(run, command)((100, 100))
    for each in (run, twin):
        each.see(STILL)
        each.hold(FIVE[1])
        each.ignore(FIVE[2])
    for target, stamp, reason in BAD:
        with pytest.raises(ValueError, match=reason):
            getattr(run, command)(target, stamp=stamp)
    with pytest.raises(ValueError, match="999"):
        run.ignore_each([FIVE[1], 999])
    with pytest.raises(ValueError, match="at most 64"):
        run.ignore_each([FIVE[1]] * 65)
    one, other = run.see(STILL, 3), twin.see(STILL, 3)
    assert (one.focus, one.regions, one.hold) == (other.focus, other.regions, "holding")


def test_a_held_object_that_walks_out_is_regained_when_it_walks_back():
    run, results = Run(10), []
    for x in [*range(460, 760, 15), *[760] * 35, *range(760, 480, -15)]:
        results.append(run.see(scene([(x, 240), (120, 120)])))
        if len(results) == 1:
            run.hold(box_at((x, 240)))
    for result in results[20:55]:
        assert result.hold == "out of view" and result.focus is None and result.direction[0] > 0.4
    assert near(results[-1].focus, (x, 240)) and results[-1].regions[0].id == results[1].regions[0].id


def test_a_hold_outlasts_a_hand_over_the_lens_but_not_a_new_scene():
    run = Run(10)
    run.see(STILL)
    run.hold(box_at(FIVE[3]))
    run.see(STILL, 3)
    assert run.see(wall(10), 8).hold == "hidden"
    result = run.see(STILL, 2)
    assert result.hold == "holding" and near(result.focus, FIVE[3], 20)
    assert run.see(discs(THREE, on=backdrop("photo")), 35).hold == "lost"


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (500, 480)])
def test_a_hold_outlasts_a_change_of_frame_size(size):
    run = Run()
    run.see(STILL)
    run.hold(box_at(FIVE[4]))
    run.see(STILL, 3)
    result = run.see(cv2.resize(STILL, size, interpolation=cv2.INTER_AREA), 5)
    assert result.hold == "holding" and near(np.divide(result.focus[:2], size) * (640, 480), FIVE[4], 25)


def test_a_jump_back_in_time_loses_the_hold():
    run = Run()
    run.see(STILL)
    run.hold(FIVE[0])
    run.stamp -= 10
    result = run.see(STILL)
    assert result.restarted and result.hold == "lost" and result.focus


@pytest.mark.parametrize("rule_out", ["set_mask", "set_top_down"])
def test_a_held_object_that_is_ruled_out_gets_no_focus_meanwhile(rule_out):
    run = Run()
    run.see(STILL)
    run.hold(box_at(FIVE[0]))
    getattr(run, rule_out)(255 - only(FIVE[0], 110))
    result = run.see(STILL, 3)
    assert result.focus is None and not boxes_on(result, FIVE[0])
    getattr(run, rule_out)(np.ones((2, 2)))
    assert near(run.see(STILL, 5).focus, FIVE[0], 20)


@pytest.mark.parametrize("file", ["perreira", "le_meur"])
def test_orders_work_under_the_papers_settings(file):
    run = Run(file=file)
    run.see(STILL)
    run.hold(box_at(FIVE[2]))
    assert share_on(run.watch([STILL] * 4), FIVE[2], 20) == 1
    run.ignore(box_at(FIVE[2]))
    assert share_on(run.watch([STILL] * 8), FIVE[2], 55) == 0
