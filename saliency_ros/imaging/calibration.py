"""Geometry from a sensor_msgs/CameraInfo (REP 104): the ray of a pixel, the focal length, and the fovea's crop."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.result import Focus
from saliency_ros.settings import Fovea

_CORRECTIONS = 30
_FISHEYE_MODELS = ("equidistant", "fisheye")
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial")
_LENGTHS_OF_D = dict.fromkeys(_FISHEYE_MODELS, (4,)) | dict.fromkeys(_PINHOLE_MODELS, (4, 5, 8, 12, 14))
_ROUNDING = 0.05  # R may have been typed with two decimals
_NO_TURN = np.zeros(3)


def binning(info: Any) -> tuple[int, int]:
    return max(info.binning_x, 1), max(info.binning_y, 1)


def image_size(info: Any) -> tuple[int, int]:
    """The size of the images that `info` describes."""
    across, down = binning(info)
    return (info.roi.width or info.width) // across, (info.roi.height or info.height) // down


def ray(info: Any, size: tuple[int, int], x: float, y: float, rectified: bool) -> Array:
    """The unit vector through a pixel, in the optical frame. Raises ValueError, with the reason, if it is unknown.

    For one camera of a stereo pair that is the rectified frame, as in image_geometry, even if the image is raw.
    """
    return _in_optical_frame(info, _image_ray(info, size, x, y, rectified), rectified)


def ray_along(info: Any, size: tuple[int, int], direction: tuple[float, float, float], rectified: bool) -> Array:
    """Like `ray`, for a direction of the model's, whose z axis passes through the middle of the image."""
    x, y, z = _image_ray(info, size, (size[0] - 1) / 2, (size[1] - 1) / 2, rectified)
    turn = np.array([-y, x, 0]) / np.sinc(np.arccos(z) / np.pi)  # from the lens's axis to that one
    return _in_optical_frame(info, cv2.Rodrigues(turn)[0] @ direction, rectified)


def focal_length(info: Any, size: tuple[int, int], rectified: bool) -> float | None:
    """In the pixels of an image of this size, or None if `info` does not tell."""
    try:
        pixels = float(_matrix(info, size, rectified)[0, 0] / binning(info)[0])
    except ValueError:
        return None
    return pixels if pixels >= 1 else None


def _matrix(info: Any, size: tuple[int, int], rectified: bool) -> Array:
    if info is None:
        raise ValueError("no CameraInfo has arrived")
    matrix = np.reshape(info.p, (3, 4))[:, :3] if rectified else np.reshape(info.k, (3, 3))
    if not (np.isfinite(matrix).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0):
        raise ValueError(f"the camera is not calibrated: CameraInfo's {'P' if rectified else 'K'} has no focal length")
    if image_size(info) != size:
        raise ValueError("CameraInfo is for {}x{} images, but they are {}x{}".format(*image_size(info), *size))
    return matrix


def _image_ray(info: Any, size: tuple[int, int], x: float, y: float, rectified: bool) -> Array:
    """A unit vector, in the frame of the camera that the image seems to come from."""
    matrix, (across, down) = _matrix(info, size, rectified), binning(info)
    pixel = np.array([[[x * across + info.roi.x_offset, y * down + info.roi.y_offset]]], float)
    distortion = np.array(info.d, float)
    distorted = distortion.any() or _is_fisheye(info)
    cropped = size != (info.width // across, info.height // down)
    if rectified and distorted and cropped and info.roi.do_rectify:
        raise ValueError("the ROI was cut before rectification, so its place is unknown; use the raw image")
    if distorted and not rectified:
        flat = _undistort(info, pixel, matrix, distortion)
    else:
        flat = (pixel.ravel() - matrix[:2, 2]) / matrix.diagonal()[:2]
    return np.append(flat, 1) / np.hypot(np.hypot(*flat), 1)


def _in_optical_frame(info: Any, direction: Array, rectified: bool) -> Array:
    direction = direction if rectified else _rectification(info) @ direction
    return direction / np.linalg.norm(direction)


def _rectification(info: Any) -> Array:
    rotation = np.reshape(info.r, (3, 3))
    if not rotation.any():  # many drivers leave it unset
        return np.eye(3)
    if not np.abs(rotation @ rotation.T - np.eye(3)).max() < _ROUNDING:
        raise ValueError("CameraInfo's R is not a rotation")
    return rotation


def _is_fisheye(info: Any) -> bool:
    return info.distortion_model in _FISHEYE_MODELS


def _undistort(info: Any, pixel: Array, matrix: Array, distortion: Array) -> Array:
    if len(distortion) not in _LENGTHS_OF_D.get(info.distortion_model, ()):
        raise ValueError(f"distortion model {info.distortion_model!r} with {len(distortion)} values is not supported")
    model, aim = cv2.fisheye if _is_fisheye(info) else cv2, pixel
    # OpenCV's inverse stops early for a strong lens, so aim off by as much as it misses.
    for _ in range(_CORRECTIONS):
        flat = model.undistortPoints(aim, matrix, distortion)
        miss = model.projectPoints(np.append(flat, 1)[None, None], _NO_TURN, _NO_TURN, matrix, distortion)[0] - pixel
        if np.abs(miss).max() < 0.01:
            return flat.ravel()
        aim = aim - miss
    raise ValueError("the distortion model cannot be inverted at the focus")


def fovea_box(focus: Focus, size: tuple[int, int], fovea: Fovea) -> tuple[int, int, int, int]:
    """Return x, y, width and height. At the border the crop slides inwards, and keeps its size."""
    width, height = min(fovea.width, size[0]), min(fovea.height, size[1])
    x = min(max(round(focus.x - (width - 1) / 2), 0), size[0] - width)
    y = min(max(round(focus.y - (height - 1) / 2), 0), size[1] - height)
    return x, y, width, height
