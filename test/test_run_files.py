"""`saliency run` on videos and images."""

from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
import pytest
from recordings import CLIP, av, out_fixture, point, rows, run_fixture  # noqa: F401

from saliency_ros.imaging.files import read_image
from saliency_ros.imaging.video import Video
from saliency_ros.offline.images import open_images
from saliency_ros.offline.order import in_natural_order
from saliency_ros.offline.video import open_video
from tools.rig.scenes import THREE, discs, near

pytestmark = pytest.mark.compatibility


def encode(path, ticks, sound=0.0, codec="mpeg4", **options):
    """A frame at each of `ticks`, in thirtieths of a second, and silence for `sound` seconds."""
    with av.open(str(path), "w", options=options) as file:
        video = file.add_stream(codec, 30, options={"g": "12", "bf": "2"})
        video.codec_context.width, video.codec_context.height = 320, 240
        audio = file.add_stream("pcm_s16le" if path.suffix != ".mp4" else "aac", 8000) if sound else None
        for at, tick in enumerate(ticks):
            frame = av.VideoFrame.from_ndarray(CLIP[at % 30], "bgr24")
            frame.pts, frame.time_base = tick, Fraction(1, 30)
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, int(8000 * sound)), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux(audio.encode(silence) + audio.encode())
    return path


def stamps(video, rate=None):
    return [picture.stamp for picture in open_video(video, rate).events]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_each_frame_has_its_own_time(tmp_path, suffix):
    ticks = [0, 1, 2, 3, 9, 15, 16, 40, 54]
    video = encode(tmp_path / f"clip.{suffix}", ticks)
    assert stamps(video) == pytest.approx(np.divide(ticks, 30), abs=0.001)
    assert stamps(video, 10) == pytest.approx(np.arange(9) / 10)


@pytest.mark.parametrize("suffix", ["avi", "ts", "h264", "mov", "flv"])
def test_reordered_frames_have_even_times(tmp_path, suffix):
    found = stamps(encode(tmp_path / f"clip.{suffix}", range(20), codec="libx264"))
    assert found[0] == 0 and len(found) == 20 and np.ptp(np.diff(found)) < 0.002


def encode_at_rate(path, codec, rate, frame_count, time_base=None):
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, rate)
        video.codec_context.width, video.codec_context.height = 320, 240
        video.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        video.time_base = time_base or Fraction(1, rate)
        for index in range(frame_count):
            frame = av.VideoFrame.from_ndarray(CLIP[index % 30], "bgr24")
            frame.pts, frame.time_base = index, Fraction(1, rate)
            file.mux(video.encode(frame))
        file.mux(video.encode())
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate", "time_base"),
    [
        ("raw.h264", "libx264", 5, None),
        ("raw.h264", "libx264", 120, None),
        ("raw.hevc", "libx265", 5, None),
        ("fine.avi", "libx264", 24, Fraction(1, 600)),
        ("fine.avi", "mpeg4", 24, Fraction(1, 600)),
        ("fine.avi", "mjpeg", 10, Fraction(1, 600)),
    ],
)
def test_a_video_whose_container_misstates_its_rate_has_even_stamps(tmp_path, run, out, name, codec, rate, time_base):
    video = encode_at_rate(tmp_path / name, codec, rate, 30, time_base)
    assert run(video) == (0, "")
    assert [float(row["stamp"]) for row in rows(out)] == pytest.approx(np.arange(30) / rate, abs=1e-5)
    assert Video(video).rate == Video(out / "overlay.mp4").rate == rate


@pytest.mark.parametrize(
    "name, ticks, sound, frames",
    [("trimmed.mp4", range(-7, 13), 0, 13), ("long.mkv", range(20), 2, 20), ("long.mp4", range(20), 2, 20)],
)
def test_a_whole_video_is_not_called_cut_off(tmp_path, run, out, name, ticks, sound, frames):
    assert run(encode(tmp_path / name, ticks, sound)) == (0, "") and len(rows(out)) == frames


@pytest.mark.parametrize("name, options", [("clip.mkv", {}), ("clip.mp4", {"movflags": "faststart"})])
def test_a_cut_off_video_is(tmp_path, run, out, name, options):
    video = encode(tmp_path / name, range(30), **options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 2 // 3])
    code, errors = run(video)
    assert code == 1 and "1.00 s that it claims" in errors and 5 < len(rows(out)) < 30


def test_a_title_that_is_not_utf8(tmp_path):
    video = encode(tmp_path / "clip.avi", range(5))
    video.write_bytes(video.read_bytes().replace(b"Lavf", b"Caf\xe9", 1))
    assert len(stamps(video)) == 5


@pytest.mark.parametrize(
    "turn, shown",
    [
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
        ((-1, 0, 0, 1), np.fliplr),
    ],
    ids=["right", "left", "over", "mirrored"],
)
def test_a_video_is_turned_as_a_player_turns_it(tmp_path, turn, shown):
    def matrix(a, b, c, d):
        return (np.array([a, b, 0, c, d, 0, 0, 0, 2**14]) * 2**16).astype(">i4").tobytes()

    video = encode(tmp_path / "clip.mp4", range(2))
    plain = next(open_video(video, None).events).content
    before, _, after = video.read_bytes().rpartition(matrix(1, 0, 0, 1))
    video.write_bytes(before + matrix(*turn) + after)
    np.testing.assert_array_equal(next(open_video(video, None).events).content, shown(plain))


@pytest.mark.parametrize(
    "names",
    [
        "1.0 1.05 1.1 1.15 2 10.5",
        "1305031102.9 1305031102.95 1305031103.175304",
        "t_0.10 t_0.2 t_1.05",
        "take1.2 take1.9 take1.10 take2.1",
        "frame2 Frame3 frame10",
    ],
)
def test_frames_come_in_order(names):
    files = [Path(f"{name}.png") for name in names.split()]
    assert in_natural_order(files[::-1]) == files


def test_only_the_frames_of_a_folder_are_read(tmp_path, run, out):
    for name, place in zip(("1.0", "1.05", "1.1"), THREE, strict=True):
        cv2.imwrite(str(tmp_path / f"{name}.png"), discs([place]))
    cv2.imwrite(str(tmp_path / "heatmap.png"), discs(THREE))
    (tmp_path / "metadata.yaml").write_text("camera: left")
    (tmp_path / "more.png").mkdir()
    assert run(tmp_path)[0] == 0 and len(rows(out)) == 3 and near(point(rows(out)[0]), THREE[0])


@pytest.mark.parametrize("suffix", ["png", "webp", "tiff"])
@pytest.mark.parametrize("level", [0, 255])
def test_a_shape_on_a_transparent_image_is_seen(tmp_path, run, out, suffix, level):
    image = np.full((480, 640, 4), level, np.uint8)
    image[..., 3] = cv2.circle(np.zeros((480, 640), np.uint8), THREE[1], 25, 255, -1)
    cv2.imwrite(str(file := tmp_path / f"shape.{suffix}"), image)
    assert (read_image(file)[0, 0] == 255 - level).all()
    assert run(file)[0] == 0 and near(point(rows(out)[0]), THREE[1])


def test_every_page_of_a_tiff_is_a_frame(tmp_path, run, out):
    pages = [discs([place]) for place in THREE]
    cv2.imwritemulti(str(file := tmp_path / "stack.tif"), pages)
    assert run(file)[0] == 0 and len(rows(out)) == 3
    np.testing.assert_array_equal([each.content() for each in open_images([file], None, None).events], pages)
