"""Tables of gaze or boxes, read as spreadsheets save them."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

_DELIMITERS = ",;\t"


def read_table(
    path: Path, labels: Sequence[str], numbers: Sequence[str], gaps: Sequence[str] = (), may_be_empty: bool = False
) -> pd.DataFrame:
    """Return the columns `labels` as text and `numbers` as floats, indexed by line number.

    Only the columns in `gaps` may have empty cells, which become NaN among the numbers.
    """
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from error
    wanted = [*labels, *numbers]
    start, delimiter, header = _find_header(path, lines, wanted)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    positions = [header.index(name) for name in wanted]
    rows = {}
    for cells in reader:
        line = start + 1 + reader.line_num
        if not "".join(cells).strip():
            continue
        if "".join(cells[len(header) :]).strip():
            raise ValueError(f"{path}, line {line}: {len(cells)} cells, but the header has {len(header)}")
        rows[line] = [cells[at].strip() if at < len(cells) else "" for at in positions]
    if not rows and not may_be_empty:
        raise ValueError(f"{path} has no rows under its header")
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=wanted, dtype=str)
    for name in wanted:
        if name not in gaps:
            refuse(path, table[name], table[name] == "", "is empty")
    for name in numbers:
        table[name] = _to_numbers(path, table[name], delimiter, name in gaps)
    return table


def _find_header(path: Path, lines: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """Take the early line that names most of the wanted columns, so that titles may stand above it."""
    candidates = [
        (number, delimiter, [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter))])
        for number, line in enumerate(lines[:20] or [""])
        for delimiter in _DELIMITERS
    ]
    start, delimiter, header = max(candidates, key=lambda candidate: len(set(candidate[2]) & set(wanted)))
    for name in wanted:
        if name not in header:
            raise ValueError(f"{path} has no column '{name}'; it needs {', '.join(wanted)}")
        if header.count(name) > 1:
            raise ValueError(f"{path} has more than one column '{name}'")
    return start, delimiter, header


def _to_numbers(path: Path, cells: pd.Series, delimiter: str, gaps: bool) -> pd.Series:
    # 1,234 is a thousand in some countries and about one in others. Only the rest of the column can tell.
    comma = cells.str.contains(",", regex=False)
    doubtful = cells.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    if not (comma & ~doubtful).any():
        refuse(path, cells, doubtful, "is ambiguous: write it with a decimal point and no thousands separator")
    if comma.any():
        refuse(path, cells, cells.str.contains(".", regex=False), "has a point, but its column has decimal commas")
    elif delimiter == ";" and cells.str.fullmatch(r"-?\d{1,3}|-?[1-9]\d{0,2}\.\d{3}|").all():
        refuse(path, cells, cells.str.contains(".", regex=False), "is ambiguous: remove the thousands separator")
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    missing = gaps & cells.str.lower().isin(["", "nan", "na", "n/a", "#n/a"])
    refuse(path, cells, ~np.isfinite(values) & ~missing, "is not a number")
    return values


def refuse(path: Path, cells: pd.Series, wrong: pd.Series, reason: str) -> None:
    """Raise ValueError with the line and the value of the first of `cells` that is `wrong`, if any is."""
    if wrong.any():
        line = wrong.idxmax()
        raise ValueError(f"{path}, line {line}: {cells.name} {str(cells[line])!r} {reason}")
