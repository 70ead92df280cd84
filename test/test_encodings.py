import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
from cv_bridge import CvBridge

from saliency_ros import Attention
from saliency_ros.imaging.encodings import FrameReader
from tools.rig import messages
from tools.rig.scenes import discs, near, noisy, photo, wall, watch

pytestmark = pytest.mark.compatibility

PLACE = (450, 130)
SCENE = discs([PLACE])


def read(message):
    return FrameReader(320).read(message)


@pytest.mark.parametrize("encoding", messages.ENCODINGS)
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080), (322, 242)])
def test_every_encoding_gives_the_same_picture_and_focus(encoding, size):
    picture = cv2.resize(photo(), size)
    if encoding in ("mono8", "mono16", "8UC1"):
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    found, expected = (watch([each])[0] for each in (messages.image(picture, encoding), picture))
    assert cv2.absdiff(found.frame.bgr, expected.frame.bgr).mean() < 2
    assert near(found.focus, expected.focus[:2], size[0] / 40)
    assert found.frame.full().shape[1::-1] == size


@pytest.mark.parametrize("encoding", messages.ENCODINGS)
@pytest.mark.parametrize("layout", [{"padding": 1}, {"padding": 64}, {"big_endian": True}, {"surplus": 13}], ids=str)
def test_how_the_bytes_lie_changes_nothing(encoding, layout):
    packed, other = (read(messages.image(photo(), encoding, **each)) for each in ({}, layout))
    np.testing.assert_array_equal(other.bgr, packed.bgr)


@pytest.mark.parametrize("encoding", ["bgr8", "rgb8", "bgra8", "rgba8", "mono8", "8UC3"])
def test_the_full_picture_equals_cv_bridges(encoding):
    message = messages.image(photo(), encoding)
    theirs = CvBridge().imgmsg_to_cv2(message)
    if theirs.ndim == 3:
        theirs = theirs[..., 2::-1] if encoding.startswith("rgb") else theirs[..., :3]
    np.testing.assert_array_equal(read(message).full(), theirs)


def deep(offset, gain, spot, count=15):
    """mono16 frames with noise of σ = gain."""
    picture = discs([PLACE], [(128 + spot,) * 3])[..., 0]
    frames = noisy(picture.astype(np.uint8), 1)
    return [messages.raw((offset + gain * next(frames).astype(int)).astype(np.uint16), "mono16") for _ in range(count)]


@pytest.mark.parametrize("offset, gain", [(0, 4), (0, 16), (0, 256), (29000, 3)], ids=["10", "12", "16", "thermal"])
def test_mono16_of_any_depth(offset, gain):
    results = watch(deep(offset, gain, 40))
    assert all(near(result.focus, PLACE) for result in results)
    assert np.ptp([result.frame.grey.mean() for result in results]) < 1
    assert not any(result.focus for result in watch(deep(offset, gain, 0)))


FLAWS = {
    "dead": (np.s_[30, 30], 0),
    "hot": (np.s_[30, 30], 65535),
    "column": (np.s_[:, 0], 0),
    "scattered": (np.s_[::23, ::41], 65535),
    "spot": (np.s_[20:28, 20:28], 30000),
    "object": (np.s_[20:38, 20:38], 30000),
}


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("size", [(160, 120), (640, 512)], ids=str)
def test_a_few_extreme_pixels_do_not_hide_a_thermal_mover(flaw, size):
    rng, (width, height), frames = np.random.default_rng(0), size, []
    places = [(round(width * (0.4 + at / 80)), height * 2 // 3) for at in range(24)]
    for place in places:
        frame = rng.normal(8000, 3, (height, width)) + cv2.circle(
            np.zeros((height, width)), place, width // 20, 200, -1
        )
        frame[FLAWS[flaw][0]] = FLAWS[flaw][1]
        frames.append(frame.astype(np.uint16))
    results = watch(frames)
    for result, (x, y) in zip(results, places, strict=True):
        assert int(result.frame.full()[y, x]) - np.median(result.frame.full()) > 60
    assert np.mean([near(each.focus, place, width / 10) for each, place in zip(results, places, strict=True)][8:]) > 0.9


@pytest.mark.parametrize(
    "format_", ["jpg", "jpeg", "png", "rgb8; jpeg compressed bgr8", "bgr8; png compressed bgr8", "tiff", ""]
)
def test_compressed(format_):
    result = watch([messages.compressed(cv2.resize(SCENE, (1920, 1440)), format_)])[0]
    assert near(result.focus, np.multiply(PLACE, 3), 60)
    assert cv2.absdiff(result.frame.bgr, read(SCENE).bgr).mean() < 1
    assert result.frame.full().shape == (1440, 1920, 3)


@pytest.mark.parametrize("codec", ["tiff", "png"])
@pytest.mark.parametrize("encoding", ["rgb8", "rgba8", "rgb16", "rgba16", "bgr8", "bgra8", "bgr16", "8UC3"])
def test_without_a_target_encoding_the_sources_channel_order_holds(encoding, codec):
    """image_transport writes the samples as they are, and OpenCV's encoder takes them for BGR."""
    message = messages.compressed(messages.samples(photo(), encoding), f"{encoding}; {codec} compressed ")
    np.testing.assert_array_equal(read(message).full(), photo())


@pytest.mark.parametrize("packing, coloured", [("png compressed mono8", False), ("png compressed ", True)])
def test_a_compressed_mosaic_is_demosaiced_unless_it_was_made_grey(packing, coloured):
    grey = cv2.cvtColor(photo(), cv2.COLOR_BGR2GRAY)
    stored = messages.samples(photo(), "bayer_rggb8") if coloured else grey
    expected = read(messages.raw(stored, "bayer_rggb8" if coloured else "mono8"))
    np.testing.assert_array_equal(read(messages.compressed(stored, f"bayer_rggb8; {packing}")).full(), expected.full())


@pytest.mark.parametrize("samples", [2, 3])
def test_nv24_whose_step_counts_the_colour(samples):
    message = messages.image(photo(), "nv24")
    message.step *= samples
    assert cv2.absdiff(read(message).full(), photo()).max() <= 3


def altered(**fields):
    message = messages.image(wall(size=(64, 48)))
    for name, value in fields.items():
        setattr(message, name, value)
    return message


JPEG = bytes(messages.compressed(photo()).data)


@pytest.mark.parametrize(
    "message, reason",
    [
        (altered(height=50), "needs 9600 bytes, but has 9216"),
        (altered(width=0), "0x48"),
        (altered(step=0), "step 0"),
        (altered(encoding="cmyk"), "'cmyk' is not supported"),
        (altered(encoding="16UC1"), "depth"),
        (altered(encoding="32FC1"), "depth"),
        (altered(width=9000, height=8000), "64 megapixels"),
        (messages.packed(JPEG[: len(JPEG) // 2]), "cut short"),
        (messages.packed(b""), "neither JPEG nor PNG"),
        (messages.packed(b"II*\0\xff\xff\0\0", "tiff"), "cut short"),
        (messages.packed(b"\0\0\0\1\x67", "h264"), "H.264 video.*decoder"),
        (messages.packed(b"\0\0\0\1\x40", "bgr8; hevc_nvenc"), "H.265 video"),
        (messages.packed(b"\0\0\0\1\x67", ""), "H.264 or H.265"),
        (messages.packed(b"\x82I\x83B", "VP9"), "VP9 video"),
        (altered(encoding="nv24", height=50), "nv24 image with step 192 needs"),
        (messages.packed(JPEG, "16UC1; compressedDepth png"), "depth"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused_with_its_numbers(message, reason):
    with pytest.raises(ValueError, match=reason):
        Attention().step(message, 0)


def test_a_huge_claim_is_refused_under_a_memory_cap(tmp_path, compiled):
    png, jpeg = bytearray(messages.compressed(SCENE, "png").data), bytearray(JPEG)
    struct.pack_into(">II", png, 16, 30000, 30000)
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 30000, 30000)
    sides = [number for tag in (256, 257) for number in (tag, 4, 1, 30000)]
    (tmp_path / "tiff").write_bytes(b"MM\0*" + struct.pack(">IH HHII HHII", 8, 2, *sides))
    (tmp_path / "png").write_bytes(png)
    (tmp_path / "jpeg").write_bytes(jpeg)
    program = """
import pathlib, resource, sys, psutil, pytest
from sensor_msgs.msg import CompressedImage, Image
from saliency_ros import Attention
attention = Attention()
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 50_000_000,) * 2)
huge = [CompressedImage(data=path.read_bytes()) for path in pathlib.Path(sys.argv[1]).iterdir()]
for message in (*huge, Image(encoding="mono16", width=30000, height=30000, step=60000, is_bigendian=1)):
    with pytest.raises(ValueError, match="30000x30000, over the limit"):
        attention.step(message, 0)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
