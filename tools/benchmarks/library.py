"""The cost of a step, and of all that goes with one."""

import time
from collections import defaultdict
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from std_msgs.msg import Header

from saliency_ros import Attention
from saliency_ros.evaluation.gaze import scored_frames
from saliency_ros.imaging.calibration import ray
from saliency_ros.ros.messages import image_message, jpeg_message
from saliency_ros.runtime.overlay import Overlay
from saliency_ros.settings import Maps
from tools.benchmarks.footage import RATE, VGA, clips, timed_sets
from tools.experiments import opencv
from tools.experiments.common import ablations, hevc_test
from tools.rig import messages
from tools.rig.scenes import only, settings
from tools.rig.tables import show

_WARM_UP = 6  # frames


def ours(changes=None, file="default", prior=None):
    def make():
        attention = Attention(settings(changes, file))

        def step(frame, stamp):
            if prior is not None:
                attention.set_top_down(prior)
            return attention.step(frame, stamp).saliency

        return step

    return make


def step_times(footage, makers, prepare=None):
    """Each model's CPU time on each frame, in ms, over pairs of frames and their rate.

    The models take turns on each frame, so that changes in the machine's speed hit all alike.
    """
    times = defaultdict(list)
    for clip, rate in footage:
        models = {name: make() for name, make in makers.items()}
        for at, frame in enumerate(clip):
            for name, model in models.items():
                given = prepare(frame, name) if prepare else frame.copy()
                start = time.thread_time()
                model(given, at / rate)
                if at >= _WARM_UP:
                    times[name].append(time.thread_time() - start)
    return {name: 1000 * np.array(each) for name, each in times.items()}


def milliseconds(footage, makers, prepare=None, rate=RATE):
    """Mean CPU time of each model, over lists of frames."""
    return {name: float(each.mean()) for name, each in step_times(zip(footage, repeat(rate)), makers, prepare).items()}


def _beside_reference(data, make, count=120):
    """Return milliseconds, and their ratio to the reference's."""
    cost = milliseconds(clips(data, VGA, count), {"reference": opencv.reference, "model": make})
    return cost["model"], cost["model"] / cost["reference"]


def sizes(data):
    rows = []
    for size in ((320, 240), VGA, (1280, 720), (1920, 1080), (3840, 2160)):
        for name, footage in timed_sets(data, size, 300 if size == VGA else 48).items():
            times = step_times(footage, {"reference": opencv.reference, "model": ours()})
            mean, slow, reference = times["model"].mean(), np.percentile(times["model"], 99), times["reference"].mean()
            rows.append(("{}x{}".format(*size), name, mean, reference, mean / reference, slow / reference))
    header = ["Size", "Clips", "ms", "Reference, ms", "Ratio", "99th percentile over the mean reference"]
    show("A default step", header, rows)


def encodings(data):
    names = ["bgr8", "rgb8", "bgra8", "mono8", "mono16", "bgr16", "bayer_rggb8", "bayer_rggb16", "uyvy", "nv12", "jpeg"]

    def prepare(frame, name):
        return messages.compressed(frame) if name == "jpeg" else messages.image(frame, name)

    sizes = ((320, 240), VGA, (1920, 1080), (3840, 2160))
    costs = [
        milliseconds(clips(data, size, 18 if size[0] > 640 else 60), dict.fromkeys(names, ours()), prepare)
        for size in sizes
    ]
    rows = [(name, *(cost[name] / cost["bgr8"] for cost in costs)) for name in names]
    show("A step on each encoding, over one on bgr8", ["", *("{}x{}".format(*size) for size in sizes)], rows)


def variants(data):
    makers = {f"{name}.yaml": ours(file=name) for name in ("default", "le_meur", "perreira")}
    makers |= {name: ours(changes) for name, changes in ablations().items()}
    for name, value in (
        *(("fusion.method", method) for method in ("coherent", "sum", "global", "local")),
        ("learned.interval", 1),
        ("front_end", "psychovisual"),
        ("retina.reach", 0.25),
        ("dynamics.selector", "winner_takes_all"),
        ("feedback.gain", -1),
    ):
        makers[f"{name}: {value}"] = ours({name: value})
    makers["a 320x240 top-down map with each frame"] = ours(prior=only((320, 240), 200)[::2, ::2])
    rows = [(name, *_beside_reference(data, make)) for name, make in makers.items()]
    show("A step at 640x480, by settings", ["", "ms", "Ratio"], rows)


def outputs(data):
    overlay, header, info = Overlay(), Header(), messages.camera_info(d=[-0.2, 0.05, 0.0, 0.0, 0.0])
    builders = {
        "a map": lambda r: image_message(r.render(r.saliency, Maps()), header),
        "a map, 32FC1 at the source's size": lambda r: image_message(
            r.render(r.saliency, Maps("32FC1", "source")), header
        ),
        "gaze, with distortion": lambda r: ray(info, VGA, 100, 100, rectified=False),
        "fovea": lambda r: image_message(r.frame.full()[:224, :224], header),
        "overlay": lambda r: image_message(overlay.draw(r), header),
        "overlay, compressed": lambda r: jpeg_message(overlay.draw(r), header),
    }
    makers = {name: lambda build=build: lambda result, _: build(result) for name, build in builders.items()}
    costs = []
    for size in (VGA, (1920, 1080)):
        results = ([Attention().step(clip[0], 0)] * 60 for clip in clips(data, size, 1))
        costs.append(milliseconds(results, makers, lambda result, _: result))
    show(
        "Building an output, in ms",
        ["", "640x480", "1920x1080"],
        [(name, *(c[name] for c in costs)) for name in makers],
    )


def _nss(stimuli, make):
    means = []
    for stimulus in stimuli:
        model, scorers, found = make(), scored_frames(stimulus), []
        for at, frame in enumerate(stimulus.frames()):
            values = model(frame, at / stimulus.rate)
            if at in scorers:
                values = scorers[at].resized(values)
                # OpenCV's maps are sharp, and do better blurred. Each model gets whichever suits it.
                found.append([scorers[at].nss(each) for each in (values, cv2.GaussianBlur(values, (0, 0), 4))])
        means.append(np.mean(found, axis=0))
    return float(np.mean(means, axis=0).max())


def rivals(data):
    makers = {f"{name}.yaml": ours(file=name) for name in ("default", "le_meur")}
    makers["without learned"] = ours(ablations()["without learned"])
    makers |= {
        "spectral residual": opencv.spectral_residual,
        "fine-grained": opencv.fine_grained,
        "BinWang": opencv.bin_wang,
    }
    stimuli = hevc_test(data) if (data / "videos/hevc").is_dir() else []
    rows = [
        (name, *_beside_reference(data, make, count=48), _nss(stimuli, make) if stimuli else np.nan)
        for name, make in makers.items()
    ]
    show("Beside OpenCV's models", ["", "ms at 640x480", "Ratio", "NSS on the hevc test clips"], rows)
    if stimuli:
        figure = Figure((6.4, 3.8), layout="constrained")
        axes = figure.add_subplot(xscale="log", xlabel="CPU time over the reference's", ylabel="NSS on video")
        for at, (name, _, ratio, nss) in enumerate(rows):
            axes.scatter(ratio, nss, color="C0" if at < 3 else "C7", label={0: "saliency_ros", 3: "OpenCV"}.get(at))
            axes.annotate(name, (ratio, nss), (0, 6), textcoords="offset points", ha="center")
        axes.margins(0.18)
        axes.legend()
        Path("out").mkdir(exist_ok=True)
        figure.savefig("out/cost_nss.png")
        print("\nThe plot is in out/cost_nss.png.")
