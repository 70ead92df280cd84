"""Hold, ignore and search, as closed loops through a real node."""

import math
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Float32
from std_srvs.srv import Trigger

from saliency_ros.demo.head import FOCAL, SIZE, Head
from saliency_ros.demo.world import World, brick_wall, portraits, standing
from tools.rig import messages
from tools.rig.probe import LATCHED, figures
from tools.rig.scenes import THREE, discs, near, texture

SCENE = discs(THREE)
HOLD, IGNORE, SEARCH = "saliency/hold/point", "saliency/ignore/point", "saliency/search"


@pytest.fixture
def vision_msgs():
    return pytest.importorskip("vision_msgs.msg", reason="vision_msgs is not installed")


def looks(probe, count, picture=SCENE):
    return [probe.focus_on(picture) for _ in range(count)]


def stays(probe, place, count=45):
    return all(near(focus, place) for focus in looks(probe, count))


def hold_becomes(probe, state, picture=SCENE):
    return probe.status(lambda status: figures(status)["Hold"] == state, lambda: looks(probe, 10, picture))


def test_five_objects_are_seen_in_five_looks(probe):
    places = [(-21, -12), (21, -12), (0, 0), (-21, 12), (21, 12)]
    head = Head(World(brick_wall(), [standing(each, *place) for each, place in zip(portraits(), places, strict=True)]))
    probe.start_steered(head.view(0))
    seen = []
    for _ in places:
        focus = probe.until(lambda: probe.focus_on(head.view(0)))
        seen += [place for place in places if near(focus, head.project(place), 55)]
        probe.command(IGNORE, probe.listen("saliency/focus")[-1])
    assert sorted(seen) == sorted(places)


def test_a_hold_half_a_second_late_takes_what_was_there(probe):
    def scene(at):  # the green disc ends where the red one was
        return discs([(200 + 8 * at, 150), (200, 330 - 12 * min(at, 15))], on=texture())

    probe.start_steered(SCENE)
    headers = [probe.show(scene(at)).header for at in range(-6, 16)]
    probe.command(HOLD, messages.point((200, 150), headers[6]))
    assert all(near(probe.focus_on(scene(at)), (200 + 8 * at, 150)) for at in range(16, 46))
    hold_becomes(probe, "holding", scene(45))
    hold_becomes(probe, "lost", texture())


def test_search_draws_the_focus_until_the_release(probe):
    probe.start_steered(SCENE)
    for (x, y), encoding in zip(THREE, ("rgb8", "bayer_grbg8", "nv12"), strict=True):
        probe.command(SEARCH, messages.image(SCENE[y - 30 : y + 30, x - 30 : x + 30], encoding))
        looks(probe, 10)
        assert stays(probe, (x, y))
    probe.command(IGNORE, messages.point(THREE[0]))
    probe.command(HOLD, messages.point(THREE[1]))
    assert stays(probe, THREE[1], 5) and probe.call("saliency/release", Trigger).success
    probe.until(lambda: near(probe.focus_on(SCENE), THREE[0]))
    hold_becomes(probe, "released")


def test_a_fovea_crop_can_be_sent_back(probe):
    crops = probe.listen("saliency/fovea/image")
    probe.start_steered(SCENE, {"fovea.width": 64, "fovea.height": 64})
    header = probe.show(discs([(0, -99), (300, 200)])).header
    probe.command(SEARCH, probe.until(lambda: crops and crops[-1].header == header and crops[-1]))
    looks(probe, 10)
    assert stays(probe, THREE[1])


def test_a_head_that_turned_away_regains_the_held_object_by_following_gaze(probe):
    place, pictures = (-40, 0), portraits()
    head = Head(World(brick_wall(), [standing(pictures[0], *place), standing(pictures[1], 55, 5)]))
    head.pose = head.target = place
    probe.publisher("camera_info", CameraInfo, LATCHED).publish(messages.camera_info(SIZE, FOCAL))
    gazes = probe.listen("saliency/gaze", PointStamped)
    probe.start_steered(head.view(0), {"gaze.distance": 2})

    def turn(frames, follow):
        for _ in range(frames):
            head.move(1 / 30)
            focus = probe.focus_on(head.view(0))
            gaze = probe.until(lambda: gazes and gazes[-1].header == messages.header(probe.stamp) and gazes[-1].point)
            if follow:
                head.aim((gaze.x, gaze.y, gaze.z), head.pose)
        return focus, gaze

    turn(10, False)
    probe.command(HOLD, messages.point(head.project(place)))
    head.target = (50, 0)
    focus, gaze = turn(180, False)
    assert focus is None and math.hypot(gaze.x, gaze.y, gaze.z) == pytest.approx(2)
    assert math.degrees(math.atan2(gaze.x, gaze.z)) == pytest.approx(-90, abs=10)
    probe.status(lambda status: figures(status)["Hold"] == "out of view", lambda: turn(1, False))
    probe.command("camera_info", CameraInfo())
    probe.status(lambda status: "~/gaze is withheld" in status.message, lambda: probe.show(head.view(0)))
    probe.command("camera_info", messages.camera_info(SIZE, FOCAL))
    focus, _ = turn(60, True)
    assert math.dist(head.pose, place) < 4 and near(focus, head.project(place))
    probe.status(lambda status: figures(status)["Hold"] == "holding", lambda: turn(1, True))


def test_a_burst_of_ignores_loses_none(probe):
    probe.start_steered(SCENE)
    probe.show(SCENE)
    with probe.keeping_busy():
        for place in [THREE[0]] + [THREE[1]] * 299:
            probe.send(IGNORE, messages.point(place))
    probe.command(IGNORE, messages.point((-9, -9)))
    probe.until(lambda: "outside the frame" in probe.log)
    assert stays(probe, THREE[2], 90)


def test_a_latched_hold_does_not_return_after_its_release(probe):
    probe.start_steered(SCENE)
    probe.show(SCENE)
    probe.node.create_publisher(PointStamped, HOLD, LATCHED).publish(messages.point(THREE[2]))
    hold_becomes(probe, "holding")
    probe.call("saliency/release", Trigger)
    assert probe.change_state("DEACTIVATE") and probe.change_state("ACTIVATE")
    probe.spin(1)
    probe.show(SCENE)
    assert figures(probe.status(retry=lambda: probe.show(SCENE)))["Hold"] == "released"


def test_bad_commands_are_reported_and_change_nothing(probe):
    probe.start_steered(SCENE)
    probe.show(SCENE)
    probe.command(HOLD, messages.point(THREE[1]))
    in_metres = messages.point((0.1, 0.2))
    in_metres.point.z = 1.0
    bad = [
        (HOLD, messages.point((700, 10)), "outside the frame of 640x480"),
        (HOLD, messages.point(THREE[0], messages.header(5)), "before the oldest frame"),
        (IGNORE, messages.point((math.nan, 10)), "finite"),
        (IGNORE, in_metres, "pixels"),
        (SEARCH, Image(encoding="bgr8"), "0x0, under the minimum of 4x4"),
    ]
    for topic, message, reason in bad:
        for _ in range(10):
            probe.send(topic, message)
        status = probe.status(lambda status, reason=reason: reason in figures(status)["Last refusal"])
        assert topic.replace("saliency", "~") in figures(status)["Last refusal"] and stays(probe, THREE[1], 2)
    assert 3 <= probe.log.count(" refused: ") < 10

    def once_more():
        probe.send(*bad[0][:2])
        probe.show(SCENE)

    assert probe.status(lambda status: "refused" in status.message, once_more).level == DiagnosticStatus.WARN


def test_boxes_and_ids(probe, vision_msgs):
    heard = probe.listen("saliency/regions", vision_msgs.Detection2DArray)
    probe.start_steered(SCENE)

    def regions():
        header = probe.show(SCENE).header
        found = probe.until(lambda: heard and heard[-1].header == header and heard[-1]).detections
        centres = {each.id: (each.bbox.center.position.x, each.bbox.center.position.y) for each in found}
        return {place: int(id_) for place in THREE for id_, centre in centres.items() if near(centre, place)}

    ids = regions()
    boxes = [(x - 25, y - 25, 50, 50) for x, y in THREE]
    for target, place in ((boxes[2], THREE[2]), (ids[THREE[1]], THREE[1])):
        probe.command("saliency/hold", messages.detections([target, boxes[0]], heard[-1].header))
        assert stays(probe, place, 20)
    probe.command("saliency/hold", messages.detections([]))
    hold_becomes(probe, "released")
    for bad, reason in ((999, "id 999"), ("cup", "'cup'"), ((900, 0, 9, 9), "outside"), ((9, 9, -4, 4), "-4x4")):
        probe.command("saliency/ignore", messages.detections([boxes[0], bad]))
        probe.status(lambda status, reason=reason: reason in figures(status)["Last refusal"])
        assert regions() == ids
    probe.command("saliency/ignore", messages.detections([boxes[0], ids[THREE[1]]]))
    assert regions().keys() == {THREE[2]}
    probe.command("saliency/ignore", heard[-1])  # its own message is a command too
    assert not regions()
    probe.command("saliency/ignore", messages.detections([]))
    assert regions() == ids

    stale = messages.detections([ids[THREE[0]]], heard[-1].header)
    probe.call("saliency/reset", Trigger)
    probe.show(SCENE)
    probe.command("saliency/hold", stale)  # the id now names whatever came first
    probe.status(lambda status: "before the first frame" in figures(status)["Last refusal"])


def test_hypotheses_tell_what_moves_is_new_or_is_found(probe, vision_msgs):
    heard = probe.listen("saliency/regions", vision_msgs.Detection2DArray)
    probe.start_steered(SCENE)
    probe.command(SEARCH, messages.image(discs([(0, -99), THREE[1]], on=texture())[120:180, 470:530]))
    for at in range(30):
        header = probe.show(discs([(130 + 4 * at, 300), THREE[1]], on=texture())).header
    found = probe.until(lambda: heard[-1].header == header and heard[-1]).detections
    mover, wanted = (
        {result.hypothesis.class_id: result.hypothesis.score for result in each.results}
        for place in ((246, 300), THREE[1])
        for each in found
        if near((each.bbox.center.position.x, each.bbox.center.position.y), place)
    )
    assert list(mover) == ["salient", "motion", "novelty", "match"]
    assert min(mover["motion"], mover["novelty"]) >= 0.1 > max(wanted["motion"], wanted["novelty"])
    assert wanted["match"] >= 0.5 > mover["match"]


def test_activity_comes_for_every_frame(probe):
    heard = probe.listen("saliency/activity", Float32)
    probe.start_steered(SCENE)
    heard.clear()
    looks(probe, 30, texture())
    looks(probe, 15, discs(THREE[:1], on=texture()))
    probe.until(lambda: len(heard) == 45)
    assert max(each.data for each in heard[:30]) < 0.1 <= min(each.data for each in heard[35:])


def test_the_example_skips_what_is_not_red_holds_what_is_and_finds_it_again(probe):
    def scene(place):  # the others are bolder
        return discs([place], [(30, 30, 130)], 18, discs(THREE[1:], [(60, 255, 60), (255, 90, 40)], 35))

    ignored = probe.listen(IGNORE, PointStamped)
    probe.start()
    example = probe.start(command=(sys.executable, "examples/look_at_red.py"))
    probe.until(lambda: probe.focus_on(scene((0, -99))) and ignored)
    probe.until(lambda: all(near(focus, THREE[0]) for focus in looks(probe, 75, scene(THREE[0]))))
    hold_becomes(probe, "holding", scene(THREE[0]))
    hold_becomes(probe, "lost", scene((0, -99)))
    probe.until(lambda: all(near(focus, (560, 420)) for focus in looks(probe, 30, scene((560, 420)))))
    hold_becomes(probe, "holding", scene((560, 420)))
    assert example.log.count("Red near") == 2
