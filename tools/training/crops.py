"""How much a real detector finds in our crops, beside the whole frame: python -m tools.training.crops DATA"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch

from saliency_ros import Attention, Settings
from saliency_ros.arrays import Array
from saliency_ros.evaluation.box_sets import load_boxes
from saliency_ros.objects.boxes import iou
from saliency_ros.settings.shipped import parameter_file
from tools.rig.tables import show
from tools.training.box_teacher import SURE, Detector

_SETS = {"people": 10, "driving": 4, "fixed": 60}  # every so many frames are scored
_WHOLE = 640 * 480  # pixels at which the detector sees a whole frame
_SIDES = {"At the frame's scale": None, "Enlarged to 224x224": 224, "Enlarged to 320x320": 320}  # of a crop, by area
_MATCH = 0.5  # IoU


def _found(labels: Array, boxes: Array) -> int:
    """Labels are x, y, width and height, and boxes as `Detector.detect` gives them."""
    edges = np.hstack([labels[:, :2], labels[:, :2] + labels[:, 2:]])
    sure = boxes[boxes[:, 4] > SURE, :4].tolist()
    return sum(any(iou(label, box) >= _MATCH for box in sure) for label in edges.tolist())


def _count(folder: Path, stride: int, detector: Detector) -> Counter:
    counts: Counter = Counter()
    for clip in load_boxes(folder):
        attention = Attention(Settings.from_yaml(parameter_file("gating")))
        for at, (frame, labels) in enumerate(clip.labelled_frames()):
            regions = attention.step(frame, at / clip.rate).regions
            if at % stride != stride - 1 or not len(labels.boxes):
                continue
            scale = np.sqrt(_WHOLE / frame[..., 0].size)
            counts["frames"] += 1
            counts["labels"] += len(labels.boxes)
            counts["whole"] += _found(labels.boxes, detector.detect(frame, scale))
            for title, side in _SIDES.items():
                boxes = [np.empty((0, 5))]
                for x, y, width, height, *_ in regions:
                    crop = frame[y : y + height, x : x + width]
                    zoom = side / np.sqrt(width * height) if side else scale
                    boxes.append(detector.detect(crop, zoom) + np.array([x, y, x, y, 0]))
                    counts[title, "pixels"] += width * height * zoom**2 / _WHOLE
                counts[title, "found"] += _found(labels.boxes, np.concatenate(boxes))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with boxes/")
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    detector = Detector(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    sets = [_count(data / "boxes" / name, stride, detector) for name, stride in _SETS.items()]
    rows = [("Labelled", *(each["labels"] for each in sets)), ("Whole frame", *(each["whole"] for each in sets))]
    for title in _SIDES:
        cells = (f"{each[title, 'found']}, from {each[title, 'pixels'] / each['frames']:.0%}" for each in sets)
        rows.append((title, *cells))
    show("Objects found, and the share of the frame's pixels that the detector is fed", ["", *_SETS], rows)


if __name__ == "__main__":
    main()
