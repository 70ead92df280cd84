"""Pictures in which the right place to look is known."""

import math
from functools import cache
from itertools import islice, repeat

import cv2
import numpy as np
from skimage import data

from saliency_ros import Attention, Settings
from saliency_ros.imaging.encodings import FrameReader
from saliency_ros.observer import Observer
from saliency_ros.settings.shipped import parameter_file

THREE = [(130, 140), (500, 150), (320, 370)]
ODD = (440, 200)


def settings(changes=None, file="default"):
    return Settings.from_yaml(parameter_file(file)).updated(changes or {})


def wall(level=128, size=(640, 480)):
    return np.full((size[1], size[0], 3), level, np.uint8)


def discs(places, colours=((40, 40, 220), (60, 200, 60), (230, 90, 40)), radius=25, on=None):
    picture = wall() if on is None else on.copy()
    for place, colour in zip(places, colours, strict=False):
        cv2.circle(picture, tuple(map(round, place)), radius, colour, -1, cv2.LINE_AA)
    return picture


def noisy(picture, sigma, seed=0):
    """Endless frames of a picture under sensor noise."""
    rng = np.random.default_rng(seed)
    pool = (sigma * rng.standard_normal((2 * len(picture), *picture.shape[1:]), np.float32)).round().astype(np.int16)
    while True:
        top = rng.integers(len(picture))
        yield cv2.add(picture, pool[top : top + len(picture)], dtype=cv2.CV_8U)


def search_array(kind, shift=0):
    """Bars, of which the one at ODD differs in `kind`: colour, orientation, or by a `shift`."""
    picture = wall()
    for x in range(40, 640, 80):
        for y in range(40, 480, 80):
            odd = (x, y) == ODD
            colour = (40, 40, 220) if odd and kind == "colour" else (60, 130, 40)
            across, down = (22, 5) if odd and kind == "orientation" else (5, 22)
            middle = x + shift * odd
            cv2.rectangle(picture, (middle - across, y - down), (middle + across, y + down), colour, -1)
    return picture


@cache
def _landscape(seed):
    rng = np.random.default_rng(seed)
    layers = [cv2.resize(rng.normal(0, 9, (720 // side, 1600 // side)), (1600, 720)) for side in (5, 16, 48)]
    return cv2.cvtColor(np.clip(128 + sum(layers), 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def texture(x=0.0, y=0.0, zoom=1.0, roll=0.0, seed=0):
    """A view of a mottled wall, with the camera moved by (x, y) pixels."""
    matrix = cv2.getRotationMatrix2D((319.5, 239.5), roll, 1 / zoom)
    matrix[:, 2] += (480 + x, 120 + y)
    return cv2.warpAffine(_landscape(seed), matrix, (640, 480), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def with_patch(picture, x, y, side=80):
    """Add a patch of the wall's own texture, which only its motion can give away."""
    picture, left, top = picture.copy(), round(x - side / 2), round(y - side / 2)
    picture[top : top + side, left : left + side] = _landscape(99)[:side, :side]
    return picture


@cache
def photo():
    """A portrait on a plain wall, with the face at FACE."""
    picture = wall(110)
    picture[90:346, 300:556] = cv2.resize(data.astronaut()[:300, 80:380, ::-1], (256, 256))
    return picture


FACE = (424, 190)


def watch(frames, count=None, changes=None, rate=30, attention=None, start=0.0):
    """Show a still `count` times, or the first `count` of some frames, and return the results."""
    attention = attention or Attention(settings(changes))
    frames = repeat(frames) if isinstance(frames, np.ndarray) else frames
    return [attention.step(frame, start + at / rate) for at, frame in enumerate(islice(frames, count))]


def observed(picture, changes=None):
    """What the stages are told about a first frame."""
    chosen = settings(changes)
    return Observer(chosen, None).observe(FrameReader(320).read(picture), 0.0, None, None, (), chosen)


def near(focus, place, reach=40):
    return focus is not None and math.dist(focus[:2], place) <= reach


def share_on(results, place, reach=40):
    return float(np.mean([near(result.focus, place, reach) for result in results]))


def peak_of(values, size=(640, 480)):
    row, column = divmod(int(values.argmax()), values.shape[1])
    return (column + 0.5) * size[0] / values.shape[1], (row + 0.5) * size[1] / values.shape[0]


def value_at(values, place, size=(640, 480)):
    return values[int(place[1] * values.shape[0] / size[1]), int(place[0] * values.shape[1] / size[0])]


def only(place, radius=70):
    """A top-down map or a mask that allows one disc."""
    return cv2.circle(np.zeros((480, 640), np.uint8), place, radius, 255, -1)


@cache
def room():
    """A real photograph with things in it, larger than the view."""
    return cv2.resize(data.stereo_motorcycle()[0][..., ::-1], (1280, 860), interpolation=cv2.INTER_CUBIC)


def view(x=0.0, y=0.0, of=None):
    """Part of a photograph, with the camera turned by (x, y) pixels."""
    matrix = np.array([[1, 0, 150.0 + x], [0, 1, 190.0 + y]])
    return cv2.warpAffine(
        room() if of is None else of, matrix, (640, 480), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def corridor(forward=0.0, sideways=0.0):
    """A mottled floor, ceiling and walls, one unit from the start, for a camera that has travelled by so much."""
    ys, xs = (np.mgrid[:480, :640].astype(np.float32) - np.float32([239.5, 319.5])[:, None, None]) / 480
    to_wall, to_floor = (np.sign(xs) * 1.5 - sideways) / xs, 1 / abs(ys)
    depth = np.minimum(np.minimum(to_wall, to_floor), 12 - forward)
    x, y, z = sideways + depth * xs, depth * ys, forward + depth
    across, along = np.where(depth == to_wall, y, x), np.where(depth == 12 - forward, y, z)
    places = (110 * along + 200).astype(np.float32), (150 * across + 360).astype(np.float32)
    return cv2.remap(_landscape(0), *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def peaks(results, channel="motion"):
    return np.array([result.channels[channel].max() for result in results])
