"""A long, rough day for a real node."""

import cv2
import numpy as np
import psutil
from geometry_msgs.msg import PointStamped
from std_msgs.msg import Float32, Float64
from std_srvs.srv import Trigger

from saliency_ros.settings import SPECS
from tools.rig import messages, scenes

_SIZES = ((640, 480), (320, 240), (480, 640), (1280, 720), (64, 48), (1000, 100))
_SCENE_FRAMES = 50
_COMMAND_EVERY = 5  # frames
# These would stop the answers that pace the run, or make each of them huge.
_KEPT = ("max_rate", "image_transport", "image_reliability", "maps.encoding", "maps.size")


def random_value(spec, rng):
    """An accepted value, often one at a limit."""
    if spec.limits:
        low, high = spec.limits
        return type(spec.default)(rng.choice([low, high, rng.uniform(low, high), spec.default]))
    if spec.choices:
        return str(rng.choice(spec.choices))
    return bool(rng.integers(2)) if isinstance(spec.default, bool) else spec.default


def _send_command(probe, picture, rng):
    """Any command, up to a second late. Many are bad: outside the frame, too small, or of an unknown id."""
    topic = str(rng.choice(list(messages.command_types())))
    as_of = messages.header(max(probe.stamp - rng.random(), 0) * rng.integers(2))
    size = np.array(picture.shape[1::-1])
    if topic == "search":
        width, height = 2 * rng.integers(1, size // 4)
        message = messages.image(picture[:height, :width], str(rng.choice(messages.ENCODINGS)))
    elif topic.endswith("point"):
        message = messages.point(size * rng.uniform(-0.1, 1.1, 2), as_of)
    else:
        boxes = [(*size * rng.uniform(-0.1, 1, 2), *size * rng.random(2) ** 3) for _ in range(rng.integers(6))]
        message = messages.detections(boxes + [rng.integers(200)] * (rng.random() < 0.3), as_of)
    probe.send(f"saliency/{topic}", message)


def soak(probe, frames, seed=0):
    """Return the node's resident megabytes after each scene. Any crash or non-finite output fails."""
    rng = np.random.default_rng(seed)
    process = probe.start(parameters={"maps.encoding": "32FC1"})
    heard = [probe.listen(f"saliency/{name}") for name in ("saliency", "interest", "visited")]
    points = [probe.listen(f"saliency/{name}", PointStamped) for name in ("focus", "gaze")]
    activity = probe.listen("saliency/activity", Float32)
    live = [name for name, spec in SPECS.items() if spec.live and name not in _KEPT]
    megabytes = []
    for _ in range(frames // _SCENE_FRAMES):
        size, encoding = _SIZES[rng.integers(len(_SIZES))], str(rng.choice(messages.ENCODINGS))
        speed, seed = rng.normal(0, 4), int(rng.integers(3))
        views = [scenes.discs([(200 + 9 * at, 200)], on=scenes.texture(speed * at, seed=seed)) for at in range(6)]
        clip = [messages.image(cv2.resize(view, size), encoding) for view in views]
        changes = {str(name): random_value(SPECS[name], rng) for name in rng.choice(live, 4)}
        assert probe.set(changes).successful, changes
        assert not probe.set({"dynamics.noise": float(rng.choice([-1, 7, np.nan]))}).successful
        probe.stamp = max(probe.stamp + rng.choice([0, 0, -50, 1000, -1 / 60]), 1)
        broken = messages.image(scenes.wall(size=(64, 48)))
        setattr(broken, *[("step", 0), ("height", 10**6), ("encoding", "16UC1"), ("width", 0)][rng.integers(4)])
        probe.send("image", broken)
        probe.send("saliency/top_down", messages.raw(rng.random((9, 13), np.float32), "32FC1"))
        probe.send("saliency/feedback_gain", Float64(data=rng.uniform(-1.2, 1.2)))
        probe.send("camera_info", messages.camera_info(size, rng.choice([0, 0.01, 300, 1e6, np.nan])))
        if rng.random() < 0.3:
            assert probe.call("saliency/release", Trigger).success
        for at in range(_SCENE_FRAMES):
            probe.show(clip[abs(at % 10 - 5)])
            if at % _COMMAND_EVERY == 0:
                _send_command(probe, cv2.resize(views[0], size), rng)
            for maps in heard:
                for message in maps:
                    values = np.frombuffer(message.data, np.float32)
                    assert values.min() >= 0 and values.max() <= 1.0001, changes
                del maps[:-1]
        assert np.isfinite([(each.point.x, each.point.y, each.point.z) for some in points for each in some]).all()
        assert all(0 <= each.data <= 1 for each in activity), changes
        for some in (*points, activity):
            some.clear()
        megabytes.append(psutil.Process(process.popen.pid).memory_info().rss / 1e6)
    assert process.stop() == 0 and "Traceback" not in process.log, process.log
    return megabytes
