"""Which files in a folder are results of `saliency run`. All others are the user's, and are never touched."""

from __future__ import annotations

import os
import re
from pathlib import Path

from saliency_ros.offline.tables import FOCI, TABLES
from saliency_ros.runtime.out_folder import check_out_folder

OVERLAY, HEATMAP = "overlay.mp4", "heatmap.png"
_MAP = re.compile(r"maps/(?:saliency|interest|visited|conspicuity/\w+)/(\d{6,})\.(?:png|tiff)")


def map_file(folder: Path, topic: str, frame: int, encoding: str) -> Path:
    """Where `--maps` saves one map of one frame."""
    return folder / "maps" / topic / f"{frame:06d}.{'png' if encoding == 'mono8' else 'tiff'}"


def earlier_results(folder: Path, source: Path, overwrite: bool, with_maps: bool) -> list[Path]:
    """The files that a new run replaces. Raises ValueError if it may not, or if a user's file is in its way."""
    maps = {
        match[0]: int(match[1])
        for file in folder.glob("maps/*/**/*.*")
        if (match := _MAP.fullmatch(file.relative_to(folder).as_posix()))
    }
    ours = [name for name in TABLES if _is_table(folder / name)]
    if FOCI in ours:
        # Pictures bear no mark, so the table beside them vouches for them. Its header counts for the frame at
        # which a killed run had saved maps, but no row.
        with (folder / FOCI).open("rb") as table:
            frames = sum(1 for _ in table)
        pictures = [name for name, frame in maps.items() if frame < frames]
        pictures += [name for name in (OVERLAY, HEATMAP) if frames and (folder / name).is_file()]
        ours = pictures + ours[::-1]  # so that it is also the last to be removed

    wanted = {*TABLES, OVERLAY, HEATMAP, *(maps if with_maps else ())}
    if theirs := sorted(name for name in wanted.difference(ours) if os.path.lexists(folder / name)):
        raise ValueError(
            f"{folder / theirs[0]} is not a result in this release's format, so even --overwrite does not replace it; "
            "move it, or choose another --out"
        )
    places = {name.rpartition("/")[0] or name for name in ours}
    check_out_folder(folder, sorted(places), overwrite, source)
    return [folder / name for name in ours]


def remove_results(files: list[Path], folder: Path) -> None:
    """Remove the files, and the folders of maps that this leaves empty."""
    for file in files:
        file.unlink(missing_ok=True)
    parents = {folder / parent for file in files for parent in file.relative_to(folder).parents}
    for parent in sorted(parents - {folder}, reverse=True):
        if not parent.is_symlink() and not any(parent.iterdir()):
            parent.rmdir()


def _is_table(file: Path) -> bool:
    """An empty file counts: a full disk leaves one, and replacing it loses nothing."""
    if not file.is_file():
        return False
    with file.open(encoding="utf-8", errors="replace") as table:
        line = table.readline(1000)
    return not line or line.rstrip("\n") == ",".join(TABLES[file.name].columns)
