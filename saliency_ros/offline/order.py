"""The order in which numbered files were made."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path


def in_natural_order(files: Iterable[Path]) -> list[Path]:
    """frame2 comes before frame10, 1.05 before 1.1, and take1.9 before take1.10."""
    stems = {file: file.stem.lower() for file in files}
    after_points = [digits for stem in stems.values() for digits in re.findall(r"(?<=\d\.)\d+", stem)]
    # Only a fraction is written 1.05, and only a counter 1.10, unless all have one length and the order is the same.
    counters = any(re.fullmatch(r"\d+0", digits) for digits in after_points)
    counters &= not any(re.fullmatch(r"0\d+", digits) for digits in after_points)
    number = re.compile(r"(\d+)" if counters else r"(\d+(?:\.\d+)?)")

    def key(file: Path) -> tuple[list[Decimal | str], str]:
        return [Decimal(part) if at % 2 else part for at, part in enumerate(number.split(stems[file]))], file.name

    return sorted(stems, key=key)
