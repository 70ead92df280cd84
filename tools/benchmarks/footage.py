"""The frames that everything is timed on."""

from itertools import islice, repeat

import cv2

from saliency_ros.demo.head import Head
from saliency_ros.demo.world import room
from saliency_ros.imaging.video import Video

VGA = (640, 480)
RATE = 30  # Hz, at which DATA/footage is fed


def _resized(frames, size, count):
    return [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in islice(frames, count)]


def clips(data, size=VGA, count=120):
    """Yield lists of frames: from each video in DATA/footage, or from the simulated camera if there is none."""
    videos = [islice(Video(path), 20, None) for path in sorted(data.glob("footage/*.mp4"))]
    for frames in videos or [_simulated()]:
        yield _resized(frames, size, count)


def timed_sets(data, size, count):
    """Each set by name, as pairs of frames and their rate. Those from travelling cameras keep their own rates."""
    sets = {"footage": zip(clips(data, size, count), repeat(RATE))}
    for name in ("boxes/driving", "boxes/static"):
        if paths := sorted(data.glob(f"{name}/videos/*.mp4")):
            sets[name] = ((_resized(video, size, count), video.rate) for video in map(Video, paths))
    return sets


def _simulated():
    head = Head(room())
    for at in range(10**6):
        head.pose = (at / 4, 0)
        yield head.view(at / 30)
