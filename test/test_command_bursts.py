"""Many commands between two frames. Work is counted in calls, not timed."""

import cProfile
import pstats

import numpy as np
import pytest
from steered import FIVE, Run, box_at, boxes_on, scene

from saliency_ros.steering.ignore import MAX_IGNORED
from tools.rig.scenes import near

IMAGE = scene(FIVE)


def start_run():
    """Return a model, and the stamp of a frame that is half a second old."""
    run = Run()
    run.see(IMAGE, 30)
    return run, run.stamp - 0.5


def count_calls(function):
    with cProfile.Profile() as profile:
        function()
    return pstats.Stats(profile).total_calls


def make_boxes(count, seed=0):
    return [(x, y, 12, 12) for x, y in np.random.default_rng(seed).uniform(0, 460, (count, 2)).tolist()]


def test_only_the_last_valid_hold_of_a_burst_is_replayed():
    (burst, stamp), (single, _) = start_run(), start_run()
    for box in make_boxes(400):
        burst.hold(box, stamp)
    for run in (burst, single):
        run.hold(box_at(FIVE[2]), stamp)
    with pytest.raises(ValueError, match="outside the frame"):
        burst.hold((9000, 9000), stamp)
    actual, expected = burst.see(IMAGE), single.see(IMAGE)
    assert (actual.hold, actual.focus, actual.regions) == ("holding", expected.focus, expected.regions)
    assert near(actual.focus, FIVE[2]) and burst._tracker.last_id == single._tracker.last_id


def test_a_superseded_hold_costs_no_more_for_being_late():
    def count_burst_calls(is_late):
        run, stamp = start_run()
        return count_calls(lambda: [run.hold(box, stamp if is_late else run.stamp) for box in make_boxes(400)])

    assert count_burst_calls(is_late=True) < 1.2 * count_burst_calls(is_late=False)


def test_a_superseded_hold_still_ends_an_ignore():
    run, _ = start_run()
    run.ignore(FIVE[0])
    assert not boxes_on(run.see(IMAGE), FIVE[0])
    run.hold(FIVE[0])
    run.hold(FIVE[1])
    run.update({"regions.count": 8})
    result = run.see(IMAGE)
    assert boxes_on(result, FIVE[0]) and near(result.focus, FIVE[1])


@pytest.mark.parametrize("between", ["nothing", "clear", "hold"])
def test_a_burst_of_ignores_takes_linear_work_and_leaves_no_evicted_track(between):
    run, stamp = start_run()
    object_count, call_counts = len(run._tracker.tracks), []
    for seed in range(40):
        if between == "clear":
            run.ignore(None)
        elif between == "hold":
            run.hold(make_boxes(1, 100 + seed)[0], stamp)
        call_counts.append(count_calls(lambda seed=seed: run.ignore_each(make_boxes(MAX_IGNORED, seed), stamp)))
    assert len(run._tracker.tracks) <= object_count + MAX_IGNORED + 1
    assert call_counts[-1] < 1.2 * call_counts[1]
    assert len(run.see(IMAGE).regions) > 0
