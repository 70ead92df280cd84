import cv2
import numpy as np
import pytest

from saliency_ros.channels.psychovisual import maps as psychovisual
from saliency_ros.channels.psychovisual import subbands
from saliency_ros.channels.psychovisual.centre_surround import centre_surround, ring
from saliency_ros.channels.psychovisual.decomposition import Decomposition
from saliency_ros.settings import Psychovisual
from tools.rig.scenes import photo, wall, watch

pytestmark = pytest.mark.compatibility


def test_subbands_sum_to_one():
    f, theta = np.meshgrid(np.linspace(0, 28, 200), np.linspace(-np.pi, np.pi, 97))
    achromatic, chromatic = (subbands.subbands(f, theta, crowns) for crowns in (4, 2))
    assert (len(achromatic), len(chromatic)) == (17, 5)
    np.testing.assert_allclose(sum(band.gain for band in achromatic), 1, atol=1e-9)
    np.testing.assert_allclose(sum(band.gain for band in chromatic), subbands.low_pass(f, 5.7), atol=1e-9)


def test_grey_has_no_chroma():
    a, red_green, blue_yellow = psychovisual.krauskopf(np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3))
    assert a[0, -1] == pytest.approx(85.51, abs=1e-3)
    assert max(np.abs(red_green).max(), np.abs(blue_yellow).max()) < 1e-4
    channels = watch(cv2.cvtColor(photo(), cv2.COLOR_BGR2GRAY), 1, {"front_end": "psychovisual"})[0].channels
    assert channels["achromatic"].max() > 0.1 and channels["red_green"].max() + channels["blue_yellow"].max() < 1e-3


def test_contrast_sensitivities():
    f = np.linspace(0.1, 20, 400)
    achromatic = subbands.achromatic_csf(f, 0 * f)
    assert (achromatic.max(), f[achromatic.argmax()]) == pytest.approx((238, 3.3), rel=0.05)
    assert subbands.red_green_csf(5.52, 0) == pytest.approx(33 / 2)
    assert subbands.blue_yellow_csf(4.12, -np.pi / 4) == pytest.approx(2.5 * 0.76)


@pytest.mark.parametrize("f, degrees, band", [(3, 0, 1), (3, 90, 3), (9, 30, 6), (9, 120, 9)])
def test_a_grating_lands_in_its_band_with_its_amplitude(f, degrees, band):
    y, x = np.mgrid[:240, :320]
    grating = np.cos(2 * np.pi * f / 32 * (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))))
    filters = Decomposition((240, 320), 32, lambda f, _: np.ones_like(f), 4)
    amplitudes = filters.amplitudes(grating.astype(np.float32))[:, 30, 40]
    assert amplitudes.argmax() == band and amplitudes[band] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("band", [0, 2, 7, 11, 14])
def test_amplitudes_are_the_envelopes_of_a_plain_fourier_filter(band):
    picture = np.random.default_rng(0).standard_normal((48, 64), np.float32)
    down, right = np.meshgrid(np.fft.fftfreq(64), np.fft.fftfreq(80), indexing="ij")
    f, theta = 32 * np.hypot(down, right), np.arctan2(down, right)
    crown, angle, gain = subbands.subbands(f, theta, 4)[band]
    gain = gain * (f > 0) * (2 * (np.cos(theta - angle) > 0) if crown > 1 else 1)
    stride = 2 if crown == 3 else 4
    spectrum = np.fft.fft2(np.pad(picture, 8, "symmetric")) * np.exp(1j * np.pi * (stride - 1) * (down + right))
    envelope = np.abs(np.fft.ifft2(spectrum * gain))[8:-8:stride, 8:-8:stride]
    expected = cv2.resize(envelope, (16, 12), interpolation=cv2.INTER_AREA)
    filters = Decomposition((48, 64), 32, lambda f, _: np.ones_like(f), 4)
    np.testing.assert_allclose(filters.amplitudes(picture)[band], expected, atol=1e-3)


@pytest.mark.parametrize("rows, columns", [(30, 40), (5, 7)])
def test_centre_surround_is_a_blur_less_its_mean_over_the_ring(rows, columns):
    bands = np.random.default_rng(0).random((2, 2 * rows, 2 * columns), np.float32)
    for band, found in zip(bands, centre_surround(bands, 1.3, 2.2), strict=True):
        pooled = cv2.GaussianBlur(cv2.resize(band, (columns, rows), interpolation=cv2.INTER_AREA), (0, 0), 1.3)
        expected = pooled - cv2.filter2D(pooled, -1, ring(2.2), borderType=cv2.BORDER_REFLECT)
        np.testing.assert_allclose(found, np.maximum(expected, 0), atol=1e-5)


def test_the_last_bit_does_not_depend_on_where_arrays_lie_in_memory():
    rng, litter, maps = np.random.default_rng(0), [], set()
    picture, filters = rng.random((40, 56), np.float32), Decomposition((40, 56), 32, subbands.achromatic_csf, 4)
    for _ in range(40):
        litter += [np.empty(size, np.uint8) for size in rng.integers(500, 5000, 20)]
        maps.add(filters.amplitudes(picture).tobytes())
    assert len(maps) == 1


@pytest.mark.parametrize("kind", ["masking_slope", "channel_masking", "component_masking"])
def test_each_kind_of_masking_weakens_the_response(kind):
    picture = cv2.resize(photo(), (320, 240))
    weak, strong = (psychovisual.raw_maps(picture, 32, Psychovisual(**{kind: value}))[0] for value in (0.1, 1))
    assert strong.max() < 0.95 * weak.max()


def test_uniform_texture_cancels():
    stripes, patch = wall(size=(320, 240)), wall(size=(320, 240))
    stripes[:, ::4] = patch[112:128, 152:168:4] = 200
    everywhere, alone = (psychovisual.raw_maps(each, 32, Psychovisual())[0, 15, 20] for each in (stripes, patch))
    assert everywhere < 0.05 * alone


def test_the_theoretical_maxima_are_the_calibrated_ones():
    np.testing.assert_allclose(psychovisual.THEORETICAL_MAXIMA, psychovisual.calibrate_maxima(), rtol=0.01)
