"""A BGR picture as each kind of image message, and commands."""

from contextlib import suppress

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

_PATTERNS = ("rggb", "bggr", "gbrg", "grbg")
ENCODINGS = (
    *(
        "bgr8",
        "rgb8",
        "bgra8",
        "rgba8",
        "bgr16",
        "rgb16",
        "bgra16",
        "rgba16",
        "8UC1",
        "8UC3",
        "8UC4",
        "mono8",
        "mono16",
    ),
    *(f"bayer_{pattern}{bits}" for pattern in _PATTERNS for bits in (8, 16)),
    *("yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24"),
)
_ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "yuv422": "uyvy", "yuv422_yuy2": "yuyv"}


def header(stamp):
    return Header(stamp=Time(sec=int(stamp), nanosec=int(stamp % 1 * 1e9)), frame_id="optical")


def samples(bgr, encoding):
    name = _ALIASES.get(encoding, encoding)
    if name.endswith("16"):
        return samples(bgr, name[:-2] + "8").astype(np.uint16) * 257
    if name.startswith("bayer"):
        mosaic = np.empty(bgr.shape[:2], np.uint8)
        for at, letter in enumerate(name[6:10]):
            mosaic[at // 2 :: 2, at % 2 :: 2] = bgr[at // 2 :: 2, at % 2 :: 2, "bgr".index(letter)]
        return mosaic
    if name == "nv24":
        # Each pixel of a picture of twice the size has a U and a V of its own.
        doubled = samples(bgr.repeat(2, axis=0).repeat(2, axis=1), "nv12")
        return np.vstack([doubled[: 2 * len(bgr) : 2, ::2], doubled[2 * len(bgr) :].reshape(2 * len(bgr), -1)])
    if name in ("uyvy", "yuyv", "nv12", "nv21"):
        planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
        luma, (u, v) = planes[: len(bgr)], planes[len(bgr) :].reshape(2, len(bgr) // 2, -1)
        chroma = np.dstack((v, u) if name == "nv21" else (u, v)).reshape(len(u), -1)
        if name.startswith("nv"):
            return np.vstack([luma, chroma])
        return np.dstack([luma, chroma.repeat(2, axis=0)][:: 1 if name == "yuyv" else -1])
    target = {"mono": "GRAY"}.get(name[:-1], name[:-1].upper())
    return bgr if target == "BGR" else cv2.cvtColor(bgr, getattr(cv2, f"COLOR_BGR2{target}"))


def raw(array, encoding, stamp=0.0, padding=0, big_endian=False, surplus=0):
    """Wrap samples that are in `encoding` already."""
    stored = np.ascontiguousarray(array, array.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(stored.reshape(len(array), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    height = len(array) * 2 // {"nv12": 3, "nv21": 3, "nv24": 6}.get(encoding, 2)
    if encoding == "nv24":  # a row of U and V is two steps long, with its padding at the end
        chroma = np.pad(stored[height:].reshape(height, -1), ((0, 0), (0, 2 * padding)), constant_values=255)
        rows[height:] = chroma.reshape(2 * height, -1)
    message = Image(header=header(stamp), encoding=encoding, width=array.shape[1], height=height, step=rows.shape[1])
    message.is_bigendian = int(big_endian)
    message.data.frombytes(rows.tobytes() + bytes(surplus))
    return message


def image(bgr, encoding="bgr8", stamp=0.0, **layout):
    return raw(samples(bgr, encoding), encoding, stamp, **layout)


def packed(data, format_="jpeg", stamp=0.0):
    message = CompressedImage(header=header(stamp), format=format_)
    message.data.frombytes(bytes(data))
    return message


def compressed(bgr, format_="jpeg", stamp=0.0):
    suffix = next((f".{name}" for name in ("png", "tiff") if name in format_), ".jpg")
    return packed(cv2.imencode(suffix, bgr)[1], format_, stamp)


def point(place, as_of=None):
    """`as_of` is a frame's header; without one, the stamp is zero."""
    return PointStamped(header=as_of or Header(), point=Point(x=float(place[0]), y=float(place[1])))


def detections(targets, as_of=None):
    """Each target is an id, or x, y, width and height. Raises ImportError without vision_msgs."""
    from vision_msgs.msg import Detection2D, Detection2DArray

    message = Detection2DArray(header=as_of or Header(), detections=[Detection2D() for _ in targets])
    for detection, target in zip(message.detections, targets, strict=True):
        if isinstance(target, tuple):
            (x, y, width, height), box = map(float, target), detection.bbox
            box.center.position.x, box.center.position.y = x + width / 2, y + height / 2
            box.size_x, box.size_y = width, height
        else:
            detection.id = str(target)
    return message


def command_types():
    """The message class of each topic that steers by object, as far as it is installed."""
    kinds = {"hold/point": PointStamped, "ignore/point": PointStamped, "search": Image}
    with suppress(ImportError):
        kinds |= dict.fromkeys(("hold", "ignore"), type(detections([])))
    return kinds


def camera_info(size=(640, 480), focal=500.0, **fields):
    matrix = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    known = {"distortion_model": "plumb_bob", "k": matrix.ravel(), "p": (matrix @ np.eye(3, 4)).ravel()}
    return CameraInfo(width=size[0], height=size[1], **known | fields)
