"""Results never replace anything unasked, and never the input."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path


def check_out_folder(folder: Path, names: Sequence[str], overwrite: bool, source: Path) -> None:
    """Raise ValueError unless the files or folders `names` in `folder` may be replaced by results from `source`."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out {folder} is a file, not a folder")
    present = [name for name in names if (folder / name).exists()]
    for name in present:
        if source.resolve().is_relative_to((folder / name).resolve()):
            raise ValueError(f"the results would replace the input {source}; choose another --out")
    if present and not overwrite:
        raise ValueError(f"{folder} already holds {', '.join(present)}; choose another --out, or add --overwrite")
