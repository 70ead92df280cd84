"""The files that a bag is split into, and those of them that are missing."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from pathlib import Path

import yaml

METADATA = "metadata.yaml"
COMPRESSED = ".zstd"
# The recorder's file names: NAME_INDEX before Lyrical, and INDEX_NAME_TIME from it on. A longer number is a time.
_FILE_NAMES = (
    re.compile(r"(?P<prefix>)(?P<index>\d{1,5})(?P<name>_.*_)(?P<time>\d{4}(_\d\d){2}-\d\d(_\d\d){2})\.(mcap|db3)"),
    re.compile(r"(?P<prefix>.*_)(?P<index>\d{1,5})(?P<name>)(?P<time>)\.(mcap|db3)"),
)


def plain_name(file: Path) -> str:
    """The name before the file was compressed."""
    return file.name.removesuffix(COMPRESSED)


def is_piece(file: Path) -> bool:
    """Goes by the name, since a killed recorder leaves an empty file."""
    return plain_name(file).endswith((".mcap", ".db3", ".bag"))


def arrange(path: Path, files: list[Path]) -> tuple[list[Path], list[str]]:
    """Return those of `files` to read, in order, and the names of missing pieces. `path` is the bag."""
    # A recorder that was killed while compressing leaves a piece twice, and the plain one is whole.
    found = {plain_name(file): file for file in files if file.suffix != COMPRESSED or file.with_suffix("") not in files}
    names = _listed(path / METADATA)
    if found and found.keys().isdisjoint(names):  # there is no list, or the files were renamed
        return list(found.values()), _find_gaps(list(found))
    return [found[name] for name in names if name in found], [name for name in names if name not in found]


def _listed(metadata: Path) -> list[str]:
    try:
        paths = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return [plain_name(Path(path)) for path in paths]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        # It is written last, and the pieces can be read without it.
        if metadata.is_file():
            logging.getLogger(__name__).warning(f"{metadata} lists no pieces, so a missing one may go unnoticed")
        return []


def _find_gaps(names: list[str]) -> list[str]:
    """Return the names of the files whose indices are skipped. `*` stands for a time, which cannot be known."""
    indices = defaultdict(set)
    for name in names:
        if match := next(filter(None, (pattern.fullmatch(name) for pattern in _FILE_NAMES)), None):
            suffix = match["name"] + ("*" if match["time"] else "") + Path(name).suffix
            indices[match["prefix"], suffix].add(int(match["index"]))
    return [
        f"{prefix}{index}{suffix}"
        for (prefix, suffix), present in indices.items()
        for index in range(min(present), max(present))
        if index not in present
    ]
