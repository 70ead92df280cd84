"""Scores against masks of each clip's main moving object: `videos/<clip>.mp4` and `masks/<clip>/00000.png` onwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from tqdm import tqdm

from saliency_ros.arrays import Array
from saliency_ros.attention import Attention
from saliency_ros.imaging.files import read_image
from saliency_ros.imaging.video import Video
from saliency_ros.settings import Settings

FIRST_SCORED = 5
_TOLERANCE, _BLUR = 0.02, 0.025  # of the width
_PEAK_WIDTH = 160


def clips(root: Path, only: Sequence[str] = ()) -> list[Path]:
    found = {path.stem: path for path in sorted((root / "videos").iterdir())}
    if unknown := set(only) - set(found):
        raise ValueError(f"{root / 'videos'} has no clip {min(unknown)!r}")
    return [found[name] for name in only or found]


def masked_frames(clip: Path) -> Iterator[tuple[Array, Array]]:
    for at, frame in enumerate(Video(clip)):
        path = clip.parents[1] / "masks" / clip.stem / f"{at:05d}.png"
        mask = read_image(path, cv2.IMREAD_GRAYSCALE) > 0
        if mask.shape != frame.shape[:2]:
            raise ValueError(f"{path} is not of its video's size")
        yield frame, mask


def peak(values: Array, size: tuple[int, ...]) -> tuple[float, float] | None:
    """Where a map is highest after a blur, in pixels of a frame of `size`. A flat map has no peak."""
    scale = size[0] / _PEAK_WIDTH
    method = cv2.INTER_AREA if values.shape[1] > _PEAK_WIDTH else cv2.INTER_LINEAR
    small = cv2.resize(values.astype(np.float32), (_PEAK_WIDTH, round(size[1] / scale)), interpolation=method)
    low, high, _, (x, y) = cv2.minMaxLoc(cv2.GaussianBlur(small, (0, 0), _BLUR * _PEAK_WIDTH))
    return ((x + 0.5) * scale - 0.5, (y + 0.5) * scale - 0.5) if high > low else None


def on_mover(point: Sequence[float] | None, mask: Array) -> bool:
    if point is None:
        return False
    reach = _TOLERANCE * mask.shape[1]
    top, left = (max(int(at - reach), 0) for at in (point[1], point[0]))
    ys, xs = np.nonzero(mask[top : int(point[1] + reach) + 2, left : int(point[0] + reach) + 2])
    return bool((np.hypot(xs + left - point[0], ys + top - point[1]) <= reach).any())


def kept_shares(boxes: Iterable[Sequence[float]], mask: Array) -> dict[str, float]:
    """How much of the mover and of the image lie in boxes (x, y, width, height)."""
    kept = np.zeros_like(mask)
    for x, y, width, height in (map(int, box[:4]) for box in boxes):
        kept[y : y + height, x : x + width] = True
    return {"mover_kept": kept[mask].mean() if mask.any() else np.nan, "image_kept": kept.mean()}


def score_clip(settings: Settings, frames: Iterable[tuple[Array, Array]], rate: float) -> pd.DataFrame:
    """Return a row for each scored frame."""
    attention, rows = Attention(settings), []
    for at, (frame, mask) in enumerate(frames):
        result, size = attention.step(frame, at / rate), frame.shape[1::-1]
        if at >= FIRST_SCORED:
            points = {"saliency": peak(result.saliency, size), "focus": result.focus}
            if "motion" in result.channels:
                points["motion"] = peak(result.channels["motion"], size)
            hits = {f"{name}_on_mover": on_mover(point, mask) for name, point in points.items()}
            rows.append(hits | kept_shares(result.regions, mask))
    return pd.DataFrame(rows)


def score_movers(paths: list[Path], models: Mapping[str, Settings]) -> pd.DataFrame:
    """Return a row for each model and clip."""
    rows = []
    for clip in tqdm(paths, unit="clip", disable=None):
        for name, settings in models.items():
            frames = score_clip(settings, masked_frames(clip), Video(clip).rate)
            rows.append({"model": name, "stimulus": clip.name, "frames": len(frames), **frames.mean()})
    return pd.DataFrame(rows)
