"""Cases small enough to work out on paper."""

import numpy as np
import pytest

from tools.rig.scenes import photo

pd = pytest.importorskip("pandas", reason="the evaluate extra is not installed")

from saliency_ros.evaluation import metrics, movers, scanpaths  # noqa: E402
from saliency_ros.evaluation.fixations import detect_fixations  # noqa: E402

pytestmark = pytest.mark.compatibility

SIZE = (160, 120)
QUARTER = np.zeros(SIZE[::-1])
QUARTER[:, :40] = 1
INSIDE, OUTSIDE = (20, 60), (100, 60)


def scorer(*points):
    return metrics.Scorer(np.array(points), SIZE)


def test_nss():
    # The mean is 1/4 and the deviation √3/4.
    assert scorer(INSIDE).nss(QUARTER) == pytest.approx(3**0.5)
    assert scorer(INSIDE, OUTSIDE, (-5, 900)).nss(QUARTER) == pytest.approx((3**0.5 - 3**-0.5) / 2)
    assert scorer(INSIDE).nss(0 * QUARTER + 0.3) == 0


def test_areas_under_the_curve():
    assert scorer(INSIDE).auc(QUARTER) == pytest.approx(3 / 4 + 1 / 8)
    assert scorer(INSIDE).shuffled_auc(QUARTER, scorer(INSIDE, OUTSIDE).shares) == pytest.approx(3 / 4)
    assert metrics.area_under_roc(np.array([3, 1]), np.array([0, 1, 2, 4])) == pytest.approx((3 + 1.5) / 8)


def test_divergence_has_a_direction():
    half, skewed = np.array([0.5, 0.5]), np.array([0.9, 0.1])
    assert metrics.divergence(half, skewed) == pytest.approx(0.5108, abs=1e-4)
    assert metrics.divergence(skewed, half) == pytest.approx(0.3681, abs=1e-4)


def test_the_priority_map_predicts_itself():
    people = scorer(INSIDE, OUTSIDE)
    assert people.cc(3 * people.priority + 1) == pytest.approx(1) and people.cc(-people.priority) == pytest.approx(-1)
    assert people.kl(people.priority) == pytest.approx(0, abs=1e-9)
    assert any(alarms == 0 and hits > 0.9 for alarms, hits in people.roc(people.priority).T)


def test_cumulative_probability_of_a_uniform_map_is_the_area_covered():
    people = scorer((20, 20), (20, 100), (80, 60), (140, 20), (140, 100))
    assert people.cumulative(np.ones(SIZE[::-1]), 5) == pytest.approx(5 * 9 * 9 / (160 * 120))


def test_fixations_are_split_by_saccades_and_blinks():
    x = [100] * 10 + [200, 300] + [400] * 10 + [np.nan] * 3 + [400] * 10
    samples = pd.DataFrame({"observer": "a", "time_ms": 20 * np.arange(len(x)), "x": x, "y": 50})
    assert detect_fixations(samples, 30)["x"].tolist() == [100, 400, 400]
    assert detect_fixations(samples, 30, rate=10)["frame"].tolist() == [0, 1, 2, 3, 4, 5, 6]


def test_fixation_time_ignores_small_moves():
    path = np.array([(0, 0), (10, 0), (20, 0), (np.nan, np.nan), (90, 0), (90, 0), (0, 0)])
    assert scanpaths.fixation_seconds(path, (100, 50), 10) == pytest.approx(0.2)


def test_a_return_is_no_new_place():
    path = np.array([(0, 0), (10, 0), (np.nan, np.nan), (90, 0), (0, 5), (50, 40), (88, 3)])
    assert scanpaths.distinct_places(path, (100, 50)) == 3


def test_exploration_grows_as_more_is_seen():
    path = np.random.default_rng(0).uniform((300, 90), (556, 346), (300, 2))
    path[:50] = 0
    ratios = scanpaths.exploration(photo(), path)
    assert ratios["jpeg_50"] < 0.7 < ratios["jpeg_300"] <= 1.01 and ratios["png_50"] < ratios["png_300"]


def test_scores_on_a_mover():
    mask = QUARTER > 0
    assert movers.on_mover((42, 60), mask) and not movers.on_mover((43, 60), mask) and not movers.on_mover(None, mask)
    assert movers.kept_shares([(20, 0, 80, 120), (30, 0, 10, 10)], mask) == {"mover_kept": 0.5, "image_kept": 0.5}
