"""Each kernel against a plain NumPy statement of its equation."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saliency_ros.channels import integral
from saliency_ros.imaging import filters
from saliency_ros.imaging.pooling import pool
from saliency_ros.imaging.warp import warped
from saliency_ros.motion import blocks
from saliency_ros.motion.carry import carry
from saliency_ros.selection.populations import MAX_POPULATION, PreyPredator, iterate
from saliency_ros.selection.visited import visit
from saliency_ros.settings.model import Dynamics
from saliency_ros.steering.feedback import feedback_map
from tools.rig.scenes import observed, wall

pytestmark = pytest.mark.compatibility

seeds, sides, shares = st.integers(0, 1000), st.integers(4, 12), st.floats(0, 1)


def laplacian(values):
    around = np.pad(values, [(0, 0)] * (values.ndim - 2) + [(1, 1)] * 2)
    return around[..., :-2, 1:-1] + around[..., 2:, 1:-1] + around[..., 1:-1, :-2] + around[..., 1:-1, 2:] - 4 * values


@given(seeds, st.integers(1, 5), sides, sides, shares, shares)
def test_prey_and_predators(seed, count, rows, columns, a, f):
    rng = np.random.default_rng(seed)
    populations = 1 + 80 * rng.random((count + 1, rows, columns), np.float32)
    food, gain, noise = rng.random((3, count, rows, columns), np.float32)
    b, w, m_c, m_i, s, dt = 0.007 * 255, 0.001, 0.3, 0.5, 0.025, 0.33
    prey, predators = populations[:-1].astype(float), populations[-1].astype(float)
    h = b * gain * (a * noise + (1 - a) * food)
    grown, eaten = prey + w * prey**2, prey.sum(axis=0) * predators + w * predators**2
    d_prey = (1 - prey / MAX_POPULATION) * h * (grown + f * laplacian(grown)) - m_c * prey - s * prey * predators
    d_predators = s * (eaten + f * laplacian(eaten)) - m_i * predators
    expected = np.clip([*(prey + dt * d_prey), predators + dt * d_predators], 1, MAX_POPULATION)

    flat = (each.reshape(len(each), -1) for each in (populations, food, gain))
    iterate(*flat, columns, noise.ravel(), np.zeros(1), np.float32([b, a, w, f, m_c, m_i, s, dt]))
    np.testing.assert_allclose(populations, expected, rtol=1e-4, atol=1e-3)


def test_total_prey_settles_where_the_equations_say():
    system, rates = PreyPredator(4, (30, 40), 0), Dynamics(noise=0.5)
    observation = observed(wall(), {"dynamics.noise": 0.5})
    food = np.zeros((4, 30, 40), np.float32)
    totals = []
    for _ in range(400):
        system.advance(food, food + 1, observation)
        totals.append(system.populations[:-1].sum(axis=0).mean())
    assert np.mean(totals[200:]) == pytest.approx(rates.predator_mortality / rates.predation, rel=0.1)


@given(seeds, sides, sides, st.floats(0.5, 20), shares)
def test_visited_map(seed, rows, columns, radius, kept):
    before = np.random.default_rng(seed).random((rows, columns), np.float32)
    after = np.empty_like(before)
    visit(before, 1.5, 2.0, radius, kept, after)
    distance = np.hypot(np.arange(rows)[:, None] - 1.5, np.arange(columns) - 2)
    np.testing.assert_allclose(after, np.maximum(kept * before, 1 - distance / radius), atol=1e-5)


@pytest.mark.parametrize("gain, expected", [(1, [0.5, 1]), (0, [1, 1]), (-1, [1, 0.5]), (0.5, [2 / 3, 1])])
def test_feedback_map(gain, expected):
    assert feedback_map(np.array([0.0, 1.0]), gain) == pytest.approx(expected)


@given(seeds, sides, sides)
def test_carry_interpolates(seed, rows, columns):
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:rows, :columns]
    offsets = rng.normal(0, 2, (2, rows, columns)).astype(np.float32)
    moved = carry((3 * y + x + x * y).astype(np.float32)[None], offsets)[0]
    y, x = np.clip(y + offsets[0], 0, rows - 1), np.clip(x + offsets[1], 0, columns - 1)
    np.testing.assert_allclose(moved, 3 * y + x + x * y, atol=1e-3)


@given(seeds, sides, sides)
def test_centre_surround(seed, rows, columns):
    features = np.random.default_rng(seed).normal(0, 20, (6, rows, columns)).astype(np.float32)
    found = np.zeros((3, rows, columns), np.float32)
    integral._centre_surround(features, 0.0, np.ones_like(found), found)

    def box(values, radius):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, radius, "edge"), (2 * radius + 1,) * 2)
        return windows.mean(axis=(2, 3))

    total = np.zeros((3, rows, columns))
    for at, feature in enumerate(features):
        for centre, surround in ((0, 2), (1, 4), (2, 8)):
            for sign in (1,) if at == 1 else (1, -1):
                contrast = np.maximum(
                    sign * (box(feature, centre) - box(feature, surround)) - integral._ROUNDING[at], 0
                )
                total[at // 2] += contrast / (1 + integral._CLUTTER * contrast.mean())
    np.testing.assert_allclose(found, total / (total + integral._HALF_LEVEL[:, None, None]), atol=1e-3)


@given(seeds, st.integers(-3, 3), st.integers(-3, 3))
def test_block_matching_finds_the_least_absolute_difference(seed, down, right):
    before = np.random.default_rng(seed).integers(0, 256, (40, 48), np.uint8)
    now = np.roll(before, (-down, -right), (0, 1))
    found = blocks.match_blocks([now], [before], np.zeros((2, 4)), 1.0)[1:-1, 1:-1]
    np.testing.assert_allclose(found[..., [blocks.DOWN, blocks.RIGHT]] - (down, right), 0, atol=1e-6)
    v, h = np.gradient(now.astype(float))
    assert found[0, 0, blocks.TEXTURE] == pytest.approx(v[8:16, 8:16].var() + h[8:16, 8:16].var(), rel=1e-5)


@given(seeds, sides, sides, st.booleans())
def test_small_filters(seed, rows, columns, repeat_border):
    values = np.random.default_rng(seed).random((rows, columns), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(values, 2, "edge" if repeat_border else "constant"), (5, 5)
    )
    np.testing.assert_allclose(filters.smooth(values, filters.BOX, repeat_border), windows.mean(axis=(2, 3)), atol=1e-5)
    np.testing.assert_array_equal(filters.spread(values, 2), windows.max(axis=(2, 3)))


@given(seeds, sides, sides)
def test_softening(seed, rows, columns):
    picture = np.random.default_rng(seed).integers(0, 256, (8 * rows, 8 * columns), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(picture, 1, "edge"), (3, 3))
    expected = (windows * np.outer(filters.BINOMIAL, filters.BINOMIAL)).sum(axis=(2, 3))
    np.testing.assert_allclose(filters.soften(picture), expected, atol=0.5)


@pytest.mark.parametrize("factor", [2, 4, 8])
@pytest.mark.parametrize("colours", [(), (3,), (4,)])
@given(seeds, st.integers(8, 30), st.integers(32, 100), st.integers(0, 5), st.sampled_from([1, -1]))
def test_pooling_takes_the_mean_of_each_square(factor, colours, seed, height, width, padding, order):
    stored = np.random.default_rng(seed).integers(0, 256, (height, width + padding, *colours), np.uint8)
    stored.flags.writeable = False
    picture, rows, columns = stored[::order, :width], height // factor, width // factor
    squares = picture[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor, *colours)
    np.testing.assert_allclose(pool(picture, factor), squares.mean(axis=(1, 3)), atol=0.5)


@pytest.mark.parametrize(
    "view", [np.s_[:, :], np.s_[:, :16], np.s_[:, ::2], np.s_[:, ::-1], np.s_[..., ::-1], np.s_[..., :2], np.s_[..., 0]]
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_pooling_takes_any_view(view, dtype):
    picture = np.random.default_rng(0).integers(0, 256, (2, 8, 3), dtype).repeat(16, 0).repeat(32, 1)[view]
    np.testing.assert_array_equal(pool(picture, 16), picture[::16, ::16])


@given(seeds, sides, sides)
def test_warp_samples_a_ramp_where_the_homography_points(seed, rows, columns):
    homography = np.eye(3) + np.random.default_rng(seed).normal(size=(3, 3)) * [[0.05, 0.05, 3]] * [[1], [1], [0.02]]
    y, x = np.mgrid[: 4 * rows, : 4 * columns].astype(float)
    from_x, from_y = np.moveaxis(cv2.perspectiveTransform(np.dstack([x, y]), homography), 2, 0)
    depth = np.minimum.reduce([from_x, from_y, x.max() - from_x, y.max() - from_y])
    found = warped(x + 3 * y, homography, np.full(x.shape, -1))
    np.testing.assert_allclose(found[depth > 0.01], (from_x + 3 * from_y)[depth > 0.01], atol=1e-2)
    assert (found[depth < -0.01] == -1).all()
