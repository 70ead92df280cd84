"""The photographs that the network learns from, with the labels that people gave them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from saliency_ros.arrays import Array
from saliency_ros.evaluation.datasets import load_dataset

# The hevc clips are left out: some are test data, and the rest fit the fusion to a network that has not seen them.
GAZE_SETS = ("stills/osie", "stills/mit1003", "stills/pascal_s", "videos/mufvet")
_FRAME_STRIDE = 50
_VALIDATION_STRIDE = 20


@dataclass(frozen=True)
class Photo:
    image: Array
    held_out: bool
    fixations: Array | None = None  # (n, 2): x, y in pixels
    dataset: int = 0  # of GAZE_SETS
    boxes: Array | None = None  # (n, 4): left, top, right, bottom in pixels
    mask: Array | None = None  # of the main objects. A photo with one has no box for the lesser ones


def gaze_photos(data: Path) -> list[Photo]:
    """Photos with fixations. Every twentieth still is held out for validation."""
    photos = []
    for dataset, name in enumerate(GAZE_SETS):
        for number, stimulus in enumerate(load_dataset(data / name)):
            table = stimulus.fixations
            for index, image in enumerate(stimulus.frames()):
                if stimulus.rate is None or index % _FRAME_STRIDE == _FRAME_STRIDE - 1:
                    points = table[(table["frame"] - index).abs() <= 3][["x", "y"]].to_numpy()
                    held_out = stimulus.rate is None and number % _VALIDATION_STRIDE == 0
                    photos.append(
                        Photo(image if image.ndim == 3 else np.dstack([image] * 3), held_out, points, dataset)
                    )
    return photos


def box_photos(data: Path) -> list[Photo]:
    """Photos with boxes."""
    photos = []
    for folder in (data / "boxes/coco", data / "boxes/duts"):
        for name, rows in pd.read_csv(folder / "boxes.csv", dtype={"image": str}).groupby("image"):
            boxes = rows[["x", "y", "width", "height"]].to_numpy(np.float32)
            boxes[:, 2:] += boxes[:, :2]
            path = folder / f"masks/{name}.png"
            mask = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.exists() else None
            photos.append(Photo(cv2.imread(str(folder / f"images/{name}.jpg")), False, boxes=boxes, mask=mask))
    return photos
