"""The cost of a step with a hold, ten ignores and a search all active."""

from saliency_ros import Attention
from tools.benchmarks.footage import VGA, clips
from tools.benchmarks.library import milliseconds, ours
from tools.experiments import box_baselines, opencv
from tools.rig.tables import show

_HELD = (280, 200, 80, 80)
_IGNORED = [(x, y, 64, 64) for x in range(32, 640, 128) for y in (48, 368)]
_RATES = (5, 10, 30, 60)  # Hz. The frames are the same at each; only their stamps differ


def _steered(frame, stamp):
    attention = Attention()
    attention.step(frame, stamp)
    attention.search(frame[120:184, 120:184].copy())
    for box in _IGNORED:
        attention.ignore(box)
    attention.hold(_HELD)

    def step(frame, stamp):
        result = attention.step(frame, stamp)
        if result.hold != "holding":  # so that the hold is at work on every frame
            attention.hold(_HELD)
        return result.saliency

    return step


def _from_first_frame(start):
    """A maker of the model that `start` sets up from the first frame and its stamp."""

    def make():
        models = []

        def step(frame, stamp):
            return models[0](frame, stamp) if models else models.append(start(frame, stamp))

        return step

    return make


def _over_reference(data, make, rate):
    """One model at a time, since a second of ours would find the caches warmed by the first."""
    cost = milliseconds(clips(data, VGA, 120), {"reference": opencv.reference, "model": make}, rate=rate)
    return cost["model"] / cost["reference"]


def steering(data):
    makers = {
        "default": ours(),
        "steered": _from_first_frame(_steered),
        "MOG2": opencv.mog2,
        "CSRT": _from_first_frame(lambda frame, _: box_baselines.csrt(frame, _HELD)),
    }
    rows = []
    for rate in _RATES:
        # At 5 Hz these last 24 s, so that no ignore expires.
        ratios = [_over_reference(data, make, rate) for make in makers.values()]
        rows.append((rate, *ratios, ratios[1] / ratios[0]))
    header = ["Hz", "Default", "Hold, ten ignores and a search", "MOG2", "CSRT", "Steered over default"]
    show("A step at 640x480, over the reference", header, rows)
