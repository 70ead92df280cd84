"""Any input of `saliency run`, as a stream of events."""

from __future__ import annotations

from pathlib import Path

from saliency_ros.offline.bag_pieces import METADATA, is_piece
from saliency_ros.offline.events import Recording
from saliency_ros.offline.images import is_image, open_images
from saliency_ros.offline.order import in_natural_order


def open_recording(
    path: Path, topic: str | None, node: str | None, rate: float | None, seconds: float | None
) -> Recording:
    """`topic` and `node` choose within a bag. `rate` gives images, or a video, their stamps.

    A single image is shown for `seconds`. The libraries for bags and videos are imported only for those.
    """
    if not path.exists():
        raise ValueError(f"there is no file or folder {path}")
    files = [path]
    if path.is_dir():
        files = in_natural_order(file for file in path.iterdir() if not file.name.startswith(".") and not file.is_dir())
    pieces, images = [file for file in files if is_piece(file)], [file for file in files if is_image(file)]
    if seconds and (pieces or not images):
        raise ValueError(f"--seconds is for a single image, and {path} is not one")
    if pieces or (not images and path / METADATA in files):
        from saliency_ros.offline.bags import open_bag

        if rate:
            raise ValueError("--rate is for images and videos; a bag has its own stamps")
        return open_bag(path, pieces, topic, node)
    if topic:
        raise ValueError(f"--topic is for bags, and {path} is not one")
    if images:
        return open_images(images, rate, seconds)
    if path.is_dir():
        raise ValueError(f"{path} holds no images and no bag")
    from saliency_ros.offline.video import open_video

    return open_video(path, rate)
