"""What the simulated head has turned away from."""

import math

import numpy as np
import pytest
from steered import PORTRAITS, Run, box_at, boxes_on

from saliency_ros.demo.head import FOCAL, Head
from saliency_ros.demo.world import World, brick_wall, standing
from saliency_ros.objects.directions import MAX_REMEMBERED, Directions
from saliency_ros.objects.track import Track
from tools.rig.scenes import near, observed, value_at, wall

HOME, AWAY = (-45.0, 0.0), (45.0, 8.0)
PLACES = HELD, IGNORED, OTHER = (-45, -10), (-58, 8), (-31, 8)
WORLD = World(brick_wall(), [standing(picture, *place) for picture, place in zip(PORTRAITS, PLACES, strict=False)])
TOP_SPEED = math.inf


class Turning(Run):
    def __init__(self, rate, focal=None, changes=None):
        super().__init__(rate, {"regions.count": 8, **(changes or {})})
        self.set_focal_length(focal)
        self.head = Head(WORLD)
        self.head.pose = self.head.target = HOME

    def look(self):
        self.head.move(1 / self.rate)
        return self.see(self.head.view(0))

    def turn(self, to, speed=TOP_SPEED):
        """`speed` is in °/s."""
        while math.dist(self.head.pose, to) > 0.2:
            way = np.subtract(to, self.head.target)
            self.head.target = tuple(self.head.target + way * min(speed / self.rate / (math.hypot(*way) + 1e-9), 1))
            result = self.look()
        return result

    def wait(self, seconds):
        """At two frames a second, since nothing happens."""
        rate, self.rate = self.rate, 2
        results = [self.look() for _ in range(round(2 * seconds))]
        self.rate = rate
        return results

    def ids(self, result):
        return [[each.id for each in boxes_on(result, self.head.project(place))] for place in PLACES]


@pytest.mark.parametrize(
    "rate, speed, focal",
    [(30, TOP_SPEED, FOCAL), (30, TOP_SPEED, None), (10, 25, None), (10, 60, FOCAL), (10, TOP_SPEED, None)],
)
def test_after_a_turn_away_and_back_each_has_its_id_and_its_order(rate, speed, focal):
    run = Turning(rate, focal)
    before = run.ids(run.wait(1)[-1])
    assert all(len(each) == 1 for each in before)
    run.hold(before[0][0])
    run.ignore(before[1][0])
    run.turn(AWAY, speed)
    for result in run.wait(5):
        assert result.hold == "out of view" and result.focus is None
    run.head.aim(result.direction, run.head.pose)
    assert math.dist(run.head.target, HELD) < (4 if focal else 20)  # either way, well inside the 60° view
    run.head.target = run.head.pose
    run.turn(HOME, speed)
    result = run.wait(1)[-1]
    assert result.hold == "holding" and result.direction is None and near(result.focus, run.head.project(HELD), 25)
    assert run.ids(result) == [before[0], [], before[2]]
    run.ignore(None)
    assert run.ids(run.look()) == before


@pytest.mark.parametrize("focal", [FOCAL, None])
def test_a_head_that_follows_the_direction_regains_the_held_object(focal):
    run = Turning(30, focal)
    run.look()
    run.hold(box_at(run.head.project(HELD)))
    held = run.look().regions[0].id
    run.turn(AWAY)
    result = run.wait(5)[-1]
    for _ in range(60):
        run.head.aim(result.direction or (result.focus.x - 319.5, result.focus.y - 239.5, FOCAL), run.head.pose)
        result = run.look()
    assert math.dist(run.head.pose, HELD) < 3 and result.hold == "holding" and result.regions[0].id == held


def test_what_is_out_of_view_can_be_held_or_ignored_by_its_id():
    run = Turning(30, FOCAL)
    before = run.ids(run.look())
    run.turn(AWAY)
    run.hold(before[0][0])
    run.ignore(before[1][0])
    assert run.look().hold == "out of view"
    run.turn(HOME)
    result = run.wait(2)[-1]
    assert result.hold == "holding" and near(result.focus, run.head.project(HELD), 30)
    assert run.ids(result) == [before[0], [], before[2]]


def test_a_visit_is_remembered_out_of_view():
    run = Turning(30, changes={"feedback.forgetting": 0.998})
    run.wait(1)
    run.hold(run.head.project(OTHER))
    run.look()
    run.hold(box_at(run.head.project(HELD)))  # so that the focus cannot return to the other
    run.turn(AWAY)
    run.wait(5)
    run.turn(HOME)
    assert 0.55 < value_at(run.wait(1)[-1].visited, run.head.project(OTHER)) < 0.7  # 0.998 ** (30 * 8 s)


def test_memory_lasts_about_thirty_seconds():
    run = Turning(30)
    before = run.ids(run.look())
    run.hold(before[0][0])
    run.turn(AWAY)
    results = run.wait(32)
    assert results[2 * 28].hold == "out of view" and results[-1].hold == "lost" and results[-1].direction is None
    with pytest.raises(ValueError, match="gone for too long"):
        run.hold(before[2][0])


def test_full_memory_keeps_what_users_asked_for():
    directions, seen = Directions(), observed(wall())
    tracks = [Track(at, (-30, 0, 0, 30)) for at in range(3 * MAX_REMEMBERED)]
    tracks[0].held, tracks[1].ignored_until = True, 30
    for track in tracks:
        directions.remember(track, seen)
    assert directions.tracks() == tracks[:2] + tracks[2 - MAX_REMEMBERED :]
