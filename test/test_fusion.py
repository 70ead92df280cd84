import numpy as np
import pytest

from saliency_ros.channels.stack import Stack
from saliency_ros.fusion.fitted import fitted
from saliency_ros.fusion.papers import paper_fusion

pytestmark = pytest.mark.compatibility

METHODS = ["fitted", "coherent", "sum", "global", "local"]


def bumps(*places, height=1.0):
    y, x = np.mgrid[:30, :40]
    return height * sum(np.exp(-((y - row) ** 2 + (x - column) ** 2) / 2) for row, column in places)


def fused(method, weights=None, **maps):
    channels = np.array(list(maps.values()), np.float32)
    weights = np.array(weights or [1] * len(maps), np.float32)
    if method == "fitted":
        return fitted(Stack(tuple(maps), channels, weights))
    return paper_fusion(method, channels, tuple(maps), weights, 32)


@pytest.mark.parametrize("method", METHODS)
def test_nothing_stays_nothing_and_noise_stays_faint(method):
    noise = 0.001 * np.random.default_rng(0).random((30, 40))
    assert not fused(method, intensity=0 * noise, color=0 * noise).any()
    assert not fused(method, [0, 0], intensity=bumps((5, 5)), color=noise).any()
    assert fused(method, intensity=noise, color=noise).max() < 0.1


@pytest.mark.parametrize("method", METHODS)
def test_a_channel_of_weight_zero_is_left_out(method):
    result = fused(method, [1, 0], intensity=bumps((5, 5)), color=bumps((20, 30)))
    assert result[20, 30] < 1e-6 and 0.3 < result[5, 5] <= 1


def test_normalised_sum_stretches_each_map():
    result = fused("sum", intensity=bumps((5, 5), height=0.1), color=bumps((20, 30), height=0.9))
    assert (result[5, 5], result[20, 30]) == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize("method", ["global", "local"])
def test_a_lone_peak_beats_many(method):
    many = bumps(*[(row, column) for row in range(3, 30, 5) for column in range(3, 30, 5)])
    result = fused(method, intensity=many, color=bumps((15, 36)))
    assert result[15, 36] > 1.5 * result[13, 13]


def test_coherent_fusion_promotes_agreement():
    result = fused("coherent", achromatic=bumps((5, 5), (22, 30), height=0.8), motion=bumps((22, 30), height=0.2))
    assert (result[5, 5], result[22, 30]) == pytest.approx((1 / 3, 1))  # (1 + 0 + 0) / 3, and (1 + 1 + 1) / 3


def test_coherent_fusion_divides_each_place_by_its_nearest_maximum():
    strong, weaker = bumps((5, 5)) + bumps((5, 9), height=0.6), bumps((22, 30), height=0.5)
    result = fused("coherent", achromatic=strong + weaker, motion=0 * weaker)
    # Eq. 7 raises the weaker peak to the level of the stronger, but not the one that the stronger inhibits.
    assert 3 * result[[5, 22, 22, 5], [5, 30, 31, 9]] == pytest.approx((1, 1, np.exp(-0.5), 0.6), abs=1e-3)


def test_coherent_fusion_raises_no_gentle_maximum():
    y, x = np.mgrid[:30, :40]
    hill = 0.5 * np.exp(-((y - 20) ** 2 + (x - 28) ** 2) / 100)
    result = fused("coherent", achromatic=bumps((3, 3)) + hill, motion=0 * hill)
    assert 3 * result[20, 28] == pytest.approx(0.5, abs=1e-3)


def test_coherent_fusion_folds_any_other_channel_after_the_still_ones_and_before_motion():
    still, other, mover = (5, 5), (15, 20), (25, 35)
    maps = {"motion": bumps(mover), "sound": bumps(other), "learned": bumps(still), "color": bumps(other)}
    as_known = {"motion": bumps(mover), "learned": bumps(other), "intensity": bumps(still), "color": bumps(other)}
    assert np.array_equal(fused("coherent", **maps), fused("coherent", **as_known))


def test_fitted_fusion_ranks_movers_then_likely_things_then_contrast():
    mover, face, edge = (5, 5), (15, 20), (25, 35)
    maps = {"intensity": bumps(mover, face, edge), "learned": bumps(mover, face), "motion": bumps(mover, height=0.3)}
    result = fused("fitted", **maps)
    assert 1 >= result[mover] > result[face] > result[edge] > 0


def test_fitted_fusion_counts_the_middle_of_the_largest_mover():
    """Neither mover has a look of its own, and the small one is the faster."""
    motion = np.zeros((30, 40))
    motion[8:21, 4:17], motion[14:16, 30:32] = 0.3, 0.5
    result = fused("fitted", learned=0 * motion, motion=motion)
    assert np.unravel_index(result.argmax(), result.shape) == (14, 10)
