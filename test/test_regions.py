import cv2
import numpy as np
import pytest
from skimage import data

from saliency_ros import Attention
from saliency_ros.demo.head import paste
from saliency_ros.demo.world import portraits
from saliency_ros.objects.boxes import iou
from saliency_ros.runtime.session import Session
from tools.rig.scenes import THREE, discs, noisy, photo, settings, share_on, texture, value_at, wall, watch, with_patch


def holds(box, place):
    return box.x <= place[0] < box.x + box.width and box.y <= place[1] < box.y + box.height


def test_each_object_gets_one_box_and_keeps_its_id():
    ids = set()
    for result in watch(discs(THREE), 90):
        assert len(result.regions) == 3 and holds(result.regions[0], result.focus)
        assert result.regions[1].score >= result.regions[2].score
        ids.add(tuple(next(box.id for box in result.regions if holds(box, place)) for place in THREE))
    assert len(ids) == 1 and len(set(*ids)) == 3


@pytest.mark.parametrize("radius", [20, 45, 80])
def test_a_box_is_sized_to_its_object(radius):
    (box,) = watch(discs([(320, 240)], radius=radius), 3, {"regions.padding": 0})[-1].regions
    assert holds(box, (320, 240))
    assert 1.6 * radius <= min(box.width, box.height) <= max(box.width, box.height) <= 2.4 * radius + 40


def test_a_box_covers_a_mover_and_keeps_its_id():
    results = watch(with_patch(texture(-3 * at), 150 + 8 * at, 240, 140) for at in range(30))
    assert len({result.regions[0].id for result in results[10:]}) == 1
    box = results[-1].regions[0]
    assert holds(box, (382 - 62, 240 - 62)) and holds(box, (382 + 62, 240 + 62)) and box.width < 320


def test_movers_side_by_side_get_a_box_each():
    def frame(at):
        x = 60 + 12 * (at - 20)
        return texture() if at < 20 else with_patch(with_patch(texture(), x, 180), x, 292)

    for at, result in list(enumerate(watch(map(frame, range(55)))))[35:]:
        x = 60 + 12 * (at - 20)
        assert {(holds(box, (x, 180)), holds(box, (x, 292))) for box in result.regions[:2]} == {(1, 0), (0, 1)}


def test_a_mover_gets_a_box_when_novelty_has_no_weight():
    frames = (texture() if at < 20 else with_patch(texture(), 8 * at - 100, 240) for at in range(45))
    for at, result in list(enumerate(watch(frames, changes={"weights.novelty": 0})))[35:]:
        assert holds(result.regions[0], (8 * at - 100, 240))


@pytest.mark.parametrize("step", [25, 40, 55])
def test_what_comes_into_view_keeps_its_first_id(step):
    def frame(at):
        picture, top = texture(), 480 - min(max(at - 10, 0) * step, 350)
        return cv2.fillConvexPoly(picture, np.int32([(320, top), (440, top + 350), (200, top + 350)]), (60, 20, 20))

    assert len({result.regions[0].id for result in watch(map(frame, range(25)), rate=10) if result.regions}) == 1


def test_padding_minimum_size_and_count():
    def first(changes):
        return watch(discs([(320, 240)]), 1, changes)[0].regions[0]

    assert first({"regions.padding": 0.5}).width == pytest.approx(2 * first({"regions.padding": 0}).width, abs=2)
    assert first({"regions.min_size": 300})[2:4] == (300, 300)
    assert [len(watch(discs(THREE), 1, {"regions.count": count})[0].regions) for count in (0, 2, 9)] == [0, 2, 3]


@pytest.mark.parametrize(("changes", "min_size"), [({}, 8), ({"regions.min_size": 32}, 32)])
def test_boxes_have_their_minimum_size_and_are_inside_the_frame(changes, min_size):
    for result in watch((np.roll(photo(), 9 * at, 1) for at in range(40)), changes={"regions.count": 8} | changes):
        for box in result.regions:
            assert box.x >= 0 and box.y >= 0 and box.x + box.width <= 640 and box.y + box.height <= 480
            assert min(box.width, box.height) >= min_size


@pytest.mark.parametrize(("distance", "should_overlap"), [(190, False), (85, True)])
def test_boxes_overlap_where_objects_do(distance, should_overlap):
    positions, image = [(220, 200), (220 + distance, 260)], texture()
    for portrait, position in zip(portraits(), positions, strict=False):
        paste(image, portrait, position)
    for result in watch(image, 20):
        first, second = ((box.x, box.y, box.x + box.width, box.y + box.height) for box in result.regions)
        assert (iou(first, second) > 0) == should_overlap


def test_a_cap_on_the_area_is_strict():
    picture = discs(THREE[1:], on=discs(THREE[:1], radius=90))
    for cap, count in ((0, 3), (0.04, 2), (0.013, 1), (0.001, 0)):
        for result in watch(picture, 40, {"regions.max_area": cap}):
            assert len(result.regions) == count
            assert not cap or sum(box.width * box.height for box in result.regions) <= cap * 640 * 480


@pytest.mark.parametrize("name", ["brick", "grass", "gravel"])
def test_a_bare_surface_gives_no_box(name):
    assert not any(result.regions for result in watch(noisy(cv2.resize(getattr(data, name)(), (640, 480)), 2), 30))


def test_a_person_is_one_box_with_one_id():
    person = cv2.resize(data.camera()[60:512, :330], (200, 274))[..., None]
    frames = [wall(195) for _ in range(60)]
    for at, frame in enumerate(frames):
        frame[206:, 100 + 3 * min(at, 30) :][:, :200] = person
    best = [max(result.regions, key=lambda box: box.score) for result in watch(frames)]
    assert len({box.id for box in best}) == 1 and min(box.height for box in best) > 230


def test_like_things_get_like_shares():
    places, picture = [(110, 130), (330, 110), (530, 200), (250, 370)], texture()
    for at, place in enumerate(places):
        paste(picture, portraits()[0][:, :: 1 if at % 2 else -1].copy(), place)
    results = watch(picture, 600)
    assert min(share_on(results, place, 55) for place in places) > 0.15


def test_a_visit_covers_its_object():
    result = watch(discs([(320, 240)], radius=150), 2, {"feedback.radius": 0.05})[-1]
    assert min(value_at(result.visited, (320 + x, 240 + y)) for x, y in ((-120, 0), (120, 0), (0, -120), (0, 120))) == 1


@pytest.mark.parametrize("changes", [{"channels": ["spatial", "motion"]}, "le_meur", "perreira"], ids=str)
def test_there_are_boxes_without_the_network(changes):
    chosen = settings(file=changes) if isinstance(changes, str) else settings(changes)
    regions = watch(discs(THREE), 10, attention=Attention(chosen))[-1].regions
    assert sorted(place for place in THREE for box in regions if holds(box, place)) == sorted(THREE)


def test_a_region_says_how_it_moves():
    regions = watch(discs([(100 + 6 * at, 120), (400, 380)], on=texture()) for at in range(30))[-1].regions
    mover, still = (next(box for box in regions if holds(box, place)) for place in ((274, 120), (400, 380)))
    assert mover.motion > 0.1 > 0.01 > max(still.motion, still.novelty) and mover.score > still.score


def test_scores_compare_between_frames():
    scores = [watch(discs([(320, 240)], [(level,) * 3]), 1)[0].regions[0].score for level in (150, 190, 250)]
    assert scores == sorted(set(scores))


@pytest.mark.parametrize("cap, expected", [(0, 90), (10, 30), (12, 36), (30, 90), (100, 90)])
def test_the_rate_cap_goes_by_stamps(cap, expected):
    session, picture = Session(settings({"max_rate": cap})), discs(THREE)
    assert sum(session.frame(picture, 9 + at / 30) is not None for at in range(90)) == pytest.approx(expected, abs=1)
