"""Rebuild the network's weights: python -m tools.training.network DATA"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch

from saliency_ros.arrays import Array
from saliency_ros.network.shipped import WEIGHTS
from tools.training.box_teacher import label_boxes
from tools.training.distil import distil
from tools.training.gaze_teacher import label_gaze
from tools.training.photos import box_photos, gaze_photos
from tools.training.student import Student
from tools.training.views import Labelled, Views


def _kept(path: Path, label: Callable[[], list[Array]]) -> list[Array]:
    if not path.exists():
        np.savez(path, *label())
    return list(np.load(path).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("data", type=Path, help="folder with stills/, videos/ and boxes/")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="folder for the weights")
    parser.add_argument("--work", type=Path, default=Path("out/training"), help="checkpoints; a rerun resumes")
    parser.add_argument("--seed", type=int, default=0, help="seeds every draw")
    parser.add_argument("--steps", type=int, default=17_000, help="the student's batches")
    args = parser.parse_args()
    for folder in (args.work, args.out):
        folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    photos = gaze_photos(args.data) + box_photos(args.data)
    gaze = _kept(args.work / f"gaze-{args.seed}.npz", lambda: label_gaze(photos, args.seed, device))
    boxes = _kept(args.work / "boxes.npz", lambda: label_boxes(photos, device))
    level = np.mean([each.mean() for each in gaze])
    labelled = [
        Labelled(photo.image, density / level, found, photo.mask)
        for photo, density, found in zip(photos, gaze, boxes, strict=True)
        if not photo.held_out
    ]

    torch.manual_seed(args.seed)
    student = Student().to(device, memory_format=torch.channels_last)
    checkpoint = args.work / f"student-{args.seed}-{args.steps}.pt"
    distil(student, Views(labelled, args.seed), args.steps, args.seed, checkpoint)
    student.export(args.out)
    print(f"The weights are in {args.out}")


if __name__ == "__main__":
    main()
