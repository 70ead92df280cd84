"""Fit the default fusion's coefficients: python -m tools.training.fusion DATA"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.stats import hmean

from saliency_ros import Attention, Settings
from saliency_ros.arrays import Array
from saliency_ros.channels.stack import Stack
from saliency_ros.evaluation.datasets import load_dataset
from saliency_ros.evaluation.gaze import scored_frames
from saliency_ros.evaluation.metrics import Scorer
from saliency_ros.evaluation.movers import FIRST_SCORED, on_mover, peak
from saliency_ros.fusion.fitted import Coefficients, fitted
from tools.training import movers
from tools.training.photos import gaze_photos

HEVC_TEST_CLIPS = "BQMall BasketballDrive Cactus Keiba Kimono ParkScene PartyScene Tennis Traffic".split()  # noqa: SIM905
_NAMES = Settings().channel_names
_WEIGHTS = np.ones(len(_NAMES), np.float32)
_FRAMES_PER_CLIP = 25
_MADE_UP_CLIPS = 60
Examples = list[tuple[Array, Any]]  # channels, and a Scorer or a mask


def _channels(frames: Iterable[Array], rate: float) -> Iterator[Array]:
    attention = Attention()
    for at, frame in enumerate(frames):
        yield np.array(list(attention.step(frame, at / rate).channels.values()))


def gather(data: Path) -> tuple[Examples, list[Examples], Examples]:
    """Return stills, clips and made-up movers. The network has trained on none of them."""
    photos = [photo for photo in gaze_photos(data) if photo.held_out]
    stills = [(next(_channels([each.image], 1)), Scorer(each.fixations, each.image.shape[1::-1])) for each in photos]
    clips = []
    for clip in load_dataset(data / "videos/hevc"):
        if clip.path.stem not in HEVC_TEST_CLIPS:
            scorers, stacks = scored_frames(clip), _channels(clip.frames(), clip.rate)
            scored = [(stack, scorers[at]) for at, stack in enumerate(stacks) if at in scorers]
            clips.append(scored[:: -(-len(scored) // _FRAMES_PER_CLIP)])
    rng, moving = np.random.default_rng(0), []
    for _ in range(_MADE_UP_CLIPS):
        frames, masks = zip(*movers.moving_cutout(photos, rng), strict=True)
        moving += list(zip(_channels(frames, movers.RATE), masks, strict=True))[FIRST_SCORED::8]
    return stills, clips, moving


def measure(fit: Coefficients, stills: Examples, clips: list[Examples], moving: Examples) -> dict[str, float]:
    def nss(examples: Examples) -> float:
        return float(np.mean([scorer.nss(fitted(Stack(_NAMES, stack, _WEIGHTS), fit)) for stack, scorer in examples]))

    hits = [
        on_mover(peak(fitted(Stack(_NAMES, stack, _WEIGHTS), fit), mask.shape[::-1]), mask) for stack, mask in moving
    ]
    # A harmonic mean, or the easy clips of one talking face would decide everything.
    video = hmean([max(nss(clip), 0.1) for clip in clips])
    return {"NSS of stills": nss(stills), "NSS of clips": float(video), "peak on the mover": float(np.mean(hits))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with stills/ and videos/")
    cv2.setNumThreads(1)
    examples = gather(parser.parse_args().data)

    def coefficients(logarithms: Array) -> Coefficients:
        return Coefficients(*(float(f"{value:.2g}") for value in np.exp(logarithms)))

    def loss(logarithms: Array) -> float:
        return -float(np.dot((1, 2, 3), list(measure(coefficients(logarithms), *examples).values())))

    start = np.log(Coefficients())
    # What stands still, or is unknown to the network, must be able to win the focus, and faint motion must stay faint.
    limits = {
        "contrast_share": (0.03, 1),
        "novelty_share": (0.3, 1),
        "motion_gain": (0.1, 15),
        "motion_power": (0.25, 2),
        "motion_floor": (0.04, 1),
    }
    bounds = np.log([limits.get(name, (0.01, 10)) for name in Coefficients._fields])
    best = minimize(loss, start, method="Powell", bounds=bounds, options={"xtol": 0.1, "ftol": 1e-3}).x
    for name, fit in (("shipped", Coefficients()), ("fitted", coefficients(best))):
        print(name, fit, *(f"{key} {value:.3f}" for key, value in measure(fit, *examples).items()), sep="\n  ")


if __name__ == "__main__":
    main()
