"""How each raw ROS encoding lies in memory, and how it becomes BGR."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from saliency_ros.arrays import Array

# BT.601 with black at 16, as OpenCV reads the other YUV encodings. It has no such conversion for 4:4:4.
_YUV_GAINS = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ (16, 128, 128)])


@dataclass(frozen=True)
class Layout:
    """`kind` is packed, bayer, yuv444, yuv422 or yuv420. `code` is OpenCV's conversion to BGR, if one is used."""

    kind: str
    channels: int
    dtype: str
    code: int | None

    def planes(self, rows: Array) -> list[Array]:
        """Split rows of samples into views that are still this encoding after each is shrunk on its own."""
        if self.kind in ("packed", "yuv444"):
            return [rows.reshape(len(rows), -1, self.channels)]
        groups = rows[:, : rows.shape[1] // 4 * 4].reshape(len(rows), -1, 4)
        if self.kind == "bayer":
            return [groups[: len(rows) - 1 : 2], groups[1::2]]
        if self.kind == "yuv420":
            height = len(rows) * 2 // 3
            return [rows[:height, :, None], groups[height:]]
        return [groups]

    def join(self, planes: list[Array]) -> Array:
        """The inverse of `planes`."""
        flat = [plane.reshape(len(plane), -1) for plane in planes]
        if self.kind == "bayer":
            return np.hstack(flat).reshape(2 * len(flat[0]), -1)
        if self.kind == "yuv420":
            return np.vstack([flat[0][: 2 * len(flat[1]), : flat[1].shape[1]], flat[1]])
        return flat[0]

    def picture(self, rows: Array) -> Array:
        """Rows of uint8 samples as BGR or grey."""
        image = rows if self.channels == 1 else rows.reshape(len(rows), -1, self.channels)
        if self.kind == "yuv444":
            return cv2.transform(image, _YUV_TO_BGR)
        return image if self.code is None else cv2.cvtColor(image, self.code)


def _layouts() -> dict[str, Layout]:
    packed = {
        "mono": (1, None),
        "bgr": (3, None),
        "rgb": (3, cv2.COLOR_RGB2BGR),
        "bgra": (4, cv2.COLOR_BGRA2BGR),
        "rgba": (4, cv2.COLOR_RGBA2BGR),
    }
    # OpenCV names a Bayer pattern from its second row and column.
    bayer = {
        "rggb": cv2.COLOR_BayerBG2BGR,
        "bggr": cv2.COLOR_BayerRG2BGR,
        "gbrg": cv2.COLOR_BayerGR2BGR,
        "grbg": cv2.COLOR_BayerGB2BGR,
    }
    found: dict[str, Layout] = {}
    for bits, dtype in ((8, "u1"), (16, "u2")):
        found |= {f"{name}{bits}": Layout("packed", count, dtype, code) for name, (count, code) in packed.items()}
        found |= {f"bayer_{name}{bits}": Layout("bayer", 1, dtype, code) for name, code in bayer.items()}
    found |= {"8uc1": found["mono8"], "8uc3": found["bgr8"], "8uc4": found["bgra8"]}
    found |= dict.fromkeys(("yuv422", "uyvy"), Layout("yuv422", 2, "u1", cv2.COLOR_YUV2BGR_UYVY))
    found |= dict.fromkeys(("yuv422_yuy2", "yuyv"), Layout("yuv422", 2, "u1", cv2.COLOR_YUV2BGR_YUY2))
    found["nv12"] = Layout("yuv420", 1, "u1", cv2.COLOR_YUV2BGR_NV12)
    found["nv21"] = Layout("yuv420", 1, "u1", cv2.COLOR_YUV2BGR_NV21)
    found["nv24"] = Layout("yuv444", 3, "u1", None)
    return found


LAYOUTS = _layouts()


def is_depth(encoding: str) -> bool:
    """Takes the format of a compressed image too."""
    return encoding.lower().startswith(("16uc1", "32fc1")) or "depth" in encoding.lower()


def camera_layout(encoding: str) -> Layout:
    if is_depth(encoding):
        raise ValueError(f"encoding {encoding!r} is a depth image; give a colour or grey one (16-bit grey is mono16)")
    if encoding.lower() not in LAYOUTS:
        raise ValueError(f"encoding {encoding!r} is not supported")
    return LAYOUTS[encoding.lower()]


def view_rows(message: Any, layout: Layout) -> Array:
    """View a sensor_msgs/Image in place, as rows of samples without their padding."""
    if layout.kind == "yuv444":
        return _interleave(message)
    width, height, step = message.width, message.height, message.step
    described = f"the {width}x{height} {message.encoding} image"
    if (layout.kind.startswith("yuv") and width % 2) or (layout.kind == "yuv420" and height % 2):
        raise ValueError(f"{described} has an odd side, which its encoding cannot hold")
    dtype = np.dtype((">" if message.is_bigendian else "<") + layout.dtype)
    shape = (height * 3 // 2 if layout.kind == "yuv420" else height, width * layout.channels)
    row_bytes = shape[1] * dtype.itemsize
    if step < row_bytes:
        raise ValueError(f"{described} has step {step}, but a row takes {row_bytes} bytes")
    if len(message.data) < step * (shape[0] - 1) + row_bytes:
        raise ValueError(f"{described} with step {step} needs {step * shape[0]} bytes, but has {len(message.data)}")
    rows: Array = np.ndarray(shape, dtype, message.data, strides=(step, dtype.itemsize))
    return rows if dtype.isnative and rows.flags.aligned else rows.astype(layout.dtype)


def _interleave(message: Any) -> Array:
    """Copy NV24 into rows of Y, U and V. Its plane of Y is followed by one of U and V, with twice the step."""
    width, height, size = message.width, message.height, len(message.data)
    # Publishers differ on whether the step counts U and V. Without padding, the size leaves no doubt.
    step = width if size == 3 * width * height else message.step
    if step < width or size < 3 * step * height - 2 * (step - width):
        raise ValueError(
            f"the {width}x{height} {message.encoding} image with step {step} needs a step of {width} or more, "
            f"and {3 * max(step, width) * height} bytes; it has {size}"
        )
    luma: Array = np.ndarray((height, width), np.uint8, message.data, strides=(step, 1))
    chroma: Array = np.ndarray((height, width, 2), np.uint8, message.data, step * height, (2 * step, 2, 1))
    return cv2.merge([luma, *cv2.split(chroma)]).reshape(height, -1)
