"""Each term that bears on where the focus goes."""

import cv2
import numpy as np
import pytest
from steered import FIVE, Run, scene

from saliency_ros.selection.prey_per_channel import orderliness
from tools.rig.scenes import discs, share_on, wall, watch


def test_centre_bias_shapes_the_focus_but_not_saliency():
    places = [(320, 240), (70, 70)]
    picture = cv2.cvtColor(discs(places, [(250,) * 3] * 2), cv2.COLOR_BGR2GRAY)
    plain, biased = (watch(picture, 200, {"dynamics.center_bias": g}) for g in (0, 0.9))
    assert share_on(biased, places[0]) > max(share_on(plain, places[0]), 0.9)
    np.testing.assert_array_equal(plain[-1].saliency, biased[-1].saliency)


@pytest.mark.parametrize("on, rate", [("plain", 10), ("photo", 30)])
def test_a_gain_of_one_keeps_its_target_against_a_mover(on, rate):
    run, places = Run(rate), FIVE[:3]
    focus = run.see(scene(places, on), rate // 2).focus
    run.update({"feedback.gain": 1})
    results = run.watch(scene([*places, (80 + 150 * at / rate, 380)], on) for at in range(3 * rate))
    assert share_on(results, focus[:2], 55) == 1


def test_habituation_takes_its_share_of_a_visited_objects_food():
    def interest_left(changes):
        """At an object that is held, over that at its twin."""
        run, picture = Run(changes=changes), discs([(160, 240), (480, 240)], [(40, 40, 220)] * 2)
        looked_at = run.see(picture).focus
        run.hold(looked_at[:2])
        interest = np.mean([result.interest for result in run.watch([picture] * 60)], axis=0)
        left_over_right = interest[:, :20].max() / interest[:, 20:].max()
        return left_over_right if looked_at.x < 320 else 1 / left_over_right

    assert interest_left(None) < 0.5 * interest_left({"dynamics.habituation": 0})


def test_orderliness_is_one_less_the_entropy_relative_to_the_best():
    levels = [np.arange(1024).reshape(32, 32) % count / 256 + 0.001 for count in (2, 16, 256)]  # 1, 4 and 8 bits
    np.testing.assert_allclose(orderliness(np.float32(levels)), [1, 4 / 7, 0], atol=1e-5)


def test_entropy_keeps_the_papers_focus_from_a_cluttered_channel():
    picture = wall()
    picture[:, :400] = cv2.resize(np.random.default_rng(0).integers(0, 256, (12, 10), np.uint8), (400, 480))[..., None]
    cv2.circle(picture, (540, 240), 25, (60, 100, 210), -1)  # as bright as the wall

    def measure_fraction_on_disc(changes):
        run = Run(changes={"channels": ["intensity", "color"], **changes}, file="perreira")
        return share_on(run.watch([picture] * 450), (540, 240), 60)

    gains = [
        measure_fraction_on_disc({"seed": seed}) - measure_fraction_on_disc({"seed": seed, "dynamics.entropy": False})
        for seed in range(10)
    ]
    assert min(gains) > 0.1 and np.mean(gains) > 0.2
