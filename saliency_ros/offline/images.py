"""Image files as a recording."""

from __future__ import annotations

import logging
from functools import partial
from pathlib import Path

from saliency_ros.imaging.files import DEFAULT_RATE, count_pages, read_image, read_page
from saliency_ros.offline.events import Picture, Recording
from saliency_ros.offline.result_files import HEATMAP

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
_MOST_REPEATS = 1_000_000  # nine hours at 30 Hz: more is a slip of the finger


def is_image(file: Path) -> bool:
    """Goes by the name, so that a broken image is a dropped frame."""
    return file.suffix.lower() in _SUFFIXES


def open_images(files: list[Path], rate: float | None, seconds: float | None) -> Recording:
    """Each page of each file is a frame, at `rate` Hz. With `seconds`, the only one is repeated for that long."""
    rate = rate or DEFAULT_RATE
    if len(files) > 1 and any(file.name == HEATMAP for file in files):
        logging.getLogger(__name__).warning(f"{HEATMAP} is taken for the result of an earlier run, and not for a frame")
        files = [file for file in files if file.name != HEATMAP]
    pages = [
        partial(read_page, file, page) if page else partial(read_image, file)
        for file in files
        for page in range(count_pages(file))
    ]
    if not seconds:
        return Recording((Picture(at / rate, page) for at, page in enumerate(pages)), len(pages), rate)
    if len(pages) > 1:
        raise ValueError(f"--seconds is for a single image, but there are {len(pages)}")
    if seconds * rate > _MOST_REPEATS:
        raise ValueError(f"--seconds {seconds:g} at {rate:g} Hz is over the limit of {_MOST_REPEATS} frames")
    image, count = pages[0](), max(round(seconds * rate), 1)
    return Recording((Picture(at / rate, image) for at in range(count)), count, rate)
