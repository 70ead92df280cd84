"""Le Meur's spatial maps (section 3.1): colour space, contrast sensitivity, masking, centre-surround, eqs 1 to 3."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.channels.psychovisual.centre_surround import centre_surround
from saliency_ros.channels.psychovisual.decomposition import Decomposition
from saliency_ros.channels.psychovisual.subbands import achromatic_csf, blue_yellow_csf, red_green_csf
from saliency_ros.imaging.frame import CELL, Frame
from saliency_ros.settings import Psychovisual, Settings

WHITE = 85.51
_GAMMA = 2.4
_LINEAR = ((np.arange(256) / 255) ** _GAMMA).astype(np.float32)
_FROM_RGB = np.array([[0.1855, 0.7346, 0.0799], [0.0876, -0.0626, -0.0250], [-0.0839, -0.3126, 0.3965]])
_DARKEST = 1.0  # least mean of A that contrast is taken against, or a dark frame's noise would be visible
_READ_OUT = (3, 2, 2)  # the crown of each component that makes its map
_WAVELENGTH = {3: 1 / 9.0, 2: 1 / 2.9}  # degrees
_CHROMATIC_MASKING = ((0.45, 0.06, 1.22), (0.72, 0.22, 2.78))
_CENTRE = {3: 3.0, 2: 1.0}  # σ over which a band is pooled, in wavelengths
_SURROUND = {3: 5.0, 2: 1.6}  # σ of the surround's inner Gaussian
_NOISE_MARGIN = 1.6  # times the noise's RMS amplitude; less is not seen
# The strongest responses to the patterns of `calibrate_maxima`.
THEORETICAL_MAXIMA = np.array([23.6, 52.4, 34.3], np.float32)


def krauskopf(bgr: Array) -> list[Array]:
    """Return A, Cr1 and Cr2."""
    return list(cv2.split(cv2.transform(cv2.LUT(bgr, _LINEAR), WHITE * _FROM_RGB[:, ::-1])))


def psychovisual_channels(frame: Frame, settings: Settings, noise: float, windows: Array | None) -> Array:
    """Return achromatic, red_green and blue_yellow, as (3, rows, columns). `windows` is the retinal filter."""
    maps = raw_maps(frame.bgr, settings.pixels_per_degree, settings.psychovisual, noise)
    if windows is not None:
        maps *= windows[[0, 1, 1]]
    return np.minimum(maps / THEORETICAL_MAXIMA[:, None, None], 1)


def raw_maps(bgr: Array, pixels_per_degree: float, masking: Psychovisual, noise: float = 0.0) -> Array:
    """`noise` is σ of a pixel, in grey levels."""
    components = krauskopf(bgr)
    mean = cv2.mean(components[0])[0]
    components[0] /= max(mean, _DARKEST)
    grey_level = WHITE * _GAMMA / 255 * (mean / WHITE) ** (1 - 1 / _GAMMA)  # in linear light, at the frame's mean
    floors = (
        _NOISE_MARGIN * noise * grey_level * np.array([1 / max(mean, _DARKEST), *np.linalg.norm(_FROM_RGB[1:], axis=1)])
    )
    filters = _decompositions(bgr.shape[:2], pixels_per_degree)
    amplitudes = [
        each.amplitudes(component, floor)
        for each, component, floor in zip(filters, components, floors.tolist(), strict=True)
    ]
    excitation = [_excitation(at, bands, masking.masking_slope) for at, bands in enumerate(amplitudes)]
    totals = [bands.sum(axis=0) for bands in excitation]
    maps = []
    for at, crown in enumerate(_READ_OUT):
        chosen = filters[at].crowns == crown
        own = excitation[at][chosen]
        other_components = sum(totals[other] / len(excitation[other]) for other in range(3) if other != at) / 2
        threshold = (1 + own) * (1 + masking.channel_masking / (len(chosen) - 1) * (totals[at] - own))
        threshold *= 1 + masking.component_masking * other_components
        cells = _WAVELENGTH[crown] * pixels_per_degree / CELL
        visible = amplitudes[at][chosen] / threshold
        maps.append(centre_surround(visible, _CENTRE[crown] * cells, _SURROUND[crown] * cells).sum(axis=0))
    return np.array(maps)


@lru_cache(maxsize=2)
def _decompositions(shape: tuple[int, int], pixels_per_degree: float) -> list[Decomposition]:
    kinds = ((achromatic_csf, 4), (red_green_csf, 2), (blue_yellow_csf, 2))
    return [Decomposition(shape, pixels_per_degree, csf, crowns) for csf, crowns in kinds]


def _excitation(component: int, amplitude: Array, slope: float) -> Array:
    """T - 1: how far a band raises its own threshold. It also drives the masking of other bands and components."""
    if component == 0:
        raised = np.exp(slope * np.log(392.5 * amplitude + 1e-2)) * 0.0153
        return np.sqrt(np.sqrt(1 + np.square(np.square(raised)))) - 1
    a, b, c = _CHROMATIC_MASKING[component - 1]
    # The dip under 1, where a faint masker helps, would only amplify noise here.
    return np.maximum((1 + (a + b * amplitude) * amplitude) / (1 + c * amplitude) - 1, 0)


def calibrate_maxima() -> Array:
    """Find each map's theoretical maximum as section 3.3 does: with targets of the highest amplitude, in many sizes."""
    defaults = Settings()
    black, white, red, green, blue, yellow = (
        (0, 0, 0),
        (255,) * 3,
        (0, 0, 255),
        (255, 255, 0),
        (255, 0, 0),
        (0, 255, 255),
    )
    maxima = np.zeros(3)
    for at, pair in enumerate(((white, black), (red, green), (blue, yellow))):
        for target, wall in (pair, pair[::-1]):
            for radius in (2, 4, 8, 16, 32):
                for square in (False, True):
                    pattern = np.full((240, 320, 3), wall, np.uint8)
                    if square:
                        pattern[124 - radius : 124 + radius, 164 - radius : 164 + radius] = target
                    else:
                        cv2.circle(pattern, (164, 124), radius, target, -1)
                    response = raw_maps(pattern, defaults.pixels_per_degree, defaults.psychovisual)[at].max()
                    maxima[at] = max(maxima[at], response)
    return maxima
