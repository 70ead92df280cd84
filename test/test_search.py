"""Searching by example, through the whole model."""

import cv2
import numpy as np
import pytest
from steered import FIVE, Run, box_at, boxes_on, crop, scene

from tools.rig.scenes import near, only, share_on, texture

pytestmark = pytest.mark.compatibility

STILL = scene(FIVE)
TWINS = [(150, 330), (480, 300)]


def twins():
    """Two that look alike, and a third that does not."""
    return scene([TWINS[0], (320, 90)], scene([TWINS[1]]))


def found(result):
    return [each for each in result.regions if each.match >= 0.5]


@pytest.mark.parametrize(
    "at, scale, on", [(0, 1, "plain"), (1, 0.5, "textured"), (2, 2, "textured"), (3, 0.5, "plain"), (4, 2, "photo")]
)
def test_a_search_from_before_the_first_frame_finds_its_object_at_any_scale(at, scale, on):
    run, picture = Run(), scene(FIVE, on)
    run.search(cv2.resize(crop(picture, FIVE[at]), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    for result in run.watch([picture] * 20)[5:]:
        assert near(result.focus, FIVE[at]) and found(result) == result.regions[:1] == boxes_on(result, FIVE[at])[:1]


@pytest.mark.parametrize("grey", [False, True])
def test_a_search_finds_what_is_not_salient(grey):
    run, picture = Run(), scene(FIVE[:3])
    cv2.putText(picture, "B7", (290, 390), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (92, 92, 92), 5)
    example = crop(picture, (320, 375), 76)
    run.see(picture, 3)
    run.search(cv2.cvtColor(example, cv2.COLOR_BGR2GRAY) if grey else example)
    results = run.watch([picture] * 20)[5:]
    assert share_on(results, (320, 375), 25) == 1 and all(map(found, results))


@pytest.mark.parametrize("rate", [10, 30])
def test_the_match_tells_found_from_not_here(rate):
    run, without = Run(rate), scene([*FIVE[:2], None, *FIVE[3:]])
    run.search(crop(STILL, FIVE[2]))
    assert not any(map(found, run.watch([without] * 12)))
    assert found(run.see(STILL, 25))
    assert not any(map(found, run.watch([without] * 12)[1:]))


def test_a_search_for_what_is_not_here_lets_the_focus_roam():
    run, places = Run(10), FIVE[:2] + FIVE[3:]
    run.search(crop(STILL, FIVE[2]))
    results = run.watch([scene([*FIVE[:2], None, *FIVE[3:]])] * 80)
    assert sum(share_on(results, place, 55) > 0 for place in places) >= 3


@pytest.mark.parametrize("rate, pan", [(30, 0), (10, 120)])
def test_a_search_stays_on_a_mover_under_one_id(rate, pan):
    run, ids = Run(rate), set()
    run.search(crop(scene([None, (320, 240)]), (320, 240)))
    for at in range(2 * rate):
        place = (100 + 200 * at / rate, 330)
        result = run.see(scene([(450 - pan * at / rate, 110), place], texture(pan * at / rate)))
        if at >= 5:
            assert near(result.focus, place)
            ids.add(result.regions[0].id)
    assert len(ids) == 1


def test_an_ignored_look_alike_is_passed_over():
    run, picture, looks = Run(), twins(), []
    run.search(crop(picture, TWINS[0]))
    for _ in TWINS:
        result = run.see(picture, 6)
        looks += [place for place in TWINS if near(result.focus, place) and found(result)]
        run.ignore(result.regions[0])
    assert sorted(looks) == TWINS
    for result in run.watch([picture] * 10):
        assert not found(result) and not any(near(result.focus, place, 50) for place in TWINS)


@pytest.mark.parametrize("rule_out", ["set_mask", "set_top_down"])
def test_a_search_gives_up_what_is_ruled_out(rule_out):
    run, picture = Run(), twins()
    run.search(crop(picture, TWINS[0]))
    focus = run.see(picture, 6).focus
    first, second = sorted(TWINS, key=lambda place: not near(focus, place))
    getattr(run, rule_out)(255 - only(first, 60))
    results = run.watch([picture] * 15)
    assert share_on(results, first, 55) == 0 and share_on(results[6:], second) == 1


def test_a_hold_outranks_a_search_which_goes_on_reporting():
    run = Run()
    run.search(crop(STILL, FIVE[1]))
    run.see(STILL)
    run.hold(box_at(FIVE[3]))
    result = run.see(STILL, 6)
    assert near(result.focus, FIVE[3]) and found(result) == boxes_on(result, FIVE[1]) != []
    run.hold(None)
    assert near(run.see(STILL).focus, FIVE[1])


def test_none_ends_a_search():
    run = Run(10)
    run.search(crop(STILL, FIVE[1]))
    run.see(STILL, 6)
    run.search(None)
    results = run.watch([STILL] * 30)
    assert share_on(results, FIVE[1], 55) < 0.8 and not any(each.match for result in results for each in result.regions)


def test_a_search_outlasts_a_cut_a_new_size_and_a_jump_back():
    run, elsewhere = Run(), scene(FIVE[::-1], "photo")
    run.search(crop(STILL, FIVE[1]))
    run.see(STILL, 7)
    assert near(run.see(elsewhere, 5).focus, FIVE[3])
    assert near(run.see(elsewhere[:400], 5).focus, FIVE[3])
    run.stamp -= 10
    assert near(run.see(STILL, 5).focus, FIVE[1])


def test_an_example_from_a_file_outlasts_a_reset_and_a_bad_path(tmp_path):
    cv2.imwrite(str(tmp_path / "cup.png"), crop(STILL, FIVE[2]))
    run = Run(changes={"search.file": str(tmp_path / "cup.png")})
    with pytest.raises(ValueError, match=r"search\.file.*gone\.png"):
        run.update({"search.file": str(tmp_path / "gone.png")})
    assert near(run.see(STILL, 5).focus, FIVE[2])
    run.search(crop(STILL, FIVE[0]))
    assert near(run.see(STILL, 5).focus, FIVE[0])
    run.reset()
    assert near(run.see(STILL, 5).focus, FIVE[2])
    run.update({"search.file": ""})
    assert not found(run.see(STILL))


def test_a_bad_example_gets_a_clear_message_and_the_search_goes_on():
    run = Run()
    run.search(crop(STILL, FIVE[2]))
    for example, reason in (
        (STILL[:0], "empty"),
        (STILL[:3, :40], "minimum of 4x4"),
        (STILL.astype(np.float32), "uint8"),
        (STILL[..., :2], "BGR or grey"),
        ("cup.png", "NumPy array"),
    ):
        with pytest.raises(ValueError, match=reason):
            run.search(example)
    assert near(run.see(STILL, 5).focus, FIVE[2])
