"""The closed loop: config/head.yaml turns the simulated head."""

import math

import numpy as np
import pytest

from saliency_ros.demo.world import World, brick_wall, pacing, portraits, standing
from tools.rig.loop import follow_gaze
from tools.rig.scenes import near, settings

CENTRE = (319.5, 239.5)


def head_settings(gain):
    return settings({"feedback.gain": gain}, "head")


def test_the_head_never_chases_its_own_motion():
    world = World(brick_wall(), [standing(portraits()[0], 22, -8)])
    poses = []
    for _, head, result in follow_gaze(world, head_settings(0), 5):
        assert near(result.focus, head.project((22, -8)), 55)
        assert result.channels["motion"].max() < 0.2
        poses.append(head.pose)
    assert math.dist(poses[-1], (22, -8)) < 4 and np.ptp(poses[60:], axis=0).max() < 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_negative_gain_visits_five_objects_some_out_of_view(order):
    places = [(-44, 4), (-22, -8), (0, 8), (22, -6), (44, 6)]
    world = World(
        brick_wall(), [standing(each, *place) for each, place in zip(portraits()[::order], places, strict=True)]
    )
    unseen = set(places)
    for _, head, _ in follow_gaze(world, head_settings(-1), 40):
        unseen = {place for place in unseen if math.dist(head.pose, place) > 5}
        if not unseen:
            break
    assert not unseen


@pytest.mark.parametrize("subject", [0, 2])
def test_a_positive_gain_keeps_a_mover_in_the_central_third(subject):
    pictures = portraits()
    mover = pacing(pictures.pop(subject), 35, 10, 0)
    world = World(brick_wall(), [standing(pictures[0], -25, 14), standing(pictures[1], 30, -14), mover])
    offsets = [
        np.subtract(head.project(mover.place(time)) or (0, 0), CENTRE)
        for time, head, _ in follow_gaze(world, head_settings(1), 12)
    ]
    assert (np.abs(offsets) < (640 / 6, 480 / 6)).all(axis=1).mean() >= 0.9
